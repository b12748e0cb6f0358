/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which network namespace has which RDMA device. */
#ifndef NETNS_MAP_H
#define NETNS_MAP_H

#include "kernel/netlink.h"
#include "model/objects.h"

/* For how long a listing may wait for a device that is between two namespaces. */
#define UNFOUND_WAIT_NS (3 * NS_PER_S)
#define SEARCH_NS (100 * NS_PER_MS)

typedef VEC(struct device) device_list;

struct mapped_netns {
	struct netns_label label;
	bool is_selected;
	device_list devices;
};

/* All zeros at first. It holds no descriptor. */
struct netns_map {
	bool lists_all; /* set this to learn of the devices in unselected namespaces too */
	VEC(struct mapped_netns) namespaces;
	/* With every namespace selected: how many devices exist, but are in none of them. */
	size_t unfound;

	/* private: whether the namespaces must be looked for again */
	int64_t scanned_ns;
	uint64_t uevents;
	bool listed_all;
};

/* Appends the devices that the socket's namespace has. Returns a negative errno. */
int devices_dump(struct nl *nl, device_list *devices);
/* Whether each device is visible in its own namespace alone. */
bool devices_are_exclusive(struct nl *nl);
/* Whether other namespaces are this caller's concern: it is not known to be inside a container. */
bool caller_is_host(void);
/* What such a caller is told without "netns", where devices are exclusive. */
void netns_partial_note(struct stat_error *note);
/*
 * Whether the caller must be told that the devices it gets may not be those it expects: too few
 * without "netns", or too many because the namespaces that `words` select share them all.
 */
bool netns_scope_note(struct nl *nl, const glob_list *words, struct stat_error *note);

/*
 * Appends the devices of the namespaces that `words` select, each once and sorted by index, and
 * routes the requests about them. What cannot be found or entered adds to `problems`.
 */
void netns_map_update(struct netns_map *map, struct nl *nl, const glob_list *words,
		      device_list *devices, error_list *problems);
/* NULL if no namespace that was listed has the device. */
const struct mapped_netns *netns_map_find(const struct netns_map *map, uint32_t dev);
void netns_map_unfound_error(const struct netns_map *map, struct stat_error *err);
void netns_map_free(struct netns_map *map);

#endif
