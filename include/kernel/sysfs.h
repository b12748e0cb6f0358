/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of RDMA devices under /sys/class/infiniband. */
#ifndef SYSFS_H
#define SYSFS_H

#include "kernel/links.h"

#define SYSFS_DEVICES "/sys/class/infiniband/"

/*
 * Opens the folder of the link's device, for the functions below and then close(). It stays that
 * device's through a rename. Returns a negative errno on failure, which they pass on.
 */
int sysfs_open(struct host *host, const struct link *link);
/* Only by name, so it may be another device's if that has just been renamed. */
int sysfs_open_by_name(const struct link *link);

/* Where a device is, as seen from the network namespace in which its folder was opened. */
enum device_place {
	DEVICE_GONE,
	DEVICE_HERE,
	DEVICE_ELSEWHERE,
};

enum device_place sysfs_device_place(int device, const char *name);

/* The path of the sysfs that has the netdevs of the link that this thread is reading. */
const char *sysfs_root(void);
/* Sets that from the link's open folder, until sysfs_leave(). */
void sysfs_enter(const struct link *link, int device);
void sysfs_leave(void);

/* Changes when ib_core is loaded again. 0 if it is not loaded, and 1 if sysfs cannot tell. */
uint64_t sysfs_core_instance(void);

/* Give the file's first line, or a negative errno. Paths start in a device's or port's folder. */
int sysfs_device_text(int device, const char *file, char *text, size_t size);
int sysfs_port_text(int device, uint32_t port, const char *file, char *text, size_t size);
/* The last part of where a symbolic link points; empty if there is no such link. */
void sysfs_link_name(int folder, const char *link, char *name, size_t size);
/* These give -ENODATA for anything but a number, such as "N/A (no PMA)". */
int sysfs_number(int folder, const char *file, uint64_t *number);
int sysfs_port_number(int device, uint32_t port, const char *folder, const char *name,
		      uint64_t *number);
bool sysfs_port_has(int device, uint32_t port, const char *file);
/* Appends the sorted names in a folder of the device's. Returns a negative errno. */
int sysfs_list(int device, const char *folder, glob_list *names);

/* Bits per second from a "rate" file's "100 Gb/sec (4X EDR)"; 0 if that is unknown. */
uint64_t sysfs_parse_rate(const char *text);

/* The names of a port's standard counters, or NULL if it has none. Returns a negative errno. */
int port_files_list(int device, uint32_t port, const struct schema **schema);
/* Reads those that `globs` wants, once. A file that fails is unknown, and gives its errno. */
int port_files_read(int device, uint32_t port, const glob_list *globs, struct values *values);

/*
 * The names of the whole device's counters, or NULL if it has none. One that a link may have too
 * gets DEVICE_TOTAL_PREFIX. Returns a negative errno.
 */
int device_files_list(int device, const struct schema **schema);
/* Gives no reading if `globs` wants none. After the first failure the rest stay unknown. */
int device_files_read(int device, const struct schema *schema, const glob_list *globs,
		      struct values *values);

/* Appends a port's GIDs in the order of their indexes. An unused one is an unknown peer. */
void port_gids_read(int device, uint32_t port, peer_list *gids);
/* A port's own LIDs and GIDs with commas between them, as many as fit. */
void port_addresses_read(int device, uint32_t port, bool has_lid, char *text, size_t size);

#endif
