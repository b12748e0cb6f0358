// SPDX-License-Identifier: GPL-2.0-or-later
#include "trail.h"

#include <float.h>

#include "health/thresholds.h"

static void follow_throughput(struct trail *trail, const struct row *row)
{
	const struct counter_stats rx = row_throughput(row, ROLE_RX_BYTES);
	const struct counter_stats tx = row_throughput(row, ROLE_TX_BYTES);
	const bool known = rx.has_rate && tx.has_rate;

	if (!known && !trail->history_count)
		return;
	memmove(trail->history + 1, trail->history, sizeof(trail->history) - sizeof(double));
	trail->history[0] = !known ? HISTORY_UNKNOWN : rx.rate > tx.rate ? rx.rate : tx.rate;
	trail->history_count += trail->history_count < HISTORY_LENGTH;
}

void trail_note_link(struct trail *trail, const struct sampled_link *link, int64_t now_ns)
{
	const bool is_up = link->has_state && link->state.state == PORT_STATE_ACTIVE;

	if (is_up && link->status[PART_SPEED].state == PART_READ &&
	    link->rate.bits_per_second > trail->best_speed)
		trail->best_speed = link->rate.bits_per_second;
	if (is_up && link->state_changed) {
		trail->former_state = link->former_state.state;
		trail->up_ns = now_ns;
		trail->up_is_news = true;
	}
}

static void follow_link(struct trail *trail, const struct sampled_link *link, int64_t now_ns)
{
	trail_note_link(trail, link, now_ns);
	trail->up_age_ns = now_ns - trail->up_ns;
	if (trail->up_age_ns >= TROUBLE_NS && !trail->up_is_news)
		trail->former_state = 0;
	trail->up_is_news = false;
}

static enum concern concern_of(const char *name, const struct counter_info *info, double rate)
{
	static const threshold_list defaults;
	const enum health health = thresholds_judge(&defaults, name, info, rate);

	if (health == HEALTH_OK)
		return CONCERN_NONE;
	return health == HEALTH_CRITICAL || info->class == CLASS_ERROR ? CONCERN_ERROR
								       : CONCERN_WARNING;
}

static size_t trouble_index(const struct trail *trail, const char *name)
{
	size_t i = 0;

	while (i < trail->troubles.count && strcmp(trail->troubles.at[i].name, name) != 0)
		i++;
	return i;
}

const struct trouble *trail_trouble(const struct trail *trail, const char *name)
{
	const size_t i = trouble_index(trail, name);

	return i < trail->troubles.count ? &trail->troubles.at[i] : NULL;
}

static void follow_counter(struct trail *trail, const char *name, const struct counter_info *info,
			   const struct counter_stats *stats)
{
	/* Growth at an unknown rate is judged as the slowest, so that an error still shows. */
	const enum concern concern =
		concern_of(name, info, stats->rate > 0 ? stats->rate : DBL_MIN);
	struct trouble *trouble;
	size_t i;

	if (!concern)
		return;
	i = trouble_index(trail, name);
	if (i >= trail->troubles.count)
		vec_push(&trail->troubles, (struct trouble){ .name = name, .info = info });
	trouble = &trail->troubles.at[i];
	trouble->concern = concern;
	trouble->growth += stats->delta;
	trouble->growing = true;
}

/* Closing a QP flushes its work, which is no fault. */
static bool only_flushed(const struct counter_set *set, size_t i)
{
	const size_t flushes = schema_find_flushes(set->schema, i);

	return flushes < set_size(set) && set->at[flushes].delta >= set->at[i].delta;
}

static int trouble_compare(const void *a, const void *b)
{
	const struct trouble *left = a, *right = b;

	if (left->concern != right->concern)
		return COMPARE(right->concern, left->concern);
	if (left->age_ns != right->age_ns)
		return COMPARE(left->age_ns, right->age_ns);
	return strcmp(left->name, right->name);
}

void trail_follow(struct trail *trail, const struct row *row, int64_t now_ns)
{
	size_t kept = 0;

	follow_throughput(trail, row);
	if (row->by == BY_LINK)
		follow_link(trail, row->link, now_ns);
	vec_for_each(trouble, &trail->troubles)
		trouble->growing = false;
	for (size_t each = 0; each < row->set_count; each++) {
		const struct counter_set *set = row->sets[each];

		for (size_t i = 0; !set->quiet && i < set_size(set); i++)
			if ((set->at[i].rate > 0 || set->at[i].delta) && !only_flushed(set, i))
				follow_counter(trail, set->schema->name[i].text, set->info[i],
					       &set->at[i]);
	}
	vec_for_each(trouble, &trail->troubles) {
		if (trouble->growing)
			trouble->seen_ns = now_ns;
		trouble->age_ns = now_ns - trouble->seen_ns;
		if (trouble->age_ns < TROUBLE_NS)
			trail->troubles.at[kept++] = *trouble;
	}
	trail->troubles.count = kept;
	vec_sort(&trail->troubles, trouble_compare);
}

void trail_free(struct trail *trail)
{
	vec_free(&trail->troubles);
}
