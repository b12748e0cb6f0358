/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading QP counters, at any size. Lists come back sorted by port and id, with each counter
 * once; one that the kernel cannot report is there too, marked as oversized. After an error the
 * list holds what was read, and the caller still frees it.
 *
 * The counters of "qp follow" come as kernel/kept.h makes them, except where it says "raw".
 */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "base/numbers.h"
#include "kernel/links.h"

/* The highest id: mlx5's have 8 bits, and ionic's 24. */
#define CNTN_8_BITS 255
#define CNTN_MAX 0xffffffU

/* What one counter may hold so that iproute2, with its 4 KiB buffer, can still list it. */
#define COUNTER_QPS_SAFE 150

/* Costs about one firmware command for each counter. */
int counters_read(struct host *host, const struct link *link, counter_list *counters,
		  struct stat_error *err);
/* Raw, and also those that have no QP: they are being freed, or have leaked. */
int counters_read_with_empty(struct host *host, const struct link *link, counter_list *counters,
			     struct stat_error *err);
/* Those of every port of the link's device. */
int counters_read_device(struct host *host, const struct link *link, counter_list *counters,
			 struct stat_error *err);
/* Those with the given ids, or all if there are none. Reads no other counter if it can. */
int counters_read_some(struct host *host, const struct link *link, const range_list *ids,
		       counter_list *counters, struct stat_error *err);
/* The same, and fills an empty table with the owners of those that are kept. */
int counters_read_with_owners(struct host *host, const struct link *link, const range_list *ids,
			      counter_list *counters, struct qp_table *owners,
			      struct stat_error *err);
/*
 * As counters_read_some(), or without `ids` as counters_read_device(), but it keeps those that have
 * leaked. If there are any, it takes half a second to tell them from those that are being freed.
 */
int counters_read_with_leaked(struct host *host, const struct link *link, const range_list *ids,
			      counter_list *counters, struct stat_error *err);
bool counter_has_leaked(struct host *host, const struct link *link, uint32_t id);
/* One raw request, and its errno: -ENOENT, -EAGAIN on another port, -EMSGSIZE above 200 QPs. */
int counter_ask(struct host *host, const struct link *link, uint32_t id,
		struct qp_counter *counter);

/* The most QPs that the kernel can report on a counter with these names. */
size_t counter_capacity(const struct schema *schema);
/* Names the link's oversized counters and says how to split them. Returns 0 if it has none. */
int counters_oversized_error(const struct link *link, const counter_list *counters,
			     struct stat_error *err);

/* Names the link's counters that have no QP, which must be known to have leaked. Else returns 0. */
int counters_leaked_error(const struct link *link, const counter_list *counters,
			  struct stat_error *err);

static inline bool counter_is_empty(const struct qp_counter *counter)
{
	return !counter->lqpns.count && !counter->oversized && !counter->kept;
}

/* Which counter holds which QP. */
struct holding {
	uint32_t lqpn, cntn;
};

typedef VEC(struct holding) holding_list;

/* Replaces the list's contents. */
void holdings_index(const counter_list *counters, holding_list *holdings);
const struct holding *holdings_find(const holding_list *holdings, uint32_t lqpn);

#endif
