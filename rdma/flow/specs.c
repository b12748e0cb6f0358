// SPDX-License-Identifier: GPL-2.0-or-later
#include "specs.h"

#include <netinet/in.h>

/* clang-format off */
#define FIELD(kind, member, key, notation) \
	{ #member, NOTATION_##notation, sizeof(((struct ibv_flow_spec_##kind *)0)->val.member), \
	  offsetof(union flow_key, key), offsetof(struct ibv_flow_spec_##kind, val.member), \
	  offsetof(struct ibv_flow_spec_##kind, mask.member) }
#define PORTS { FIELD(tcp_udp, src_port, sport, DECIMAL), FIELD(tcp_udp, dst_port, dport, DECIMAL) }

static const struct spec eth = { "eth", IBV_FLOW_SPEC_ETH, sizeof(struct ibv_flow_spec_eth), {
	FIELD(eth, src_mac, src_mac, MAC),
	FIELD(eth, dst_mac, dst_mac, MAC),
	FIELD(eth, vlan_tag, vlan_tag, DECIMAL),
	FIELD(eth, ether_type, ethertype, HEX),
} };
static const struct spec ipv4 = {
	"ipv4", IBV_FLOW_SPEC_IPV4_EXT, sizeof(struct ibv_flow_spec_ipv4_ext), {
	FIELD(ipv4_ext, src_ip, src_ip, IP),
	FIELD(ipv4_ext, dst_ip, dst_ip, IP),
	FIELD(ipv4_ext, tos, tos, HEX),
} };
static const struct spec ipv6 = { "ipv6", IBV_FLOW_SPEC_IPV6, sizeof(struct ibv_flow_spec_ipv6), {
	FIELD(ipv6, src_ip, src_ip, IP),
	FIELD(ipv6, dst_ip, dst_ip, IP),
	FIELD(ipv6, traffic_class, tos, HEX),
} };
static const struct spec tcp = {
	"tcp", IBV_FLOW_SPEC_TCP, sizeof(struct ibv_flow_spec_tcp_udp), PORTS
};
static const struct spec udp = {
	"udp", IBV_FLOW_SPEC_UDP, sizeof(struct ibv_flow_spec_tcp_udp), PORTS
};
static const struct spec vxlan = {
	"vxlan", IBV_FLOW_SPEC_VXLAN_TUNNEL, sizeof(struct ibv_flow_spec_tunnel), {
	FIELD(tunnel, tunnel_id, vni, DECIMAL),
} };
/* clang-format on */

bool spec_field_is_used(const struct spec_field *field, const struct flow_masked *flow)
{
	static const union flow_key nothing;

	return memcmp(spec_field_in(field, &flow->mask), nothing.word, field->size) != 0;
}

struct spec_list specs_of(const struct flow_masked *flow)
{
	struct spec_list specs = { { &eth }, 1 };

	if (flow->mask.network & FLOW_IS_IPV6)
		specs.at[specs.count++] = flow->value.network & FLOW_IS_IPV6 ? &ipv6 : &ipv4;
	if (flow->mask.protocol)
		specs.at[specs.count++] = flow->value.protocol == IPPROTO_TCP ? &tcp : &udp;
	if (spec_field_is_used(vxlan.fields, flow))
		specs.at[specs.count++] = &vxlan;
	return specs;
}

static void append(struct flow_request *request, const void *spec, uint16_t size)
{
	memcpy(request->specs + (request->attr.size - sizeof(request->attr)), spec, size);
	request->attr.size += size;
	request->attr.num_of_specs++;
}

static void append_match(struct flow_request *request, const struct spec *spec,
			 const struct flow_masked *flow)
{
	struct ibv_flow_spec filled;
	uint8_t *bytes = memset(&filled, 0, sizeof(filled));

	filled.hdr.type = spec->type;
	filled.hdr.size = spec->size;
	for (const struct spec_field *field = spec->fields; field->name; field++) {
		memcpy(bytes + field->in_value, spec_field_in(field, &flow->value), field->size);
		memcpy(bytes + field->in_mask, spec_field_in(field, &flow->mask), field->size);
	}
	append(request, &filled, spec->size);
}

void flow_request_build(struct flow_request *request, const struct flow_masked *flow, uint32_t port,
			unsigned int priority, struct ibv_counters *counters)
{
	const struct ibv_flow_spec_counter_action count = { IBV_FLOW_SPEC_ACTION_COUNT,
							    sizeof(count), counters };
	const struct spec_list specs = specs_of(flow);

	/*
	 * Without don't-trap the flow would take the traffic away from its owner. mlx5 ignores the
	 * count action in the other types of flow, and an egress flow can bypass IPsec.
	 */
	request->attr = (struct ibv_flow_attr){
		.type = IBV_FLOW_ATTR_NORMAL,
		.flags = IBV_FLOW_ATTR_FLAGS_DONT_TRAP,
		.size = sizeof(request->attr),
		.priority = (uint16_t)priority,
		.port = (uint8_t)port,
	};
	for (size_t i = 0; i < specs.count; i++)
		append_match(request, specs.at[i], flow);
	append(request, &count, sizeof(count));
}
