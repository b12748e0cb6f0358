// SPDX-License-Identifier: GPL-2.0-or-later
#include "clients.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <sys/resource.h>

#include "base/clock.h"

#define ACCEPT_PAUSE_US 100000
#define QUIET_NS (600 * NS_PER_S)

/* A listener's callbacks get the HTTP server as their context, so its one owner is kept here. */
static struct clients *listening;

enum phase {
	PHASE_NEW, /* accepted, but libevent has yet to make its connection */
	PHASE_ASKING,
	PHASE_HELD,
	PHASE_READING,
	PHASE_IDLE,
};

struct client {
	struct clients *clients;
	struct bufferevent *stream;
	struct evhttp_connection *connection;
	struct event *deadline;
	enum phase phase;
	int64_t since_ns;
};

/* libevent limits neither the line that gives a chunk's size nor requests sent in advance. */
static bool is_flooding(const struct client *client)
{
	return evbuffer_get_length(bufferevent_get_input(client->stream)) > UNREAD_BYTES;
}

static void enter(struct client *client, enum phase phase, int seconds)
{
	client->phase = phase;
	client->since_ns = monotonic_ns();
	if (phase == PHASE_HELD)
		event_del(client->deadline);
	else if (is_flooding(client))
		event_active(client->deadline, EV_TIMEOUT, 0);
	else
		event_add(client->deadline, &(struct timeval){ .tv_sec = seconds });
}

static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context)
{
	struct client *client = context;

	(void)input;
	if (change->n_added && (client->phase == PHASE_IDLE || is_flooding(client)))
		enter(client, PHASE_ASKING, REQUEST_SECONDS);
}

static void forget(struct client *client)
{
	vec_keep(each, &client->clients->all, *each != client);
	event_free(client->deadline);
	free(client);
}

static void on_close(struct evhttp_connection *connection, void *context)
{
	struct client *client = context;

	(void)connection;
	evbuffer_remove_cb(bufferevent_get_input(client->stream), on_input, client);
	forget(client);
}

/* Of the clients that are reading a reply, or of those that have yet to ask. NULL if none is. */
static struct client *oldest(const struct clients *clients, bool reading, size_t *count)
{
	struct client *found = NULL;

	*count = 0;
	vec_for_each(each, &clients->all) {
		const enum phase phase = (*each)->phase;

		if (phase == PHASE_NEW || phase == PHASE_HELD ||
		    (phase == PHASE_READING) != reading)
			continue;
		++*count;
		if (!found || (*each)->since_ns < found->since_ns)
			found = *each;
	}
	return found;
}

/* Bad clients crowd into one phase, so taking from the larger crowd spares a good one. */
static void make_room(struct clients *clients)
{
	size_t readers, others;
	struct client *reader = oldest(clients, true, &readers);
	struct client *other = oldest(clients, false, &others);
	struct client *victim = readers > others ? reader : other;

	if (victim)
		evhttp_connection_free(victim->connection);
}

bool clients_drop_slowest(struct clients *clients)
{
	size_t count;
	struct client *reader = oldest(clients, true, &count);

	if (!reader)
		return false;
	/* A stream is freed only in the next round, but the memory is needed now. */
	evbuffer_unfreeze(bufferevent_get_output(reader->stream), 1);
	evbuffer_drain(bufferevent_get_output(reader->stream), SIZE_MAX);
	evhttp_connection_free(reader->connection);
	return true;
}

static void set_accepting(const struct clients *clients, bool on)
{
	vec_for_each(listener, &clients->listeners)
		(on ? evconnlistener_enable : evconnlistener_disable)(*listener);
}

/* libevent 2.1 tells of a connection only with its first request, but its stream knows it. */
static void adopt(struct client *client)
{
	struct bufferevent *stream = client->stream;
	struct clients *clients = client->clients;
	void *connection = NULL;

	bufferevent_getcb(stream, NULL, NULL, NULL, &connection);
	if (connection) {
		if (clients->all.count > clients->most)
			make_room(clients);
		client->connection = connection;
		evhttp_connection_set_closecb(connection, on_close, client);
		evbuffer_add_cb(bufferevent_get_input(stream), on_input, client);
		bufferevent_set_max_single_write(stream, EV_SSIZE_MAX);
		enter(client, PHASE_ASKING, REQUEST_SECONDS);
	} else {
		forget(client);
	}
	bufferevent_decref(stream);
	set_accepting(clients, true);
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
	struct client *client = context;

	(void)fd;
	(void)what;
	if (client->phase == PHASE_NEW)
		adopt(client);
	else
		evhttp_connection_free(client->connection);
}

static struct bufferevent *on_accept(struct event_base *base, void *context)
{
	struct client *client = xcalloc(1, sizeof(*client));
	struct clients *clients = context;

	client->clients = clients;
	client->stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
	client->deadline = evtimer_new(base, on_deadline, client);
	vec_push(&clients->all, client);
	bufferevent_incref(client->stream);
	event_active(client->deadline, EV_TIMEOUT, 0);
	/* One a round, so that a flood cannot push a client out before its request is read. */
	set_accepting(clients, false);
	return client->stream;
}

static void on_resume(evutil_socket_t fd, short what, void *clients)
{
	(void)fd;
	(void)what;
	set_accepting(clients, true);
}

/* The connection stays in the queue when descriptors or memory are short, and would fail again. */
static void on_accept_error(struct evconnlistener *listener, void *http)
{
	const int cause = errno;
	const int64_t now_ns = monotonic_ns();

	(void)http;
	if (now_ns >= listening->quiet_until_ns)
		cli_note(listening->cli, "cannot accept connections for now: %s", strerror(cause));
	listening->quiet_until_ns = now_ns + QUIET_NS;
	evconnlistener_disable(listener);
	event_add(listening->resume, &(struct timeval){ .tv_usec = ACCEPT_PAUSE_US });
}

/* Clients must leave enough descriptors to read the devices with. */
static size_t most_clients(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur / 4 >= CLIENTS_MAX)
		return CLIENTS_MAX;
	return limit.rlim_cur / 4;
}

void clients_watch(struct clients *clients, struct cli *cli, struct event_base *base,
		   struct evhttp *http, const socket_list *sockets)
{
	*clients = (struct clients){ cli, .most = most_clients() };
	clients->resume = evtimer_new(base, on_resume, clients);
	listening = clients;
	vec_for_each(each, sockets) {
		struct evconnlistener *listener =
			evconnlistener_new(base, NULL, NULL, LEV_OPT_CLOSE_ON_EXEC, 0, each->fd);

		evhttp_bind_listener(http, listener);
		evconnlistener_set_error_cb(listener, on_accept_error);
		vec_push(&clients->listeners, listener);
	}
	evhttp_set_max_headers_size(http, REQUEST_BYTES);
	evhttp_set_max_body_size(http, REQUEST_BYTES);
	evhttp_set_bevcb(http, on_accept, clients);
}

void clients_free(struct clients *clients)
{
	/* Those that were accepted in the last round. */
	vec_for_each(client, &clients->all) {
		bufferevent_decref((*client)->stream);
		event_free((*client)->deadline);
		free(*client);
	}
	vec_free(&clients->all);
	vec_free(&clients->listeners);
	event_free(clients->resume);
}

static struct client *client_of(const struct clients *clients, struct evhttp_request *request)
{
	vec_for_each(client, &clients->all)
		if ((*client)->connection == evhttp_request_get_connection(request))
			return *client;
	return NULL;
}

void clients_hold(struct clients *clients, struct evhttp_request *request)
{
	struct client *client = client_of(clients, request);

	if (!client)
		return;
	enter(client, PHASE_HELD, 0);
	/* Until the reply is out. Else one that closes its sending side would never get it. */
	bufferevent_disable(client->stream, EV_READ);
}

static void on_sent(struct evhttp_request *request, void *context)
{
	(void)request;
	enter(context, PHASE_IDLE, IDLE_SECONDS);
}

void clients_answer(struct clients *clients, struct evhttp_request *request)
{
	struct client *client = client_of(clients, request);

	if (!client)
		return;
	enter(client, PHASE_READING, REPLY_SECONDS);
	evhttp_request_set_on_complete_cb(request, on_sent, client);
}
