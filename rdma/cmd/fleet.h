/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the main program does of "statistic fleet", whose work is its companion's. */
#ifndef CMD_FLEET_H
#define CMD_FLEET_H

#include "cmd/commands.h"

/* Answers as "check" does, but in JSON and CSV with the keys of a fleet's rows. */
int refuse_fleet(struct cli *cli, const struct stat_error *err);

#endif
