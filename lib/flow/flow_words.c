// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/flow_words.h"

#include <strings.h>

const struct flow_word flow_words[FLOW_WORD_COUNT] = {
	[FLOW_SRC_MAC] = { "src_mac", "MAC[/MASK]", "match the Ethernet source" },
	[FLOW_DST_MAC] = { "dst_mac", "MAC[/MASK]", "match the Ethernet destination" },
	[FLOW_VLAN_ID] = { "vlan_id", "N", "match the VLAN id" },
	[FLOW_ETHERTYPE] = { "ethertype", "TYPE", "match the EtherType" },
	[FLOW_SRC_IP] = { "src_ip", "ADDR[/LEN]", "match the IPv4 or IPv6 source" },
	[FLOW_DST_IP] = { "dst_ip", "ADDR[/LEN]", "match the IPv4 or IPv6 destination" },
	[FLOW_TOS] = { "tos", "N", "match the type of service or traffic class" },
	[FLOW_DSCP] = { "dscp", "N", "match its upper six bits, by number or name" },
	[FLOW_TCP] = { "tcp", NULL, "match TCP" },
	[FLOW_UDP] = { "udp", NULL, "match UDP" },
	[FLOW_SPORT] = { "sport", "PORT[-PORT]", "match the source port" },
	[FLOW_DPORT] = { "dport", "PORT[-PORT]", "match the destination port" },
	[FLOW_VNI] = { "vni", "N", "match the VXLAN network id" },
};

const struct flow_word *flow_word_find(const char *name)
{
	for (size_t i = 0; i < FLOW_WORD_COUNT; i++)
		if (strcasecmp(name, flow_words[i].name) == 0)
			return &flow_words[i];
	return NULL;
}
