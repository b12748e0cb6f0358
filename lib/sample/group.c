// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/group.h"

#include <bsd/string.h>

static const char *name_in(const struct workload *workload, enum grouping by)
{
	return by == BY_JOB    ? workload->job
	       : by == BY_POD  ? workload->pod
	       : by == BY_USER ? workload->user
			       : workload->cgroup;
}

struct group group_of_owner(enum grouping by, const struct owner *owner,
			    const struct workload *workload)
{
	struct group group = { by, GROUP_UNKNOWN };

	strlcpy(group.name, name_in(workload, by), sizeof(group.name));
	if (group.name[0] && by == BY_POD)
		strlcpy(group.pod_namespace, workload->pod_namespace, sizeof(group.pod_namespace));
	if (group.name[0])
		group.kind = GROUP_NAMED;
	else if (owner->kind == OWNER_SHARED)
		group.kind = GROUP_SHARED;
	/* Only its cgroup can tell that a process is in no job or pod. */
	else if (owner->kind == OWNER_KERNEL || (by != BY_USER && workload->cgroup[0]))
		group.kind = GROUP_NONE;
	return group;
}

struct group group_of_peer(const struct peer *peer)
{
	struct group group = { BY_PEER, peer && peer->text[0] ? GROUP_NAMED : GROUP_UNKNOWN };

	if (peer)
		strlcpy(group.name, peer->text, sizeof(group.name));
	return group;
}

int group_compare(const void *a, const void *b)
{
	const struct group *left = a, *right = b;
	int order = COMPARE(left->by, right->by);

	order = order ? order : COMPARE(left->kind, right->kind);
	order = order ? order : strverscmp(left->pod_namespace, right->pod_namespace);
	return order ? order : strverscmp(left->name, right->name);
}

int peer_order(const void *a, const void *b)
{
	return strverscmp(((const struct peer *)a)->text, ((const struct peer *)b)->text);
}

const char *grouping_name(enum grouping by)
{
	static const char *const names[GROUPING_COUNT] = { "link",   "cntn", "pid",
							   "job",    "pod",  "user",
							   "cgroup", "peer", "command" };

	return names[by];
}

const char *group_kind_name(enum group_kind kind)
{
	static const char *const names[] = { "named", "none", "shared", "unknown" };

	return names[kind];
}

struct phrase group_phrase(const struct group *group)
{
	const char *word = grouping_name(group->by);

	if (group->kind == GROUP_NAMED)
		return phrase_of("%s %s%s%.120s", word, group->pod_namespace,
				 group->pod_namespace[0] ? "/" : "", group->name);
	if (group->kind == GROUP_SHARED)
		return phrase_of("several %ss", word);
	return phrase_of("%s %s", group->kind == GROUP_NONE ? "no" : "unknown", word);
}
