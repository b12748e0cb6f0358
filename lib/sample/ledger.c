// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/ledger.h"

static int counter_locate(const void *id, const void *counter)
{
	return COMPARE(*(const uint32_t *)id,
		       ((const struct sampled_counter *)counter)->counter.id);
}

const struct sampled_counter *link_counter(const struct sampled_link *link, uint32_t id)
{
	return vec_find(&link->counters, &id, counter_locate);
}

bool filter_names_kernel_qps(const struct qp_filter *filter)
{
	return filter && (filter->kernel_only || filter->comm);
}

bool counter_has_ended(const struct sample *sample, const struct sampled_link *link, uint32_t id)
{
	const struct id_use *use = vec_find(&link->id_uses, &id, id_compare);

	return use && use->ended_ns == sample->time_ns;
}

/* Each port's management QPs, SMI and GSI, interest only those who name their module. */
static bool is_of_interest(const struct qp_filter *filter, const struct owned_qp *qp,
			   const struct thread *thread)
{
	return thread->owner.kind != OWNER_KERNEL ||
	       (filter_names_kernel_qps(filter) && (filter->comm || qp->type >= QP_TYPE_RC));
}

qp_refs uncounted_qps(const struct sample *sample, const struct sampled_link *link)
{
	const struct qp_filter *filter = sample->filter;
	qp_refs uncounted = { 0 };
	id_list held = { 0 };

	if (!link->knows_uncounted)
		return uncounted;
	vec_for_each(counter, &link->counters)
		vec_for_each(lqpn, &counter->counter.lqpns)
			vec_push(&held, *lqpn);
	vec_sort(&held, id_compare);
	vec_for_each(qp, &link->qps.qps) {
		const struct thread *thread = &link->qps.threads.at[qp->thread];

		if (is_of_interest(filter, qp, thread) && !id_list_has(&held, qp->lqpn) &&
		    !id_list_has(&link->followed_qps, qp->lqpn) &&
		    is_selected(filter, &link->qps, qp))
			vec_push(&uncounted, qp);
	}
	vec_free(&held);
	return uncounted;
}

void sum_counters(const struct sampled_link *link, const id_list *cntns, struct meter *meter,
		  bool is_final, bool inherit)
{
	const struct meter **parts = xcalloc(cntns->count, sizeof(const struct meter *));
	size_t count = 0;

	vec_for_each(id, cntns) {
		const struct sampled_counter *counter = link_counter(link, *id);

		if (counter)
			parts[count++] = &counter->meter;
	}
	if (count || !is_final)
		meter_combine(meter, parts, count, inherit);
	else
		meter_stand_still(meter);
	free(parts);
}

bool account_stays(const struct sample *sample, size_t counters, size_t qps, int64_t *ended_ns)
{
	if (qps)
		*ended_ns = 0;
	else if (!*ended_ns)
		*ended_ns = sample->time_ns;
	return qps || counters || sample->time_ns - *ended_ns < sample->keep_ended_ns;
}
