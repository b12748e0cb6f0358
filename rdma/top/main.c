// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic top */
#include <locale.h>

#include "base/stop.h"
#include "cmd/companion.h"
#include "input.h"
#include "paint.h"
#include "screen.h"
#include "terminal.h"

/* Keys that are handled between two drawings, so that a flood of them cannot stop the clock. */
#define KEYS_AT_ONCE 64

static int point_to_watch(struct cli *cli, struct stat_error *err)
{
	error_hint(err, "\"%s%s watch\" prints the same figures line by line",
		   strcmp(cli->name, "rdma") == 0 ? "rdma statistic" : cli->name,
		   cli_option(cli, OPT_JSON) ? " -j" : "");
	return cli_fail(cli, err);
}

/* Whatever is wrong from the start is said on stderr, where it stays. */
static bool start(struct cli *cli, struct top *top)
{
	error_list problems = { 0 };
	struct stat_error err;

	top_sample(top, &problems);
	if (!problems.count && !top->totals.links.count) {
		error_set(&err, ENODEV, "there are no RDMA links to show");
		if (top->totals.selector->exclude.count)
			error_hint(&err, "\"exclude\" may have left none");
		else
			error_hint(&err, "check that the adapter's driver is loaded");
		vec_push(&problems, err);
	}
	cli_fail_all(cli, &problems);
	return !cli->failed;
}

/* Returns false if the terminal has gone. */
static bool take_keys(struct top *top)
{
	int key = terminal_key(top_due_ns(top));

	for (int taken = 1; key >= 0; taken++) {
		input_key(top, key);
		/* Sorting and paging go by what is on the screen, so a new view is drawn first. */
		if (top->done || taken == KEYS_AT_ONCE || !top_view(top)->page ||
		    top_due_ns(top) == 0)
			break;
		key = terminal_key(0);
	}
	return key != TERMINAL_LOST;
}

static void interact(struct top *top, error_list *problems)
{
	struct stat_error err;

	while (!top->done && !stop_requested()) {
		if (monotonic_ns() >= top_due_ns(top) && top_sample(top, problems))
			return;
		/* A named link may have gone before a view's first sample; that is not fatal. */
		problems->count = 0;
		screen_draw(top);
		if (!take_keys(top) && !stop_requested()) {
			error_set(&err, EIO, "the terminal has gone");
			vec_push(problems, err);
			return;
		}
	}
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
	top_init(&top, cli, request);
	if (start(cli, &top)) {
		if (terminal_open(&err)) {
			point_to_watch(cli, &err);
		} else {
			paint_init();
			interact(&top, &problems);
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
