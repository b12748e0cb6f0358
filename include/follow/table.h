/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The QPs that a follower knows of, and who made them. */
#ifndef FOLLOW_TABLE_H
#define FOLLOW_TABLE_H

#include "follow/followed.h"

/* Of a QP in RESET, a request for its number tells only that it exists. */
static inline bool qp_is_described(const struct qp *qp)
{
	return qp->port || qp->type;
}

struct seen_qp *seen_find(const struct followed *device, uint32_t lqpn);
struct followed_port *port_find(const struct followed *device, uint32_t port);
/* Takes what the kernel says of a QP. That may move the table. Returns whether it is news. */
bool seen_update(struct followed *device, const struct qp *qp);
void seen_add_anchor(struct followed *device, uint32_t lqpn);
/* `counter` is NULL unless the state is QP_BOUND or QP_RELEASED. */
void seen_set(struct followed *device, struct seen_qp *seen, enum bind_state bind_state,
	      struct kept_counter *counter);
/* For a QP that has lost its counter, or was on another's: it waits to be bound again. */
void seen_requeue(struct followed *device, struct seen_qp *seen);
/* Asks about QPs, and drops those that are gone. Returns how many are news. */
size_t seen_ask(struct followed *device, const id_list *lqpns);

/* The sorted numbers of the creator's QPs that are in this state, to be freed. */
id_list creator_qps(const struct followed *device, const struct qp_creator *creator,
		    enum bind_state bind_state);
void creators_refresh(struct followed *device);

#endif
