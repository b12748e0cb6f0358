/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "qp bind": a plan that changes nothing, and then its execution, whole or not at all. */
#ifndef BIND_H
#define BIND_H

#include "kernel/members.h"

/* QPs that go on one counter. */
struct binding {
	struct link link;
	uint32_t cntn;	     /* CNTN_NEW until the kernel has chosen */
	struct peer peer;    /* with by_peer, that of its QPs */
	bool takes_followed; /* some of its QPs are on counters of "qp follow" */
	bool is_in_reset;    /* its one QP is */
	id_list wanted;	     /* sorted */
	id_list bound;	     /* by this command */
	id_list present;     /* named QPs that were on the counter already */
	size_t qps_before;   /* on the counter */
	size_t neighbours;   /* counters on the port before this command */
};

struct bind_skips {
	size_t bound, portless, gone, other_port, unsupported;
};

struct bind {
	/* in */
	struct host *host;
	const link_list *links;
	const struct qp_filter *filter;
	bool is_named; /* the filter has `lqpn`, and the links are of one device */
	uint32_t cntn; /* or CNTN_NEW */
	bool each, by_peer;
	/* out */
	VEC(struct binding) bindings; /* those of one link are adjacent */
	struct bind_skips skipped;
	struct stat_error unknown_peers; /* its cause is 0 if all that matter are known */
	bool waits_for_rts;		 /* a QP is in INIT or RTR */
	struct stat_error err;		 /* why a call has failed */
	/* private: the counters of one device, as last read to explain a refusal */
	uint32_t seen_dev;
	size_t seen_counters;
	holding_list seen;
};

int bind_plan(struct bind *bind);
/* On an error, or a request to stop, unbinds what it bound. */
int bind_apply(struct bind *bind);
/* Adds one QP to a binding that needs no plan. Unless it is named, one that is taken is skipped. */
int bind_one(struct bind *bind, struct binding *binding, uint32_t lqpn);
void bind_free(struct bind *bind);

#endif
