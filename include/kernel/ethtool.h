/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pause, discard and physical-layer counters of a link's netdev. */
#ifndef ETHTOOL_H
#define ETHTOOL_H

#include "kernel/netlink.h"
#include "model/schema.h"

/* Which of its counts of traffic and gauges are wanted, though no glob selects them. */
enum netdev_traffic {
	TRAFFIC_NONE,
	TRAFFIC_BYTES, /* the port's, each priority's, and those of RDMA */
	TRAFFIC_ALL,
};

/* Which of a netdev's statistics are read. It owns its lists. */
struct netdev_selection {
	glob_list globs;  /* choose among the names in the catalogue */
	glob_list others; /* choose among all names */
	enum netdev_traffic traffic;
};

/* Where one netdev keeps the selected counters. All zeros is not asked yet. */
struct netdev_counters {
	char *names; /* of all its statistics, as the kernel last gave them */
	uint32_t total;
	const struct schema *schema; /* NULL if it has none of interest */
	id_list index;
	bool is_ipoib; /* set this before the first reading */
};

/* Returns a negative errno, or 0 with no reading if the netdev has nothing that is selected. */
int ethtool_read(struct nl *nl, const char *netdev, const struct netdev_selection *selection,
		 struct netdev_counters *counters, struct values *values);
void netdev_counters_free(struct netdev_counters *counters);

#endif
