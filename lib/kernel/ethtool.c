// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/ethtool.h"

#include <bsd/string.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

/*
 * The kernel writes as many entries as the netdev has at that moment, whatever room there is. So
 * the buffer is vast, costs only the pages that are touched, and ends in a guard that gives EFAULT.
 */
#define BUFFER_BYTES (8U << 20)
#define GUARD_BYTES (64U << 10)

/* One reading of one netdev. */
struct ethtool {
	struct nl *nl;
	const char *netdev;
	const struct netdev_selection *selection;
	void *buffer;
};

static int ask(const struct ethtool *ethtool, const void *header, size_t size)
{
	struct ifreq request = { .ifr_data = ethtool->buffer };

	memcpy(ethtool->buffer, header, size);
	strlcpy(request.ifr_name, ethtool->netdev, sizeof(request.ifr_name));
	return ioctl(nl_fd(ethtool->nl), SIOCETHTOOL, &request) ? -errno : 0;
}

/* mlx5's IPoIB netdev lists Ethernet's counters too, which mean nothing on InfiniBand. */
static bool holds_for_infiniband(const char *name)
{
	static const char *const groups[] = {
		"link_down_events_phy",
		"rx_pcs_symbol_err_phy",
		"rx_corrected_bits_phy",
		"rx_err_lane_*",
		"rx_bits_phy",
		"*_pci_*",
		"module_*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (glob_match(groups[i], name))
			return true;
	return false;
}

/* Traffic and gauges change all the time, even on an idle link, and would crowd every view. */
static bool is_of_interest(const struct netdev_selection *selection, bool is_ipoib,
			   const char *name)
{
	const struct counter_info *info = catalogue_find(FAMILY_NETDEV, name);
	const bool is_bytes = glob_match("*_bytes_phy", name) ||
			      glob_match("tx_prio?_bytes", name) ||
			      glob_match("*_rdma_unicast_bytes", name);

	if (selection->others.count && globs_allow(&selection->others, name))
		return true;
	return info && (!is_ipoib || holds_for_infiniband(name)) &&
	       (info->class >= CLASS_CONGESTION || selection->traffic == TRAFFIC_ALL ||
		(selection->traffic == TRAFFIC_BYTES && is_bytes) ||
		(selection->globs.count && globs_allow(&selection->globs, name)));
}

/* Reads the names, and finds those of interest if they are not as they were. */
static int read_names(const struct ethtool *ethtool, struct netdev_counters *counters,
		      bool *changed)
{
	static const struct ethtool_gstrings header = { .cmd = ETHTOOL_GSTRINGS,
							.string_set = ETH_SS_STATS };
	const int ret = ask(ethtool, &header, sizeof(header));
	const struct ethtool_gstrings *strings = ethtool->buffer;
	glob_list names = { 0 };
	size_t size;

	if (ret)
		return ret;
	size = (size_t)strings->len * ETH_GSTRING_LEN;
	*changed = !counters->names || strings->len != counters->total ||
		   memcmp(counters->names, strings->data, size) != 0;
	if (!*changed)
		return 0;
	netdev_counters_free(counters);
	counters->total = strings->len;
	counters->names = xmemdup(strings->data, size);
	for (uint32_t i = 0; i < counters->total; i++) {
		char name[ETH_GSTRING_LEN + 1] = "";

		memcpy(name, strings->data + (size_t)i * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
		if (is_of_interest(ethtool->selection, counters->is_ipoib, name)) {
			vec_push(&names, xstrndup(name, sizeof(name)));
			vec_push(&counters->index, i);
		}
	}
	if (names.count)
		counters->schema =
			schema_intern(FAMILY_NETDEV, (const char *const *)names.at, names.count);
	words_free(&names);
	return 0;
}

static bool any_wanted(const struct schema *schema, const glob_list *globs)
{
	for (size_t i = 0; schema && i < schema->count; i++)
		if (globs_allow(globs, schema->name[i].text))
			return true;
	return false;
}

/*
 * The values come without names, and changing the channels or the pause settings changes the names,
 * not always their number. So values count only between two equal lists of names.
 */
static int read_values(const struct ethtool *ethtool, struct netdev_counters *counters,
		       struct values *values)
{
	static const struct ethtool_stats header = { .cmd = ETHTOOL_GSTATS };
	bool changed = true;
	int ret = counters->names ? 0 : read_names(ethtool, counters, &changed);

	for (int tries = 0; !ret && tries < 2; tries++) {
		const struct ethtool_stats *stats;
		bool fits;

		if (!any_wanted(counters->schema, &ethtool->selection->globs))
			return 0;
		ret = ask(ethtool, &header, sizeof(header));
		if (ret)
			break;
		stats = ethtool->buffer;
		fits = stats->n_stats == counters->total;
		values_reset(values, counters->schema, VALUE_KNOWN);
		for (size_t i = 0; fits && i < counters->index.count; i++)
			values->value[i] = stats->data[counters->index.at[i]];
		ret = read_names(ethtool, counters, &changed);
		if (!ret && fits && !changed)
			return 0;
		values_free(values);
	}
	return ret ? ret : -EAGAIN;
}

int ethtool_read(struct nl *nl, const char *netdev, const struct netdev_selection *selection,
		 struct netdev_counters *counters, struct values *values)
{
	char *buffer = mmap(NULL, BUFFER_BYTES + GUARD_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int ret;

	if (buffer == MAP_FAILED)
		return -errno;
	mprotect(buffer + BUFFER_BYTES, GUARD_BYTES, PROT_NONE);
	madvise(buffer, BUFFER_BYTES, MADV_NOHUGEPAGE);
	ret = read_values(&(struct ethtool){ nl, netdev, selection, buffer }, counters, values);
	munmap(buffer, BUFFER_BYTES + GUARD_BYTES);
	return ret;
}

void netdev_counters_free(struct netdev_counters *counters)
{
	free(counters->names);
	vec_free(&counters->index);
	counters->names = NULL;
	counters->schema = NULL;
}
