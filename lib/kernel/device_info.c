// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/device_info.h"

#include <bsd/string.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "kernel/sysfs.h"

/* The last PCI address on the way to the device: a subfunction's parent is not on that bus. */
static void read_pci_address(int device, struct device_info *info)
{
	char path[48], real[PATH_MAX], *rest = real;
	const char *folder;

	snprintf(path, sizeof(path), "/proc/self/fd/%d/device", device);
	if (!realpath(path, real))
		return;
	while ((folder = strsep(&rest, "/")))
		if (glob_match("[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]", folder))
			strlcpy(info->pci_address, folder, sizeof(info->pci_address));
}

static void read_physical_function(int device, struct device_info *info)
{
	glob_list names = { 0 };

	info->is_vf = faccessat(device, "device/physfn", F_OK, 0) == 0;
	if (info->is_vf && !sysfs_list(device, "device/physfn/infiniband", &names) && names.count)
		strlcpy(info->pf_device, names.at[0], sizeof(info->pf_device));
	globs_free(&names);
}

int device_info_read(int device, uint32_t port, struct device_info *info)
{
	*info = (struct device_info){ 0 };
	sysfs_device_text(device, "fw_ver", info->firmware, sizeof(info->firmware));
	sysfs_device_text(device, "board_id", info->board, sizeof(info->board));
	sysfs_device_text(device, "hca_type", info->model, sizeof(info->model));
	read_pci_address(device, info);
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
