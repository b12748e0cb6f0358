/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An Ethernet port's physical side: why it is down, its error correction and its transceiver. */
#ifndef CAUSES_OPTICS_H
#define CAUSES_OPTICS_H

#include "kernel/netdevs.h"
#include "model/reading.h"

/*
 * Fills in PART_OPTICS. Each request holds the RTNL, and the module's go over a slow bus. Returns
 * how many firmware commands mlx5 spends on that, or a negative errno: -EOPNOTSUPP if there is no
 * Ethernet netdev to ask.
 */
int optics_read(const struct netns_label *netns, const struct netdev_set *netdevs,
		struct part *part);

#endif
