// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/reading.h"

#include <stdio.h>

void part_set(struct part *part, enum part_state state, const struct stat_error *err)
{
	free(part->error);
	part->state = state;
	part->error = err ? xmemdup(err, sizeof(*err)) : NULL;
}

void part_set_fact(struct part *part, enum fact_id id, struct value value)
{
	if (!part->facts)
		part->facts = xcalloc(FACT_COUNT, sizeof(*part->facts));
	part->facts[id] = value;
}

void part_set_text(struct part *part, enum fact_id id, const char *text)
{
	part_set_fact(part, id, fact_text(id, text));
}

struct value part_fact(const struct part *part, enum fact_id id)
{
	return part->facts ? part->facts[id] : UNKNOWN_VALUE;
}

void part_list_fact(struct part *part, enum fact_id id, const char *item)
{
	const char *list = value_text(part_fact(part, id));
	char text[FACT_TEXT_SIZE];

	for (const char *rest = list; list_next(&rest, text, sizeof(text));)
		if (strcmp(text, item) == 0)
			return;
	if (snprintf(text, sizeof(text), "%s%s%s", list, *list ? "," : "", item) < FACT_TEXT_SIZE)
		part_set_text(part, id, text);
}

/* The facts that follow from a part's structures. */
static void derive_facts(struct value *facts, enum part_id id, const struct part *part)
{
	if (id == PART_STATE) {
		facts[FACT_STATE] = number_value(part->port_state.state);
		facts[FACT_PHYSICAL_STATE] = number_value(part->port_state.physical_state);
		facts[FACT_NETDEV] = fact_text(FACT_NETDEV, part->port_state.netdev);
	} else if (id == PART_SPEED) {
		facts[FACT_BOND_SIZE] = number_value(part->members.count);
		facts[FACT_BOND_UP] = number_value(0);
		vec_for_each(member, &part->members)
			facts[FACT_BOND_UP].number += member->is_up;
	} else if (part->hops.count) {
		facts[FACT_PCIE_DOWNGRADED] = flag_value(pcie_slow_hop(&part->hops));
	}
}

void facts_update(struct value facts[FACT_COUNT], enum part_id id, const struct part *part)
{
	const struct value none = part->state == PART_UNSUPPORTED ? ABSENT_VALUE : UNKNOWN_VALUE;

	if (!part->ended_ns && part->state != PART_FAILED && part->state != PART_UNSUPPORTED)
		return;
	for (enum fact_id fact = 0; fact < FACT_COUNT; fact++)
		if (fact_table[fact].part == id && !(fact_table[fact].flags & FACT_FROM_SAMPLE))
			facts[fact] = part->facts ? part->facts[fact] : none;
	if (part->ended_ns)
		derive_facts(facts, id, part);
}

void part_free(struct part *part)
{
	free(part->error);
	free(part->facts);
	vec_free(&part->members);
	vec_free(&part->settings.statistics);
	vec_free(&part->hops);
	values_free(&part->values);
	counters_free(&part->counters);
	qp_table_free(&part->qps);
	*part = (struct part){ 0 };
}

void reading_free(struct reading *reading)
{
	vec_for_each(link, &reading->links)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if (link->part[id].state != PART_SKIPPED)
				part_free(&link->part[id]);
	vec_free(&reading->links);
}

void tick_free(struct tick *tick)
{
	vec_for_each(reading, &tick->readings)
		reading_free(reading);
	vec_free(&tick->readings);
	vec_free(&tick->unmatched);
	*tick = (struct tick){ 0 };
}
