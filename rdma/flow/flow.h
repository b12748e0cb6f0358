/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of rdmastat-flow. */
#ifndef FLOW_H
#define FLOW_H

#include "cli/cli.h"
#include "tap.h"

enum column {
	COLUMN_TIME,
	COLUMN_LINK,
	COLUMN_NAME,
	COLUMN_PACKETS,
	COLUMN_BYTES,
	COLUMN_PACKET_RATE,
	COLUMN_BIT_RATE,
	COLUMN_COUNT,
};

/* One run of "flow count". */
struct counting {
	struct cli *cli;
	const struct request *request;
	const struct flow_plan *plan;
	int64_t interval_ns; /* 0 for totals alone */
	VEC(struct tap) taps;
	size_t width[COLUMN_COUNT]; /* of the table so far */
};

int cmd_flow_count(struct cli *cli, const struct request *request);
int cmd_flow_supported(struct cli *cli, const struct request *request);

/* Installs the plan on the request's links, and prints readings until it is time to stop. */
void counting_run(struct cli *cli, const struct request *request, const struct flow_plan *plan);
/* Prints the open taps' last readings as an aligned table, or as one JSON array a line. */
void report_print(struct counting *counting);
/* Prints the plan's flows, at the priorities from `first` on. */
void dry_run_print(struct cli *cli, const struct flow_plan *plan, unsigned int first);

#endif
