// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/parts.h"

#define MINUTE_NS (60 * NS_PER_S)

/* clang-format off */
const struct part_info part_table[PART_COUNT] = {
	[PART_STATE] = { "state", "the state", .needed_throughout = true },
	[PART_SPEED] = { "speed", "the speed" },
	[PART_IDENTITY] = { "identity", "the device's description", MINUTE_NS },
	[PART_SETTINGS] = { "settings", "the settings" },
	[PART_PORT] = { "port", "the standard counters", .has_values = true,
			.needed_throughout = true },
	[PART_QPS] = { "qps", "the QPs" },
	[PART_COUNTERS] = { "counters", "the QP counters" },
	[PART_DRIVER] = { "driver", "the driver's counters", .has_values = true,
			  .needed_throughout = true },
	[PART_NETDEV] = { "netdev", "the netdev's counters", .has_values = true,
			  .needed_throughout = true },
	[PART_DEVICE] = { "device", "the device's counters", .of_device = true, .has_values = true,
			  .needed_throughout = true },
	[PART_PCIE] = { "pcie", "the PCIe status", NS_PER_S, .of_device = true,
			.has_values = true },
	[PART_CONFIG] = { "config", "the network's and the host's settings", MINUTE_NS },
	[PART_OPTICS] = { "optics", "the optics", MINUTE_NS, .has_values = true },
	[PART_HEALTH] = { "health", "the firmware's health", MINUTE_NS, .of_device = true,
			  .has_values = true },
};
/* clang-format on */
