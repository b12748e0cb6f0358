// SPDX-License-Identifier: GPL-2.0-or-later
/* Sums a link's QP counters by owner, and finds the QPs that no counter covers. */
#include "kernel/modes.h"
#include "sampler_parts.h"

void sampled_process_free(struct sampled_process *process)
{
	vec_free(&process->sharers);
	vec_free(&process->cntns);
	meter_free(&process->meter);
	free(process->cgroups);
}

static int process_compare(const void *a, const void *b)
{
	const struct sampled_process *left = a, *right = b;
	const int order = owner_compare(&left->owner, &right->owner);

	return order ? order : COMPARE(left->shared_cntn, right->shared_cntn);
}

static struct sampled_process *process_for(struct sampler *sampler, struct sampled_link *link,
					   const struct owner *owner, uint32_t cntn)
{
	struct sampled_process fresh = { .owner = *owner,
					 .shared_cntn = owner->kind == OWNER_SHARED ? cntn : 0 };
	struct sampled_process *process = vec_find(&link->processes, &fresh, process_compare);

	/* Under another name, a pid that returns has been given to another process. */
	if (process && (!process->ended_ns || strcmp(process->owner.name, owner->name) == 0))
		return process;
	if (owner->kind == OWNER_PROCESS)
		fresh.cgroups =
			xstrndup(thread_cgroups(&sampler->host->procs, owner->pid), SIZE_MAX / 2);
	if (process) {
		sampled_process_free(process);
		*process = fresh;
		return process;
	}
	vec_push(&link->processes, fresh);
	vec_sort(&link->processes, process_compare);
	return vec_find(&link->processes, &fresh, process_compare);
}

static void credit_counters(struct sampler *sampler, struct sampled_link *link)
{
	vec_for_each(counter, &link->counters) {
		struct sampled_process *process;

		if (!counter->allowed)
			continue;
		process = process_for(sampler, link, &counter->owner, counter->counter.id);
		vec_push(&process->cntns, counter->counter.id);
		process->qps += counter->counter.lqpns.count;
		process->sharers.count = 0;
		for (size_t i = 0; counter->owner.kind == OWNER_SHARED && i < counter->owners.count;
		     i++)
			vec_push(&process->sharers, counter->owners.at[i]);
	}
}

static void learn_how_to_bind(struct sampler *sampler, struct sampled_link *link)
{
	VEC(const char *) names = { 0 };
	statistic_list statistics;
	struct qp_mode mode;

	link->automatic = !mode_peek(sampler->host, &link->link, &mode) &&
			  mode.mode == RDMA_COUNTER_MODE_AUTO;
	if (link->knows_can_bind)
		return;
	/* Only trying would prove it. Of the known drivers mlx5 alone can; a new one might. */
	if (statistics_ask(sampler->host, &link->link, &statistics)) {
		link->can_bind = sysfs_port_has(&link->link, "hw_counters");
	} else {
		enum counter_family family;

		vec_for_each(statistic, &statistics)
			vec_push(&names, statistic->name);
		family = catalogue_family_of(names.at, names.count);
		link->can_bind = family == FAMILY_MLX5 || family == FAMILY_UNKNOWN;
	}
	link->knows_can_bind = true;
	vec_free(&statistics);
	vec_free(&names);
}

static void credit_uncounted(struct sampler *sampler, struct sampled_link *link)
{
	struct sampled_process *process = NULL;
	id_list held = { 0 };

	vec_for_each(counter, &link->counters)
		vec_for_each(lqpn, &counter->counter.lqpns)
			vec_push(&held, *lqpn);
	vec_sort(&held, id_compare);
	vec_for_each(qp, &link->qps) {
		if (!qp->allowed || qp->owner.kind == OWNER_KERNEL || id_list_has(&held, qp->lqpn))
			continue;
		if (!process || owner_compare(&process->owner, &qp->owner) != 0)
			process = process_for(sampler, link, &qp->owner, 0);
		process->uncounted++;
	}
	if (process)
		learn_how_to_bind(sampler, link);
	vec_free(&held);
}

static int counter_locate(const void *key, const void *item)
{
	return COMPARE(*(const uint32_t *)key, ((const struct sampled_counter *)item)->counter.id);
}

static void sum_counters(struct sampler *sampler, const struct sampled_link *link,
			 struct sampled_process *process)
{
	const struct meter **parts = xcalloc(process->cntns.count, sizeof(const struct meter *));
	size_t count = 0;

	vec_for_each(id, &process->cntns) {
		const struct sampled_counter *counter =
			vec_find(&link->counters, id, counter_locate);

		if (counter)
			parts[count++] = &counter->meter;
	}
	meter_combine(&sampler->host->schemas, &process->meter, parts, count);
	free(parts);
}

void sample_processes(struct sampler *sampler, struct sampled_link *link)
{
	/* Where some counters are unread, it is not known which QPs have none. */
	const bool sees_all =
		!link->oversized.count && !(sampler->filter && sampler->filter->cntn.count);
	size_t kept = 0;

	vec_for_each(process, &link->processes)
		process->cntns.count = process->qps = process->uncounted = 0;
	credit_counters(sampler, link);
	if (sees_all && link->qps.count)
		credit_uncounted(sampler, link);
	vec_for_each(process, &link->processes) {
		if (process->cntns.count || process->uncounted)
			process->ended_ns = 0;
		else if (!process->ended_ns)
			process->ended_ns = sampler->time_ns;
		if (process->ended_ns &&
		    sampler->time_ns - process->ended_ns >= sampler->keep_ended_ns) {
			sampled_process_free(process);
			continue;
		}
		sum_counters(sampler, link, process);
		link->processes.at[kept++] = *process;
	}
	link->processes.count = kept;
}
