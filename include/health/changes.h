/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What became of a link's state and speed over many ticks. The sample knows only the last. */
#ifndef CHANGES_H
#define CHANGES_H

#include "sample/sample.h"

/* How often something happened, and between which times since 1970. */
struct occurrence {
	uint64_t count;
	int64_t from_ns, to_ns;
};

void occurrence_add(struct occurrence *occurrence, int64_t from_ns, int64_t to_ns);

/* All zeros is a link that has not been seen. */
struct link_changes {
	uint8_t first_state, state; /* 0 while unknown */
	uint64_t state_changes;
	int64_t state_ns;	 /* since when it has had `state` */
	int64_t down_ns;	 /* when it stopped being active, unless it is back; else 0 */
	bool is_moving;		 /* it has not been active since it changed its network namespace */
	struct occurrence flaps; /* it was active, then not, and then active again */

	/* Only while it is active: a link that is down may report any speed. */
	uint64_t first_speed, speed, speed_changes;
	uint64_t slowed_from, slowed_to; /* the fall that ended lowest */
	struct occurrence slowdowns;
};

/*
 * Returns whether a move between network namespaces explains why the link is down, or just was. The
 * kernel closes a netdev that moves, which takes its Ethernet link down until someone opens it.
 */
bool link_changes_take(struct link_changes *changes, const struct sample *sample,
		       const struct sampled_link *link);

struct logged_changes {
	uint64_t serial;
	struct link_changes changes;
};

/* The changes of each link that a sample has. */
typedef VEC(struct logged_changes) change_log;

/* Call it after each tick. */
void change_log_take(change_log *log, const struct sample *sample);
/* Makes the changes start at this tick. */
void change_log_clear(change_log *log);
/* NULL if neither the state nor the speed of the link has changed. `log` may be NULL. */
const struct link_changes *change_log_find(const change_log *log, const struct sampled_link *link);

#endif
