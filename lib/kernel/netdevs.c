// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/netdevs.h"

#include <bsd/string.h>
#include <net/if_arp.h>
#include <sys/stat.h>

#include "base/files.h"
#include "kernel/sysfs.h"
#include "model/throughput.h"

/* The kernel's indexes are positive ints, so one with this bit is never a netdev's. */
#define BOND_INDEX_BIT (1U << 31)
#define MEMBER_BYTES "tx_bytes_phy"

#define NETDEV_PATH(netdev, file) PATH("%s/class/net/%s/%s", sysfs_root(), netdev, file)

uint64_t netdev_number(const char *netdev, const char *file)
{
	uint64_t number;

	return sysfs_number(AT_FDCWD, NETDEV_PATH(netdev, file), &number) ? 0 : number;
}

int netdev_text(const char *netdev, const char *file, char *text, size_t size)
{
	return sysfs_device_text(AT_FDCWD, NETDEV_PATH(netdev, file), text, size);
}

static bool reads(const char *netdev, const char *file, const char *wanted)
{
	char text[32];

	return !netdev_text(netdev, file, text, sizeof(text)) && strcmp(text, wanted) == 0;
}

static bool has_other_rdma_device(const char *netdev, int device)
{
	struct short_path folder =
		short_path("%s/class/net/%s/device/infiniband", sysfs_root(), netdev);
	glob_list names = { 0 };
	struct stat own, other;
	bool has;

	if (fstat(device, &own))
		return true;
	sysfs_list(AT_FDCWD, folder.text, &names);
	has = vec_any(name, &names,
		      !stat(PATH("%s/%s", folder.text, *name), &other) &&
			      other.st_ino != own.st_ino);
	words_free(&names);
	return has;
}

/* A bond that the adapter knows nothing of leaves each member with its own RDMA device, or none. */
static bool is_one_device(const struct netdev_set *bond, const char *reported, int device)
{
	char driver[32], other[32];

	sysfs_link_name(AT_FDCWD, NETDEV_PATH(reported, "device/driver"), driver, sizeof(driver));
	for (size_t i = 0; i < bond->count; i++) {
		sysfs_link_name(AT_FDCWD, NETDEV_PATH(bond->at[i].name, "device/driver"), other,
				sizeof(other));
		if (strcmp(driver, other) != 0 || has_other_rdma_device(bond->at[i].name, device))
			return false;
	}
	return true;
}

static int netdev_compare(const void *a, const void *b)
{
	return COMPARE(((const struct netdev *)a)->index, ((const struct netdev *)b)->index);
}

static bool list_members(struct netdev_set *bond)
{
	char text[256], *rest = text;
	const char *name;

	if (!bond->bond[0] || netdev_text(bond->bond, "bonding/slaves", text, sizeof(text)))
		return false;
	while ((name = strsep(&rest, " ")) && name[0]) {
		if (bond->count == BOND_MEMBERS_MAX)
			return false;
		strlcpy(bond->at[bond->count].name, name, sizeof(bond->at[0].name));
		bond->at[bond->count++].index = (uint32_t)netdev_number(name, "ifindex");
	}
	array_sort(bond->at, bond->count, sizeof(bond->at[0]), netdev_compare);
	bond->one_at_a_time = reads(bond->bond, "bonding/mode", "active-backup 1");
	return bond->count;
}

/* Gives UINT64_MAX if the file of that netdev of the device's function cannot be read. */
static uint64_t sibling_number(int device, const char *netdev, const char *file)
{
	uint64_t number;

	return sysfs_number(device, PATH("device/net/%s/%s", netdev, file), &number) ? UINT64_MAX
										     : number;
}

/* A child interface, for another partition, has its parent as its "iflink" and no statistics. */
static bool find_ipoib(int device, uint32_t port, struct netdev_set *set)
{
	glob_list names = { 0 };

	*set = (struct netdev_set){ 0 };
	sysfs_list(device, "device/net", &names);
	vec_for_each(name, &names) {
		uint64_t index;

		if (sibling_number(device, *name, "type") != ARPHRD_INFINIBAND ||
		    sibling_number(device, *name, "dev_port") != port - 1)
			continue;
		index = sibling_number(device, *name, "ifindex");
		if (index > INT32_MAX || index != sibling_number(device, *name, "iflink"))
			continue;
		*set = (struct netdev_set){ .at[0].index = (uint32_t)index,
					    .count = 1,
					    .is_ipoib = true };
		strlcpy(set->at[0].name, *name, sizeof(set->at[0].name));
	}
	words_free(&names);
	return set->count;
}

void netdevs_find(int device, const struct link *link, const struct device_traits *traits,
		  const struct port_state *state, struct netdev_set *set)
{
	struct netdev_set bond = { 0 };
	bool found;

	/* Only newer kernels report an InfiniBand port's netdev. */
	if ((!state->netdev[0] || netdev_number(state->netdev, "type") == ARPHRD_INFINIBAND) &&
	    find_ipoib(device, link->port, set))
		return;
	*set = (struct netdev_set){ .at[0].index = state->netdev_index,
				    .count = state->netdev[0] != 0 };
	strlcpy(set->at[0].name, state->netdev, sizeof(set->at[0].name));
	if (!set->count)
		return;
	strlcpy(bond.bond, state->netdev, sizeof(bond.bond));
	found = list_members(&bond);
	if (!found && !bond.count && link_may_span(traits, link)) {
		sysfs_link_name(AT_FDCWD, NETDEV_PATH(state->netdev, "master"), bond.bond,
				sizeof(bond.bond));
		found = list_members(&bond) && is_one_device(&bond, state->netdev, device);
	}
	/* The name may be another netdev's if /sys is another namespace's. */
	if (found && netdev_number(state->netdev, "ifindex") == state->netdev_index)
		*set = bond;
}

uint64_t netdevs_bond_speed(const struct netdev_set *set, bond_member_list *members)
{
	uint64_t megabits = 0;
	bool known = true;

	for (size_t i = 0; i < set->count; i++) {
		const char *name = set->at[i].name;
		struct bond_member *member;

		vec_push(members, (struct bond_member){ "" });
		member = vec_last(members);
		strlcpy(member->name, name, sizeof(member->name));
		/* A bond with no link monitor says "up" whatever happens. */
		member->is_up = netdev_number(name, "carrier") &&
				reads(name, "bonding_slave/mii_status", "up");
		if (member->is_up && reads(name, "bonding_slave/state", "active")) {
			const uint64_t speed = netdev_number(name, "speed");

			known &= speed && speed < UINT32_MAX;
			megabits += speed;
		}
	}
	return known ? megabits * 1000000 : 0;
}

/* A bond's members have its MTU. If /sys is another namespace's, the name may be another's. */
uint64_t netdevs_mtu(const struct netdev_set *set)
{
	const struct netdev *netdev = &set->at[0];

	return set->count && !set->is_ipoib &&
			       netdev_number(netdev->name, "ifindex") == netdev->index
		       ? netdev_number(netdev->name, "mtu")
		       : 0;
}

static bool matches_rdma_counter(char *glob, const struct schema *driver)
{
	const glob_list alone = { &glob, 1, 1 };

	for (size_t i = 0; driver && i < driver->count; i++)
		if (glob_match(glob, driver->name[i].text))
			return true;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (glob_match(glob, counter_role_name(role)))
			return true;
	return catalogue_may_match(FAMILY_PORT, &alone) || catalogue_may_match(FAMILY_PCIE, &alone);
}

void netdev_cache_init(struct netdev_cache *cache, const glob_list *globs,
		       const struct schema *driver, enum netdev_traffic traffic)
{
	*cache = (struct netdev_cache){ .selection.traffic = traffic };
	vec_for_each(glob, globs) {
		vec_push(&cache->selection.globs, xstrdup(*glob));
		if (!matches_rdma_counter(*glob, driver))
			vec_push(&cache->selection.others, xstrdup(*glob));
	}
}

bool netdev_cache_wants_any(const struct netdev_cache *cache)
{
	return cache->selection.others.count ||
	       catalogue_may_match(FAMILY_NETDEV, &cache->selection.globs);
}

static int read_one(struct nl *nl, const struct netdev_set *set, struct netdev_cache *cache,
		    size_t place, struct values *values)
{
	const struct netdev *netdev = &set->at[place];
	struct cached_netdev *cached = &cache->at[place];
	int ret;

	if (cached->index != netdev->index) {
		netdev_counters_free(&cached->counters);
		*cached = (struct cached_netdev){ .index = netdev->index,
						  .counters.is_ipoib = set->is_ipoib };
	}
	ret = ethtool_read(nl, netdev->name, &cache->selection, &cached->counters, values);
	cached->had_values |= values->schema != NULL;
	if (!ret && cached->counters.schema)
		return 0;
	ret = ret || cached->counters.total ? ret : -EOPNOTSUPP;
	netdev_counters_free(&cached->counters);
	return cached->had_values && (!ret || ret == -EOPNOTSUPP) ? -ENODATA : ret;
}

static uint32_t index_of_sum(const struct netdev_set *set, const struct values *each)
{
	uint32_t hash = HASH_START;

	for (size_t i = 0; i < set->count; i++) {
		hash = hash_bytes(hash, &set->at[i].index, sizeof(set->at[i].index));
		for (size_t j = 0; j < values_count(&each[i]); j++)
			hash = hash_bytes(hash, each[i].schema->name[j].text,
					  each[i].schema->name[j].length);
	}
	return hash | BOND_INDEX_BIT;
}

/* Members that work side by side are paused side by side, so a bond's pause time is their mean. */
static void add_up(const struct netdev_set *set, const struct values *each, struct values *sum)
{
	const struct schema *schema = NULL;

	for (size_t i = 0; i < set->count; i++)
		if (each[i].schema)
			schema = schema_union(schema, each[i].schema);
	if (!schema)
		return;
	values_reset(sum, schema, VALUE_KNOWN);
	for (size_t n = 0; n < schema->count; n++) {
		const struct counter_info *info = schema_info(schema)[n];

		for (size_t i = 0; i < set->count; i++) {
			const size_t j =
				each[i].schema == schema || !each[i].schema
					? n
					: schema_find(each[i].schema, schema->name[n].text);

			if (j >= values_count(&each[i]))
				continue;
			sum->value[n] += each[i].value[j];
			if (info->flags & COUNTER_OF_ADAPTER)
				break;
		}
		if (info->unit == UNIT_MICROSECONDS && !set->one_at_a_time)
			sum->value[n] /= set->count;
	}
}

/* A hash decides which member carries a flow, so their sum can hide that one carries all. */
static void add_member_bytes(const struct netdev_set *set, const struct values *each,
			     struct values *sum)
{
	static const char *const names[BOND_MEMBERS_MAX] = {
		"tx_member0_bytes", "tx_member1_bytes", "tx_member2_bytes", "tx_member3_bytes",
		"tx_member4_bytes", "tx_member5_bytes", "tx_member6_bytes", "tx_member7_bytes",
	};
	const size_t count = values_count(sum);

	if (set->one_at_a_time || !count || schema_find(sum->schema, MEMBER_BYTES) >= count)
		return;
	sum->schema = schema_union(sum->schema, schema_intern(FAMILY_NETDEV, names, set->count));
	sum->value = xreallocarray(sum->value, count + set->count, sizeof(*sum->value));
	for (size_t i = 0; i < set->count; i++) {
		const size_t place = each[i].schema ? schema_find(each[i].schema, MEMBER_BYTES) : 0;

		sum->value[count + i] = place < values_count(&each[i]) ? each[i].value[place] : 0;
	}
}

int netdevs_read(struct nl *nl, const struct netdev_set *set, struct netdev_cache *cache,
		 struct values *values, struct port_state *whose)
{
	struct values each[BOND_MEMBERS_MAX] = { 0 };
	int ret = 0;

	if (set->is_ipoib) {
		strlcpy(whose->netdev, set->at[0].name, sizeof(whose->netdev));
		whose->netdev_index = set->at[0].index;
	}
	if (!set->bond[0])
		return read_one(nl, set, cache, 0, values);
	for (size_t i = 0; !ret && i < set->count; i++)
		ret = read_one(nl, set, cache, i, &each[i]);
	if (!ret) {
		add_up(set, each, values);
		add_member_bytes(set, each, values);
		strlcpy(whose->netdev, set->bond, sizeof(whose->netdev));
		whose->netdev_index = index_of_sum(set, each);
	}
	for (size_t i = 0; i < set->count; i++)
		values_free(&each[i]);
	return ret;
}

void netdev_cache_free(struct netdev_cache *cache)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->at); i++)
		netdev_counters_free(&cache->at[i].counters);
	words_free(&cache->selection.globs);
	words_free(&cache->selection.others);
}
