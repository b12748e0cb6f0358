// SPDX-License-Identifier: GPL-2.0-or-later
/* The episodes that counters show: growth, drops of the link, resets and saturation. */
#include <float.h>
#include <sys/param.h>

#include "health/episodes_private.h"

/* What a counter grew by in this tick, or 0 if no growth of it can be a fault. */
static uint64_t growth_of(const struct episodes *episodes, const struct meter *meter, size_t i)
{
	const struct counter_info *info = meter->info[i];
	const uint64_t delta = meter->at[i].delta;
	size_t flushes;

	if (!delta || (info->class == CLASS_TRAFFIC && !episodes->thresholds->count) ||
	    !thresholds_judge(episodes->thresholds, meter->schema->name[i].text, info, DBL_MAX))
		return 0;
	/* Closing a QP flushes its work, which is no fault. */
	if (info->flushes && (flushes = schema_find_flushes(meter->schema, i)) < meter_count(meter))
		return delta - MIN(delta, meter->at[flushes].delta);
	return delta;
}

/* A delta covers all the time since its counter was last read. */
static bool is_overdue(const struct sample *sample, const struct meter *meter)
{
	return meter->interval_ns > sample->interval_ns + sample->interval_ns / 2;
}

static void cover(struct episode *episode, const struct sample *sample, const struct meter *meter)
{
	episode->in_gap |= sample->after_gap;
	if (is_overdue(sample, meter))
		episode->start_ns =
			MIN(episode->start_ns, MAX(sample->wall_ns - meter->interval_ns, 0));
}

/* The stretch that this tick's growth of the counter belongs to. Any growth begins one. */
static struct episode *stretch_for(struct episodes *episodes, size_t place,
				   const struct meter *meter, size_t i)
{
	const struct sample *sample = episodes->sample;
	struct episode *stretch = NULL;

	vec_for_each(known, &episodes->stretches)
		if (known->subject == place && known->info == meter->info[i] &&
		    strcmp(known->counter, meter->schema->name[i].text) == 0)
			stretch = known;
	if (!stretch) {
		vec_push(&episodes->stretches,
			 (struct episode){
				 .kind = EPISODE_GROWTH,
				 .subject = place,
				 .counter = meter->schema->name[i].text,
				 .info = meter->info[i],
				 .times = 1,
				 .start_ns = MIN(episodes->before_ns, sample->wall_ns),
				 .seen_ns = sample->time_ns - (is_overdue(sample, meter)
								       ? meter->interval_ns
								       : sample->interval_ns),
			 });
		stretch = vec_last(&episodes->stretches);
	}
	cover(stretch, sample, meter);
	stretch->end_ns = MAX(stretch->end_ns, sample->wall_ns);
	stretch->at_least |= meter->at[i].was_reset || meter->at[i].saturated;
	return stretch;
}

/* A link that drops and returns between two ticks shows in its counters alone. */
static void note_drops(struct episodes *episodes, size_t place, const struct meter *meter, size_t i)
{
	struct episode *episode =
		episode_now(episodes, &(struct episode){ .kind = EPISODE_DOWN, .subject = place });

	episode->is_news |= !episode->ongoing;
	episode->drops[meter->info[i]->family == FAMILY_NETDEV] += meter->at[i].delta;
	episode->health = MAX(episode->health, episodes_gravity_of_loss(episodes));
	episode->was_up = true;
	episode->at_least |= meter->at[i].saturated;
	episode->excused = false;
	cover(episode, episodes->sample, meter);
}

/* Over a long time, a busy 32-bit counter can come round so far that it seems to be reset. */
static bool was_surely_reset(const struct meter *meter, size_t i)
{
	const struct counter_info *info = meter->info[i];

	return meter->at[i].was_reset &&
	       (info->bits == 64 || (info->flags & COUNTER_SATURATES) ||
		info->class >= CLASS_RETRY || meter->interval_ns < STRETCH_NS / 2);
}

void episodes_follow_counter(struct episodes *episodes, size_t place,
			     const struct sampled_link *link, const struct meter *meter, size_t i)
{
	const struct tally *tally = &meter->at[i];
	const struct counter_info *info = meter->info[i];
	const uint64_t growth = growth_of(episodes, meter, i);
	struct episode *stretch;

	if (was_surely_reset(meter, i))
		cover(episode_note(episodes,
				   &(struct episode){ .kind = EPISODE_RESET, .subject = place },
				   HEALTH_WARNING),
		      episodes->sample, meter);
	if (tally->saturated)
		episode_note_state(episodes,
				   &(struct episode){ .kind = EPISODE_SATURATED,
						      .subject = place,
						      .counter = meter->schema->name[i].text,
						      .info = info },
				   HEALTH_OK);
	if (growth && counts_link_downs(info)) {
		note_drops(episodes, place, meter, i);
	} else if (growth) {
		stretch = stretch_for(episodes, place, meter, i);
		stretch->amount += growth;
		stretch->of_qps |= meter == &link->driver && !(info->flags & COUNTER_PORT_ONLY);
	}
}

void episodes_follow_qp_counter(struct episodes *episodes, size_t place,
				const struct sampled_counter *counter)
{
	const struct meter *meter = &counter->meter;

	for (size_t i = 0; !meter->quiet && i < meter_count(meter); i++) {
		const uint64_t growth = growth_of(episodes, meter, i);
		struct episode *stretch;

		/* What it gathered slowly while it was not read is no part of a burst now. */
		if (!growth ||
		    (is_overdue(episodes->sample, meter) &&
		     !thresholds_judge(episodes->thresholds, meter->schema->name[i].text,
				       meter->info[i],
				       (double)growth / ns_to_seconds(meter->interval_ns))))
			continue;
		stretch = stretch_for(episodes, place, meter, i);
		stretch->of_qps = true;
		if (!counter->allowed) {
			stretch->filtered_out += growth;
			continue;
		}
		if (episodes->sample->filter && counter->owner.kind < OWNER_SHARED)
			stretch->selected += growth;
		episode_add_share(stretch, &(struct episode_share){
						   counter->owner, counter->workload, growth,
						   is_by_group(episodes->by)
							   ? group_of_counter(episodes->by, counter)
							   : (struct group){ 0 } });
	}
}

/* Takes over what the stretch holds, which is part of an episode if it is over a limit. */
static void judge_stretch(struct episodes *episodes, struct episode *stretch, int64_t span_ns)
{
	stretch->peak_rate = (double)MAX(stretch->amount, episode_sum_of_shares(stretch)) /
			     ns_to_seconds(MAX(span_ns, STRETCH_NS));
	stretch->health = thresholds_judge(episodes->thresholds, stretch->counter, stretch->info,
					   stretch->peak_rate);
	if (!stretch->health) {
		episode_free(stretch);
		return;
	}
	vec_for_each(episode, &episodes->recent) {
		if (episode_kind_compare(episode, stretch) != 0 ||
		    stretch->start_ns - episode->end_ns > EPISODES_CLOSE_NS)
			continue;
		stretch->times = stretch->start_ns - episode->end_ns >= STRETCH_ENOUGH_NS;
		episode->is_news |= stretch->times;
		episode->start_ns = MIN(episode->start_ns, stretch->start_ns);
		episode_merge(episode, stretch);
		return;
	}
	episode_open(episodes, *stretch)->is_news = true;
}

void episodes_judge_stretches(struct episodes *episodes, int64_t time_ns, int64_t least_ns)
{
	size_t kept = 0;

	vec_for_each(stretch, &episodes->stretches)
		if (time_ns - stretch->seen_ns >= least_ns)
			judge_stretch(episodes, stretch, time_ns - stretch->seen_ns);
		else
			episodes->stretches.at[kept++] = *stretch;
	episodes->stretches.count = kept;
}
