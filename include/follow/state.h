/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files behind follow/follow.h share. */
#ifndef FOLLOW_PRIVATE_H
#define FOLLOW_PRIVATE_H

#include "follow/follow.h"

/* Whoever creates QPs: a thread, or where the kernel names none, a protection domain. */
struct qp_creator {
	uint32_t tid, pdn;
	struct kept_thread owner;
	bool is_selected, has_ended;
	int64_t described_ns;
	size_t qps;

	/* Numbers of its QPs, oldest first. Some may have another standing or creator by now. */
	id_list waiting, ready;
	size_t turn;		      /* the place in `waiting` to ask about next */
	int64_t moved_ns, ask_due_ns; /* when one of `waiting` last changed, and is next asked */
	int64_t place_due_ns;	      /* after there was no counter for it */
};

enum bind_state {
	QP_IGNORED, /* the kernel's, or on a port that is not followed */
	QP_WAITING, /* for a state in which it can be bound */
	QP_READY,
	QP_BOUND,
	QP_HELD,     /* on another's counter, or refused: tried again once it is found on none */
	QP_RELEASED, /* unbound by hand */
	QP_ANCHOR,   /* of this follower */
	QP_GONE,     /* until the table is next compacted */
};

struct seen_qp {
	struct qp qp; /* first, so that its number is */
	enum bind_state bind_state;
	struct qp_creator *creator;   /* NULL if it is ignored */
	struct kept_counter *counter; /* if it is bound */
	int64_t asked_ns;
	uint8_t refusals;
};

struct kept_counter {
	struct kept_entry entry;
	struct followed_port *port;
	struct kept_counter *parent; /* if it is temporary */
	uint64_t client;	     /* likewise; 0 once the loan has ended */
	size_t qps;		     /* on it, and on its temporary counters */
	int64_t return_due_ns;	     /* after it could not be taken back */
	bool has_counted;	     /* some QP has been on it */
	bool sums_qps;		     /* so that nothing is left in it once they are gone */
	int64_t idle_ns;	     /* when it was last found with a QP */
	uint32_t pdn;		     /* if it is for QPs of no known process */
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
	bool has_changed, has_held; /* since that audit, and as far as is known */
	bool expects_unbind;
	int64_t retry_ns, pause_ns; /* after a counter could not be made */
	unsigned int warned;	    /* a bit for each enum warning */
};

struct followed {
	const struct follow_ops *ops;
	void *context;
	struct follow_limits limits;
	VEC(struct followed_port) ports; /* they never move */
	VEC(struct seen_qp) qps;	 /* sorted by number */
	VEC(struct qp_creator *) creators;
	struct qp_creator unknown; /* of the QPs that could not be described */

	int64_t now_ns, refreshed_ns;
	double credit; /* in firmware commands */
	bool is_dirty; /* the state lags behind */
	uint64_t last_kept;

	/* What the search for QPs knows. */
	uint64_t total;
	uint64_t unlisted, last_deficit; /* QPs that the total counts and the table never will */
	uint32_t newest;		 /* new QPs are first looked for after this number */
	id_list freed;			 /* the latest numbers to be given up */
	bool is_unsettled;		 /* QPs have come or gone since the last sweep */
	bool list_failed;
	int64_t counted_ns, listed_ns, swept_ns;
};

/* follow_owners.c: whose a counter is. */
void entry_add_owner(struct followed *device, struct kept_entry *entry,
		     const struct kept_thread *owner);
bool entry_has_process(const struct kept_entry *entry, const struct owner *process);

/* follow_table.c: the QPs that are known, and their creators. */
/* Of a QP in RESET, a request for its number tells only that it exists. */
static inline bool qp_is_described(const struct qp *qp)
{
	return qp->port || qp->type;
}

struct seen_qp *seen_find(const struct followed *device, uint32_t lqpn);
struct followed_port *port_find(const struct followed *device, uint32_t port);
/* Takes what the kernel says of a QP. That may move the table. Returns whether it is news. */
bool seen_update(struct followed *device, const struct qp *qp);
void seen_add_anchor(struct followed *device, uint32_t lqpn);
/* `counter` is NULL unless the standing is QP_BOUND. */
void seen_set(struct followed *device, struct seen_qp *seen, enum bind_state bind_state,
	      struct kept_counter *counter);
/* Asks about QPs, and drops those that are gone. Returns how many are news. */
size_t seen_ask(struct followed *device, const id_list *lqpns);
void seen_compact(struct followed *device);
/* Leaves only the numbers of the creator's QPs that have this standing. */
void creator_prune(const struct followed *device, const struct qp_creator *creator, id_list *lqpns,
		   enum bind_state bind_state);
void creators_refresh(struct followed *device);
void creator_free(struct qp_creator *creator);

/* follow_search.c: learns which QPs have come, gone or changed state. */
bool search_qps(struct followed *device);

/* follow_counters.c: the life of a kept counter. */
bool state_flush(struct followed *device, struct stat_error *err);
void port_warn(struct followed *device, struct followed_port *port, enum warning warning,
	       const struct stat_error *err);
/*
 * Publishes `blank`, whose entry it takes over, and anchors the counter that it names, or a new
 * one. NULL on failure.
 */
struct kept_counter *counter_open(struct followed *device, struct kept_counter blank,
				  struct stat_error *err);
/* Lets go of its anchor. QPs that are still on it stay there. */
void counter_close(struct followed *device, struct kept_counter *counter);
/* Takes its QPs off it. They wait to be bound again. Returns how many stay. */
size_t counter_vacate(struct followed *device, struct kept_counter *counter);
bool counter_has_expired(const struct followed *device, struct kept_counter *counter);

/* follow_audit.c: compares a port's counters with what is believed. */
bool audit_is_due(const struct followed *device, const struct followed_port *port);
bool audit_port(struct followed *device, struct followed_port *port);

/* follow_loans.c: moves back what loans that have ended still hold. */
bool loans_are_due(const struct followed *device);
int loans_take_back(struct followed *device, struct stat_error *err);

/* follow_place.c: puts the QPs that are ready on counters. */
bool place_is_due(struct followed *device);
void place_qps(struct followed *device);
/* Binds one QP, and notes what came of it. */
bool place_on(struct followed *device, struct seen_qp *seen, struct kept_counter *counter);

#endif
