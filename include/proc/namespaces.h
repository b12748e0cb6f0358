/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding network namespaces, and making sockets and sysfs mounts that belong to one. A thread is
 * in another namespace only while it makes such a thing, or reads a few settings. A caller
 * without the privilege gets the list, sockets and mounts from proc/broker.h, if it may.
 */
#ifndef NAMESPACES_H
#define NAMESPACES_H

#include "model/netns.h"

/* One thing that keeps a namespace alive. */
struct netns_holder {
	uint64_t id;  /* the namespace's inode */
	char *name;   /* in /run/netns, or NULL for a process */
	uint32_t pid; /* or 0 */
};

/* Sorted by namespace; within one the names come first, and each kind is in order. */
typedef VEC(struct netns_holder) holder_list;

/* Lists every name and process. Returns a negative errno if some of them could not be seen. */
int netns_holders_list(holder_list *holders, struct stat_error *err);
void netns_holders_free(holder_list *holders);

/* The inode of a process's namespace, or with pid 0 of the caller's. 0 if that is hidden. */
uint64_t netns_of_process(uint32_t pid);
/* Fails unless the caller may do all that is below. */
int netns_check_privilege(struct stat_error *err);

/*
 * Calls `make` in the namespace, and gives its result or a negative errno: -ENOENT if the namespace
 * has no name or process left. A socket that is made there keeps the namespace alive, and so keeps
 * its devices from returning to the host.
 */
int netns_call(const struct netns_label *netns, int (*make)(void *context), void *context);
/*
 * Opens the root of the namespace's sysfs, which is in no mount table. The kernel lets a namespace
 * end although its sysfs is open. Returns a negative errno on failure.
 */
int netns_open_sysfs(const struct netns_label *netns);
/* Opens a NETLINK_RDMA socket there, or with an empty label here. A negative errno on failure. */
int netns_open_rdma_socket(const struct netns_label *netns);

#endif
