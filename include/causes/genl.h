/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests to one generic netlink family. Functions return 0 or a negative errno. */
#ifndef CAUSES_GENL_H
#define CAUSES_GENL_H

#include <libmnl/libmnl.h>

#include "model/netns.h"

struct genl {
	struct mnl_socket *socket;
	uint16_t family;
	/* The request, and then its reply. */
	_Alignas(struct nlmsghdr) char buffer[8192];
};

/* With an empty label, in the caller's own namespace. -EOPNOTSUPP if there is no such family. */
int genl_open(struct genl *genl, const struct netns_label *netns, const char *family);
void genl_close(struct genl *genl);

/* Begins a request, to which the caller adds attributes. It ends the last reply's life. */
struct nlmsghdr *genl_request(struct genl *genl, uint8_t command);

/* A run of attributes. All zeros is an empty one. */
struct attributes {
	const void *at;
	size_t size;
};

/* Sends that request. The reply is empty on failure. */
int genl_ask(struct genl *genl, struct attributes *reply);

/* The payload of the next attribute of a type, which `rest` moves past; `at` is NULL if none. */
struct attributes attributes_next(struct attributes *rest, uint16_t type);
/* Of the first such attribute. */
struct attributes attributes_find(struct attributes all, uint16_t type);
/* Takes an integer of any width, or the first of an array of 64-bit ones. False if there is none.
 */
bool attributes_number(struct attributes all, uint16_t type, uint64_t *number);

#endif
