/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the passes over a fleet share: its hosts and links as they are compared. */
#ifndef FLEET_CORRELATION_H
#define FLEET_CORRELATION_H

#include "fleet/verdict.h"

/* With fewer hosts of a kind, there is no majority to compare one with. */
#define KIND_MIN 3
/* What is harmless by itself is odd on at most one host in so many. On more, it is meant. */
#define ODD_AMONG 10
/* How many times the usual rate is far more. */
#define FAR_MORE 10

/* Symptoms are the signals whose cause is usually on another host. */
#define TIMEOUT_SYMPTOM SIGNAL_MASK(MEANS_TIMEOUT)
#define LOSS_SYMPTOMS (SIGNAL_MASK(MEANS_LOSS_IN) | SIGNAL_MASK(MEANS_LOSS_OUT))
/* What its peers see when a link or a host stops. */
#define OUTAGE_SYMPTOMS (TIMEOUT_SYMPTOM | LOSS_SYMPTOMS)
/* What senders see when a receiver cannot keep up. */
#define HELD_BACK_SYMPTOMS                                                              \
	(SIGNAL_MASK(MEANS_PAUSE_RECEIVED) | SIGNAL_MASK(MEANS_PAUSE_FRAMES_RECEIVED) | \
	 SIGNAL_MASK(MEANS_SLOWED))
#define ALL_SYMPTOMS (OUTAGE_SYMPTOMS | HELD_BACK_SYMPTOMS | SIGNAL_MASK(MEANS_PEER_NO_BUFFER))

/* How hosts are compared by one signal. The rates are a second, in a link's worst minute. */
struct signal_rule {
	uint64_t events;    /* a rate counts only if the counter grew by this much in all */
	double least, loud; /* a symptom shows from `least` on if unusual, and always from `loud` */
	double accusing;    /* from this rate on, an outlier is a suspect; 0 for never */
	uint64_t steady;    /* it is one at any rate after so many events that "check" objects to */
	uint64_t causes;    /* the symptoms that it brings about on other hosts */
	bool is_flow_control; /* its victims only wait, so they do not make a suspect critical */
	const char *cause, *next; /* for such a suspect */
};

extern const struct signal_rule signal_rules[MEANS_COUNT];

struct compared_host;
struct rail;

struct compared_link {
	const struct history *history;
	struct compared_host *host;
	struct rail *rail; /* NULL unless its host's kind is made of it */
	const struct counter_history *loudest[MEANS_COUNT]; /* NULL where none has grown */
	double traffic;					    /* bytes a second, the busier way */
	const struct link_qps *qps;			    /* never NULL */

	/* What the host's findings say of it. */
	uint64_t objected;   /* the signals with a warning or worse */
	uint64_t of_setting; /* the signals that a setting of its own accounts for */
	int64_t onset_ns;    /* of its worst spell of timeouts */
	bool is_unread;
	bool has_moved; /* between network namespaces, which takes a link down */

	uint64_t symptoms;	       /* those that no suspect explains yet */
	bool times_out;		       /* whether or not that has been explained */
	id_list peers;		       /* if so, the addresses that the timeouts may be about */
	bool has_unknown_peer;	       /* no host owns one of those */
	struct fleet_suspect *suspect; /* the last that it was made, or made a part of */
	struct fleet_suspect *oddity;  /* the same of those that only say how it differs */
};

struct compared_host {
	const struct fleet_host *host;
	VEC(struct compared_link) links; /* but the auxiliary ones; its rails first, by name */
	size_t rail_count;
	const char *board; /* that most of its rails have */
	id_list jobs;
	size_t address_count;
	bool is_in_scope;
	bool is_peer;  /* it has an address that was asked about */
	bool is_stale; /* its samples are of another time, so it has no links and no findings */
	bool is_idle;  /* it has no job and hardly any traffic, while other hosts have traffic */
	/* Whether it fell silent or never spoke; and if it is known, when. */
	bool has_stopped;
	int64_t stopped_ns;
	VEC(struct fleet_suspect *) suspects; /* that it has been made, one for each rule */
	struct fleet_suspect *victim_of;
	struct fleet_victim victim;
	size_t usual_links; /* private to compare_speeds() */
};

typedef VEC(struct compared_link *) compared_links;

/* Hosts with one board whose links, in the order of their names, differ only in their numbers. */
struct kind {
	struct compared_host **hosts; /* points into the correlation's */
	size_t count;
};

/* How one signal is spread over the links of a rail that were read and carry their share. */
struct spread {
	size_t count;
	double lowest;
	double low, median; /* the lower quartile, and the lower median */
	double second;	    /* the second highest */
	double past_few;    /* the highest after the top one to three links are dropped */
};

/* The link at one place in that order on each host of a kind. */
struct rail {
	const struct kind *kind;
	compared_links links;
	size_t active, active_in_pods; /* the second are among the first */
	struct spread spread[MEANS_COUNT];
	/* private to accuse_switches() */
	size_t bad;
	bool is_bad;
};

/* An IP address or a GID, or a LID on one fabric. */
struct fleet_address {
	const char *name;	    /* NULL unless some link has it as a peer */
	struct compared_link *link; /* NULL if no host has said that it is its own */
	bool is_ambiguous;	    /* several hosts have */
	uint32_t users;		    /* the links that have it as a peer */
};

/* One comparison of a fleet's hosts. */
struct correlation {
	struct fleet *fleet;
	const peer_list *peers; /* the addresses that were asked about; may be empty */
	struct fleet_verdict verdict;
	int64_t first_end_ns, last_end_ns;   /* most hosts' samples end between these */
	int64_t usual_ns;		     /* how much time a host with nothing wrong covers */
	VEC(struct compared_host) hosts;     /* by name */
	VEC(struct compared_host *) by_kind; /* those that have rails */
	VEC(struct kind) kinds;
	VEC(struct rail *) rails;
	VEC(struct fleet_address) addresses;
	compared_links symptomatic; /* the links in scope that have had symptoms */
	uint64_t objected;	    /* the symptoms of those for which "check" warns somewhere */
	bool has_carried;	    /* some link has had RDMA traffic */
	const struct pass *pass;    /* the one being made */
};

struct pass {
	const char *rule; /* the name of its suspects, unless their findings give one */
	void (*make)(struct correlation *corr);
};

static inline double rate_of(const struct compared_link *link, enum counter_signal signal)
{
	return link->loudest[signal] ? link->loudest[signal]->level : 0;
}

static inline bool is_in_pod(const struct compared_link *link)
{
	return netns_is_foreign(&link->history->link.netns);
}

static inline bool is_fault(const struct finding *finding)
{
	return finding->level == HEALTH_WARNING || finding->level == HEALTH_CRITICAL;
}

/* hosts.c: lists the hosts and links, and finds them again. */

void list_hosts(struct correlation *corr);
/* After it is known which hosts are stale. */
void list_links(struct correlation *corr);
struct compared_host *compared_host(const struct correlation *corr, const struct fleet_host *host);
/* NULL for an auxiliary link, and for no history. */
struct compared_link *compared_link(const struct compared_host *host,
				    const struct history *history);

/* rails.c: which hosts and links are compared with each other. */

void find_kinds(struct correlation *corr);
int compare_without_digits(const char *a, const char *b);
/* By name, port and link layer. */
int rail_compare(const struct compared_link *a, const struct compared_link *b);
/* Whether the two have one port and link layer, and names that differ only in numbers. */
bool is_alike(const struct compared_link *a, const struct compared_link *b);

/* symptoms.c: which links suffer, as measured against their rail and their siblings. */

void find_symptoms(struct correlation *corr);
/* Whether a rate is at least `least`, and made of enough events to tell. */
bool level_reaches(const struct compared_link *link, enum counter_signal signal, double least);
bool has_lost_a_connection(const struct compared_link *link);
/* Whether the link's timeouts are more than the stray ones that any large fleet has. */
bool times_out_beyond_doubt(const struct compared_link *link);
/* Whether most of the host's other busy links like it have far less. */
bool is_above_siblings(const struct compared_link *link, enum counter_signal signal);
/* Of these symptoms, the one that says most; NULL if the link has none of them unexplained. */
const struct counter_history *worst_symptom(const struct compared_link *link, uint64_t among);

#endif
