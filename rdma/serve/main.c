// SPDX-License-Identifier: GPL-2.0-or-later
/* rdmastat-serve: statistic export listen */
#include <event2/event.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>

#include "cmd/companion.h"
#include "cmd/view.h"
#include "server.h"

/* The source keeps counter files open as far as the limit allows. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void *allocate(void *old, size_t size)
{
	return xreallocarray(old, size, 1);
}

static void *allocate_new(size_t size)
{
	return allocate(NULL, size);
}

static struct event_base *base_new(void)
{
	struct event_config *config;
	struct event_base *base;

	/* Running out of memory ends the program here too, so libevent's objects need no checks. */
	event_set_mem_functions(allocate_new, allocate, free);
	config = event_config_new();
	/* The time that printing a large sample takes must not count against later deadlines. */
	event_config_set_flag(config, EVENT_BASE_FLAG_NO_CACHE_TIME);
	base = event_base_new_with_config(config);
	event_config_free(config);
	return base;
}

static void on_stop(evutil_socket_t number, short what, void *base)
{
	(void)number;
	(void)what;
	event_base_loopbreak(base);
}

/* Returns whether a signal ended it. */
static bool serve(struct server *server, struct event_base *base)
{
	struct event *stops[] = { evsignal_new(base, SIGTERM, on_stop, base),
				  evsignal_new(base, SIGINT, on_stop, base) };
	struct evhttp *http = evhttp_new(base);
	bool stopped;

	for (size_t i = 0; i < ARRAY_SIZE(stops); i++)
		event_add(stops[i], NULL);
	clients_watch(&server->clients, server->cli, base, http, &server->sockets);
	routes_start(server, base, http);
	stopped = event_base_dispatch(base) == 0;
	evhttp_free(http);
	clients_free(&server->clients);
	routes_stop(server);
	for (size_t i = 0; i < ARRAY_SIZE(stops); i++)
		event_free(stops[i]);
	return stopped;
}

static int run(struct cli *cli, const struct request *request)
{
	struct server server = {
		.cli = cli,
		.min_age_ns = request_has(request, KW_MIN_AGE) ? request->min_age_ns : NS_PER_S,
	};
	struct request served = *request;
	struct event_base *base;
	struct stat_error err;

	signal(SIGPIPE, SIG_IGN);
	raise_file_limit();
#ifdef M_ARENA_MAX
	/* Readers' threads come and go, and each arena would grow to hold a whole sample. */
	mallopt(M_ARENA_MAX, 1);
#endif
	if (exporter_check(cli, &err) || sockets_open(&request->address, &server.sockets, &err))
		return cli_fail(cli, &err);
	if (request->listen && passed_socket_count())
		cli_note(cli, "socket activation takes the place of \"listen %s\"",
			 request->listen);
	/* A source follows a running recorder only for a request that listens. */
	served.listen = server.sockets.at[0].address.text;
	exporter_init(&server.exporter, request);
	if (server.exporter.hides_users)
		cli_note(cli, "note: " HIDDEN_USERS_NOTE);
	server.source = view_open(cli, &served, (struct demand){ 0 }, 0);
	base = base_new();
	if (!base || !serve(&server, base)) {
		error_system(&err, errno, "cannot wait for requests");
		cli_fail(cli, &err);
	}
	if (base)
		event_base_free(base);
	server.source->close(server.source);
	sockets_close(&server.sockets);
	exporter_free(&server.exporter);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-serve", argc, argv, run);
}
