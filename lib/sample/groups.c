// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/groups.h"

#include "sample/ledger.h"

void sampled_group_free(struct sampled_group *group)
{
	vec_free(&group->members);
	vec_free(&group->cntns);
	vec_free(&group->shared_cntns);
	vec_free(&group->open_cntns);
	meter_free(&group->meter);
}

/* Finds the group's account, or opens it. That may move the others. */
static struct sampled_group *account_for(struct sample *sample, struct sampled_link *link,
					 const struct group *key)
{
	struct sampled_group *group = vec_find(&link->groups, key, group_compare);
	size_t place = link->groups.count;

	if (group)
		return group;
	vec_push(&link->groups, (struct sampled_group){ 0 });
	for (; place && group_compare(&link->groups.at[place - 1], key) > 0; place--)
		link->groups.at[place] = link->groups.at[place - 1];
	link->groups.at[place] = (struct sampled_group){ *key, ++sample->serials };
	return &link->groups.at[place];
}

/* An account that has ended keeps its last members, so the first of a tick replaces them. */
static void add_member(struct sampled_group *group, const struct owner *owner)
{
	if (!group->has_new_members)
		group->members.count = 0;
	group->has_new_members = true;
	vec_push(&group->members, *owner);
}

struct group group_of_counter(enum grouping by, const struct sampled_counter *counter)
{
	if (by != BY_PEER)
		return group_of_owner(by, &counter->owner, &counter->workload);
	return counter->has_several_peers ? (struct group){ by, GROUP_SHARED }
					  : group_of_peer(&counter->peer);
}

static struct group group_of_thread(enum grouping by, const struct thread *thread)
{
	const struct workload workload = thread_workload(thread);

	return group_of_owner(by, &thread->owner, &workload);
}

static struct group group_of_qp(enum grouping by, const struct qp_table *table,
				const struct owned_qp *qp)
{
	return by == BY_PEER ? group_of_peer(qp_table_peer(table, qp))
			     : group_of_thread(by, &table->threads.at[qp->thread]);
}

/* Whether the two are sure to be in one group, which saves finding that out again. */
static bool are_alike(enum grouping by, const struct owned_qp *a, const struct owned_qp *b)
{
	return a && a->thread == b->thread && (by != BY_PEER || a->peer == b->peer);
}

static void credit(struct sample *sample, struct sampled_link *link, enum grouping by,
		   const struct sampled_counter *counter)
{
	const struct group key = group_of_counter(by, counter);
	struct sampled_group *group = account_for(sample, link, &key);

	vec_push(&group->cntns, counter->counter.id);
	group->qps += counter->counter.lqpns.count;
	vec_for_each(owner, &counter->owners)
		add_member(group, owner);
}

static void credit_uncounted(struct sample *sample, struct sampled_link *link, enum grouping by,
			     const qp_refs *uncounted)
{
	struct sampled_group *group = NULL;
	const struct owned_qp *last = NULL;

	vec_for_each(qp, uncounted) {
		if (!group || !are_alike(by, last, *qp)) {
			const struct group key = group_of_qp(by, &link->qps, *qp);

			group = account_for(sample, link, &key);
			add_member(group, &link->qps.threads.at[(*qp)->thread].owner);
		}
		last = *qp;
		group->uncounted++;
	}
}

/* A counter of no single group leaves each that has a part in it without a whole count. */
static void credit_sharers(struct sample *sample, struct sampled_link *link, enum grouping by,
			   const struct sampled_counter *counter, const struct qp_table *members)
{
	const struct group charged = group_of_counter(by, counter);
	struct sampled_group *group = NULL;
	const struct owned_qp *last = NULL;

	if (charged.kind < GROUP_SHARED)
		return;
	vec_for_each(lqpn, &counter->counter.lqpns) {
		const struct owned_qp *qp = qp_table_find(members, *lqpn);

		if (!qp || !is_selected(sample->filter, members, qp))
			continue;
		if (!are_alike(by, last, qp)) {
			const struct group key = group_of_qp(by, members, qp);

			group = group_compare(&key, &charged) != 0 ? account_for(sample, link, &key)
								   : NULL;
			if (group) {
				add_member(group, &members->threads.at[qp->thread].owner);
				vec_push(&group->shared_cntns, counter->counter.id);
			}
		}
		last = qp;
		if (group)
			group->shared++;
	}
}

/* An owner that came and went between two readings shows only in its kept counter. */
static void doubt_kept_owners(struct sampled_link *link, enum grouping by,
			      const struct qp_table *members)
{
	vec_for_each(kept, &members->kept) {
		const struct sampled_counter *counter = link_counter(link, kept->cntn);
		struct sampled_group *group;
		struct group key;

		if (!counter || counter->owner.kind != OWNER_SHARED ||
		    !meter_has_grown(&counter->meter))
			continue;
		key = group_of_thread(by, &members->threads.at[kept->thread]);
		group = vec_find(&link->groups, &key, group_compare);
		if (group && !id_list_has(&group->cntns, kept->cntn))
			group->lost = true;
	}
}

/* Looks at what became of the counters that could still grow at the last reading. */
static void follow_open_counters(const struct sample *sample, const struct sampled_link *link,
				 struct sampled_group *group)
{
	vec_for_each(id, &group->open_cntns) {
		const struct sampled_counter *counter = link_counter(link, *id);

		group->lost |=
			!counter || counter_has_ended(sample, link, *id) ||
			(!id_list_has(&group->cntns, *id) && meter_has_grown(&counter->meter));
	}
	if (group->cntns.count || group->uncounted || group->shared)
		group->is_final = !group->uncounted;
	group->open_cntns.count = 0;
	vec_for_each(id, &group->cntns)
		if (!counter_is_final(link_counter(link, *id)))
			vec_push(&group->open_cntns, *id);
	vec_unique(&group->shared_cntns, id_compare);
	vec_for_each(id, &group->shared_cntns) {
		group->lost |= meter_has_grown(&link_counter(link, *id)->meter);
		vec_push(&group->open_cntns, *id);
	}
	group->is_final &= !group->open_cntns.count;
}

void groups_follow(struct sample *sample, struct sampled_link *link, const struct qp_table *members,
		   bool inherit)
{
	qp_refs uncounted = uncounted_qps(sample, link);
	size_t kept = 0;

	vec_for_each(group, &link->groups) {
		group->cntns.count = group->qps = group->uncounted = 0;
		group->shared_cntns.count = group->shared = 0;
		group->has_new_members = false;
	}
	for (enum grouping by = BY_JOB; by < GROUPING_END; by++) {
		if (!(sample->groupings & GROUPING_BIT(by)))
			continue;
		vec_for_each(counter, &link->counters)
			if (counter->allowed)
				credit(sample, link, by, counter);
		credit_uncounted(sample, link, by, &uncounted);
		vec_for_each(counter, &link->counters)
			if (counter->allowed)
				credit_sharers(sample, link, by, counter, members);
		if (by != BY_PEER)
			doubt_kept_owners(link, by, members);
	}
	vec_free(&uncounted);
	vec_for_each(group, &link->groups) {
		vec_unique(&group->members, owner_compare);
		follow_open_counters(sample, link, group);
		sum_counters(link, &group->cntns, &group->meter, group->is_final, inherit);
		group->lost |= group->uncounted || link->missed_a_counter;
		if (group->lost)
			meter_mark_lost(&group->meter);
		group->lost &= !group->meter.schema;
		if (account_stays(sample, group->cntns.count,
				  group->qps + group->uncounted + group->shared, &group->ended_ns))
			link->groups.at[kept++] = *group;
		else
			sampled_group_free(group);
	}
	link->groups.count = kept;
}
