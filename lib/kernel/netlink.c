// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/netlink.h"

#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proc/namespaces.h"

/* The kernel makes a dump's messages as large as the largest receive so far, up to this. */
#define RECEIVE_BYTES 32768

/* What one reply takes of the receive queue at most, on any page size. */
#define REPLY_QUEUE_BYTES 9216
#define WINDOW_MAX 32

static const struct netns_label own_netns;

static int open_bus(void *nl)
{
	static const int protocols[] = {
		[BUS_ROUTE] = NETLINK_ROUTE, [BUS_GENERIC] = NETLINK_GENERIC
	};
	const int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK,
			      protocols[((const struct nl *)nl)->bus]);

	return fd < 0 ? -errno : fd;
}

static int socket_open(struct nl *nl)
{
	int fd;

	if (nl->socket)
		return 0;
	if (nl->bus == BUS_RDMA)
		fd = netns_open_rdma_socket(&nl->netns);
	else
		fd = nl->netns.id ? netns_call(&nl->netns, open_bus, nl) : open_bus(nl);
	if (fd < 0)
		return fd == -ENOENT && nl->bus == BUS_RDMA ? -EINVAL : fd;
	if (!nl->buffer)
		nl->buffer = xreallocarray(NULL, RECEIVE_BYTES, 1);
	nl->socket = mnl_socket_fdopen(fd);
	if (!nl->socket)
		close(fd);
	return nl->socket ? 0 : -ENOMEM;
}

static void socket_close(struct nl *nl)
{
	if (nl->socket)
		mnl_socket_close(nl->socket);
	nl->socket = NULL;
}

int nl_absent_error(struct stat_error *err)
{
	error_set(err, EPROTONOSUPPORT, "the kernel has no RDMA support loaded");
	return error_hint(err, "load the NIC's RDMA driver, as with \"modprobe mlx5_ib\"");
}

int nl_open(struct nl *nl, struct stat_error *err)
{
	const int ret = socket_open(nl);

	if (ret == -EPROTONOSUPPORT || ret == -EAFNOSUPPORT)
		return nl_absent_error(err);
	return ret ? error_system(err, -ret, "cannot open the RDMA netlink socket") : 0;
}

void nl_close(struct nl *nl)
{
	socket_close(nl);
	free(nl->buffer);
	vec_free(&nl->routes);
	*nl = (struct nl){ 0 };
}

int nl_fd(struct nl *nl)
{
	return socket_open(nl) ? -1 : mnl_socket_get_fd(nl->socket);
}

void nl_enter(struct nl *nl, const struct netns_label *netns)
{
	if (netns->id == nl->netns.id)
		return;
	socket_close(nl);
	nl->netns = *netns;
}

void nl_leave(struct nl *nl)
{
	nl_enter(nl, &own_netns);
}

void nl_add_route(struct nl *nl, uint32_t dev, const struct netns_label *netns)
{
	if (netns->id)
		vec_push(&nl->routes, (struct nl_route){ dev, *netns });
}

const struct netns_label *nl_route(const struct nl *nl, uint32_t dev)
{
	/* The device comes first in a route. */
	const struct nl_route *route = vec_find(&nl->routes, &dev, id_compare);

	return route ? &route->netns : &own_netns;
}

void nl_clear_routes(struct nl *nl)
{
	nl_leave(nl);
	nl->routes.count = 0;
}

/* A request about a device names it first. Those of one batch are all about the same. */
static void enter_route(struct nl *nl, const struct nlmsghdr *request)
{
	const struct nlattr *first = mnl_nlmsg_get_payload(request);

	if (mnl_nlmsg_get_payload_len(request) &&
	    mnl_attr_get_type(first) == RDMA_NLDEV_ATTR_DEV_INDEX)
		nl_enter(nl, nl_route(nl, mnl_attr_get_u32(first)));
}

static int transmit(struct nl *nl, const void *bytes, size_t length)
{
	int ret;

	if (nl->routes.count)
		enter_route(nl, bytes);
	ret = socket_open(nl);
	if (ret)
		return ret;
	nl->next = nl->end = 0;
	return mnl_socket_sendto(nl->socket, bytes, length) < 0 ? -errno : 0;
}

/* Finds the next message without consuming it. */
static int peek(struct nl *nl, const struct nlmsghdr **message)
{
	*message = (const struct nlmsghdr *)nl->buffer;
	while (nl->next >= nl->end) {
		const ssize_t length = mnl_socket_recvfrom(nl->socket, nl->buffer, RECEIVE_BYTES);

		/* After an overrun the replies that did fit still wait behind the error. */
		if (length < 0 && errno == ENOBUFS)
			continue;
		if (length <= 0)
			return length < 0 && errno != EAGAIN ? -errno : -ENOBUFS;
		nl->next = 0;
		nl->end = (size_t)length;
	}
	*message = (const struct nlmsghdr *)(nl->buffer + nl->next);
	if (!mnl_nlmsg_ok(*message, (int)(nl->end - nl->next))) {
		nl->next = nl->end;
		return -EBADMSG;
	}
	return 0;
}

/* Replies are matched by sequence number alone, because some carry another request's type. */
static int receive(struct nl *nl, uint32_t seq, const struct nlmsghdr **message)
{
	for (;;) {
		const int ret = peek(nl, message);

		if (ret)
			return ret;
		if ((int32_t)((*message)->nlmsg_seq - seq) > 0)
			return -ENOBUFS;
		nl->next += NLMSG_ALIGN((*message)->nlmsg_len);
		if ((*message)->nlmsg_seq == seq)
			return 0;
	}
}

static bool is_status(const struct nlmsghdr *message)
{
	return message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE;
}

static int status_of(const struct nlmsghdr *message)
{
	int status;

	if (mnl_nlmsg_get_payload_len(message) < sizeof(status))
		return -EBADMSG;
	memcpy(&status, mnl_nlmsg_get_payload(message), sizeof(status));
	return status < 0 ? status : 0;
}

/* No request asks for an ack, so each gets exactly one message: its reply or its error. */
static int receive_reply(struct nl *nl, uint32_t seq, const struct nlmsghdr **reply)
{
	const struct nlmsghdr *message = NULL;
	int ret = receive(nl, seq, &message);

	if (!ret && is_status(message))
		ret = status_of(message);
	if (reply)
		*reply = ret ? NULL : message;
	return ret;
}

int nl_ask(struct nl *nl, struct nlmsghdr *request, const struct nlmsghdr **reply)
{
	int ret;

	request->nlmsg_seq = ++nl->seq;
	ret = transmit(nl, request, request->nlmsg_len);
	return ret ? ret : receive_reply(nl, nl->seq, reply);
}

struct span span_of_message(const struct nlmsghdr *message)
{
	return (struct span){ (const char *)message + NLMSG_HDRLEN,
			      (const char *)message + message->nlmsg_len };
}

int span_ask(struct nl *nl, struct nlmsghdr *request, struct span *reply)
{
	const struct nlmsghdr *message = NULL;
	const int ret = nl_ask(nl, request, &message);

	*reply = message ? span_of_message(message) : (struct span){ 0 };
	return ret;
}

/* Replies that overflow the queue are lost although their requests ran, so none may. */
static size_t window_of(struct nl *nl)
{
	socklen_t length = sizeof(int);
	int bytes = 0;

	if (nl->window)
		return nl->window;
	if (getsockopt(nl_fd(nl), SOL_SOCKET, SO_RCVBUF, &bytes, &length) ||
	    bytes < REPLY_QUEUE_BYTES)
		return 1;
	nl->window = MIN((size_t)bytes / REPLY_QUEUE_BYTES, WINDOW_MAX);
	return nl->window;
}

static void ask_window(struct nl *nl, const struct nl_batch *batch, size_t first, size_t count)
{
	_Alignas(struct nlmsghdr) char bytes[WINDOW_MAX * sizeof(struct nl_request)];
	const uint32_t first_seq = nl->seq + 1;
	size_t length = 0;
	int sent;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++) {
		struct nl_request request;

		batch->build(batch->context, first + i, &request);
		request.header.nlmsg_seq = ++nl->seq;
		memcpy(bytes + length, &request, request.header.nlmsg_len);
		length += request.header.nlmsg_len;
	}
	sent = transmit(nl, bytes, length);
	for (size_t i = 0; i < count; i++) {
		const struct nlmsghdr *reply = NULL;
		const int error = sent ? sent : receive_reply(nl, first_seq + (uint32_t)i, &reply);

		batch->answer(batch->context, first + i, error, reply);
	}
}

void nl_ask_all(struct nl *nl, const struct nl_batch *batch)
{
	const size_t window = batch->count > 1 ? window_of(nl) : 1;

	for (size_t first = 0; first < batch->count; first += window)
		ask_window(nl, batch, first, MIN(batch->count - first, window));
}

int nl_dump(struct nl *nl, struct nlmsghdr *request,
	    int (*take)(void *context, const struct nlmsghdr *message), void *context)
{
	int ret;

	request->nlmsg_flags |= NLM_F_DUMP;
	request->nlmsg_seq = ++nl->seq;
	ret = transmit(nl, request, request->nlmsg_len);
	while (!ret) {
		const struct nlmsghdr *message = NULL;

		ret = receive(nl, nl->seq, &message);
		if (!ret && is_status(message))
			return status_of(message);
		if (!ret)
			ret = take(context, message);
	}
	socket_close(nl);
	return ret;
}
