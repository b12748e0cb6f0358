// SPDX-License-Identifier: GPL-2.0-or-later
/* The settings that decide how fast a NIC reaches memory, and a GPU's above all. */
#include <bsd/string.h>
#include <linux/pci_regs.h>
#include <unistd.h>

#include "base/files.h"
#include "causes/readers.h"
#include "kernel/pcie.h"
#include "kernel/sysfs.h"
#include "proc/broker.h"
#include "proc/proc_files.h"

/* The bits with which a bridge sends traffic between peers upwards, as the kernel tests them. */
#define ACS_REDIRECTS (PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_EC)
#define READ_REQUEST_MIN 128U
#define READ_REQUEST_SHIFT 12
/* A list of capabilities may be a circle. */
#define CAPABILITIES_MAX 64
#define SWITCH_DEPTH_MAX 8

#define VENDOR_AMD 0x1002
#define VENDOR_NVIDIA 0x10de

/* Some devices fail when undefined registers are read, so only what a capability names is. */
static unsigned int word_at(int config, unsigned int at)
{
	uint8_t bytes[2];

	return pread(config, bytes, sizeof(bytes), at) == sizeof(bytes)
		       ? bytes[0] | (unsigned int)bytes[1] << 8
		       : 0;
}

/* Unless its opener has CAP_SYS_ADMIN, the file ends after the header. Negative on failure. */
static int config_open(int function, const char *address)
{
	const int config = open_in(function, "config", O_RDONLY);
	const unsigned int first = word_at(config, PCI_CAPABILITY_LIST) & 0xfc;
	struct netns_label label = { 0 };

	if (!first || word_at(config, first))
		return config;
	close(config);
	strlcpy(label.name, address, sizeof(label.name));
	return broker_open(BROKER_PCI_CONFIG, &label);
}

/* Its place, or 0. */
static unsigned int express_capability(int config)
{
	unsigned int at = word_at(config, PCI_CAPABILITY_LIST) & 0xfc;

	for (int i = 0; at && i < CAPABILITIES_MAX; i++, at = word_at(config, at) >> 8 & 0xfc)
		if ((word_at(config, at) & 0xff) == PCI_CAP_ID_EXP)
			return at;
	return 0;
}

static bool redirects(int config)
{
	unsigned int at = PCI_CFG_SPACE_SIZE;

	for (int i = 0; at && i < CAPABILITIES_MAX; i++, at = word_at(config, at + 2) >> 4 & 0xffc)
		if (word_at(config, at) == PCI_EXT_CAP_ID_ACS)
			return word_at(config, at + PCI_ACS_CTRL) & ACS_REDIRECTS;
	return false;
}

static void add_bridge(int bridge, const char *address, struct part *part)
{
	const int config = config_open(bridge, address);

	if (config < 0) {
		part_list_fact(part, FACT_CONFIG_UNSEEN, "ACS");
		part_set_fact(part, FACT_ACS_REDIRECT, UNKNOWN_VALUE);
		return;
	}
	if (redirects(config))
		part_list_fact(part, FACT_ACS_REDIRECT, address);
	close(config);
}

/* Searches below a bridge, but not below `except`, and adds the bridges on the way to the GPU. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes as deep as switches do */
static bool find_gpu(int bridge, const char *except, int depth, struct part *part)
{
	glob_list names = { 0 };
	bool found = false;

	sysfs_list(bridge, ".", &names);
	for (size_t i = 0; !found && i < names.count; i++) {
		const char *name = names.at[i];
		const int function = pci_is_address(name) && strcmp(name, except) != 0
					     ? openat(bridge, name, O_PATH | O_CLOEXEC)
					     : -1;
		uint64_t class = 0, vendor = 0;

		if (function < 0)
			continue;
		sysfs_number(function, "class", &class);
		sysfs_number(function, "vendor", &vendor);
		class >>= 16;
		if (class == PCI_CLASS_BRIDGE) {
			found = depth < SWITCH_DEPTH_MAX && find_gpu(function, "", depth + 1, part);
			if (found)
				add_bridge(function, name, part);
		} else if ((class == PCI_CLASS_DISPLAY || class == PCI_CLASS_ACCELERATOR) &&
			   (vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD)) {
			found = true;
			part_set_text(part, FACT_GPU, name);
		}
		close(function);
	}
	words_free(&names);
	return found;
}

/* The first function of a chain is the root port, and so part of no switch. */
static void read_acs(const struct pci_chain *chain, struct part *part)
{
	bool found = false;
	size_t below = chain->count - 1;

	part_set_fact(part, FACT_GPU, ABSENT_VALUE);
	part_set_fact(part, FACT_ACS_REDIRECT, ABSENT_VALUE);
	while (!found && below >= 2) {
		found = find_gpu(chain->at[below - 1].folder, chain->at[below].address, 0, part);
		below -= !found;
	}
	for (; found && below < chain->count - 1; below++)
		add_bridge(chain->at[below].folder, chain->at[below].address, part);
}

/* A VF has no link, and these bits of its are reserved: its PF's apply. */
static void read_device_control(int function, const char *address, struct part *part)
{
	const int config = config_open(function, address);
	const unsigned int express = express_capability(config);

	if (config == -EPERM)
		part_list_fact(part, FACT_CONFIG_UNSEEN, "relaxed ordering");
	if (express && word_at(config, express + PCI_EXP_LNKSTA)) {
		const unsigned int control = word_at(config, express + PCI_EXP_DEVCTL);
		const unsigned int size = (control & PCI_EXP_DEVCTL_READRQ) >> READ_REQUEST_SHIFT;

		part_set_fact(part, FACT_RELAXED_ORDERING,
			      flag_value(control & PCI_EXP_DEVCTL_RELAX_EN));
		part_set_fact(part, FACT_MAX_READ_REQUEST, number_value(READ_REQUEST_MIN << size));
	}
	if (config >= 0)
		close(config);
}

void pci_settings_read(int device, struct part *part)
{
	struct pci_chain chain;

	if (!pci_chain_open(device, false, &chain) && chain.count) {
		const int function = chain.at[chain.count - 1].folder;
		char type[16] = "off";

		if (!faccessat(function, "iommu_group", F_OK, 0))
			sysfs_device_text(function, "iommu_group/type", type, sizeof(type));
		part_set_text(part, FACT_IOMMU, type);
		read_device_control(function, chain.at[chain.count - 1].address, part);
		read_acs(&chain, part);
	}
	pci_chain_close(&chain);
}

static bool exists(const char *root, const char *file)
{
	return access(PATH("%s%s", root, file), F_OK) == 0;
}

/* These are the files that NCCL tests. Only NVIDIA's open module offers dma-buf. */
void gpudirect_read(const char *root, struct part *part)
{
	char version[256];

	if (!exists(root, "/sys/module/nvidia"))
		part_set_fact(part, FACT_GPUDIRECT, ABSENT_VALUE);
	else if (exists(root, "/sys/module/nvidia_peermem/version") ||
		 exists(root, "/sys/kernel/mm/memory_peers/nv_mem/version") ||
		 exists(root, "/sys/kernel/mm/memory_peers/nv_mem_nc/version"))
		part_set_text(part, FACT_GPUDIRECT, "peermem");
	else if (file_read(PATH("%s/proc/driver/nvidia/version", root), version, sizeof(version)))
		part_set_text(part, FACT_GPUDIRECT, strstr(version, " Open ") ? "dmabuf" : "none");
	else
		part_list_fact(part, FACT_CONFIG_UNSEEN, "GPUDirect");
}
