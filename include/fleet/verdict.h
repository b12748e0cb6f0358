/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the rules say of a fleet. It points into the fleet, which must outlive it. */
#ifndef FLEET_VERDICT_H
#define FLEET_VERDICT_H

#include "fleet/fleet.h"
#include "health/thresholds.h"

/* A host that a finding is about without accusing it, and its worst link. */
struct fleet_victim {
	const struct fleet_host *host;
	const struct fleet_link *link;
	enum fleet_signal symptom; /* SIGNAL_COUNT if it has none but what the finding says */
};

/* How suspects rank, before their gravity does. */
enum suspect_tier {
	TIER_HARD_FAULT,
	TIER_HAS_VICTIMS,
	TIER_ALONE,
};

struct fleet_suspect {
	const char *rule;
	enum health health;
	const struct fleet_host *host; /* NULL for a switch, and for a peer that no host owns */
	const struct fleet_link
		*link;	   /* NULL if it is the whole host; of a switch, one on its rail */
	size_t more_links; /* of the host, of which the rule says the same */
	const char *peer;  /* the address by which others know it, or NULL */
	const char *job;   /* or NULL */
	int64_t time_ns;   /* when it began; 0 if that is unknown or before the range */
	struct phrase problem;
	const char *cause, *next;
	VEC(const struct fleet_host *) members; /* of a switch: the hosts whose rail is bad */
	VEC(struct fleet_victim) victims;	/* no host is a victim twice */

	/* private */
	const struct pass *by;
	const struct rail *rail; /* that of its link, or NULL */
	size_t serial;		 /* the order in which they were found */
	enum suspect_tier tier;
	double strength;    /* ranks the suspects of one rule that have no time */
	size_t explained;   /* links with symptoms */
	bool is_confirmed;  /* victims are known to have it as a peer */
	bool has_recovered; /* a hard fault that happened once and is over */
};

/* A host of which something is unknown. */
struct fleet_silence {
	const struct fleet_host *host;
	const struct fleet_link *link; /* NULL if it is the whole host */
	const char *rule;
	struct phrase problem;
	const char *next;
	int64_t time_ns; /* when its samples stopped, or 0 */
};

struct fleet_verdict {
	enum health health;
	size_t hosts, links;		      /* that were judged */
	int64_t from_ns, to_ns;		      /* what most hosts' samples cover */
	VEC(struct fleet_suspect *) suspects; /* the gravest first */
	VEC(struct fleet_victim)
	unexplained; /* hosts with loud symptoms that no suspect explains */
	VEC(struct fleet_silence) silent;
	error_list problems; /* the input's, and why there is nothing to judge */
	error_list notes;    /* the input's, and the rules that could not be judged */
};

/* What is said of the hosts in `unexplained`. */
extern const char unexplained_cause[], unexplained_next[];

/* With a job, which may be NULL, it names that job's hosts and the others that hurt them. */
struct fleet_verdict fleet_correlate(const struct fleet *fleet, const char *job);
void fleet_verdict_free(struct fleet_verdict *verdict);

/* "local_ack_timeout_err 120/s", or "rx_prio3_pause_duration 40% of the time" */
struct phrase fleet_level_phrase(const struct fleet_link *link, enum fleet_signal signal);

#endif
