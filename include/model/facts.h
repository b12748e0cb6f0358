/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Facts: the properties of a link that change slowly. A link has an array of FACT_COUNT values.
 * Recordings, JSON, metrics and the readers of "fleet" loop over the table, and name no fact.
 */
#ifndef FACTS_H
#define FACTS_H

#include "model/parts.h"
#include "model/value.h"

/* Of a text, with its terminator. */
#define FACT_TEXT_SIZE 512

/* In the order in which they are printed. */
enum fact_id {
	FACT_STATE,	     /* the kernel's enum ib_port_state */
	FACT_PHYSICAL_STATE, /* InfiniBand's number for it */
	FACT_NETDEV,
	FACT_IS_SHUT, /* its netdev was set down; only known of an Ethernet link that is not active
		       */
	FACT_HAS_CARRIED, /* its totals of RDMA bytes have been above 0 */
	FACT_SPEED,	  /* bits a second; it means something only while the link is active */
	FACT_SPEED_TEXT,  /* "100 Gb/sec" */
	FACT_WIDTH,	  /* "4X" */
	FACT_BOND_SIZE,	  /* how many members; 0 if the link is no bond */
	FACT_BOND_UP,	  /* how many of those are up */
	FACT_MTU,	  /* of its Ethernet netdev, in bytes */
	FACT_FIRMWARE,
	FACT_BOARD,
	FACT_MODEL,
	FACT_DRIVER, /* the kernel module */
	FACT_DRIVER_VERSION,
	FACT_LINK_LAYER,
	FACT_PCI_ADDRESS,
	FACT_ADDRESSES,	     /* the link's own, spelt as peers are, sorted */
	FACT_IS_REPRESENTOR, /* a switchdev port for a VF or SF; it has no traffic of its own */
	FACT_IS_MANAGEMENT,  /* a function that manages NVSwitches; its counters are left unread */
	FACT_IS_VF,
	FACT_PF_DEVICE,	      /* the RDMA device of a VF's physical function */
	FACT_PCIE_DOWNGRADED, /* a PCIe link on the way to the root runs below what it can do */
	FACT_KERNEL,	      /* its release */

	/* The rest are absent where there is none. RoCE: */
	FACT_RDMA_MTU,	      /* 256 to 4096: the largest that the netdev's MTU allows */
	FACT_NO_ROUTABLE_GID, /* every RoCE v2 GID is link-local */
	FACT_GID_INDEX,	      /* of the first routable RoCE v2 GID, IPv4 before IPv6 */
	FACT_GID_NETDEV,      /* that GID's netdev, which ARP settings are of */
	FACT_VLAN_MTU,	      /* of that netdev, if it is a VLAN */
	FACT_SHARED_SUBNET,   /* the netdevs of other RDMA devices that are in that GID's subnet */
	FACT_ARP_FLUX,	      /* one of those answers ARP for this link's address */
	FACT_ARP_IGNORE,      /* these four are the values that take effect */
	FACT_ARP_ANNOUNCE,
	FACT_ARP_FILTER,
	FACT_RP_FILTER,
	FACT_PFC,	   /* the priorities that have it: "3", "3,4" or "none" */
	FACT_TRUST,	   /* what gives a packet its priority: "dscp" or "pcp" */
	FACT_DSCP_MAP,	   /* "default", or each "DSCP:PRIORITY" that is not DSCP / 8 */
	FACT_GLOBAL_PAUSE, /* "rx", "tx", "rx,tx" or "none" */

	/* Of a few of the link's QPs, looked at while it has timeouts or RNR NAKs: */
	FACT_LINK_LOCAL_QPS, /* all are connected to link-local GIDs, on RoCE */
	FACT_RNR_TIMER,	     /* the shortest min_rnr_timer, in microseconds */

	/* PCIe and memory: */
	FACT_IS_VIRTUAL,   /* the host is a virtual machine */
	FACT_GPU,	   /* the PCI address of the nearest GPU under the same switch */
	FACT_ACS_REDIRECT, /* the bridges that send traffic between the two through the CPU */
	FACT_IOMMU,	   /* "off", "identity", "DMA" or "DMA-FQ" */
	FACT_RELAXED_ORDERING,
	FACT_MAX_READ_REQUEST, /* in bytes */
	FACT_GPUDIRECT,	       /* "peermem", "dmabuf" or "none", where NVIDIA's driver is loaded */
	FACT_MEMLOCK,	       /* the lowest limit, in bytes, that binds a user of the device */
	FACT_MEMLOCK_PROCESS,  /* that process's name */
	FACT_MEMLOCK_PID,
	FACT_MEMLOCK_PINNED, /* how many bytes it has pinned */
	FACT_OWN_MEMLOCK,    /* the limit that binds this program, if the demand asks for it */
	FACT_CONFIG_UNSEEN,

	FACT_FEC,	  /* "none", "rs", "baser" or "llrs", while the link is active */
	FACT_DOWN_REASON, /* in words, while it is down */
	FACT_CAGE_EMPTY,  /* that reason is that there is no cable */
	FACT_CABLE_FAULT, /* that reason is the cable or the module itself */
	FACT_MODULE,	  /* its vendor and part number */
	FACT_MODULE_TEMPERATURE,
	FACT_RX_POWER, /* of the weakest lane in use, in dBm */
	FACT_TX_POWER,
	FACT_RX_SPREAD,	     /* between the strongest lane and the weakest, in dB */
	FACT_MODULE_WARNING, /* what is past the module's own thresholds */
	FACT_OPTICS_UNSEEN,

	/* The driver's last line of each kind in the kernel's log, and when, in us since boot: */
	FACT_LOG_FAULT,
	FACT_LOG_FAULT_AT,
	FACT_LOG_CABLE,
	FACT_LOG_CABLE_AT,
	FACT_LOG_WARNING,
	FACT_LOG_WARNING_AT,
	FACT_LOW_POWER,	      /* the PCIe slot gives too little */
	FACT_FIRMWARE_FAILED, /* devlink's fw_fatal reporter is in the error state */
	FACT_HEALTH_UNSEEN,
	FACT_COUNT,
};

enum fact_flag {
	/* It is left out of a link's details in JSON, or the command prints it in its own way. */
	FACT_NOT_IN_JSON = 1 << 0,
	FACT_ONLY_IF_SET = 1 << 1, /* it is printed only if true or above 0, so none means 0 */
	FACT_OF_DEVICE = 1 << 2,   /* its label is on rdma_device_info, not on rdma_port_info */
	FACT_FROM_SAMPLE = 1 << 3, /* the sample works it out, so no part holds it */
	FACT_DETAIL = 1 << 4,	   /* -d lists it, nested, for a vendor's ticket */
	/* It moves by itself, so a change is no event, and links that differ in it are alike. */
	FACT_VARIES = 1 << 5,
	/* It lists, in words, what its part did not look at for lack of a privilege. */
	FACT_UNSEEN = 1 << 6,
};

struct fact_info {
	const char *key;      /* in JSON and in recordings; it never changes */
	const char *words;    /* as in "the firmware differs" */
	enum value_type type; /* any but a time */
	enum part_id part;    /* the read that gives it */
	unsigned int flags;
	/* As metrics. A fact may have a label, a gauge, both or neither. */
	const char *label;
	const char *metric, *help;
	unsigned int metric_divisor; /* if set, the gauge is the fact over this */
	/* If set, text, JSON and the label show the number by this name. */
	const char *(*name_of)(uint8_t number);
};

extern const struct fact_info fact_table[FACT_COUNT];

/*
 * The value of a fact that is a text or a list; unknown if the text is empty. Equal texts share one
 * copy, which lasts as long as the program, so facts are copied by assignment. Any thread may call
 * it.
 */
struct value fact_text(enum fact_id id, const char *text);
/* For a program that meets ever new texts. No fact may be in use. */
void fact_texts_free(void);

static const enum fact_id log_time_facts[] = { FACT_LOG_FAULT_AT, FACT_LOG_CABLE_AT,
					       FACT_LOG_WARNING_AT };

/* The info series that has the fact's label. Each part of causes changes alone, and has its own. */
static inline enum part_id fact_info_series(const struct fact_info *fact)
{
	if (PARTS_OF_CAUSES & PART_BIT(fact->part))
		return fact->part;
	return fact->flags & FACT_OF_DEVICE ? PART_DEVICE : PART_IDENTITY;
}

/* Whether the link carries no jobs' traffic of its own. */
static inline bool facts_say_auxiliary(const struct value facts[FACT_COUNT])
{
	return value_is_set(facts[FACT_IS_REPRESENTOR]) || value_is_set(facts[FACT_IS_MANAGEMENT]);
}

#endif
