/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the server answers, and when it takes a sample. */
#ifndef SERVE_ROUTES_H
#define SERVE_ROUTES_H

#include "clients.h"
#include "output/metrics.h"

struct server {
	struct cli *cli;
	struct metrics metrics;
	struct clients clients;
	int64_t min_age_ns;

	/* private */
	struct body *body; /* of the last scrape */
	size_t body_bytes; /* of all that clients still read */
	VEC(struct evhttp_request *) waiting;
	struct event *sample_due, *background;
};

/* Takes the first sample. */
void routes_start(struct server *server, struct event_base *base, struct evhttp *http);
void routes_stop(struct server *server);

#endif
