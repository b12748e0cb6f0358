// SPDX-License-Identifier: GPL-2.0-or-later
#include "routes.h"

#include <event2/buffer.h>
#include <event2/event.h>

/* A 32-bit counter can be followed at up to 2^31 events in this time: 214 million a second. */
#define BACKGROUND_SECONDS 10
/* What slow readers may keep of earlier samples. */
#define OLD_BODIES_BYTES (64U << 20)

#define TEXT_TYPE "text/plain; charset=utf-8"
#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* A printed sample. The replies refer to it instead of copying it. */
struct body {
	struct server *server;
	struct out text;
	int64_t made_ns;
	size_t users;
};

static void body_release(const void *bytes, size_t length, void *context)
{
	struct body *body = context;

	(void)bytes;
	(void)length;
	if (--body->users)
		return;
	body->server->body_bytes -= body->text.used;
	out_free(&body->text);
	free(body);
}

static void sample(struct server *server, unsigned int parts)
{
	error_list problems = { 0 };

	metrics_sample(&server->metrics, parts, &problems);
	vec_for_each(problem, &problems)
		cli_note(server->cli, "%s", problem->what);
	vec_free(&problems);
	if (server->metrics.parts & PARTS_FLEETING)
		event_add(server->background, &(struct timeval){ .tv_sec = BACKGROUND_SECONDS });
}

static void on_background(evutil_socket_t fd, short what, void *server)
{
	(void)fd;
	(void)what;
	sample(server, PARTS_FLEETING);
}

static void renew_body(struct server *server)
{
	struct body *body = server->body;

	if (body && body->users == 1) {
		server->body_bytes -= body->text.used;
		body->text.used = 0;
	} else {
		if (body)
			body_release(NULL, 0, body);
		body = xcalloc(1, sizeof(*body));
		*body = (struct body){ server, { .fd = OUT_MEMORY }, .users = 1 };
		server->body = body;
	}
	while (server->body_bytes > OLD_BODIES_BYTES && clients_drop_slowest(&server->clients))
		;
	sample(server, PARTS_ALL);
	metrics_print(&server->metrics, &body->text);
	server->body_bytes += body->text.used;
	/* From the end, so that scrapes which came meanwhile share it, however long it took. */
	body->made_ns = monotonic_ns();
}

/* Sends what is in the request's output buffer. libevent would send it after HEAD too. */
static void reply(struct server *server, struct evhttp_request *request, int status,
		  const char *type)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	struct evbuffer *content = evhttp_request_get_output_buffer(request);
	char length[24];

	evutil_snprintf(length, sizeof(length), "%zu", evbuffer_get_length(content));
	evhttp_add_header(headers, "Content-Type", type);
	evhttp_add_header(headers, "Content-Length", length);
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		evbuffer_drain(content, SIZE_MAX);
	clients_answer(&server->clients, request);
	evhttp_send_reply(request, status, NULL, NULL);
}

static void reply_text(struct server *server, struct evhttp_request *request, int status,
		       const char *text)
{
	evbuffer_add(evhttp_request_get_output_buffer(request), text, strlen(text));
	reply(server, request, status, TEXT_TYPE);
}

static void reply_metrics(struct server *server, struct evhttp_request *request)
{
	struct body *body = server->body;

	body->users++;
	evbuffer_add_reference(evhttp_request_get_output_buffer(request), body->text.at,
			       body->text.used, body_release, body);
	reply(server, request, HTTP_OK, METRICS_TYPE);
}

static void on_sample_due(evutil_socket_t fd, short what, void *context)
{
	struct server *server = context;

	(void)fd;
	(void)what;
	renew_body(server);
	vec_for_each(request, &server->waiting)
		reply_metrics(server, *request);
	server->waiting.count = 0;
}

/* The sample is taken after the other requests of this round have been read, for all of them. */
static void scrape(struct server *server, struct evhttp_request *request)
{
	if (server->body && monotonic_ns() - server->body->made_ns < server->min_age_ns) {
		reply_metrics(server, request);
		return;
	}
	vec_push(&server->waiting, request);
	event_active(server->sample_due, EV_TIMEOUT, 0);
}

static void on_request(struct evhttp_request *request, void *context)
{
	const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
	const char *path = uri && evhttp_uri_get_path(uri) ? evhttp_uri_get_path(uri) : "";
	struct server *server = context;

	clients_hold(&server->clients, request);
	if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
		evhttp_add_header(evhttp_request_get_output_headers(request), "Allow", "GET, HEAD");
		reply_text(server, request, HTTP_BADMETHOD, "Only GET and HEAD are served.\n");
	} else if (strcmp(path, "/metrics") == 0) {
		scrape(server, request);
	} else if (strcmp(path, "/healthz") == 0) {
		reply_text(server, request, HTTP_OK, "ok\n");
	} else {
		reply_text(server, request, HTTP_NOTFOUND, "There are /metrics and /healthz.\n");
	}
}

void routes_start(struct server *server, struct event_base *base, struct evhttp *http)
{
	server->sample_due = evtimer_new(base, on_sample_due, server);
	server->background = evtimer_new(base, on_background, server);
	/* libevent answers 501 to the methods that it holds back. */
	evhttp_set_allowed_methods(http, UINT16_MAX);
	evhttp_set_gencb(http, on_request, server);
	sample(server, PARTS_FLEETING);
}

void routes_stop(struct server *server)
{
	event_free(server->sample_due);
	event_free(server->background);
	vec_free(&server->waiting);
	if (server->body)
		body_release(NULL, 0, server->body);
}
