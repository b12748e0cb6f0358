/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The netdevs that carry a link's traffic: its own, its IPoIB netdev, or its bond's members. */
#ifndef NETDEVS_H
#define NETDEVS_H

#include "kernel/device_info.h"
#include "kernel/ethtool.h"

struct netdev {
	char name[16];
	uint32_t index;
};

struct netdev_set {
	struct netdev at[BOND_MEMBERS_MAX]; /* sorted by index */
	size_t count;
	char bond[16];	    /* empty if there is none */
	bool one_at_a_time; /* the bond is active-backup */
	bool is_ipoib;
};

/* What is wanted of a set's netdevs, and what makes the next reading of each cheaper. */
struct netdev_cache {
	struct cached_netdev {
		uint32_t index;
		bool had_values;
		struct netdev_counters counters;
	} at[BOND_MEMBERS_MAX];
	struct netdev_selection selection;
};

/*
 * `device` is from sysfs_open(). The kernel reports one member as the netdev of a bonded port, so a
 * member stands for its whole bond unless the others are other devices'.
 */
void netdevs_find(int device, const struct link *link, const struct device_traits *traits,
		  const struct port_state *state, struct netdev_set *set);

/* Lists a bond's members. Gives the bits a second of those that carry traffic; 0 if unknown. */
uint64_t netdevs_bond_speed(const struct netdev_set *set, bond_member_list *members);

/* Of an Ethernet netdev, or else 0. IPoIB's has no bearing on RDMA. */
uint64_t netdevs_mtu(const struct netdev_set *set);

/* A file of a netdev's folder in sysfs: its number or else 0, and its first line or an errno. */
uint64_t netdev_number(const char *netdev, const char *file);
int netdev_text(const char *netdev, const char *file, char *text, size_t size);

/*
 * A pattern that matches none of the RDMA counters, of which `driver` has the driver's if it is not
 * NULL, may match any name that ethtool lists. The others match only those in the catalogue.
 */
void netdev_cache_init(struct netdev_cache *cache, const glob_list *globs,
		       const struct schema *driver, enum netdev_traffic traffic);
/* False if the patterns rule out every name, so that there is nothing to ask. */
bool netdev_cache_wants_any(const struct netdev_cache *cache);
/*
 * Sums the set's counters. `whose` gets the name of a bond or an IPoIB netdev, and an index that
 * changes whenever the sum is no longer of the same things. Gives 0 and no reading if there is no
 * counter of interest, -EOPNOTSUPP if there are no statistics at all, or another negative errno.
 */
int netdevs_read(struct nl *nl, const struct netdev_set *set, struct netdev_cache *cache,
		 struct values *values, struct port_state *whose);
void netdev_cache_free(struct netdev_cache *cache);

#endif
