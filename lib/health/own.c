// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/own.h"

/* A state file leaves out traffic that can wrap, which hides no fault. */
static bool may_lack_a_fault(const struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		if (meter->at[i].lost && meter->info[i]->class != CLASS_TRAFFIC)
			return true;
	return false;
}

void own_coverage_take(struct own_coverage *own, const struct sample *sample,
		       const struct sampled_link *link)
{
	size_t uncounted = 0;

	own->was_listed |= link->knows_uncounted;
	vec_for_each(process, &link->processes) {
		own->had_qps = true;
		own->lost |= may_lack_a_fault(&process->meter);
		uncounted += process->uncounted;
	}
	if (uncounted)
		occurrence_add(&own->uncounted, sample->wall_ns, sample->wall_ns);
	if (uncounted > own->most_uncounted)
		own->most_uncounted = uncounted;
}

/* One sharer has passed the filter, so all have if they agree in everything that it asks about. */
bool is_wholly_selected(const struct qp_filter *filter, const struct sampled_process *process)
{
	const struct workload *common = &process->workload;

	if (process->owner.kind != OWNER_SHARED)
		return true;
	return !filter->pid.count && !filter->comm && !filter->kernel_only &&
	       (!filter->job || common->job[0]) && (!filter->pod || common->pod[0]) &&
	       (!filter->user || common->user[0]) && (!filter->cgroup || common->cgroup[0]);
}
