/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sockets that the server listens on. */
#ifndef SERVE_SOCKETS_H
#define SERVE_SOCKETS_H

#include "base/address.h"

struct served_socket {
	int fd;
	struct phrase address; /* with the port that it got */
};

typedef VEC(struct served_socket) socket_list;

/* Takes those that socket activation has passed, or if there are none binds `address`. */
int sockets_open(const union address *address, socket_list *sockets, struct stat_error *err);
void sockets_close(socket_list *sockets);

#endif
