// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/growth.h"

#include "health/own.h"

/* Ticks jitter, so a stretch that is this nearly whole does not wait for one more. */
#define STRETCH_ENOUGH_NS (STRETCH_NS * 9 / 10)
#define BLURRED_NS (60 * NS_PER_S)
/* A surge can last for weeks, and keeps the largest shares only. */
#define SHARES_MAX 256

static void surge_free(struct surge *surge)
{
	vec_for_each(share, &surge->shares)
		vec_free(&share->sharers);
	vec_free(&surge->shares);
	*surge = (struct surge){ 0 };
}

static void add_share(struct surge *surge, const struct share *added)
{
	struct share copy = *added, *least = NULL;

	vec_for_each(share, &surge->shares) {
		if (share->serial == added->serial) {
			share->delta += added->delta;
			return;
		}
		least = !least || share->delta < least->delta ? share : least;
	}
	vec_copy(&copy.sharers, &added->sharers);
	if (!least || surge->shares.count < SHARES_MAX) {
		vec_push(&surge->shares, copy);
	} else if (least->delta < copy.delta) {
		vec_free(&least->sharers);
		*least = copy;
	} else {
		vec_free(&copy.sharers);
	}
}

static int larger_first(const void *a, const void *b)
{
	const struct share *left = a, *right = b;
	const int order = COMPARE(right->delta, left->delta);

	return order ? order : COMPARE(left->serial, right->serial);
}

static void end_surge(struct growth *growth)
{
	struct surge *surge = &growth->surge, *worst = &growth->worst;

	growth->surges += surge->health != HEALTH_OK;
	if (surge->health > worst->health ||
	    (surge->health == worst->health && surge->rate > worst->rate)) {
		surge_free(worst);
		vec_sort(&surge->shares, larger_first);
		*worst = *surge;
		*surge = (struct surge){ 0 };
	}
	surge_free(surge);
}

static void extend_surge(struct surge *surge, const struct surge *stretch)
{
	if (!surge->health)
		surge->from_ns = stretch->from_ns;
	surge->to_ns = stretch->to_ns;
	surge->delta += stretch->delta;
	surge->flushes += stretch->flushes;
	surge->health = stretch->health > surge->health ? stretch->health : surge->health;
	surge->rate = stretch->rate > surge->rate ? stretch->rate : surge->rate;
}

static enum health judge(const struct growth *growth, const threshold_list *thresholds,
			 uint64_t events, int64_t span_ns)
{
	return events ? thresholds_judge(thresholds, growth->name, growth->info,
					 (double)events / ns_to_seconds(span_ns))
		      : HEALTH_OK;
}

static void end_stretch(struct growth *growth, const threshold_list *thresholds, int64_t least_ns)
{
	struct surge *stretch = &growth->stretch;
	int64_t span_ns = growth->last.ns - growth->from.ns;
	uint64_t events;

	/* A slow reply's value may be from either end of its read, so the longest time counts. */
	if (least_ns)
		span_ns += growth->from.slack_ns + growth->last.slack_ns;
	span_ns = span_ns > least_ns ? span_ns : least_ns ? least_ns : 1;
	if (stretch->flushes > stretch->delta)
		stretch->flushes = stretch->delta;
	events = stretch->delta - stretch->flushes;
	growth->total += events;
	stretch->rate = (double)stretch->delta / ns_to_seconds(span_ns);
	stretch->health = judge(growth, thresholds, events, span_ns);
	if (stretch->health)
		extend_surge(&growth->surge, stretch);
	else if (least_ns && span_ns >= BLURRED_NS && growth->info->class >= CLASS_RETRY &&
		 stretch->delta > growth->blurred.delta &&
		 judge(growth, thresholds, events, STRETCH_NS))
		extend_surge(memset(&growth->blurred, 0, sizeof(growth->blurred)), stretch);
	/* QP counters are read apart from their port, so a share can come a tick late. */
	if (stretch->health || !stretch->delta)
		vec_for_each(share, &stretch->shares)
			add_share(&growth->surge, share);
	if (!stretch->health)
		end_surge(growth);
	surge_free(stretch);
	growth->from = growth->last;
}

/* Over a long time, a busy 32-bit counter can come round so far that it seems to be reset. */
static bool was_surely_reset(const struct growth *growth, const struct tally *tally)
{
	const struct counter_info *info = growth->info;

	return tally->was_reset &&
	       (info->bits == 64 || (info->flags & COUNTER_SATURATES) ||
		info->class >= CLASS_RETRY || tally->read_ns - growth->last.ns < STRETCH_NS / 2);
}

static bool is_judged_by_own(const struct growth_tick *tick, size_t i)
{
	return tick->sample->filter && tick->meter == &tick->link->driver &&
	       !(tick->meter->info[i]->flags & COUNTER_PORT_ONLY);
}

static uint64_t delta_to_judge(const struct growth_set *set, const struct growth_tick *tick,
			       size_t i)
{
	return is_judged_by_own(tick, i) ? set->counters.at[set->place[i]].own_delta
					 : tick->meter->at[i].delta;
}

static void take_reading(struct growth_set *set, const struct growth_tick *tick, size_t i)
{
	struct growth *growth = &set->counters.at[set->place[i]];
	const struct tally *tally = &tick->meter->at[i];
	const int64_t wall_ns = tick->sample->wall_ns;
	const int64_t slack_ns = tick->status->read_ns - tally->read_ns;
	const uint64_t delta = delta_to_judge(set, tick, i);
	struct surge *stretch = &growth->stretch;

	if (was_surely_reset(growth, tally) && set->resets.to_ns != wall_ns)
		occurrence_add(&set->resets, growth->last_wall_ns, wall_ns);
	growth->missed |= (growth->last.ns || growth->dipped) && !tally->has_delta &&
			  !tally->was_reset && !tally->saturated;
	/* A dip may have been a reset, which the return of the value does not rule out. */
	growth->missed |= growth->dipped && tally->partial && !tally->was_reset;
	growth->dipped = false;
	growth->has_readings = true;
	growth->saturated = tally->saturated;
	if (is_judged_by_own(tick, i))
		growth->link_total += tally->delta;
	if (delta) {
		const size_t flushes = schema_find_flushes(set->schema, i);

		if (!stretch->delta)
			stretch->from_ns = growth->last_wall_ns;
		stretch->to_ns = wall_ns;
		stretch->delta += delta;
		if (flushes < set->schema->count)
			stretch->flushes += delta_to_judge(set, tick, flushes);
		occurrence_add(&growth->moves, growth->last_wall_ns, wall_ns);
	}
	growth->last = (struct moment){ tally->read_ns, slack_ns > 0 ? slack_ns : 0 };
	growth->last_wall_ns = wall_ns;
	if (!growth->from.ns)
		growth->from = growth->last;
	if (!tick->in_stretches)
		return;
	/* A stretch begins with growth, so that a short burst is not cut in two. */
	if (!stretch->delta && !growth->surge.health && !stretch->shares.count)
		growth->from = growth->last;
	else if (growth->last.ns - growth->from.ns >= STRETCH_ENOUGH_NS ||
		 !tick->sample->is_recorded)
		end_stretch(growth, tick->thresholds, STRETCH_NS);
}

/* NULL if the account's counter `i` has not grown, or is none of the set's. */
static struct growth *grown_counter(struct growth_set *set, const struct meter *meter, size_t i)
{
	const size_t at = meter->at[i].delta ? schema_find(set->schema, meter->schema->name[i].text)
					     : SIZE_MAX;

	return at < set->schema->count ? &set->counters.at[set->place[at]] : NULL;
}

static void take_process(struct growth_set *set, const struct qp_filter *filter,
			 const struct sampled_process *process)
{
	const struct meter *meter = &process->meter;

	for (size_t i = 0; !meter->quiet && i < meter_count(meter); i++) {
		struct growth *growth = grown_counter(set, meter, i);
		const uint64_t delta = meter->at[i].delta;

		if (!growth)
			continue;
		if (filter && !is_wholly_selected(filter, process)) {
			growth->shared_total += delta;
			continue;
		}
		growth->own_delta += delta;
		growth->own_total += delta;
		add_share(&growth->stretch, &(struct share){ process->serial, delta, process->owner,
							     process->sharers, process->workload });
	}
}

static void take_counter(struct growth_set *set, const struct meter *meter)
{
	for (size_t i = 0; !meter->quiet && i < meter_count(meter); i++) {
		struct growth *growth = grown_counter(set, meter, i);

		if (growth)
			growth->counted_total += meter->at[i].delta;
	}
}

static void take_group(struct growth_set *set, const struct sampled_group *group)
{
	const struct meter *meter = &group->meter;

	for (size_t i = 0; !meter->quiet && i < meter_count(meter); i++) {
		struct growth *growth = grown_counter(set, meter, i);

		if (growth)
			add_share(&growth->stretch,
				  &(struct share){ group->serial, meter->at[i].delta,
						   .group = group->group });
	}
}

static bool has_reading(const struct tally *tally)
{
	return tally->has_value && !tally->behind;
}

static void adopt_schema(struct growth_set *set, const struct meter *meter)
{
	set->schema = meter->schema;
	set->place = xreallocarray(set->place, meter->schema->count, sizeof(*set->place));
	for (size_t i = 0; i < meter->schema->count; i++) {
		const char *name = meter->schema->name[i].text;
		size_t at = 0;

		while (at < set->counters.count && strcmp(set->counters.at[at].name, name) != 0)
			at++;
		if (at == set->counters.count)
			vec_push(&set->counters, (struct growth){ name, meter->info[i] });
		set->place[i] = at;
	}
}

void growth_take(struct growth_set *set, const struct growth_tick *tick)
{
	const struct meter *meter = tick->meter;
	const bool is_driver = meter == &tick->link->driver;

	if (!meter->schema)
		return;
	if (meter->schema != set->schema)
		adopt_schema(set, meter);
	if (is_driver) {
		vec_for_each(process, &tick->link->processes)
			take_process(set, tick->sample->filter, process);
		vec_for_each(group, &tick->link->groups)
			take_group(set, group);
		for (size_t i = 0; tick->sample->filter && i < tick->link->counters.count; i++)
			take_counter(set, &tick->link->counters.at[i].meter);
	}
	for (size_t i = 0; i < meter->schema->count; i++) {
		const struct tally *tally = &meter->at[i];

		if (!tally->sampled || meter->info[i]->kind == KIND_GAUGE)
			continue;
		if (has_reading(tally))
			take_reading(set, tick, i);
		/* Outside the driver's set, a counter that never has a value is not implemented. */
		else if (tick->status->state == PART_READ && (is_driver || tally->has_total))
			set->counters.at[set->place[i]].dipped = true;
	}
	for (size_t i = 0; is_driver && i < meter->schema->count; i++)
		if (has_reading(&meter->at[i]))
			set->counters.at[set->place[i]].own_delta = 0;
}

void growth_settle(struct growth_set *set, const threshold_list *thresholds, int64_t least_ns)
{
	vec_for_each(growth, &set->counters) {
		end_stretch(growth, thresholds, least_ns);
		end_surge(growth);
		growth->from = growth->last = (struct moment){ 0 };
	}
}

void growth_free(struct growth_set *set)
{
	vec_for_each(growth, &set->counters) {
		surge_free(&growth->worst);
		surge_free(&growth->stretch);
		surge_free(&growth->surge);
	}
	vec_free(&set->counters);
	free(set->place);
}
