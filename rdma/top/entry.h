/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An entry of a view's table: a row of the sample, and what top derives from it for the screen. */
#ifndef TOP_ENTRY_H
#define TOP_ENTRY_H

#include "health/engine.h"
#include "sample/rows.h"

#define HISTORY_LENGTH 40
#define HISTORY_UNKNOWN (-1.0)
/* How long a growth or a finding stays in sight after it has ended. */
#define TROUBLE_NS (60 * NS_PER_S)

enum figure_id {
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

/* A finding of a row's link, as far as it is the row's. */
struct trouble {
	const struct finding *finding;
	uint64_t amount;
	int64_t age_ns; /* 0 if it went on in this step */
};

typedef VEC(struct trouble) trouble_list;

struct recent_growth {
	const char *name; /* of a schema, so it is never freed */
	uint64_t amount;  /* since it last stood still for TROUBLE_NS */
	int64_t last_ns;  /* since 1970 */
};

/* What a row remembers from step to step. All zeros is that of a new row. */
struct trail {
	double history[HISTORY_LENGTH]; /* bytes a second in the busier direction, newest first */
	size_t history_count;
	VEC(struct recent_growth) grown; /* not of a link, whose findings say that themselves */
};

/* It is good until the next tick is applied. */
struct entry {
	uint64_t id; /* the same in every tick: the row's serial, or its place in an opened row */
	struct row row;
	struct row step; /* the same row, with the deltas and rates of all ticks of this step */
	struct trail trail;
	trouble_list troubles; /* warnings and critical findings, worst first */
	trouble_list notes;    /* of a link */
	enum health level;     /* HEALTH_OK, HEALTH_WARNING or HEALTH_CRITICAL */
	const char *condition; /* a few words on what is unusual, or NULL */
	struct value figure[FIG_COUNT];
	const char *netns, *netdev, *job, *qp_type; /* each may be NULL or empty */

	/* In a detail view. It is a counter, a fact, or else the one finding in `troubles`. */
	const char *name, *source, *class;
	const struct counter_info *info;
	const struct fact_info *fact;
	bool is_moving;
};

typedef VEC(struct entry) entry_list;

/* What one step of top has brought for one view. */
struct step {
	const struct sample *sample;
	const struct engine *engine;
	enum grouping by;
	int64_t from_ns;       /* since 1970 */
	const row_list *means; /* the rows' totals, if the step has several ticks */
	bool was_read;	       /* the view's counters were */
	bool began_late;       /* the view's sums lack what was before it was first shown */
};

static inline bool link_is_down(const struct sampled_link *link)
{
	return value_is_known(link->facts[FACT_STATE]) &&
	       link->facts[FACT_STATE].number != PORT_STATE_ACTIVE;
}

/* A number or a real as a real; 0 if it is unknown or absent. */
static inline double real_of(struct value value)
{
	return value.type == TYPE_REAL ? value.real : (double)value.number;
}

/* One whose figures are all absent. */
struct entry entry_new(uint64_t id, const struct row *row);
/* Sets its level and its urgency from its troubles. `least`, below 8, ranks it otherwise. */
void entry_rank(struct entry *entry, unsigned int least);
/* Replaces the entries with one for each row, in the rows' order. */
void entries_update(entry_list *entries, const struct step *step);
/* Replaces the entries with the findings, counters and facts of `subject`, which may be NULL. */
void detail_update(entry_list *entries, const struct entry *subject);
void entries_free(entry_list *entries);

#endif
