/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Network namespaces, as plain data. */
#ifndef MODEL_NETNS_H
#define MODEL_NETNS_H

#include "base/globs.h"

#define NETNS_ALL "all"
#define NETNS_HOST "host"

/* The namespace in which a link was read. All zeros unless "netns" was given. */
struct netns_label {
	char name[64]; /* NETNS_HOST, its name in /run/netns, or else its number */
	char pod[254], pod_namespace[64]; /* of the pod that has it, if that is known */
	/* How to reach it, which no recording holds: its inode, and a process in it or 0. */
	uint64_t id;
	uint32_t pid;
};

/* Whether a word of "netns" means this namespace: by its name, its pod, or as NAMESPACE/POD. */
bool netns_matches(const char *word, const struct netns_label *netns);
/* As a filter, where no words let everything pass. */
bool netns_allowed(const glob_list *words, const struct netns_label *netns);
/* Whether the two are shown alike. */
bool netns_same_label(const struct netns_label *a, const struct netns_label *b);

/* Whether it is known to be another namespace than the host's. */
static inline bool netns_is_foreign(const struct netns_label *netns)
{
	return netns->name[0] && strcmp(netns->name, NETNS_HOST) != 0;
}

#endif
