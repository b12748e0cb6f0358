/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows the records of a block, and holds the sample that they lead to. A record can correct the
 * times of the sample before it, so it is taken in two steps.
 */
#ifndef DECODER_H
#define DECODER_H

#include "recording/entries.h"
#include "recording/parts.h"

/* One part of one link. */
struct decoded_slot {
	struct description description;
	struct number_row row;
	int64_t began_ns, took_ns; /* from the start of the sample */
	/* Unless 0, the part is deferred, and the rest is its reading at this time. */
	int64_t paused_ns;
	size_t weight;
	struct values wanted; /* the filter's plan for its values, which a new description clears */
};

/* All zeros is a decoder that has seen nothing. */
struct decoder {
	bool skims; /* set it to follow only heads and times, and leave the slots empty */
	struct head head;
	uint64_t blocks; /* how many it has begun */
	int64_t time_ns, wall_ns;
	bool is_first; /* of its block */
	struct listing listing;
	VEC(struct decoded_slot) slots; /* PART_COUNT for each of the head's links */

	/* private */
	VEC(enum part_id) parts; /* those that the head names; PART_COUNT for one that is unknown */
	struct codec codec;
	size_t weight;	 /* the bytes of memory that the head and the slots take */
	struct items in; /* after a preview, the rest of the record */
	struct item entries;
	uint64_t next_slot; /* the one after the last that has moved in this record */
	int64_t next_time_ns, next_wall_ns;
	bool next_is_first;
};

enum preview {
	PREVIEW_SAMPLE,
	PREVIEW_OTHER, /* the record is no sample, and has been dealt with */
	PREVIEW_BAD,
};

/*
 * Completes the present sample, and gives the time since 1970 of the next. If the record is the
 * first of a block, `block_wall_ns` is its marker's time, and otherwise 0. The body must last until
 * decoder_advance().
 */
enum preview decoder_preview(struct decoder *decoder, const uint8_t *body, size_t size,
			     int64_t block_wall_ns, int64_t *wall_ns);
/* Moves to the sample that was previewed. If it is bad, only a new block may follow. */
bool decoder_advance(struct decoder *decoder);
void decoder_free(struct decoder *decoder);

#endif
