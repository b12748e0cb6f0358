/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stand-in for RDMA drivers and firmware, and for nothing above them.
 *
 * Its devices are accepted by the stock ib_core, ib_uverbs, libibverbs and libmlx5, so QPs,
 * counter binding, netlink replies and sysfs run through the code that runs on a real host.
 */
#ifndef LABHCA_H
#define LABHCA_H

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/netfilter.h>

#include "../labctl/labctl.h"
#include "compat.h"

#define LAB_MAX_PORTS 4
#define LAB_GIDS 4
#define LAB_MAX_STATS 192
#define LAB_PMA_STATS 21
#define LAB_ETH_STATS 176
#define LAB_PAUSE_PRIORITIES 8
#define LAB_FLOW_PRIORITIES 16
/* For each priority one for don't-trap rules and one for the others; last, one for multicast. */
#define LAB_FLOW_TABLES (2 * LAB_FLOW_PRIORITIES + 1)

enum lab_feature {
	LAB_MLX5 = 1 << 0,	  /* QP counters, optional counters, MR statistics, flows */
	LAB_PMA = 1 << 1,	  /* ports/N/counters */
	LAB_PMA_MISSING = 1 << 2, /* the same files, holding no numbers */
	LAB_IONIC = 1 << 3, /* QP counters that are the sum of their QPs; ionic's ethtool names */
	LAB_BNXT = 1 << 4,  /* Broadcom's ethtool names */
	LAB_SWITCHDEV = 1 << 5, /* the last port is the uplink, and the first is unused */
	LAB_PMA_FAILS = 1 << 6, /* every read of ports/N/counters gives EINVAL */
	LAB_NVSWITCH = 1 << 7,	/* its PCI slot has a function that is marked as the NVSwitches' */
};

/* A personality. */
struct lab_kind {
	const char *name, *dev_name, *fw_ver;
	enum rdma_link_layer link_layer;
	unsigned int features;
	const struct rdma_stat_desc *stats;
	unsigned int num_stats;
	unsigned int num_queue_stats; /* the first ones: 32 bits wide, and kept per QP counter */
	u32 first_set_id;
	const struct rdma_stat_desc *device_stats; /* of the whole device */
	unsigned int num_device_stats;
	const char *driver; /* of its PCI function; NULL if it has none */
};

/* Each fault is 0 when off, and otherwise LAB_ALWAYS or a number. */
enum lab_fault {
	FAULT_STATS,
	FAULT_COUNTER,
	FAULT_MAD,
	FAULT_ETHTOOL,
	FAULT_QP_QUERY,
	FAULT_RSS,
	FAULT_QP_CONTEXT,
	FAULT_BIND,
	FAULT_UNBIND,
	FAULT_BIND_DELAY,
	FAULT_STATS_DELAY,
	FAULT_MAD_DELAY,
	FAULT_DELAY,
	FAULT_OPTIONAL, /* the counter's index plus 1 */
	FAULT_DONT_TRAP,
	FAULT_FLOW_COUNTERS,
	FAULT_CREATE_FLOW, /* counts down */
	NUM_FAULTS
};
#define LAB_ALWAYS U32_MAX

/* What a raw request for a QP gets. */
enum lab_context {
	CONTEXT_WRAPPED, /* the reply to QUERY_QP, with the context in it */
	CONTEXT_BARE,
	CONTEXT_GARBAGE,
	CONTEXT_OFF,
};

struct lab_port {
	struct lab_dev *dev;
	u32 num;
	enum ib_port_state state;
	u8 width;
	u16 speed;
	u32 gbps;
	u16 lid;
	u8 lmc;
	union ib_gid gid[LAB_GIDS];
	struct net_device *netdev;  /* the one that the port reports */
	struct net_device *standby; /* the bond's other member, made on first use */
	u8 pause_priorities;	    /* a bit for each that has pause enabled; under the RTNL */
	DECLARE_BITMAP(enabled, LAB_MAX_STATS); /* optional counters */
	u64 hw[LAB_MAX_STATS], pma[LAB_PMA_STATS];
	struct list_head flow_tables[LAB_FLOW_TABLES];
	struct nf_hook_ops hook; /* its dev is the netdev whose frames the port receives */
	struct list_head attached_node;
};

struct lab_dev {
	struct ib_device ib;
	const struct lab_kind *kind;
	u32 slot;
	bool is_unbound; /* the RDMA device is gone, but its PCI folders and netdevs are not */
	unsigned int num_stats;
#if LAB_OLD_VERBS
	const char *stat_names[LAB_MAX_STATS], *device_stat_names[LAB_MAX_STATS];
#endif
	u64 hw[LAB_MAX_STATS]; /* the whole device's counters */
	struct lab_pci *pci;   /* or NULL */
	u32 fault[NUM_FAULTS];
	enum lab_context context;
	struct mutex lock; /* keeps the entries of qps, sets and mrs alive */
	struct xarray qps, sets;
	struct list_head mrs;
	u32 next_qpn;
	u32 first_set_id; /* a new QP counter takes the lowest free id from here on */
	struct lab_port port[LAB_MAX_PORTS];
};

struct lab_qp {
	struct ib_qp ib;
	enum ib_qp_state state;
	u32 dest_qpn;
	u16 dest_lid;
	bool has_grh;
	union ib_gid dest_gid;
	struct counter_set *set; /* NULL while unbound; under the device's lock */
	u64 *value;		 /* ionic only: all that the QP has ever seen */
};

static inline struct lab_dev *to_lab(struct ib_device *ib)
{
	return container_of(ib, struct lab_dev, ib);
}

static inline struct lab_port *to_lab_port(struct ib_device *ib, u32 port)
{
	return &to_lab(ib)->port[port - 1];
}

static inline bool lab_is_representor(const struct lab_port *port)
{
	return port->dev->kind->features & LAB_SWITCHDEV && port->num < port->dev->ib.phys_port_cnt;
}

static inline struct lab_qp *to_lab_qp(struct ib_qp *ib)
{
	return container_of(ib, struct lab_qp, ib);
}

static inline bool lab_fault_hits(struct lab_dev *dev, enum lab_fault fault, u32 number)
{
	u32 value = READ_ONCE(dev->fault[fault]);

	return value == LAB_ALWAYS || value == number;
}

/* Waits at the gate, and for as long as the delay faults say. No signal ends the wait. */
static inline void lab_delay(struct lab_dev *dev, const char *kind, enum lab_fault fault)
{
	const u32 ms = READ_ONCE(dev->fault[fault]) + READ_ONCE(dev->fault[FAULT_DELAY]);

	if (lab_gate_catches(dev, kind))
		lab_gate_wait();
	if (ms)
		msleep(ms);
}

/* A number in /sys/module/labhca/parameters, which root may overwrite. */
extern const struct kernel_param_ops lab_tally_ops;
#define LAB_TALLY(name)            \
	static atomic_long_t name; \
	module_param_cb(name, &lab_tally_ops, &name, 0644)

/* context.c */
extern const struct ib_device_ops lab_context_ops;

/* control.c */
extern const struct lab_driver lab_hca_driver;

/* device.c */
struct lab_dev *lab_plug(const struct lab_kind *kind, const char *name, unsigned int num_ports);
void lab_unbind(struct lab_dev *dev);
void lab_unplug(struct lab_dev *dev);
struct lab_dev *lab_find_dev(const char *name);
void lab_set_state(struct lab_port *port, enum ib_port_state state);
void lab_announce_gids(struct lab_port *port);
int lab_set_speed(struct lab_port *port, u32 gbps);

/* flow.c */
extern const struct ib_device_ops lab_flow_ops;

/* kinds.c */
void lab_kinds_init(void);
const struct lab_kind *lab_find_kind(const char *name);

/* netdev.c */
void lab_eth_init(void);
u64 *lab_eth_value(struct net_device *netdev, const char *name);
void lab_eth_reset(struct net_device *netdev);
int lab_netdev_add(struct lab_port *port);
int lab_standby_add(struct lab_port *port);
int lab_fail_over(struct lab_port *port);

/* pci.c */
int lab_pci_add(struct lab_dev *dev);
void lab_pci_remove(struct lab_dev *dev);
u64 *lab_pci_value(struct lab_dev *dev, const char *name);

/* pma.c */
extern const struct ib_device_ops lab_pma_ops, lab_pma_missing_ops;
void lab_pma_init(void);
int lab_pma_index(const char *name);

/* stats.c */
extern const struct ib_device_ops lab_port_stats_ops, lab_device_stats_ops, lab_qp_stats_ops,
	lab_optional_stats_ops;
struct xa_limit lab_set_ids(struct lab_dev *dev);
int lab_stat_index(struct lab_dev *dev, const char *name);
int lab_inject(struct lab_dev *dev, u32 qpn, unsigned int index, u64 amount);
void lab_reset_stats(struct lab_dev *dev);

/* steer.c; both need the RTNL */
extern struct notifier_block lab_netdev_notifier;
int lab_attach(struct lab_port *port, const char *name);
void lab_detach(struct lab_port *port);

/* verbs.c */
extern const struct ib_device_ops lab_verbs_ops, lab_mr_stats_ops;
int lab_verbs_init(void);
void lab_verbs_exit(void);
int lab_set_mr_stats(struct lab_dev *dev, u32 mrn, const u64 value[3]);

#endif
