// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/followers.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "kernel/follow_state.h"

/* Moving 20,000 QPs is 60,000 firmware commands. A follower catches up within its budget. */
#define PATIENCE_MS 120000
#define CATCH_UP_PATIENCE_MS 20000

static int protocol_error(const struct link *link, struct stat_error *err)
{
	error_set(err, EPROTO, "the \"qp follow\" of %s is of another version of rdmastat",
		  link->name);
	return error_hint(err, "restart rdmastat-follow");
}

static int ended_error(const struct link *link, struct stat_error *err)
{
	return error_set(err, ESRCH, "the \"qp follow\" of %s has ended", link->name);
}

/* A follower that has ended meanwhile is no error: it has no counters left to ask about. */
static int connect_to(struct followers *followers, const struct follow_state *state,
		      struct stat_error *err)
{
	const struct sockaddr_un address = follow_socket_address(followers->link.dev, state->id);
	const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int ret = 0;

	if (fd >= 0 && !connect(fd, (const struct sockaddr *)&address, sizeof(address))) {
		vec_push(&followers->sockets, fd);
		return 0;
	}
	if (errno != ENOENT && errno != ECONNREFUSED)
		ret = error_system(err, errno, "cannot reach the \"qp follow\" of %s",
				   followers->link.name);
	if (fd >= 0)
		close(fd);
	return ret;
}

int followers_open(struct followers *followers, const struct link *link, struct stat_error *err)
{
	follow_states states = follow_states_read(link->dev, true);
	int ret = 0;

	*followers = (struct followers){ .link = *link };
	for (size_t i = 0; !ret && i < states.count; i++)
		ret = states.at[i].protocol == FOLLOW_PROTOCOL
			      ? connect_to(followers, &states.at[i], err)
			      : protocol_error(link, err);
	follow_states_free(&states);
	if (ret)
		followers_close(followers);
	return ret;
}

/* Gives -ESRCH if the follower has ended. After a timeout, an answer would be to the wrong call. */
static int call(const struct link *link, int fd, struct follow_request *request,
		const id_list *lqpns, uint32_t *cntn, struct stat_error *err)
{
	const size_t count = lqpns ? lqpns->count : 0;
	const size_t size = offsetof(struct follow_request, lqpns) + count * sizeof(uint32_t);
	const int wait_ms = request->verb == FOLLOW_CATCH_UP ? CATCH_UP_PATIENCE_MS : PATIENCE_MS;
	struct pollfd answer = { fd, POLLIN };
	struct follow_reply reply;
	ssize_t received;

	if (count > FOLLOW_QPS_MAX)
		return error_set(err, E2BIG, "a counter cannot hold %zu QPs", count);
	for (size_t i = 0; i < count; i++)
		request->lqpns[i] = lqpns->at[i];
	request->protocol = FOLLOW_PROTOCOL;
	request->port = link->port;
	if (send(fd, request, size, MSG_NOSIGNAL) <= 0)
		return ended_error(link, err);
	if (!TEMP_FAILURE_RETRY(poll(&answer, 1, wait_ms))) {
		shutdown(fd, SHUT_RDWR);
		error_set(err, ETIMEDOUT, "the \"qp follow\" of %s does not answer", link->name);
		return error_hint(err, "it may be stopped, or wait for firmware that is stuck");
	}
	received = recv(fd, &reply, sizeof(reply), 0);
	if (received <= 0)
		return ended_error(link, err);
	if (received != sizeof(reply) || reply.protocol != FOLLOW_PROTOCOL)
		return protocol_error(link, err);
	if (!reply.cause) {
		*cntn = reply.cntn;
		return 0;
	}
	error_set(err, reply.cause, "%.*s", (int)sizeof(reply.what), reply.what);
	return error_hint(err, "%.*s", (int)sizeof(reply.hint), reply.hint);
}

int followers_split(struct followers *followers, uint64_t kept, const id_list *lqpns,
		    uint32_t *cntn, struct stat_error *err)
{
	struct follow_request request = { .verb = FOLLOW_SPLIT, .kept = kept };
	int ret = ended_error(&followers->link, err);

	for (size_t i = 0; ret == -ESRCH && i < followers->sockets.count; i++)
		ret = call(&followers->link, followers->sockets.at[i], &request, lqpns, cntn, err);
	/* A counter that nobody follows any longer has no QPs to give. */
	if (ret == -ESRCH)
		err->cause = ENOENT;
	return ret ? -err->cause : 0;
}

void followers_close(struct followers *followers)
{
	vec_for_each(fd, &followers->sockets)
		close(*fd);
	vec_free(&followers->sockets);
}

int followers_tell(const struct link *link, enum follow_verb verb, const id_list *lqpns,
		   struct stat_error *err)
{
	struct follow_request request = { .verb = verb };
	struct followers followers;
	int ret = followers_open(&followers, link, err);

	vec_for_each(fd, &followers.sockets) {
		struct stat_error own;
		uint32_t cntn;

		if (call(link, *fd, &request, lqpns, &cntn, &own) && own.cause != ESRCH) {
			*err = own;
			ret = -own.cause;
		}
	}
	followers_close(&followers);
	return ret;
}
