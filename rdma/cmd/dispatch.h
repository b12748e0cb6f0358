/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a command line to whatever runs it: a command, a batch, a companion or another rdma. */
#ifndef DISPATCH_H
#define DISPATCH_H

#include "cli/cli.h"
#include "cli/grammar.h"

/* Runs the arguments after the program's name, and returns the exit status. */
int dispatch(struct cli *cli, enum scope scope, char *const *args, size_t count);

#endif
