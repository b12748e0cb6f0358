/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes evidence of what "rdmastat -j watch" and "-j qp watch" print. */
#ifndef FLEET_WATCH_ROWS_H
#define FLEET_WATCH_ROWS_H

#include "fleet/fleet.h"
#include "members.h"
#include "printed.h"

/* Set `fleet`, and leave the rest 0. */
struct watch_rows {
	struct fleet *fleet;

	/* private */
	bool has_zeros; /* some counter that stood still was printed, so "nonzero" was not given */
	VEC(struct watched_host *) hosts; /* numbered as the fleet's are; NULL if it has no rows */
	struct counter_names counters;
};

/* One document of a host: a list of rows, or one row. What is neither fails the host. */
void watch_rows_add(struct watch_rows *rows, struct fleet_host *host, json_object *document);
/* Gives the engines the last rows, and frees what was kept. */
void watch_rows_end(struct watch_rows *rows);

#endif
