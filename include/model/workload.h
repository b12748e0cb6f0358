/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Slurm job, Kubernetes pod and container that a process's cgroup names. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

/* Each is empty if the cgroup does not tell it. */
struct workload {
	char slurm_job[21];
	char pod[37]; /* its UID, as kubectl shows it */
	char container[65];
};

/* From the text of /proc/PID/cgroup, of either version. `cgroups` may be NULL. */
struct workload workload_of(const char *cgroups);

#endif
