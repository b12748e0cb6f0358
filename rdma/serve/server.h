/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of rdmastat-serve. */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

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

/* Takes those that socket activation has passed, or else binds `address`. */
int sockets_open(const union address *address, socket_list *sockets, struct stat_error *err);
void sockets_close(socket_list *sockets);

/* Whether the request's Accept-Encoding allows gzip, and does not rate plain text higher. */
bool gzip_is_wanted(struct evhttp_request *request);
/* `zipped` must be empty, and stays so if memory runs out. */
void gzip_compress(const struct out *text, struct out *zipped);

/* Begins the first tick, and announces the address after it, or for a recording at once. */
void routes_start(struct server *server, struct event_base *base, struct evhttp *http);
void routes_stop(struct server *server);

#endif
