/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a row remembers from step to step: its throughput, and which of its counters have grown. */
#ifndef TOP_TRAIL_H
#define TOP_TRAIL_H

#include "sample/counter_set.h"

#define HISTORY_LENGTH 40
#define HISTORY_UNKNOWN (-1.0)
/* How long a growth or a finding stays in sight after it has ended. */
#define TROUBLE_NS (60 * NS_PER_S)

struct recent_growth {
	const char *name; /* of a schema, so it is never freed */
	uint64_t amount;  /* since it last stood still for TROUBLE_NS */
	int64_t last_ns;  /* since 1970 */
};

/* All zeros is that of a new row. */
struct trail {
	double history[HISTORY_LENGTH]; /* bytes a second in the busier direction, newest first */
	size_t history_count;
	VEC(struct recent_growth) grown; /* not of a link, whose findings say that themselves */
};

void trail_add_rate(struct trail *trail, double bytes_per_second);
/* `set` may be NULL. */
void trail_add_growth(struct trail *trail, const struct counter_set *set, int64_t now_ns);
/* NULL if the counter has not grown of late, or `name` is NULL. */
struct recent_growth *trail_growth(const struct trail *trail, const char *name);

#endif
