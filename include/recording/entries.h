/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The maps that a recording holds, with a key for every field of a reading. */
#ifndef ENTRIES_H
#define ENTRIES_H

#include "model/reading.h"
#include "recording/fields.h"
#include "recording/format.h"

struct recorded_link {
	struct link link; /* must stay first: lists are searched with link_compare() */
	bool renamed_away, moved_away;
};

/* Whether a device index means the same in both. */
static inline bool same_devices(const struct origin *a, const struct origin *b)
{
	return strcmp(a->boot, b->boot) == 0 && a->netns == b->netns && a->core == b->core;
}

/* What holds for a whole block. It leads the block's first sample. */
struct head {
	struct origin origin;
	int64_t time_ns, wall_ns; /* of the first sample */
	int64_t interval_ns, unit_ns;
	int64_t previous_ns; /* the time of the sample that its writer stored before; or 0 */
	bool after_gap;
	struct file_facts file;
	VEC(struct recorded_link) links;
	word_list parts; /* each link has a slot for each of these */
};

/* Why the devices could not be listed, and the patterns that selected none. */
struct listing {
	struct stat_error error;
	error_list unmatched;
};

struct names {
	char *set; /* what counter_family_name() calls their source; NULL for a driver */
	word_list names;
};

/* A part without its times and its counters' values, which change too often to be kept here. */
struct description {
	struct part part;
	uint32_t slot;
	bool is_timed;
};

extern const struct codec_field head_fields[], listing_fields[], names_fields[],
	description_fields[];

void head_free(struct head *head);
/* Fills in what a file may leave out. Returns whether it keeps the promises of a reading. */
bool description_complete(struct description *description, enum part_id id);

#endif
