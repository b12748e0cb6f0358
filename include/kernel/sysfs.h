/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of RDMA devices under /sys/class/infiniband. */
#ifndef SYSFS_H
#define SYSFS_H

#include "kernel/links.h"

/* Give the file's first line, or a negative errno. Paths start in a device's or port's folder. */
int sysfs_device_text(const struct link *link, const char *file, char *text, size_t size);
int sysfs_port_text(const struct link *link, const char *file, char *text, size_t size);
/* Fails on anything but a number, such as "N/A (no PMA)". */
int sysfs_port_number(const struct link *link, const char *folder, const char *name,
		      uint64_t *number);
bool sysfs_port_has(const struct link *link, const char *file);

/* Bits per second from a "rate" file's "100 Gb/sec (4X EDR)"; 0 if that is unknown. */
uint64_t sysfs_parse_rate(const char *text);

/* A port's standard counters. All zeros is one whose folder has not been listed yet. */
struct port_files {
	bool listed;
	const struct schema *schema; /* NULL if the port has none */
	int *fd;		     /* for each name, or -1 */
};

/*
 * Reads those that `globs` wants. A file that fails is unknown. To save later reads two system
 * calls of three, it keeps files open while *spare_fds lasts; port_files_close() gives them back.
 */
void port_files_read(struct host *host, const struct link *link, struct port_files *files,
		     const glob_list *globs, size_t *spare_fds, struct values *values);
void port_files_close(struct port_files *files, size_t *spare_fds);

#endif
