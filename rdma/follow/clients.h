/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The follower's end of bind/followers.h, for one device. */
#ifndef FOLLOW_CLIENTS_H
#define FOLLOW_CLIENTS_H

#include <poll.h>
#include <sys/un.h>

#include "follow/follow.h"

struct clients {
	VEC(struct pollfd) fds; /* the one to stop for, the listening socket, then the clients */
};

/* Gives a socket that listens, or -1. */
int listen_for_root(const struct sockaddr_un *address, int flags, struct stat_error *err);

/* The device's folder must exist. After a failure, it still watches `stop_fd`. */
bool clients_open(struct clients *clients, uint32_t dev, uint64_t follower, int stop_fd,
		  struct stat_error *err);
/* Serves what poll() has found. Returns false if the descriptor to stop for is ready. */
bool clients_serve(struct clients *clients, struct followed *device);
void clients_close(struct clients *clients);

#endif
