// SPDX-License-Identifier: GPL-2.0-or-later
/* What the server answers, and when it asks its source for a tick. It never waits for a device. */
#include <event2/buffer.h>
#include <event2/event.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/times.h"
#include "server.h"

/* A 32-bit counter can be followed at up to 2^31 events in this time: 214 million a second. */
#define BACKGROUND_SECONDS 10
/* How long a tick waits for a slow device. Two ticks and printing fit into a scrape's 2 s. */
#define PATIENCE_NS (750 * NS_PER_MS)
/* A recording has the next tick ready until it has caught up. Requests get a turn this often. */
#define TURN_NS (10 * NS_PER_MS)
/* What slow readers may keep of earlier samples. */
#define OLD_BODIES_BYTES (64U << 20)

#define TEXT_TYPE "text/plain; charset=utf-8"
#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* A printed sample. The replies refer to it instead of copying it. */
struct body {
	struct server *server;
	struct out text;
	struct out zipped; /* empty until a client asks for gzip */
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
	body->server->body_bytes -= body->text.used + body->zipped.used;
	out_free(&body->text);
	out_free(&body->zipped);
	free(body);
}

static void print_recorded(struct server *server, struct out *text)
{
	const struct sample *sample = &server->exporter.sample;
	/* A clock that is set back must not make an old sample look new. */
	const int64_t age_ns =
		MAX(realtime_ns() - sample->wall_ns, monotonic_ns() - server->recorded_ns);
	const bool is_stale = exporter_is_stale(&server->exporter, age_ns);

	if (is_stale && !server->was_stale && sample->ticks)
		cli_note(server->cli, "the newest sample is from %s; has the recorder stopped?",
			 time_phrase(sample->wall_ns).text);
	server->was_stale = is_stale;
	exporter_print_recorded(&server->exporter, age_ns, text);
}

static void renew_body(struct server *server)
{
	struct body *body = server->body;

	if (body && body->users == 1) {
		server->body_bytes -= body->text.used + body->zipped.used;
		body->text.used = body->zipped.used = 0;
	} else {
		if (body)
			body_release(NULL, 0, body);
		body = xcalloc(1, sizeof(*body));
		*body = (struct body){
			server, { .fd = OUT_MEMORY }, { .fd = OUT_MEMORY }, .users = 1
		};
		server->body = body;
	}
	while (server->body_bytes > OLD_BODIES_BYTES && clients_drop_slowest(&server->clients))
		;
	if (server->is_recording)
		print_recorded(server, &body->text);
	else
		exporter_print(&server->exporter, server->exporter.sample.time_ns, &body->text);
	server->body_bytes += body->text.used;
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

/* The body is compressed once, for all that ask. */
static const struct out *zipped_text(struct body *body)
{
	if (!body->zipped.used) {
		gzip_compress(&body->text, &body->zipped);
		body->server->body_bytes += body->zipped.used;
	}
	return body->zipped.used ? &body->zipped : &body->text;
}

static void reply_metrics(struct server *server, struct evhttp_request *request)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	struct body *body = server->body;
	const struct out *content = gzip_is_wanted(request) ? zipped_text(body) : &body->text;

	evhttp_add_header(headers, "Vary", "Accept-Encoding");
	if (content == &body->zipped)
		evhttp_add_header(headers, "Content-Encoding", "gzip");
	body->users++;
	evbuffer_add_reference(evhttp_request_get_output_buffer(request), content->at,
			       content->used, body_release, body);
	reply(server, request, HTTP_OK, METRICS_TYPE);
}

/* With no minimum age, a scrape that came during the tick waits for the next. */
static void answer_waiting(struct server *server)
{
	const size_t count = server->min_age_ns ? server->waiting.count : server->asked_before;

	renew_body(server);
	for (size_t i = 0; i < count; i++)
		reply_metrics(server, server->waiting.at[i]);
	server->waiting.count -= count;
	for (size_t i = 0; i < server->waiting.count; i++)
		server->waiting.at[i] = server->waiting.at[count + i];
}

/* Frees the list. */
static void log_all(struct server *server, error_list *problems)
{
	vec_for_each(problem, problems)
		cli_note(server->cli, "%s", problem->what);
	vec_free(problems);
}

static void announce(const struct server *server)
{
	vec_for_each(each, &server->sockets)
		cli_note(server->cli, "serving http://%s/metrics", each->address.text);
}

static void end_tick(struct server *server, struct tick *tick)
{
	error_list problems = { 0 };

	exporter_apply(&server->exporter, tick, &problems);
	log_all(server, &problems);
	exporter_warn_if_partial(&server->exporter, server->cli);
	if (server->is_recording) {
		server->recorded_ns = monotonic_ns();
		return;
	}
	if (server->exporter.sample.ticks == 1)
		announce(server);
	if (server->reading == METRICS_ALL)
		answer_waiting(server);
	server->reading = 0;
	if (server->waiting.count)
		event_active(server->tick_due, EV_TIMEOUT, 0);
	else if (server->exporter.metrics.groups & METRICS_BACKGROUND)
		event_add(server->tick_due, &(struct timeval){ .tv_sec = BACKGROUND_SECONDS });
}

static struct timeval time_until(int64_t deadline_ns)
{
	const int64_t now_ns = monotonic_ns();
	const int64_t left_ns = MAX(deadline_ns - now_ns, 0);

	return (struct timeval){ left_ns / NS_PER_S, left_ns % NS_PER_S / 1000 };
}

/* Lets the source do what is due, and has libevent call this again when it asks for that. */
static void step_source(evutil_socket_t fd, short what, void *context)
{
	struct server *server = context;
	const int64_t turn_end_ns = monotonic_ns() + TURN_NS;
	struct source_wait wait = { -1, INT64_MAX };
	struct tick tick = { 0 };
	enum source_event event;
	struct timeval left;

	(void)fd;
	(void)what;
	/* The source may close the descriptor that it gave last time. */
	event_del(server->source_due);
	do {
		event = server->source->step(server->source, &tick, &wait);
		if (event == SOURCE_TICK)
			end_tick(server, &tick);
	} while (event == SOURCE_TICK && (!server->is_recording || monotonic_ns() < turn_end_ns));
	if (event != SOURCE_WAITING)
		wait = (struct source_wait){ -1, event == SOURCE_TICK ? 0 : INT64_MAX };
	log_all(server, &server->source->problems);
	left = time_until(wait.deadline_ns);
	event_assign(server->source_due, event_get_base(server->tick_due), wait.fd,
		     wait.fd < 0 ? 0 : EV_READ, step_source, server);
	event_add(server->source_due, wait.deadline_ns == INT64_MAX ? NULL : &left);
}

/* One tick runs at a time, so a scrape waits for two at most: the one under way, and its own. */
static void begin_tick(evutil_socket_t fd, short what, void *context)
{
	struct server *server = context;

	if (server->reading)
		return;
	server->asked_before = server->waiting.count;
	server->reading = server->waiting.count ? METRICS_ALL : METRICS_BACKGROUND;
	exporter_demand(&server->exporter, server->reading, &server->source->demand);
	server->source->demand.now = true;
	server->source->demand.patience_ns = PATIENCE_NS;
	step_source(fd, what, server);
}

/* The tick begins after the other requests of this round have been read, for all of them. */
static void scrape(struct server *server, struct evhttp_request *request)
{
	const bool is_fresh =
		server->body && monotonic_ns() - server->body->made_ns < server->min_age_ns;

	/* A recorder takes its samples when it likes, so there is nothing to wait for. */
	if (server->is_recording && !(is_fresh && server->body->made_ns > server->recorded_ns))
		renew_body(server);
	if (server->is_recording || is_fresh) {
		reply_metrics(server, request);
		return;
	}
	vec_push(&server->waiting, request);
	event_active(server->tick_due, EV_TIMEOUT, 0);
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
	server->source_due = evtimer_new(base, step_source, server);
	server->tick_due = evtimer_new(base, begin_tick, server);
	/* libevent answers 501 to the methods that it holds back. */
	evhttp_set_allowed_methods(http, UINT16_MAX);
	evhttp_set_gencb(http, on_request, server);
	server->is_recording = server->source->seek;
	if (!server->is_recording) {
		event_active(server->tick_due, EV_TIMEOUT, 0);
		return;
	}
	exporter_demand(&server->exporter, METRICS_ALL, &server->source->demand);
	step_source(-1, 0, server);
	announce(server);
}

void routes_stop(struct server *server)
{
	event_free(server->source_due);
	event_free(server->tick_due);
	vec_free(&server->waiting);
	if (server->body)
		body_release(NULL, 0, server->body);
}
