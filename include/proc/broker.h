/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Entering a network namespace takes nearly all of root's privilege. "qp follow all" has it, and
 * opens for the group BROKER_GROUP what the recorder and the exporter need to read a pod's device.
 * The kernel checks each use of these descriptors against the user's own privilege. Reading PCIe
 * settings takes the same privilege, so it opens those too.
 */
#ifndef BROKER_H
#define BROKER_H

#include "model/netns.h"

#define BROKER_SOCKET "/run/rdmastat/netns.socket"
#define BROKER_GROUP "rdmastat"
#define BROKER_PROTOCOL 1

enum broker_verb {
	BROKER_PING = 1,    /* gives a descriptor of no use */
	BROKER_RDMA_SOCKET, /* of the namespace */
	BROKER_SYSFS,	    /* the root of the namespace's sysfs */
	BROKER_HOLDERS,	    /* a file of struct broker_holder */
	BROKER_POD_LOGS,    /* the folder of the pods' logs, to be listed but not entered */
	BROKER_PCI_CONFIG,  /* of the bridge or NIC whose address is the label's name; read-only */
};

struct broker_request {
	uint32_t protocol, verb;
	struct netns_label netns;
};

struct broker_holder {
	uint64_t id;
	uint32_t pid;
	char name[256];
};

/* Gives a descriptor, or a negative errno: -EPERM if no broker answers. `netns` may be NULL. */
int broker_open(enum broker_verb verb, const struct netns_label *netns);
bool broker_answers(void);
/* For the broker: sends a descriptor or a negative errno. */
void broker_reply(int client, int result);

#endif
