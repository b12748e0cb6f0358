// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/nldev.h"

#include <libmnl/libmnl.h>

struct nlmsghdr *request_with(struct nlmsghdr *header, uint16_t type, uint32_t value)
{
	mnl_attr_put_u32(header, type, value);
	return header;
}

struct nlmsghdr *request_begin(struct nl_request *request, int command)
{
	struct nlmsghdr *header = mnl_nlmsg_put_header(request);

	header->nlmsg_type = (uint16_t)RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	header->nlmsg_flags = NLM_F_REQUEST;
	return header;
}

struct nlmsghdr *request_for(struct nl_request *request, int command, uint32_t dev, uint32_t port)
{
	struct nlmsghdr *header = request_begin(request, command);

	request_with(header, RDMA_NLDEV_ATTR_DEV_INDEX, dev);
	return port ? request_with(header, RDMA_NLDEV_ATTR_PORT_INDEX, port) : header;
}

static struct nlmsghdr *put_qp_statistic(struct nl_request *request, int command, uint32_t dev,
					 uint32_t port)
{
	return request_with(request_for(request, command, dev, port), RDMA_NLDEV_ATTR_STAT_RES,
			    RDMA_NLDEV_ATTR_RES_QP);
}

struct nlmsghdr *request_qp_context(struct nl_request *request, uint32_t dev, uint32_t port,
				    uint32_t lqpn)
{
	return request_with(request_for(request, NLDEV_CMD_RES_QP_GET_RAW, dev, port),
			    RDMA_NLDEV_ATTR_RES_LQPN, lqpn);
}

/* It is the attribute's presence that asks for the mode; its value is not read. */
struct nlmsghdr *request_mode(struct nl_request *request, uint32_t dev, uint32_t port)
{
	return request_with(put_qp_statistic(request, RDMA_NLDEV_CMD_STAT_GET, dev, port),
			    RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
}

struct nlmsghdr *request_set_mode(struct nl_request *request, uint32_t dev, uint32_t port,
				  const struct qp_mode *mode)
{
	struct nlmsghdr *header = put_qp_statistic(request, RDMA_NLDEV_CMD_STAT_SET, dev, port);

	request_with(header, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO);
	request_with(header, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mode->mask);
	/* Off is the default, and a kernel that does not know the attribute refuses it. */
	if (mode->optional) {
		memset(mnl_nlmsg_get_payload_tail(header), 0, MNL_ATTR_HDRLEN + MNL_ALIGNTO);
		mnl_attr_put_u8(header, NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, 1);
	}
	return header;
}

static struct nlmsghdr *put_binding(struct nl_request *request, int command, uint32_t dev,
				    uint32_t port, uint32_t lqpn, uint32_t cntn)
{
	struct nlmsghdr *header = put_qp_statistic(request, command, dev, port);

	request_with(header, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
	request_with(header, RDMA_NLDEV_ATTR_RES_LQPN, lqpn);
	return cntn == CNTN_NEW ? header
				: request_with(header, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, cntn);
}

struct nlmsghdr *request_bind(struct nl_request *request, uint32_t dev, uint32_t port,
			      uint32_t lqpn, uint32_t cntn)
{
	return put_binding(request, RDMA_NLDEV_CMD_STAT_SET, dev, port, lqpn, cntn);
}

struct nlmsghdr *request_unbind(struct nl_request *request, uint32_t dev, uint32_t port,
				uint32_t lqpn, uint32_t cntn)
{
	return put_binding(request, RDMA_NLDEV_CMD_STAT_DEL, dev, port, lqpn, cntn);
}

struct nlmsghdr *request_set_optional(uint32_t dev, uint32_t port, const statistic_list *statistics)
{
	const size_t index_bytes = MNL_ATTR_HDRLEN + sizeof(uint32_t);
	void *buffer = xcalloc(sizeof(struct nl_request) + statistics->count * index_bytes, 1);
	struct nlmsghdr *header = request_for(buffer, RDMA_NLDEV_CMD_STAT_SET, dev, port);
	struct nlattr *nest = mnl_attr_nest_start(header, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

	vec_for_each(statistic, statistics)
		if (statistic->optional && statistic->enabled)
			request_with(header, NLDEV_ATTR_STAT_HWCOUNTER_INDEX, statistic->index);
	mnl_attr_nest_end(header, nest);
	return header;
}
