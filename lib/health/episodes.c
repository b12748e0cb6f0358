// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows the host and its links from tick to tick, and notes the states that they are in. */
#include <stdio.h>
#include <sys/param.h>

#include "health/episodes_private.h"
#include "health/siblings.h"

/* Siblings are compared this often even if nothing changed, since an identity can come late. */
#define RANKING_TICKS 16
/* For how long after a reboot a link may be missing or down. */
#define BOOT_NS (300 * NS_PER_S)
/* The time of day may drift from the monotonic clock by this much in one tick, and by 0.1 %. */
#define CLOCK_STEP_NS (2 * NS_PER_S)

static const struct episode_subject *subject_find(const struct episodes *episodes, const char *host,
						  const struct link *link)
{
	vec_for_each(known, &episodes->subjects)
		if (known->link.port == link->port && strcmp(known->link.name, link->name) == 0 &&
		    strcmp(known->host, host) == 0)
			return known;
	return NULL;
}

static size_t subject_for(struct episodes *episodes, const char *host, const struct link *link)
{
	const struct episode_subject *known = subject_find(episodes, host, link);
	struct episode_subject subject = { .link = *link };

	if (known)
		return (size_t)(known - episodes->subjects.at);
	memcpy(subject.host, host, strnlen(host, sizeof(subject.host) - 1));
	vec_push(&episodes->subjects, subject);
	return episodes->subjects.count - 1;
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
		episode = episode_note(
			episodes, &(struct episode){ .kind = EPISODE_CLOCK_STEP, .subject = host },
			HEALTH_OK);
		episode->lasted_ns += passed_ns - sample->interval_ns;
		episode->end_ns = MAX(episode->end_ns, episodes->before_ns);
	}
	if (sample->list_error.cause)
		set_error(episode_note_state(
				  episodes,
				  &(struct episode){ .kind = EPISODE_UNLISTED, .subject = host },
				  HEALTH_UNKNOWN),
			  &sample->list_error);
}

static bool is_booting(const struct episodes *episodes, const struct episode_subject *subject)
{
	return subject->is_starting && episodes->sample->wall_ns - episodes->reboot_ns < BOOT_NS;
}

/* Takes back the outage that a move has just turned out to explain. */
static void follow_move(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	if (!link_changes_take(&episodes->subjects.at[place].changes, episodes->sample, link))
		return;
	vec_for_each(episode, &episodes->recent) {
		if (episode->kind != EPISODE_DOWN || episode->subject != place ||
		    !episode->ongoing || !episode->was_up || episodes->links_named)
			continue;
		episode->ongoing = false;
		episode->excused = !--episode->times;
	}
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
				episode_note(episodes, &key,
					     episodes->links_named ? HEALTH_CRITICAL : HEALTH_OK);
			}
		}
		subject->was_up = true;
		subject->is_starting = false;
	} else if (subject->state.state &&
		   ((subject->was_up && !subject->changes.is_moving) || episodes->links_named ||
		    subject->state.state > EPISODE_STATE_DOWN)) {
		episode = episode_note_state(episodes, &key, episodes_gravity_of_loss(episodes));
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
		episode = episode_note_state(
			episodes, &(struct episode){ .kind = EPISODE_SLOWER, .subject = place },
			HEALTH_WARNING);
		episode->speed =
			episode->speed ? MIN(episode->speed, subject->speed) : subject->speed;
		episode->former_speed = subject->best_speed;
	} else if (subject->best_speed && subject->speed > subject->best_speed) {
		episode = episode_note(episodes,
				       &(struct episode){ .kind = EPISODE_FASTER,
							  .subject = place,
							  .former_speed = subject->best_speed },
				       HEALTH_OK);
		episode->speed = subject->speed;
	} else if (subject->speed && subject->speed < subject->siblings_speed) {
		episode = episode_note_state(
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
			set_detail(episode_note_state(episodes, &key, HEALTH_WARNING),
				   bond->members[i].name);
}

static void follow_pcie(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	const struct episode key = { .kind = EPISODE_PCIE, .subject = place };
	char text[160];

	vec_for_each(hop, &link->hops) {
		if (!hop_is_downgraded(hop))
			continue;
		snprintf(text, sizeof(text), "%s ran at %u.%u GT/s x%u and not %u.%u GT/s x%u",
			 hop->address, hop->speed / 1000, hop->speed % 1000 / 100, hop->width,
			 hop->max_speed / 1000, hop->max_speed % 1000 / 100, hop->max_width);
		set_detail(episode_note_state(episodes, &key, HEALTH_WARNING), text);
	}
}

static void follow_parts(struct episodes *episodes, size_t place, const struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];

		if (status->state != PART_FAILED && status->state != PART_LATE)
			continue;
		/* An oversized counter hides a process, but the port's totals still include it. */
		set_error(episode_note_state(episodes,
					     &(struct episode){ .kind = EPISODE_UNREAD,
								.subject = place,
								.part = id },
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

/* VFs come and go with the containers and virtual machines that get them. */
static enum health gravity_of_removal(const struct episodes *episodes,
				      const struct episode_subject *subject)
{
	return subject->is_vf && !episodes->links_named ? HEALTH_OK
							: episodes_gravity_of_loss(episodes);
}

static void follow_link(struct episodes *episodes, const struct row *row)
{
	const struct sample *sample = episodes->sample;
	const struct sampled_link *link = row->link;
	const size_t place = subject_for(episodes, sample->origin.host, &link->link);
	struct episode_subject *subject = &episodes->subjects.at[place];

	if (link->presence != LINK_PRESENT) {
		subject->is_renamed = link->presence != LINK_REMOVED;
		follow_move(episodes, place, link);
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
		episode_note(episodes,
			     &(struct episode){ .kind = EPISODE_REMOVED, .subject = place },
			     gravity_of_removal(episodes, subject));
	if (!subject->tick) {
		subject->first_ns = sample->wall_ns;
		subject->is_starting = episodes->reboot_ns;
	}
	subject->tick = sample->ticks;
	subject->link = link->link;
	subject->is_renamed = false;
	subject->is_vf = link->identity.is_vf;
	follow_move(episodes, place, link);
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
				episodes_follow_counter(episodes, place, link, meter, i);
	}
	vec_for_each(counter, &link->counters)
		if (counter->allowed || counter->owner.kind < OWNER_SHARED)
			episodes_follow_qp_counter(episodes, place, counter);
}

static void follow_missing(struct episodes *episodes)
{
	const struct sample *sample = episodes->sample;

	for (size_t i = 0; i < episodes->subjects.count; i++) {
		const struct episode_subject *subject = &episodes->subjects.at[i];

		if (subject->tick && subject->tick != sample->ticks && !subject->is_renamed &&
		    !sample->list_error.cause && strcmp(subject->host, sample->origin.host) == 0)
			episode_note_state(
				episodes,
				&(struct episode){ .kind = EPISODE_REMOVED,
						   .subject = i,
						   .excused = is_booting(episodes, subject) },
				gravity_of_removal(episodes, subject));
	}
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
		episodes_judge_stretches(episodes, episodes->before_time_ns, INT64_MIN);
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
	episodes_judge_stretches(episodes, sample->time_ns, STRETCH_ENOUGH_NS);
	episodes_settle(episodes);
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

void episodes_finish(struct episodes *episodes)
{
	episodes_judge_stretches(episodes, episodes->before_time_ns, INT64_MIN);
	episodes_settle_all(episodes);
}

const struct link_changes *episodes_changes(const struct episodes *episodes, const char *host,
					    const struct link *link)
{
	const struct episode_subject *subject = subject_find(episodes, host, link);

	return subject ? &subject->changes : NULL;
}
