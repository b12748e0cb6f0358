/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The job, pod, container, user and cgroup that a process belongs to. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stdbool.h>

#define UID_TEXT_SIZE 11

/* What only the host can say of a process, beyond its cgroups. Each is empty if it is unknown. */
struct workload_names {
	char job[64]; /* where the cgroup's path does not hold it */
	char pod[254], pod_namespace[64];
	char user[33], uid[UID_TEXT_SIZE];
	char cgroup[256]; /* of the process, if this thread is in another */
};

/*
 * Each is empty if it is unknown or does not apply. The bytes after a text's end are 0. A job or a
 * cgroup that is too long ends in "~" and a hash of the whole, so that two never look alike.
 */
struct workload {
	char job[64];	    /* of any scheduler */
	char slurm_job[21]; /* the same, if that is Slurm: its number, or else its SLUID */
	char sluid[15];	    /* the name that Slurm 26.05 and later give its cgroup */
	char pod[254];	    /* its name, or else its UID */
	char pod_namespace[64];
	char pod_uid[37]; /* as kubectl shows it */
	char container[65];
	char user[33]; /* its name, or else its number */
	char uid[UID_TEXT_SIZE];
	char cgroup[256];
};

/* From the text of /proc/PID/cgroup, of either version. Either argument may be NULL. */
struct workload workload_of(const char *cgroups, const struct workload_names *names);
/* The fields that the two share. The others are empty. */
struct workload workload_common(const struct workload *a, const struct workload *b);

/* Its id or its SLUID. A number alone means every part of an array, on any PBS server. */
bool workload_is_job(const struct workload *workload, const char *job);
/* NAME, NAMESPACE/NAME or the UID. */
bool workload_is_pod(const struct workload *workload, const char *pod);
/* The name or the number. */
bool workload_is_user(const struct workload *workload, const char *user);

#endif
