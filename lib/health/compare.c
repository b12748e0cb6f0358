// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/compare.h"

/* With fewer, the link itself included, there is no majority to be slower than. */
#define MAJORITY_MIN 3

static int value_order(const void *a, const void *b)
{
	return value_compare(*(const struct value *)a, *(const struct value *)b);
}

struct value usual_value(const struct rule *rule, const history_list *peers, size_t *votes)
{
	VEC(struct value) values = { 0 };
	struct value usual = UNKNOWN_VALUE;

	*votes = 0;
	vec_for_each(peer, peers)
		if (value_is_known((*peer)->facts[rule->fact]))
			vec_push(&values, (*peer)->facts[rule->fact]);
	vec_sort(&values, value_order);
	for (size_t first = 0, end; first < values.count; first = end) {
		const size_t median = (values.count - 1) / 2;

		for (end = first + 1;
		     end < values.count && !value_compare(values.at[first], values.at[end]);)
			end++;
		/* Of two values that are equally common, the higher is usual. */
		if ((rule->test == TEST_ODD_ONE_OUT && end - first >= *votes) ||
		    (rule->test == TEST_MINORITY && 2 * (end - first) > values.count)) {
			usual = values.at[first];
			*votes = end - first;
		} else if (rule->test == TEST_BELOW_MOST && values.count >= MAJORITY_MIN &&
			   first <= median && median < end) {
			usual = values.at[first];
			*votes = values.count - first;
		}
	}
	vec_free(&values);
	return usual;
}

bool differs_from_usual(const struct rule *rule, const struct history *link, struct value usual)
{
	const struct value own = link->facts[rule->fact];

	if ((rule->fact == FACT_MTU || rule->fact == FACT_VLAN_MTU) &&
	    rdma_mtu_for(own.number) == rdma_mtu_for(usual.number))
		return false;
	return values_differ(own, usual) && !history_is_excused(link, rule->excuses) &&
	       (rule->test != TEST_BELOW_MOST || value_compare(own, usual) < 0);
}
