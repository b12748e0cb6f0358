/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says what a search of "locate" found, and where it had to stop. */
#ifndef LOCATE_REPORT_H
#define LOCATE_REPORT_H

#include "cli/cli.h"
#include "kernel/addresses.h"
#include "locate/search.h"

/* Returns false if nothing grew. */
bool report_search(struct cli *cli, struct search *search, peer_names *names);

#endif
