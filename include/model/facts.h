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
	FACT_COUNT,
};

enum fact_flag {
	/* It is left out of a link's details in JSON, or the command prints it in its own way. */
	FACT_NOT_IN_JSON = 1 << 0,
	FACT_ONLY_IF_SET = 1 << 1, /* it is printed only if true or above 0, so none means 0 */
	FACT_OF_DEVICE = 1 << 2,   /* its label is on rdma_device_info, not on rdma_port_info */
	FACT_FROM_SAMPLE = 1 << 3, /* the sample works it out, so no part holds it */
};

struct fact_info {
	const char *key;      /* in JSON and in recordings; it never changes */
	const char *words;    /* as in "the firmware differs" */
	enum value_type type; /* a number, a flag, a text or a list */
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

/* Whether the link carries no jobs' traffic of its own. */
static inline bool facts_say_auxiliary(const struct value facts[FACT_COUNT])
{
	return value_is_set(facts[FACT_IS_REPRESENTOR]) || value_is_set(facts[FACT_IS_MANAGEMENT]);
}

#endif
