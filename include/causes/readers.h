/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of the network and the host that bear on a link. Reading them changes nothing. */
#ifndef CAUSES_READERS_H
#define CAUSES_READERS_H

#include "kernel/netdevs.h"

/* How many of a link's QPs are asked for their settings. */
#define SAMPLED_QPS 4

/* Spreads the sample from the first of so many to the last. */
static inline size_t sample_place(size_t i, size_t count)
{
	return count <= SAMPLED_QPS ? i : i * (count - 1) / (SAMPLED_QPS - 1);
}

struct cause_source {
	int device; /* from sysfs_open() */
	struct link link;
	struct port_state state;
	struct netdev_set netdevs;
	bool with_own_memlock;
	bool with_qps;		     /* the link has had errors that a QP's settings can explain */
	uint32_t lqpns[SAMPLED_QPS]; /* some of its QPs, if any are known; the rest are 0 */
};

/*
 * Fills in PART_CONFIG, and may wait for the RTNL. What it cannot tell stays unknown, and what it
 * may not look at is named in FACT_CONFIG_UNSEEN. Returns the firmware commands that it spent.
 */
int config_read(const struct cause_source *source, struct part *part);

/* The rest are its readers, each of which gives the part its own facts. */

/* The RDMA MTU and the GIDs. Returns whether the link is RoCE v2. */
bool gids_read(const struct cause_source *source, struct part *part);
/* ACS, the IOMMU, and the function's own PCIe settings. */
void pci_settings_read(int device, struct part *part);
/* For these two, `root` goes before each path. */
void gpudirect_read(const char *root, struct part *part);
/* Takes the process's limit of locked memory if that binds it, and is the lowest so far. */
void memlock_add(const char *root, uint32_t pid, struct part *part);
/* The limits of the device's users, and some QPs' settings. Returns the commands spent. */
int users_read(const struct cause_source *source, bool is_roce, struct part *part);

/* The thread must be in the link's network namespace for the rest. */

/* The ARP settings of the netdev that gids_read() has found, and who else answers for it. */
void arp_read(const struct cause_source *source, struct part *part);
/* PFC, trust and global pause. Returns the commands spent. */
int qos_read(const struct cause_source *source, struct part *part);

#endif
