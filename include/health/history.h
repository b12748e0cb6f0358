/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one record of a link, through renames, driver reloads and reboots. Times are since 1970. */
#ifndef HEALTH_HISTORY_H
#define HEALTH_HISTORY_H

#include "health/evidence.h"
#include "health/rule.h"

/* Limits hold for the mean over this time. */
#define LIMIT_WINDOW_NS (5 * NS_PER_S)
/* Links are compared by their highest mean over this time. */
#define LEVEL_WINDOW_NS (60 * NS_PER_S)
/* Two drops of a link this close are flapping. */
#define FLAPPING_NS (3600 * NS_PER_S)

/* A counter's growth since it began to grow, for up to LIMIT_WINDOW_NS. */
struct burst {
	int64_t start_ns; /* on the engine's steady clock */
	int64_t span_ns;  /* up to its latest growth */
	int64_t from_ns, to_ns;
	uint64_t link_amount, shares_amount;
	double packet_rate; /* the link's highest meanwhile */
	double peak_rate;
	bool is_open, is_reported, at_least, in_gap, is_unplaced;
	/* What no finding has yet. */
	uint64_t new_amount, new_flushes;
	struct shares new_shares;
};

struct counter_history {
	const char *name;
	const struct counter_info *info;
	const struct rule *rule;
	uint64_t total;	    /* without flushes */
	uint64_t old_total; /* what it held when it was first read, if a rule judges that */
	int64_t surge_ns;   /* the start of the last growth that was far more than all before it */
	double level; /* the highest rate over LEVEL_WINDOW_NS, or over all if there is less */
	bool of_qps;  /* QP counters have it too */
	/* With a selection: the sums of struct growth's fields, and of all QP counters' growth. */
	uint64_t link_total, shared_total, counted_total;

	/* private */
	enum part_id part;
	bool is_saturated;
	struct burst burst;
	double excess; /* events beyond the warning limit that the rule's slack has let pass */
	int64_t excess_ns;
	uint64_t level_amount;
	int64_t level_start_ns;
};

/* For how much of the time one part of a link was read. */
struct coverage {
	uint64_t readings;
	int64_t read_ns, former_read_ns; /* of the last two; each 0 if there was none */
	int64_t unread_ns;		 /* since when it has been late or put off; else 0 */
	int64_t late_ns;		 /* since when it has been late; else 0 */
	struct stat_error *late_error;
	const char *doubted; /* a counter whose latest value could not be trusted */
	bool was_absent; /* the link had no such part at some time, as while a pod has its netdev */
	bool lacks_baseline; /* an earlier run tried it, and never read it */
};

/* Drops that follow each other within a minute. Each witness may miss some. */
struct drops {
	uint64_t seen;	     /* in the state */
	uint64_t counted[2]; /* by the port's counter and by the netdev's */
	uint64_t apart[2];   /* of those: an hour may have lain between each and any other */
	uint64_t excused;    /* of those: a change of a setting brought them about */
	uint64_t reported;   /* those that are over and have a finding */
	uint64_t earlier;    /* before these, with less than an hour between any two */
	int64_t from_ns, to_ns;
	const char *counter; /* the latest that counted one */
	bool at_least;
};

#define PRIORITIES 8

/* The bytes of one direction over a stretch of time. */
struct traffic {
	uint64_t rdma, port; /* those of the port include any protocol and function */
	uint64_t of_priority[PRIORITIES];
};

struct stretch {
	struct traffic rx, tx;
	int64_t length_ns;
	bool is_complete; /* all of its counters were read at its end */
};

struct history {
	const char *host;
	struct link link; /* under its latest name */
	enum presence presence;
	int64_t first_ns, last_ns; /* when there was evidence of it */

	struct value facts[FACT_COUNT];	 /* the latest that were known; the speed while active */
	struct value best[FACT_COUNT];	 /* the highest of each number */
	struct value former[FACT_COUNT]; /* the latest that were known before this window */
	bool has_state;			 /* the latest evidence had it */
	bool was_active;
	bool has_carried;   /* RDMA traffic, at any time */
	bool port_is_named; /* the user gave its port's number */

	VEC(struct counter_history) counters; /* those of which there was evidence */
	uint64_t rx_bytes, tx_bytes;
	int64_t bytes_ns;   /* the time that those two cover */
	double packet_rate; /* the latest that was known */
	struct coverage coverage[PART_COUNT];
	struct selection_evidence selection; /* the most of each field, at any time */

	/* private */
	size_t number; /* its place among the engine's links, from 1 */
	uint64_t serial;
	uint8_t state;		   /* 0 until it is known, and again after the device was removed */
	int64_t state_ns, down_ns; /* since when it has had that, and has not been active */
	int64_t left_ns;	   /* since when it has not been present */
	uint64_t left_window;
	int64_t netns_ns,
		moved_ns;    /* when it last changed its namespace, and it or its netdev did */
	bool is_moving;	     /* it has not been active since it changed its network namespace */
	int64_t start_ns;    /* of its host or driver, if it has not been active since; else 0 */
	bool may_have_moved; /* it left unseen, and some namespaces are not read */
	bool left_at_reboot, has_successor, is_blind, has_pause_time;
	struct drops drops;
	int64_t set_ns; /* when a setting changed that may yet explain a drop; else 0 */
	struct stretch stretch;
	int64_t busy_ns;	  /* when it last received much RDMA; 0 if never */
	bond_member_list members; /* of its bond, when that last had the most */
	struct bond_member lost_member;
	struct pcie_hop slow_hop;
};

typedef VEC(struct history *) history_list;

static inline bool history_is_active(const struct history *link)
{
	return link->presence == LINK_PRESENT && link->state == PORT_STATE_ACTIVE;
}

/* Whether a job could use the link, if it were up. Naming a switchdev device means its uplink. */
bool history_is_for_jobs(const struct history *link);
/* Whether it is for jobs, and known to be active at the end. */
bool history_is_usable(const struct history *link);
/* Whether its bond has fewer members up than it has had. */
bool history_lacks_member(const struct history *link);
/* Whether any of these excuses holds for it now. */
bool history_is_excused(const struct history *link, unsigned int excuses);
/* Both are active, and of one kind. A fact that is unknown matches. A link is its own sibling. */
bool history_is_sibling(const struct history *a, const struct history *b);
/* Whether a privilege was lacking to read something of it. Adds that, unless `all` has it. */
bool history_list_unseen(const struct history *link, struct phrase *all);
/* Replaces the list's contents with those of `links` that are its siblings. */
void history_siblings(const struct history *link, const history_list *links,
		      history_list *siblings);
/* Of the counters with this signal, the one with the highest level; NULL if none has grown. */
const struct counter_history *history_signal(const struct history *link,
					     enum counter_signal signal);

/* Takes the facts, the traffic and the selection. Returns whether a fact has changed. */
bool history_update(struct history *link, const struct evidence *evidence, int64_t length_ns);
/* Brings `best` and `former` up to date, once the rules have compared the facts with them. */
void history_keep_facts(struct history *link);
/* Finds the counter, or else adds it. The result is good until the next is added. */
struct counter_history *history_counter(struct history *link, const struct growth *growth);
void history_delete(struct history *link);

#endif
