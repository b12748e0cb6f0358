// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/run_own.h"

#include "kernel/follow_state.h"

/* Every QP is without a counter until it is connected. One that stays so makes a share incomplete.
 */
#define UNCOUNTED_GRACE_NS NS_PER_S

/* A follower has noted the ancestors of a process that is gone by now. */
static bool lineage_recall(uint32_t dev, const struct owner *process, id_list *ancestors)
{
	follow_states ledgers = follow_states_read(dev, true);

	vec_for_each(ledger, &ledgers)
		vec_for_each(entry, &ledger->entries)
			vec_for_each(owner, &entry->owners)
				if (!ancestors->count && owner->ancestors.count &&
				    owner_compare(&owner->thread.owner, process) == 0) {
					vec_free(ancestors);
					vec_copy(ancestors, &owner->ancestors);
				}
	follow_states_free(&ledgers);
	return ancestors->count;
}

static enum kinship kinship_of(struct run_own *own, const struct sampled_link *link,
			       const struct owner *owner)
{
	const struct known_kin *known = vec_find(&own->kin, owner, owner_compare);
	enum kinship kinship = KIN_UNKNOWN;
	id_list ancestors = { 0 };

	if (known)
		return known->kinship;
	if (owner->kind == OWNER_KERNEL || (owner->start && owner->start < own->family.since))
		return KIN_STRANGER;
	if (owner->kind == OWNER_PROCESS && (lineage_read(owner, &ancestors) ||
					     lineage_recall(link->link.dev, owner, &ancestors))) {
		kinship =
			process_tree_has(&own->family, owner, &ancestors) ? KIN_OWN : KIN_STRANGER;
		vec_push(&own->kin, (struct known_kin){ *owner, kinship });
		vec_sort(&own->kin, owner_compare);
	}
	vec_free(&ancestors);
	return kinship;
}

/* KIN_UNKNOWN also if the counter is partly the command's. */
static enum kinship kinship_of_counter(struct run_own *own, const struct sampled_link *link,
				       const struct sampled_counter *counter)
{
	const struct qp_counter *kernels = &counter->counter;
	unsigned int seen = 0;

	vec_for_each(owner, &counter->owners)
		seen |= 1U << kinship_of(own, link, owner);
	vec_for_each(owner, &counter->former_owners)
		seen |= 1U << kinship_of(own, link, owner);
	if (seen == 1U << KIN_STRANGER)
		return KIN_STRANGER;
	/* Auto mode by type alone may have put anyone's QP on it between two readings. */
	return seen == 1U << KIN_OWN && !(kernels->automatic && !kernels->creator.tid)
		       ? KIN_OWN
		       : KIN_UNKNOWN;
}

/* One that has changed hands has a new serial. */
static bool lasts(const struct sampled_link *link, const struct open_counter *open)
{
	vec_for_each(counter, &link->counters)
		if (counter->serial == open->serial ||
		    (open->kept && counter->counter.kept == open->kept))
			return true;
	return false;
}

static void take_counters(struct run_own *own, const struct sampled_link *link,
			  struct own_share *share, struct own_history *history)
{
	VEC(const struct meter *) meters = { 0 };

	vec_for_each(open, &history->open)
		share->is_incomplete |= !lasts(link, open);
	history->open.count = 0;
	vec_for_each(counter, &link->counters) {
		const enum kinship kinship = kinship_of_counter(own, link, counter);

		share->is_incomplete |= kinship == KIN_UNKNOWN && meter_has_grown(&counter->meter);
		if (kinship != KIN_OWN)
			continue;
		vec_push(&meters, &counter->meter);
		if (!counter_is_final(counter))
			vec_push(&history->open,
				 (struct open_counter){ counter->serial, counter->counter.kept });
	}
	if (meters.count)
		meter_combine(&share->meter, meters.at, meters.count, false);
	vec_free(&meters);
}

static void take_uncounted(struct run_own *own, const struct sampled_link *link,
			   struct own_share *share, struct own_history *history)
{
	bool has_uncounted = false;

	vec_for_each(process, &link->processes)
		has_uncounted |=
			process->uncounted && kinship_of(own, link, &process->owner) == KIN_OWN;
	if (!has_uncounted)
		history->uncounted_ns = 0;
	else if (!history->uncounted_ns)
		history->uncounted_ns = history->read_ns;
	else if (history->read_ns - history->uncounted_ns >= UNCOUNTED_GRACE_NS)
		share->is_incomplete = true;
}

static size_t place_of(struct run_own *own, const struct sampled_link *link)
{
	for (size_t i = 0; i < own->shares.links.count; i++)
		if (own->shares.links.at[i].link == link->serial)
			return i;
	vec_push(&own->shares.links, (struct own_share){ .link = link->serial });
	vec_push(&own->histories, (struct own_history){ 0 });
	return own->histories.count - 1;
}

void run_own_take(struct run_own *own, const struct sample *sample)
{
	vec_for_each(each, &sample->links) {
		const struct sampled_link *link = *each;
		const struct part_status *status = &link->status[PART_COUNTERS];
		const size_t place = place_of(own, link);
		struct own_history *history = &own->histories.at[place];
		struct own_share *share = &own->shares.links.at[place];

		history->is_behind = status->state != PART_READ || link->presence != LINK_PRESENT;
		if (status->read_ns == history->read_ns)
			continue;
		history->read_ns = status->read_ns;
		take_counters(own, link, share, history);
		take_uncounted(own, link, share, history);
	}
}

unsigned int run_own_parts(const struct run_own *own)
{
	vec_for_each(share, &own->shares.links)
		if (share->meter.schema)
			return PART_BIT(PART_COUNTERS) | PART_BIT(PART_QPS);
	return PART_BIT(PART_COUNTERS);
}

void run_own_finish(struct run_own *own, int64_t elapsed_ns)
{
	for (size_t i = 0; i < own->shares.links.count; i++) {
		struct own_share *share = &own->shares.links.at[i];

		share->is_incomplete |= own->histories.at[i].is_behind;
		meter_since_start(&share->meter);
		for (size_t each = 0; each < meter_count(&share->meter); each++) {
			struct tally *tally = &share->meter.at[each];

			share->is_incomplete |= tally->lost;
			tally->rate = (double)tally->delta / ns_to_seconds(elapsed_ns);
		}
	}
}

void run_own_free(struct run_own *own)
{
	vec_for_each(share, &own->shares.links)
		meter_free(&share->meter);
	vec_for_each(history, &own->histories)
		vec_free(&history->open);
	vec_free(&own->shares.links);
	vec_free(&own->histories);
	vec_free(&own->kin);
}
