/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An address to listen on, as users type it. */
#ifndef ADDRESS_H
#define ADDRESS_H

#include <netinet/in.h>

#include "base/stat_error.h"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* "192.0.2.1:PORT", "[2001:db8::1]:PORT", or ":PORT" for 127.0.0.1. It looks up no name. */
int address_parse(const char *text, union address *address, struct stat_error *err);
struct phrase address_phrase(const union address *address);

/* The descriptor of the first socket that a service manager passes; the others follow it. */
#define FIRST_PASSED_SOCKET 3
/*
 * How many sockets systemd's socket activation has passed to this process. libsystemd would say the
 * same, but the main program must know it too, and links no such library.
 */
int passed_socket_count(void);

#endif
