/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing QPs, and learning about the QPs that counters hold. */
#ifndef MEMBERS_H
#define MEMBERS_H

#include "kernel/counters.h"
#include "kernel/qps.h"
#include "model/filter.h"

/* Ignores `cntn`, which a QP does not tell. */
bool qp_filter_allows(const struct qp_filter *filter, struct procs *procs, const struct qp *qp);
/* Whether the filter allows one of the counter's QPs, given what members_read() found. */
bool qp_filter_allows_counter(const struct qp_filter *filter, struct procs *procs,
			      const struct qp_counter *counter, const qp_list *members);

/* The QPs of the link's counters, with at least the given facts, at the least cost. */
int members_read(struct host *host, const struct link *link, const counter_list *counters,
		 unsigned int facts, qp_list *members, struct stat_error *err);
/* Like qps_read_some(), but also finds QPs that were bound in RESET and are on no port yet. */
int members_look_up(struct host *host, const struct link *link, const id_list *lqpns,
		    qp_list *members, struct stat_error *err);

#endif
