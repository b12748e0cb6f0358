// SPDX-License-Identifier: GPL-2.0-or-later
#include "trail.h"

void trail_add_rate(struct trail *trail, double bytes_per_second)
{
	if (bytes_per_second < 0 && !trail->history_count)
		return;
	memmove(trail->history + 1, trail->history, sizeof(trail->history) - sizeof(double));
	trail->history[0] = bytes_per_second;
	trail->history_count += trail->history_count < HISTORY_LENGTH;
}

struct recent_growth *trail_growth(const struct trail *trail, const char *name)
{
	vec_for_each(growth, &trail->grown)
		if (name && strcmp(growth->name, name) == 0)
			return growth;
	return NULL;
}

void trail_add_growth(struct trail *trail, const struct counter_set *set, int64_t now_ns)
{
	size_t kept = 0;

	vec_for_each(growth, &trail->grown)
		if (llabs(now_ns - growth->last_ns) < TROUBLE_NS)
			trail->grown.at[kept++] = *growth;
	trail->grown.count = kept;
	if (!set)
		return;
	set_for_each_moved(i, set)
	{
		const char *name = set->schema->name[i].text;
		struct recent_growth *growth = trail_growth(trail, name);
		const uint64_t faults = set_faults(set, i);

		if (growth && faults)
			*growth = (struct recent_growth){ name, growth->amount + faults, now_ns };
		else if (faults)
			vec_push(&trail->grown, (struct recent_growth){ name, faults, now_ns });
	}
}
