/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row of "fleet" for programs. The main program prints one too, when it refuses the command. */
#ifndef FLEET_ROW_H
#define FLEET_ROW_H

#include "health/rule.h"
#include "model/objects.h"
#include "output/field.h"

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

#endif
