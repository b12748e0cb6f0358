// SPDX-License-Identifier: GPL-2.0-or-later
#include "clients.h"

#include <bsd/string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bind/followers.h"
#include "follow/requests.h"

enum {
	STOP_FD,
	LISTENER,
	FIRST_CLIENT
};

#define BACKLOG 64

/* The file gets the socket's mode, so it is at no time open to others. */
int listen_for_root(const struct sockaddr_un *address, int flags, struct stat_error *err)
{
	const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0);

	if (fd >= 0 && !fchmod(fd, 0600) &&
	    !bind(fd, (const struct sockaddr *)address, sizeof(*address)) && !listen(fd, BACKLOG))
		return fd;
	error_system(err, errno, "cannot listen on %s", address->sun_path);
	if (fd >= 0)
		close(fd);
	return -1;
}

bool clients_open(struct clients *clients, uint32_t dev, uint64_t follower, int stop_fd,
		  struct stat_error *err)
{
	const struct sockaddr_un address = follow_socket_address(dev, follower);

	*clients = (struct clients){ 0 };
	vec_push(&clients->fds, (struct pollfd){ stop_fd, POLLIN });
	vec_push(&clients->fds,
		 (struct pollfd){ listen_for_root(&address, SOCK_NONBLOCK, err), POLLIN });
	return clients->fds.at[LISTENER].fd >= 0;
}

static int carry_out(struct followed *device, uint64_t client, const struct follow_request *request,
		     const id_list *lqpns, uint32_t *cntn, struct stat_error *err)
{
	switch (request->protocol == FOLLOW_PROTOCOL ? request->verb : 0) {
	case FOLLOW_CATCH_UP:
		follow_catch_up(device);
		return 0;
	case FOLLOW_SPLIT:
		return follow_split(device, client, request->kept, lqpns, cntn, err);
	case FOLLOW_REJOIN:
		splits_rejoin(device);
		return 0;
	case FOLLOW_RELEASE:
		return follow_release(device, lqpns, err);
	case FOLLOW_VACATE:
		return follow_vacate(device, request->port, err);
	default:
		error_set(err, EPROTO, "the running \"qp follow\" is of another version");
		return error_hint(err, "restart rdmastat-follow");
	}
}

static uint64_t client_of(int fd)
{
	return (uint64_t)fd + 1;
}

/* Returns false if the client has gone. */
static bool serve_client(int fd, struct followed *device)
{
	const size_t head = offsetof(struct follow_request, lqpns);
	struct follow_reply reply = { FOLLOW_PROTOCOL };
	struct follow_request request;
	const ssize_t size = recv(fd, &request, sizeof(request), 0);
	struct pollfd gone = { fd, POLLRDHUP };
	id_list lqpns = { request.lqpns };
	struct stat_error err;

	if (size < (ssize_t)head)
		return size < 0 && (errno == EAGAIN || errno == EINTR);
	/* One that has given up no longer holds the change lock. */
	if (poll(&gone, 1, 0) > 0)
		return false;
	lqpns.count = ((size_t)size - head) / sizeof(request.lqpns[0]);
	if (carry_out(device, client_of(fd), &request, &lqpns, &reply.cntn, &err)) {
		reply.cause = err.cause;
		strlcpy(reply.what, err.what, sizeof(reply.what));
		strlcpy(reply.hint, err.hint, sizeof(reply.hint));
	}
	return send(fd, &reply, sizeof(reply), MSG_NOSIGNAL) > 0;
}

bool clients_serve(struct clients *clients, struct followed *device)
{
	for (size_t i = clients->fds.count; i-- > FIRST_CLIENT;) {
		struct pollfd *client = &clients->fds.at[i];

		if (!client->revents || serve_client(client->fd, device))
			continue;
		follow_drop_client(device, client_of(client->fd));
		close(client->fd);
		*client = clients->fds.at[--clients->fds.count];
	}
	if (clients->fds.at[LISTENER].revents) {
		const int fd = accept4(clients->fds.at[LISTENER].fd, NULL, NULL,
				       SOCK_CLOEXEC | SOCK_NONBLOCK);

		if (fd >= 0)
			vec_push(&clients->fds, (struct pollfd){ fd, POLLIN });
	}
	return !clients->fds.at[STOP_FD].revents;
}

void clients_close(struct clients *clients)
{
	for (size_t i = LISTENER; i < clients->fds.count; i++)
		if (clients->fds.at[i].fd >= 0)
			close(clients->fds.at[i].fd);
	vec_free(&clients->fds);
}
