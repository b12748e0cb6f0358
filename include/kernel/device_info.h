/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What decides how a device is read. */
#ifndef DEVICE_INFO_H
#define DEVICE_INFO_H

#include "kernel/links.h"
#include "model/reading.h"

#define UPLINKS_MAX 8

/* It lasts as long as the device, and is all zeros by default. */
struct device_traits {
	bool is_management; /* each read of its counters would log an error; never if it is named */
	bool fails_port_files; /* it lists the standard counters, but can read none: qedr */
	/* In bits a second, what its driver reports of a speed that it does not know. */
	uint64_t fallback_speed;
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

/* The kernel module's name; empty if there is none. */
void device_driver_name(int device, char *name, size_t size);

#endif
