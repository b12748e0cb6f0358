/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose QPs are: threads, their processes, and kernel modules. */
#ifndef OWNER_H
#define OWNER_H

#include "model/objects.h"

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
};

struct owned_qp {
	uint32_t lqpn;
	uint32_t thread; /* its place in the table's threads */
	uint8_t type;
};

/* QPs with their owners. All zeros is the empty table. */
struct qp_table {
	VEC(struct owned_qp) qps; /* sorted by number */
	VEC(struct thread) threads;
};

int owner_compare(const void *a, const void *b);
const char *owner_kind_name(enum owner_kind kind);

const struct owned_qp *qp_table_find(const struct qp_table *table, uint32_t lqpn);
/* Appends a QP, and copies its thread unless the table has it. The caller keeps the order. */
void qp_table_add(struct qp_table *table, uint32_t lqpn, uint8_t type, const struct thread *thread);
struct qp_table qp_table_copy(const struct qp_table *table);
void qp_table_free(struct qp_table *table);

#endif
