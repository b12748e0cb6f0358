/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "report": what went wrong in a recording, when, and whose it was. */
#ifndef RECORD_REPORT_H
#define RECORD_REPORT_H

#include "cli/cli.h"
#include "cli/request.h"
#include "source/source.h"

int cmd_report(struct cli *cli, const struct request *request);
/* The same on a source that the caller opens and closes. */
int report_view(struct cli *cli, const struct request *request, struct source *source);

#endif
