// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A sample cannot go back. So to show another time, the player starts a new one somewhat earlier,
 * and steps on from there. That fills the history, and brings back the last minute's troubles.
 */
#include "player.h"

#include <poll.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/stop.h"
#include "base/times.h"
#include "cmd/view.h"
#include "health/engine.h"
#include "output/finding_text.h"
#include "wording.h"

/* The most ticks that are read again for one key, so that it answers at once. */
#define REREAD_TICKS 3000
/* How many ticks a search reads between two looks at the keyboard. */
#define SEARCH_TICKS 256
#define HALF_A_DAY_NS (12 * 3600 * NS_PER_S)

static void read_next(struct top *top)
{
	struct playback *playback = &top->playback;
	enum source_event event;

	do
		event = source_next(top->source, -1, &playback->next);
	while (event == SOURCE_WAITING && !stop_requested());
	playback->has_next = event == SOURCE_TICK;
	if (playback->has_next && playback->next.recorded_interval_ns > 0)
		playback->recorded_ns = playback->next.recorded_interval_ns;
}

static void seek(struct top *top, int64_t wall_ns)
{
	tick_free(&top->playback.next);
	top->source->seek(top->source, wall_ns);
	read_next(top);
}

static bool is_continued_by(const struct tick *tick, const struct tick *next)
{
	return !next->after_gap && strcmp(tick->origin.boot, next->origin.boot) == 0 &&
	       tick->origin.core == next->origin.core && tick->origin.netns == next->origin.netns;
}

/* Merges the ticks of one interval. A step ends early at `limit_ns`, and on both sides of a gap. */
static void step(struct top *top, int64_t limit_ns)
{
	struct playback *playback = &top->playback;
	const int64_t due_ns = top->sample.time_ns + top->interval_ns - playback->recorded_ns / 2;
	const bool is_first = !playback->steps || playback->next.after_gap ||
			      strcmp(playback->next.origin.boot, top->sample.origin.boot) != 0;
	struct tick tick;

	playback->before_ns = top->sample.wall_ns;
	top->removed.text[0] = '\0';
	for (;;) {
		tick = playback->next;
		playback->next = (struct tick){ 0 };
		playback->ticks++;
		read_next(top);
		if (is_first || tick.time_ns >= due_ns || !playback->has_next ||
		    playback->next.wall_ns > limit_ns || !is_continued_by(&tick, &playback->next))
			break;
		top_merge(top, &tick);
	}
	if (!playback->steps++)
		playback->step_ns = top_step_ns(top);
	else if (playback->step_ns != top_step_ns(top) ||
		 (!is_first && tick.time_ns < due_ns && playback->next.wall_ns > limit_ns))
		playback->step_ns = 0;
	top_apply(top, &tick);
}

/* A new sample numbers its rows afresh, so the selection is found again by its name. */
static uint64_t id_of(const struct view *view, const struct phrase *identity)
{
	vec_for_each(entry, &view->entries)
		if (strcmp(say_identity(entry).text, identity->text) == 0)
			return entry->id;
	return 0;
}

/* The first tick has no rates, so there are at least two steps. */
static void replay(struct top *top, int64_t from_ns, int64_t to_ns)
{
	struct playback *playback = &top->playback;
	struct phrase selected[VIEW_DETAIL] = { 0 };
	const bool opened = top->opened;

	for (enum view_id id = 0; id < VIEW_DETAIL; id++)
		if (view_selected(&top->views[id]))
			selected[id] = say_identity(view_selected(&top->views[id]));
	top->opened = false;
	top_restart(top);
	playback->ticks = playback->steps = 0;
	seek(top, from_ns);
	while (playback->has_next && (playback->steps < 2 || playback->next.wall_ns <= to_ns))
		step(top, top->sample.wall_ns < to_ns ? to_ns : INT64_MAX);
	for (enum view_id id = 0; id < VIEW_DETAIL; id++)
		view_select(&top->views[id], id_of(&top->views[id], &selected[id]));
	top->opened = opened;
	top->subject = id_of(&top->views[top->tab], &top->subject_name);
	if (opened)
		top_update_subject(top);
}

bool player_start(struct top *top)
{
	read_next(top);
	while (top->playback.has_next && top->playback.steps < 2)
		step(top, INT64_MAX);
	return top->sample.ticks;
}

void player_forward(struct top *top)
{
	if (top->playback.has_next)
		step(top, INT64_MAX);
	top->paused |= !top->playback.has_next;
}

/* A whole number of steps, so that the last one is whole too. */
static int64_t lead_ns(const struct top *top)
{
	const int64_t step_ns = MAX(top_step_ns(top), NS_PER_MS);
	const int64_t wanted = MAX(HISTORY_LENGTH, TROUBLE_NS / step_ns + 1);
	const int64_t affordable = REREAD_TICKS * top->playback.recorded_ns / step_ns;

	return MAX(MIN(wanted, affordable), 1) * step_ns;
}

void player_go_to(struct top *top, int64_t wall_ns)
{
	seek(top, wall_ns);
	if (top->playback.has_next)
		wall_ns = top->playback.next.wall_ns;
	replay(top, MAX(wall_ns - lead_ns(top) + top->playback.recorded_ns / 2, 1), wall_ns);
}

/* Whether a replay from the sample's start gives the same steps and sums again, and soon. */
static bool can_repeat(const struct top *top)
{
	return top->playback.step_ns == top_step_ns(top) && top->playback.ticks <= REREAD_TICKS;
}

void player_back(struct top *top)
{
	const struct playback *playback = &top->playback;
	const int64_t shown_ns = top->sample.wall_ns;

	if (playback->steps > 2 && can_repeat(top))
		replay(top, top->sample.start_wall_ns, playback->before_ns);
	else
		player_go_to(top, playback->before_ns);
	if (top->sample.wall_ns == shown_ns)
		top->playback.notice = phrase_of("There is nothing earlier to show.");
}

static int parse_time(const char *text, int64_t shown_ns, int64_t *wall_ns, struct stat_error *err)
{
	const bool is_time_of_day = !text[strspn(text, "0123456789:.")];
	double seconds;

	/* A time of day is the nearest such. */
	if (text[0] != '+' && text[0] != '-')
		return time_parse(text, is_time_of_day ? shown_ns + HALF_A_DAY_NS : realtime_ns(),
				  0, wall_ns, err);
	if (duration_parse(text + 1, &seconds, err))
		return -err->cause;
	seconds =
		MIN(seconds, ns_to_seconds(text[0] == '+' ? (INT64_MAX - shown_ns) / 2 : shown_ns));
	*wall_ns = shown_ns + (int64_t)(seconds * NS_PER_S) * (text[0] == '+' ? 1 : -1);
	return 0;
}

void player_go_to_typed(struct top *top, const char *text)
{
	const int64_t slack_ns = top->playback.recorded_ns / 2;
	struct stat_error err;
	int64_t wall_ns = 0;

	if (parse_time(text, top->sample.wall_ns, &wall_ns, &err)) {
		top->playback.notice = phrase_of("%s", err.what);
		return;
	}
	/* Ticks are never quite on time, so this is the nearest. */
	player_go_to(top, MAX(wall_ns + slack_ns, 1));
	if (llabs(top->sample.wall_ns - wall_ns) > top_step_ns(top) + 2 * slack_ns)
		top->playback.notice =
			phrase_of("There is no sample from %s.", time_phrase(wall_ns).text);
}

static struct phrase say_finding(const struct finding *finding)
{
	const struct phrase link = finding->history
					   ? phrase_of(LINK_FMT ": ", LINK_ARG(&finding->link))
					   : phrase_of("%s", "");

	/* These have a line of their own on the screen. */
	if (finding->rule->id == RULE_GAP || finding->rule->id == RULE_REBOOT)
		return link;
	return phrase_of("%s%s %s", link.text, finding_headline(finding).text,
			 finding_owners(finding).text);
}

/* The gravest fault that began in the engine's latest tick, or NULL. */
static const struct finding *news_of(const struct engine *engine)
{
	const struct finding *news = NULL;

	vec_for_each(finding, &engine->recent)
		if (finding->is_news &&
		    health_severity(finding->level) > (news ? health_severity(news->level) : 0))
			news = finding;
	return news;
}

/* It looks at every tick, whatever the interval, with a sample of its own. */
void player_find_episode(struct top *top, int wake_fd)
{
	const int64_t shown_ns = top->sample.wall_ns;
	struct engine engine = { 0 };
	struct phrase notice = phrase_of("There is no later episode.");
	struct sample sample = { 0 };
	struct link link = { 0 };
	int64_t found_ns = 0;

	top->source->seek(top->source, shown_ns - 1);
	while (!found_ns && view_next(top->source, &sample)) {
		const struct finding *finding;

		engine_add_sample(&engine, &sample);
		finding = news_of(&engine);
		if (finding && finding->to_ns > shown_ns) {
			found_ns = finding->to_ns;
			notice = say_finding(finding);
			link = finding->link;
		} else if (sample.ticks % SEARCH_TICKS == 0 &&
			   poll(&(struct pollfd){ wake_fd, POLLIN }, 1, 0)) {
			found_ns = sample.wall_ns;
			notice = phrase_of("The search was stopped here.");
		}
	}
	engine_free(&engine);
	sample_free(&sample);
	if (!found_ns && can_repeat(top))
		replay(top, top->sample.start_wall_ns, shown_ns);
	else
		player_go_to(top, found_ns ? found_ns : shown_ns);
	top->playback.notice = notice;
	vec_for_each(entry, &top->views[VIEW_LINKS].entries)
		if (link_compare(&entry->row.link->link, &link) == 0)
			view_select(&top->views[VIEW_LINKS], entry->id);
}
