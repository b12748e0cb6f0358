/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the main program does of "statistic fleet", whose work is its companion's. */
#ifndef CMD_FLEET_H
#define CMD_FLEET_H

#include "cmd/commands.h"
#include "health/rule.h"
#include "output/field.h"

/* A row for programs. The companion prints them all, and this program a refusal. */
struct fleet_row {
	const char *role;
	enum health level;
	const char *host;
	const struct link *link;
	const char *rule, *problem, *cause, *next;
	int64_t time_ns;
	/* The rest are 0 where they do not apply. */
	uint64_t rank, victims, more_links, suspect_rank, amount;
	const char *job, *peer, *hosts, *common, *counter;
	bool is_fleet_wide;
};

extern const struct field fleet_fields[];

/* The row for a problem of the input. It points into the problem. */
struct fleet_row fleet_row_of_problem(const struct stat_error *problem);

/* Answers as "check" does, but in JSON and CSV with the keys of a fleet's rows. */
int refuse_fleet(struct cli *cli, const struct stat_error *err);

#endif
