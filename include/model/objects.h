/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Devices, links, QPs, QP counters and memory regions, as plain data. */
#ifndef OBJECTS_H
#define OBJECTS_H

#include <rdma/rdma_netlink.h>

#include "model/netns.h"
#include "model/schema.h"

#define DEVICE_NAME_SIZE 64
#define OWNER_NAME_SIZE 32
#define LQPN_MAX 0xffffffU
/* In place of a counter id: make a new counter. */
#define CNTN_NEW UINT32_MAX

/* The kernel's enum ib_qp_type, ib_qp_state and ib_port_state are in no public header. */
enum {
	QP_TYPE_RC = 2,
	QP_TYPE_UC = 3,
	QP_TYPE_RAW_PACKET = 8,
	QP_TYPE_XRC_INI = 9,
	QP_TYPE_XRC_TGT = 10,
};
enum {
	QP_STATE_RESET,
	QP_STATE_INIT,
	QP_STATE_RTR,
	QP_STATE_RTS,
	QP_STATE_ERROR = 6,
};
enum {
	PORT_STATE_ACTIVE = 4
};

struct device {
	uint32_t index, ports;
	char name[DEVICE_NAME_SIZE];
};

struct link {
	uint32_t dev, port;
	uint32_t ports; /* of the device */
	bool named;	/* the user spelt out its device, so skipping it quietly would be wrong */
	char name[DEVICE_NAME_SIZE]; /* of the device */
	struct netns_label netns;
};

#define LINK_FMT "%s/%u"
#define LINK_ARG(link) (link)->name, (link)->port

/* Sorted by device index, then port. */
typedef VEC(struct link) link_list;

/* One PCIe link on the way from a device to the root. */
struct pcie_hop {
	char address[32], upstream[32]; /* of its two ends */
	uint32_t speed, width;		/* as trained: megatransfers a second, and lanes */
	uint32_t max_speed, max_width;	/* the most that both ends can do */
};

typedef VEC(struct pcie_hop) pcie_path;

#define BOND_MEMBERS_MAX 8

struct bond_member {
	char name[16];
	bool is_up;
};

typedef VEC(struct bond_member) bond_member_list;

struct port_state {
	uint8_t state, physical_state;
	char netdev[16]; /* empty if the port has none in this network namespace */
	uint32_t netdev_index;
};

enum {
	AUTO_BY_TYPE = 1,
	AUTO_BY_PID = 2, /* Linux 5.9 */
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
	uint32_t pdn;  /* its protection domain, if it is a user QP */
	uint8_t type, state;
	bool has_rqpn;
	struct creator creator;
};

/* Each port has management QPs 0 and 1 of its own. They cannot have a counter. */
static inline bool is_management_qp(uint32_t lqpn)
{
	return lqpn <= 1;
}

struct qp_counter {
	uint32_t port, id;
	bool oversized; /* too large for the kernel to report: only port and id are known */
	bool automatic, has_type;
	uint8_t type;
	struct creator creator; /* only if auto mode grouped it by pid */
	id_list lqpns;		/* sorted */
	/*
	 * If "qp follow" keeps it alive, a number that no other counter of this boot has; else 0.
	 * Its anchor is not in `lqpns`, which may then be empty.
	 */
	uint64_t kept;
	bool owner_moved; /* an owner moved to another cgroup while "qp follow" kept it */
	/* These two are not recorded. */
	bool is_followed; /* "qp follow" made it, and gives its QPs up on request */
	bool is_partial;  /* for a time its owners' QPs were on no counter, or on one that has ended
			   */
	struct values values;
};

struct mr {
	uint32_t mrn;
	struct values values;
};

/* One of a port's statistics, as STAT_GET_STATUS lists it. */
struct statistic {
	const char *name; /* of a schema, so it is never freed */
	uint32_t index;
	bool optional, enabled;
};

typedef VEC(struct qp) qp_list;
typedef VEC(struct qp_counter) counter_list;
typedef VEC(struct mr) mr_list;
typedef VEC(struct statistic) statistic_list;

/* How many links from links->at[first] on belong to one device. */
size_t links_of_device(const link_list *links, size_t first);
int link_compare(const void *a, const void *b);

static inline bool link_same_name(const struct link *a, const struct link *b)
{
	return a->port == b->port && strcmp(a->name, b->name) == 0;
}

/* The most that a RoCE packet holds on a netdev with this MTU: 256 to 4096, or else 0. */
uint64_t rdma_mtu_for(uint64_t mtu);

/* The first hop that trained below what both of its ends can do; NULL if there is none. */
const struct pcie_hop *pcie_slow_hop(const pcie_path *hops);

void qp_counter_free(struct qp_counter *counter);
void counters_free(counter_list *counters);
bool counters_any_oversized(const counter_list *counters);
/*
 * mlx5 counts into a set that QPs are attached to. ionic adds up what its present QPs have ever
 * seen, so the sum jumps when they come or go; a driver that is not known might do the same.
 */
bool sums_present_qps(const struct qp_counter *counter);
/* Whether a QP that joins it can bring old counts along. Those that auto mode binds are new. */
bool counter_can_jump(const struct qp_counter *counter);
/*
 * The firmware commands that it takes to read each once. mlx5 spends one more on each optional
 * counter, and ionic one on each QP.
 */
size_t counters_cost(const counter_list *counters);
/*
 * Whether none of a port's counters ended, fell or jumped between two lists of them. One with no QP
 * is about to end, unless it has leaked and so is in `empty` from the last call, which this
 * replaces.
 */
bool counters_lasted(const counter_list *before, const counter_list *after, id_list *empty);
/* Of one port's counters, which must be sorted by id. */
const struct qp_counter *counters_find(const counter_list *counters, uint32_t id);

const char *qp_type_name(uint8_t type);
/* In any case. Returns -1 for a name that is no type. */
int qp_type_by_name(const char *name);
const char *qp_state_name(uint8_t state);
const char *port_state_name(uint8_t state);
const char *port_physical_state_name(uint8_t state);

#endif
