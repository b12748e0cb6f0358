/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a link's reading. Each is read, and can fail, apart from the others. */
#ifndef MODEL_PARTS_H
#define MODEL_PARTS_H

#include "base/util.h"

/* In the order of reading, with the fields of struct part that hold each. A new one goes last. */
enum part_id {
	PART_STATE,    /* port_state */
	PART_SPEED,    /* facts, and a bond's members */
	PART_IDENTITY, /* facts */
	PART_SETTINGS, /* settings */
	PART_PORT,     /* values: the standard counters */
	PART_QPS,      /* qps: every QP of the link */
	PART_COUNTERS, /* counters, and in qps their members as far as they are known */
	PART_DRIVER, /* values, and counters: the QP counters that they include, read just before */
	PART_NETDEV, /* values, and port_state, which says whose they are */
	PART_DEVICE, /* values: those of the whole device */
	PART_PCIE,   /* hops, and values: its PCIe error counters */
	PART_CONFIG, /* facts: the settings of the network and the host that bear on RDMA */
	PART_OPTICS, /* facts, and values: FEC counts */
	PART_HEALTH, /* facts, and values: the counts of devlink's health reporters */
	PART_COUNT,
};

#define PART_BIT(id) (1U << (id))
/*
 * These tell why a link is in trouble. They are read once a minute and when its state changes, and
 * a verdict does not depend on them.
 */
#define PARTS_OF_CAUSES (PART_BIT(PART_CONFIG) | PART_BIT(PART_OPTICS) | PART_BIT(PART_HEALTH))

struct part_info {
	const char *key;   /* in recordings; it never changes */
	const char *words; /* as in "the state could not be read" */
	int64_t period_ns; /* if set, it changes rarely and is read only this often */
	bool of_device;	 /* it is read on one link of a device: the first that is no representor */
	bool has_values; /* it holds a set of the link's own counters */
	bool needed_throughout; /* a verdict on a time needs it for all of that time */
};

extern const struct part_info part_table[PART_COUNT];

#endif
