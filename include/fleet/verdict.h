/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the comparison says of a fleet. It points into the fleet, which must outlive it. */
#ifndef FLEET_VERDICT_H
#define FLEET_VERDICT_H

#include "fleet/fleet.h"

/* A host that suffers from something, and its worst link. */
struct fleet_victim {
	const struct fleet_host *host;
	const struct link *link;
	const struct counter_history *symptom; /* NULL if it has none but what the suspect says */
	enum health level;
};

typedef VEC(struct fleet_victim) fleet_victims;

/* How suspects rank, before their level does. */
enum suspect_tier {
	TIER_HARD_FAULT,
	TIER_HAS_VICTIMS,
	TIER_ALONE,
};

struct fleet_suspect {
	const char *rule;
	enum health level;
	/* NULL for a switch, for the whole fleet, and for a peer that no host owns. */
	const struct fleet_host *host;
	const struct link *link; /* NULL if it is no one link; of a switch, one on its rail */
	size_t more_links;	 /* of the host, of which the rule says the same */
	const char *peer;	 /* the address by which others know it, or NULL */
	const char *job;	 /* or NULL */
	int64_t time_ns;	 /* when it began; 0 if that is unknown or before the range */
	struct sentence problem;
	const char *cause, *next;
	VEC(const struct fleet_host *) members; /* the hosts that share the fault */
	const char *member_range;		/* their names, folded; or NULL */
	struct phrase common;			/* what the links that share it have in common */
	fleet_victims victims;			/* no host is a victim twice */

	/* private */
	const struct pass *by;
	const struct rail *rail;    /* that of its link, or NULL */
	enum counter_signal signal; /* by which it stands out, if any */
	const struct fleet_address *address;
	size_t serial; /* the order in which they were found */
	enum suspect_tier tier;
	double strength;  /* ranks the suspects of one pass that have no time */
	size_t explained; /* links with symptoms */
	bool has_member_in_scope;
	bool has_setting;   /* its rule is that of the setting that explains it */
	bool is_confirmed;  /* victims are known to have it as a peer */
	bool has_recovered; /* a hard fault that happened once and is over */
};

static inline bool suspect_is_fleet(const struct fleet_suspect *suspect)
{
	return suspect->members.count && !suspect->link;
}

/* The worst of a host's findings under one rule. */
struct host_finding {
	const struct fleet_host *host;
	const struct finding *finding;
};

/* What "check" finds on some hosts under one rule, and no suspect accounts for. */
struct finding_group {
	VEC(struct host_finding) hosts; /* by name */
	struct host_finding worst;
	bool is_fleet_wide;
	struct phrase common; /* if so, what its links have in common */
};

/* A host of which something is unknown. */
struct fleet_silence {
	const struct fleet_host *host;
	const struct link *link; /* NULL if it is the whole host */
	const char *rule;
	struct phrase problem;
	const char *next;
	int64_t time_ns; /* when its samples stopped, or 0 */
};

/* Where an address is. */
struct owner_place {
	const char *address;
	const struct fleet_host *host;
	const struct link *link; /* NULL if it is the address by which the host was reached */
};

typedef VEC(struct owner_place) owner_places;

struct fleet_verdict {
	enum health level;
	owner_places owners;		      /* of the peer that was asked for */
	const char *job;		      /* that was asked for, or NULL */
	size_t hosts, links;		      /* that were judged */
	int64_t from_ns, to_ns;		      /* what most hosts' samples cover */
	VEC(struct fleet_suspect *) suspects; /* the gravest first */
	fleet_victims unexplained;	      /* hosts with loud symptoms of no known cause */
	VEC(struct finding_group) groups;     /* the gravest first */
	VEC(struct fleet_silence) silent;
	error_list problems; /* the input's, and why there is nothing to judge */
	error_list notes;    /* the input's, and the rules that could not be judged */
};

/* What is said of the hosts in `unexplained`. */
extern const char unexplained_cause[], unexplained_next[];

/*
 * Finishes the hosts' engines, and compares the hosts. With the filter's job, it names that job's
 * hosts and the others that hurt them. With its peers, it keeps what concerns the hosts that have
 * those addresses, and their notes too. Its level is never below that of a host that it is about.
 */
struct fleet_verdict fleet_correlate(struct fleet *fleet, const struct qp_filter *filter);
void fleet_verdict_free(struct fleet_verdict *verdict);

/* "local_ack_timeout_err 120/s", or "rx_prio3_pause_duration 40% of the time" */
struct phrase level_phrase(const struct counter_history *counter);
/* "node3 mlx5_0/1, node9 mlx5_4/1" */
struct phrase owners_phrase(const owner_places *owners);
/* What is wrong, with the counter's name and growth if it is about one. */
struct sentence finding_sentence(const struct finding *finding);
/* Whether the first symptom says more than the second, which may be NULL, or is louder. */
bool symptom_is_worse(const struct counter_history *a, const struct counter_history *b);

#endif
