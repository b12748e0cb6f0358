/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From readings of a set of counters to deltas, rates and totals that never fall. */
#ifndef SAMPLE_COUNTER_SET_H
#define SAMPLE_COUNTER_SET_H

#include "model/reading.h"

enum change {
	CHANGE_GREW, /* or stayed */
	CHANGE_WRAPPED,
	CHANGE_RESET, /* the delta is unknown */
};

/*
 * A port total sums 32-bit parts that wrap alone, so it can exceed its width and still be modular.
 * A fall is a wrap if that takes less than half of the range, so a reset from the top half of the
 * range passes for one.
 */
enum change counter_delta(uint64_t before, uint64_t now, unsigned int bits, uint64_t *delta);

/* When a value was read: the middle of the read, give or take `slack_ns`. */
struct moment {
	int64_t ns, slack_ns;
};

/* One counter over time. No figure is ever higher than what happened. */
struct counter_stats {
	uint64_t value; /* the last that could be trusted */
	uint64_t delta; /* since the one before; only a lower bound without `has_delta` */
	uint64_t sum;	/* of every delta so far */
	uint64_t total; /* the first value plus every delta */
	double rate;	/* a second; stays while the counter is not due to be read */
	int64_t first_ns, read_ns;

	bool sampled;	/* if not, no view asked for it: leave it out */
	bool has_value; /* the last try gave one that can be trusted */
	bool has_total; /* some try did */
	bool has_delta; /* in this tick; never for a gauge */
	bool has_rate;	/* not if the times of reading are too uncertain */
	bool has_sum;
	bool partial;	/* `delta` may lack something, although it is known */
	bool was_reset; /* in this tick */
	bool ever_reset;
	bool gauge_moved; /* in this tick */
	bool saturated;	  /* stuck at its maximum */
	/* `sum` lacks what happened up to now: until the next good reading, or for good. */
	bool behind, lost;

	/* private */
	bool still;	/* the last delta was known to be 0, so an equal value needs no work */
	bool rebasing;	/* `value` is no base for a delta */
	uint32_t wraps; /* of included QP counters, since `value` */
	struct moment rate_from;
	uint64_t rate_sum; /* `sum` at that moment */
};

static inline bool stats_are_incomplete(const struct counter_stats *stats)
{
	return stats->behind || stats->lost;
}

/* A set of counters over time. All zeros is one that has never been read. */
struct counter_set {
	const struct schema *schema;
	const struct counter_info *const *info;
	struct counter_stats *at;
	int64_t read_ns;
	int64_t interval_ns; /* between the last two readings */
	enum part_id part;   /* that it is read in */
	id_list of_flow;     /* the places of the few counters of throughput and of congestion */
	/* private */
	bool quiet;		     /* every delta is known to be 0 */
	const struct schema *source; /* of a sum: the names of the set that was added last */
	bool settled;		     /* of a sum: adding another quiet set would change nothing */
	bool totals_from_zero;
	bool has_included; /* QP counters, at any reading */
};

static inline size_t set_size(const struct counter_set *set)
{
	return set->schema ? set->schema->count : 0;
}

/* These are read so rarely that they are nearly always behind, which casts no doubt on a row. */
static inline bool set_is_of_causes(const struct counter_set *set)
{
	return PART_BIT(set->part) & PARTS_OF_CAUSES;
}

/* Whether every delta is known to be 0. */
static inline bool set_is_zero(const struct counter_set *set)
{
	return set->quiet;
}

/* The first counter from `i` on that grew, was reset, is saturated or is a gauge that moved. */
size_t set_next_moved(const struct counter_set *set, size_t i);

#define set_for_each_moved(i, set) \
	for (size_t i = set_next_moved(set, 0); i < set_size(set); i = set_next_moved(set, i + 1))

/* A counter's figures without the work that was flushed as its QP closed, which is no fault. */
struct counter_stats set_fault_stats(const struct counter_set *set, size_t i);

static inline uint64_t set_faults(const struct counter_set *set, size_t i)
{
	return set_fault_stats(set, i).delta;
}

/* Adds a counter to a sum of several that began as all zeros. What is unknown of one is of all. */
void stats_add(struct counter_stats *sum, const struct counter_stats *part, unsigned int scale);
/* NULL if the set has no such counter. */
const struct counter_stats *set_find(const struct counter_set *set, const char *name);

/*
 * What a port's QP counters mean for one of its values. The kernel adds them in, but silently
 * leaves out any that it fails to query, so the value can dip and come back.
 */
struct inclusion {
	uint64_t held;	/* the sum of those that could be listed */
	bool has_more;	/* more may be missing: one is oversized, or reads 0 when its query fails */
	uint32_t wraps; /* how many have wrapped since the last reading */
	bool regrouped; /* one has lost or gained a QP, and with it all that the QP had ever seen */
};

/* Takes a reading. `included` has an element for each value, or is NULL. */
void set_update(struct counter_set *set, const struct values *values, struct moment when,
		const struct inclusion *included);
/* Starts afresh with counters that stood at `values`, or if that is NULL at 0, at that moment. */
void set_start(struct counter_set *set, const struct schema *schema, const uint64_t *values,
	       struct moment when);
/* The next values cannot be compared with the last. The sums go on, and the totals if asked. */
void set_rebase(struct counter_set *set, bool keep_totals);
/* Makes the totals start from 0 here, or at the first reading. */
void set_zero_totals(struct counter_set *set);
/* For a tick without a reading: one that was not due, and one that failed. */
void set_idle(struct counter_set *set);
void set_fail(struct counter_set *set);
/* For a tick in which counters that have ended are known to have kept their last values. */
void set_stand_still(struct counter_set *set);
/* Whether any delta of this tick is above 0. */
bool set_has_grown(const struct counter_set *set);
/* Whether any delta of this tick is above 0, or may lack something. */
bool set_may_have_grown(const struct counter_set *set);
/* Whether any sum lacks something for good. */
bool set_is_lost(const struct counter_set *set);
/* Says that this tick's deltas may lack something, and so every sum for good. */
void set_mark_lost(struct counter_set *set);
/* Says that of the retries and errors only. */
void set_mark_faults_lost(struct counter_set *set);

/*
 * Makes this tick's deltas those of the parts, and adds them to the sums and totals. With
 * `inherit`, the totals also take what the parts held when they were first read.
 */
void set_combine(struct counter_set *set, const struct counter_set *const *parts, size_t count,
		 bool inherit);
/* Adds a tick of `set` to a sum over time, which began as all zeros. */
void sum_add(struct counter_set *sum, const struct counter_set *set);
/* Adds the deltas of another sum. */
void sum_merge(struct counter_set *sum, const struct counter_set *other);
/* Gives a sum its rates: over `span_ns`, or if that is 0 from each first reading to the last. */
void sum_set_rates(struct counter_set *sum, int64_t span_ns);
/* Makes a sum start again from its last reading. */
void sum_restart(struct counter_set *sum);
void set_free(struct counter_set *set);

/*
 * One of the four throughput totals, in bytes or packets, from a link's driver and port sets.
 * For a QP counter or a process, `port` is NULL. Not `sampled` if there is no such total.
 */
struct counter_stats set_throughput(const struct counter_set *driver,
				    const struct counter_set *port, enum counter_role role);

#endif
