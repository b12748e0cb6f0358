/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Charges a link's QP counters to processes, jobs and other groups. Private to the sample. */
#ifndef SAMPLE_ACCOUNTS_H
#define SAMPLE_ACCOUNTS_H

#include "sample/sample.h"

/*
 * Call it after the link's counters and their peers were updated. `members` are the counters' QPs.
 * With `inherit`, totals take what the counters already held.
 */
void accounts_update(struct sample *sample, struct sampled_link *link,
		     const struct qp_table *members, bool inherit);
void account_free(struct account *account);

#endif
