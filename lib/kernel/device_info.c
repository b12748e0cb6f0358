// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/device_info.h"

#include <bsd/string.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "kernel/pcie.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"

/* A subfunction's driver is called "mlx5_core.sf". */
static void read_driver_name(int device, char *name, size_t size)
{
	sysfs_link_name(device, "device/driver", name, size);
	name[strcspn(name, ".")] = '\0';
}

bool link_is_management(const struct link *link)
{
	char path[sizeof(SYSFS_DEVICES) + sizeof(link->name)];
	bool is_management;
	int device;

	if (link->named)
		return false;
	snprintf(path, sizeof(path), SYSFS_DEVICES "%s", link->name);
	if (!link->netns.id)
		return pci_manages_nvswitches(AT_FDCWD, path);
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
		char path[128], name[32];

		if (port_state_ask(host, &link, &state) || !state.netdev[0])
			continue;
		snprintf(path, sizeof(path), "%s/class/net/%s/phys_port_name", sysfs_root(),
			 state.netdev);
		if (!sysfs_device_text(AT_FDCWD, path, name, sizeof(name)) &&
		    glob_match("p[0-9]*", name))
			traits->uplinks[traits->uplink_count++] = link.port;
	}
	/* Some port must count the PF's traffic, also where no netdev is visible. */
	if (!traits->uplink_count)
		traits->uplinks[traits->uplink_count++] = 1;
}

struct device_traits device_traits_read(struct host *host, int device, const struct link *link)
{
	struct device_traits traits = { .is_management = !link->named &&
							 pci_manages_nvswitches(device, ".") };
	char driver[32];

	read_driver_name(device, driver, sizeof(driver));
	traits.fails_port_files = strcmp(driver, "qede") == 0;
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
				     PART_BIT(PART_PCIE);

	if (traits->is_management)
		return !(counted & PART_BIT(id));
	/* In switchdev mode every port answers with the PF's standard counters. */
	if (id == PART_PORT)
		return !traits->fails_port_files &&
		       (!traits->uplink_count || link->port == traits->uplinks[0]);
	return id != PART_NETDEV || !link_is_representor(traits, link);
}

bool link_may_span(const struct device_traits *traits, const struct link *link)
{
	return link->ports == 1 || (traits->uplink_count == 1 && link->port == traits->uplinks[0]);
}

static void read_physical_function(int device, struct device_info *info)
{
	glob_list names = { 0 };
	char path[96];

	info->is_vf = faccessat(device, "device/physfn", F_OK, 0) == 0;
	if (!info->is_vf)
		return;
	sysfs_list(device, "device/physfn/infiniband", &names);
	/* A pod's sysfs hides the host's devices. */
	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/physfn/infiniband",
		 info->pci_address);
	if (!names.count)
		sysfs_list(AT_FDCWD, path, &names);
	if (names.count)
		strlcpy(info->pf_device, names.at[0], sizeof(info->pf_device));
	globs_free(&names);
}

int device_info_read(int device, uint32_t port, struct device_info *info)
{
	*info = (struct device_info){ 0 };
	sysfs_device_text(device, "fw_ver", info->firmware, sizeof(info->firmware));
	sysfs_device_text(device, "board_id", info->board, sizeof(info->board));
	sysfs_device_text(device, "hca_type", info->model, sizeof(info->model));
	read_driver_name(device, info->driver, sizeof(info->driver));
	sysfs_device_text(device, "device/driver/module/version", info->driver_version,
			  sizeof(info->driver_version));
	pci_address_read(device, info->pci_address, sizeof(info->pci_address));
	read_physical_function(device, info);
	return sysfs_port_text(device, port, "link_layer", info->link_layer,
			       sizeof(info->link_layer));
}

/* The file reads "100 Gb/sec (4X EDR)". */
void link_rate_read(int device, uint32_t port, struct link_rate *rate)
{
	char text[64] = "";
	char *width;

	sysfs_port_text(device, port, "rate", text, sizeof(text));
	*rate = (struct link_rate){ .bits_per_second = sysfs_parse_rate(text) };
	width = strstr(text, " (");
	if (!rate->bits_per_second || !width)
		return;
	*width = '\0';
	width += strlen(" (");
	width[strcspn(width, " )")] = '\0';
	strlcpy(rate->speed, text, sizeof(rate->speed));
	strlcpy(rate->width, width, sizeof(rate->width));
}
