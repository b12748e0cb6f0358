// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/kept.h"

bool kept_any_split(const follow_states *states)
{
	return vec_any(state, states, vec_any(entry, &state->entries, entry->parent));
}

bool entry_lists_qps_of(const struct kept_entry *entry, const struct qp_counter *counter)
{
	return entry->port == counter->port && !counter->automatic &&
	       (entry->cntn == counter->id || entry->cntn == CNTN_NEW) &&
	       vec_any(lqpn, &counter->lqpns, id_list_has(&entry->lqpns, *lqpn));
}

/* The kernel's QPs cannot share a counter with an anchor, so their counter is known by them. */
static bool follows_kernel_qps_on(const follow_states *states, const struct qp_counter *counter)
{
	return vec_any(state, states,
		       !state->is_temporary &&
			       vec_any(entry, &state->entries, entry_lists_qps_of(entry, counter)));
}

static const struct kept_entry *entry_of(const follow_states *states,
					 const struct qp_counter *counter)
{
	vec_for_each(state, states)
		vec_for_each(entry, &state->entries)
			if (entry->port == counter->port &&
			    (entry->cntn == counter->id || entry->cntn == CNTN_NEW) &&
			    id_list_has(&counter->lqpns, entry->anchor))
				return entry;
	return NULL;
}

static void add_value(struct values *values, const char *name, uint64_t value)
{
	const size_t at = values->schema ? schema_find(values->schema, name) : 0;

	if (at < values_count(values))
		values->value[at] += value;
}

static void add_to_parent(counter_list *counters, uint64_t kept, const struct qp_counter *split)
{
	vec_for_each(parent, counters) {
		if (parent->kept != kept)
			continue;
		for (size_t i = 0; i < values_count(&split->values); i++)
			add_value(&parent->values, split->values.schema->name[i].text,
				  split->values.value[i]);
		vec_for_each(lqpn, &split->lqpns)
			vec_push(&parent->lqpns, *lqpn);
		vec_unique(&parent->lqpns, id_compare);
	}
}

/* A listed counter's entry, or NULL if it has no anchor. */
struct match {
	const struct kept_entry *entry;
	bool is_withdrawn; /* while the list was read */
};

static bool is_shown(const struct qp_counter *counter, struct match found)
{
	if (!found.entry)
		return true;
	if (found.entry->parent)
		return false;
	/* Without its QPs a counter that sums them reads 0, whatever they saw. */
	return counter->lqpns.count || (!found.is_withdrawn && !sums_present_qps(counter));
}

void kept_mark_counters(const follow_states *before, const follow_states *after,
			counter_list *counters)
{
	struct match *found = xcalloc(counters->count, sizeof(*found));

	for (size_t i = 0; i < counters->count; i++) {
		struct qp_counter *counter = &counters->at[i];
		const struct kept_entry *entry = entry_of(after, counter);

		found[i] = (struct match){ entry ? entry : entry_of(before, counter), !entry };
		if (found[i].entry)
			vec_keep(lqpn, &counter->lqpns, *lqpn != found[i].entry->anchor);
		counter->is_followed = entry || follows_kernel_qps_on(after, counter);
		if (!entry || entry->parent)
			continue;
		counter->kept = entry->kept;
		counter->is_partial = entry->is_partial;
		counter->owner_moved = entry->owner_moved;
		vec_for_each(carried, &entry->carried)
			add_value(&counter->values, carried->name, carried->value);
	}
	for (size_t i = 0; i < counters->count; i++) {
		struct qp_counter *split = &counters->at[i];

		if (!found[i].entry || !found[i].entry->parent)
			continue;
		if (found[i].is_withdrawn || found[i].entry->is_spent)
			values_free(&split->values);
		add_to_parent(counters, found[i].entry->parent, split);
	}
	vec_drop(counter, counters, !is_shown(counter, found[counter - counters->at]),
		 qp_counter_free(counter));
	free(found);
}

/* An anchor exists for a moment before it is published, and then only its creator gives it away. */
void kept_hide_anchors(const follow_states *states, uint64_t pid_ns, qp_list *qps)
{
	vec_for_each(state, states) {
		const uint32_t tid = state->pid_ns == pid_ns ? state->tid : 0;
		id_list anchors = { 0 };

		vec_for_each(entry, &state->entries)
			if (entry->anchor)
				vec_push(&anchors, entry->anchor);
		vec_sort(&anchors, id_compare);
		vec_keep(qp, qps, tid ? qp->creator.tid != tid : !id_list_has(&anchors, qp->lqpn));
		vec_free(&anchors);
	}
}

/* In another pid namespace the owners' pids would name the wrong processes. */
static const struct kept_entry *entry_with_owners(const follow_states *states, uint64_t pid_ns,
						  uint64_t kept)
{
	vec_for_each(state, states)
		vec_for_each(entry, &state->entries)
			if (kept && entry->kept == kept && state->pid_ns == pid_ns)
				return entry;
	return NULL;
}

void kept_add_owners(const follow_states *states, uint64_t pid_ns, const counter_list *counters,
		     struct qp_table *table)
{
	vec_for_each(counter, counters) {
		const struct kept_entry *entry = entry_with_owners(states, pid_ns, counter->kept);

		if (!entry)
			continue;
		vec_for_each(failed, &entry->failed)
			vec_push(&table->failed,
				 (struct failed_qp){ counter->id, failed->lqpn, failed->peer });
		vec_for_each(owner, &entry->owners)
			qp_table_keep(table, counter->id, &owner->thread);
	}
}

/* A follower's file holds neither the numbers, the types nor the peers of QPs. */
bool kept_is_selected(const follow_states *states, uint64_t pid_ns, uint64_t kept,
		      const struct qp_filter *filter)
{
	const struct kept_entry *entry = entry_with_owners(states, pid_ns, kept);

	return entry && !filter->lqpn.count && !filter->types.count && !filter->peer &&
	       vec_any(owner, &entry->owners, qp_filter_passes(filter, 0, 0, &owner->thread));
}
