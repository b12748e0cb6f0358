/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Groups: the job, pod, user, cgroup or peer that QPs are summed by. */
#ifndef SAMPLE_GROUP_H
#define SAMPLE_GROUP_H

#include "base/stat_error.h"
#include "model/owner.h"

enum grouping {
	BY_LINK,
	BY_COUNTER,
	BY_PROCESS,
	/* The rows of these are groups. */
	BY_JOB,
	BY_POD,
	BY_USER,
	BY_CGROUP,
	BY_PEER,
	BY_COMMAND, /* its one named group is the command of "run", with all that it starts */
};

/* The end of the groupings that a user can ask for, and of all. */
#define GROUPING_END (BY_PEER + 1)
#define GROUPING_COUNT (BY_COMMAND + 1)
#define GROUPING_BIT(by) (1U << (by))

static inline bool is_by_group(enum grouping by)
{
	return by > BY_PROCESS;
}

/* In the order that rows are printed. Each count is in exactly one group of each grouping. */
enum group_kind {
	GROUP_NAMED,
	GROUP_NONE,    /* the kernel's QPs, and those of processes in no job or pod */
	GROUP_SHARED,  /* counters whose QPs are not all in one named group */
	GROUP_UNKNOWN, /* the owner, its cgroup, its user or the peer could not be found out */
};

/* The bytes after a text's end are 0. */
struct group {
	enum grouping by;
	enum group_kind kind;
	char name[sizeof(((struct workload *)0)->cgroup)]; /* empty unless it is GROUP_NAMED */
	char pod_namespace[sizeof(((struct workload *)0)->pod_namespace)]; /* of a named pod */
};

/* For BY_JOB to BY_CGROUP. The workload of OWNER_SHARED is what the sharers have in common. */
struct group group_of_owner(enum grouping by, const struct owner *owner,
			    const struct workload *workload);
/* `peer` is NULL or empty if it is unknown. */
struct group group_of_peer(const struct peer *peer);
int group_compare(const void *a, const void *b);
/* Compares two peers, with 10.0.0.9 before 10.0.0.10. */
int peer_order(const void *a, const void *b);

/* The word after "by", which is also the key of a group's name: "pid", "job" and so on. */
const char *grouping_name(enum grouping by);
/* "named", "none", "shared" or "unknown". */
const char *group_kind_name(enum group_kind kind);
/* "job 4711", "pod prod/train-0", "no job", "several jobs" or "unknown job"; not escaped. */
struct phrase group_phrase(const struct group *group);

#endif
