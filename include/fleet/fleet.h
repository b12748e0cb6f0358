/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A fleet: many hosts' links over one range of time, as plain data. Prometheus, recordings and the
 * lines of a parallel shell each fill it in, and the rules read nothing else. Times are nanoseconds
 * since 1970, and 0 where they are unknown.
 */
#ifndef FLEET_H
#define FLEET_H

#include "base/name_table.h"
#include "base/stat_error.h"
#include "fleet/signals.h"

/* Rates are those of the worst stretch of about this length, or of all if there is less. */
#define FLEET_STRETCH_NS (60 * NS_PER_S)
#define FLEET_LINKS_MAX 4096 /* of one host */

struct fleet_level {
	double value;	     /* a number of events, or a rate a second */
	const char *counter; /* the one with that value */
	int64_t first_ns;    /* of the first event; for timeouts, when they first showed */
};

struct fleet_peer {
	uint32_t address; /* its number in the fleet */
	float timeouts;	  /* as far as QPs to this peer had a counter of their own */
};

/* A counter that has grown, while intervals are being added. */
struct fleet_growth {
	const char *counter;
	enum fleet_signal signal;
	double in_stretch, total;
};

/* Texts are the fleet's own, so equal ones have equal addresses. They are empty if unknown. */
struct fleet_link {
	const char *ifname, *netns;
	uint32_t port;
	const char *board, *firmware, *link_layer;
	bool is_vf, is_auxiliary;
	bool has_pcie, pcie_is_downgraded;

	int64_t first_ns, last_ns; /* when it was seen */
	bool has_state, is_active; /* at the end */
	bool was_removed;	   /* its host said so */
	struct fleet_level drops;  /* from the active state to another; it has no counter */
	uint64_t speed;		   /* in bits a second, the lowest while it was active; or 0 */

	unsigned int known; /* SIGNAL_BIT()s: it has a counter for these, and that was read */
	bool is_unread;	    /* in part, for a quarter of the time or at the end */
	int64_t stretch_ns; /* the time that each of its rates covers */
	struct fleet_level level[SIGNAL_COUNT];

	id_list jobs;		      /* their numbers in the fleet; sorted */
	VEC(struct fleet_peer) peers; /* sorted. They may be left out if it has no timeouts */

	/* private */
	VEC(struct fleet_growth) growth;
	int64_t open_ns; /* the length of the stretch so far */
	uint32_t intervals, failed_intervals;
};

struct fleet_host {
	const char *name;
	VEC(struct fleet_link *) links;
	id_list addresses; /* of its links; sorted */

	int64_t first_ns, last_ns; /* of its samples */
	int64_t covered_ns;	   /* how much of the time between those they cover */
	int64_t interval_ns;	   /* between two of them */
	int64_t gap_ns;		   /* when they first stopped, if they went on later */
	const char *failure;	   /* why it gave no answer, or not all of one; or NULL */
	/* Its output is damaged, or rdmastat did not run. So its silence says nothing of it. */
	bool bad_output;
	bool hides_links; /* those in other network namespaces, to which any may have moved */
};

struct fleet_address {
	struct fleet_host *host; /* NULL if no host has said that it is its own */
	const struct fleet_link *link;
	bool is_ambiguous; /* several have, as happens with LIDs of several subnets */
	uint32_t users;	   /* the links that have it as a peer */
};

/* All zeros is the empty one. */
struct fleet {
	int64_t from_ns, to_ns; /* the range that was asked for; each 0 if it was left open */
	int64_t step_ns;	/* how exact times are, if less so than the hosts' intervals */
	bool is_partial;	/* anything may be missing, so that an absence says nothing */
	bool omits_idle_links;
	error_list problems; /* of the input, and of no one host */
	error_list notes;    /* what is worth knowing about it, and no problem */

	/* Each is numbered as the names beside it are. */
	VEC(struct fleet_host *) hosts;
	struct name_table host_names;
	VEC(struct fleet_address) addresses;
	struct name_table address_names, job_names;

	/* private */
	struct name_table texts, counter_names;
	VEC(enum fleet_signal) counter_signals;
};

/* The earlier of two times, of which either may be unknown. */
static inline int64_t earlier_time(int64_t a_ns, int64_t b_ns)
{
	return a_ns && (!b_ns || a_ns < b_ns) ? a_ns : b_ns;
}

/* The fleet's own copy of a text. NULL gives the empty one. */
const char *fleet_text(struct fleet *fleet, const char *text);
/* Keeps the first few. */
void fleet_add_problem(struct fleet *fleet, const struct stat_error *err);

/* These two find, or else add. There is no link past a host's FLEET_LINKS_MAX: the host fails. */
struct fleet_host *fleet_host(struct fleet *fleet, const char *name);
struct fleet_link *fleet_link(struct fleet *fleet, struct fleet_host *host, const char *netns,
			      const char *ifname, uint32_t port);
/* Keeps a host's first failure. */
void fleet_fail_host(struct fleet *fleet, struct fleet_host *host, const char *why);

/* Each ignores an empty text. */
void fleet_add_job(struct fleet *fleet, struct fleet_link *link, const char *job);
void fleet_add_own_address(struct fleet *fleet, struct fleet_host *host,
			   const struct fleet_link *link, const char *address);
void fleet_add_peer(struct fleet *fleet, struct fleet_link *link, const char *address,
		    double timeouts);
/* The result is good until the next address is added. */
struct fleet_address *fleet_address(struct fleet *fleet, const char *address);
/* NULL if the link has no such peer. */
const struct fleet_peer *fleet_find_peer(const struct fleet_link *link, uint32_t address);

/* Leaves only the problems and the notes. */
void fleet_forget_hosts(struct fleet *fleet);
void fleet_free(struct fleet *fleet);

#endif
