// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "causes/readers.h"
#include "kernel/sysfs.h"
#include "proc/namespaces.h"

#define CPUID_HYPERVISOR (1U << 31)

/* Reading /proc/cpuinfo instead would interrupt every CPU, on older kernels. */
static bool host_is_virtual(void)
{
#ifdef __x86_64__
	unsigned int eax, ebx, ecx = 0, edx;

	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	return ecx & CPUID_HYPERVISOR;
#else
	char product[64];

	sysfs_device_text(AT_FDCWD, "/sys/class/dmi/id/product_name", product, sizeof(product));
	return strstr(product, "Virtual") || strstr(product, "Compute Engine");
#endif
}

struct network_reading {
	const struct cause_source *source;
	struct part *part;
};

static int read_network(void *context)
{
	const struct network_reading *reading = context;

	arp_read(reading->source, reading->part);
	return qos_read(reading->source, reading->part);
}

static int read_network_inside(const struct cause_source *source, struct part *part)
{
	const struct netns_label *netns = &source->link.netns;
	struct network_reading reading = { source, part };
	const int commands = netns->id && netns->id != netns_of_process(0)
				     ? netns_call(netns, read_network, &reading)
				     : read_network(&reading);

	if (commands >= 0)
		return commands;
	part_list_fact(part, FACT_CONFIG_UNSEEN, "ARP settings");
	part_list_fact(part, FACT_CONFIG_UNSEEN, "PFC");
	return 0;
}

int config_read(const struct cause_source *source, struct part *part)
{
	const bool is_roce = gids_read(source, part);
	int commands = users_read(source, is_roce, part);

	/* RoCE v1 and iWARP rely on PFC too. */
	if (is_roce || (source->netdevs.count && !source->netdevs.is_ipoib))
		commands += read_network_inside(source, part);
	part_set_fact(part, FACT_IS_VIRTUAL, flag_value(host_is_virtual()));
	pci_settings_read(source->device, part);
	gpudirect_read("", part);
	if (!value_is_known(part_fact(part, FACT_CONFIG_UNSEEN)))
		part_set_fact(part, FACT_CONFIG_UNSEEN, ABSENT_VALUE);
	return commands;
}
