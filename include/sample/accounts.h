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
/*
 * Notes when the port has faults that none of its QP counters has. Call it in each tick, after both
 * were updated and before the accounts are.
 */
void find_unowned_faults(const struct sample *sample, struct sampled_link *link,
			 enum part_state driver);
/* The QPs that a filter with a peer might select, if their peers were known. */
size_t count_unknown_peers(const struct qp_filter *filter, const struct qp_table *table);
void account_free(struct account *account);

#endif
