/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a follower is asked to do. It is the same for all of its devices. */
#ifndef FOLLOW_SETUP_H
#define FOLLOW_SETUP_H

#include "kernel/links.h"
#include "model/filter.h"
#include "proc/lineage.h"

/* How often a follower looks at a device. */
#define FOLLOW_POLL_NS (50 * NS_PER_MS)

/* Those of one device, or NULL while it has none. */
struct anchors;

struct follow_setup {
	const struct link_selector *links;
	/* Whose QPs to follow. One of the two is set. */
	const struct qp_filter *filter;
	const struct process_tree *tree;
	int64_t linger_ns;
	size_t max_counters; /* on each port */
	uint64_t budget;     /* firmware commands a second */
	bool is_temporary;   /* it is "run bind", which takes over no other follower's counters */
	bool is_unsafe;	     /* it unbinds its QPs at the end on any kernel */

	/* Any of the follower's threads may call it, but only one at a time does. */
	void (*warn)(void *context, const struct stat_error *err);
	void *context;
	/* These need libibverbs, which only the companion links. */
	int (*create_anchor)(struct anchors **anchors, const struct link *link, uint32_t *lqpn,
			     struct stat_error *err);
	void (*destroy_anchor)(struct anchors **anchors, uint32_t lqpn);
};

void follow_warn(const struct follow_setup *setup, const struct stat_error *err);
/* Gives -EBUSY, and says so, if the link is in auto mode. */
int auto_mode_error(struct host *host, const struct link *link, struct stat_error *err);
/* Gives -EOPNOTSUPP, and says so, if the link's driver cannot bind QPs. */
int driver_error(struct host *host, const struct link *link, struct stat_error *err);
/* Whether another follower counts every process on the link, so that this one has nothing to do. */
bool link_is_taken(const struct follow_setup *setup, const struct link *link);

#endif
