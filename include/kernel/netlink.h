/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A netlink socket, usually to NETLINK_RDMA. The kernel answers while it is being asked, so the
 * socket never waits: a reply that is not there is lost, and is reported as -ENOBUFS.
 *
 * A request about a device that has a route is sent in that network namespace, on a socket that
 * replaces the last one.
 *
 * Functions return 0 or a negative errno. A reply lives until the next call.
 */
#ifndef NETLINK_H
#define NETLINK_H

#include <linux/netlink.h>

#include "model/netns.h"

/* Room for any request but the list of optional counters. */
struct nl_request {
	struct nlmsghdr header;
	char attributes[112];
};

/* A run of attributes: a message's payload, or a nest's. */
struct span {
	const char *at, *end;
};

static inline size_t span_size(struct span span)
{
	return (size_t)(span.end - span.at);
}

enum nl_bus {
	BUS_RDMA,
	BUS_ROUTE,
	BUS_GENERIC,
};

struct nl_route {
	uint32_t dev;
	struct netns_label netns;
};

struct nl {
	enum nl_bus bus;
	struct mnl_socket *socket;
	uint32_t seq;
	size_t window; /* how many replies the receive queue holds */
	char *buffer;
	size_t next, end;	     /* the part of the buffer not handed out yet */
	struct netns_label netns;    /* the socket's; all zeros for the caller's own */
	VEC(struct nl_route) routes; /* sorted by device */
};

/* Does nothing if the socket is open. */
int nl_open(struct nl *nl, struct stat_error *err);
/* What that says if ib_core is not loaded. */
int nl_absent_error(struct stat_error *err);
void nl_close(struct nl *nl);
/* For ioctls, which any socket serves; negative if it cannot be opened. */
int nl_fd(struct nl *nl);

/* Requests about no device, and ioctls, stay in this namespace until another is needed. */
void nl_enter(struct nl *nl, const struct netns_label *netns);
/* Closes a socket in another namespace, which it would keep alive. */
void nl_leave(struct nl *nl);
/* In the order of the devices. A request whose namespace has ended gives -EINVAL. */
void nl_add_route(struct nl *nl, uint32_t dev, const struct netns_label *netns);
/* All zeros if the device has no route. */
const struct netns_label *nl_route(const struct nl *nl, uint32_t dev);
/* Leaves, and forgets every route. */
void nl_clear_routes(struct nl *nl);

/* One request and its one reply; `reply` may be NULL. */
int nl_ask(struct nl *nl, struct nlmsghdr *request, const struct nlmsghdr **reply);
/* The same, and gives the reply's attributes. */
int span_ask(struct nl *nl, struct nlmsghdr *request, struct span *reply);
struct span span_of_message(const struct nlmsghdr *message);

/* Many such requests, several to a system call. The callbacks must not use the socket. */
struct nl_batch {
	size_t count;
	void (*build)(void *context, size_t i, struct nl_request *request);
	/* Called once for each request, in order; `reply` is NULL if `error` is not 0. */
	void (*answer)(void *context, size_t i, int error, const struct nlmsghdr *reply);
	void *context;
};

void nl_ask_all(struct nl *nl, const struct nl_batch *batch);

/*
 * Hands each message of a dump to `take`. If that returns an error the dump is abandoned, which
 * costs the socket, since the kernel cannot cancel a dump; the next request opens another.
 */
int nl_dump(struct nl *nl, struct nlmsghdr *request,
	    int (*take)(void *context, const struct nlmsghdr *message), void *context);

#endif
