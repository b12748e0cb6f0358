/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A source gives ticks of readings, and owns the clock. Every view works on every source. */
#ifndef SOURCE_H
#define SOURCE_H

#include "model/reading.h"

/* What a view wants. It may change this between any two calls. */
struct demand {
	unsigned int parts;  /* PART_BIT()s */
	int64_t interval_ns; /* between ticks; 0 for none but the first and those asked for */
	int64_t duration_ns; /* if set, the last tick comes this long after the first */
	/*
	 * If set, a live link's speed and its own counters, which cost most, are read only this
	 * often, in the last tick, and when its state has changed. In between they are deferred.
	 */
	int64_t totals_interval_ns;
	bool with_peers; /* the QPs of PART_QPS and PART_COUNTERS are to have their peers */
	/*
	 * PART_NETDEV is to have all its counts of traffic. Beside PART_CONFIG it has those that
	 * rules need anyway. Decide on both before it is first asked for.
	 */
	bool with_netdev_traffic;
	bool with_own_memlock; /* PART_CONFIG is to have FACT_OWN_MEMLOCK */
	/* If set, how long the first and last tick (all, if no interval) wait for slow devices. */
	int64_t patience_ns;
	/* After waiting for slow devices, the first tick reads again whatever answers quickly. */
	bool fresh_start;
	/* The source clears these as the tick that they ask for begins. */
	bool now;  /* begin the next tick at once */
	bool last; /* begin it at once, and read everything in it, whatever the budget; then end */
};

enum source_event {
	SOURCE_TICK,
	SOURCE_END,
	SOURCE_WAITING, /* there is no tick yet */
};

/* Call again when this descriptor is readable, or at this time. */
struct source_wait {
	int fd;		     /* or -1 */
	int64_t deadline_ns; /* on monotonic_ns()'s clock; INT64_MAX for never */
};

struct source {
	/* Does what is due, and never blocks. Fills in `tick` or `wait`, as the result says. */
	enum source_event (*step)(struct source *source, struct tick *tick,
				  struct source_wait *wait);
	/* Frees the source, without waiting for any device. */
	void (*close)(struct source *source);
	struct demand demand;
	/* What is wrong with the source itself, such as damage in a file. A view may take them. */
	error_list problems;
	/*
	 * NULL unless it replays. The next tick is the last one at or before this time since 1970,
	 * or else the first. The caller starts a new sample.
	 */
	void (*seek)(struct source *source, int64_t wall_ns);
};

/*
 * Waits for the next tick. Gives SOURCE_WAITING instead once `wake_fd`, unless it is -1, is
 * readable or hung up, or a signal has come, or a stop has been requested.
 */
enum source_event source_next(struct source *source, int wake_fd, struct tick *tick);
/* Waits for the last tick, which a request to stop only cuts short. False if it has been given. */
bool source_last(struct source *source, struct tick *tick);

#endif
