/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A followed device of this kernel: what follow/follow.h asks of the host. */
#ifndef FOLLOW_DEVICE_H
#define FOLLOW_DEVICE_H

#include "anchors.h"
#include "bind/change_lock.h"
#include "follow/follow.h"
#include "kernel/lineage.h"
#include "kernel/links.h"
#include "model/filter.h"

struct follow_setup {
	const struct link_selector *links;
	/* Whose QPs to follow. One of the two is set. */
	const struct qp_filter *filter;
	const struct family *family;
	struct follow_limits limits;
	void (*warn)(void *context, const struct stat_error *err);
	void *context;
};

struct live_device {
	const struct follow_setup *setup;
	struct host *host;
	link_list selected, links; /* the second are those of the first that are followed */
	struct followed *followed; /* NULL if there are none */
	struct follow_state state; /* without its entries */
	int state_fd;
	struct anchors anchors;
	struct change_lock lock;
	bool warned_of_module;
};

/* Why a link cannot be followed for now, or 0: -EOPNOTSUPP for good, or -EBUSY in auto mode. */
int link_obstacle(struct host *host, const struct link *link, struct stat_error *err);

/* The links are those of one device. Only the thread that opens it may use it. */
struct live_device *live_device_open(const struct follow_setup *setup, struct host *host,
				     uint64_t follower, const struct link *links, size_t count);
/* Fails if QPs stay bound. */
int live_device_close(struct live_device *device, struct stat_error *err);

#endif
