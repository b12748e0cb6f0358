/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc says of the threads that made QPs. Each file is read once until procs_forget(). */
#ifndef PROCS_H
#define PROCS_H

#include "kernel/nldev.h"

/* In the order that rows are printed. */
enum owner_kind {
	OWNER_PROCESS,
	OWNER_KERNEL,
	OWNER_SHARED, /* of a counter whose QPs have several owners */
	OWNER_UNKNOWN,
};

struct owner {
	enum owner_kind kind;
	uint32_t pid;		    /* the process's, not the thread's; 0 for other kinds */
	char name[OWNER_NAME_SIZE]; /* of the process or module; empty if /proc hides it */
};

/* Sorted, each owner once. */
typedef VEC(struct owner) owner_list;

struct procs {
	VEC(struct thread *) threads; /* sorted by id */
};

/* Strings live until procs_forget(), and are empty if the thread is gone or hidden. */
const char *thread_name(struct procs *procs, uint32_t tid);
/* The text of /proc/TID/cgroup. */
const char *thread_cgroups(struct procs *procs, uint32_t tid);
struct owner owner_of(struct procs *procs, const struct creator *creator);
void procs_forget(struct procs *procs);

/* Costs one system call for a process, and none for other owners. */
bool owner_is_dead(const struct owner *owner);
int owner_compare(const void *a, const void *b);
const char *owner_kind_name(enum owner_kind kind);
/* The one owner of all, else one of kind OWNER_SHARED or OWNER_UNKNOWN. */
struct owner owner_of_all(const owner_list *owners);

/* Whether such a text puts a thread in the cgroup or below it. /sys/fs/cgroup may lead `path`. */
bool cgroups_within(const char *cgroups, const char *path);

#endif
