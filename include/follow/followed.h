/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a follower believes of one device: its QPs, their creators, and its own counters. */
#ifndef FOLLOW_FOLLOWED_H
#define FOLLOW_FOLLOWED_H

#include "follow/setup.h"
#include "kernel/follow_state.h"
#include "sample/counter_set.h"

/* A thread or a kernel module, or where the kernel names neither, a protection domain. */
struct qp_creator {
	uint32_t tid, pdn;
	struct kept_thread owner;
	bool is_selected, has_ended;
	int64_t described_ns;
	size_t qps;

	bool has_waiting, has_ready; /* it may have QPs in these states */
	uint32_t turn; /* the number from which its waiting QPs are next asked about */
	int64_t moved_ns, ask_due_ns; /* when one of those last changed, and is next asked about */
	int64_t place_due_ns;	      /* when to try again, after there was no counter for it */
};

enum bind_state {
	QP_IGNORED, /* of a module that is not selected, or on a port that is not followed */
	QP_WAITING, /* for a state in which it can be bound */
	QP_READY,
	QP_BOUND,
	QP_RELEASED, /* given up to a client; its counter waits for it to come back */
	QP_HELD,     /* on another's counter, or refused: tried again once it is found on none */
	QP_ANCHOR,   /* of this follower */
	QP_GONE,     /* until the table is next compacted */
};

struct seen_qp {
	struct qp qp; /* Must stay first: the table is searched with the QP number as its key. */
	enum bind_state bind_state;
	struct qp_creator *creator;   /* NULL if it is ignored */
	struct kept_counter *counter; /* if it is bound or released */
	int64_t asked_ns;
	int64_t ready_ns; /* when it became ready */
	int64_t error_ns; /* when it was first found in the error state, until that is published */
	bool was_uncounted; /* it has run without the follower's counter for an unknown time */
	uint8_t refusals;
};

/* The search for the QPs of one counter whose connections have died. */
struct failure_search {
	struct counter_set values;
	uint64_t deaths;    /* that no published QP accounts for */
	unsigned int scans; /* how often its QPs will still be asked about for those */
	int64_t quiet_ns;   /* when it was last read with no such deaths */
	int64_t scan_due_ns;
};

struct kept_counter {
	struct kept_entry entry;
	struct followed_port *port;
	struct kept_counter *parent; /* if it is a temporary counter, split off for a client */
	uint64_t client;	     /* of a temporary counter; 0 once its QPs are to move back */
	size_t qps;		     /* on it, on its temporary counters, and released from them */
	int64_t rejoin_due_ns;	     /* when to try again, after its QPs could not move back */
	bool has_counted;	     /* some QP has been on it */
	bool ends_with_qps;	     /* it has no anchor, or is only the sum of its present QPs */
	int64_t idle_ns;	     /* when it was last found with a QP */
	uint32_t pdn;		     /* if it is for QPs of no known process */
	struct failure_search failures;
};

enum warning {
	WARN_MODE,
	WARN_NO_COUNTER,
	WARN_LIMIT,
	WARN_REFUSED,
};

struct followed_port {
	struct link link;
	VEC(struct kept_counter *) counters; /* oldest first */
	int64_t audited_ns;		     /* 0 if never */
	size_t audit_cost;
	bool has_changed;	    /* its QPs have come or gone since the last audit */
	int64_t alert_ns;	    /* until then a connection is likely to die */
	int64_t retry_ns, pause_ns; /* when to try again, after a counter could not be made */
	unsigned int warned;	    /* a bit for each enum warning */
};

struct followed {
	const struct follow_setup *setup;
	struct host *host;
	struct anchors *anchors;
	struct follow_state state; /* without its entries */
	struct state_locks state_locks;
	VEC(struct followed_port) ports; /* they never move */
	VEC(struct seen_qp) qps;	 /* sorted by number */
	VEC(struct qp_creator *) creators;
	struct qp_creator unknown; /* of the QPs that could not be described */

	int64_t now_ns, refreshed_ns;
	double credit; /* in firmware commands */
	bool is_dirty; /* the published state lags behind */
	uint64_t last_kept;

	/* What the search for new QPs knows. */
	uint64_t total, others;		 /* the kernel's counts of QPs, and of all other objects */
	uint64_t unlisted, last_deficit; /* QPs that the total counts and the table never will */
	uint32_t newest;		 /* new QPs are first looked for after this number */
	id_list freed;			 /* the latest numbers to be given up */
	bool is_unsettled;		 /* QPs have come or gone since the last sweep */
	qp_list listed;			 /* by the last list */
	bool list_failed;
	int64_t counted_ns, listed_ns, swept_ns;
};

/* For requests about the whole device. */
static inline const struct link *device_link(const struct followed *device)
{
	return &device->ports.at->link;
}

#endif
