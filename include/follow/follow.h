/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Following one device: binding its QPs as they appear, and keeping each counter alive with an
 * anchor, a QP of the follower's own. It reaches the host only through a table of functions.
 */
#ifndef FOLLOW_H
#define FOLLOW_H

#include "kernel/follow_state.h"

/* How often follow_step() is to be called. */
#define FOLLOW_POLL_NS (50 * NS_PER_MS)

struct follow_limits {
	int64_t linger_ns;
	size_t max_counters; /* on each port */
	uint64_t budget;     /* firmware commands a second */
	bool takes_over;     /* the counters of killed followers */
};

/* Each gets the device's `context`. Those that return an int give 0 or a negative errno. */
struct follow_ops {
	int64_t (*now)(void *context);
	void (*warn)(void *context, const struct stat_error *err);
	/* The change lock. It does not wait. */
	bool (*lock)(void *context);
	void (*unlock)(void *context);

	/* These cost the firmware nothing. `find_missing` may also name a QP that exists. */
	int (*count_qps)(void *context, uint64_t *total);
	void (*find_missing)(void *context, const id_list *lqpns, id_list *missing);
	int (*check_mode)(void *context, const struct link *link, struct stat_error *err);
	/*
	 * A command for each QP that is described. Both give sorted lists. `ask_qps` gives a QP
	 * that exists, but cannot be described on a followed port, with nothing but its number.
	 */
	int (*list_qps)(void *context, qp_list *qps, struct stat_error *err);
	void (*ask_qps)(void *context, const id_list *lqpns, qp_list *qps);
	/* As the kernel has them. */
	int (*list_counters)(void *context, const struct link *link, counter_list *counters);
	int (*ask_counter)(void *context, const struct link *link, uint32_t cntn,
			   struct qp_counter *counter);

	/* `*cntn` may be CNTN_NEW, and then gets the new counter's id. */
	int (*bind)(void *context, const struct link *link, uint32_t lqpn, uint32_t *cntn);
	int (*unbind)(void *context, const struct link *link, uint32_t lqpn, uint32_t cntn);
	int (*create_anchor)(void *context, const struct link *link, uint32_t *lqpn,
			     struct stat_error *err);
	void (*destroy_anchor)(void *context, uint32_t lqpn);

	int (*publish)(void *context, const kept_entries *entries, struct stat_error *err);
	follow_states (*read_orphans)(void *context);
	void (*strike_orphan)(void *context, uint32_t port, uint32_t cntn);

	/* Fills in an owner that the caller frees. Returns false if the thread has gone. */
	bool (*describe)(void *context, uint32_t tid, struct kept_thread *owner);
	/* Brings its names up to date. Returns false if its process has ended. */
	bool (*refresh)(void *context, struct thread *thread);
	bool (*selects)(void *context, const struct kept_thread *owner);
};

struct followed;

/* The links are those of one device. Nothing is asked or changed before the first step. */
struct followed *follow_open(const struct follow_ops *ops, void *context,
			     const struct follow_limits *limits, const struct link *links,
			     size_t count);
/* Returns false if the device does not answer, so that it may be gone. */
bool follow_step(struct followed *device);
/* For messages. */
void follow_rename(struct followed *device, const char *name);
/* Unbinds what it bound, destroys its anchors and frees it. Returns the QPs that stay bound. */
size_t follow_close(struct followed *device);

/* As bind/followers.h describes them. The client, a number other than 0, holds the change lock. */
void follow_catch_up(struct followed *device);
int follow_split(struct followed *device, uint64_t client, uint64_t kept, const id_list *lqpns,
		 uint32_t *cntn, struct stat_error *err);
int follow_take_back(struct followed *device, uint64_t client, struct stat_error *err);
void follow_expect_unbind(struct followed *device);
/* Without the lock: the client has gone, and a later step takes back what it had. */
void follow_end_loan(struct followed *device, uint64_t client);

#endif
