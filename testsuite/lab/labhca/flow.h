/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shared by the verbs of flows (flow.c), what they match (match.c) and their tables (steer.c). */
#ifndef LABHCA_FLOW_H
#define LABHCA_FLOW_H

#include "labhca.h"

/* The fields of a frame, or a rule's values or masks for them. Absent fields are 0. */
union flow_key {
	struct {
		u8 dst_mac[ETH_ALEN], src_mac[ETH_ALEN];
		__be16 ether_type; /* after any VLAN tags */
		__be16 vlan_tag;
		u8 has_vlan, ip_version, protocol, tos;
		__be32 src_ip[4], dst_ip[4]; /* IPv4 uses the last word */
		__be16 src_port, dst_port;
		__be32 flow_label, vni;
	};
	u32 word[16];
};
static_assert(sizeof(union flow_key) == sizeof_field(union flow_key, word));

struct lab_match {
	union flow_key value, mask;
	struct ib_counters *counters;
	bool drop;
};

struct flow_counts {
	atomic64_t packets, bytes;
};

struct lab_rule {
	union flow_key value;
	struct flow_counts *counts; /* or NULL */
	bool swallows;
	/* steer.c's own */
	struct flow_group *group;
	struct hlist_node node;
	u64 serial;
};

int lab_parse_specs(const struct ib_flow_attr *attr, struct lab_match *match);
bool lab_match_is_masked(const struct lab_match *match);
unsigned int lab_flow_table(const struct ib_flow_attr *attr);
void lab_parse_frame(const struct sk_buff *skb, union flow_key *key);

int lab_add_rule(struct lab_port *port, unsigned int table, const union flow_key *mask,
		 struct lab_rule *rule);
void lab_remove_rule(struct lab_rule *rule);

#endif
