// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/processes.h"

#include "sample/ledger.h"

void sampled_process_free(struct sampled_process *process)
{
	vec_free(&process->sharers);
	vec_free(&process->cntns);
	vec_free(&process->peers);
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
						      .workload = counter->workload,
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

/* An account that has ended keeps its last peers, so the first QP of a tick replaces them. */
static void add_peer(struct sampled_process *process, const struct qp_table *table,
		     const struct owned_qp *qp)
{
	const struct peer *peer = qp ? qp_table_peer(table, qp) : NULL;

	if (!peer || !peer->text[0])
		return;
	if (!process->has_new_peers)
		process->peers.count = 0;
	process->has_new_peers = true;
	if (!process->peers.count || strcmp(vec_last(&process->peers)->text, peer->text) != 0)
		vec_push(&process->peers, *peer);
}

static void credit(struct sample *sample, struct sampled_link *link,
		   const struct sampled_counter *counter, const struct qp_table *members)
{
	const struct sampled_process key = { .owner = counter->owner,
					     .workload = counter->workload };
	struct sampled_process *process = counter->owner.kind == OWNER_SHARED
						  ? shared_account(sample, link, counter)
						  : account_for(sample, link, key);

	vec_push(&process->cntns, counter->counter.id);
	process->qps += counter->counter.lqpns.count;
	process->is_final =
		counter_is_final(counter) && (process->is_final || process->cntns.count == 1);
	for (size_t i = 0; members->peers.count && i < counter->counter.lqpns.count; i++)
		add_peer(process, members, qp_table_find(members, counter->counter.lqpns.at[i]));
}

static void credit_uncounted(struct sample *sample, struct sampled_link *link)
{
	qp_refs uncounted = uncounted_qps(sample, link);
	struct sampled_process *process = NULL;
	const struct thread *last = NULL;

	vec_for_each(qp, &uncounted) {
		const struct thread *thread = &link->qps.threads.at[(*qp)->thread];

		if (!process || thread != last)
			process = account_for(
				sample, link,
				(struct sampled_process){ .owner = thread->owner,
							  .workload = thread_workload(thread) });
		last = thread;
		process->uncounted++;
		process->is_final = false;
		add_peer(process, &link->qps, *qp);
	}
	vec_free(&uncounted);
}

void processes_follow(struct sample *sample, struct sampled_link *link,
		      const struct qp_table *members, bool inherit)
{
	size_t kept = 0;

	vec_for_each(process, &link->processes) {
		process->cntns.count = process->qps = process->uncounted = 0;
		process->has_new_peers = false;
	}
	vec_for_each(counter, &link->counters)
		if (counter->allowed)
			credit(sample, link, counter, members);
	credit_uncounted(sample, link);
	vec_for_each(process, &link->processes) {
		if (process->has_new_peers)
			vec_unique(&process->peers, peer_order);
		else if (process->qps || process->uncounted)
			process->peers.count = 0;
		sum_counters(link, &process->cntns, &process->meter, process->is_final, inherit);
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
		if (account_stays(sample, process->cntns.count, process->qps + process->uncounted,
				  &process->ended_ns))
			link->processes.at[kept++] = *process;
		else
			sampled_process_free(process);
	}
	link->processes.count = kept;
}
