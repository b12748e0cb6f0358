/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests to NETLINK_ROUTE, in the thread's network namespace. */
#ifndef RTNL_H
#define RTNL_H

#include "causes/genl.h"
#include "kernel/netlink.h"

/* Begins a request. Gives the header of its family, which has this size and is all zeros. */
void *rtnl_begin(struct nl_request *request, uint16_t type, uint16_t flags, size_t size);
/* Hands `take` the reply, or each message of a dump. Returns 0 or a negative errno. */
int rtnl_ask(struct nl_request *request, mnl_cb_t take, void *context);
/* Those that follow the header of the message's family. */
struct attributes rtnl_attributes(const struct nlmsghdr *message, size_t header_size);

#endif
