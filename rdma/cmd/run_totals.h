/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "run" sums while its command runs: each link's counts, and the command's share of them. */
#ifndef CMD_RUN_TOTALS_H
#define CMD_RUN_TOTALS_H

#include "cmd/view.h"
#include "output/run_text.h"
#include "proc/lineage.h"
#include "sample/totals.h"

struct run_totals {
	struct source *source;
	struct process_tree tree; /* the command and all that it starts */
	struct sample sample;
	struct totals links, own;
};

/* Tells the source what to read. Processes that this one starts from now on are the command's. */
void run_totals_init(struct run_totals *run, struct source *source);
/* Takes over what the tick holds. */
void run_totals_add(struct run_totals *run, struct tick *tick);
/* Takes the last tick, and prints `report` with the rows on `out`. Returns the exit status. */
int run_totals_report(struct run_totals *run, struct cli *cli, struct run_report report,
		      struct out *out);
void run_totals_free(struct run_totals *run);

#endif
