/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A check and its findings. The rules read the one, and add to the other. */
#ifndef FINDING_H
#define FINDING_H

#include "health/look.h"

#define OTHER_NAMESPACES_UNSEEN "devices in other network namespaces were not checked"

struct finding {
	enum health health; /* HEALTH_OK for a note */
	const char *rule;
	const struct link_history *link; /* NULL if it concerns the host */
	/* Either a counter that grew, */
	const struct growth *growth;
	const char *meaning;
	bool is_of_qps;		  /* QP counters have that counter too */
	bool could_be_attributed; /* QP counters would have told whose the growth is */
	/* or something else. */
	struct stat_error problem;
	const char *cause, *next; /* may be NULL */
	enum counter_suspect suspect;
	int64_t from_ns, to_ns; /* since 1970; 0 if it has no time of its own */
};

struct health_check {
	/* Set these and the head of `look`, and leave the rest 0. */
	bool links_named;			 /* so that one that is down is a fault */
	uint64_t expected_links, expected_speed; /* each 0 if there is no such expectation */
	int64_t from_ns, to_ns;			 /* the range to be covered; likewise */
	struct look look;

	const struct sample *sample;  /* after its last tick */
	VEC(struct finding) findings; /* they point into the look */

	/* private */
	const char *rule; /* the one being applied */
};

/* Adds a finding of the rule being applied. The result is good until the next is added. */
struct finding *finding_add(struct health_check *check, const struct link_history *link,
			    enum health health, const char *format, ...) PRINTF_LIKE(4, 5);
struct finding *finding_add_error(struct health_check *check, const struct link_history *link,
				  enum health health, const struct stat_error *err);

static inline void finding_date(struct finding *finding, const struct occurrence *when)
{
	finding->from_ns = when->from_ns;
	finding->to_ns = when->to_ns;
}

/* "400 Gb/s" or "2.5 Gb/s" */
struct phrase speed_phrase(uint64_t bits_per_second);

#endif
