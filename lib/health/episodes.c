// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/episodes.h"

#include <float.h>
#include <stdio.h>
#include <sys/param.h>

#include "health/growth.h"
#include "health/siblings.h"

/* Ticks jitter, so a stretch that is this nearly whole does not wait for one more. */
#define STRETCH_ENOUGH_NS (STRETCH_NS * 9 / 10)
/* Siblings are compared this often even if nothing changed, since an identity can come late. */
#define RANKING_TICKS 16
/* For how long after a reboot a link may be missing or down. */
#define BOOT_NS (300 * NS_PER_S)
/* The time of day may drift from the monotonic clock by this much in one tick, and by 0.1 %. */
#define CLOCK_STEP_NS (2 * NS_PER_S)

/* A link by its host and name, so that it stays the same through reboots; or with port 0, a host.
 */
struct episode_subject {
	char host[sizeof(((struct origin *)0)->host)];
	struct link link;
	uint64_t tick;		 /* the last in which it was there */
	int64_t first_ns;	 /* the first */
	struct port_state state; /* as last known; all zeros before that */
	bool was_up, is_starting, is_renamed, is_vf;
	uint64_t speed, best_speed; /* while it was up */
	uint64_t siblings_speed;    /* if most are faster */
	struct link_rate bond;	    /* as it last was with the most members */
};

static size_t subject_for(struct episodes *episodes, const char *host, const struct link *link)
{
	struct episode_subject subject = { .link = *link };

	vec_for_each(known, &episodes->subjects)
		if (known->link.port == link->port && strcmp(known->link.name, link->name) == 0 &&
		    strcmp(known->host, host) == 0)
			return (size_t)(known - episodes->subjects.at);
	memcpy(subject.host, host, strnlen(host, sizeof(subject.host) - 1));
	vec_push(&episodes->subjects, subject);
	return episodes->subjects.count - 1;
}

static void episode_free(struct episode *episode)
{
	vec_free(&episode->shares);
	free(episode->detail);
}

/* Episodes that compare equal may be merged. */
static int kind_compare(const struct episode *a, const struct episode *b)
{
	int order = COMPARE(a->kind, b->kind);

	order = order ? order : COMPARE(a->subject, b->subject);
	order = order ? order : COMPARE(a->part, b->part);
	return order || !a->counter || !b->counter ? order : strcmp(a->counter, b->counter);
}

static struct episode *episode_open(struct episodes *episodes, struct episode episode)
{
	const struct episode_subject *subject = &episodes->subjects.at[episode.subject];

	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): its subject is in the list. */
	memcpy(episode.host, subject->host, sizeof(episode.host));
	episode.link = subject->link;
	vec_push(&episodes->recent, episode);
	return vec_last(&episodes->recent);
}

/* The episode that this tick belongs to. `key` has its kind, subject, and counter or part. */
static struct episode *episode_now(struct episodes *episodes, const struct episode *key)
{
	const struct sample *sample = episodes->sample;
	struct episode *episode = NULL;

	vec_for_each(recent, &episodes->recent)
		if (kind_compare(recent, key) == 0)
			episode = recent;
	if (!episode) {
		episode = episode_open(episodes, *key);
		episode->start_ns = episodes->before_ns;
	}
	episode->start_ns = MIN(episode->start_ns, sample->wall_ns);
	episode->end_ns = MAX(episode->end_ns, sample->wall_ns);
	return episode;
}

/* Notes that this tick shows it, which begins a stretch unless the tick before did too. */
static struct episode *note(struct episodes *episodes, const struct episode *key,
			    enum health health)
{
	const struct sample *sample = episodes->sample;
	struct episode *episode = episode_now(episodes, key);

	if (!episode->times || episode->tick + 1 < sample->ticks) {
		episode->times++;
		episode->in_gap |= sample->after_gap && !episode_is_of_host(episode);
		episode->is_news |= !key->excused;
	} else if (episode->ongoing && episode->tick != sample->ticks) {
		episode->lasted_ns += MAX(sample->wall_ns - episode->seen_ns, 0);
	}
	episode->is_news |= episode->excused && !key->excused;
	episode->excused &= key->excused;
	episode->health = MAX(episode->health, health);
	episode->tick = sample->ticks;
	episode->seen_ns = sample->wall_ns;
	return episode;
}

/* The same for a state, which lasts until a tick no longer shows it. */
static struct episode *note_state(struct episodes *episodes, const struct episode *key,
				  enum health health)
{
	struct episode *episode = note(episodes, key, health);

	episode->ongoing = true;
	return episode;
}

static void set_detail(struct episode *episode, const char *text)
{
	if (!episode->detail)
		episode->detail = xstrndup(text, strlen(text));
}

static void set_error(struct episode *episode, const struct stat_error *error)
{
	if (error)
		set_detail(episode, error->what);
}

static void follow_host(struct episodes *episodes)
{
	const struct sample *sample = episodes->sample;
	const size_t host = subject_for(episodes, sample->origin.host, &(struct link){ 0 });
	const int64_t passed_ns = sample->wall_ns - episodes->before_ns;
	struct episode *episode;

	if (sample->rebooted || sample->after_gap) {
		episode = episode_now(
			episodes,
			&(struct episode){ .kind = sample->rebooted ? EPISODE_REBOOT : EPISODE_GAP,
					   .subject = host });
		episode->health = sample->rebooted ? HEALTH_WARNING : HEALTH_UNKNOWN;
		episode->times++;
		episode->lasted_ns += sample->rebooted ? MAX(passed_ns, 0) : sample->interval_ns;
		episode->is_news = true;
	}
	if (sample->rebooted) {
		episodes->reboot_ns = sample->wall_ns;
		vec_for_each(subject, &episodes->subjects)
			subject->is_starting = true;
	} else if (llabs(passed_ns - sample->interval_ns) >
		   CLOCK_STEP_NS + sample->interval_ns / 1000) {
		episode = note(episodes,
			       &(struct episode){ .kind = EPISODE_CLOCK_STEP, .subject = host },
			       HEALTH_OK);
		episode->lasted_ns += passed_ns - sample->interval_ns;
		episode->end_ns = MAX(episode->end_ns, episodes->before_ns);
	}
	if (sample->list_error.cause)
		set_error(note_state(episodes,
				     &(struct episode){ .kind = EPISODE_UNLISTED, .subject = host },
				     HEALTH_UNKNOWN),
			  &sample->list_error);
}

static bool is_booting(const struct episodes *episodes, const struct episode_subject *subject)
{
	return subject->is_starting && episodes->sample->wall_ns - episodes->reboot_ns < BOOT_NS;
}

static enum health gravity_of_loss(const struct episodes *episodes)
{
	return episodes->links_named ? HEALTH_CRITICAL : HEALTH_WARNING;
}

static void follow_state(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	struct episode_subject *subject = &episodes->subjects.at[place];
	const struct episode key = { .kind = EPISODE_DOWN,
				     .subject = place,
				     .excused = is_booting(episodes, subject) };
	const struct port_state before = subject->state;
	struct episode *episode;

	if (link->has_state)
		subject->state = link->state;
	if (subject->state.state == PORT_STATE_ACTIVE) {
		/* Only now is it plain that this was no unused port. */
		if (before.state && !subject->was_up && !key.excused) {
			episode = episode_now(episodes, &key);
			if (!episode->times) {
				episode->start_ns = subject->first_ns;
				episode->lasted_ns = episode->end_ns - episode->start_ns;
				episode->state = before;
				note(episodes, &key,
				     episodes->links_named ? HEALTH_CRITICAL : HEALTH_OK);
			}
		}
		subject->was_up = true;
		subject->is_starting = false;
	} else if (subject->state.state && (subject->was_up || episodes->links_named ||
					    subject->state.state > EPISODE_STATE_DOWN)) {
		episode = note_state(episodes, &key, gravity_of_loss(episodes));
		episode->was_up |= subject->was_up;
		if (!episode->state.state)
			episode->state = subject->state;
	}
}

/* A port that is down gives a speed that means nothing. */
static void follow_speed(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	struct episode_subject *subject = &episodes->subjects.at[place];
	struct episode *episode;

	if (link_is_active(link) && link->status[PART_SPEED].state == PART_READ &&
	    link->rate.bits_per_second)
		subject->speed = link->rate.bits_per_second;
	if (episodes->ranks_changed)
		subject->siblings_speed = siblings_faster_speed(episodes->sample, link);
	if (subject->speed < subject->best_speed) {
		episode = note_state(episodes,
				     &(struct episode){ .kind = EPISODE_SLOWER, .subject = place },
				     HEALTH_WARNING);
		episode->speed =
			episode->speed ? MIN(episode->speed, subject->speed) : subject->speed;
		episode->former_speed = subject->best_speed;
	} else if (subject->best_speed && subject->speed > subject->best_speed) {
		episode = note(episodes,
			       &(struct episode){ .kind = EPISODE_FASTER,
						  .subject = place,
						  .former_speed = subject->best_speed },
			       HEALTH_OK);
		episode->speed = subject->speed;
	} else if (subject->speed && subject->speed < subject->siblings_speed) {
		episode = note_state(
			episodes, &(struct episode){ .kind = EPISODE_SLOW_RAIL, .subject = place },
			HEALTH_WARNING);
		episode->speed = subject->speed;
		episode->former_speed = subject->siblings_speed;
	}
	subject->best_speed = MAX(subject->best_speed, subject->speed);
}

static bool has_member_up(const struct link_rate *rate, const char *name)
{
	for (size_t i = 0; i < rate->member_count; i++)
		if (strcmp(rate->members[i].name, name) == 0)
			return rate->members[i].is_up;
	return false;
}

/* A member that has left the bond is lost until it returns, or another takes its place. */
static void follow_bond(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	const struct episode key = { .kind = EPISODE_BOND, .subject = place };
	struct link_rate *bond = &episodes->subjects.at[place].bond;

	if (!link_is_active(link) || (!link->rate.bits_per_second && !link->rate.member_count))
		return;
	if (link->is_new || link->rate.member_count >= bond->member_count)
		*bond = link->rate;
	for (size_t i = 0; i < bond->member_count; i++)
		if (!has_member_up(&link->rate, bond->members[i].name))
			set_detail(note_state(episodes, &key, HEALTH_WARNING),
				   bond->members[i].name);
}

static void follow_pcie(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	const struct episode key = { .kind = EPISODE_PCIE, .subject = place };
	char text[160];

	vec_for_each(hop, &link->hops) {
		if (!hop->speed || !hop->width ||
		    (hop->speed >= hop->max_speed && hop->width >= hop->max_width))
			continue;
		snprintf(text, sizeof(text), "%s ran at %u.%u GT/s x%u and not %u.%u GT/s x%u",
			 hop->address, hop->speed / 1000, hop->speed % 1000 / 100, hop->width,
			 hop->max_speed / 1000, hop->max_speed % 1000 / 100, hop->max_width);
		set_detail(note_state(episodes, &key, HEALTH_WARNING), text);
	}
}

static void follow_parts(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];

		if (status->state != PART_FAILED && status->state != PART_LATE)
			continue;
		/* An oversized counter hides a process, but the port's totals still include it. */
		set_error(note_state(episodes,
				     &(struct episode){
					     .kind = EPISODE_UNREAD, .subject = place, .part = id },
				     status->error && status->error->cause == EMSGSIZE &&
						     (id == PART_COUNTERS || id == PART_QPS)
					     ? HEALTH_OK
					     : HEALTH_UNKNOWN),
			  status->error);
		/* The parts after a late one wait for the same answer. */
		if (status->state == PART_LATE)
			break;
	}
}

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
	episode->health = MAX(episode->health, gravity_of_loss(episodes));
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

static void follow_counter(struct episodes *episodes, size_t place, const struct sampled_link *link,
			   const struct meter *meter, size_t i)
{
	const struct tally *tally = &meter->at[i];
	const struct counter_info *info = meter->info[i];
	const uint64_t growth = growth_of(episodes, meter, i);
	struct episode *stretch;

	if (was_surely_reset(meter, i))
		cover(note(episodes, &(struct episode){ .kind = EPISODE_RESET, .subject = place },
			   HEALTH_WARNING),
		      episodes->sample, meter);
	if (tally->saturated)
		note_state(episodes,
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

/* The smallest share makes room for a larger one, so a share may be too low but never too high. */
static void add_share(struct episode *episode, const struct episode_share *share)
{
	struct episode_share *smallest = episode->shares.at;

	vec_for_each(known, &episode->shares) {
		if (owner_compare(&known->owner, &share->owner) == 0 &&
		    strcmp(known->owner.name, share->owner.name) == 0 &&
		    memcmp(&known->workload, &share->workload, sizeof(share->workload)) == 0) {
			known->amount += share->amount;
			return;
		}
		if (known->amount < smallest->amount)
			smallest = known;
	}
	if (episode->shares.count < EPISODE_SHARES_MAX)
		vec_push(&episode->shares, *share);
	else if (smallest && smallest->amount < share->amount)
		*smallest = *share;
}

/*
 * A link and its QP counters are read at different moments, so either may show a growth first. An
 * owner is charged with what its own counters saw, and never with the link's growth.
 */
static void follow_qp_counter(struct episodes *episodes, size_t place,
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
		add_share(stretch,
			  &(struct episode_share){ counter->owner, counter->workload, growth });
	}
}

/* VFs come and go with the containers and virtual machines that get them. */
static enum health gravity_of_removal(const struct episodes *episodes,
				      const struct episode_subject *subject)
{
	return subject->is_vf && !episodes->links_named ? HEALTH_OK : gravity_of_loss(episodes);
}

static void follow_link(struct episodes *episodes, const struct row *row)
{
	const struct sample *sample = episodes->sample;
	const struct sampled_link *link = row->link;
	const size_t place = subject_for(episodes, sample->origin.host, &link->link);
	struct episode_subject *subject = &episodes->subjects.at[place];

	if (link->presence != LINK_PRESENT) {
		subject->is_renamed = link->presence == LINK_RENAMED_AWAY;
		return;
	}
	/* A device that takes another name has not been removed. */
	if (!link->is_new && subject->tick + 1 != sample->ticks)
		vec_for_each(other, &episodes->subjects)
			other->is_renamed |= other->link.dev == link->link.dev &&
					     other->link.port == link->link.port &&
					     other->tick + 1 == sample->ticks;
	if (link->is_new && subject->tick && subject->tick + 1 == sample->ticks &&
	    !sample->rebooted)
		note(episodes, &(struct episode){ .kind = EPISODE_REMOVED, .subject = place },
		     gravity_of_removal(episodes, subject));
	if (!subject->tick) {
		subject->first_ns = sample->wall_ns;
		subject->is_starting = episodes->reboot_ns;
	}
	subject->tick = sample->ticks;
	subject->link = link->link;
	subject->is_renamed = false;
	subject->is_vf = link->identity.is_vf;
	if (link->link.named || !is_auxiliary(&link->identity)) {
		follow_state(episodes, place, link);
		follow_speed(episodes, place, link);
		follow_bond(episodes, place, link);
		follow_pcie(episodes, place, link);
	}
	follow_parts(episodes, place, link);
	for (size_t each = 0; each < row->meter_count; each++) {
		const struct meter *meter = row->meters[each];

		for (size_t i = 0; !meter->quiet && i < meter->schema->count; i++)
			if (!meter->at[i].still)
				follow_counter(episodes, place, link, meter, i);
	}
	vec_for_each(counter, &link->counters)
		if (counter->allowed)
			follow_qp_counter(episodes, place, counter);
}

static void follow_missing(struct episodes *episodes)
{
	const struct sample *sample = episodes->sample;

	for (size_t i = 0; i < episodes->subjects.count; i++) {
		const struct episode_subject *subject = &episodes->subjects.at[i];

		if (subject->tick && subject->tick != sample->ticks && !subject->is_renamed &&
		    !sample->list_error.cause && strcmp(subject->host, sample->origin.host) == 0)
			note_state(episodes,
				   &(struct episode){ .kind = EPISODE_REMOVED,
						      .subject = i,
						      .excused = is_booting(episodes, subject) },
				   gravity_of_removal(episodes, subject));
	}
}

/* Takes over what `later` holds. */
static void merge(struct episode *episode, struct episode *later)
{
	episode->health = MAX(episode->health, later->health);
	episode->end_ns = MAX(episode->end_ns, later->end_ns);
	episode->ongoing |= later->ongoing;
	episode->in_gap |= later->in_gap;
	episode->was_up |= later->was_up;
	episode->times += later->times;
	episode->lasted_ns += later->lasted_ns;
	episode->amount += later->amount;
	episode->at_least |= later->at_least;
	episode->of_qps |= later->of_qps;
	episode->peak_rate = MAX(episode->peak_rate, later->peak_rate);
	episode->drops[0] += later->drops[0];
	episode->drops[1] += later->drops[1];
	if (episode->kind == EPISODE_SLOWER)
		episode->speed = MIN(episode->speed, later->speed);
	else
		episode->speed = later->speed;
	if (!episode->state.state)
		episode->state = later->state;
	vec_for_each(share, &later->shares)
		add_share(episode, share);
	episode_free(later);
}

static uint64_t sum_of_shares(const struct episode *episode)
{
	uint64_t sum = 0;

	vec_for_each(share, &episode->shares)
		sum += share->amount;
	return sum;
}

/* Takes over what the stretch holds, which is part of an episode if it is over a limit. */
static void judge_stretch(struct episodes *episodes, struct episode *stretch, int64_t span_ns)
{
	stretch->peak_rate = (double)MAX(stretch->amount, sum_of_shares(stretch)) /
			     ns_to_seconds(MAX(span_ns, STRETCH_NS));
	stretch->health = thresholds_judge(episodes->thresholds, stretch->counter, stretch->info,
					   stretch->peak_rate);
	if (!stretch->health) {
		episode_free(stretch);
		return;
	}
	vec_for_each(episode, &episodes->recent) {
		if (kind_compare(episode, stretch) != 0 ||
		    stretch->start_ns - episode->end_ns > EPISODES_CLOSE_NS)
			continue;
		stretch->times = stretch->start_ns - episode->end_ns >= STRETCH_ENOUGH_NS;
		episode->is_news |= stretch->times;
		episode->start_ns = MIN(episode->start_ns, stretch->start_ns);
		merge(episode, stretch);
		return;
	}
	episode_open(episodes, *stretch)->is_news = true;
}

/* As "check" does, growth is judged in stretches of a few seconds. `time_ns` is where they end. */
static void judge_stretches(struct episodes *episodes, int64_t time_ns, int64_t least_ns)
{
	size_t kept = 0;

	vec_for_each(stretch, &episodes->stretches)
		if (time_ns - stretch->seen_ns >= least_ns)
			judge_stretch(episodes, stretch, time_ns - stretch->seen_ns);
		else
			episodes->stretches.at[kept++] = *stretch;
	episodes->stretches.count = kept;
}

static int kind_and_start_compare(const void *a, const void *b)
{
	const struct episode *left = a, *right = b;
	const int order = kind_compare(left, right);

	return order ? order : COMPARE(left->start_ns, right->start_ns);
}

static void merge_close(episode_list *list, int64_t close_ns)
{
	size_t kept = 0;

	vec_sort(list, kind_and_start_compare);
	vec_for_each(episode, list) {
		struct episode *last = kept ? &list->at[kept - 1] : NULL;

		if (last && kind_compare(last, episode) == 0 &&
		    episode->start_ns - last->end_ns <= close_ns)
			merge(last, episode);
		else
			list->at[kept++] = *episode;
	}
	list->count = kept;
}

static size_t count_kinds(const episode_list *sorted)
{
	size_t kinds = 0;

	for (size_t i = 0; i < sorted->count; i++)
		kinds += !i || kind_compare(&sorted->at[i - 1], &sorted->at[i]) != 0;
	return kinds;
}

/* Episodes of different kinds never merge, so with very many kinds the list has to be longer. */
static void make_room(struct episodes *episodes)
{
	episode_list *list = &episodes->list;

	merge_close(list, episodes->close_ns);
	episodes->room = MAX(episodes->room, 2 * count_kinds(list));
	while (list->count > episodes->room / 4 * 3 && episodes->close_ns <= INT64_MAX / 2) {
		episodes->close_ns *= 2;
		merge_close(list, episodes->close_ns);
	}
}

/* Ends the states that this tick did not show, and puts away the episodes that are long over. */
static void settle(struct episodes *episodes)
{
	const struct sample *sample = episodes->sample;
	size_t kept = 0;

	vec_for_each(episode, &episodes->recent) {
		if (episode->ongoing && episode->tick != sample->ticks) {
			episode->ongoing = false;
			episode->lasted_ns += MAX(sample->wall_ns - episode->seen_ns, 0);
			episode->end_ns = MAX(episode->end_ns, sample->wall_ns);
		}
		if (episode->excused && !episode->ongoing)
			episode_free(episode);
		else if (episode->tick == sample->ticks ||
			 llabs(sample->wall_ns - episode->end_ns) <= EPISODES_CLOSE_NS)
			episodes->recent.at[kept++] = *episode;
		else
			vec_push(&episodes->list, *episode);
	}
	episodes->recent.count = kept;
	if (episodes->list.count >= episodes->room)
		make_room(episodes);
}

const struct episode *episodes_follow(struct episodes *episodes, const struct sample *sample)
{
	const struct episode *news = NULL;

	if (!episodes->room) {
		episodes->room = EPISODES_MAX;
		episodes->close_ns = EPISODES_CLOSE_NS;
		episodes->before_ns = sample->wall_ns - sample->interval_ns;
	}
	episodes->sample = sample;
	if (sample->after_gap || sample->rebooted)
		judge_stretches(episodes, episodes->before_time_ns, INT64_MIN);
	follow_host(episodes);
	rows_group(sample, BY_LINK, &episodes->rows);
	episodes->ranks_changed = false;
	vec_for_each(row, &episodes->rows)
		episodes->ranks_changed |= row->link->is_new || row->link->state_changed ||
					   row->link->speed_changed || row->trouble ||
					   row->link->presence != LINK_PRESENT ||
					   sample->ticks % RANKING_TICKS == 0;
	vec_for_each(row, &episodes->rows)
		follow_link(episodes, row);
	follow_missing(episodes);
	judge_stretches(episodes, sample->time_ns, STRETCH_ENOUGH_NS);
	settle(episodes);
	episodes->before_ns = sample->wall_ns;
	episodes->before_time_ns = sample->time_ns;
	vec_for_each(episode, &episodes->recent) {
		if (episode->is_news && (!news || episode_gravity(episode) > episode_gravity(news)))
			news = episode;
		episode->is_news = false;
	}
	return news;
}

void episodes_add_gap(struct episodes *episodes, const char *host, int64_t from_ns, int64_t to_ns)
{
	episode_open(episodes, (struct episode){ .kind = EPISODE_GAP,
						 .health = HEALTH_UNKNOWN,
						 .start_ns = from_ns,
						 .end_ns = to_ns,
						 .times = 1,
						 .lasted_ns = to_ns - from_ns,
						 .subject = subject_for(episodes, host,
									&(struct link){ 0 }) });
}

static int share_compare(const void *a, const void *b)
{
	const struct episode_share *left = a, *right = b;
	const int order = COMPARE(right->amount, left->amount);

	return order ? order : owner_compare(&left->owner, &right->owner);
}

static int start_compare(const void *a, const void *b)
{
	const struct episode *left = a, *right = b;
	const int order = COMPARE(left->start_ns, right->start_ns);

	return order ? order : kind_compare(left, right);
}

void episodes_finish(struct episodes *episodes)
{
	judge_stretches(episodes, episodes->before_time_ns, INT64_MIN);
	vec_for_each(episode, &episodes->recent)
		vec_push(&episodes->list, *episode);
	vec_free(&episodes->recent);
	merge_close(&episodes->list, episodes->close_ns);
	vec_for_each(episode, &episodes->list) {
		episode->amount = MAX(episode->amount, sum_of_shares(episode));
		episode->times = MAX(episode->times, MAX(episode->drops[0], episode->drops[1]));
		if (episode_is_flap(episode))
			episode->health = HEALTH_CRITICAL;
		/* The ticks ended before the link had had its time to start. */
		if (episode->excused)
			episode->health = HEALTH_UNKNOWN;
		vec_sort(&episode->shares, share_compare);
	}
	vec_sort(&episodes->list, start_compare);
}

void episodes_free(struct episodes *episodes)
{
	vec_for_each(episode, &episodes->list)
		episode_free(episode);
	vec_for_each(episode, &episodes->recent)
		episode_free(episode);
	vec_for_each(stretch, &episodes->stretches)
		episode_free(stretch);
	vec_free(&episodes->stretches);
	vec_free(&episodes->list);
	vec_free(&episodes->recent);
	vec_free(&episodes->subjects);
	vec_free(&episodes->rows);
}

uint64_t episode_unowned(const struct episode *episode)
{
	uint64_t rest = episode->amount;

	vec_for_each(share, &episode->shares)
		if (share->owner.kind == OWNER_PROCESS || share->owner.kind == OWNER_KERNEL)
			rest -= share->amount;
	return rest;
}
