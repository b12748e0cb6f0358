// SPDX-License-Identifier: GPL-2.0-or-later
/* The whole screen: the title, the table, its pane and the keys; or the help. */
#include "screen.h"

#include <curses.h>

#include "base/times.h"
#include "health/finding.h"
#include "output/units.h"
#include "wording.h"

/* With its title. The longest explanation takes this much in 80 columns, and a row says more. */
#define PANE_LEAST 5
#define PANE_EXPLANATION 9
#define PANE_MOST 12
/* Fewer lines than these are better spent on rows alone. */
#define PANE_NEEDS 10
#define HINTS 9

static const char *const help[][2] = {
	{ "Keys", NULL },
	{ "1 2 3  Tab", "links, processes, QP counters" },
	{ "o  O", "sum tab 2 by process, job, pod, user, cgroup or peer" },
	{ "Up Down  k j", "select a row; also PgUp, PgDn, Home or g, End or G" },
	{ "Enter", "open the row: its counters, and a link's findings and facts" },
	{ "Esc", "clear the filter, or close the row" },
	{ "Left Right  s", "sort by another column; r reverses the order" },
	{ "/", "filter by name, pid or status; Enter keeps it" },
	{ "Space  p", "pause: nothing is read" },
	{ "< >  - +", "a shorter or a longer interval" },
	{ "q", "quit" },
	{ "Marks", NULL },
	{ "!", "a finding of the last minute that \"check\" calls critical" },
	{ "*", "one that it warns of, or a read that is slow or failed" },
	{ "?  -  12+", "unknown; no such counter; at least 12" },
	{ "Columns", NULL },
	{ "LOAD  HISTORY", "against the link's speed; the history is the busier direction" },
	{ "ERRORS", "of a link: since top began; of QPs: since they were bound" },
	{ "REQ/s  PAUSE%", "requests received; pause received (RX) or sent (TX), at worst" },
	{ "GROWTH", "since top first read the counter" },
	{ "A link's figures include its processes'. The manual is rdmastat-top(8).", NULL },
};

static const char *const replay_help[][2] = {
	{ "In a recording", NULL },
	{ "t  T", "a step forward, or back; the interval is the step's length" },
	{ "b", "go to a time: 03:00, 2026-12-24 03:00, +10m, -1h" },
	{ "n", "go to the next episode, as \"report\" lists them" },
	{ "A  Z", "go to the start, or to the end" },
	{ "Space  p", "play, or pause" },
};

static void draw_help(struct area area, struct top *top)
{
	const size_t extra = top->replays ? ARRAY_SIZE(replay_help) : 0;
	const int hidden = (int)(extra + ARRAY_SIZE(help)) - area.height;

	if (top->help_first > hidden)
		top->help_first = hidden;
	if (top->help_first < 0)
		top->help_first = 0;
	for (size_t i = (size_t)top->help_first; i < extra + ARRAY_SIZE(help); i++) {
		const char *const *entry = i < extra ? replay_help[i] : help[i - extra];
		struct area line = area_take_lines(&area, 1);

		if (entry[1])
			paint_format(&line, STYLE_PLAIN, " %-16s%s", entry[0], entry[1]);
		else
			paint_text(&line, STYLE_STRONG, entry[0]);
	}
}

static void draw_title(struct area line, const struct top *top)
{
	static const char *const titles[VIEW_DETAIL] = { "Links", "Processes",	"Jobs",
							 "Pods",  "Users",	"Cgroups",
							 "Peers", "QP counters" };
	const struct tab *tab = &top->tabs[top->tab];
	const int64_t step_ns = top_step_ns(top);
	struct phrase pace = step_ns > 60 * NS_PER_S && top->replays
				     ? phrase_of("every %s", duration_phrase(step_ns).text)
				     : phrase_of("every %gs", ns_to_seconds(step_ns));
	/* The sample's time, not the present: it stands still in a pause. */
	const struct amount clock = time_of_day(tab->wall_ns, 0);
	const bool roomy = line.width >= 64;

	/* After a pause or another view, the rates are means over the whole gap. */
	if ((tab->span_ns > step_ns * 2 && tab->span_ns > NS_PER_S) ||
	    (top->replays && tab->span_ns && tab->span_ns < step_ns - step_ns / 4))
		pace = phrase_of("mean of %s, %s", duration_phrase(tab->span_ns).text, pace.text);
	for (unsigned int place = 0; place < TAB_COUNT; place++) {
		const enum view_id id = top_view_in_tab(top, place);

		if (id == top->tab)
			paint_format(&line, STYLE_SELECTED, "[%u %s]", place + 1, titles[id]);
		else if (roomy)
			paint_format(&line, STYLE_PLAIN, " %u %s ", place + 1, titles[id]);
	}
	area_take_columns(&line, 1);
	if (top->paused && !top->replays)
		paint_text(&line, STYLE_ERROR, "PAUSED ");
	paint_right(
		line, STYLE_PLAIN,
		phrase_of("%s  %s", pace.text, tab->ticks && !top->replays ? clock.text : "").text);
}

static void draw_place(struct area line, const struct top *top)
{
	const struct sample *sample = &top->sample;
	const struct playback *playback = &top->playback;
	const struct phrase shown = time_phrase(sample->wall_ns);
	const struct phrase start = time_phrase(sample->start_wall_ns);
	const size_t date_length = strcspn(shown.text, " ") + 1;
	const bool same_day = strncmp(shown.text, start.text, date_length) == 0;

	paint_format(&line, STYLE_STRONG, "%.*s%s ", (int)date_length, shown.text,
		     time_of_day(sample->wall_ns, playback->recorded_ns).text);
	paint_text(&line, playback->has_next ? STYLE_SELECTED : STYLE_ERROR,
		   !playback->has_next ? "END"
		   : top->paused       ? "PAUSED"
				       : "PLAYING");
	paint_format(&line, STYLE_PLAIN, " recording of %s, sums since %s", sample->origin.host,
		     start.text + (same_day ? date_length : 0));
}

/* Takes a line, unless there is no text. */
static void draw_notice(struct area *area, enum style style, const char *label, const char *text)
{
	struct area line = area_take_lines(area, text[0] ? 1 : 0);

	paint_format(&line, style, "%s%s", label, text);
}

static void draw_replay_notices(struct area *area, const struct top *top)
{
	const struct playback *playback = &top->playback;
	const struct sample *sample = &top->sample;
	const error_list *problems = &top->source->problems;

	if (sample->rebooted || sample->after_gap)
		draw_notice(
			area, STYLE_WARNING, sample->rebooted ? "Reboot: " : "Gap: ",
			phrase_of(
				"nothing was recorded for %s, since %s.",
				duration_phrase(llabs(sample->wall_ns - playback->before_ns)).text,
				time_phrase(playback->before_ns).text)
				.text);
	if (problems->count)
		draw_notice(area, STYLE_WARNING, "", vec_last(problems)->what);
	vec_for_each(error, &sample->unmatched)
		draw_notice(area, STYLE_WARNING, "", error->what);
	paint_paragraph(area, STYLE_STRONG, "",
			playback->searching ? "Looking for the next episode; any key stops."
					    : playback->notice.text);
}

static void draw_subject(struct area line, const struct top *top)
{
	const struct entry *subject = top_subject(top);

	paint_format(&line, STYLE_STRONG, "%s  ", top->subject_name.text);
	if (subject)
		paint_text(&line, style_of_level(subject->level), say_status(subject).text);
}

/* What concerns the view as a whole: a link that cannot be read may have no row to say so. */
static void draw_notices(struct area *area, const struct top *top)
{
	const struct stat_error *first = NULL;
	size_t failed = 0, unknown_peers = 0;

	vec_for_each(link, &top->sample.links) {
		const struct stat_error *error = (*link)->status[PART_COUNTERS].error;

		if (!error)
			error = (*link)->status[PART_QPS].error;
		if (error && !failed++)
			first = error;
		unknown_peers += (*link)->unknown_peers;
	}
	if (top->sample.list_error.cause)
		draw_notice(area, STYLE_ERROR, "", top->sample.list_error.what);
	else if (first && top->tab != VIEW_LINKS)
		draw_notice(area, STYLE_WARNING,
			    failed > 1 ? phrase_of("%zu links failed; ", failed).text : "",
			    first->what);
	if (top->sample.filter && !top->opened)
		draw_notice(area, STYLE_STRONG,
			    top->tab == VIEW_LINKS ? "These are whole links, not only " : "Only ",
			    phrase_of("%s.", qp_filter_phrase(top->sample.filter).text).text);
	if (unknown_peers && top->tab != VIEW_LINKS)
		draw_notice(area, STYLE_WARNING, "Left out: ",
			    phrase_of("%zu QP%s whose peer %s.", unknown_peers,
				      plural(unknown_peers),
				      top->replays ? "was not recorded"
						   : "is unknown; root can see more")
				    .text);
	draw_notice(area, STYLE_ERROR, "Removed: ", top->removed.text);
	if (top->replays)
		draw_replay_notices(area, top);
	else if (top->paused && top_is_behind(top))
		draw_notice(area, STYLE_WARNING, "", "This view is not up to date; Space resumes.");
}

static const char *why_empty(const struct top *top, const struct view *view)
{
	if (view->entries.count)
		return "No row matches the filter; Esc clears it.";
	if (top->opened)
		return top_subject(top) ? "It has no counters." : "It is gone; Esc goes back.";
	if (top_is_behind(top))
		return top->replays ? "This was not recorded." : NULL;
	if (!top->sample.links.count)
		return "There are no RDMA links.";
	if (top->sample.filter)
		return top->tab == VIEW_COUNTERS ? "No QP counter is known to have such a QP."
						 : "No such QP is known on these links.";
	if (top->tab == top->owners)
		return "No process has a QP on these links.";
	if (top->replays)
		return "There were no QP counters.";
	return "There are no QP counters; \"rdma statistic qp bind all\" makes them.";
}

/* The pane takes the lines that the rows leave, and an explanation is worth some rows. */
static int pane_height(const struct top *top, const struct view *view, int height)
{
	const int spare = height - 1 - (int)view->shown.count;
	const int least =
		top->opened && height >= 2 * PANE_EXPLANATION ? PANE_EXPLANATION - 1 : PANE_LEAST;

	if (height < PANE_NEEDS)
		return 0;
	return spare < least ? least : spare < PANE_MOST ? spare : PANE_MOST;
}

static void draw_body(struct area area, struct top *top)
{
	struct view *view = top_view(top);
	const struct entry *entry = view_selected(view);
	struct area table;

	if (top->replays)
		draw_place(area_take_lines(&area, 1), top);
	if (top->opened)
		draw_subject(area_take_lines(&area, 1), top);
	draw_notices(&area, top);
	if (entry) {
		table = area_take_lines(&area, area.height - pane_height(top, view, area.height));
		grid_draw(table, view);
		pane_draw(area, entry, !top->replays);
		return;
	}
	grid_draw(area_take_lines(&area, 2), view);
	paint_paragraph(&area, STYLE_PLAIN, "   ", why_empty(top, view));
	area_take_lines(&area, 1);
	if (top->opened && !view->entries.count && top_subject(top))
		pane_draw(area, top_subject(top), !top->replays);
}

static void draw_footer(struct area line, struct top *top)
{
	static const char *const live_hints[HINTS][2] = {
		{ "h", "help" },   { "q", "quit" },	 { "Tab", "view" },
		{ "o", "by" },	   { "Enter", "open" },	 { "s", "sort" },
		{ "/", "filter" }, { "Space", "pause" }, { "<>", "interval" },
	};
	static const char *const replay_hints[HINTS][2] = {
		{ "h", "help" },   { "q", "quit" },    { "t T", "step" },
		{ "b", "go to" },  { "n", "episode" }, { "Space", "play" },
		{ "Tab", "view" }, { "o", "by" },      { "Enter", "open" },
	};
	const char *const(*hints)[2] = top->replays ? replay_hints : live_hints;
	const struct view *view = top_view(top);
	struct phrase place = { "" };
	struct area left;

	if (top->helping) {
		paint_text(&line, STYLE_FAINT, "Up and Down scroll; any other key goes back.");
		return;
	}
	if (top->playback.asking) {
		paint_format(&line, STYLE_STRONG, "Go to: %s_", top->playback.answer);
		paint_text(&line, STYLE_PLAIN,
			   "  (03:00, 2026-12-24 03:00, +10m or -1h; Esc cancels)");
		return;
	}
	if (view->shown.count > view->page)
		place = phrase_of(" %zu/%zu", view->cursor + 1, view->shown.count);
	left = area_take_columns(&line, line.width - paint_width(place.text));
	paint_text(&line, STYLE_PLAIN, place.text);
	if (top->typing || view->filter[0]) {
		paint_format(&left, STYLE_STRONG, "Filter: %s", view->filter);
		paint_format(&left, STYLE_PLAIN, "%s  (%zu of %zu; %sEsc clears)",
			     top->typing ? "_" : "", view->shown.count, view->entries.count,
			     top->typing ? "Enter keeps, " : "");
		return;
	}
	for (size_t i = 0; i < HINTS; i++) {
		const bool back = top->opened && strcmp(hints[i][0], "Enter") == 0;
		const char *key = back ? "Esc" : hints[i][0], *action = back ? "back" : hints[i][1];

		if (strcmp(key, "o") == 0 && top->tab != top->owners)
			continue;
		if (paint_width(key) + 1 + paint_width(action) > left.width)
			break;
		paint_text(&left, STYLE_STRONG, key);
		area_take_columns(&left, 1);
		paint_text(&left, STYLE_FAINT, action);
		area_take_columns(&left, 2);
	}
}

void screen_draw(struct top *top)
{
	struct area area = { .height = LINES, .width = COLS };
	struct area body;

	erase();
	draw_title(area_take_lines(&area, 1), top);
	body = area_take_lines(&area, area.height > 3 ? area.height - 1 : area.height);
	if (top->helping)
		draw_help(body, top);
	else
		draw_body(body, top);
	draw_footer(area, top);
	refresh();
}
