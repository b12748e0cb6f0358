/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An entry of a view's table: a row of the sample, and what top derives from it for the screen. */
#ifndef TOP_ENTRY_H
#define TOP_ENTRY_H

#include "trail.h"

enum view_id {
	VIEW_LINKS,
	VIEW_PROCESSES,
	VIEW_JOBS,
	VIEW_PODS,
	VIEW_USERS,
	VIEW_CGROUPS,
	VIEW_PEERS,
	VIEW_COUNTERS,
	VIEW_DETAIL, /* the counters of one row of another view */
	VIEW_COUNT,
};

/* Whether it is one of those that take turns in the second tab. */
static inline bool view_is_of_owners(enum view_id id)
{
	return id >= VIEW_PROCESSES && id <= VIEW_PEERS;
}

enum certainty {
	FIGURE_ABSENT, /* the row has no such thing */
	FIGURE_UNKNOWN,
	FIGURE_AT_LEAST, /* a sum with an unknown part */
	FIGURE_EXACT,
};

struct figure {
	enum certainty certainty;
	double value;
};

enum figure_id {
	FIG_NONE,
	FIG_PID,
	FIG_CNTN,
	FIG_LQPN,
	FIG_QPS,
	FIG_SPEED,
	FIG_RX_BITS,
	FIG_TX_BITS,
	FIG_RX_LOAD, /* a fraction of the link's speed */
	FIG_TX_LOAD,
	FIG_RX_PACKETS,
	FIG_TX_PACKETS,
	FIG_HISTORY, /* its mean */
	FIG_REQUESTS,
	FIG_RX_PAUSE, /* percent of the time */
	FIG_TX_PAUSE,
	FIG_RETRY_RATE,
	FIG_ERROR_RATE,
	FIG_ERRORS,
	FIG_TOTAL,
	FIG_GROWTH,
	FIG_RATE,
	FIG_URGENCY,
	FIG_COUNT,
};

/* It is good until the next tick is applied. */
struct entry {
	uint64_t
		id; /* the same in every tick: the row's serial, or which of its counters this is */
	struct row row;
	struct trail trail;

	/* In a detail view. */
	const char *name, *source;
	const struct counter_info *info;
	const struct trouble *trouble;
	struct counter_stats stats;

	struct figure figure[FIG_COUNT];
	enum concern concern;
	const char *condition; /* a few words on what is unusual, or NULL */
	uint64_t usual_speed;  /* of a link that is slower than it was, or than its siblings; else 0
				*/
};

typedef VEC(struct entry) entry_list;

static inline struct figure figure_exact(double value)
{
	return (struct figure){ FIGURE_EXACT, value };
}

static inline bool figure_has_value(const struct figure *figure)
{
	return figure->certainty >= FIGURE_AT_LEAST;
}

static inline bool link_is_down(const struct sampled_link *link)
{
	return link->has_state && link->state.state != PORT_STATE_ACTIVE;
}

static inline bool entry_is_late(const struct entry *entry)
{
	return entry->row.trouble && entry->row.trouble->state == PART_LATE;
}

/*
 * Replaces the entries with one for each row, in the rows' order. Each carries on its trail, and
 * adds this tick to it if the tick `was_read` for this grouping.
 */
void entries_follow(entry_list *entries, const struct sample *sample, enum grouping by,
		    bool was_read);
/* For entries that were not followed from the start: their sums of errors lack what was before. */
void entries_mark_late(entry_list *entries);
/* For a tick that is not shown: keeps what became of each link's state and speed in it. */
void entries_note_links(entry_list *entries, const struct sample *sample);
void entries_free(entry_list *entries);

#endif
