// SPDX-License-Identifier: GPL-2.0-or-later
#include "causes/rtnl.h"

#include <errno.h>

#define RECEIVE_BYTES 32768

void *rtnl_begin(struct nl_request *request, uint16_t type, uint16_t flags, size_t size)
{
	*request = (struct nl_request){ { NLMSG_HDRLEN, type, NLM_F_REQUEST | flags } };
	return mnl_nlmsg_put_extra_header(&request->header, size);
}

/* The kernel answers while it is being asked, so the socket need never wait. */
int rtnl_ask(struct nl_request *request, mnl_cb_t take, void *context)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | SOCK_NONBLOCK);
	const bool is_dump = request->header.nlmsg_flags & NLM_F_DUMP;
	char *buffer;
	ssize_t ret;

	if (!socket)
		return -errno;
	buffer = xreallocarray(NULL, RECEIVE_BYTES, 1);
	ret = mnl_socket_sendto(socket, request, request->header.nlmsg_len);
	for (bool is_due = true; is_due && ret > 0; is_due = is_dump) {
		ret = mnl_socket_recvfrom(socket, buffer, RECEIVE_BYTES);
		if (ret > 0)
			ret = mnl_cb_run(buffer, (size_t)ret, 0, 0, take, context);
	}
	ret = ret < 0 ? -errno : 0;
	free(buffer);
	mnl_socket_close(socket);
	return (int)ret;
}

struct attributes rtnl_attributes(const struct nlmsghdr *message, size_t header_size)
{
	const size_t size = mnl_nlmsg_get_payload_len(message);

	return (struct attributes){ mnl_nlmsg_get_payload_offset(message, header_size),
				    size > header_size ? size - header_size : 0 };
}
