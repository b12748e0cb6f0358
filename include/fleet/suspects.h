/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a host, a switch or the whole fleet becomes a suspect, and comes by its victims. */
#ifndef FLEET_SUSPECTS_H
#define FLEET_SUSPECTS_H

#include "fleet/correlation.h"

/* What is wrong with one link. */
struct fault {
	struct compared_link *link;
	const char *rule;
	enum health level;
	struct sentence problem;
	const char *cause, *next;
	int64_t time_ns;	    /* when it began; 0 if that is unknown or before the range */
	enum counter_signal signal; /* by which the link stands out, if any */
	double strength;
	bool has_recovered;
	bool is_oddity; /* the link differs, which says nothing of what else it suffers from */
};

typedef VEC(struct fault) fault_list;

/* The link has another value of the rule's fact than `votes` hosts like it. */
struct fault fault_of_difference(struct compared_link *link, const struct rule *rule,
				 struct value usual, size_t votes);
/* Which has the first say on victims: one in scope, then the earliest in the range, or loudest. */
int fault_order(const void *a, const void *b);

/* NULL unless the host is a suspect under that rule. */
struct fleet_suspect *suspect_of(const struct compared_host *host, const char *rule);
/*
 * Makes a host, which may be NULL, a suspect. If it is one under that rule already, that only gains
 * the link and the level, and the result is NULL. The fault's link may be NULL.
 */
struct fleet_suspect *accuse(struct correlation *corr, struct compared_host *host,
			     const struct fault *fault);
/*
 * These two take out of the list the faults, all of one kind, that many hosts share, and accuse
 * what is common to them, which then explains these symptoms. The first accuses a switch for each
 * rail that is bad on many hosts, and on far more than the other rails are. The second accuses the
 * whole fleet if most hosts have the fault.
 */
void accuse_switches(struct correlation *corr, fault_list *faults, uint64_t symptoms);
void accuse_fleet(struct correlation *corr, fault_list *faults, uint64_t symptoms);
bool is_fleet_wide(const struct correlation *corr, size_t hosts);
/* "the board is MT_1, the firmware is 28.39.1002" */
struct phrase common_phrase(const history_list *links);
void add_note(struct correlation *corr, const char *hint, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* "120/s", or "40% of the time" */
struct phrase signal_phrase(enum counter_signal signal, double rate);
struct sentence sentence_of(const char *format, ...) PRINTF_LIKE(1, 2);

/* How a suspect must be related to a link, to explain its symptoms. */
enum relation {
	RELATED_ANYHOW,	 /* the fabric spreads its effect */
	RELATED_AS_PEER, /* by its QPs' peers, or failing those by a job */
	RELATED_BY_RAIL, /* as a peer; if no peer confirms that, a link of its rail must suffer */
	RELATED_SURELY,	 /* by its QPs' peers alone */
	RELATED_LOUDLY,	 /* by rail; if no peer confirms that, timeouts must be beyond doubt */
};

/* How many hosts have some of these symptoms unexplained, that could be the suspect's doing. */
size_t count_victims(const struct correlation *corr, const struct fleet_suspect *suspect,
		     uint64_t symptoms, enum relation relation);
/* Makes them its victims, which explains all of their symptoms in `symptoms | also`. */
void explain(struct correlation *corr, struct fleet_suspect *suspect, uint64_t symptoms,
	     uint64_t also, enum relation relation);
/* A host is the victim of the first suspect that explains something of it. */
void add_victim(struct fleet_suspect *suspect, const struct compared_link *link, uint64_t symptoms);

#endif
