/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The job, pod, container, user and cgroup that a process belongs to. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

/* What only the host can say of a process, beyond its cgroups. Each is empty if it is unknown. */
struct workload_names {
	char job[64]; /* where the cgroup's path does not hold it */
	char pod[254], pod_namespace[64];
	char user[33];
};

/* Each is empty if it is unknown or does not apply. The bytes after a text's end are 0. */
struct workload {
	char job[64];	    /* of any scheduler */
	char slurm_job[21]; /* the same, if that is Slurm */
	char pod[254];	    /* its name, or else its UID */
	char pod_namespace[64];
	char pod_uid[37]; /* as kubectl shows it */
	char container[65];
	char user[33]; /* its name, or else its number */
	char cgroup[256];
};

/* From the text of /proc/PID/cgroup, of either version. Either argument may be NULL. */
struct workload workload_of(const char *cgroups, const struct workload_names *names);

#endif
