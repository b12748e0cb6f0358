// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/pcie.h"

#include <bsd/string.h>
#include <limits.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"
#include "kernel/sysfs.h"

#define LANES_MAX 32
#define CLASS_INFINIBAND 0x020700
#define NVSWITCH_FUNCTIONS 4
#define NVSWITCH_MARK "SMDL=SW_MNG"

/* One end of a link. A number is 0 if it is unknown. */
struct link_end {
	uint32_t vendor, device;
	uint32_t speed, width, max_speed, max_width;
};

bool pci_is_address(const char *name)
{
	return glob_match("[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]", name);
}

static int open_folder(int from, const char *path)
{
	return open_in(from, path, O_PATH | O_DIRECTORY);
}

/*
 * A subfunction's folder is below its PCI function's. A hierarchy can begin inside another, as with
 * Intel's VMD. It goes up from the end, since another namespace's sysfs is mounted on no path.
 */
static int add_functions(int end, struct pci_chain *chain)
{
	char path[PATH_MAX], up[PATH_MAX] = ".", *slash;
	const ssize_t length = readlink(PATH("/proc/self/fd/%d", end), path, sizeof(path) - 1);

	if (length <= 0)
		return -errno;
	path[length] = '\0';
	while ((slash = strrchr(path, '/')) && chain->count < PCI_FUNCTIONS_MAX) {
		if (pci_is_address(slash + 1)) {
			const int folder = open_folder(end, up);

			if (folder < 0)
				return folder;
			memmove(&chain->at[1], chain->at, chain->count++ * sizeof(*chain->at));
			chain->at[0].folder = folder;
			strlcpy(chain->at[0].address, slash + 1, sizeof(chain->at[0].address));
		} else if (chain->count) {
			break;
		}
		*slash = '\0';
		strlcat(up, "/..", sizeof(up));
	}
	return 0;
}

int pci_chain_open(int device, bool physical, struct pci_chain *chain)
{
	int end, ret;

	chain->count = 0;
	if (device < 0)
		return device;
	end = physical ? open_folder(device, "device/physfn") : -ENOENT;
	if (end < 0)
		end = open_folder(device, "device");
	/* The folder of a device that was removed is empty, but still lies in its function's. */
	if (end == -ENOENT && physical)
		end = open_folder(device, "../..");
	ret = end < 0 ? end : add_functions(end, chain);
	if (end >= 0)
		close(end);
	return ret == -ENOENT && !chain->count ? 0 : ret;
}

void pci_chain_close(const struct pci_chain *chain)
{
	for (size_t i = 0; i < chain->count; i++)
		close(chain->at[i].folder);
}

void pci_address_read(int device, char *address, size_t size)
{
	struct pci_chain chain;

	address[0] = '\0';
	if (!pci_chain_open(device, false, &chain) && chain.count)
		strlcpy(address, chain.at[chain.count - 1].address, size);
	pci_chain_close(&chain);
}

int pci_config_open(const char *address)
{
	uint64_t class = 0;

	if (pci_is_address(address) && !strchr(address, '/'))
		sysfs_number(AT_FDCWD, PATH("/sys/bus/pci/devices/%s/class", address), &class);
	if (class >> 16 != PCI_CLASS_BRIDGE && class >> 16 != PCI_CLASS_NETWORK)
		return -EPERM;
	return open_in(AT_FDCWD, PATH("/sys/bus/pci/devices/%s/config", address), O_RDONLY);
}

static uint32_t read_number(int folder, const char *file, uint32_t max)
{
	uint64_t number;

	return sysfs_number(folder, file, &number) || number > max ? 0 : (uint32_t)number;
}

/* The file reads "16.0 GT/s PCIe", on older kernels "8 GT/s", or else "Unknown". */
static uint32_t read_speed(int function, const char *file)
{
	struct stat_error err;
	double gigatransfers;
	char text[32];
	size_t length;

	sysfs_device_text(function, file, text, sizeof(text));
	length = strcspn(text, " ");
	if (strncmp(text + length, " GT/s", 5) != 0 ||
	    decimal_parse(text, length, &gigatransfers, &err) || gigatransfers > 1e6)
		return 0;
	return (uint32_t)(gigatransfers * 1000);
}

static struct link_end end_read(int function)
{
	return (struct link_end){ read_number(function, "vendor", UINT16_MAX),
				  read_number(function, "device", UINT16_MAX),
				  read_speed(function, "current_link_speed"),
				  read_number(function, "current_link_width", LANES_MAX),
				  read_speed(function, "max_link_speed"),
				  read_number(function, "max_link_width", LANES_MAX) };
}

/* Such a port repeats what the device below it trained at, and makes up its own maximum. */
static bool is_emulated(const struct link_end *port)
{
	static const struct {
		uint16_t vendor, device; /* any device if 0 */
	} ports[] = {
		{ 0x1b36 },	    /* QEMU */
		{ 0x8086, 0x3420 }, /* its ioh3420 */
		{ 0x104c, 0x8233 }, /* its xio3130 */
		{ 0x15ad },	    /* VMware */
		{ 0x1414 },	    /* Microsoft */
		{ 0x1d0f },	    /* Amazon */
		{ 0x1ae0 },	    /* Google */
	};

	for (size_t i = 0; i < ARRAY_SIZE(ports); i++)
		if (port->vendor == ports[i].vendor &&
		    (!ports[i].device || port->device == ports[i].device))
			return true;
	return false;
}

/*
 * From the device upwards, links alternate with the insides of switches. A switch of the device's
 * own vendor just above it is part of the adapter, and the link to it has no wires.
 */
static void add_hops(const struct pci_chain *chain, const struct link_end *ends, pcie_path *hops)
{
	for (size_t below = chain->count; below >= 2; below -= 2) {
		const struct link_end *end = &ends[below - 1], *port = end - 1;
		const bool is_built_in =
			below == chain->count && below > 2 && port->vendor == end->vendor;
		struct pcie_hop hop = { .speed = end->speed,
					.width = end->width,
					.max_speed = MIN(end->max_speed, port->max_speed),
					.max_width = MIN(end->max_width, port->max_width) };

		if (is_built_in || is_emulated(port) || !hop.speed || !hop.width ||
		    hop.speed != port->speed || hop.width != port->width ||
		    hop.speed > hop.max_speed || hop.width > hop.max_width)
			continue;
		strlcpy(hop.address, chain->at[below - 1].address, sizeof(hop.address));
		strlcpy(hop.upstream, chain->at[below - 2].address, sizeof(hop.upstream));
		vec_push(hops, hop);
	}
}

/* Each file has a line for each kind of error, and ends with one like "TOTAL_ERR_COR 3". */
static int add_errors(int function, struct values *errors)
{
	static const char *const names[] = { "aer_correctable", "aer_nonfatal", "aer_fatal" };
	static const char *const files[] = { "aer_dev_correctable", "aer_dev_nonfatal",
					     "aer_dev_fatal" };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		char text[4096];
		const int length = read_in(function, files[i], text, sizeof(text));
		const char *total = strstr(text, "TOTAL_ERR_");
		struct stat_error err;
		uint64_t number;

		if (length < 0)
			return length == -ENOENT && !i ? 0 : length;
		total = total ? strchr(total, ' ') : NULL;
		if (!total ||
		    number_parse(total + 1, strcspn(total + 1, "\n"), 0, UINT64_MAX, &number, &err))
			return -ENODATA;
		if (!errors->schema)
			values_reset(errors, schema_intern(FAMILY_PCIE, names, ARRAY_SIZE(names)),
				     VALUE_KNOWN);
		errors->value[i] += number;
	}
	return 0;
}

int pcie_read(int device, pcie_path *hops, struct values *errors)
{
	struct link_end ends[PCI_FUNCTIONS_MAX] = { 0 };
	struct pci_chain chain;
	int ret = pci_chain_open(device, true, &chain);

	for (size_t i = 0; !ret && i < chain.count; i++) {
		ret = add_errors(chain.at[i].folder, errors);
		ends[i] = end_read(chain.at[i].folder);
	}
	if (ret)
		values_free(errors);
	else
		add_hops(&chain, ends, hops);
	pci_chain_close(&chain);
	return ret;
}

/*
 * The adapter in front of the NVSwitches has four InfiniBand functions, of which only some have the
 * mark in their vital product data. Reading that is slow, so every other adapter is ruled out
 * first.
 */
bool pci_manages_nvswitches(int folder, const char *path)
{
	char address[32], data[4096];

	sysfs_link_name(folder, PATH("%s/device", path), address, sizeof(address));
	if (!pci_is_address(address))
		return false;
	address[strlen(address) - 1] = '\0'; /* the function's number */
	if (faccessat(folder, PATH("%s/device/../%s2/vpd", path, address), R_OK, AT_EACCESS) != 0 ||
	    read_number(folder, PATH("%s/device/class", path), UINT32_MAX) != CLASS_INFINIBAND)
		return false;
	for (int i = 0; i < NVSWITCH_FUNCTIONS; i++) {
		const int length = read_in(folder, PATH("%s/device/../%s%d/vpd", path, address, i),
					   data, sizeof(data));

		if (length > 0 &&
		    memmem(data, (size_t)length, NVSWITCH_MARK, strlen(NVSWITCH_MARK)))
			return true;
	}
	return false;
}
