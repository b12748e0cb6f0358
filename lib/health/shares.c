// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/shares.h"

/* A finding can last for weeks, and a node can have hundreds of counted processes. */
#define SHARES_MAX 256

static bool is_same_share(const struct share *a, const struct share *b)
{
	if (owner_compare(&a->owner, &b->owner) || strcmp(a->owner.name, b->owner.name) != 0 ||
	    a->sharers.count != b->sharers.count)
		return false;
	for (size_t i = 0; i < a->sharers.count; i++)
		if (owner_compare(&a->sharers.at[i], &b->sharers.at[i]))
			return false;
	return memcmp(&a->workload, &b->workload, sizeof(a->workload)) == 0 &&
	       !group_compare(&a->group, &b->group);
}

void shares_add(struct shares *shares, const struct share *share)
{
	struct share copy, *smallest = NULL;

	vec_for_each(known, &shares->largest) {
		if (is_same_share(known, share)) {
			known->amount += share->amount;
			return;
		}
		if (!smallest || known->amount < smallest->amount)
			smallest = known;
	}
	copy = *share;
	vec_copy(&copy.sharers, &share->sharers);
	if (!smallest || shares->largest.count < SHARES_MAX) {
		vec_push(&shares->largest, copy);
	} else if (smallest->amount < share->amount) {
		vec_free(&smallest->sharers);
		*smallest = copy;
	} else {
		vec_free(&copy.sharers);
	}
}

void shares_merge(struct shares *to, const struct shares *from)
{
	vec_for_each(share, &from->largest)
		shares_add(to, share);
	to->owned += from->owned;
	to->shared += from->shared;
	to->of_others += from->of_others;
}

static int larger_first(const void *a, const void *b)
{
	const struct share *left = a, *right = b;
	int order = COMPARE(right->amount, left->amount);

	order = order ? order : owner_compare(&left->owner, &right->owner);
	return order ? order : group_compare(&left->group, &right->group);
}

void shares_trim(struct shares *shares, size_t most)
{
	vec_sort(&shares->largest, larger_first);
	if (shares->largest.count <= most)
		return;
	for (; shares->largest.count > most; shares->largest.count--)
		vec_free(&vec_last(&shares->largest)->sharers);
	shares->largest.at = xreallocarray(shares->largest.at, most, sizeof(struct share));
	shares->largest.room = most;
}

void shares_free(struct shares *shares)
{
	vec_for_each(share, &shares->largest)
		vec_free(&share->sharers);
	vec_free(&shares->largest);
	*shares = (struct shares){ 0 };
}
