/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fitting a parsed request to this host, and running it. */
#ifndef PREPARE_H
#define PREPARE_H

#include "cli/cli.h"

/*
 * Resolves the names of links and users, and refuses what depends on names that are hidden. Then it
 * calls `run` between cli_begin() and cli_end(), and returns the exit status.
 */
int request_run(struct cli *cli, struct request *request,
		int (*run)(struct cli *cli, const struct request *request));

#endif
