/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps each group's account on a link. Private to the sample. */
#ifndef SAMPLE_GROUPS_H
#define SAMPLE_GROUPS_H

#include "sample/sample.h"

/*
 * After the link's counters and their peers were followed. `members` are the counters' QPs. With
 * `inherit`, totals take what the counters already held.
 */
void groups_follow(struct sample *sample, struct sampled_link *link, const struct qp_table *members,
		   bool inherit);
void sampled_group_free(struct sampled_group *group);

#endif
