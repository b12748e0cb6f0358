// SPDX-License-Identifier: GPL-2.0-or-later
#include "causes/requests.h"

#include <linux/genetlink.h>

void *request_with_header(struct nl_request *request, uint16_t type, uint16_t flags, size_t size)
{
	*request = (struct nl_request){ { NLMSG_HDRLEN, type, NLM_F_REQUEST | flags } };
	return mnl_nlmsg_put_extra_header(&request->header, size);
}

struct span span_after_header(const struct nlmsghdr *message, size_t size)
{
	const struct span all = span_of_message(message);

	return span_size(all) > size ? (struct span){ all.at + size, all.end } : (struct span){ 0 };
}

int genl_open(struct genl *genl, const struct netns_label *netns, const char *family)
{
	struct span reply;
	uint64_t id = 0;
	int ret;

	*genl = (struct genl){ { .bus = BUS_GENERIC, .netns = *netns }, GENL_ID_CTRL };
	mnl_attr_put_strz(genl_request(genl, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME, family);
	ret = genl_ask(genl, &reply);
	if (ret == -ENOENT || (!ret && !span_number(reply, CTRL_ATTR_FAMILY_ID, &id)))
		ret = -EOPNOTSUPP;
	if (ret)
		nl_close(&genl->nl);
	genl->family = (uint16_t)id;
	return ret;
}

struct nlmsghdr *genl_request(struct genl *genl, uint8_t command)
{
	struct genlmsghdr *header =
		request_with_header(&genl->request, genl->family, 0, GENL_HDRLEN);

	*header = (struct genlmsghdr){ .cmd = command, .version = 1 };
	return &genl->request.header;
}

int genl_ask(struct genl *genl, struct span *reply)
{
	const struct nlmsghdr *message = NULL;
	const int ret = nl_ask(&genl->nl, &genl->request.header, &message);

	*reply = message ? span_after_header(message, GENL_HDRLEN) : (struct span){ 0 };
	return ret;
}

int rtnl_ask(struct nl_request *request, int (*take)(void *context, const struct nlmsghdr *message),
	     void *context)
{
	struct nl nl = { .bus = BUS_ROUTE };
	const struct nlmsghdr *reply = NULL;
	int ret = request->header.nlmsg_flags & NLM_F_DUMP
			  ? nl_dump(&nl, &request->header, take, context)
			  : nl_ask(&nl, &request->header, &reply);

	if (reply)
		ret = take(context, reply);
	nl_close(&nl);
	return ret;
}
