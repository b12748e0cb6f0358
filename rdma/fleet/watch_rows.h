/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes what "rdmastat -j watch" and "-j qp watch" print into a fleet. */
#ifndef FLEET_WATCH_ROWS_H
#define FLEET_WATCH_ROWS_H

#include "fleet/fleet.h"
#include "members.h"

/* Set `fleet`, and leave the rest 0. */
struct watch_rows {
	struct fleet *fleet;
	bool has_zeros; /* some counter that stood still was printed, so "nonzero" was not given */
};

/* One document of a host: a list of rows, or one row. What is neither fails the host. */
void watch_rows_add(struct watch_rows *rows, struct fleet_host *host, json_object *document);

#endif
