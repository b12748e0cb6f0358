// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens, extends and merges episodes, and keeps their number within bounds. */
#include <sys/param.h>

#include "health/episodes_private.h"

void episode_free(struct episode *episode)
{
	vec_free(&episode->shares);
	free(episode->detail);
}

int episode_kind_compare(const struct episode *a, const struct episode *b)
{
	int order = COMPARE(a->kind, b->kind);

	order = order ? order : COMPARE(a->subject, b->subject);
	order = order ? order : COMPARE(a->part, b->part);
	return order || !a->counter || !b->counter ? order : strcmp(a->counter, b->counter);
}

struct episode *episode_open(struct episodes *episodes, struct episode episode)
{
	const struct episode_subject *subject = &episodes->subjects.at[episode.subject];

	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): its subject is in the list. */
	memcpy(episode.host, subject->host, sizeof(episode.host));
	episode.link = subject->link;
	vec_push(&episodes->recent, episode);
	return vec_last(&episodes->recent);
}

struct episode *episode_now(struct episodes *episodes, const struct episode *key)
{
	const struct sample *sample = episodes->sample;
	struct episode *episode = NULL;

	vec_for_each(recent, &episodes->recent)
		if (episode_kind_compare(recent, key) == 0)
			episode = recent;
	if (!episode) {
		episode = episode_open(episodes, *key);
		episode->start_ns = episodes->before_ns;
	}
	episode->start_ns = MIN(episode->start_ns, sample->wall_ns);
	episode->end_ns = MAX(episode->end_ns, sample->wall_ns);
	return episode;
}

struct episode *episode_note(struct episodes *episodes, const struct episode *key,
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

struct episode *episode_note_state(struct episodes *episodes, const struct episode *key,
				   enum health health)
{
	struct episode *episode = episode_note(episodes, key, health);

	episode->ongoing = true;
	return episode;
}

void episode_add_share(struct episode *episode, const struct episode_share *share)
{
	struct episode_share *smallest = episode->shares.at;

	vec_for_each(known, &episode->shares) {
		if (owner_compare(&known->owner, &share->owner) == 0 &&
		    strcmp(known->owner.name, share->owner.name) == 0 &&
		    memcmp(&known->workload, &share->workload, sizeof(share->workload)) == 0 &&
		    group_compare(&known->group, &share->group) == 0) {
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

void episode_merge(struct episode *episode, struct episode *later)
{
	episode->health = MAX(episode->health, later->health);
	episode->end_ns = MAX(episode->end_ns, later->end_ns);
	episode->ongoing |= later->ongoing;
	episode->in_gap |= later->in_gap;
	episode->was_up |= later->was_up;
	episode->times += later->times;
	episode->lasted_ns += later->lasted_ns;
	episode->amount += later->amount;
	episode->filtered_out += later->filtered_out;
	episode->selected += later->selected;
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
		episode_add_share(episode, share);
	episode_free(later);
}

uint64_t episode_sum_of_shares(const struct episode *episode)
{
	uint64_t sum = episode->selected;

	/* The selected owners may be more than the list holds. */
	vec_for_each(share, &episode->shares)
		if (!episode->selected || share->owner.kind >= OWNER_SHARED)
			sum += share->amount;
	return sum;
}

static int kind_and_start_compare(const void *a, const void *b)
{
	const struct episode *left = a, *right = b;
	const int order = episode_kind_compare(left, right);

	return order ? order : COMPARE(left->start_ns, right->start_ns);
}

static void merge_close(episode_list *list, int64_t close_ns)
{
	size_t kept = 0;

	vec_sort(list, kind_and_start_compare);
	vec_for_each(episode, list) {
		struct episode *last = kept ? &list->at[kept - 1] : NULL;

		if (last && episode_kind_compare(last, episode) == 0 &&
		    episode->start_ns - last->end_ns <= close_ns)
			episode_merge(last, episode);
		else
			list->at[kept++] = *episode;
	}
	list->count = kept;
}

static size_t count_kinds(const episode_list *sorted)
{
	size_t kinds = 0;

	for (size_t i = 0; i < sorted->count; i++)
		kinds += !i || episode_kind_compare(&sorted->at[i - 1], &sorted->at[i]) != 0;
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

void episodes_settle(struct episodes *episodes)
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

	return order ? order : episode_kind_compare(left, right);
}

void episodes_settle_all(struct episodes *episodes)
{
	vec_for_each(episode, &episodes->recent)
		vec_push(&episodes->list, *episode);
	vec_free(&episodes->recent);
	merge_close(&episodes->list, episodes->close_ns);
	vec_for_each(episode, &episodes->list) {
		episode->amount = MAX(episode->amount, episode_sum_of_shares(episode));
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
	uint64_t rest = episode->amount - episode->selected;

	vec_for_each(share, &episode->shares)
		if (!episode->selected && share->owner.kind < OWNER_SHARED)
			rest -= share->amount;
	return rest - MIN(rest, episode->filtered_out);
}
