/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A fleet: an engine for each of many hosts, over one range of time, and beside it what only a
 * comparison of hosts needs. Prometheus, recordings and the lines of a parallel shell each fill it
 * in. Times are nanoseconds since 1970, and 0 where they are unknown.
 */
#ifndef FLEET_H
#define FLEET_H

#include "health/engine.h"

#define FLEET_LINKS_MAX 4096 /* of one host */

struct fleet_peer {
	uint32_t address; /* its number in the fleet's address_names */
	float timeouts;	  /* as far as QPs to this peer had a counter of their own */
	bool has_failed;  /* a QP to it was found in the error state */
};

/* Whose QPs a link has had, and to whom. */
struct link_qps {
	const char *device;
	uint32_t port;
	id_list jobs;		      /* their numbers in the fleet's job_names; sorted */
	VEC(struct fleet_peer) peers; /* sorted */
};

struct fleet_host {
	const char *name;
	const char *address; /* at which it was scraped, or NULL */
	struct engine engine;
	VEC(struct link_qps *) qps;

	int64_t first_ns, last_ns; /* of its samples */
	int64_t covered_ns;	   /* how much time they cover */
	int64_t interval_ns;	   /* between two of them */
	int64_t gap_ns;		   /* when they first stopped, if they went on later */
	bool clock_went_back;
	const char *failure; /* why it gave no answer, or not all of one; or NULL */
	/* Its output is damaged, or rdmastat did not run. So its silence says nothing of it. */
	bool bad_output;
};

/* How many links of this name have QPs to the address. */
struct peer_users {
	const char *address, *device;
	uint32_t count;
};

/* All zeros is the empty one. */
struct fleet {
	int64_t from_ns, to_ns; /* the range that was asked for; each 0 if it was left open */
	uint64_t expected_links, expected_speed; /* of each host; 0 for no expectation */

	int64_t step_ns; /* how exact times are, if less so than the hosts' intervals */
	bool is_partial; /* anything may be missing, so that an absence says nothing */
	bool omits_idle_links;
	uint64_t signals;    /* SIGNAL_MASK()s: some link has a counter for these */
	error_list problems; /* of the input, and of no one host */
	error_list notes;    /* what is worth knowing about it, and no problem */

	VEC(struct fleet_host *) hosts; /* numbered as host_names are */
	struct name_table host_names, address_names, job_names;
	VEC(struct peer_users) peer_users; /* if not all links' peers are listed */

	/* private */
	struct name_table texts;
};

/* The earlier of two times, of which either may be unknown. */
static inline int64_t earlier_time(int64_t a_ns, int64_t b_ns)
{
	return a_ns && (!b_ns || a_ns < b_ns) ? a_ns : b_ns;
}

/* The fleet's own copy of a text. Equal texts have equal addresses. */
const char *fleet_text(struct fleet *fleet, const char *text);
/* Keeps the first few. */
void fleet_add_problem(struct fleet *fleet, const struct stat_error *err);

/* Finds the host, or else adds it. */
struct fleet_host *fleet_host(struct fleet *fleet, const char *name);
/* Keeps a host's first failure. */
void fleet_fail_host(struct fleet *fleet, struct fleet_host *host, const char *why);
/* Fails each of these hosts that the fleet lacks. Either name may have a domain after it. */
void fleet_expect_hosts(struct fleet *fleet, const word_list *names);
/* Says that the host has samples for this time, which follows the last that it had. */
void fleet_cover(struct fleet_host *host, int64_t end_ns, int64_t length_ns);

/* Finds the link's, or else adds them. NULL past FLEET_LINKS_MAX, which fails the host. */
struct link_qps *fleet_qps(struct fleet *fleet, struct fleet_host *host, const struct link *link);
/* Each ignores NULL QPs and an empty text. */
void fleet_add_job(struct fleet *fleet, struct link_qps *qps, const char *job);
void fleet_add_peer(struct fleet *fleet, struct link_qps *qps, const char *address,
		    double timeouts);
/* After the last evidence: finishes the engines, and marks the peers of the QPs that failed. */
void fleet_finish(struct fleet *fleet);

void fleet_free(struct fleet *fleet);

#endif
