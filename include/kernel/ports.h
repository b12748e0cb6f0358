/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A port's driver counters and its state. The kernel sums each counter over the port's QP
 * counters, and queries every one of those again for each name, so the cost is names x counters.
 */
#ifndef PORTS_H
#define PORTS_H

#include "kernel/links.h"

struct port_reading {
	struct values values; /* the caller frees them */
	int error;	      /* a negative errno for port_error() */
};

/* Reads every counter of each link, several links to a system call. */
void ports_read(struct host *host, const struct link *links, size_t count,
		struct port_reading *readings);
/* Reads at least those that `globs` needs, in the cheapest way; the others may be skipped. */
void port_read_some(struct host *host, const struct link *link, const glob_list *globs,
		    struct port_reading *reading);
/* Explains a reading's error: -EOPNOTSUPP if the driver has no statistics, -ENODEV if removed. */
int port_error(struct host *host, const struct link *link, int ret, struct stat_error *err);

bool port_has_statistics(struct host *host, const struct link *link);
int port_no_statistics_error(const struct link *link, struct stat_error *err);

/* One request, and its errno. */
int port_state_ask(struct host *host, const struct link *link, struct port_state *state);

#endif
