/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc says of the threads that made QPs. Each file is read once until procs_forget(). */
#ifndef PROCS_H
#define PROCS_H

#include "model/reading.h"

struct procs {
	VEC(struct task *) tasks; /* sorted by id */
};

/* Strings live until procs_forget(), and are empty if the thread is gone or hidden. */
const char *thread_name(struct procs *procs, uint32_t tid);
struct owner owner_of(struct procs *procs, const struct creator *creator);
struct thread thread_of(struct procs *procs, const struct creator *creator);
/* What any process's cgroup tells, and its pod's name and namespace. The user stays empty. */
struct workload pod_of_process(struct procs *procs, uint32_t pid);
/*
 * Brings the cgroups and names of a thread from a qp_table up to date. Returns false if its process
 * has ended, also when another has its pid by now.
 */
bool thread_refresh(struct procs *procs, struct thread *thread);
void procs_forget(struct procs *procs);

/* Whether /proc keeps other users' processes from this one, as its option hidepid does. */
bool procs_are_hidden(void);
/* Whether the thread exists, although /proc does not show it. */
bool thread_is_hidden(struct procs *procs, uint32_t tid);

/* This host's name and boot, and the caller's network namespace. What is hidden stays empty. */
void origin_read(struct origin *origin);

#endif
