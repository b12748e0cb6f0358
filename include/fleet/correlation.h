/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fleet's rules share: who is compared with whom, and how to accuse and to explain. */
#ifndef FLEET_CORRELATION_H
#define FLEET_CORRELATION_H

#include "fleet/verdict.h"

/* With fewer hosts of a kind, there is no majority to compare one with. */
#define KIND_MIN 3
/* How many times the usual rate is far more. */
#define FAR_MORE 10
/* Timeouts a second. Any large fleet has some links below this. */
#define TIMEOUTS_BEYOND_DOUBT 1
#define ALL_SYMPTOMS (SIGNAL_BIT(SIGNAL_TRAFFIC) - SIGNAL_BIT(SIGNAL_FIRST_SYMPTOM))
/* What its peers see when a link or a host stops. */
#define OUTAGE_SYMPTOMS (SIGNAL_BIT(SIGNAL_TIMEOUTS) | LOSS_SYMPTOMS)

struct compared_host;
struct rail;

struct compared_link {
	const struct fleet_link *link;
	struct compared_host *host;
	struct rail *rail;     /* NULL unless its host's kind is made of it */
	bool is_gone;	       /* its device went while its host stayed */
	bool has_moved;	       /* between network namespaces, which takes a link down */
	unsigned int symptoms; /* SIGNAL_BIT()s of those that no suspect explains yet */
	bool times_out;	       /* whether or not that has been explained */
	bool is_accused;       /* it is a suspect's link, or a switch's */
	double peer_timeouts;  /* of the peer that has most */
	bool has_unknown_peer; /* its timeouts may be about a peer that no host owns */
};

struct compared_host {
	const struct fleet_host *host;
	VEC(struct compared_link) links; /* but the auxiliary ones; by name */
	size_t rail_count;
	id_list jobs;
	bool is_in_scope;
	bool is_idle; /* it has no job and hardly any traffic, while other hosts have traffic */
	/* Whether it fell silent or never spoke; and if it is known, when. */
	bool has_stopped;
	int64_t stopped_ns;
	struct fleet_suspect *suspect; /* the last that it was made */
	struct fleet_suspect *victim_of;
	struct fleet_victim victim;
};

typedef VEC(struct compared_link *) compared_links;

/* Hosts whose links, in the order of their names, differ only in the numbers in those names. */
struct kind {
	struct compared_host **hosts; /* points into the corr's */
	size_t count;
};

/* How one signal is spread over the links of a rail that were read and carry their share. */
struct spread {
	size_t count;
	double lowest;
	double low, median; /* the lower quartile, and the lower median */
	double second;	    /* the second highest */
	double past_few;    /* the highest but for those few that can stand out together */
};

/* The link at one place in that order on each host of a kind. */
struct rail {
	const struct kind *kind;
	compared_links links;
	size_t active, active_in_pods; /* the second are among the first */
	struct spread spread[SIGNAL_COUNT];
	/* private to accuse_switches() */
	size_t bad;
	bool is_bad;
};

/* One judging of a fleet. */
struct correlation {
	const struct fleet *fleet;
	const char *job;
	struct fleet_verdict verdict;
	VEC(struct compared_host) hosts;     /* by name */
	VEC(struct compared_host *) by_kind; /* those that have rails */
	VEC(struct kind) kinds;
	VEC(struct rail *) rails;
	compared_links symptomatic; /* the links in scope that have had symptoms */
	const struct pass *rule;    /* the one being applied */
};

struct pass {
	const char *name;
	void (*judge)(struct correlation *corr);
};

/* fleet_kinds.c */

void sort_hosts(struct correlation *corr);
void find_kinds(struct correlation *corr);
struct compared_host *compared_host(const struct correlation *corr, const struct fleet_host *host);
struct compared_link *compared_link(const struct correlation *corr,
				    const struct fleet_address *address);
/* Whether it is in another network namespace than its host's. */
bool is_in_pod(const struct fleet_link *link);
/* By name, port, board and link layer. */
int rail_compare(const struct fleet_link *a, const struct fleet_link *b);
/* By how much two of a host's times may differ and still be the same. */
int64_t time_slack(const struct correlation *corr, const struct fleet_host *host);
/* Whether that many of the hosts of a kind are too many for a coincidence. */
bool is_many(size_t count, const struct kind *kind);

/* fleet_symptoms.c */

void find_all_symptoms(struct correlation *corr);
/* Whether a rate is at least `least`, and made of enough events to tell. */
bool level_reaches(const struct fleet_link *link, enum fleet_signal signal, double least);
/* Whether the link's timeouts may be about this peer of its own. */
bool may_time_out_on(const struct compared_link *link, const struct fleet_peer *peer);
/* Whether most of the host's other busy links like it have far less. */
bool is_above_siblings(const struct compared_link *link, enum fleet_signal signal);
/* Whether the host has other links like it that carry traffic too, and most of them are so. */
bool most_siblings(const struct compared_link *link, enum fleet_signal signal,
		   bool (*is_better)(const struct fleet_link *sibling,
				     const struct fleet_link *link, enum fleet_signal signal));

/* fleet_suspects.c */

/*
 * Makes a host, which may be NULL, a suspect of the rule being applied. If it is one already, that
 * only gains a link, and the result is NULL.
 */
struct fleet_suspect *accuse(struct correlation *corr, struct compared_host *host,
			     struct compared_link *link, enum health health, const char *format,
			     ...) PRINTF_LIKE(5, 6);
/*
 * Takes out of `bad` the links of each rail that is bad on many hosts, and on far more than the
 * other rails are. Accuses a switch for each such rail, and lets it explain these symptoms.
 */
void accuse_switches(struct correlation *corr, compared_links *bad, enum health health,
		     const char *what, unsigned int symptoms);

/* How a suspect must be related to a link, to explain its symptoms. */
enum relation {
	RELATED_ANYHOW,	 /* the fabric spreads its effect */
	RELATED_AS_PEER, /* by its QPs' peers, or failing those by a job */
	RELATED_BY_RAIL, /* likewise, and without peers one on the suspect's rail must suffer */
	RELATED_SURELY,	 /* by its QPs' peers alone */
	RELATED_LOUDLY,	 /* as by rail, and without peers its timeouts must be beyond doubt */
};

/* How many hosts have some of these symptoms unexplained, that could be the suspect's doing. */
size_t count_victims(const struct correlation *corr, const struct fleet_suspect *suspect,
		     unsigned int symptoms, enum relation relation);
/* Makes them its victims, which explains all of their symptoms in `symptoms | also`. */
void explain(struct correlation *corr, struct fleet_suspect *suspect, unsigned int symptoms,
	     unsigned int also, enum relation relation);
/* When the link first went down, by its counters or by its state; 0 if it did not. */
int64_t first_fall(const struct fleet_link *link);
void add_note(struct correlation *corr, const char *hint, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* The rules, in fleet_rules_*.c */

void judge_coverage(struct correlation *corr);
void judge_hard_faults(struct correlation *corr);
void judge_idle_faults(struct correlation *corr);
void judge_missing_links(struct correlation *corr);
void judge_pause_sources(struct correlation *corr);
void judge_local_noise(struct correlation *corr);
void judge_lossy_rails(struct correlation *corr);
void judge_silent_hosts(struct correlation *corr);
void judge_absent_hosts(struct correlation *corr);
void judge_shared_peers(struct correlation *corr);
void judge_quiet_hosts(struct correlation *corr);
void judge_stalled_rails(struct correlation *corr);
void judge_lone_symptoms(struct correlation *corr);
void judge_slow_links(struct correlation *corr);
void judge_odd_firmware(struct correlation *corr);
void note_unjudged(struct correlation *corr);

#endif
