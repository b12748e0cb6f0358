/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Judges a look: what is wrong on which link, and in which process. */
#ifndef HEALTH_H
#define HEALTH_H

#include "health/finding.h"

/* What the rules need of each link. */
#define PARTS_OF_HEALTH                                                   \
	(PARTS_OF_LINK | PART_BIT(PART_SPEED) | PART_BIT(PART_IDENTITY) | \
	 PART_BIT(PART_SETTINGS) | PART_BIT(PART_COUNTERS) | PART_BIT(PART_PCIE))

/* After the first tick: whether every threshold names something. If not, there are findings. */
bool health_accepts_thresholds(struct health_check *check);
/* Applies every rule, after look_take() has seen the sample's last tick. */
void health_judge(struct health_check *check, const struct sample *sample);
/* Adds a finding that is about the check itself. */
void health_add(struct health_check *check, const char *rule, enum health health,
		const struct stat_error *err);
/* Sorts the findings, the gravest first, and gives the worst. */
enum health health_verdict(struct health_check *check);
void health_free(struct health_check *check);

#endif
