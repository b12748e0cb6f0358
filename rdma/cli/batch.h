/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running the lines of a file. */
#ifndef BATCH_H
#define BATCH_H

#include "cli/cli.h"
#include "cli/grammar.h"

/* Runs the words of one line, and returns the exit status. */
typedef int line_runner(struct cli *cli, enum scope scope, char *const *args, size_t count);

/* Runs the file that -batch names. `root` tells which first words are commands of "statistic". */
int batch_run(struct cli *cli, const struct command *root, enum scope scope, line_runner *run);

#endif
