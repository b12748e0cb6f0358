/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fitting a parsed request to this host, once, before its command runs. */
#ifndef PREPARE_H
#define PREPARE_H

#include "cli/cli.h"

/* Resolves the names of links and users, and refuses what depends on names that are hidden. */
int request_prepare(struct cli *cli, struct request *request, struct stat_error *err);

#endif
