/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rows of each view, made from a sample and good until its next tick. */
#ifndef TOP_ROW_H
#define TOP_ROW_H

#include "trail.h"

enum view_id {
	VIEW_LINKS,
	VIEW_PROCESSES,
	VIEW_COUNTERS,
	VIEW_DETAIL, /* the counters of one row of another view */
	VIEW_COUNT,
};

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
	FIG_PAUSED, /* percent of the time */
	FIG_RETRY_RATE,
	FIG_ERROR_RATE,
	FIG_ERRORS,
	FIG_TOTAL,
	FIG_GROWTH,
	FIG_RATE,
	FIG_URGENCY,
	FIG_COUNT,
};

/* What makes a row the same row in the next tick. */
struct row_key {
	struct link link;
	struct owner owner;
	uint32_t number; /* a QP counter's id, or a detail's place among its row's counters */
	int64_t born_ns; /* the kernel reuses ids */
};

struct row {
	struct row_key key;
	const struct sampled_link *link;
	const struct sampled_process *process; /* in that view */
	const struct sampled_counter *counter; /* likewise */
	struct trail trail;

	/* In a detail view. */
	const char *name, *source;
	const struct counter_info *info;
	const struct trouble *trouble;
	struct tally tally;

	struct figure figure[FIG_COUNT];
	enum concern concern;
	const char *condition; /* a few words on what is unusual, or NULL */
	int64_t stale_ns;      /* the age of what the budget deferred, or 0 */
};

typedef VEC(struct row) row_list;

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

int row_key_compare(const void *a, const void *b);
struct moves row_moves(const struct row *row);
/* NULL for a link. `sharers` gets the owners of a shared counter. */
const struct owner *row_whose(const struct row *row, const owner_list **sharers);

/* Replaces the rows with those of a new tick, sorted by key. Each carries on its trail. */
void row_list_follow(row_list *rows, enum view_id view, const struct sampler *sampler);
void row_list_free(row_list *rows);

#endif
