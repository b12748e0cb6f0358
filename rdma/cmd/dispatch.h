/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a command line to whatever runs it: a command, a batch, a companion or another rdma. */
#ifndef DISPATCH_H
#define DISPATCH_H

#include "cli/cli.h"

/* What a line's first word names. */
enum scope {
	SCOPE_OBJECT,	 /* an object of rdma's */
	SCOPE_STATISTIC, /* a command of "rdma statistic" */
};

/* Runs the arguments after the program's name, and returns the exit status. */
int dispatch(struct cli *cli, enum scope scope, char *const *args, size_t count);
/* "s" is iproute2's "system". */
bool names_statistic(const char *word);

int batch_run(struct cli *cli, enum scope scope);
#define NOT_FORWARDED (-1)
/* Hands the arguments to the next rdma on PATH. Gives NOT_FORWARDED if there is none. */
int forward_run(struct cli *cli, char *const *args, size_t count);

/* With NULL, describes the program. */
void help_print(struct cli *cli, const struct command *command);
/* Prints what the last of the words could become; the status tells the shell what else to try. */
int complete_run(struct cli *cli, enum scope scope, char *const *args, size_t count);

#endif
