/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "record": stores this host's readings, or a piece of a recording. */
#ifndef RECORD_RECORD_H
#define RECORD_RECORD_H

#include "cli/cli.h"

int cmd_record(struct cli *cli, const struct request *request);

#endif
