/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a tick of a decoded sample, with only the links, parts and counters that are wanted. */
#ifndef REPLAY_FILTER_H
#define REPLAY_FILTER_H

#include "kernel/links.h"
#include "recording/decoder.h"

struct picked_link {
	struct recorded_link recorded;
	size_t place;	    /* among the block's links */
	unsigned int given; /* PART_BIT()s of those whose last reading has been given */
};

struct replay_filter {
	/* Set these, and leave the rest 0. The globs may be NULL. */
	const struct link_selector *selector;
	const glob_list *globs;

	/* private */
	uint64_t block;
	struct origin origin;
	VEC(struct picked_link) links;
	error_list unmatched;
};

/* Fills in all but the tick's times, which must be set. The parts' times follow from them. */
void replay_filter_fill(struct replay_filter *filter, struct decoder *decoder, unsigned int parts,
			struct tick *tick);
/* For when samples have been passed over, which the next may refer to. */
void replay_filter_forget(struct replay_filter *filter);
/* It can be used again, and its next tick is then the first of a new sample. */
void replay_filter_free(struct replay_filter *filter);

#endif
