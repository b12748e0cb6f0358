/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a port's errors and those of each of its QP counters grow during one round of "locate". */
#ifndef PORT_WATCH_H
#define PORT_WATCH_H

#include "kernel/counters.h"

/* A counter's name that is watched, and its growth on the whole port. */
struct watched_name {
	const char *name;
	const struct counter_info *info;
	bool is_known;
	uint64_t delta;
};

struct watched_counter {
	struct qp_counter last; /* raw */
	id_list lqpns;		/* all that it was seen with, sorted */
	uint64_t *delta;	/* for each name */
	bool is_own;		/* it was made for this round, and no QP joins it */
	bool is_steady;		/* its QPs have not just changed */
	bool has_ended;
};

struct port_watch {
	/* in */
	struct link link;
	const glob_list *globs; /* without any, the names of errors and retries that are not routine
				 */
	/* out */
	VEC(struct watched_name) names; /* the same in every round */
	VEC(struct watched_counter) counters;
	size_t cost; /* in firmware commands, of the last poll */
	/* private */
	struct values first;
	id_list own, empty;
};

/* Chooses the names. Gives -EOPNOTSUPP if the driver has no statistics. */
int port_watch_open(struct host *host, struct port_watch *watch, struct stat_error *err);
/* Starts from zero. `own` has the sorted ids of the counters that were made for the round. */
int port_watch_begin(struct host *host, struct port_watch *watch, const id_list *own,
		     struct stat_error *err);
/* Reads the QP counters, whose values would be lost if they ended. */
int port_watch_poll(struct host *host, struct port_watch *watch, struct stat_error *err);
/* Reads those and the port. The round may go on afterwards. */
int port_watch_measure(struct host *host, struct port_watch *watch, struct stat_error *err);
/* What all QP counters show of a name. The port's delta is over a little less time. */
uint64_t port_watch_explained(const struct port_watch *watch, size_t name);
void port_watch_free(struct port_watch *watch);

#endif
