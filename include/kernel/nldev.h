/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The objects that RDMA netlink speaks of, and the requests for them. Nothing here does I/O. */
#ifndef NLDEV_H
#define NLDEV_H

#include <rdma/rdma_netlink.h>

#include "kernel/netlink.h"
#include "model/schema.h"

/* Enumerators cannot be tested for, so what older headers lack has names of our own. */
enum {
	NLDEV_CMD_STAT_GET_STATUS = 24,		 /* Linux 5.16 */
	NLDEV_ATTR_STAT_HWCOUNTER_INDEX = 94,	 /* Linux 5.16 */
	NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC = 95,	 /* Linux 5.16 */
	NLDEV_ATTR_STAT_OPCOUNTER_ENABLED = 104, /* Linux 6.15 */
	AUTO_BY_TYPE = 1,
	AUTO_BY_PID = 2, /* Linux 5.9 */
};

#define DEVICE_NAME_SIZE 64
#define OWNER_NAME_SIZE 32
#define LQPN_MAX 0xffffffU
/* In place of a counter id: make a new counter. */
#define CNTN_NEW UINT32_MAX

/* The kernel's enum ib_qp_type, ib_qp_state and ib_port_state are in no public header. */
enum {
	QP_TYPE_RAW_PACKET = 8
};
enum {
	QP_STATE_RESET,
	QP_STATE_INIT,
	QP_STATE_RTR,
	QP_STATE_RTS
};
enum {
	PORT_STATE_ACTIVE = 4
};

struct device {
	uint32_t index, ports;
	char name[DEVICE_NAME_SIZE];
};

struct port_state {
	uint8_t state, physical_state;
	char netdev[16]; /* empty if the port has none in this network namespace */
};

struct qp_mode {
	uint32_t mode; /* RDMA_COUNTER_MODE_*; MANUAL exactly while there are manual counters */
	uint32_t mask; /* AUTO_BY_* */
	bool has_optional, optional;
};

/* Who made a QP, as the kernel tells it. Both fields are empty if it does not. */
struct creator {
	uint32_t tid;
	char module[OWNER_NAME_SIZE];
};

struct qp {
	uint32_t lqpn, rqpn;
	uint32_t port; /* 0 before INIT */
	uint8_t type, state;
	bool has_rqpn;
	struct creator creator;
};

struct qp_counter {
	uint32_t port, id;
	bool oversized; /* too large for the kernel to report: only port and id are known */
	bool automatic, has_type;
	uint8_t type;
	struct creator creator; /* only if auto mode grouped it by pid */
	id_list lqpns;		/* sorted */
	struct values values;
};

struct mr {
	uint32_t mrn;
	struct values values;
};

/* One of a port's statistics, as STAT_GET_STATUS lists it. */
struct statistic {
	const char *name; /* lives as long as the schema pool */
	uint32_t index;
	bool optional, enabled;
};

typedef VEC(struct qp) qp_list;
typedef VEC(struct qp_counter) counter_list;
typedef VEC(struct mr) mr_list;
typedef VEC(struct statistic) statistic_list;

void qp_counter_free(struct qp_counter *counter);

const char *qp_type_name(uint8_t type);
/* In any case. Returns -1 for a name that is no type. */
int qp_type_by_name(const char *name);
const char *qp_state_name(uint8_t state);
const char *port_state_name(uint8_t state);
const char *port_physical_state_name(uint8_t state);

/* Each fills in `request` and returns its header. Port 0 leaves the port out. */
struct nlmsghdr *request_devices(struct nl_request *request);
struct nlmsghdr *request_for(struct nl_request *request, int command, uint32_t dev, uint32_t port);
struct nlmsghdr *request_qp(struct nl_request *request, uint32_t dev, uint32_t port, uint32_t lqpn);
struct nlmsghdr *request_mrs(struct nl_request *request, uint32_t dev);
struct nlmsghdr *request_mr(struct nl_request *request, uint32_t dev, uint32_t mrn);
struct nlmsghdr *request_counters(struct nl_request *request, uint32_t dev, uint32_t port);
struct nlmsghdr *request_counter(struct nl_request *request, uint32_t dev, uint32_t port,
				 uint32_t cntn);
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
