/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A port's driver counters and its state. The kernel sums each counter over the port's QP
 * counters, and queries every one of those again for each name, so the cost is names x counters.
 */
#ifndef PORTS_H
#define PORTS_H

#include "kernel/links.h"
#include "model/catalogue.h"

/*
 * Reads at least the counters that `globs` needs, in the cheapest way; the others may be skipped.
 * `device` is from sysfs_open(), and may be -1 without globs. Gives an errno for port_error().
 */
int port_read(struct host *host, const struct link *link, int device, const glob_list *globs,
	      struct values *values);
/* Explains a reading's error: -EOPNOTSUPP if the driver has no statistics, -ENODEV if removed. */
int port_error(struct host *host, const struct link *link, int ret, struct stat_error *err);
/*
 * These explain why the standard counters, or the netdev's, gave `ret` or (with 0) no names. They
 * return 0 if that is because the link has no such counters, and else a negative errno.
 */
int port_files_error(struct host *host, const struct link *link, int device, int ret,
		     struct stat_error *err);
int port_netdev_error(struct host *host, const struct link *link, int ret, struct stat_error *err);

bool port_has_statistics(struct host *host, const struct link *link);
int port_no_statistics_error(const struct link *link, struct stat_error *err);

/* As statistics_ask(), but takes the names from sysfs, sorted, if netlink cannot give them. */
int statistics_names(struct host *host, const struct link *link, int device,
		     statistic_list *statistics);
enum counter_family statistics_family(const statistic_list *statistics);

/* Each is one request, and gives its errno. */
int statistics_ask(struct host *host, const struct link *link, statistic_list *statistics);
int port_state_ask(struct host *host, const struct link *link, struct port_state *state);
/* The answer may be another port's while others ask too. */
int mode_peek(struct host *host, const struct link *link, struct qp_mode *mode);

#endif
