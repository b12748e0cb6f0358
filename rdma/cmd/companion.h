/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Commands that need more libraries run in programs of their own, so that the others start fast. */
#ifndef COMPANION_H
#define COMPANION_H

#include "cli/cli.h"

/* The program that runs the request, or NULL for this one. */
const char *companion_of(const struct request *request);
/* Runs the request's companion on the line's words from `first` on. */
int companion_run(struct cli *cli, const struct request *request, const struct command_line *line,
		  size_t first);

/* A companion's main(): parses the line as the dispatcher did, gives it to `run` and exits. */
int companion_main(const char *name, int argc, char **argv,
		   int (*run)(struct cli *cli, const struct request *request));

#endif
