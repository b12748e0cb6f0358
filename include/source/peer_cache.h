/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The peers of one link's QPs. Each costs the firmware a command or two, so they are remembered. */
#ifndef PEER_CACHE_H
#define PEER_CACHE_H

#include "kernel/peers.h"
#include "source/budget.h"

/* All zeros at first. */
struct peer_cache {
	VEC(struct cached_peer) entries;  /* sorted by QP */
	VEC(struct error_sum) error_sums; /* of the QP counters, sorted by id */
	qp_list listed;			  /* what a list has told in this job */
	struct peer_search search;
	int64_t context_retry_ns; /* when its refusal to give contexts is next forgotten */
};

/* One job's turn at the cache. */
struct peer_turn {
	struct host *host;
	const struct link *link;
	struct budget *budget;
	bool forced; /* whatever the budget */
};

/* The sum of the counters of this class and graver ones. It moves whenever one of them does. */
uint64_t values_sum(const struct values *values, enum counter_class least);

/* A fresh list of the device's QPs saves asking for each again. An empty one ends its freshness. */
void peer_cache_set_list(struct peer_cache *cache, const struct link *link, const qp_list *qps);
/* Gives the QPs of PART_QPS or PART_COUNTERS their peers, as far as those can be confirmed. */
void peer_cache_fill(struct peer_cache *cache, const struct peer_turn *turn, enum part_id id,
		     struct part *part);
void peer_cache_free(struct peer_cache *cache);

#endif
