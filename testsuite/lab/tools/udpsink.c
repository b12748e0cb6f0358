// SPDX-License-Identifier: GPL-2.0-or-later
/* Counts the datagrams that reach a UDP port over IPv4 or IPv6. */
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "tool.h"

int main(int argc, char **argv)
{
	char **command = split_command(&argc, argv);
	struct sockaddr_in6 address = { .sin6_family = AF_INET6 };
	struct pollfd wait_for[2] = { { .events = POLLIN }, { .events = POLLIN } };
	int quiet_ms = command ? -1 : 10000, buffer = 256 << 20, fd, events;
	unsigned long count = 0;
	sigset_t signals;
	pid_t child = 0;

	if (argc < 2 || argc > 3)
		errx(2, "usage: udpsink PORT [QUIET_SECONDS | -- COMMAND...]");
	address.sin6_port = htons(number(argv[1], 65535));
	if (argc == 3)
		quiet_ms = (int)number(argv[2], 86400) * 1000;
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	MUST((wait_for[1].fd = signalfd(-1, &signals, SFD_CLOEXEC)) >= 0);
	MUST((wait_for[0].fd = fd = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0)) >= 0);
	setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &buffer, sizeof(buffer));
	MUST(!bind(fd, (struct sockaddr *)&address, sizeof(address)));
	if (command)
		child = spawn(command);
	do {
		events = poll(wait_for, 2, quiet_ms);
		while (recv(fd, NULL, 0, MSG_DONTWAIT) >= 0)
			count++;
	} while (events && !wait_for[1].revents);
	printf("%lu\n", count);
	return child ? exit_status(child) : 0;
}
