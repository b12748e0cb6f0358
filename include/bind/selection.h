/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the QPs and counters that a bind or an unbind means. */
#ifndef BIND_SELECTION_H
#define BIND_SELECTION_H

#include "kernel/members.h"

/* Leaves the link's QPs that pass the filter. Sets `unknown_peers` if it could not judge some. */
void qps_select(struct host *host, const struct link *link, const struct qp_filter *filter,
		qp_list *qps, struct stat_error *unknown_peers);

int bind_held_error(const struct link *link, uint32_t lqpn, uint32_t cntn, struct stat_error *err);
/* The link has no such counter; says so if it has leaked, or is on another port. */
int counter_missing_error(struct host *host, const struct link *link, uint32_t cntn,
			  struct stat_error *err);

#endif
