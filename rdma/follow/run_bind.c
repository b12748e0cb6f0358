// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic run bind: "run", while a thread follows the command's descendants. */
#include "run_bind.h"

#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/background.h"
#include "cmd/commands.h"
#include "cmd/run.h"
#include "follower.h"

/* A follower beside the command. What it has to say is printed after it has ended. */
struct escort {
	struct follower follower;
	int stop_fd;
	error_list warnings, problems;
};

static void keep_warning(void *context, const struct stat_error *err)
{
	error_list *warnings = context;

	if (!vec_any(warning, warnings, strcmp(warning->what, err->what) == 0))
		vec_push(warnings, *err);
}

static void *follow(void *context)
{
	struct escort *escort = context;

	follower_run(&escort->follower, escort->stop_fd, &escort->problems);
	return NULL;
}

static int run_beside(struct cli *cli, const struct request *request, struct escort *escort)
{
	pthread_t thread;
	const bool has_thread = thread_start(&thread, follow, escort);
	struct stat_error err;
	sigset_t all;
	int status;

	error_system(&err, EAGAIN, "cannot start following QPs");
	status = has_thread ? cmd_run(cli, request) : refuse_run(cli, &err);
	/* With QPs bound, a signal must not end the program before they are unbound. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	eventfd_write(escort->stop_fd, 1);
	if (has_thread)
		pthread_join(thread, NULL);
	else
		follow(escort);
	return status;
}

int cmd_run_bind(struct cli *cli, const struct request *request)
{
	const struct process_tree tree = process_tree_from_now();
	struct follow_setup setup = follow_setup_of(request);
	struct escort escort = { 0 };
	int status = RUN_FAILED;
	struct stat_error err;

	if (request_has(request, KW_NETNS)) {
		error_set(&err, EINVAL,
			  "\"bind\" cannot go with \"netns\": anchors are made in this namespace");
		error_hint(&err, "start it in the command's, as with \"ip netns exec\"");
		return refuse_run(cli, &err);
	}
	escort.stop_fd = eventfd(0, EFD_CLOEXEC);
	if (escort.stop_fd < 0) {
		error_system(&err, errno, "cannot start following QPs");
		return refuse_run(cli, &err);
	}
	setup.tree = &tree;
	setup.warn = keep_warning;
	setup.context = &escort.warnings;
	if (follower_start(&escort.follower, &setup, &escort.problems))
		status = run_beside(cli, request, &escort);
	close(escort.stop_fd);
	vec_for_each(warning, &escort.warnings)
		cli_warn(cli, warning);
	vec_free(&escort.warnings);
	cli_fail_all(cli, &escort.problems);
	return status;
}
