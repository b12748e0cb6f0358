// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic run bind: "run", while a thread follows the command's descendants. */
#include "run_bind.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/run.h"
#include "follower.h"

/* What the thread has to say is printed after it has ended. */
struct background {
	struct follow_setup setup;
	int stop_fd;
	sem_t started;
	bool is_following;
	error_list warnings, problems;
};

static void keep_warning(void *context, const struct stat_error *err)
{
	struct background *background = context;

	vec_for_each(warning, &background->warnings)
		if (strcmp(warning->what, err->what) == 0)
			return;
	vec_push(&background->warnings, *err);
}

static void *follow(void *context)
{
	struct background *background = context;
	struct follower follower;
	const bool is_following =
		follower_start(&follower, &background->setup, &background->problems);

	background->is_following = is_following;
	sem_post(&background->started);
	if (is_following)
		follower_run(&follower, background->stop_fd, &background->problems);
	return NULL;
}

/* Signals are for the thread that passes them on to the command. Returns an errno. */
static int start(struct background *background, pthread_t *thread)
{
	sigset_t all, usual;
	int cause;

	background->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (background->stop_fd < 0 || sem_init(&background->started, 0, 0))
		return errno;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &usual);
	cause = pthread_create(thread, NULL, follow, background);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	if (!cause)
		TEMP_FAILURE_RETRY(sem_wait(&background->started));
	return cause;
}

/* With QPs bound, a signal must not end the program before they are unbound. */
static void stop(const struct background *background, pthread_t thread)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	eventfd_write(background->stop_fd, 1);
	pthread_join(thread, NULL);
	close(background->stop_fd);
}

int cmd_run_bind(struct cli *cli, const struct request *request)
{
	const struct process_tree tree = process_tree_from_now();
	struct background background = { .setup = { .links = &request->links,
						    .tree = &tree,
						    .limits = follow_limits_of(request),
						    .warn = keep_warning,
						    .context = &background } };
	struct stat_error err;
	pthread_t thread = { 0 };
	int status = RUN_FAILED, cause;

	if (request_has(request, KW_NETNS)) {
		error_set(&err, EINVAL,
			  "\"bind\" cannot go with \"netns\": anchors are made in this namespace");
		error_hint(&err, "start it in the command's, as with \"ip netns exec\"");
		return refuse_run(cli, &err);
	}
	cause = start(&background, &thread);
	if (cause) {
		error_system(&err, cause, "cannot start following QPs");
		return refuse_run(cli, &err);
	}
	if (background.is_following)
		status = cmd_run(cli, request);
	stop(&background, thread);
	vec_for_each(warning, &background.warnings)
		cli_warn(cli, warning);
	vec_free(&background.warnings);
	cli_fail_all(cli, &background.problems);
	return status;
}
