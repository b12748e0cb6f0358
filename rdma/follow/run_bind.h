/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RUN_BIND_H
#define RUN_BIND_H

#include "cli/cli.h"

int cmd_run_bind(struct cli *cli, const struct request *request);

#endif
