/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unbinding QPs. It cannot be undone, so what is named is checked before anything changes. */
#ifndef UNBIND_H
#define UNBIND_H

#include "kernel/members.h"

/* The QPs to take off one counter. */
struct unbind_job {
	struct link link;
	struct qp_counter counter;
	id_list lqpns; /* sorted; for an oversized counter, those that it might hold */
	/* Only with keep_values: `counter` has its last values, and the QPs taken off it. */
	bool has_values;
};

struct unbind {
	/* in */
	struct host *host;
	const link_list *links;
	const struct qp_filter *filter; /* with `lqpn` or `cntn` set, the links are of one device */
	bool keep_values, is_unsafe;
	/* out */
	VEC(struct unbind_job) jobs;
	size_t unbound;
	size_t followed;     /* counters of "qp follow" that were selected, and are left alone */
	error_list problems; /* why nothing was done, or what remains bound */
	struct stat_error unknown_peers; /* its cause is 0 if all that matter are known */
};

/* Only reads. Returns false if something that was named is wrong, so nothing may be done. */
bool unbind_plan(struct unbind *unbind);
/* Goes on past failures. */
void unbind_apply(struct unbind *unbind);
void unbind_free(struct unbind *unbind);

/* Explains the first named QP that is not in `known`, which this sorts. */
int unbind_check_qps(const struct unbind *unbind, id_list *known, struct stat_error *err);

#endif
