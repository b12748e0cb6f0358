// SPDX-License-Identifier: GPL-2.0-or-later
/* rdmastat-serve: statistic export listen */
#include <event2/event.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cmd/companion.h"
#include "cmd/view.h"
#include "routes.h"

/* Without this, the kernel takes megabytes for each client that does not read. */
#define UNSENT_BYTES (256 << 10)

static int listen_error(const union address *address, int cause, struct stat_error *err)
{
	error_system(err, cause, "cannot listen on %s", address_phrase(address).text);
	if (cause == EADDRINUSE)
		return error_hint(err, "\"ss -ltnp\" shows which program has that port");
	if (cause == EADDRNOTAVAIL)
		return error_hint(err, "\"ip address\" shows this host's addresses");
	if (cause == EACCES)
		return error_hint(err, "ports below 1024 need CAP_NET_BIND_SERVICE");
	return -cause;
}

static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

/* Returns the socket or a negative errno. Port 0 is replaced with the one that it got. */
static int listen_on(union address *address, struct stat_error *err)
{
	const int fd =
		socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(*address);
	int cause;

	if (fd < 0)
		return listen_error(address, errno, err);
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
	if (address->any.sa_family == AF_INET6)
		set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	if (!bind(fd, &address->any, length) && !listen(fd, SOMAXCONN) &&
	    !getsockname(fd, &address->any, &length))
		return fd;
	cause = errno;
	close(fd);
	return listen_error(address, cause, err);
}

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
	/* Printing a large sample takes time, which must not count against the deadlines set after
	 * it. */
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

/* Takes over the socket. Returns whether a signal ended it. */
static bool serve(struct server *server, struct event_base *base, int fd)
{
	struct event *stops[] = { evsignal_new(base, SIGTERM, on_stop, base),
				  evsignal_new(base, SIGINT, on_stop, base) };
	struct evconnlistener *listener = evconnlistener_new(
		base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd);
	struct evhttp *http = evhttp_new(base);
	bool stopped;

	for (size_t i = 0; i < ARRAY_SIZE(stops); i++)
		event_add(stops[i], NULL);
	evhttp_bind_listener(http, listener);
	clients_watch(&server->clients, server->cli, http, listener);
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
	union address address = request->address;
	struct event_base *base;
	struct stat_error err;
	int fd;

	signal(SIGPIPE, SIG_IGN);
	raise_file_limit();
	if (exporter_check(cli, &err) || (fd = listen_on(&address, &err)) < 0)
		return cli_fail(cli, &err);
	server.address = address_phrase(&address);
	exporter_init(&server.exporter, request);
	server.source = view_open(cli, request, (struct demand){ 0 }, 0);
	base = base_new();
	if (!base || !serve(&server, base, fd)) {
		error_system(&err, errno, "cannot wait for requests");
		cli_fail(cli, &err);
	}
	if (base)
		event_base_free(base);
	else
		close(fd);
	server.source->close(server.source);
	exporter_free(&server.exporter);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-serve", argc, argv, run);
}
