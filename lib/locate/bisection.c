// SPDX-License-Identifier: GPL-2.0-or-later
#include "locate/bisection.h"

/*
 * A group may be larger than need be only if splitting it this many ways in each later round ends
 * in single QPs. Each culprit takes that many counters.
 */
#define PLANNED_WAYS 7
/* Each counter makes the port's totals dearer, so a first round that cannot be the last has few. */
#define FIRST_GROUP_QPS 32
#define ROUNDING 1e-9

/* What the QPs of a group have in common. Each includes those before it. */
enum purity {
	PURE_POOL, /* their set of suspects, and what the kernel and "qp follow" demand */
	PURE_OWNER,
	PURE_PEER,
};

struct member {
	const struct candidate *candidate;
	size_t set; /* one more than the place of the smallest set of suspects that has it, or 0 */
};

typedef VEC(struct member) member_list;

static double share_of(const struct suspect_qps *suspects)
{
	return (double)suspects->delta / (double)suspects->total;
}

int suspects_compare(const void *a, const void *b)
{
	const struct suspect_qps *left = a, *right = b;
	const int order = COMPARE(share_of(right), share_of(left));

	return order ? order : COMPARE(left->qps.at[0], right->qps.at[0]);
}

static bool suspects_are_open(const struct bisection *bisection, const struct suspect_qps *suspects)
{
	return (suspects->qps.count != 1 || suspects->is_loose) &&
	       vec_any(place, &suspects->qps, bisection->qps.at[*place].is_movable);
}

bool bisection_is_open(const struct bisection *bisection)
{
	return !bisection->rounds ||
	       (bisection->rounds < ROUNDS_MAX &&
		vec_any(suspects, &bisection->suspects, suspects_are_open(bisection, suspects)));
}

static size_t power(size_t base, unsigned int exponent)
{
	size_t product = 1;

	while (exponent--)
		product *= base;
	return product;
}

/* Into how many parts this many QPs must be split in each round, to end as single ones. */
static size_t ways_needed(size_t qps, unsigned int rounds)
{
	size_t ways = qps > 0;

	while (power(ways, rounds) < qps)
		ways++;
	return ways;
}

/* Marks the QPs of the worst suspects, as many as the counters can follow to the end. */
static size_t choose_suspects(const struct bisection *bisection, size_t counters, bool *chosen)
{
	VEC(struct suspect_qps) open = { 0 };
	size_t used = 0, taken = 0;

	vec_for_each(suspects, &bisection->suspects)
		if (suspects_are_open(bisection, suspects))
			vec_push(&open, *suspects);
	vec_sort(&open, suspects_compare);
	vec_for_each(suspects, &open) {
		size_t fresh = 0, ways;

		vec_for_each(place, &suspects->qps)
			fresh += bisection->qps.at[*place].is_movable && !chosen[*place];
		ways = ways_needed(fresh, ROUNDS_MAX - bisection->rounds);
		if (!fresh || (taken && used + ways > counters))
			continue;
		vec_for_each(place, &suspects->qps)
			chosen[*place] = bisection->qps.at[*place].is_movable;
		used += ways;
		taken++;
	}
	vec_free(&open);
	return taken;
}

static int compare_up_to(const struct member *left, const struct member *right, enum purity purity)
{
	const struct candidate *a = left->candidate, *b = right->candidate;
	int order = COMPARE(left->set, right->set);

	if (!order)
		order = COMPARE(a->kept, b->kept);
	if (!order)
		order = COMPARE(a->owner.kind == OWNER_KERNEL, b->owner.kind == OWNER_KERNEL);
	if (!order && purity >= PURE_OWNER)
		order = owner_compare(&a->owner, &b->owner);
	if (!order && purity >= PURE_PEER)
		order = peer_compare(&a->peer, &b->peer);
	return order;
}

static int member_compare(const void *a, const void *b)
{
	const struct member *left = a, *right = b;
	const int order = compare_up_to(left, right, PURE_PEER);

	return order ? order : COMPARE(left->candidate->qp.lqpn, right->candidate->qp.lqpn);
}

/* The chosen QPs, in an order that keeps together what has most in common. */
static member_list list_members(const struct bisection *bisection, const bool *chosen)
{
	size_t *smallest = xcalloc(bisection->qps.count, sizeof(*smallest));
	member_list members = { 0 };

	for (size_t i = 0; i < bisection->suspects.count; i++) {
		const id_list *qps = &bisection->suspects.at[i].qps;

		vec_for_each(place, qps)
			if (!smallest[*place] ||
			    qps->count < bisection->suspects.at[smallest[*place] - 1].qps.count)
				smallest[*place] = i + 1;
	}
	for (size_t i = 0; i < bisection->qps.count; i++)
		if (chosen[i])
			vec_push(&members, (struct member){ &bisection->qps.at[i], smallest[i] });
	free(smallest);
	vec_sort(&members, member_compare);
	return members;
}

/* The lengths of the runs of members that have this much in common. */
static id_list find_runs(const member_list *members, enum purity purity)
{
	id_list runs = { 0 };

	for (size_t i = 0; i < members->count; i++) {
		if (!i || compare_up_to(&members->at[i - 1], &members->at[i], purity) != 0)
			vec_push(&runs, 0);
		++*vec_last(&runs);
	}
	return runs;
}

static size_t parts_of(size_t run, size_t size)
{
	return (run + size - 1) / size;
}

/* The least size of a group at which the counters hold all runs; above `most_qps` if none does. */
static size_t least_size(const id_list *runs, const struct counter_limits *limits)
{
	size_t low = 1, high = limits->most_qps + 1;

	while (low < high) {
		const size_t size = (low + high) / 2;
		size_t groups = 0;

		vec_for_each(run, runs)
			groups += parts_of(*run, size);
		if (groups <= limits->counters)
			high = size;
		else
			low = size + 1;
	}
	return low;
}

/* How large a group may be for the sake of purity. In the last round its size does not matter. */
static size_t tolerable_size(const struct bisection *bisection, const struct counter_limits *limits,
			     size_t sets)
{
	const unsigned int later_rounds = ROUNDS_MAX - bisection->rounds - 1;
	const size_t ways = limits->counters / (sets ? sets : 1);
	const size_t size = power(ways < PLANNED_WAYS ? ways : PLANNED_WAYS, later_rounds);

	return later_rounds && size < limits->safe_qps ? size : limits->safe_qps;
}

static void cut(const struct bisection *bisection, const member_list *members, const id_list *runs,
		size_t size, group_list *groups)
{
	const struct member *next = members->at;

	vec_for_each(run, runs) {
		for (size_t left = *run, parts = parts_of(left, size); parts; parts--) {
			id_list group = { 0 };

			for (size_t count = parts_of(left, parts); count; count--, left--, next++)
				vec_push(&group, (uint32_t)(next->candidate - bisection->qps.at));
			vec_sort(&group, id_compare);
			vec_push(groups, group);
		}
	}
}

/* The purer a group, the more it tells if its errors stop before it can be split. */
static bool plan_members(const struct bisection *bisection, const member_list *members,
			 const struct counter_limits *limits, size_t sets, group_list *groups)
{
	const size_t tolerable = tolerable_size(bisection, limits, sets);
	const size_t roomy = tolerable < FIRST_GROUP_QPS ? tolerable : FIRST_GROUP_QPS;
	id_list runs = find_runs(members, PURE_POOL);
	const size_t least = least_size(&runs, limits);
	size_t size = least;

	for (enum purity purity = PURE_OWNER; least > 1 && purity <= PURE_PEER; purity++) {
		id_list purer = find_runs(members, purity);
		const size_t needed = least_size(&purer, limits);

		if (needed <= limits->most_qps && (needed == least || needed <= tolerable)) {
			vec_free(&runs);
			runs = purer;
			size = needed;
		} else {
			vec_free(&purer);
		}
	}
	if (!bisection->rounds && size > 1 && size < roomy)
		size = roomy;
	if (least <= limits->most_qps)
		cut(bisection, members, &runs, size, groups);
	vec_free(&runs);
	return least <= limits->most_qps;
}

bool bisection_plan(const struct bisection *bisection, const struct counter_limits *limits,
		    group_list *groups)
{
	bool *chosen = xcalloc(bisection->qps.count, sizeof(*chosen));
	const size_t sets = choose_suspects(
		bisection, bisection->rounds ? limits->counters : limits->counters / 2, chosen);
	member_list members;
	bool fits;

	for (size_t i = 0; !bisection->rounds && i < bisection->qps.count; i++)
		chosen[i] |= bisection->qps.at[i].is_movable && !bisection->qps.at[i].kept;
	members = list_members(bisection, chosen);
	fits = plan_members(bisection, &members, limits, sets, groups);
	vec_free(&members);
	free(chosen);
	return fits;
}

static bool is_within(const id_list *inner, const id_list *outer)
{
	return !vec_any(place, inner, !id_list_has(outer, *place));
}

/*
 * A set of suspects gives way to a narrower one, and stays if its errors have paused. A wider one
 * adds nothing to what a round has already narrowed down. One that is seen again keeps its worst
 * round, unless that may have had errors of other QPs and this one has not.
 */
void bisection_add(struct bisection *bisection, const struct suspect_qps *suspects)
{
	struct suspect_qps fresh = *suspects;

	vec_for_each(old, &bisection->suspects)
		if (old->name == suspects->name && !old->is_loose &&
		    old->qps.count < suspects->qps.count && is_within(&old->qps, &suspects->qps))
			return;
	vec_for_each(old, &bisection->suspects) {
		const bool is_repeated =
			old->name == suspects->name && is_within(&old->qps, &suspects->qps);

		if (is_repeated && old->delta > fresh.delta &&
		    (suspects->is_loose || !old->is_loose)) {
			fresh.delta = old->delta;
			fresh.total = old->total;
		}
		if (is_repeated)
			fresh.is_loose &= old->is_loose;
		if (is_repeated ||
		    (old->name == suspects->name && is_within(&suspects->qps, &old->qps)))
			vec_free(&old->qps);
	}
	vec_keep(old, &bisection->suspects, old->qps.count);
	vec_copy(&fresh.qps, &suspects->qps);
	vec_push(&bisection->suspects, fresh);
}

void bisection_reconcile(struct bisection *bisection, size_t name, uint64_t unexplained,
			 uint64_t *total)
{
	double shares = unexplained ? (double)unexplained / (double)*total : 0;
	uint64_t listed = unexplained;

	vec_for_each(suspects, &bisection->suspects) {
		if (suspects->name != name)
			continue;
		shares += share_of(suspects);
		listed += suspects->delta;
	}
	if (shares <= 1 + ROUNDING)
		return;
	vec_for_each(suspects, &bisection->suspects)
		if (suspects->name == name && suspects->total < listed)
			suspects->total = listed;
	if (unexplained && *total < listed)
		*total = listed;
}

void groups_free(group_list *groups)
{
	vec_for_each(group, groups)
		vec_free(group);
	vec_free(groups);
}

void bisection_free(struct bisection *bisection)
{
	vec_for_each(suspects, &bisection->suspects)
		vec_free(&suspects->qps);
	vec_free(&bisection->suspects);
	vec_free(&bisection->qps);
}
