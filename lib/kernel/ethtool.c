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

static int ask(struct host *host, struct ethtool *ethtool, const char *netdev, const void *header,
	       size_t size)
{
	struct ifreq request = { 0 };

	if (!ethtool->buffer) {
		char *buffer = mmap(NULL, BUFFER_BYTES + GUARD_BYTES, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (buffer == MAP_FAILED)
			return -errno;
		mprotect(buffer + BUFFER_BYTES, GUARD_BYTES, PROT_NONE);
		madvise(buffer, BUFFER_BYTES, MADV_NOHUGEPAGE);
		ethtool->buffer = buffer;
	}
	memcpy(ethtool->buffer, header, size);
	strlcpy(request.ifr_name, netdev, sizeof(request.ifr_name));
	request.ifr_data = ethtool->buffer;
	return ioctl(nl_fd(&host->nl), SIOCETHTOOL, &request) ? -errno : 0;
}

/* Traffic and gauges change all the time, even on an idle link, and would crowd every view. */
static bool is_of_interest(const struct netdev_counters *counters, const glob_list *globs,
			   const char *name)
{
	const struct counter_info *info = catalogue_find(FAMILY_NETDEV, name);

	return info && (info->class >= CLASS_CONGESTION || counters->with_traffic ||
			(globs && globs->count && globs_allow(globs, name)));
}

/* Reads the names, and finds those that the catalogue knows if they are not as they were. */
static int read_names(struct host *host, struct ethtool *ethtool, const char *netdev,
		      struct netdev_counters *counters, const glob_list *globs, bool *changed)
{
	static const struct ethtool_gstrings header = { .cmd = ETHTOOL_GSTRINGS,
							.string_set = ETH_SS_STATS };
	const int ret = ask(host, ethtool, netdev, &header, sizeof(header));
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
		if (is_of_interest(counters, globs, name)) {
			vec_push(&names, xstrndup(name, sizeof(name)));
			vec_push(&counters->index, i);
		}
	}
	if (names.count)
		counters->schema =
			schema_intern(FAMILY_NETDEV, (const char *const *)names.at, names.count);
	globs_free(&names);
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
int ethtool_read(struct host *host, struct ethtool *ethtool, const char *netdev,
		 struct netdev_counters *counters, const glob_list *globs, struct values *values)
{
	static const struct ethtool_stats header = { .cmd = ETHTOOL_GSTATS };
	bool changed = true;
	int ret =
		counters->names ? 0 : read_names(host, ethtool, netdev, counters, globs, &changed);

	for (int tries = 0; !ret && tries < 2; tries++) {
		const struct ethtool_stats *stats;
		bool fits;

		if (!any_wanted(counters->schema, globs))
			return 0;
		ret = ask(host, ethtool, netdev, &header, sizeof(header));
		if (ret)
			break;
		stats = ethtool->buffer;
		fits = stats->n_stats == counters->total;
		values_reset(values, counters->schema, VALUE_KNOWN);
		for (size_t i = 0; fits && i < counters->index.count; i++)
			values->value[i] = stats->data[counters->index.at[i]];
		ret = read_names(host, ethtool, netdev, counters, globs, &changed);
		if (!ret && fits && !changed)
			return 0;
		values_free(values);
	}
	return ret ? ret : -EAGAIN;
}

void netdev_counters_free(struct netdev_counters *counters)
{
	free(counters->names);
	vec_free(&counters->index);
	counters->names = NULL;
	counters->schema = NULL;
}

void ethtool_close(struct ethtool *ethtool)
{
	if (ethtool->buffer)
		munmap(ethtool->buffer, BUFFER_BYTES + GUARD_BYTES);
	ethtool->buffer = NULL;
}
