// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/companion.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/prepare.h"
#include "cli/spawn.h"
#include "cmd/commands.h"

/* Beside the program in the build tree, and in libexec once installed. Never on PATH. */
static bool companion_find(const char *name, char path[PATH_MAX])
{
	static const char *const places[] = { ".", "../libexec/rdmastat" };
	char self[PATH_MAX] = "";
	char *slash;

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0 || !(slash = strrchr(self, '/')))
		return false;
	*slash = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (snprintf(path, PATH_MAX, "%s/%s/%s", self, places[i], name) < PATH_MAX &&
		    !access(path, X_OK))
			return true;
	return false;
}

int companion_run(struct cli *cli, const char *name, const struct command_line *line, size_t first)
{
	word_list argv = { 0 };
	struct stat_error err;
	char path[PATH_MAX];
	int status;

	if (!companion_find(name, path)) {
		error_set(&err, ENOENT, "this command needs the program %s, which is not installed",
			  name);
		error_hint(&err, "./configure names the library that building it needs");
		return cli_refuse(cli, NULL, &err);
	}
	vec_push(&argv, (char *)cli->name);
	spawn_add_options(cli, ~(1U << OPT_BATCH), &argv);
	vec_push(&argv, "--");
	for (size_t i = first; i < line->words.count; i++)
		vec_push(&argv, line->words.at[i]);
	status = spawn_run(cli, path, &argv, NULL);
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
		status = cli_refuse(&cli, NULL, &err);
	} else {
		cli_begin(&cli, &request);
		status = cli_end(&cli, &request, run(&cli, &request));
	}
	request_free(&request);
	vec_free(&line.words);
	fflush(stdout);
	cli_exit(&cli, status);
}
