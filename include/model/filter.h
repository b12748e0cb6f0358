/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing QPs. */
#ifndef FILTER_H
#define FILTER_H

#include "base/numbers.h"
#include "model/owner.h"

/* A QP must pass every part that is set. */
struct qp_filter {
	range_list lqpn, pid, cntn;
	id_list types; /* sorted */
	const char *comm, *cgroup;
	const char *job, *pod, *user;
	char uid[UID_TEXT_SIZE]; /* of `user`, if that has been looked up on this host */
	bool user_only, kernel_only;
	/* What a QP must tell beyond this is known only to those that look up peers. */
	range_list rqpn;
	const char *peer; /* as typed */
	peer_list peers;  /* what that means, sorted: one address, or with -resolve a host's */
};

/* What must be known of a QP beyond its number. */
enum qp_fact {
	FACT_TYPE = 1 << 0,
	FACT_CREATOR = 1 << 1,
	FACT_PEER = 1 << 2,
};

unsigned int qp_filter_facts(const struct qp_filter *filter);
/* Ignores `cntn`, `rqpn` and `peer`. `thread` may be NULL without FACT_CREATOR. */
bool qp_filter_passes(const struct qp_filter *filter, uint32_t lqpn, uint8_t type,
		      const struct thread *thread);
/*
 * Always true without `peer`. With it, false for an unknown peer, which is NULL or empty: the
 * caller must say that such QPs may be missing.
 */
bool qp_filter_allows_peer(const struct qp_filter *filter, const struct peer *peer);
/* Whether a part is set that only /proc can answer: pid, comm, cgroup, job, pod or user. */
bool qp_filter_asks_for_process(const struct qp_filter *filter);
/* The filter as words, for messages: "pid 12 qp-type RC". */
struct phrase qp_filter_phrase(const struct qp_filter *filter);
void qp_filter_free(struct qp_filter *filter);

/* Whether a /proc/TID/cgroup text is in or below `path`, which may start with /sys/fs/cgroup. */
bool cgroups_within(const char *cgroups, const char *path);

#endif
