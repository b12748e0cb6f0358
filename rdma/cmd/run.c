// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic run */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signal_probe.h"
#include "base/stop.h"
#include "cli/spawn.h"
#include "cmd/commands.h"
#include "cmd/run.h"
#include "cmd/run_totals.h"

/* A report that cannot be written raises these, which must not replace the command's status. */
static const int write_signals[] = { SIGPIPE, SIGXFSZ };

struct run {
	struct cli *cli;
	struct source *source;
	struct run_totals totals;
	bool is_bound; /* by "run bind" */
	word_list argv;
	sigset_t watched, usual;
	struct sigaction usual_sigchld, usual_on_write[ARRAY_SIZE(write_signals)];
	struct signal_probe probe;
	int signal_fd;
	bool stopped; /* by SIGINT or SIGTERM */
	pid_t child;
};

int refuse_run(struct cli *cli, const struct stat_error *err)
{
	cli_fail(cli, err);
	return RUN_FAILED;
}

static void ignore_write_signals(struct run *run)
{
	for (size_t i = 0; i < ARRAY_SIZE(write_signals); i++)
		sigaction(write_signals[i], &(struct sigaction){ .sa_handler = SIG_IGN },
			  &run->usual_on_write[i]);
}

static void restore_write_signals(const struct run *run)
{
	for (size_t i = 0; i < ARRAY_SIZE(write_signals); i++)
		sigaction(write_signals[i], &run->usual_on_write[i], NULL);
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
		/* The source's threads may hold locks, so nothing here may allocate or print. */
		sigaction(SIGCHLD, &run->usual_sigchld, NULL);
		restore_write_signals(run);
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

/* The command shares our process group, so it has had what was sent to the group already. */
static bool child_lacks(struct run *run, const struct signalfd_siginfo *info)
{
	const int number = (int)info->ssi_signo;
	const bool to_group = signal_probe_saw(&run->probe, number, (pid_t)info->ssi_pid);
	const bool from_terminal =
		info->ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);

	if (from_terminal || (pid_t)info->ssi_pid == run->child)
		return false;
	return !to_group || getpgid(run->child) != getpgrp();
}

static void pass_on_signals(struct run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		const int number = (int)info.ssi_signo;

		if (number != SIGCHLD && child_lacks(run, &info))
			kill(run->child, number);
		run->stopped |= number == SIGINT || number == SIGTERM;
	}
}

/* Also reaps the command's orphans, which have become our children. */
static bool child_has_ended(struct run *run, int *status)
{
	siginfo_t ended = { 0 };

	while (!waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) && ended.si_pid &&
	       ended.si_pid != run->child) {
		if (ended.si_pid == run->probe.pid)
			signal_probe_stop(&run->probe);
		else
			waitpid(ended.si_pid, NULL, 0);
		ended.si_pid = 0;
	}
	return waitpid(run->child, status, WNOHANG) != 0;
}

static int follow_child(struct run *run)
{
	int status = 0;

	for (;;) {
		struct tick tick = { 0 };
		enum source_event event;

		pass_on_signals(run);
		if (child_has_ended(run, &status))
			return spawn_status(status);
		event = source_next(run->source, run->signal_fd, &tick);
		if (event == SOURCE_TICK)
			run_totals_add(&run->totals, &tick);
		else if (event == SOURCE_END)
			poll(&(struct pollfd){ .fd = run->signal_fd, .events = POLLIN }, 1, -1);
	}
}

static void watch_signals(struct run *run)
{
	run->watched = deadly_signals();
	sigaddset(&run->watched, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(write_signals); i++)
		sigdelset(&run->watched, write_signals[i]);
	pthread_sigmask(SIG_BLOCK, &run->watched, &run->usual);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &run->usual_sigchld);
	run->signal_fd = signalfd(-1, &run->watched, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void restore_signals(const struct run *run)
{
	/* One that came too late for the child must not replace the child's status. */
	while (sigtimedwait(&run->watched, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	if (run->signal_fd >= 0)
		close(run->signal_fd);
	sigaction(SIGCHLD, &run->usual_sigchld, NULL);
	/* "run bind" has its QPs to unbind yet. */
	if (!run->is_bound)
		pthread_sigmask(SIG_SETMASK, &run->usual, NULL);
}

/* Meanwhile, Ctrl-C ends the wait for a slow device, and the report still comes. */
static int report_until_stopped(struct run *run, struct run_report report, struct out *out)
{
	sigset_t stops;
	int status;

	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	stop_catch();
	if (run->stopped)
		stop_request();
	pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
	status = run_totals_report(&run->totals, run->cli, report, out);
	pthread_sigmask(SIG_BLOCK, &stops, NULL);
	stop_release();
	return status;
}

static int run_and_report(struct run *run, const word_list *words, struct out *report)
{
	const int64_t start_ns = monotonic_ns();
	struct stat_error err;
	int status;

	if (run->signal_fd < 0) {
		error_system(&err, errno, "cannot wait for signals");
		return refuse_run(run->cli, &err);
	}
	status = start_child(run);
	if (status)
		return status;
	/* Started before the command, it would vouch for signals that the command never had. */
	run->probe = signal_probe_start();
	status = follow_child(run);
	signal_probe_stop(&run->probe);
	return report_until_stopped(run,
				    (struct run_report){ words, monotonic_ns() - start_ns, status,
							 .is_bound = run->is_bound },
				    report);
}

static bool prepare(struct run *run, const char *output, struct out *report)
{
	struct stat_error err;
	struct tick tick = { 0 };
	error_list problems;

	if (view_take(run->source, &tick))
		run_totals_add(&run->totals, &tick);
	problems = view_selection_errors(&run->totals.sample);
	if (!problems.count && !run->totals.sample.links.count) {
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

static int measure(struct cli *cli, const struct request *request, struct source *source)
{
	struct run run = { cli, source, .is_bound = request_has(request, KW_BIND) };
	struct out report = { .fd = STDERR_FILENO };
	int status = RUN_FAILED;

	run_totals_init(&run.totals, source);
	vec_for_each(word, &request->words)
		vec_push(&run.argv, *word);
	vec_push(&run.argv, NULL);
	ignore_write_signals(&run);
	if (prepare(&run, request->output, &report)) {
		watch_signals(&run);
		/* A process that detaches itself then still descends from the command. */
		prctl(PR_SET_CHILD_SUBREAPER, 1);
		status = run_and_report(&run, &request->words, &report);
		prctl(PR_SET_CHILD_SUBREAPER, 0);
		restore_signals(&run);
	}
	cli_fail_all(cli, &source->problems);
	restore_write_signals(&run);
	if (report.fd > STDERR_FILENO)
		close(report.fd);
	out_free(&report);
	run_totals_free(&run.totals);
	vec_free(&run.argv);
	return status;
}

int cmd_run(struct cli *cli, const struct request *request)
{
	return view_run(cli, request, SUMMING_MAX_AGE_NS, measure);
}
