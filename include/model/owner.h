/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose QPs are: threads, their processes, and kernel modules. */
#ifndef OWNER_H
#define OWNER_H

#include "model/objects.h"
#include "model/peer.h"
#include "model/workload.h"

/* In the order that rows are printed. */
enum owner_kind {
	OWNER_PROCESS,
	OWNER_KERNEL,
	OWNER_SHARED, /* of a counter whose QPs have, or may have, several owners */
	OWNER_UNKNOWN,
};

struct owner {
	enum owner_kind kind;
	uint32_t pid; /* the process's, not the thread's; 0 for other kinds */
	/* Clock ticks from boot to the process's start, which tell two users of a pid apart. */
	uint64_t start;
	char name[OWNER_NAME_SIZE]; /* of the process or module; empty if /proc hides it */
};

/* Sorted, each owner once. */
typedef VEC(struct owner) owner_list;

/* The thread or module that created some QPs. */
struct thread {
	struct owner owner;
	uint32_t tid; /* 0 unless the owner is a process */
	char name[OWNER_NAME_SIZE];
	char *cgroups; /* the text of /proc/TID/cgroup, or NULL */
	struct workload_names names;
};

static inline struct workload thread_workload(const struct thread *thread)
{
	return workload_of(thread->cgroups, &thread->names);
}

struct owned_qp {
	uint32_t lqpn;
	uint32_t thread; /* its place in the table's threads */
	uint32_t peer;	 /* one more than its place in the table's peers; 0 if it is unknown */
	uint8_t type;
	bool is_pending; /* it is bound, but the NIC counts it only from RTS on */
};

/* A thread that has had QPs on a counter that "qp follow" keeps. It may have ended. */
struct kept_owner {
	uint32_t cntn;
	uint32_t thread; /* its place in the table's threads */
};

/* A QP that "qp follow" found in the error state when its counter's errors grew. */
struct failed_qp {
	uint32_t cntn, lqpn;
	struct peer peer; /* empty if it is unknown */
};

/* QPs with their owners. All zeros is the empty table. */
struct qp_table {
	VEC(struct owned_qp) qps; /* sorted by number */
	VEC(struct thread) threads;
	peer_list peers;
	VEC(struct kept_owner) kept;  /* sorted by counter */
	VEC(struct failed_qp) failed; /* each stays for as long as its counter does */
};

int owner_compare(const void *a, const void *b);
const char *owner_kind_name(enum owner_kind kind);

const struct owned_qp *qp_table_find(const struct qp_table *table, uint32_t lqpn);
/* Appends a QP, and copies its thread unless the table has it. The caller keeps the order. */
void qp_table_add(struct qp_table *table, uint32_t lqpn, uint8_t type, const struct thread *thread);
/* Appends an owner of a kept counter, in the same way as qp_table_add(). */
void qp_table_keep(struct qp_table *table, uint32_t cntn, const struct thread *thread);
/* NULL if the QP's peer is unknown. */
const struct peer *qp_table_peer(const struct qp_table *table, const struct owned_qp *qp);
struct qp_table qp_table_copy(const struct qp_table *table);
void qp_table_free(struct qp_table *table);

#endif
