/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sysfs says of a link's hardware. */
#ifndef DEVICE_INFO_H
#define DEVICE_INFO_H

#include "kernel/links.h"
#include "model/reading.h"

#define UPLINKS_MAX 8

/* What decides how a device is read. It lasts as long as the device, and is all zeros by default.
 */
struct device_traits {
	bool is_management; /* each read of its counters would log an error; never if it is named */
	bool fails_port_files; /* it lists the standard counters, but can read none: qedr */
	/* In switchdev mode, the physical ports. All others are representors. */
	uint32_t uplinks[UPLINKS_MAX];
	size_t uplink_count;
};

/* `device` is from sysfs_open(), and `link` is any of that device's. */
struct device_traits device_traits_read(struct host *host, int device, const struct link *link);
/* The one trait, at the least cost. */
bool link_is_management(const struct link *link);
bool link_is_representor(const struct device_traits *traits, const struct link *link);
/* False if the part is to be left unread. */
bool link_has_part(const struct device_traits *traits, const struct link *link, enum part_id id);
/* Whether the link can be a bond of all the adapter's physical ports. */
bool link_may_span(const struct device_traits *traits, const struct link *link);

/* Leaves out the traits. Gives a negative errno if the port's folder cannot be read. */
int device_info_read(int device, uint32_t port, struct device_info *info);
/* The speed is 0 if it is unknown, as it is on many links that are down. */
void link_rate_read(int device, uint32_t port, struct link_rate *rate);

#endif
