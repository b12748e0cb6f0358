// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/history.h"

#include <sys/param.h>

bool history_is_for_jobs(const struct history *link)
{
	if (value_is_set(link->facts[FACT_IS_REPRESENTOR]))
		return link->port_is_named;
	return link->link.named || !value_is_set(link->facts[FACT_IS_MANAGEMENT]);
}

bool history_is_usable(const struct history *link)
{
	return link->has_state && history_is_active(link) && history_is_for_jobs(link);
}

bool history_lacks_member(const struct history *link)
{
	return value_is_known(link->facts[FACT_BOND_UP]) &&
	       link->facts[FACT_BOND_UP].number <
		       MAX(link->facts[FACT_BOND_SIZE].number, link->best[FACT_BOND_SIZE].number);
}

bool history_is_excused(const struct history *link, unsigned int excuses)
{
	return ((excuses & EXCUSE_AUXILIARY) && !history_is_for_jobs(link)) ||
	       ((excuses & EXCUSE_BOND) && history_lacks_member(link)) ||
	       ((excuses & EXCUSE_DOWN) && !history_is_active(link)) ||
	       ((excuses & EXCUSE_VIRTUAL) && (value_is_set(link->facts[FACT_IS_VF]) ||
					       value_is_set(link->facts[FACT_IS_VIRTUAL]))) ||
	       ((excuses & EXCUSE_NO_GPU) && !value_is_known(link->facts[FACT_GPU]));
}

/* A VF whose physical function is here would only repeat that function's vote. */
static bool is_comparable(const struct history *link)
{
	return history_is_active(link) && value_is_known(link->facts[FACT_BOARD]) &&
	       !facts_say_auxiliary(link->facts) && !value_is_known(link->facts[FACT_PF_DEVICE]);
}

bool history_is_sibling(const struct history *a, const struct history *b)
{
	static const enum fact_id kind[] = { FACT_BOARD, FACT_MODEL, FACT_DRIVER, FACT_LINK_LAYER,
					     FACT_BOND_SIZE };

	if (!is_comparable(a) || !is_comparable(b))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(kind); i++)
		if (values_differ(a->facts[kind[i]], b->facts[kind[i]]))
			return false;
	return true;
}

void history_siblings(const struct history *link, const history_list *links, history_list *siblings)
{
	siblings->count = 0;
	vec_for_each(other, links)
		if (history_is_sibling(link, *other))
			vec_push(siblings, *other);
}

const struct counter_history *history_signal(const struct history *link, enum counter_signal signal)
{
	const struct counter_history *highest = NULL;

	vec_for_each(counter, &link->counters)
		if (counter->info->signal == signal && counter->total &&
		    (!highest || counter->level > highest->level))
			highest = counter;
	return highest;
}

static bool update_facts(struct history *link, const struct evidence *evidence)
{
	bool has_changed = false;

	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const struct value *fact = &evidence->facts[id];

		/* Equal texts of facts have one address, so this compares texts too. */
		if (fact->state == IS_UNKNOWN || (fact->state == link->facts[id].state &&
						  fact->number == link->facts[id].number))
			continue;
		/* A link that is down may report any speed, and one that is active is not shut. */
		if (history_is_active(link) ? id == FACT_IS_SHUT
					    : fact_table[id].part == PART_SPEED)
			continue;
		link->facts[id] = *fact;
		has_changed = true;
	}
	return has_changed;
}

static void update_bond(struct history *link, const bond_member_list *members)
{
	if (members->count && members->count >= link->members.count) {
		vec_free(&link->members);
		vec_copy(&link->members, members);
	}
	vec_for_each(member, &link->members)
		if (!vec_any(now, members, now->is_up && strcmp(now->name, member->name) == 0))
			link->lost_member = *member;
}

static void update_selection(struct selection_evidence *all, const struct selection_evidence *now)
{
	all->is_listed |= now->is_listed;
	all->has_qps |= now->has_qps;
	all->is_lost |= now->is_lost;
	all->unknown_peers = MAX(all->unknown_peers, now->unknown_peers);
	if (now->uncounted >= all->uncounted) {
		all->uncounted = now->uncounted;
		all->remedy = now->remedy;
	}
}

bool history_update(struct history *link, const struct evidence *evidence, int64_t length_ns)
{
	const struct pcie_hop *hop = evidence->hops ? pcie_slow_hop(evidence->hops) : NULL;

	link->link = *evidence->link;
	link->is_blind &= evidence->is_blind;
	link->has_carried |= value_is_set(evidence->facts[FACT_HAS_CARRIED]) ||
			     evidence->rx_bytes || evidence->tx_bytes;
	link->rx_bytes += evidence->rx_bytes;
	link->tx_bytes += evidence->tx_bytes;
	link->bytes_ns += evidence->has_bytes ? length_ns : 0;
	if (value_is_known(evidence->packet_rate))
		link->packet_rate = evidence->packet_rate.real;
	if (hop)
		link->slow_hop = *hop;
	if (evidence->members)
		update_bond(link, evidence->members);
	if (history_is_active(link))
		link->facts[FACT_IS_SHUT] = UNKNOWN_VALUE;
	update_selection(&link->selection, &evidence->selection);
	return update_facts(link, evidence);
}

void history_keep_facts(struct history *link)
{
	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		if (value_is_known(link->facts[id]))
			link->former[id] = link->facts[id];
		if (fact_table[id].type == TYPE_NUMBER &&
		    value_compare(link->facts[id], link->best[id]) > 0)
			link->best[id] = link->facts[id];
	}
}

bool history_list_unseen(const struct history *link, struct phrase *all)
{
	bool has_any = false;

	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const char *list =
			fact_table[id].flags & FACT_UNSEEN ? value_text(link->facts[id]) : "";

		for (char item[FACT_TEXT_SIZE]; list_next(&list, item, sizeof(item));) {
			if (!strstr(all->text, item))
				phrase_add(all, "%s", item);
			has_any = true;
		}
	}
	return has_any;
}

struct counter_history *history_counter(struct history *link, const struct growth *growth)
{
	vec_for_each(counter, &link->counters)
		if (counter->name == growth->name || strcmp(counter->name, growth->name) == 0)
			return counter;
	vec_push(&link->counters,
		 (struct counter_history){ growth->name, growth->info,
					   rule_of_counter(growth->name, growth->info),
					   .part = growth->part });
	return vec_last(&link->counters);
}

void history_delete(struct history *link)
{
	vec_for_each(counter, &link->counters)
		shares_free(&counter->burst.new_shares);
	vec_free(&link->counters);
	vec_free(&link->members);
	for (enum part_id id = 0; id < PART_COUNT; id++)
		free(link->coverage[id].late_error);
	free(link);
}
