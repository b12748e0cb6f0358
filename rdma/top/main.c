// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic top */
#include <locale.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/stop.h"
#include "cmd/companion.h"
#include "cmd/view.h"
#include "paint.h"
#include "player.h"
#include "screen.h"
#include "terminal.h"

/* Keys that are handled between two drawings, so that a flood of them cannot hold up the ticks. */
#define KEYS_AT_ONCE 64
/* How long a recording that plays shows each step. */
#define PLAY_NS (500 * NS_PER_MS)

static int point_to_watch(struct cli *cli, struct stat_error *err)
{
	error_hint(err, "\"%s%s watch\" prints the same figures line by line",
		   strcmp(cli->name, "rdma") == 0 ? "rdma statistic" : cli->name,
		   cli_option(cli, OPT_JSON) ? " -j" : "");
	return cli_fail(cli, err);
}

/* Whatever is wrong from the start is said on stderr, where it stays. */
static bool start(struct cli *cli, const struct request *request, struct top *top)
{
	struct tick tick = { 0 };
	error_list problems;
	struct stat_error err;

	top_demand(top);
	while (source_next(top->source, -1, &tick) == SOURCE_WAITING)
		continue;
	top_apply(top, &tick);
	problems = view_selection_errors(&top->sample);
	if (!problems.count && !top->sample.links.count) {
		error_set(&err, ENODEV, "there are no RDMA links to show");
		if (request->links.exclude.count)
			error_hint(&err, "\"exclude\" may have left none");
		else
			error_hint(&err, "check that the adapter's driver is loaded");
		vec_push(&problems, err);
	}
	cli_fail_all(cli, &problems);
	return !cli->failed;
}

/* A link may come later in a recording, and damage in one place leaves the rest to be seen. */
static bool start_replay(struct cli *cli, struct top *top)
{
	struct stat_error err;

	if (top->source->seek && player_start(top))
		return true;
	cli_fail_all(cli, &top->source->problems);
	if (!cli->failed) {
		error_set(&err, ENODATA, "the recording has no samples");
		cli_fail(cli, &err);
	}
	return false;
}

static int check_seekable(const char *path, struct stat_error *err)
{
	struct stat status;

	if (!path || (strcmp(path, "-") != 0 && (stat(path, &status) || !S_ISFIFO(status.st_mode))))
		return 0;
	error_set(err, ESPIPE, "top moves back and forth in a recording, so it cannot read a pipe");
	return error_hint(err, "save the recording to a file, and name that after \"read\"");
}

/* Returns TERMINAL_NO_KEY, TERMINAL_LOST, or the last key taken if more may be waiting. */
static int handle_keys(struct top *top)
{
	int key;

	for (int taken = 1; (key = terminal_key()) >= 0; taken++) {
		input_key(top, key);
		/* Sorting and paging go by what is on the screen, so a new view is drawn first. */
		if (top->done || taken == KEYS_AT_ONCE || !top_view(top)->page ||
		    top->playback.searching)
			break;
	}
	return key;
}

/* Waits for a tick or a key, unless keys may be waiting already. */
static void wait_live(struct top *top, bool has_keys)
{
	struct source *source = top->source;
	struct source_wait wait;
	struct tick tick = { 0 };

	if ((has_keys ? source->step(source, &tick, &wait)
		      : source_next(source, terminal_fd(), &tick)) == SOURCE_TICK)
		top_apply(top, &tick);
}

/* The same for a recording, whose next step is due at `due_ns` while it plays. */
static void wait_replay(struct top *top, bool has_keys, int64_t *due_ns)
{
	const bool plays = !top->paused && !top->helping;

	if (top->playback.searching) {
		player_find_episode(top, terminal_fd());
		top->playback.searching = false;
	} else if (plays && monotonic_ns() >= *due_ns) {
		player_forward(top);
		*due_ns = monotonic_ns() + PLAY_NS;
	} else if (!has_keys) {
		stop_poll(&(struct pollfd){ terminal_fd(), POLLIN }, 1, plays ? *due_ns : INT64_MAX,
			  true);
	}
}

/* Returns false if the terminal has gone. */
static bool interact(struct top *top)
{
	int key = TERMINAL_NO_KEY;
	int64_t due_ns = 0;

	while (!top->done && !stop_requested() && key != TERMINAL_LOST) {
		if (!top->replays)
			top_demand(top);
		screen_draw(top);
		/* Curses may hold more keys, which the terminal's descriptor would not show. */
		if (top->replays)
			wait_replay(top, key >= 0, &due_ns);
		else
			wait_live(top, key >= 0);
		key = handle_keys(top);
	}
	return key != TERMINAL_LOST || stop_requested();
}

/* Each pass over a damaged place finds it again. */
static void fail_once_each(struct cli *cli, const error_list *problems)
{
	vec_for_each(problem, problems)
		if (!vec_any(other, problems,
			     other < problem && strcmp(other->what, problem->what) == 0))
			cli_fail(cli, problem);
}

static int run(struct cli *cli, const struct request *request)
{
	/* No filter applies to a link's totals, so with one, top starts on the processes. */
	const bool filtered = qp_filter_facts(&request->filter);
	const enum grouping by = filtered && request->by == BY_LINK ? BY_PROCESS : request->by;
	error_list problems = { 0 };
	struct stat_error err;
	struct top top;

	if (cli_option(cli, OPT_JSON)) {
		error_set(&err, EINVAL, "top draws a screen and has no JSON");
		return point_to_watch(cli, &err);
	}
	if (check_seekable(request->read, &err))
		return cli_fail(cli, &err);
	setlocale(LC_CTYPE, "");
	if (terminal_check(&err))
		return point_to_watch(cli, &err);
	top_init(&top, view_open(cli, request, (struct demand){ 0 }, 0), request->interval_ns,
		 request_replays(request), filtered ? &request->filter : NULL, by);
	if (top.replays ? start_replay(cli, &top) : start(cli, request, &top)) {
		if (terminal_open(&err)) {
			point_to_watch(cli, &err);
		} else {
			paint_init();
			if (!interact(&top)) {
				error_set(&err, EIO, "the terminal has gone");
				vec_push(&problems, err);
			}
			terminal_close();
		}
	}
	fail_once_each(cli, &top.source->problems);
	cli_fail_all(cli, &problems);
	top_free(&top);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-top", argc, argv, run);
}
