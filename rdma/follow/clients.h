/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The follower's end of bind/followers.h. A connection is a loan, and ends it by closing. */
#ifndef FOLLOW_CLIENTS_H
#define FOLLOW_CLIENTS_H

#include <poll.h>

#include "device.h"

typedef VEC(struct live_device *) live_devices;

struct lending {
	uint64_t follower;
	VEC(struct pollfd) fds; /* the one to stop for, the listening socket, then the clients */
};

int lending_open(struct lending *lending, uint64_t follower, int stop_fd, struct stat_error *err);
/* Serves what poll() has found. Returns false if the descriptor to stop for is ready. */
bool lending_serve(struct lending *lending, const live_devices *devices);
void lending_close(struct lending *lending);

#endif
