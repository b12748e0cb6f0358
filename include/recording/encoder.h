/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns each tick into what differs from the tick before it: the body of one record. */
#ifndef ENCODER_H
#define ENCODER_H

#include "recording/entries.h"
#include "recording/parts.h"

/* Some items of an array whose length is not yet known. */
struct entries {
	byte_list bytes;
	size_t count;
};

struct encoder {
	/*
	 * Set these, and leave the rest 0. Unless `exact`, the times of a part that stands still
	 * may be off by a hundredth of the interval. The true ones follow when it next moves, so no
	 * rate depends on that.
	 */
	bool exact;
	struct file_facts file; /* for the blocks that begin from now on */
	bool lost; /* the last tick was not stored, so the next must start a block, after a gap */

	/* private */
	struct head head;
	int64_t time_ns, wall_ns;	/* of the last sample, as stored */
	VEC(struct encoded_slot) slots; /* PART_COUNT for each of the head's links */
	byte_list listing, scratch;
	struct codec codec;
	size_t schemas_stored;
	struct entries owed, changes;
	size_t next_slot; /* the one after the last that has moved in this record */
	number_list numbers;
};

void encoder_free(struct encoder *encoder);
/* Whether the tick can continue the block. */
bool encoder_fits(const struct encoder *encoder, const struct tick *tick);
/* Replaces `body`. `first` starts a block. */
void encoder_add(struct encoder *encoder, const struct tick *tick, bool first, byte_list *body);
/* Replaces `body` with the true times of the block's last sample. False if it has them already. */
bool encoder_flush_times(struct encoder *encoder, byte_list *body);

#endif
