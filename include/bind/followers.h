/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Borrowing the QPs that "qp follow" counts, to count some of them apart for a while. The follower
 * does the moving. It anchors each temporary counter, every reader adds that to the counter which
 * the QPs came from, and it takes them back when the client ends, however that happens.
 *
 * Hold the device's change lock during each of these calls, and not while waiting between them:
 * the follower needs it to bind new QPs.
 */
#ifndef FOLLOWERS_H
#define FOLLOWERS_H

#include <sys/un.h>

#include "kernel/links.h"

struct lender {
	uint64_t id;
	int fd;
};

struct loan {
	struct link link;
	VEC(struct lender) lenders; /* the followers of the link's device; usually one, or none */
};

/*
 * Succeeds too if nothing follows the link. A follower first binds what it has yet to, so a QP that
 * was in RTS before this call and has no counter after it is free for the caller to bind.
 */
int loan_open(struct loan *loan, const struct link *link, struct stat_error *err);
/*
 * Moves some QPs of one followed counter, whose qp_counter.kept is given, to a new counter. QPs
 * that have gone are skipped. Gives -ENOENT if none is left, and -ENOSPC if the ids are used up.
 * counters_read() hides the new counter in the old one; counter_ask() and
 * counters_read_with_empty() show both as the kernel has them, each with an anchor among its QPs.
 */
int loan_split(struct loan *loan, uint64_t kept, const id_list *lqpns, uint32_t *cntn,
	       struct stat_error *err);
/* Moves them all back, and frees the new counters. The loan stays open. */
int loan_return(struct loan *loan, struct stat_error *err);
/* Needs no lock. What was not returned, the follower takes back in a moment. */
void loan_close(struct loan *loan);

/* Tells the device's followers that QPs are about to be unbound by hand, and are to stay so. */
int followers_expect_unbind(const struct link *link, struct stat_error *err);

/* What goes over a follower's socket. Only root can reach it. */
enum loan_verb {
	LOAN_CATCH_UP = 1,
	LOAN_SPLIT,
	LOAN_RETURN,
	LOAN_UNBIND,
};

#define LOAN_QPS_MAX 4096

struct loan_request {
	uint64_t kept;
	uint32_t verb, dev;
	uint32_t lqpns[LOAN_QPS_MAX]; /* as many as the message holds */
};

struct loan_reply {
	uint32_t cntn;
	struct stat_error err; /* its cause is 0 on success */
};

struct sockaddr_un loan_address(uint64_t follower);

#endif
