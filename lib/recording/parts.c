// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/parts.h"

void number_row_free(struct number_row *row)
{
	vec_free(&row->numbers);
	vec_free(&row->movers);
}

void number_row_fit(struct number_row *row, size_t count)
{
	if (!count || count == row->numbers.count)
		return;
	number_row_free(row);
	row->numbers = (number_list){ xcalloc(count, sizeof(*row->numbers.at)), count, count };
}

size_t part_count_numbers(const struct part *part)
{
	size_t count = values_count(&part->values);

	vec_for_each(counter, &part->counters)
		count += values_count(&counter->values);
	return count;
}

static void list_values(const struct values *values, number_list *numbers)
{
	for (size_t i = 0, count = values_count(values); i < count; i++)
		vec_push(numbers, values->value[i]);
}

void part_list_numbers(const struct part *part, number_list *numbers)
{
	numbers->count = 0;
	list_values(&part->values, numbers);
	vec_for_each(counter, &part->counters)
		list_values(&counter->values, numbers);
}

void values_skip(struct values *values, size_t i)
{
	if (!values->state)
		values->state = xcalloc(values_count(values), sizeof(*values->state));
	values->state[i] = VALUE_SKIPPED;
	values->value[i] = 0;
}

/* Gives values that were copied by assignment arrays of their own. Returns how many it took. */
static size_t own_values(struct values *values, const uint64_t *numbers, size_t first)
{
	const size_t count = values_count(values);

	if (values->schema)
		values->value = xmemdup(count ? numbers + first : NULL, count * sizeof(*numbers));
	if (values->state)
		values->state = xmemdup(values->state, count);
	return count;
}

#define OWN_LIST(to, from) ((from)->at ? (void)vec_copy(to, from) : (void)0)

void part_copy(struct part *to, const struct part *from, const uint64_t *numbers)
{
	size_t taken;

	*to = *from;
	if (from->error)
		to->error = xmemdup(from->error, sizeof(*from->error));
	if (from->facts)
		to->facts = xmemdup(from->facts, FACT_COUNT * sizeof(*from->facts));
	OWN_LIST(&to->members, &from->members);
	OWN_LIST(&to->settings.statistics, &from->settings.statistics);
	OWN_LIST(&to->hops, &from->hops);
	OWN_LIST(&to->counters, &from->counters);
	taken = own_values(&to->values, numbers, 0);
	vec_for_each(counter, &to->counters) {
		const id_list lqpns = counter->lqpns;

		OWN_LIST(&counter->lqpns, &lqpns);
		taken += own_values(&counter->values, numbers, taken);
	}
	if (from->qps.qps.at || from->qps.threads.at || from->qps.peers.at || from->qps.kept.at ||
	    from->qps.failed.at)
		to->qps = qp_table_copy(&from->qps);
}
