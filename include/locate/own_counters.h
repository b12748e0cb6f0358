/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters that a round of "locate" makes itself. */
#ifndef OWN_COUNTERS_H
#define OWN_COUNTERS_H

#include "bind/bind.h"
#include "kernel/follow_state.h"
#include "locate/port_watch.h"

/* All zeros at first. */
struct own_counters {
	VEC(struct binding) bindings; /* each has a counter */
	size_t refused;		      /* QPs that the driver would not bind */
	struct stat_error refusal;    /* of the last QP that was refused */
	uint64_t state_id;	      /* of the file that lists the counters; 0 without one */
	struct state_locks state_locks;
};

/*
 * Puts the QPs on a new counter, after taking them from a follower if they are followed. It skips
 * those that are refused, unless they are many. Gives -ENOSPC if the device's counter ids are used
 * up.
 */
int own_counters_add(struct host *host, const struct link *link, struct own_counters *own,
		     const id_list *lqpns, bool is_followed, struct stat_error *err);
/* Lists in /run, for leftovers_remove(), the counters and the sorted QPs that will get one. */
void own_counters_publish(const struct link *link, struct own_counters *own,
			  const id_list *planned);
/* Unbinds all, and leaves `own` as at first. No signal stops it. */
int own_counters_release(struct host *host, const struct port_watch *watch,
			 struct own_counters *own, struct stat_error *err);

#endif
