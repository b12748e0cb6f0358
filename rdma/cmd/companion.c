// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/companion.h"

#include <stdio.h>

#include "cli/prepare.h"
#include "cli/spawn.h"
#include "cmd/commands.h"
#include "cmd/companion_find.h"
#include "cmd/exporter.h"
#include "recording/replay.h"

/* Only companions link it, and only if its libraries were there. */
#pragma weak replay_open

const char *companion_of(const struct request *request)
{
	if (request->command->companion)
		return request->command->companion;
	if (request_has(request, KW_BIND))
		return "rdmastat-follow";
	if (request->command->run == cmd_export && exporter_serves(request))
		return "rdmastat-serve";
	return request_replays(request) || request->state ? "rdmastat-record" : NULL;
}

int companion_run(struct cli *cli, const struct request *request, const struct command_line *line,
		  size_t first)
{
	/* "--" ends the options, unless it has to stay in front of a command to run. */
	const size_t dashes = request->command->flags & COMMAND_ARGV ? line->before_dashes : first;
	struct companion_place place;
	word_list argv = { 0 };
	struct stat_error err;
	int status;

	if (companion_find(companion_of(request), &place, &err))
		return cli_refuse(cli, request->command, &err);
	vec_push(&argv, (char *)cli->name);
	if (place.selector)
		vec_push(&argv, (char *)place.selector);
	spawn_add_options(cli, ~(1U << OPT_BATCH), &argv);
	for (size_t i = first; i < line->words.count; i++) {
		if (i == dashes)
			vec_push(&argv, "--");
		vec_push(&argv, line->words.at[i]);
	}
	status = spawn_run(cli, place.path, &argv, NULL);
	vec_free(&argv);
	return status;
}

static int check_own(const char *name, const struct request *request, struct stat_error *err)
{
	const char *wanted = companion_of(request);

	if (request->help || !wanted || strcmp(wanted, name) != 0)
		return error_set(err, EINVAL, "%s is a part of rdmastat; run that instead", name);
	/* "fleet" takes "from" and "to" for Prometheus too. */
	if (replay_open || !request_replays(request) ||
	    (request->command->flags & COMMAND_RECORDED))
		return 0;
	error_set(err, ENOSYS, "this program was built without the means to read recordings");
	return error_hint(err, "./configure names the libraries that it needs");
}

int companion_main(const char *name, int argc, char **argv,
		   int (*run)(struct cli *cli, const struct request *request))
{
	struct command_line line = { 0 };
	struct request request = { 0 };
	struct stat_error err;
	struct cli cli;
	int ret, status;

	cli_init(&cli, argv[0]);
	ret = command_line_split(argv + 1, argc > 1 ? (size_t)argc - 1 : 0, &line, &err);
	cli.options = line.options;
	if (ret || request_parse(&statistic_command, &line, 0, &request, &err) ||
	    check_own(name, &request, &err))
		status = cli_refuse(&cli, request.command, &err);
	else
		status = request_run(&cli, &request, run);
	request_free(&request);
	vec_free(&line.words);
	fflush(stdout);
	cli_exit(&cli, status);
}
