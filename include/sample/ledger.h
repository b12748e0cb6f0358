/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the accounts of processes and of groups have in common. Private to the sample. */
#ifndef SAMPLE_LEDGER_H
#define SAMPLE_LEDGER_H

#include "sample/sample.h"

typedef VEC(const struct owned_qp *) qp_refs;

/* Whether the counter that had this id at the last reading is gone. Another may have it now. */
bool counter_has_ended(const struct sample *sample, const struct sampled_link *link, uint32_t id);
static inline bool is_selected(const struct qp_filter *filter, const struct qp_table *table,
			       const struct owned_qp *qp)
{
	return !filter ||
	       qp_filter_passes(filter, qp->lqpn, qp->type, &table->threads.at[qp->thread]);
}

/* The QPs of `link->qps` that are selected and have no counter. The caller frees the list. */
qp_refs uncounted_qps(const struct sample *sample, const struct sampled_link *link);

/* Makes this tick's deltas those of the counters. With none, `is_final` says that they are 0. */
void sum_counters(const struct sampled_link *link, const id_list *cntns, struct meter *meter,
		  bool is_final, bool inherit);
/* Sets or clears `ended_ns`. Returns whether the account is to stay in the sample. */
bool account_stays(const struct sample *sample, size_t counters, size_t qps, int64_t *ended_ns);

#endif
