/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Network namespaces, as plain data. */
#ifndef MODEL_NETNS_H
#define MODEL_NETNS_H

/* The namespace in which a link was read. Each text is empty unless "netns" was given. */
struct netns_label {
	char name[64];
	char pod[254], pod_namespace[64]; /* of the pod that has it, if that is known */
};

#endif
