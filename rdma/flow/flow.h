/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of rdmastat-flow. */
#ifndef FLOW_H
#define FLOW_H

#include "cli/cli.h"
#include "flow/flow_plan.h"

int cmd_flow_count(struct cli *cli, const struct request *request);
int cmd_flow_supported(struct cli *cli, const struct request *request);

/* Installs the plan on the request's links, and prints readings until it is time to stop. */
void counting_run(struct cli *cli, const struct request *request, const struct flow_plan *plan);
/* Prints the plan's flows, at the priorities from `first` on. */
void dry_run_print(struct cli *cli, const struct flow_plan *plan, unsigned int first);

#endif
