/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The plan behind "locate": which QPs share a counter in each round, so that a few dozen counters
 * find the culprits among many thousands of QPs. A group whose counter grows is split in the next.
 */
#ifndef BISECTION_H
#define BISECTION_H

#include "model/owner.h"

#define ROUNDS_MAX 6

struct candidate {
	struct qp qp; /* with number 0, it stands for an owner's QPs that were never seen */
	struct owner owner;
	struct peer peer;
	uint32_t workload; /* a number of the caller's for its job, pod and user */
	uint64_t kept;	   /* identifies the counter on which "qp follow" has it; else 0 */
	bool is_movable;   /* it can be given another counter now */
	bool is_gone;
};

/* Errors of one kind, which came from one or more of a set of QPs. */
struct suspect_qps {
	id_list qps; /* sorted places among the candidates */
	size_t name; /* the caller's number for the kind */
	/* Their errors, and the whole link's in the same time. */
	uint64_t delta, total;
	bool is_loose; /* their counter was open to other QPs, which may have passed unseen */
};

/* All zeros at first. */
struct bisection {
	VEC(struct candidate) qps; /* only ever appended to */
	VEC(struct suspect_qps) suspects;
	unsigned int rounds; /* how many are over; the caller counts them */
};

/* Each is a list of places among the candidates, which can go on one counter. */
typedef VEC(id_list) group_list;

struct counter_limits {
	size_t counters;
	/* On one counter: what troubles no reader, and what can be read. */
	size_t safe_qps, most_qps;
};

/* Whether another round could tell more. */
bool bisection_is_open(const struct bisection *bisection);
/*
 * The next round's groups. The first round has every movable QP that is not kept. Returns false,
 * and no groups, if the counters cannot hold what it must have.
 */
bool bisection_plan(const struct bisection *bisection, const struct counter_limits *limits,
		    group_list *groups);
/* Adds a copy of what one counter showed in a round. */
void bisection_add(struct bisection *bisection, const struct suspect_qps *suspects);
/*
 * Errors that come and go give shares, from different rounds, that add up to more than all. Then it
 * raises the totals of that kind's suspects, and `total`, of which `unexplained` is a part.
 */
void bisection_reconcile(struct bisection *bisection, size_t name, uint64_t unexplained,
			 uint64_t *total);
/* Sorts suspects by their share of the link's errors, the largest first. */
int suspects_compare(const void *a, const void *b);

void groups_free(group_list *groups);
void bisection_free(struct bisection *bisection);

#endif
