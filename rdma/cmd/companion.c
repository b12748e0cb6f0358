// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/companion.h"

#include <stdio.h>

#include "cli/prepare.h"
#include "cli/spawn.h"
#include "cmd/commands.h"
#include "cmd/companion_find.h"

int companion_run(struct cli *cli, const struct request *request, const struct command_line *line,
		  size_t first)
{
	/* "--" ends the options, unless it has to stay in front of a command to run. */
	const size_t dashes = request->command->flags & COMMAND_ARGV ? line->before_dashes : first;
	struct companion_place place;
	word_list argv = { 0 };
	struct stat_error err;
	int status;

	if (companion_find(request->command->companion(request), &place, &err))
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

static bool belongs_to(const char *name, const struct request *request)
{
	const char *wanted =
		request->command->companion ? request->command->companion(request) : NULL;

	return !request->help && wanted && strcmp(wanted, name) == 0;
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
	if (!ret)
		ret = request_parse(&statistic_command, &line, 0, &request, &err);
	if (!ret && !belongs_to(name, &request))
		ret = error_set(&err, EINVAL, "%s is a part of rdmastat; run that instead", name);
	if (!ret)
		ret = request_prepare(&cli, &request, &err);
	if (ret) {
		status = cli_refuse(&cli, request.command, &err);
	} else {
		cli_begin(&cli, &request);
		status = cli_end(&cli, &request, run(&cli, &request));
	}
	request_free(&request);
	vec_free(&line.words);
	fflush(stdout);
	cli_exit(&cli, status);
}
