// SPDX-License-Identifier: GPL-2.0-or-later
/* From a command line to whatever runs it: a command, a batch, a companion or another rdma. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "cli/batch.h"
#include "cli/forward.h"
#include "cli/help.h"
#include "cli/prepare.h"
#include "cmd/commands.h"
#include "cmd/companion.h"

static int dispatch(struct cli *cli, enum scope scope, char *const *args, size_t count);

static int finish(struct cli *cli)
{
	return cli_flush(cli) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_statistic(struct cli *cli, const struct command_line *line, size_t first,
			 const struct stat_error *bad_option)
{
	struct request request;
	struct stat_error err;
	const int ret = request_parse(&statistic_command, line, first, &request, &err);
	const struct command *command = request.command;
	int status;

	/* Without "--", the options of a command to run are taken for ours. */
	if (ret && (command->flags & COMMAND_ARGV) && line->before_dashes == SIZE_MAX)
		bad_option = NULL;
	if (bad_option || ret) {
		status = cli_refuse(cli, command, bad_option ? bad_option : &err);
	} else if (request.help) {
		help_print(cli, &statistic_command, command);
		status = finish(cli);
	} else if (companion_of(&request)) {
		status = companion_run(cli, &request, line, first);
	} else {
		status = request_run(cli, &request, command->run);
	}
	request_free(&request);
	return status;
}

static int run_batch(struct cli *cli, const struct command_line *line, enum scope scope,
		     size_t first)
{
	struct stat_error err;

	if (cli->file)
		error_set(&err, EINVAL, "a batch file cannot run another");
	else if (line->words.count > first)
		error_set(&err, EINVAL,
			  "-batch takes its commands from the file, so \"%.80s\" cannot follow",
			  line->words.at[first]);
	else
		return batch_run(cli, &statistic_command, first ? SCOPE_STATISTIC : scope,
				 dispatch);
	return cli_refuse(cli, NULL, &err);
}

static int refuse_object(struct cli *cli, const char *object)
{
	struct stat_error err;

	error_set(&err, ENOENT,
		  "this rdma has only the object \"statistic\", and there is no other rdma on PATH "
		  "to run \"%.80s\"",
		  object);
	error_hint(&err, "install iproute2, or add the folder of its rdma to PATH");
	return cli_refuse(cli, NULL, &err);
}

/* Runs the arguments after the program's name, and returns the exit status. */
static int dispatch(struct cli *cli, enum scope scope, char *const *args, size_t count)
{
	const struct options outer = cli->options;
	struct command_line line = { .options = outer };
	struct stat_error err;
	const bool bad_option = command_line_split(args, count, &line, &err);
	const char *object = line.words.count ? line.words.at[0] : NULL;
	const size_t first = object && names_statistic(object) ? 1 : 0;
	const bool is_statistic = scope == SCOPE_STATISTIC || first;
	const bool is_foreign =
		!is_statistic && object && !line.options.batch && !abbreviates(object, "help");
	int status;

	/* Options that we do not know may be known there, so they are not judged here. */
	status = is_foreign ? forward_run(cli, args, count) : NOT_FORWARDED;
	cli->options = line.options;
	if (is_foreign) {
		status = status == NOT_FORWARDED ? refuse_object(cli, object) : status;
	} else if (bad_option && !is_statistic) {
		status = cli_refuse(cli, NULL, &err);
	} else if (!bad_option && cli_option(cli, OPT_VERSION)) {
		out_format(&cli->out, "%s utility, rdmastat-%s\n", cli->name, VERSION);
		status = finish(cli);
	} else if (!bad_option && line.options.batch && !cli_option(cli, OPT_HELP)) {
		status = run_batch(cli, &line, scope, first);
	} else if (is_statistic) {
		status = run_statistic(cli, &line, first, bad_option ? &err : NULL);
	} else {
		help_print(cli, &statistic_command, NULL);
		status = finish(cli);
	}
	cli->options = outer;
	vec_free(&line.words);
	return status;
}

/* Otherwise a socket would get a closed descriptor's number, and with it our output. */
static void occupy_standard_fds(void)
{
	struct pollfd fds[] = { { .fd = 0 }, { .fd = 1 }, { .fd = 2 } };

	poll(fds, ARRAY_SIZE(fds), 0);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if ((fds[i].revents & POLLNVAL) && open("/dev/null", O_RDONLY) < 0)
			exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	const size_t count = argc > 1 ? (size_t)argc - 1 : 0;
	enum scope scope;
	struct cli cli;
	int status;

	occupy_standard_fds();
	cli_init(&cli, argv[0]);
	scope = strcmp(cli.name, "rdma") == 0 ? SCOPE_OBJECT : SCOPE_STATISTIC;
	if (count && strcmp(argv[1], "--complete") == 0)
		status = complete_run(&cli, &statistic_command, scope, argv + 2, count - 1);
	else
		status = dispatch(&cli, scope, argv + 1, count);
	cli_exit(&cli, status);
}
