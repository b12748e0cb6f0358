// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * relay COMMAND...: runs it with stdout and stderr on one pipe, which is copied to stdout.
 *
 * Unlike "COMMAND | cat" it ends with the command, though background jobs still hold the pipe.
 * Unlike a file, the pipe is not truncated by "echo >/dev/stderr".
 */
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "tool.h"

/* One read empties the pipe. */
static void copy(int from)
{
	static char buf[1 << 16];
	ssize_t size = read(from, buf, sizeof(buf));

	if (size > 0) {
		fwrite(buf, 1, size, stdout);
		fflush(stdout);
	}
}

int main(int argc, char **argv)
{
	struct pollfd wait_for[2] = { { .events = POLLIN }, { .events = POLLIN } };
	int output[2];
	pid_t child;

	if (argc < 2)
		errx(2, "usage: relay COMMAND...");
	MUST(!pipe2(output, O_CLOEXEC));
	MUST(!fchmod(output[1], 0666)); /* other users open /dev/stderr too */
	MUST((child = fork()) >= 0);
	if (!child) {
		dup2(output[1], STDOUT_FILENO);
		dup2(output[1], STDERR_FILENO);
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	fcntl(output[0], F_SETFL, O_NONBLOCK);
	wait_for[0].fd = output[0];
	MUST((wait_for[1].fd = syscall(SYS_pidfd_open, child, 0)) >= 0);
	while (!wait_for[1].revents) {
		poll(wait_for, 2, -1);
		copy(output[0]);
	}
	return exit_status(child);
}
