// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/processes.h"

void sampled_process_free(struct sampled_process *process)
{
	vec_free(&process->sharers);
	vec_free(&process->cntns);
	meter_free(&process->meter);
}

static int workload_compare(const struct workload *a, const struct workload *b)
{
	return memcmp(a, b, sizeof(*a));
}

static int process_compare(const void *a, const void *b)
{
	const struct sampled_process *left = a, *right = b;
	int order = owner_compare(&left->owner, &right->owner);

	if (!order)
		order = COMPARE(left->shared_cntn, right->shared_cntn);
	if (!order)
		order = COMPARE(left->shared_serial, right->shared_serial);
	return order ? order : workload_compare(&left->workload, &right->workload);
}

/* Whether nothing that a user sees tells the two apart. */
static bool look_alike(const struct sampled_process *a, const struct sampled_process *b)
{
	return a->owner.kind == b->owner.kind && a->owner.pid == b->owner.pid &&
	       a->shared_cntn == b->shared_cntn && strcmp(a->owner.name, b->owner.name) == 0 &&
	       workload_compare(&a->workload, &b->workload) == 0;
}

/* Finds the account that `key` describes, or opens it. That may move the others. */
static struct sampled_process *account_for(struct sample *sample, struct sampled_link *link,
					   struct sampled_process key)
{
	struct sampled_process *process = vec_find(&link->processes, &key, process_compare);

	if (process)
		return process;
	key.serial = ++sample->serials;
	vec_for_each(other, &link->processes)
		if (look_alike(other, &key) && other->generation >= key.generation)
			key.generation = other->generation + 1;
	vec_push(&link->processes, key);
	vec_sort(&link->processes, process_compare);
	return vec_find(&link->processes, &key, process_compare);
}

static struct sampled_process *shared_account(struct sample *sample, struct sampled_link *link,
					      const struct sampled_counter *counter)
{
	struct sampled_process *process =
		account_for(sample, link,
			    (struct sampled_process){ .owner.kind = OWNER_SHARED,
						      .shared_cntn = counter->counter.id,
						      .shared_serial = counter->serial });

	process->sharers.count = 0;
	vec_for_each(owner, &counter->owners)
		vec_push(&process->sharers, *owner);
	for (size_t i = 0; !counter->meter.quiet && i < counter->former_owners.count; i++)
		vec_push(&process->sharers, counter->former_owners.at[i]);
	vec_unique(&process->sharers, owner_compare);
	return process;
}

static void credit(struct sample *sample, struct sampled_link *link,
		   const struct sampled_counter *counter)
{
	const struct sampled_process key = { .owner = counter->owner,
					     .workload = counter->workload };
	struct sampled_process *process = counter->owner.kind == OWNER_SHARED
						  ? shared_account(sample, link, counter)
						  : account_for(sample, link, key);

	vec_push(&process->cntns, counter->counter.id);
	process->qps += counter->counter.lqpns.count;
}

static void credit_uncounted(struct sample *sample, struct sampled_link *link)
{
	struct sampled_process *process = NULL;
	uint32_t last_thread = 0;
	id_list held = { 0 };

	vec_for_each(counter, &link->counters)
		vec_for_each(lqpn, &counter->counter.lqpns)
			vec_push(&held, *lqpn);
	vec_sort(&held, id_compare);
	vec_for_each(qp, &link->qps.qps) {
		const struct thread *thread = &link->qps.threads.at[qp->thread];

		if (thread->owner.kind == OWNER_KERNEL || id_list_has(&held, qp->lqpn) ||
		    (sample->filter &&
		     !qp_filter_passes(sample->filter, qp->lqpn, qp->type, thread)))
			continue;
		if (!process || qp->thread != last_thread)
			process = account_for(
				sample, link,
				(struct sampled_process){ .owner = thread->owner,
							  .workload = thread_workload(thread) });
		last_thread = qp->thread;
		process->uncounted++;
	}
	vec_free(&held);
}

static int counter_locate(const void *id, const void *counter)
{
	return COMPARE(*(const uint32_t *)id,
		       ((const struct sampled_counter *)counter)->counter.id);
}

static void sum_counters(const struct sampled_link *link, struct sampled_process *process,
			 bool inherit)
{
	const struct meter **parts = xcalloc(process->cntns.count, sizeof(const struct meter *));
	size_t count = 0;

	vec_for_each(id, &process->cntns) {
		const struct sampled_counter *counter =
			vec_find(&link->counters, id, counter_locate);

		if (counter)
			parts[count++] = &counter->meter;
	}
	meter_combine(&process->meter, parts, count, inherit);
	free(parts);
}

void processes_follow(struct sample *sample, struct sampled_link *link, bool inherit)
{
	size_t kept = 0;

	vec_for_each(process, &link->processes)
		process->cntns.count = process->qps = process->uncounted = 0;
	vec_for_each(counter, &link->counters)
		if (counter->allowed)
			credit(sample, link, counter);
	if (link->knows_uncounted)
		credit_uncounted(sample, link);
	vec_for_each(process, &link->processes) {
		sum_counters(link, process, inherit);
		process->lost |= process->uncounted || link->missed_a_counter;
		/* Some of what a shared account got may be missing from its sharers' own. */
		if (process->cntns.count && !process->meter.quiet)
			vec_for_each(sharer, &process->sharers)
				vec_push(&link->undercounted, *sharer);
	}
	vec_unique(&link->undercounted, owner_compare);
	vec_for_each(process, &link->processes) {
		process->lost |=
			vec_find(&link->undercounted, &process->owner, owner_compare) != NULL;
		if (process->lost)
			meter_mark_lost(&process->meter);
		process->lost &= !process->meter.schema;
		if (process->cntns.count || process->uncounted)
			process->ended_ns = 0;
		else if (!process->ended_ns)
			process->ended_ns = sample->time_ns;
		if (process->ended_ns &&
		    sample->time_ns - process->ended_ns >= sample->keep_ended_ns)
			sampled_process_free(process);
		else
			link->processes.at[kept++] = *process;
	}
	link->processes.count = kept;
}
