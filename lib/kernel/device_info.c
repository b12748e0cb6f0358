// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/device_info.h"

#include <unistd.h>

#include "base/files.h"
#include "kernel/pcie.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"

/* A subfunction's driver is called "mlx5_core.sf". */
void device_driver_name(int device, char *name, size_t size)
{
	sysfs_link_name(device, "device/driver", name, size);
	name[strcspn(name, ".")] = '\0';
}

bool link_is_management(const struct link *link)
{
	bool is_management;
	int device;

	if (link->named)
		return false;
	if (!link->netns.id)
		return pci_manages_nvswitches(AT_FDCWD, PATH(SYSFS_DEVICES "%s", link->name));
	device = sysfs_open_by_name(link);
	if (device < 0)
		return false;
	is_management = pci_manages_nvswitches(device, ".");
	close(device);
	return is_management;
}

/* An uplink's netdev has a port name such as "p0", and a representor's one such as "pf0vf1". */
static void find_uplinks(struct host *host, struct link link, struct device_traits *traits)
{
	for (link.port = 1; link.port <= link.ports && traits->uplink_count < UPLINKS_MAX;
	     link.port++) {
		struct port_state state;
		char name[32];

		if (!port_state_ask(host, &link, &state) && state.netdev[0] &&
		    !sysfs_device_text(
			    AT_FDCWD,
			    PATH("%s/class/net/%s/phys_port_name", sysfs_root(), state.netdev),
			    name, sizeof(name)) &&
		    glob_match("p[0-9]*", name))
			traits->uplinks[traits->uplink_count++] = link.port;
	}
	/* Some port must count the PF's traffic, also where no netdev is visible. */
	if (!traits->uplink_count)
		traits->uplinks[traits->uplink_count++] = 1;
}

/*
 * mlx5 says 40 Gb/s for a link mode that is newer than the kernel, and efa 100 for any before Linux
 * 6.13. The core, which answers for the others, says at most 400 unless it knows the lanes.
 */
static uint64_t fallback_speed_of(const char *driver)
{
	const uint64_t gigabit = 1000000000;

	if (strcmp(driver, "mlx5_core") == 0)
		return 40 * gigabit;
	return (strcmp(driver, "efa") == 0 ? 100 : 400) * gigabit;
}

struct device_traits device_traits_read(struct host *host, int device, const struct link *link)
{
	struct device_traits traits = { .is_management = !link->named &&
							 pci_manages_nvswitches(device, ".") };
	char driver[32];

	device_driver_name(device, driver, sizeof(driver));
	traits.fails_port_files = strcmp(driver, "qede") == 0;
	traits.fallback_speed = fallback_speed_of(driver);
	/* Only in switchdev mode does mlx5 count for the whole device. */
	if (link->ports > 1 && faccessat(device, "hw_counters/rx_write_requests", F_OK, 0) == 0)
		find_uplinks(host, *link, &traits);
	return traits;
}

bool link_is_representor(const struct device_traits *traits, const struct link *link)
{
	for (size_t i = 0; i < traits->uplink_count; i++)
		if (traits->uplinks[i] == link->port)
			return false;
	return traits->uplink_count;
}

bool link_has_part(const struct device_traits *traits, const struct link *link, enum part_id id)
{
	const unsigned int counted = PART_BIT(PART_PORT) | PART_BIT(PART_DRIVER) |
				     PART_BIT(PART_NETDEV) | PART_BIT(PART_DEVICE) |
				     PART_BIT(PART_PCIE) | PARTS_OF_CAUSES;

	if (traits->is_management)
		return !(counted & PART_BIT(id));
	/* In switchdev mode every port answers with the PF's standard counters. */
	if (id == PART_PORT)
		return !traits->fails_port_files &&
		       (!traits->uplink_count || link->port == traits->uplinks[0]);
	return !((PART_BIT(PART_NETDEV) | PARTS_OF_CAUSES) & PART_BIT(id)) ||
	       !link_is_representor(traits, link);
}

bool link_may_span(const struct device_traits *traits, const struct link *link)
{
	return link->ports == 1 || (traits->uplink_count == 1 && link->port == traits->uplinks[0]);
}
