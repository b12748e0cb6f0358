/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Judges a finished sample: what is wrong on which link, and in which process. */
#ifndef HEALTH_H
#define HEALTH_H

#include "health/thresholds.h"
#include "sample/rows.h"

struct finding {
	enum health health;
	const struct sampled_link *link; /* NULL if it concerns the host */
	/* Either a counter that grew, */
	const char *counter;
	const struct tally *tally;
	const char *meaning;
	/* or something else. */
	struct stat_error problem;
	const char *cause, *next; /* may be NULL */
};

/* The gravest first. They point into the sample. */
typedef VEC(struct finding) finding_list;

struct health_check {
	const threshold_list *thresholds;
	bool links_named;      /* so that one that is down is a fault */
	link_list were_active; /* at the start */
	finding_list findings;
	size_t links_down;
};

void health_begin(struct health_check *check, const struct sample *sample);
void health_add_unknown(struct health_check *check, const struct stat_error *err);
void health_judge(struct health_check *check, const struct sample *sample);
/* Sorts the findings and gives the worst. */
enum health health_verdict(struct health_check *check);
/* The process's part of a finding's counter, or NULL if it has none. */
const struct tally *finding_share(const struct finding *finding, const struct row *process);
void health_free(struct health_check *check);

#endif
