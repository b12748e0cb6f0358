// SPDX-License-Identifier: GPL-2.0-or-later
#include "causes/genl.h"

#include <errno.h>
#include <linux/genetlink.h>
#include <sys/socket.h>

#include "proc/namespaces.h"

static int open_socket(void *context)
{
	struct genl *genl = context;

	genl->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	return genl->socket ? 0 : -errno;
}

int genl_open(struct genl *genl, const struct netns_label *netns, const char *family)
{
	struct attributes reply;
	uint64_t id = 0;
	int ret;

	genl->socket = NULL;
	genl->family = GENL_ID_CTRL;
	ret = netns->id ? netns_call(netns, open_socket, genl) : open_socket(genl);
	if (!ret) {
		mnl_attr_put_strz(genl_request(genl, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
				  family);
		ret = genl_ask(genl, &reply);
	}
	if (ret == -ENOENT || (!ret && !attributes_number(reply, CTRL_ATTR_FAMILY_ID, &id)))
		ret = -EOPNOTSUPP;
	if (ret)
		genl_close(genl);
	genl->family = (uint16_t)id;
	return ret;
}

void genl_close(struct genl *genl)
{
	if (genl->socket)
		mnl_socket_close(genl->socket);
	genl->socket = NULL;
}

struct nlmsghdr *genl_request(struct genl *genl, uint8_t command)
{
	struct nlmsghdr *request;
	struct genlmsghdr *header;

	/* libmnl leaves the padding of attributes as it finds it. */
	memset(genl->buffer, 0, sizeof(genl->buffer));
	request = mnl_nlmsg_put_header(genl->buffer);
	request->nlmsg_type = genl->family;
	request->nlmsg_flags = NLM_F_REQUEST;
	header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	*header = (struct genlmsghdr){ .cmd = command, .version = 1 };
	return request;
}

/* The kernel answers while it is being asked, so the reply is there at once or never. */
int genl_ask(struct genl *genl, struct attributes *reply)
{
	const struct nlmsghdr *message = (const void *)genl->buffer;
	ssize_t size = mnl_socket_sendto(genl->socket, message, message->nlmsg_len);

	*reply = (struct attributes){ 0 };
	if (size >= 0)
		size = recv(mnl_socket_get_fd(genl->socket), genl->buffer, sizeof(genl->buffer),
			    MSG_DONTWAIT);
	if (size < 0)
		return -errno;
	if (!mnl_nlmsg_ok(message, (int)size) || mnl_nlmsg_get_payload_len(message) < GENL_HDRLEN)
		return -EBADMSG;
	if (message->nlmsg_type == NLMSG_ERROR)
		return ((const struct nlmsgerr *)mnl_nlmsg_get_payload(message))->error;
	*reply = (struct attributes){ mnl_nlmsg_get_payload_offset(message, GENL_HDRLEN),
				      mnl_nlmsg_get_payload_len(message) - GENL_HDRLEN };
	return 0;
}

struct attributes attributes_next(struct attributes *rest, uint16_t type)
{
	while (rest->at && mnl_attr_ok(rest->at, (int)rest->size)) {
		const struct nlattr *attribute = rest->at;
		const size_t step = MNL_ALIGN((size_t)attribute->nla_len);

		*rest = step < rest->size
				? (struct attributes){ mnl_attr_next(attribute), rest->size - step }
				: (struct attributes){ 0 };
		if (mnl_attr_get_type(attribute) == type)
			return (struct attributes){ mnl_attr_get_payload(attribute),
						    mnl_attr_get_payload_len(attribute) };
	}
	return (struct attributes){ 0 };
}

struct attributes attributes_find(struct attributes all, uint16_t type)
{
	return attributes_next(&all, type);
}

bool attributes_number(struct attributes all, uint16_t type, uint64_t *number)
{
	const struct attributes payload = attributes_find(all, type);

	if (!payload.at)
		return false;
	if (payload.size >= sizeof(uint64_t))
		memcpy(number, payload.at, sizeof(*number));
	else if (payload.size == sizeof(uint32_t))
		*number = *(const uint32_t *)payload.at;
	else if (payload.size == sizeof(uint16_t))
		*number = *(const uint16_t *)payload.at;
	else if (payload.size == sizeof(uint8_t))
		*number = *(const uint8_t *)payload.at;
	else
		return false;
	return true;
}
