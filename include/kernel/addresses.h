/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses of RDMA ports, in the one spelling that peers have. */
#ifndef ADDRESSES_H
#define ADDRESSES_H

#include "base/stat_error.h"
#include "model/peer.h"

#define GID_SIZE 16

/* Each gives an unknown peer for what cannot be one port's address, such as zeros or multicast. */
struct peer peer_of_ipv4(const uint8_t address[4]);
struct peer peer_of_gid(const uint8_t gid[GID_SIZE]);
struct peer peer_of_lid(uint64_t lid);
/* An IP address or a GID in any usual spelling, or a LID as "lid:N" or a bare number. */
struct peer peer_of_text(const char *text);

/* Such a GID is made from the MAC address, and no router forwards it. */
static inline bool peer_is_link_local(const struct peer *peer)
{
	return starts_with(peer->text, "fe80:") || starts_with(peer->text, "169.254.");
}

/* The sorted addresses that a user's word means. With `resolve` it may be a host's name. */
int peers_parse(const char *word, bool resolve, peer_list *peers, struct stat_error *err);

/* Host names that have been looked up. All zeros at first. */
typedef VEC(struct named_peer) peer_names;

struct named_peer {
	struct peer peer;
	char name[256];
};

/* Asks the resolver once for each peer. NULL if it has no name; else valid until the next call. */
const char *peer_name(peer_names *names, const struct peer *peer);

#endif
