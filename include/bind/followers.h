/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asking the running "qp follow"s of a device for the QPs that they count. A follower moves its QPs
 * itself, and takes them back however its client ends.
 *
 * Hold the device's change lock during each call, and not while waiting between them: the follower
 * needs it to bind new QPs.
 */
#ifndef FOLLOWERS_H
#define FOLLOWERS_H

#include "kernel/links.h"

/* Changes with the meaning or layout of the messages, and is also in each follower's file. */
#define FOLLOW_PROTOCOL 2

enum follow_verb {
	/* Bind what is due. A QP in RTS that has no counter afterwards is free for the client. */
	FOLLOW_CATCH_UP = 1,
	/* Move QPs of one kept counter to a temporary one, which readers add to its parent. */
	FOLLOW_SPLIT,
	/* Move back now what closed connections had split off, which can take long. */
	FOLLOW_REJOIN,
	/* Unbind these QPs for the client to bind, and take each back once it is on no counter. */
	FOLLOW_RELEASE,
	/* Free every counter of the port, so that it can enter auto mode. */
	FOLLOW_VACATE,
};

#define FOLLOW_QPS_MAX 4096

/* What goes over a follower's socket, which only root can reach. */
struct follow_request {
	uint32_t protocol, verb;
	uint64_t kept;
	uint32_t port;
	uint32_t lqpns[FOLLOW_QPS_MAX]; /* as many as the message holds */
};

struct follow_reply {
	uint32_t protocol, cntn;
	int32_t cause; /* 0 on success */
	char what[384], hint[384];
};

struct followers {
	struct link link;
	VEC(int) sockets; /* usually one, or none */
};

/* Succeeds too if nothing follows the link's device. */
int followers_open(struct followers *followers, const struct link *link, struct stat_error *err);
/*
 * `kept` is the counter's qp_counter.kept. QPs that have gone are skipped. Gives -ENOENT if none is
 * left, and -ENOSPC if the ids are used up. counters_read() hides the new counter in its parent;
 * counter_ask() and counters_read_with_empty() show both, each with an anchor among its QPs.
 */
int followers_split(struct followers *followers, uint64_t kept, const id_list *lqpns,
		    uint32_t *cntn, struct stat_error *err);
/* Ends its splits. Needs no lock. */
void followers_close(struct followers *followers);

/* Asks each follower, on a connection of its own. `lqpns` is for FOLLOW_RELEASE, or else NULL. */
int followers_tell(const struct link *link, enum follow_verb verb, const id_list *lqpns,
		   struct stat_error *err);

#endif
