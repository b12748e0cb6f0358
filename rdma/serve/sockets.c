// SPDX-License-Identifier: GPL-2.0-or-later
/* The sockets that the server listens on. */
#include <fcntl.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "server.h"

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

/* Connections inherit these. */
static void tune(int fd)
{
	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
}

/* Returns the socket or a negative errno. */
static int listen_on(const union address *address, struct stat_error *err)
{
	const int fd =
		socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int cause;

	if (fd < 0)
		return listen_error(address, errno, err);
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	if (address->any.sa_family == AF_INET6)
		set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	if (!bind(fd, &address->any, sizeof(*address)) && !listen(fd, SOMAXCONN))
		return fd;
	cause = errno;
	close(fd);
	return listen_error(address, cause, err);
}

static int get_option(int fd, int name)
{
	int value = 0;
	socklen_t length = sizeof(value);

	return getsockopt(fd, SOL_SOCKET, name, &value, &length) ? 0 : value;
}

/* Returns the socket or a negative errno. */
static int add_passed(int fd, struct stat_error *err)
{
	const int domain = get_option(fd, SO_DOMAIN);

	if ((domain != AF_INET && domain != AF_INET6) || !get_option(fd, SO_ACCEPTCONN)) {
		error_set(err, ENOTSOCK,
			  "descriptor %d, from socket activation, is no listening TCP socket", fd);
		return error_hint(err,
				  "the socket unit needs ListenStream=ADDR:PORT and Accept=no");
	}
	fcntl(fd, F_SETFL, O_NONBLOCK);
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

int sockets_open(const union address *address, socket_list *sockets, struct stat_error *err)
{
	const int passed = passed_socket_count();

	for (int i = 0; i < (passed ? passed : 1); i++) {
		const int fd =
			passed ? add_passed(FIRST_PASSED_SOCKET + i, err) : listen_on(address, err);
		union address bound = { 0 };
		socklen_t length = sizeof(bound);

		if (fd < 0) {
			sockets_close(sockets);
			return fd;
		}
		tune(fd);
		getsockname(fd, &bound.any, &length);
		vec_push(sockets, (struct served_socket){ fd, address_phrase(&bound) });
	}
	return 0;
}

void sockets_close(socket_list *sockets)
{
	vec_for_each(each, sockets)
		close(each->fd);
	vec_free(sockets);
}
