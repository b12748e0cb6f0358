/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pause, discard and physical-layer counters of a link's netdev. */
#ifndef ETHTOOL_H
#define ETHTOOL_H

#include "base/globs.h"
#include "kernel/host.h"

/* Where one netdev keeps the counters that the catalogue knows. All zeros is not asked yet. */
struct netdev_counters {
	char *names; /* of all its statistics, as the kernel last gave them */
	uint32_t total;
	const struct schema *schema; /* NULL if it has none of interest */
	id_list index;
	bool with_traffic; /* its traffic and gauges are wanted, though no glob selects them */
};

/* Room for replies, which netdevs share. All zeros to begin with. */
struct ethtool {
	void *buffer;
};

/* Returns a negative errno, or 0 with no reading if `globs` wants nothing that the netdev has. */
int ethtool_read(struct host *host, struct ethtool *ethtool, const char *netdev,
		 struct netdev_counters *counters, const glob_list *globs, struct values *values);
void netdev_counters_free(struct netdev_counters *counters);
void ethtool_close(struct ethtool *ethtool);

#endif
