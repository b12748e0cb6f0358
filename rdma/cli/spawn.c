// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void spawn_add_options(const struct cli *cli, unsigned int set, word_list *argv)
{
	for (enum option_id id = 0; id < OPT_COUNT; id++)
		for (unsigned int i = 0; (set >> id & 1) && i < cli->options.times[id]; i++)
			vec_push(argv, (char *)option_specs[id].flag);
}

int spawn_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void spawn_shield_batch(const struct cli *cli)
{
	if (!cli->file || strcmp(cli->file, "-") != 0)
		return;
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) != STDIN_FILENO)
		_exit(EXIT_FAILURE);
}

static int become(struct cli *cli, const char *path, const word_list *argv, const char *variable)
{
	struct stat_error err;

	if (variable)
		putenv(xstrdup(variable));
	execv(path, argv->at);
	error_system(&err, errno, "cannot run %s", path);
	return cli_refuse(cli, NULL, &err);
}

int spawn_run(struct cli *cli, const char *path, word_list *argv, const char *variable)
{
	const pid_t parent = getpid();
	struct stat_error err;
	int status = 0;
	pid_t child;

	vec_push(argv, NULL);
	if (!cli_flush(cli))
		return EXIT_FAILURE;
	if (!cli->file)
		return become(cli, path, argv, variable);
	signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no status to wait for */
	child = fork();
	if (child == 0) {
		/* What a line sets up must not outlive the batch. */
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		spawn_shield_batch(cli);
		_exit(getppid() == parent ? become(cli, path, argv, variable) : EXIT_FAILURE);
	}
	if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child)
		return spawn_status(status);
	error_system(&err, errno, "cannot run %s", path);
	return cli_refuse(cli, NULL, &err);
}
