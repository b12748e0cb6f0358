// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns flow specs and frames into keys, giving the specs the meaning that mlx5 gives them. */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/vxlan.h>

#include "flow.h"

/* A later spec overwrites what an earlier one said about the same field. */
#define TAKE(match, field, filter, name)                                                      \
	do {                                                                                  \
		memcpy(&(match)->value.field, &(filter).val.name, sizeof((filter).val.name)); \
		memcpy(&(match)->mask.field, &(filter).mask.name, sizeof((filter).val.name)); \
	} while (0)

static void want_ip_version(struct lab_match *match, u8 version)
{
	match->value.ip_version = version;
	match->mask.ip_version = 0xf;
}

/* The one field on which specs must agree. */
static int want_protocol(struct lab_match *match, u8 value, u8 mask)
{
	if (!mask)
		return 0;
	if (match->mask.protocol &&
	    (match->mask.protocol != mask || match->value.protocol != value))
		return -EINVAL;
	match->value.protocol = value;
	match->mask.protocol = mask;
	return 0;
}

static int parse_spec(const union ib_flow_spec *spec, struct lab_match *match)
{
	switch (spec->type) {
	case IB_FLOW_SPEC_ETH:
		TAKE(match, dst_mac, spec->eth, dst_mac);
		TAKE(match, src_mac, spec->eth, src_mac);
		TAKE(match, ether_type, spec->eth, ether_type);
		if (spec->eth.mask.vlan_tag) {
			TAKE(match, vlan_tag, spec->eth, vlan_tag);
			match->value.has_vlan = match->mask.has_vlan = 1;
		}
		return 0;
	case IB_FLOW_SPEC_IPV4: /* also user space's IPV4_EXT */
		if (spec->ipv4.mask.ttl || spec->ipv4.mask.flags)
			return -EOPNOTSUPP;
		want_ip_version(match, 4);
		TAKE(match, src_ip[3], spec->ipv4, src_ip);
		TAKE(match, dst_ip[3], spec->ipv4, dst_ip);
		TAKE(match, tos, spec->ipv4, tos);
		return want_protocol(match, spec->ipv4.val.proto, spec->ipv4.mask.proto);
	case IB_FLOW_SPEC_IPV6:
		if (spec->ipv6.mask.hop_limit)
			return -EOPNOTSUPP;
		want_ip_version(match, 6);
		TAKE(match, src_ip, spec->ipv6, src_ip);
		TAKE(match, dst_ip, spec->ipv6, dst_ip);
		TAKE(match, tos, spec->ipv6, traffic_class);
		TAKE(match, flow_label, spec->ipv6, flow_label);
		return want_protocol(match, spec->ipv6.val.next_hdr, spec->ipv6.mask.next_hdr);
	case IB_FLOW_SPEC_TCP:
	case IB_FLOW_SPEC_UDP:
		TAKE(match, src_port, spec->tcp_udp, src_port);
		TAKE(match, dst_port, spec->tcp_udp, dst_port);
		return want_protocol(
			match, spec->type == IB_FLOW_SPEC_TCP ? IPPROTO_TCP : IPPROTO_UDP, 0xff);
	case IB_FLOW_SPEC_VXLAN_TUNNEL:
		TAKE(match, vni, spec->tunnel, tunnel_id);
		return 0;
	case IB_FLOW_SPEC_ACTION_TAG:
		return 0;
	case IB_FLOW_SPEC_ACTION_DROP:
		match->drop = true;
		return 0;
	case IB_FLOW_SPEC_ACTION_COUNT:
		if (match->counters)
			return -EINVAL;
		match->counters = spec->flow_count.counters;
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

/* Beside an IP spec, an EtherType must be exact, and that IP version's or MPLS. */
static bool ether_type_fits(const struct lab_match *match)
{
	u16 type = ntohs(match->value.ether_type);

	if (!match->mask.ether_type || !match->mask.ip_version)
		return true;
	return match->mask.ether_type == htons(0xffff) &&
	       (type == (match->value.ip_version == 4 ? ETH_P_IP : ETH_P_IPV6) ||
		type == ETH_P_MPLS_UC || type == ETH_P_MPLS_MC);
}

int lab_parse_specs(const struct ib_flow_attr *attr, struct lab_match *match)
{
	const union ib_flow_spec *spec = (const void *)(attr + 1);
	int err = 0;

	for (int i = 0; i < attr->num_of_specs && !err; i++) {
		err = parse_spec(spec, match);
		spec = (const void *)spec + spec->size;
	}
	return err ?: ether_type_fits(match) ? 0 : -EINVAL;
}

bool lab_match_is_masked(const struct lab_match *match)
{
	for (int i = 0; i < ARRAY_SIZE(match->value.word); i++)
		if (match->value.word[i] & ~match->mask.word[i])
			return false;
	return true;
}

/* Only the first spec decides. */
static bool is_multicast(const struct ib_flow_attr *attr)
{
	const union ib_flow_spec *spec = (const void *)(attr + 1);

	if (!attr->num_of_specs)
		return false;
	if (spec->type == IB_FLOW_SPEC_IPV4)
		return ipv4_is_multicast(spec->ipv4.val.dst_ip);
	return spec->type == IB_FLOW_SPEC_ETH &&
	       spec->eth.val.dst_mac[0] & spec->eth.mask.dst_mac[0] & 1;
}

unsigned int lab_flow_table(const struct ib_flow_attr *attr)
{
	if (attr->flags & IB_FLOW_ATTR_FLAGS_DONT_TRAP)
		return 2 * attr->priority;
	return is_multicast(attr) ? LAB_FLOW_TABLES - 1 : 2 * attr->priority + 1;
}

static void parse_transport(const struct sk_buff *skb, int offset, union flow_key *key)
{
	struct vxlanhdr vxlan;
	__be16 ports[2];

	if ((key->protocol != IPPROTO_TCP && key->protocol != IPPROTO_UDP) ||
	    skb_copy_bits(skb, offset, ports, sizeof(ports)))
		return;
	key->src_port = ports[0];
	key->dst_port = ports[1];
	if (key->protocol == IPPROTO_UDP && key->dst_port == htons(IANA_VXLAN_UDP_PORT) &&
	    !skb_copy_bits(skb, offset + sizeof(struct udphdr), &vxlan, sizeof(vxlan)))
		key->vni = vxlan_vni(vxlan.vx_vni);
}

static void parse_ipv4(const struct sk_buff *skb, int offset, union flow_key *key)
{
	struct iphdr ip;

	if (skb_copy_bits(skb, offset, &ip, sizeof(ip)))
		return;
	key->ip_version = 4;
	key->protocol = ip.protocol;
	key->tos = ip.tos;
	key->src_ip[3] = ip.saddr;
	key->dst_ip[3] = ip.daddr;
	if (!(ip.frag_off & htons(IP_OFFSET)))
		parse_transport(skb, offset + ip.ihl * 4, key);
}

static void parse_ipv6(const struct sk_buff *skb, int offset, union flow_key *key)
{
	struct ipv6hdr ip;

	if (skb_copy_bits(skb, offset, &ip, sizeof(ip)))
		return;
	key->ip_version = 6;
	key->protocol = ip.nexthdr;
	key->tos = ip6_tclass(ip6_flowinfo(&ip));
	key->flow_label = ip6_flowlabel(&ip);
	memcpy(key->src_ip, &ip.saddr, sizeof(key->src_ip));
	memcpy(key->dst_ip, &ip.daddr, sizeof(key->dst_ip));
	parse_transport(skb, offset + sizeof(ip), key);
}

/* By now the stack has moved the outer VLAN tag out of the frame, if the driver had not. */
void lab_parse_frame(const struct sk_buff *skb, union flow_key *key)
{
	struct vlan_hdr inner;
	int offset = 0;

	memset(key, 0, sizeof(*key));
	memcpy(key->dst_mac, eth_hdr(skb)->h_dest, ETH_ALEN);
	memcpy(key->src_mac, eth_hdr(skb)->h_source, ETH_ALEN);
	if (skb_vlan_tag_present(skb)) {
		key->has_vlan = skb->vlan_proto == htons(ETH_P_8021Q);
		key->vlan_tag = htons(skb_vlan_tag_get(skb));
	}
	key->ether_type = eth_hdr(skb)->h_proto;
	if (eth_type_vlan(key->ether_type) && !skb_copy_bits(skb, 0, &inner, sizeof(inner))) {
		key->ether_type = inner.h_vlan_encapsulated_proto;
		offset = sizeof(inner);
	}
	if (key->ether_type == htons(ETH_P_IP))
		parse_ipv4(skb, offset, key);
	else if (key->ether_type == htons(ETH_P_IPV6))
		parse_ipv6(skb, offset, key);
}
