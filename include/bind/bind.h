/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Binding QPs to counters: a plan that leaves all as it is, and then its execution, whole or not at
 * all. */
#ifndef BIND_H
#define BIND_H

#include "kernel/members.h"

/* QPs that go on one counter. */
struct binding {
	struct link link;
	uint32_t cntn;	   /* CNTN_NEW until the kernel has chosen */
	struct peer peer;  /* with by_peer, that of its QPs */
	id_list wanted;	   /* sorted */
	id_list bound;	   /* by this command */
	id_list present;   /* named QPs that were on the counter already */
	size_t qps_before; /* on the counter */
	size_t neighbours; /* counters on the port before this command */
};

struct bind_skips {
	size_t bound, portless, gone, other_port, unsupported;
};

struct bind {
	/* in */
	const link_list *links;
	const struct qp_filter *filter; /* with `lqpn` set, the links are of one device */
	uint32_t cntn;			/* or CNTN_NEW */
	bool each, by_peer;
	/* out */
	VEC(struct binding) bindings; /* those of one link are adjacent */
	struct bind_skips skipped;
	struct stat_error unknown_peers; /* with by_peer; its cause is 0 if all are known */
	bool waits_for_rts;		 /* a QP is in INIT or RTR */
};

int bind_plan(struct host *host, struct bind *bind, struct stat_error *err);
/* On an error, or a request to stop, unbinds what it bound. */
int bind_apply(struct host *host, struct bind *bind, struct stat_error *err);
void bind_free(struct bind *bind);

int bind_held_error(const struct link *link, uint32_t lqpn, uint32_t cntn, struct stat_error *err);
/* The link has no such counter; says so if it has leaked, or is on another port. */
int counter_missing_error(struct host *host, const struct link *link, uint32_t cntn,
			  struct stat_error *err);

/*
 * Sends `build`, request_bind() or request_unbind(), for each QP. Returns their errnos, to be
 * freed.
 */
int *bindings_send(struct host *host, const struct link *link, uint32_t cntn, const uint32_t *lqpns,
		   size_t count,
		   struct nlmsghdr *(*build)(struct nl_request *, uint32_t, uint32_t, uint32_t,
					     uint32_t));

#endif
