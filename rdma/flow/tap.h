/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verbs objects that count on one link. All belong to the process, and end with it. */
#ifndef TAP_H
#define TAP_H

#include <infiniband/verbs.h>

#include "flow/flow_plan.h"
#include "kernel/links.h"

#define FLOW_ANY_PRIORITY (-1)

/* The steering priorities that a run holds. All zeros is none. */
struct flow_claim {
	unsigned int count;
	unsigned int priority[FLOW_PRIORITIES];
	int fd[FLOW_PRIORITIES];
};

/* Takes `count` priorities from `first` on, or the lowest free. Release after a failure too. */
int flow_claim_take(struct flow_claim *claim, const struct link *link, int first,
		    unsigned int count, struct stat_error *err);
void flow_claim_release(struct flow_claim *claim);

/* Why a link cannot count flows. */
struct obstacle {
	const char *cause; /* one word for scripts; the manual lists them */
	struct stat_error err;
};

enum verb {
	VERB_OPEN,
	VERB_COUNTERS,
	VERB_QUEUE,
	VERB_PROBE, /* a counted flow that any device with flow counters takes */
};

/* Each returns a negative errno; this one returns 0 for an Ethernet link. */
int obstacle_check_link_layer(const struct link *link, struct obstacle *obstacle);
/* For a device that libibverbs does not list. */
int obstacle_of_absence(const struct link *link, struct obstacle *obstacle);
int obstacle_of_verb(const struct link *link, enum verb verb, int cause, struct obstacle *obstacle);
/* Replaces the obstacle if the device has been removed, which explains any failure. */
void obstacle_check_removal(struct host *host, const struct link *link, struct obstacle *obstacle);

/* One name's counts on one link. The rates are between the last two readings. */
struct tap_counter {
	const struct link *link;
	const char *name;
	struct ibv_counters *object;
	bool is_for_roce;
	struct value packets, bytes, packet_rate, byte_rate;
	int64_t read_ns;
	int64_t wall_ns; /* of that reading; 0 for totals alone */
};

struct tap {
	const struct link *link;
	struct ibv_context *context; /* NULL once closed */
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct flow_claim claim;
	VEC(struct tap_counter) counters; /* in the order of the plan's names */
	VEC(struct ibv_flow *) flows;
};

/* It borrows the link. Close it after a failure too. */
int tap_open(struct tap *tap, const struct link *link, struct obstacle *obstacle);
/* Removes the flows, then their counters, and then gives up the priorities. */
void tap_close(struct tap *tap);

/* Installs and removes a counted flow that no real frame matches. */
int tap_probe(struct tap *tap, struct obstacle *obstacle);
/* Claims priorities and installs the flows. On a failure, `culprit` is its rule or NULL. */
int tap_install(struct tap *tap, const struct flow_plan *plan, int first_priority,
		const struct flow_rule **culprit, struct obstacle *obstacle);
/* Updates every counter. Returns a negative errno. */
int tap_read(struct tap *tap, int64_t wall_ns);

#endif
