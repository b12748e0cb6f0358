/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row of "fleet" in JSON. The main program prints one too, when it refuses the command. */
#ifndef FLEET_ROW_H
#define FLEET_ROW_H

#include "fleet/verdict.h"
#include "output/json.h"

/* The keys that every row has. */
struct fleet_row {
	const char *role;
	enum health health;
	const struct fleet_host *host;
	const struct fleet_link *link;
	const char *rule, *problem, *cause, *next;
	int64_t time_ns;
};

/* The caller may add keys, and closes the object. */
void fleet_row_open(struct json *json, const struct fleet_row *row);
/* The whole row for a problem of the input. */
void fleet_row_of_problem(struct json *json, const struct stat_error *problem);

#endif
