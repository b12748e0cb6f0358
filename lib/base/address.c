// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

#include "base/numbers.h"

static bool host_parse(char *host, uint16_t port, union address *address)
{
	const size_t length = strlen(host);

	if (length > 2 && host[0] == '[' && host[length - 1] == ']') {
		host[length - 1] = '\0';
		address->v6 =
			(struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = htons(port) };
		return inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) == 1;
	}
	address->v4 = (struct sockaddr_in){ .sin_family = AF_INET,
					    .sin_port = htons(port),
					    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	return !length || strcmp(host, "localhost") == 0 ||
	       inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
}

int address_parse(const char *text, union address *address, struct stat_error *err)
{
	const char *colon = strrchr(text, ':');
	uint64_t port = 0;
	char *host;

	if (!colon || !colon[1] || strchr(colon, ']')) {
		error_set(err, EINVAL, "\"%.80s\" does not end in :PORT", text);
	} else if (number_parse(colon + 1, strlen(colon + 1), 0, UINT16_MAX, &port, err)) {
		return error_prefix(err, "the port in \"%.80s\"", text);
	} else {
		bool valid;

		host = xstrndup(text, (size_t)(colon - text));
		valid = host_parse(host, (uint16_t)port, address);
		free(host);
		if (valid)
			return 0;
		error_set(err, EINVAL,
			  "\"%.80s\" begins with neither an IPv4 address nor an IPv6 address in "
			  "brackets",
			  text);
	}
	return error_hint(err, "write :9879 for loopback, 0.0.0.0:9879 or [::]:9879 for every "
			       "address, or 192.0.2.1:9879 for one");
}

struct phrase address_phrase(const union address *address)
{
	char host[INET6_ADDRSTRLEN] = "";
	struct phrase phrase;

	if (address->any.sa_family == AF_INET6) {
		inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof(host));
		snprintf(phrase.text, sizeof(phrase.text), "[%s]:%u", host,
			 ntohs(address->v6.sin6_port));
	} else {
		inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof(host));
		snprintf(phrase.text, sizeof(phrase.text), "%s:%u", host,
			 ntohs(address->v4.sin_port));
	}
	return phrase;
}

/* 0 if the variable is not set, or is no such number. */
static int number_in(const char *variable)
{
	const char *text = getenv(variable);
	struct stat_error err;
	uint64_t number = 0;

	return text && !number_parse(text, strlen(text), 0, INT32_MAX, &number, &err) ? (int)number
										      : 0;
}

int passed_socket_count(void)
{
	return number_in("LISTEN_PID") == getpid() ? number_in("LISTEN_FDS") : 0;
}
