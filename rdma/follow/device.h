/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A followed device of this kernel: what follow/ops.h asks of the host. */
#ifndef FOLLOW_DEVICE_H
#define FOLLOW_DEVICE_H

#include "anchors.h"
#include "bind/change_lock.h"
#include "follow/follow.h"
#include "kernel/links.h"
#include "model/filter.h"
#include "proc/lineage.h"

struct follow_setup {
	const struct link_selector *links;
	/* Whose QPs to follow. One of the two is set. */
	const struct qp_filter *filter;
	const struct process_tree *tree;
	struct follow_limits limits;
	bool is_unsafe; /* it unbinds its QPs at the end on any kernel */
	/* Any of the follower's threads may call it, but only one at a time does. */
	void (*warn)(void *context, const struct stat_error *err);
	void *context;
};

void follow_warn(const struct follow_setup *setup, const struct stat_error *err);

struct live_device {
	const struct follow_setup *setup;
	struct host host;
	link_list links;	   /* that are followed */
	struct followed *followed; /* NULL if there are none */
	struct follow_state state; /* without its entries */
	struct state_locks state_locks;
	bool has_counters; /* as last published */
	qp_list listed;	   /* by the last list_qps() */
	struct anchors anchors;
	struct change_lock lock;
};

/* Gives -EBUSY, and says so, if the link is in auto mode. */
int auto_mode_error(struct host *host, const struct link *link, struct stat_error *err);
/* Gives -EOPNOTSUPP, and says so, if the link's driver cannot bind QPs. */
int driver_error(struct host *host, const struct link *link, struct stat_error *err);
/* Whether another follower counts every process on the link, so that this one has nothing to do. */
bool link_is_taken(const struct follow_setup *setup, const struct link *link);

/* The links are those of one device. Only the thread that opens it may use it. */
void live_device_open(struct live_device *device, const struct follow_setup *setup,
		      uint64_t follower, const link_list *links);
/* Closes its socket, which would keep ib_core loaded and a pod's namespace alive. */
void live_device_rest(struct live_device *device);
/* Takes the device's present name, and the present way into its namespace. */
void live_device_rename(struct live_device *device, const struct link *latest);
/* Fails as follow_close() does. */
int live_device_close(struct live_device *device, struct stat_error *err);

#endif
