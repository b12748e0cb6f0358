/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Help and shell completion, both made from the command table at `root`. */
#ifndef HELP_H
#define HELP_H

#include "cli/cli.h"
#include "cli/grammar.h"

/* If `command` is NULL, describes the program. */
void help_print(struct cli *cli, const struct command *root, const struct command *command);
/* Prints what the last of the words could become; the status tells the shell what else to try. */
int complete_run(struct cli *cli, const struct command *root, enum scope scope, char *const *args,
		 size_t count);

#endif
