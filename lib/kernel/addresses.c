// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/addresses.h"

#include <arpa/inet.h>
#include <bsd/string.h>
#include <netdb.h>
#include <stdio.h>

#include "base/numbers.h"

#define LID_UNICAST_MAX 0xbfff

struct peer peer_of_ipv4(const uint8_t address[4])
{
	struct peer peer = { "" };

	/* From 224 up they are multicast or reserved. */
	if (address[0] && address[0] < 224)
		inet_ntop(AF_INET, address, peer.text, sizeof(peer.text));
	return peer;
}

struct peer peer_of_gid(const uint8_t gid[GID_SIZE])
{
	static const uint8_t zeros[GID_SIZE / 2];
	struct peer peer = { "" };
	struct in6_addr address;

	memcpy(&address, gid, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return peer_of_ipv4(&gid[GID_SIZE - 4]);
	/* An unused entry of an InfiniBand table has the subnet's prefix, and no GUID after it. */
	if (!IN6_IS_ADDR_MULTICAST(&address) &&
	    memcmp(&gid[GID_SIZE / 2], zeros, sizeof(zeros)) != 0)
		inet_ntop(AF_INET6, &address, peer.text, sizeof(peer.text));
	return peer;
}

struct peer peer_of_lid(uint64_t lid)
{
	struct peer peer = { "" };

	if (lid && lid <= LID_UNICAST_MAX)
		snprintf(peer.text, sizeof(peer.text), PEER_LID_PREFIX "%u", (unsigned int)lid);
	return peer;
}

struct peer peer_of_text(const char *text)
{
	uint8_t bytes[GID_SIZE];
	struct stat_error err;
	uint64_t lid = 0;

	if (inet_pton(AF_INET, text, bytes) == 1)
		return peer_of_ipv4(bytes);
	if (inet_pton(AF_INET6, text, bytes) == 1)
		return peer_of_gid(bytes);
	if (strncasecmp(text, PEER_LID_PREFIX, strlen(PEER_LID_PREFIX)) == 0)
		text += strlen(PEER_LID_PREFIX);
	return peer_of_lid(number_parse(text, strlen(text), 1, LID_UNICAST_MAX, &lid, &err) ? 0
											    : lid);
}

static int resolve_host(const char *name, peer_list *peers, struct stat_error *err)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_DGRAM };
	struct addrinfo *found;
	const int ret = getaddrinfo(name, NULL, &hints, &found);

	if (ret)
		return error_set(err, ENOENT, "peer: cannot look up \"%.80s\": %s", name,
				 gai_strerror(ret));
	for (const struct addrinfo *each = found; each; each = each->ai_next) {
		char text[NI_MAXHOST] = "";
		struct peer peer;

		getnameinfo(each->ai_addr, each->ai_addrlen, text, sizeof(text), NULL, 0,
			    NI_NUMERICHOST);
		text[strcspn(text, "%")] = '\0';
		peer = peer_of_text(text);
		if (peer.text[0])
			vec_push(peers, peer);
	}
	freeaddrinfo(found);
	vec_unique(peers, peer_compare);
	return peers->count
		       ? 0
		       : error_set(err, ENOENT, "peer: \"%.80s\" has no unicast address", name);
}

int peers_parse(const char *word, bool resolve, peer_list *peers, struct stat_error *err)
{
	const struct peer peer = peer_of_text(word);
	/* The resolver would take "10.1" for 10.0.0.1. */
	const bool may_be_name = !strpbrk(word, ":,") && word[strspn(word, "0123456789.")];

	if (peer.text[0]) {
		vec_push(peers, peer);
		return 0;
	}
	if (resolve && may_be_name)
		return resolve_host(word, peers, err);
	error_set(err, EINVAL, "peer: \"%.80s\" is not a port's IP address, GID or LID", word);
	return error_hint(err, may_be_name
				       ? "a host's name is looked up only with -resolve"
				       : "give one, such as 192.0.2.7, fe80::2:c903:1:2 or lid:27");
}

static void look_up_name(struct named_peer *named)
{
	struct sockaddr_in6 six = { .sin6_family = AF_INET6 };
	struct sockaddr_in four = { .sin_family = AF_INET };
	int ret = EAI_NONAME;

	if (inet_pton(AF_INET, named->peer.text, &four.sin_addr) == 1)
		ret = getnameinfo((struct sockaddr *)&four, sizeof(four), named->name,
				  sizeof(named->name), NULL, 0, NI_NAMEREQD);
	else if (inet_pton(AF_INET6, named->peer.text, &six.sin6_addr) == 1)
		ret = getnameinfo((struct sockaddr *)&six, sizeof(six), named->name,
				  sizeof(named->name), NULL, 0, NI_NAMEREQD);
	if (ret)
		named->name[0] = '\0';
}

const char *peer_name(peer_names *names, const struct peer *peer)
{
	const struct named_peer *known = NULL;

	vec_for_each(named, names)
		if (peer_compare(&named->peer, peer) == 0)
			known = named;
	if (!known) {
		vec_push(names, (struct named_peer){ .peer = *peer });
		look_up_name(vec_last(names));
		known = vec_last(names);
	}
	return known->name[0] ? known->name : NULL;
}
