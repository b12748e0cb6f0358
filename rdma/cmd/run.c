// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic run */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/stop.h"
#include "cli/spawn.h"
#include "cmd/commands.h"
#include "output/moves.h"
#include "output/run_report.h"

/* As env(1) has them. */
enum {
	RUN_FAILED = 125,
	RUN_CANNOT_EXECUTE = 126,
	RUN_NOT_FOUND = 127
};

/*
 * A wrap can be told from a reset while a counter moves by less than 2^31 between readings, which
 * takes over five seconds at 400 million packets a second.
 */
#define INTERVAL_NS (250 * NS_PER_MS)
#define MAX_AGE_NS (4 * NS_PER_S)

struct run {
	struct cli *cli;
	struct sampler sampler;
	word_list argv;
	sigset_t watched, usual;
	struct sigaction usual_sigchld;
	pid_t child;
};

int refuse_run(struct cli *cli, const struct stat_error *err)
{
	cli_fail(cli, err);
	return RUN_FAILED;
}

/* The child reports a failed exec through a pipe that a successful one closes. */
static int start_child(struct run *run)
{
	struct stat_error err;
	int ends[2], cause = 0;

	if (pipe2(ends, O_CLOEXEC)) {
		error_system(&err, errno, "cannot start the command");
		return refuse_run(run->cli, &err);
	}
	run->child = fork();
	if (run->child == 0) {
		sigaction(SIGCHLD, &run->usual_sigchld, NULL);
		sigprocmask(SIG_SETMASK, &run->usual, NULL);
		spawn_shield_batch(run->cli);
		execvp(run->argv.at[0], run->argv.at);
		cause = errno;
		_exit(write(ends[1], &cause, sizeof(cause)) < 0 ? RUN_FAILED : RUN_NOT_FOUND);
	}
	if (run->child < 0)
		cause = errno;
	close(ends[1]);
	if (run->child > 0 && TEMP_FAILURE_RETRY(read(ends[0], &cause, sizeof(cause))) > 0)
		waitpid(run->child, NULL, 0);
	close(ends[0]);
	if (!cause)
		return 0;
	error_system(&err, cause, "cannot run \"%.200s\"", run->argv.at[0]);
	cli_fail(run->cli, &err);
	return run->child < 0 ? RUN_FAILED : cause == ENOENT ? RUN_NOT_FOUND : RUN_CANNOT_EXECUTE;
}

/* The terminal signals its whole foreground group, so the child has had those already. */
static void pass_on(const struct run *run, const siginfo_t *info)
{
	const bool from_terminal = info->si_code == SI_KERNEL &&
				   (info->si_signo == SIGINT || info->si_signo == SIGQUIT);

	if (info->si_signo != SIGCHLD && info->si_pid != run->child && !from_terminal)
		kill(run->child, info->si_signo);
	if (info->si_signo == SIGINT || info->si_signo == SIGTERM)
		stop_request();
}

static int follow_child(struct run *run)
{
	const int64_t start_ns = run->sampler.time_ns;
	int64_t due_ns = tick_next(start_ns, INTERVAL_NS, monotonic_ns());
	int status = 0;

	while (waitpid(run->child, &status, WNOHANG) == 0) {
		const int64_t left = due_ns - monotonic_ns();
		siginfo_t info;

		if (left <= 0) {
			sampler_tick(&run->sampler, NULL);
			due_ns = tick_next(start_ns, INTERVAL_NS, monotonic_ns());
		} else if (sigtimedwait(&run->watched, &info,
					&(struct timespec){ left / NS_PER_S, left % NS_PER_S }) >
			   0) {
			pass_on(run, &info);
		}
	}
	return spawn_status(status);
}

static void watch_signals(struct run *run)
{
	static const int passed[] = { SIGCHLD, SIGHUP,	SIGINT,	 SIGQUIT,
				      SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };

	sigemptyset(&run->watched);
	for (size_t i = 0; i < ARRAY_SIZE(passed); i++)
		sigaddset(&run->watched, passed[i]);
	sigprocmask(SIG_BLOCK, &run->watched, &run->usual);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &run->usual_sigchld);
}

static void restore_signals(const struct run *run)
{
	/* One that came too late for the child must not replace the child's status. */
	while (sigtimedwait(&run->watched, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	sigaction(SIGCHLD, &run->usual_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &run->usual, NULL);
}

static int run_and_report(struct run *run, struct out *report)
{
	const int64_t start_ns = monotonic_ns();
	int status = start_child(run);
	struct stat_error err;
	int64_t elapsed_ns;

	if (status)
		return status;
	status = follow_child(run);
	elapsed_ns = monotonic_ns() - start_ns;
	sampler_finish(&run->sampler);
	run_report(report, cli_option(run->cli, OPT_JSON), &run->sampler, run->argv.at, elapsed_ns,
		   status);
	if (out_flush(report)) {
		error_system(&err, report->error, "cannot write the report");
		cli_fail(run->cli, &err);
		status = status ? status : RUN_FAILED;
	}
	vec_for_each(link, &run->sampler.links)
		if ((*link)->problem.cause)
			cli_fail(run->cli, &(*link)->problem);
	return status;
}

static bool prepare(struct run *run, const char *output, struct out *report)
{
	error_list problems = { 0 };
	struct stat_error err;

	sampler_tick(&run->sampler, &problems);
	if (!problems.count && !run->sampler.links.count) {
		error_set(&err, ENODEV, "there is no RDMA link to measure");
		vec_push(&problems, err);
	}
	if (!problems.count && output) {
		report->fd = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
		if (report->fd < 0) {
			error_system(&err, errno, "cannot open \"%.200s\"", output);
			vec_push(&problems, err);
		}
	}
	cli_fail_all(run->cli, &problems);
	return !run->cli->failed;
}

int cmd_run(struct cli *cli, const struct request *request)
{
	struct run run = { .cli = cli,
			   .sampler = sampler_for(cli, request,
						  SAMPLE_DRIVER | SAMPLE_PORT | SAMPLE_NETDEV) };
	struct out report = { .fd = STDERR_FILENO };
	int status = RUN_FAILED;

	run.sampler.max_age_ns = MAX_AGE_NS;
	run.sampler.keep_gone = true;
	vec_for_each(word, &request->words)
		vec_push(&run.argv, *word);
	vec_push(&run.argv, NULL);
	if (prepare(&run, request->output, &report)) {
		watch_signals(&run);
		status = run_and_report(&run, &report);
		restore_signals(&run);
	}
	if (report.fd > STDERR_FILENO)
		close(report.fd);
	out_free(&report);
	sampler_free(&run.sampler);
	vec_free(&run.argv);
	return status;
}
