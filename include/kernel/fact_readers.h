/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a link's facts from sysfs. */
#ifndef FACT_READERS_H
#define FACT_READERS_H

#include "kernel/device_info.h"
#include "kernel/netdevs.h"

/* Where a link's facts are found. */
struct fact_source {
	int device; /* from sysfs_open() */
	const struct link *link;
	const struct device_traits *traits;
	const struct port_state *state;
	const struct netdev_set *netdevs; /* not needed for PART_STATE */
};

/*
 * Gives the part its facts, and PART_SPEED a bond's members. A fact that cannot be read is unknown.
 * Gives a negative errno, and no facts, if the port's folder cannot be read.
 */
int facts_read(const struct fact_source *source, enum part_id id, struct part *part);

#endif
