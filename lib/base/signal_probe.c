// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/signal_probe.h"

#include <bsd/unistd.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"

/* systemd and Slurm signal a job's processes one by one, so the probe may get its own later. */
#define GRACE_NS (100 * NS_PER_MS)
#define ANSWER_MS 2000

/* Answers each signal's number with its sender, or -1. Other threads may have held locks. */
static _Noreturn void answer_questions(int fd)
{
	int number;

	/* Under our name, "pkill rdmastat" would reach it and pass for a signal to the group. */
	prctl(PR_SET_NAME, "signal-witness");
	memset(program_invocation_name, '-', strlen(program_invocation_name));
	if (dup2(fd, STDIN_FILENO) < 0)
		_exit(EXIT_FAILURE);
	closefrom(STDIN_FILENO + 1);
	while (read(STDIN_FILENO, &number, sizeof(number)) == sizeof(number)) {
		siginfo_t info;
		sigset_t asked;
		pid_t sender = -1;

		sigemptyset(&asked);
		sigaddset(&asked, number);
		if (TEMP_FAILURE_RETRY(
			    sigtimedwait(&asked, &info, &(struct timespec){ 0, GRACE_NS })) > 0)
			sender = info.si_pid;
		send(STDIN_FILENO, &sender, sizeof(sender), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

struct signal_probe signal_probe_start(void)
{
	sigset_t all, usual;
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return (struct signal_probe){ 0 };
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &usual);
	pid = fork();
	if (pid == 0)
		answer_questions(ends[1]);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	close(ends[1]);
	if (pid > 0)
		return (struct signal_probe){ pid, ends[0] };
	close(ends[0]);
	return (struct signal_probe){ 0 };
}

bool signal_probe_saw(struct signal_probe *probe, int number, pid_t sender)
{
	struct pollfd answer = { probe->fd, POLLIN };
	pid_t seen;

	if (probe->pid && send(probe->fd, &number, sizeof(number), MSG_NOSIGNAL) > 0 &&
	    TEMP_FAILURE_RETRY(poll(&answer, 1, ANSWER_MS)) > 0 &&
	    read(probe->fd, &seen, sizeof(seen)) == sizeof(seen))
		return seen == sender;
	/* A late answer would be taken for that to the next question. */
	signal_probe_stop(probe);
	return false;
}

void signal_probe_stop(struct signal_probe *probe)
{
	if (!probe->pid)
		return;
	close(probe->fd);
	kill(probe->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(probe->pid, NULL, 0));
	probe->pid = 0;
}
