// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/fact_readers.h"

#include <fcntl.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel/addresses.h"
#include "kernel/pcie.h"
#include "kernel/sysfs.h"

#define MEGABIT UINT64_C(1000000)

static bool has_link_layer(const struct fact_source *source, const char *wanted)
{
	char layer[16];

	return !sysfs_port_text(source->device, source->link->port, "link_layer", layer,
				sizeof(layer)) &&
	       strcmp(layer, wanted) == 0;
}

/* The physical state cannot tell: mlx5 also says "Disabled" of a port whose cable was pulled. */
static int read_whether_shut(const struct fact_source *source, struct part *part)
{
	char flags[16];

	if (source->state->state != PORT_STATE_ACTIVE && source->state->netdev[0] &&
	    has_link_layer(source, "Ethernet") &&
	    !netdev_text(source->state->netdev, "flags", flags, sizeof(flags)))
		part_set_fact(part, FACT_IS_SHUT, flag_value(!(strtoul(flags, NULL, 16) & IFF_UP)));
	return 0;
}

/* 0 leaves it unknown. */
static void set_speed(struct part *part, uint64_t speed)
{
	char text[24];

	if (!speed)
		return;
	snprintf(text, sizeof(text), "%g Gb/sec", (double)speed / 1e9);
	part_set_fact(part, FACT_SPEED, number_value(speed));
	part_set_text(part, FACT_SPEED_TEXT, text);
}

/* Asking a netdev takes the RTNL and firmware commands, so it is asked only when in doubt. */
static uint64_t speed_of_netdev(const struct fact_source *source)
{
	const uint64_t megabits =
		source->state->state == PORT_STATE_ACTIVE && source->netdevs->count
			? netdev_number(source->netdevs->at[0].name, "speed")
			: 0;

	return megabits < UINT32_MAX ? megabits * MEGABIT : 0;
}

/* The port's file reads "100 Gb/sec (4X EDR)". */
static int read_speed(const struct fact_source *source, struct part *part)
{
	const uint64_t mtu = netdevs_mtu(source->netdevs);
	char text[64] = "", *width;
	uint64_t reported, speed;
	bool is_doubtful;

	sysfs_port_text(source->device, source->link->port, "rate", text, sizeof(text));
	reported = sysfs_parse_rate(text);
	is_doubtful =
		reported == source->traits->fallback_speed && !has_link_layer(source, "InfiniBand");
	if (source->netdevs->bond[0])
		speed = netdevs_bond_speed(source->netdevs, &part->members);
	else
		speed = is_doubtful ? speed_of_netdev(source) : reported;
	set_speed(part, speed);
	if (mtu)
		part_set_fact(part, FACT_MTU, number_value(mtu));
	width = strstr(text, " (");
	if (reported && width && (!is_doubtful || speed == reported)) {
		width += strlen(" (");
		width[strcspn(width, " )")] = '\0';
		part_set_text(part, FACT_WIDTH, width);
	}
	return 0;
}

static void read_physical_function(int device, const char *pci_address, struct part *part)
{
	const bool is_vf = faccessat(device, "device/physfn", F_OK, 0) == 0;
	glob_list names = { 0 };
	char path[96];

	part_set_fact(part, FACT_IS_VF, flag_value(is_vf));
	if (!is_vf)
		return;
	sysfs_list(device, "device/physfn/infiniband", &names);
	/* A pod's sysfs hides the host's devices. */
	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/physfn/infiniband", pci_address);
	if (!names.count)
		sysfs_list(AT_FDCWD, path, &names);
	if (names.count)
		part_set_text(part, FACT_PF_DEVICE, names.at[0]);
	globs_free(&names);
}

static int read_identity(const struct fact_source *source, struct part *part)
{
	static const char *const files[FACT_COUNT] = {
		[FACT_FIRMWARE] = "fw_ver",
		[FACT_BOARD] = "board_id",
		[FACT_MODEL] = "hca_type",
		[FACT_DRIVER_VERSION] = "device/driver/module/version",
	};
	const uint32_t port = source->link->port;
	char layer[16], text[FACT_TEXT_SIZE], pci_address[32] = "";
	const int ret = sysfs_port_text(source->device, port, "link_layer", layer, sizeof(layer));
	struct utsname system;

	if (ret)
		return ret;
	part_set_text(part, FACT_LINK_LAYER, layer);
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (files[id] && !sysfs_device_text(source->device, files[id], text, sizeof(text)))
			part_set_text(part, id, text);
	if (!uname(&system))
		part_set_text(part, FACT_KERNEL, system.release);
	device_driver_name(source->device, text, sizeof(text));
	part_set_text(part, FACT_DRIVER, text);
	text[0] = '\0';
	port_addresses_read(source->device, port, strcmp(layer, "InfiniBand") == 0, text,
			    sizeof(text));
	part_set_text(part, FACT_ADDRESSES, text);
	pci_address_read(source->device, pci_address, sizeof(pci_address));
	part_set_text(part, FACT_PCI_ADDRESS, pci_address);
	read_physical_function(source->device, pci_address, part);
	part_set_fact(part, FACT_IS_MANAGEMENT, flag_value(source->traits->is_management));
	part_set_fact(part, FACT_IS_REPRESENTOR,
		      flag_value(link_is_representor(source->traits, source->link)));
	return 0;
}

int facts_read(const struct fact_source *source, enum part_id id, struct part *part)
{
	static int (*const readers[PART_COUNT])(const struct fact_source *, struct part *) = {
		[PART_STATE] = read_whether_shut,
		[PART_SPEED] = read_speed,
		[PART_IDENTITY] = read_identity,
	};

	return readers[id] ? readers[id](source, part) : 0;
}
