// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic top */
#include <locale.h>

#include "base/stop.h"
#include "cmd/companion.h"
#include "cmd/view.h"
#include "input.h"
#include "paint.h"
#include "screen.h"
#include "terminal.h"

/* Keys that are handled between two drawings, so that a flood of them cannot hold up the ticks. */
#define KEYS_AT_ONCE 64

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

/* Returns TERMINAL_NO_KEY, TERMINAL_LOST, or the last key taken if more may be waiting. */
static int take_keys(struct top *top)
{
	int key;

	for (int taken = 1; (key = terminal_key()) >= 0; taken++) {
		input_key(top, key);
		/* Sorting and paging go by what is on the screen, so a new view is drawn first. */
		if (top->done || taken == KEYS_AT_ONCE || !top_view(top)->page)
			break;
	}
	return key;
}

/* Returns false if the terminal has gone. */
static bool interact(struct top *top)
{
	struct source *source = top->source;
	int key = TERMINAL_NO_KEY;

	while (!top->done && !stop_requested() && key != TERMINAL_LOST) {
		struct source_wait wait;
		struct tick tick = { 0 };

		top_demand(top);
		screen_draw(top);
		/* Curses may hold more keys, which the terminal's descriptor would not show. */
		if ((key >= 0 ? source->step(source, &tick, &wait)
			      : source_next(source, terminal_fd(), &tick)) == SOURCE_TICK)
			top_apply(top, &tick);
		key = take_keys(top);
	}
	return key != TERMINAL_LOST || stop_requested();
}

static int run(struct cli *cli, const struct request *request)
{
	error_list problems = { 0 };
	struct stat_error err;
	struct top top;

	if (cli_option(cli, OPT_JSON)) {
		error_set(&err, EINVAL, "top draws a screen and has no JSON");
		return point_to_watch(cli, &err);
	}
	setlocale(LC_CTYPE, "");
	if (terminal_check(&err))
		return point_to_watch(cli, &err);
	top_init(&top, view_open(cli, request, (struct demand){ 0 }, 0), request->interval_ns);
	if (start(cli, request, &top)) {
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
	cli_fail_all(cli, &problems);
	top_free(&top);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-top", argc, argv, run);
}
