/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests to generic netlink and to NETLINK_ROUTE. Functions return 0 or a negative errno. */
#ifndef CAUSES_REQUESTS_H
#define CAUSES_REQUESTS_H

#include <libmnl/libmnl.h>

#include "kernel/decode.h"

/* A socket to one generic family. nl_close() closes it. */
struct genl {
	struct nl nl;
	uint16_t family;
	struct nl_request request;
};

/* With an empty label, in the caller's own namespace. -EOPNOTSUPP if there is no such family. */
int genl_open(struct genl *genl, const struct netns_label *netns, const char *family);
/* Begins a request, to which the caller adds attributes. */
struct nlmsghdr *genl_request(struct genl *genl, uint8_t command);
/* Sends that request. The reply is empty on failure. */
int genl_ask(struct genl *genl, struct span *reply);

/* Begins a request. Gives the header of its family, which has this size and is all zeros. */
void *request_with_header(struct nl_request *request, uint16_t type, uint16_t flags, size_t size);
/* The attributes that follow such a header. */
struct span span_after_header(const struct nlmsghdr *message, size_t size);
/* Hands `take` the reply, or each message of a dump. It asks in the thread's own namespace. */
int rtnl_ask(struct nl_request *request, int (*take)(void *context, const struct nlmsghdr *message),
	     void *context);

#endif
