/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the other end of QPs. rdma_cm tells anyone, at no cost to the firmware. For the QPs that
 * were connected without it, mlx5 tells CAP_NET_ADMIN, at one command each.
 */
#ifndef PEERS_H
#define PEERS_H

#include "kernel/links.h"

/* Look-ups on one device. All zeros at first. */
struct peer_search {
	VEC(struct connection) connections; /* sorted by QP */
	/* Why no QP's context can be had, once that is known: a negative errno. */
	int context_error;
	bool has_answered; /* for some QP's context */
	size_t commands;   /* of the firmware, so far */
};

/* Whether a QP of this type ever has one peer, and whether this QP has one now. */
bool qp_type_connects(uint8_t type);
bool qp_is_connected(const struct qp *qp);

/* Lists rdma_cm's connections. Call it again whenever they may have changed. */
void peer_search_begin(struct host *host, const struct link *link, struct peer_search *search);
/* False if this QP's peer is sure to be unknown. */
bool peer_search_may_find(const struct peer_search *search, uint32_t lqpn);
/* A peer for each of the QPs, which may be on any port of the link's device. To be freed. */
struct peer *peer_search_run(struct host *host, const struct link *link, struct peer_search *search,
			     const qp_list *qps);
void peer_search_free(struct peer_search *search);

/* Reads all peers. Sets `unknown_peers` only if a connected QP has none. */
struct peer *peers_read(struct host *host, const struct link *link, const qp_list *qps,
			struct stat_error *unknown_peers);

#endif
