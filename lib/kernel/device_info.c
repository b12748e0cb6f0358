// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/device_info.h"

#include <bsd/string.h>
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "kernel/sysfs.h"

#define PARENT "/sys/class/infiniband/%s/device"

/* The last PCI address on the way to the device: a subfunction's parent is not on that bus. */
static void read_pci_address(const struct link *link, struct device_info *info)
{
	char path[128], real[PATH_MAX], *rest = real;
	const char *folder;

	snprintf(path, sizeof(path), PARENT, link->name);
	if (!realpath(path, real))
		return;
	while ((folder = strsep(&rest, "/")))
		if (glob_match("[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]", folder))
			strlcpy(info->pci_address, folder, sizeof(info->pci_address));
}

static void read_physical_function(const struct link *link, struct device_info *info)
{
	const struct dirent *entry;
	char path[128];
	DIR *folder;

	snprintf(path, sizeof(path), PARENT "/physfn", link->name);
	info->is_vf = access(path, F_OK) == 0;
	strlcat(path, "/infiniband", sizeof(path));
	folder = info->is_vf ? opendir(path) : NULL;
	if (!folder)
		return;
	while (!info->pf_device[0] && (entry = readdir(folder)))
		if (entry->d_name[0] != '.')
			strlcpy(info->pf_device, entry->d_name, sizeof(info->pf_device));
	closedir(folder);
}

void device_info_read(const struct link *link, struct device_info *info)
{
	*info = (struct device_info){ 0 };
	sysfs_device_text(link, "fw_ver", info->firmware, sizeof(info->firmware));
	sysfs_device_text(link, "board_id", info->board, sizeof(info->board));
	sysfs_device_text(link, "hca_type", info->model, sizeof(info->model));
	sysfs_port_text(link, "link_layer", info->link_layer, sizeof(info->link_layer));
	read_pci_address(link, info);
	read_physical_function(link, info);
}

/* The file reads "100 Gb/sec (4X EDR)". */
void link_rate_read(const struct link *link, struct link_rate *rate)
{
	char text[64] = "";
	char *width;

	sysfs_port_text(link, "rate", text, sizeof(text));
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
