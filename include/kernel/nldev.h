/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The requests of RDMA netlink. Nothing here does I/O. */
#ifndef NLDEV_H
#define NLDEV_H

#include "kernel/netlink.h"
#include "model/objects.h"

/* Enumerators cannot be tested for, so what older headers lack has names of our own. */
enum {
	NLDEV_CMD_RES_QP_GET_RAW = 19,		 /* Linux 5.9 */
	NLDEV_ATTR_RES_RAW = 85,		 /* Linux 5.9 */
	NLDEV_CMD_STAT_GET_STATUS = 24,		 /* Linux 5.16 */
	NLDEV_ATTR_STAT_HWCOUNTER_INDEX = 94,	 /* Linux 5.16 */
	NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC = 95,	 /* Linux 5.16 */
	NLDEV_ATTR_STAT_OPCOUNTER_ENABLED = 104, /* Linux 6.15 */
};

/* Adds an attribute. */
struct nlmsghdr *request_with(struct nlmsghdr *header, uint16_t type, uint32_t value);

/* Each fills in `request` and returns its header. Port 0 leaves the port out. */
struct nlmsghdr *request_begin(struct nl_request *request, int command);
struct nlmsghdr *request_for(struct nl_request *request, int command, uint32_t dev, uint32_t port);
struct nlmsghdr *request_qp_context(struct nl_request *request, uint32_t dev, uint32_t port,
				    uint32_t lqpn);
struct nlmsghdr *request_mode(struct nl_request *request, uint32_t dev, uint32_t port);
struct nlmsghdr *request_set_mode(struct nl_request *request, uint32_t dev, uint32_t port,
				  const struct qp_mode *mode);
struct nlmsghdr *request_bind(struct nl_request *request, uint32_t dev, uint32_t port,
			      uint32_t lqpn, uint32_t cntn);
struct nlmsghdr *request_unbind(struct nl_request *request, uint32_t dev, uint32_t port,
				uint32_t lqpn, uint32_t cntn);
/* Enables exactly the optional statistics that are marked so. The caller frees the request. */
struct nlmsghdr *request_set_optional(uint32_t dev, uint32_t port,
				      const statistic_list *statistics);

#endif
