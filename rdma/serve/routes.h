/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the server answers, and when it asks its source for a tick. It never waits for a device. */
#ifndef SERVE_ROUTES_H
#define SERVE_ROUTES_H

#include "clients.h"
#include "cmd/exporter.h"

struct server {
	struct cli *cli;
	socket_list sockets;
	int64_t min_age_ns;
	struct exporter exporter;
	struct source *source;
	struct clients clients;

	/* private */
	struct body *body; /* of the last scrape */
	size_t body_bytes; /* of all that clients still read */
	VEC(struct evhttp_request *) waiting;
	unsigned int reading; /* the groups that the tick under way is for; 0 if there is none */
	size_t asked_before;  /* how many of the waiting scrapes came before that tick began */
	int64_t recorded_ns;  /* when a recording last gave a tick, on the monotonic clock */
	bool is_recording, was_stale;
	struct event *source_due, *tick_due;
};

/* Begins the first tick. The address is announced when that has ended, or for a recording at once.
 */
void routes_start(struct server *server, struct event_base *base, struct evhttp *http);
void routes_stop(struct server *server);

#endif
