/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets of Ethernet frames: as a rule describes one, and as the masked flows that a NIC takes. */
#ifndef FLOW_MATCH_H
#define FLOW_MATCH_H

#include "base/numbers.h"

#define FLOW_PORT_MAX 65535
#define FLOW_KEY_WORDS 8

/* The bits of a key's `network`. */
#define FLOW_IS_IP 1
#define FLOW_IS_IPV6 2

/* A frame's headers, in network byte order. An IPv4 address takes the first four bytes. */
union flow_key {
	uint64_t word[FLOW_KEY_WORDS];
	struct {
		uint8_t dst_mac[6], src_mac[6], vlan_tag[2], ethertype[2];
		uint8_t src_ip[16], dst_ip[16];
		uint8_t network, tos, protocol;
		uint8_t sport[2], dport[2], vni[4];
	};
};

/* The value has no bit outside the mask; mlx5 refuses one that has. */
struct flow_masked {
	union flow_key value, mask;
};

struct flow_match {
	struct flow_masked fields; /* all but the ports */
	struct range sport, dport;
};

typedef VEC(struct flow_masked) flow_masked_list;

/* Reads MATCH words. With none, it matches every frame. */
int flow_match_parse(char *const *words, size_t count, struct flow_match *match,
		     struct stat_error *err);

/* Whether some frame could match both. */
bool flow_matches_overlap(const struct flow_match *a, const struct flow_match *b);
/* Appends flows that do not overlap, and that together match exactly the same frames. */
void flow_match_expand(const struct flow_match *match, flow_masked_list *flows);
/* Whether it asks for RoCE v2's UDP port and no other. */
bool flow_match_is_roce(const struct flow_match *match);

/* A number of up to four bytes in a key. */
void flow_number_put(uint8_t *bytes, size_t size, uint32_t number);
uint32_t flow_number_get(const uint8_t *bytes, size_t size);

#endif
