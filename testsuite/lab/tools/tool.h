/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the guest's tools share. Every failure ends the program. */
#ifndef TOOL_H
#define TOOL_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define MUST(ok)                           \
	do {                               \
		if (!(ok))                 \
			err(1, "%s", #ok); \
	} while (0)

static inline unsigned long number(const char *text, unsigned long max)
{
	char *end;
	unsigned long value = strtoul(text, &end, 0);

	if (end == text || *end || value > max)
		errx(2, "bad number %s", text);
	return value;
}

/* Returns the position of a word in a list that ends with NULL. */
static inline int choice(const char *word, const char *const *list)
{
	for (int i = 0; list[i]; i++)
		if (!strcmp(word, list[i]))
			return i;
	errx(2, "unknown word %s", word);
}

/* Ends the arguments at "--", and returns the command after it, or NULL. */
static inline char **split_command(int *argc, char **argv)
{
	for (int i = 1; i < *argc - 1; i++) {
		if (!strcmp(argv[i], "--")) {
			argv[ *argc = i] = NULL;
			return argv + i + 1;
		}
	}
	return NULL;
}

static inline pid_t spawn(char **command)
{
	pid_t child = fork();
	sigset_t none;

	MUST(child >= 0);
	if (child)
		return child;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(command[0], command);
	err(127, "%s", command[0]);
}

/* Waits for a child, and returns its status as a shell would. */
static inline int exit_status(pid_t child)
{
	int status;

	MUST(waitpid(child, &status, 0) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Goes on in a child. The parent exits once that calls announce(), or fails if it dies first. */
static inline int background(void)
{
	int ready[2];
	pid_t child;
	char byte;

	MUST(!pipe(ready));
	MUST((child = fork()) >= 0);
	close(ready[child != 0]);
	if (child)
		_exit(read(ready[0], &byte, 1) != 1);
	return ready[1];
}

/* Prints the pid and lets go of the output, so that pid=$(tool) returns. */
static inline void announce(int ready)
{
	int null = open("/dev/null", O_RDWR);

	printf("%d\n", getpid());
	fflush(stdout);
	for (int fd = 0; fd <= 2; fd++)
		dup2(null, fd);
	close(null);
	MUST(write(ready, "", 1) == 1);
	close(ready);
}

#endif
