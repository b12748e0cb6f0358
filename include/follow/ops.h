/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the follower reaches the host, so that it can also run against a model of one. */
#ifndef FOLLOW_OPS_H
#define FOLLOW_OPS_H

#include "kernel/follow_state.h"

/* How often a follower looks at a device. */
#define FOLLOW_POLL_NS (50 * NS_PER_MS)

struct follow_limits {
	int64_t linger_ns;
	size_t max_counters; /* on each port */
	uint64_t budget;     /* firmware commands a second */
	bool is_temporary;   /* it is "run bind", which takes over no other follower's counters */
};

/* Each gets the device's `context`. Those that return an int give 0 or a negative errno. */
struct follow_ops {
	int64_t (*now)(void *context);
	void (*warn)(void *context, const struct stat_error *err);
	/* The change lock. It does not wait. */
	bool (*lock)(void *context);
	void (*unlock)(void *context);

	/* Costs the firmware nothing, but the kernel walks the QPs and `others`, such as MRs. */
	int (*count_qps)(void *context, uint64_t *total, uint64_t *others);
	/* Costs the firmware nothing, and may also name a QP that exists. */
	void (*find_missing)(void *context, const id_list *lqpns, id_list *missing);
	int (*check_mode)(void *context, const struct link *link, struct stat_error *err);
	/*
	 * A command for each QP that is described. Both give sorted lists. `ask_qps` gives a QP
	 * that exists, but cannot be described on a followed port, with nothing but its number.
	 */
	int (*list_qps)(void *context, qp_list *qps, struct stat_error *err);
	void (*ask_qps)(void *context, const id_list *lqpns, qp_list *qps);
	struct peer (*find_peer)(void *context, const struct link *link, const struct qp *qp);
	/* These two give counters as the kernel has them, with their anchors. */
	int (*list_counters)(void *context, const struct link *link, counter_list *counters);
	int (*ask_counter)(void *context, const struct link *link, uint32_t cntn,
			   struct qp_counter *counter);

	/* These two give what qp_bind() and qp_unbind() do. */
	int (*bind)(void *context, const struct link *link, uint32_t lqpn, uint32_t *cntn);
	int (*unbind)(void *context, const struct link *link, uint32_t lqpn, uint32_t cntn,
		      bool spares_counting);
	/* Whether it may unbind other programs' QPs when nobody has asked for that. */
	bool (*may_unbind)(void *context);
	int (*create_anchor)(void *context, const struct link *link, uint32_t *lqpn,
			     struct stat_error *err);
	void (*destroy_anchor)(void *context, uint32_t lqpn);

	int (*publish)(void *context, const kept_entries *entries, struct stat_error *err);
	/* What followers that have gone left behind on the link's device. */
	follow_states (*read_orphans)(void *context, const struct link *link);
	void (*strike_orphan)(void *context, uint32_t port, uint32_t cntn);

	/* Fills in an owner that the caller frees. Returns false if the thread has gone. */
	bool (*describe)(void *context, uint32_t tid, struct kept_thread *owner);
	/* Brings a thread's names up to date. Returns false if its process has ended. */
	bool (*refresh)(void *context, struct thread *thread);
	bool (*selects)(void *context, const struct kept_thread *owner);
};

#endif
