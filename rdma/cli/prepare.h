/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fitting a parsed request to this host, once, before its command runs. */
#ifndef PREPARE_H
#define PREPARE_H

#include "cli/cli.h"

/* Resolves the other names of links, and refuses what depends on processes that /proc hides. */
int request_prepare(struct cli *cli, struct request *request, struct stat_error *err);

#endif
