// SPDX-License-Identifier: GPL-2.0-or-later
#include "clients.h"

#include <glob.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bind/followers.h"

enum {
	STOP_FD,
	LISTENER,
	FIRST_CLIENT
};

#define BACKLOG 64
#define SOCKET_KIND (SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK)

/* A socket that refuses is a killed follower's, unless it is so new that it is about to listen. */
static void remove_dead_sockets(void)
{
	glob_t found;

	if (glob(FOLLOW_FOLDER "/*.socket", GLOB_NOSORT, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const struct sockaddr_un address =
			loan_address(strtoull(found.gl_pathv[i] + sizeof(FOLLOW_FOLDER), NULL, 10));
		const int fd = socket(AF_UNIX, SOCKET_KIND, 0);
		struct stat file;

		if (fd < 0)
			continue;
		if (!stat(address.sun_path, &file) && (file.st_mode & S_IWUSR) &&
		    connect(fd, (const struct sockaddr *)&address, sizeof(address)) &&
		    errno == ECONNREFUSED)
			unlink(address.sun_path);
		close(fd);
	}
	globfree(&found);
}

int lending_open(struct lending *lending, uint64_t follower, int stop_fd, struct stat_error *err)
{
	const struct sockaddr_un address = loan_address(follower);
	int fd;

	if (follow_state_folder_make(NULL, err))
		return -err->cause;
	remove_dead_sockets();
	fd = socket(AF_UNIX, SOCKET_KIND, 0);
	/* The file gets the socket's mode, so it is at no time open to others. */
	if (fd < 0 || fchmod(fd, 0) ||
	    bind(fd, (const struct sockaddr *)&address, sizeof(address)) || listen(fd, BACKLOG) ||
	    chmod(address.sun_path, 0600)) {
		error_system(err, errno, "cannot listen on %s", address.sun_path);
		if (fd >= 0)
			close(fd);
		return -err->cause;
	}
	*lending = (struct lending){ .follower = follower };
	vec_push(&lending->fds, (struct pollfd){ stop_fd, POLLIN });
	vec_push(&lending->fds, (struct pollfd){ fd, POLLIN });
	return 0;
}

static void carry_out(struct followed *device, uint64_t client, struct loan_request *request,
		      size_t qps, struct loan_reply *reply)
{
	struct stat_error err;
	int ret = 0;

	switch (request->verb) {
	case LOAN_CATCH_UP:
		follow_catch_up(device);
		break;
	case LOAN_SPLIT:
		ret = follow_split(device, client, request->kept,
				   &(id_list){ request->lqpns, qps, qps }, &reply->cntn, &err);
		break;
	case LOAN_RETURN:
		ret = follow_take_back(device, client, &err);
		break;
	case LOAN_UNBIND:
		follow_expect_unbind(device);
		break;
	default:
		ret = error_set(&err, ENOSYS, "the running \"qp follow\" is too old for this");
		error_hint(&err, "restart it");
	}
	reply->err = ret ? err : (struct stat_error){ 0 };
}

/* Returns false if the client has gone. Its descriptor, plus one, stands for it. */
static bool serve_client(int fd, const live_devices *devices)
{
	const size_t head = offsetof(struct loan_request, lqpns);
	struct loan_reply reply = { 0 };
	struct loan_request request;
	const ssize_t size = recv(fd, &request, sizeof(request), 0);
	struct pollfd gone = { fd, POLLRDHUP };

	if (size < (ssize_t)head)
		return size < 0 && (errno == EAGAIN || errno == EINTR);
	/* One that has given up no longer holds the change lock. */
	if (poll(&gone, 1, 0) > 0)
		return false;
	error_set(&reply.err, ESRCH, "the device is no longer followed");
	vec_for_each(device, devices)
		if ((*device)->followed && (*device)->links.at->dev == request.dev)
			carry_out((*device)->followed, (uint64_t)fd + 1, &request,
				  ((size_t)size - head) / sizeof(request.lqpns[0]), &reply);
	return send(fd, &reply, sizeof(reply), MSG_NOSIGNAL) > 0;
}

bool lending_serve(struct lending *lending, const live_devices *devices)
{
	for (size_t i = lending->fds.count; i-- > FIRST_CLIENT;) {
		struct pollfd *client = &lending->fds.at[i];

		if (!client->revents || serve_client(client->fd, devices))
			continue;
		vec_for_each(device, devices)
			if ((*device)->followed)
				follow_end_loan((*device)->followed, (uint64_t)client->fd + 1);
		close(client->fd);
		*client = lending->fds.at[--lending->fds.count];
	}
	if (lending->fds.at[LISTENER].revents) {
		const int fd = accept4(lending->fds.at[LISTENER].fd, NULL, NULL,
				       SOCK_CLOEXEC | SOCK_NONBLOCK);

		if (fd >= 0)
			vec_push(&lending->fds, (struct pollfd){ fd, POLLIN });
	}
	return !lending->fds.at[STOP_FD].revents;
}

void lending_close(struct lending *lending)
{
	if (lending->fds.count)
		unlink(loan_address(lending->follower).sun_path);
	for (size_t i = LISTENER; i < lending->fds.count; i++)
		close(lending->fds.at[i].fd);
	vec_free(&lending->fds);
}
