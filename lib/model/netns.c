// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/netns.h"

#include <stdio.h>

bool netns_matches(const char *word, const struct netns_label *netns)
{
	char pod[sizeof(netns->pod_namespace) + sizeof(netns->pod)];

	if (strcmp(word, NETNS_ALL) == 0 || (netns->name[0] && glob_match(word, netns->name)))
		return true;
	if (!netns->pod[0])
		return false;
	snprintf(pod, sizeof(pod), "%s/%s", netns->pod_namespace, netns->pod);
	return glob_match(word, strchr(word, '/') ? pod : netns->pod);
}

bool netns_allowed(const glob_list *words, const struct netns_label *netns)
{
	return !words->count || vec_any(word, words, netns_matches(*word, netns));
}

bool netns_same_label(const struct netns_label *a, const struct netns_label *b)
{
	return strcmp(a->name, b->name) == 0 && strcmp(a->pod, b->pod) == 0 &&
	       strcmp(a->pod_namespace, b->pod_namespace) == 0;
}
