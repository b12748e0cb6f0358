/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running another program in our place or, for a line of a batch, as a child. */
#ifndef SPAWN_H
#define SPAWN_H

#include "cli/cli.h"

/* Adds a flag for each option in the set of bits that was given. */
void spawn_add_options(const struct cli *cli, unsigned int set, word_list *argv);
/* Returns the exit status, if it returns. `variable` is "NAME=VALUE" to add, or NULL. */
int spawn_run(struct cli *cli, const char *path, word_list *argv, const char *variable);
/* As a shell reports the status from waitpid(). */
int spawn_status(int wait_status);
/* In a child: keeps it from reading a batch that comes from standard input. */
void spawn_shield_batch(const struct cli *cli);

#endif
