/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * bnxt_re can answer with old values and no error. Its traffic totals are refreshed once a second,
 * and after one failed query it repeats all that the firmware counts, until it is loaded again.
 */
#ifndef BNXT_H
#define BNXT_H

#include "model/reading.h"

/* The least time between two readings of the traffic: 2 s, less the jitter of ticks. */
#define BNXT_TRAFFIC_NS (1900 * NS_PER_MS)

/* One link's. All zeros at first. */
struct bnxt_history {
	int64_t traffic_ns;	  /* when the traffic was last let through */
	uint64_t good_packets;	  /* as the firmware counts them */
	int64_t good_moved_ns;	  /* when that was first seen */
	uint64_t settled_packets; /* the total, once it had caught up with that; or 0 */
};

/*
 * Takes a reading of the driver's counters, and marks those that are not fresh. Returns PART_FAILED
 * if the firmware's stand still, else PART_DEFERRED if the traffic was read too recently and the
 * reading is not `forced`, else PART_READ.
 */
enum part_state bnxt_mark_stale(struct bnxt_history *history, struct values *values, int64_t now_ns,
				bool forced);

#endif
