/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a port's errors and those of each of its QP counters grow during one round of "locate".
 *
 * They cannot be read at one instant, so the QP counters are read before and after each read of the
 * port. The inner two readings give what a counter surely added to the port's growth, and the outer
 * two the most that it can have added.
 */
#ifndef PORT_WATCH_H
#define PORT_WATCH_H

#include "kernel/counters.h"

/* A counter's name that is watched, and its growth on the whole port. */
struct watched_name {
	const char *name;
	const struct counter_info *info;
	const char *flushes; /* the name of the part of it that is no error, or NULL */
	bool is_dropped;
	bool is_known;
	uint64_t delta;
};

struct watched_counter {
	struct qp_counter last; /* as the kernel has it, with its anchor */
	id_list lqpns;		/* all that it was seen with, sorted */
	/* For each name: between the outer readings, between the inner ones, and before those. */
	struct {
		uint64_t outer, inner, early;
	} * growth;
	bool is_own;	/* it was made for this round, and no QP joins it */
	bool is_steady; /* its QPs have not just changed */
	bool has_ended; /* it has lost its QPs or its values */
	bool is_freed;	/* it has lost its QPs, so its id may be another's by now */
};

struct port_watch {
	/* in */
	struct link link;
	const glob_list *globs; /* without any, the errors and retries that are not routine */
	/* out */
	VEC(struct watched_name) names; /* the same in every round */
	VEC(struct watched_counter) counters;
	size_t cost; /* in firmware commands, of the last poll */
	/* private */
	glob_list needed; /* the names to read, once some are dropped */
	struct values first;
	id_list own, empty;
};

/* Chooses the names. Gives -EOPNOTSUPP if the driver has no statistics. */
int port_watch_open(struct host *host, struct port_watch *watch, struct stat_error *err);
/* Stops watching a name, between two rounds. The fewer remain, the quicker the port is read. */
void port_watch_drop(struct port_watch *watch, size_t name);
/* Starts from zero. `own` has the sorted ids of the counters that were made for the round. */
int port_watch_begin(struct host *host, struct port_watch *watch, const id_list *own,
		     struct stat_error *err);
/* Reads the QP counters, whose values would be lost if they ended. */
int port_watch_poll(struct host *host, struct port_watch *watch, struct stat_error *err);
/* Reads the QP counters and the port. The round may go on afterwards. */
int port_watch_measure(struct host *host, struct port_watch *watch, struct stat_error *err);
/* What can be charged to one QP counter, and the total of which that is a part. */
uint64_t port_watch_charged(const struct port_watch *watch, const struct watched_counter *watched,
			    size_t name);
uint64_t port_watch_total(const struct port_watch *watch, size_t name);
/* What of port_watch_total() surely is no QP counter's; 0 if the port's growth is unknown. */
uint64_t port_watch_unexplained(const struct port_watch *watch, size_t name);
/* Forgets the round. */
void port_watch_end(struct port_watch *watch);
void port_watch_free(struct port_watch *watch);

#endif
