/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps each owner's account on a link. Private to the sample. */
#ifndef SAMPLE_PROCESSES_H
#define SAMPLE_PROCESSES_H

#include "sample/sample.h"

/*
 * After the link's counters were followed. `members` are their QPs. With `inherit`, totals take
 * what the counters already held.
 */
void processes_follow(struct sample *sample, struct sampled_link *link,
		      const struct qp_table *members, bool inherit);
void sampled_process_free(struct sampled_process *process);

#endif
