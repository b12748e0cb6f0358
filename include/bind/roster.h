/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the candidates of "locate" true to a link's QPs, which come and go and reuse numbers. */
#ifndef ROSTER_H
#define ROSTER_H

#include "bind/port_watch.h"
#include "kernel/peers.h"
#include "model/narrowing.h"

/* All zeros at first. */
struct roster {
	struct narrowing narrowing;
	VEC(struct workload) workloads; /* of the candidates */
	VEC(struct enrolled) index;	/* the last candidate with each number, sorted */
	struct peer_search peers;
};

/* Adds the link's QPs, with their owners and peers. */
int roster_list(struct host *host, const struct link *link, struct roster *roster,
		struct stat_error *err);
/* Decides which candidates are movable, given the port's counters as counters_read() has them. */
void roster_place(struct roster *roster, const counter_list *counters, bool may_bind,
		  bool may_borrow);
/* Forgets what is cached of processes and connections. Call it before a round's accusations. */
void roster_refresh(struct host *host, const struct link *link, struct roster *roster);
/*
 * The sorted places of all candidates that may have caused a counter's growth. `kept` has the
 * owners of the port's kept counters.
 */
int roster_accuse(struct host *host, const struct link *link, struct roster *roster,
		  const struct watched_counter *watched, const struct qp_table *kept,
		  id_list *places, struct stat_error *err);
void roster_free(struct roster *roster);

#endif
