/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The limits on connections that libevent's HTTP server lacks. Its own timeout starts again with
 * each byte, and it takes any number of connections.
 */
#ifndef SERVE_CLIENTS_H
#define SERVE_CLIENTS_H

#include <event2/http.h>
#include <event2/listener.h>

#include "base/address.h"
#include "cli/cli.h"

#define CLIENTS_MAX 64
#define REQUEST_BYTES 8192
#define UNREAD_BYTES 32768
#define REQUEST_SECONDS 5 /* from connecting, or from a later request's first byte */
#define REPLY_SECONDS 20
#define IDLE_SECONDS 20

struct served_socket {
	int fd;
	struct phrase address; /* with the port that it got */
};

typedef VEC(struct served_socket) socket_list;

struct clients {
	struct cli *cli;
	VEC(struct evconnlistener *) listeners;
	VEC(struct client *) all;
	size_t most;		/* CLIENTS_MAX, or fewer if descriptors are scarce */
	struct event *resume;	/* ends the pause after a failed accept() */
	int64_t quiet_until_ns; /* another failure before then is not reported */
};

/* Has `http` accept on the sockets. Call clients_free() after evhttp_free(). */
void clients_watch(struct clients *clients, struct cli *cli, struct event_base *base,
		   struct evhttp *http, const socket_list *sockets);
void clients_free(struct clients *clients);

/* A whole request has come. Its connection stays until clients_answer(), however long that is. */
void clients_hold(struct clients *clients, struct evhttp_request *request);
/* Its reply is about to be sent. */
void clients_answer(struct clients *clients, struct evhttp_request *request);
/* Drops the client that has been reading a reply for longest. Returns false if none is. */
bool clients_drop_slowest(struct clients *clients);

#endif
