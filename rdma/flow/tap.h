/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verbs objects that count on one link. All belong to the process, and end with it. */
#ifndef TAP_H
#define TAP_H

#include <infiniband/verbs.h>

#include "flow/flow_claim.h"
#include "obstacle.h"

struct traffic {
	uint64_t packets, bytes;
};

/* One name's counters object. */
struct tap_counter {
	struct ibv_counters *object;
	struct traffic total;
	int64_t read_ns;			     /* when that was the total */
	double packets_per_second, bytes_per_second; /* between the last two readings */
};

struct tap {
	struct link link;
	struct ibv_context *context; /* NULL once closed */
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct flow_claim claim;
	VEC(struct tap_counter) counters; /* in the order of the plan's names */
	VEC(struct ibv_flow *) flows;
};

/* Close it after a failure too. */
int tap_open(struct tap *tap, const struct link *link, struct obstacle *obstacle);
/* Removes the flows, then their counters, and then gives up the priorities. */
void tap_close(struct tap *tap);

/* Installs and removes a counted flow that no real frame matches. */
int tap_probe(struct tap *tap, struct obstacle *obstacle);
/* Claims priorities and installs the flows. On a failure, `culprit` is its rule or NULL. */
int tap_install(struct tap *tap, const struct flow_plan *plan, int first_priority,
		const struct flow_rule **culprit, struct obstacle *obstacle);
/* Updates every counter. Returns a negative errno. */
int tap_read(struct tap *tap);

#endif
