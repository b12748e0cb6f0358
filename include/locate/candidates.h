/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the candidates of "locate" true to a link's QPs, which come and go and reuse numbers. */
#ifndef CANDIDATES_H
#define CANDIDATES_H

#include "kernel/peers.h"
#include "locate/bisection.h"
#include "locate/port_watch.h"

/* All zeros at first. */
struct candidates {
	struct bisection bisection;
	VEC(struct workload) workloads; /* of the candidates */
	VEC(struct indexed_qp) index;	/* the last candidate with each number, sorted */
	struct peer_search peers;
};

/* Adds the link's QPs, with their owners and peers. */
int candidates_list(struct host *host, const struct link *link, struct candidates *candidates,
		    struct stat_error *err);
/* Decides which candidates are movable, given the port's counters as counters_read() has them. */
void candidates_place(struct candidates *candidates, const counter_list *counters, bool may_bind,
		      bool has_follower);
/* Forgets what is cached of processes and connections. Call it before a round's accusations. */
void candidates_refresh(struct host *host, const struct link *link, struct candidates *candidates);
/*
 * The sorted places of all candidates that may have caused a counter's growth. `kept` has the
 * owners of the port's kept counters.
 */
int candidates_accuse(struct host *host, const struct link *link, struct candidates *candidates,
		      const struct watched_counter *watched, const struct qp_table *kept,
		      id_list *places, struct stat_error *err);
void candidates_free(struct candidates *candidates);

#endif
