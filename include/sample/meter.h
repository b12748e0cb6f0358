/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From readings to deltas, rates and totals that never fall. No clock, socket or global. */
#ifndef METER_H
#define METER_H

#include "model/schema.h"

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

/* One counter over time. */
struct tally {
	uint64_t value; /* as last read */
	uint64_t delta; /* since the reading before */
	uint64_t sum;	/* of every delta so far */
	uint64_t total; /* the first reading plus `sum` */
	double rate;	/* a second; stays until the next reading */
	int64_t first_ns, read_ns;
	bool sampled;	/* if not, no view asked for it, or it is always 0 here: leave it out */
	bool has_value; /* the last reading worked */
	bool has_total; /* some reading did */
	bool has_delta; /* in this tick; never for a gauge */
	bool has_rate;
	bool has_sum;
	bool was_reset; /* in this tick, which makes its delta unknown */
	bool ever_reset;
	bool still; /* the usual case: a counter, not saturated, whose delta is known to be 0 */
	bool gauge_moved; /* in this tick */
	bool saturated;	  /* stuck at its maximum */
};

/* A set of counters over time. All zeros is one that has never been read. */
struct meter {
	const struct schema *schema;
	const struct counter_info *const *info;
	struct tally *at;
	int64_t read_ns;
	int64_t interval_ns; /* between the last two readings */
	id_list notable;     /* the places of the tallies that are not `still`, in order */
};

static inline size_t meter_count(const struct meter *meter)
{
	return meter->schema ? meter->schema->count : 0;
}

/* Takes a reading. Counters with any of the catalogue's `skip_flags` are not sampled. */
void meter_update(struct meter *meter, const struct values *values, unsigned int skip_flags,
		  int64_t now_ns);
/* Starts afresh, for counters that were born at 0 since then. */
void meter_start_at_zero(struct meter *meter, const struct schema *schema, int64_t since_ns);
/* For a tick without a reading: one that was not due, and one that failed. */
void meter_idle(struct meter *meter);
void meter_fail(struct meter *meter);

/* Makes this tick's deltas those of the parts, and adds them to the totals. */
void meter_combine(struct schema_pool *pool, struct meter *meter, const struct meter *const *parts,
		   size_t count);
/* Makes each delta and rate cover all readings so far. */
void meter_since_start(struct meter *meter);
void meter_free(struct meter *meter);

/*
 * One of the four throughput totals, in bytes or packets, from a link's driver and port meters.
 * For a QP counter or a process, `port` is NULL. Not `sampled` if there is no such total.
 */
struct tally meter_throughput(const struct meter *driver, const struct meter *port,
			      enum counter_role role);

#endif
