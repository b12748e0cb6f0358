/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the counters' names mean. The kernel gives only names and values. */
#ifndef CATALOGUE_H
#define CATALOGUE_H

#include "base/globs.h"

/* Who defines a name. Drivers reuse names with other widths, so a name alone is not enough. */
enum counter_family {
	FAMILY_UNKNOWN,
	FAMILY_MLX5,
	FAMILY_EFA,
	FAMILY_IRDMA,
	FAMILY_BNXT_RE,
	FAMILY_RXE,
	FAMILY_HNS,
	FAMILY_ERDMA,
	FAMILY_MANA,
	FAMILY_IONIC,
	FAMILY_MLX4,
	FAMILY_HFI1,
	FAMILY_CXGB4,
	FAMILY_PORT,   /* the standard set in sysfs, ports/N/counters */
	FAMILY_NETDEV, /* ethtool statistics of the link's netdev */
	FAMILY_PCIE,   /* PCIe errors between the device and the root, from sysfs */
};

enum counter_kind {
	KIND_COUNTER,
	KIND_GAUGE,
};

enum counter_unit {
	UNIT_EVENTS,
	UNIT_PACKETS,
	UNIT_BYTES,
	UNIT_WORDS, /* of 4 bytes */
	UNIT_BITS,
	UNIT_MICROSECONDS,
	UNIT_TICKS,
	UNIT_OBJECTS,
	UNIT_NONE,
};

/* In rising order of concern. */
enum counter_class {
	CLASS_RESOURCE, /* objects in use and settings: says nothing about health */
	CLASS_TRAFFIC,
	CLASS_CONGESTION,
	CLASS_RETRY,
	CLASS_ERROR,
};

/* The vendor-neutral total that a counter is part of. A family's parts of one total add up. */
enum counter_role {
	ROLE_NONE,
	ROLE_RX_BYTES,
	ROLE_TX_BYTES,
	ROLE_RX_PACKETS,
	ROLE_TX_PACKETS,
};

enum counter_flag {
	COUNTER_PORT_ONLY = 1 << 0,  /* listed in QP counters too, where it always reads 0 */
	COUNTER_SATURATES = 1 << 1,  /* stops at its maximum instead of wrapping */
	COUNTER_ROUTINE = 1 << 2,    /* grows on a healthy host too, so growth alone is no fault */
	COUNTER_OPTIONAL = 1 << 3,   /* off until enabled, and absent from sysfs */
	COUNTER_FLUSHES = 1 << 4,    /* work cancelled as its QP closed */
	COUNTER_OF_ADAPTER = 1 << 5, /* every netdev of the adapter reports the same events */
};

/* Where to look first when a counter grows. */
enum counter_suspect {
	SUSPECT_UNKNOWN,
	SUSPECT_HOST, /* this host: its applications, adapter, PCIe or memory; also pause sent */
	SUSPECT_LINK, /* the cable, its transceivers, or a port at either end of it */
	SUSPECT_PEER, /* a peer, or the path to it; also pause received */
};

/*
 * What a counter's growth says, in the same words on every vendor. Several counters of a link may
 * count one event, so a signal's amount is the highest of theirs and not the sum.
 */
enum counter_signal {
	MEANS_NOTHING, /* only its class says how to judge it */
	MEANS_LINK_DOWN,
	MEANS_DEVICE_FAULT,    /* the adapter or its PCIe link failed, or it gave up pausing */
	MEANS_MODULE_FAULT,    /* the transceiver overheated, shorted or stopped answering */
	MEANS_CONNECTION_DIED, /* a request failed for good, and the row says why */
	MEANS_FAILED_REQUEST,  /* the same event again, for any cause; it may include flushes */
	MEANS_TIMEOUT,	       /* a QP stood still until its ACK timer ran out */
	MEANS_LOSS_IN,	       /* packets were lost or reordered on the way to this link */
	MEANS_LOSS_OUT,	       /* packets were lost or reordered on the way from this link */
	MEANS_RESENT,	       /* quick retransmission, of which a little is normal */
	MEANS_NO_BUFFER,       /* a receiver here was not ready, and the sender tries again */
	MEANS_PEER_NO_BUFFER,  /* a peer's receiver was not ready, and this link tries again */
	MEANS_DAMAGED,	       /* packets arrived damaged, or the link had to retrain */
	MEANS_SYMBOL_ERRORS,   /* bit errors that were not repaired; a specification allows some */
	MEANS_CORRECTED_BITS,  /* bit errors that were repaired */
	MEANS_BAD_LENGTH,      /* frames longer than the MTU */
	MEANS_DISCARDS,	       /* the port dropped packets that were sound */
	MEANS_CONGESTED,       /* packets arrived with an ECN mark, or were answered with a CNP */
	MEANS_SLOWED,	       /* CNPs arrived, which slow this link's senders */
	MEANS_CNP_IGNORED,
	MEANS_PAUSE_SENT,     /* in microseconds */
	MEANS_PAUSE_RECEIVED, /* in microseconds */
	MEANS_PAUSE_FRAMES_SENT,
	MEANS_PAUSE_FRAMES_RECEIVED,
	MEANS_PAUSE_STORM,    /* this port paused the switch for unusually long */
	MEANS_PCIE_STALL,     /* in seconds during which PCIe held the adapter up */
	MEANS_PCIE_CORRECTED, /* PCIe errors that lost nothing */
	MEANS_FEC_TAIL,	      /* blocks that error correction repaired with little to spare */
	MEANS_FIRMWARE_ERROR, /* the firmware reported an error, and went on */
	MEANS_COUNT,
};

struct counter_info {
	const char *name; /* '#' stands for a digit, as of a lane; at the end, for a number */
	enum counter_family family;
	enum counter_kind kind;
	enum counter_unit unit;
	enum counter_class class;
	enum counter_role role;
	enum counter_signal signal;
	uint8_t bits;
	uint16_t flags;
	enum counter_suspect suspect;
	const char *meaning; /* one sentence */
	const char *cause;   /* why it usually grows; NULL where that would be a guess */
	const char *next;    /* what to check then; NULL where there is nothing to advise */
	/* If it includes flushed work: the counter of the same set that holds only the flushes. */
	const char *flushes;
};

extern const struct counter_info catalogue[];
extern const size_t catalogue_size;

/* Leads the name of a device's counter if its ports have one of the same name. */
#define DEVICE_TOTAL_PREFIX "device_"

/*
 * Returns NULL for a name that the family does not define. A prefix that drivers are known to add,
 * such as "vport_" or "hw_", is ignored.
 */
const struct counter_info *catalogue_find(enum counter_family family, const char *name);

/* Whether the globs allow any name of the family that has at most one digit to fill in. */
bool catalogue_may_match(enum counter_family family, const glob_list *globs);

/*
 * What a name means in a set whose own family lacks it: another family's row, without the width,
 * role and flags that only hold for that family's hardware. Returns false if no family has it.
 */
bool catalogue_borrow(const char *name, struct counter_info *info);

/* A guess, for a name that the catalogue lacks: whether one of its words speaks of a failure. */
bool counter_is_named_like_error(const char *name);

/*
 * The driver whose names these are. Netlink does not name a device's driver, and udev renames
 * devices, so the names are the one clue that always exists. FAMILY_UNKNOWN when too few match.
 */
enum counter_family catalogue_family_of(const char *const *names, size_t count);

const char *counter_family_name(enum counter_family family);
const char *counter_kind_name(enum counter_kind kind);
const char *counter_unit_name(enum counter_unit unit);
const char *counter_class_name(enum counter_class class);
const char *counter_suspect_name(enum counter_suspect suspect); /* "host", "link" or "peer" */
const char *counter_role_name(enum counter_role role);		/* "rx_bytes" and so on */

#endif
