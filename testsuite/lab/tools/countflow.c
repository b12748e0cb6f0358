// SPDX-License-Identifier: GPL-2.0-or-later
/* Holds a counted flow while a command runs, and then prints its packets and bytes. */
#include "fields.h"
#include "verbs.h"

static struct fields fields;
static struct {
	struct ibv_flow_attr attr;
	unsigned char specs[512];
} rule = { .attr = { .size = sizeof(rule.attr), .flags = IBV_FLOW_ATTR_FLAGS_DONT_TRAP } };

/* libibverbs expects the specs to follow each other without padding. */
#define APPEND(spec)                                                           \
	do {                                                                   \
		(spec).size = sizeof(spec);                                    \
		memcpy((char *)&rule + rule.attr.size, &(spec), sizeof(spec)); \
		rule.attr.size += sizeof(spec);                                \
		rule.attr.num_of_specs++;                                      \
	} while (0)

#define SET_NUMBER(spec, member, key, convert)                     \
	((spec).val.member = convert(fields.of[key].value.number), \
	 (spec).mask.member = convert(fields.of[key].mask.number))

#define SET_ADDRESS(spec, member, key)                                                      \
	(memcpy(&(spec).val.member, fields.of[key].value.bytes, sizeof((spec).val.member)), \
	 memcpy(&(spec).mask.member, fields.of[key].mask.bytes, sizeof((spec).val.member)))

static bool any_given(enum key first, enum key last)
{
	while (first <= last)
		if (fields.of[first++].given)
			return true;
	return false;
}

static void append_eth(void)
{
	struct ibv_flow_spec_eth eth = { .type = IBV_FLOW_SPEC_ETH };

	SET_ADDRESS(eth, src_mac, SRC_MAC);
	SET_ADDRESS(eth, dst_mac, DST_MAC);
	SET_NUMBER(eth, vlan_tag, VLAN, htons);
	SET_NUMBER(eth, ether_type, ETHERTYPE, htons);
	APPEND(eth);
}

static void append_ipv4(void)
{
	struct ibv_flow_spec_ipv4_ext ip = { .type = IBV_FLOW_SPEC_IPV4_EXT };

	SET_ADDRESS(ip, src_ip, SRC_IP);
	SET_ADDRESS(ip, dst_ip, DST_IP);
	SET_NUMBER(ip, tos, TOS, (uint8_t));
	SET_NUMBER(ip, proto, PROTO, (uint8_t));
	APPEND(ip);
}

static void append_ipv6(void)
{
	struct ibv_flow_spec_ipv6 ip = { .type = IBV_FLOW_SPEC_IPV6 };

	SET_ADDRESS(ip, src_ip, SRC_IP);
	SET_ADDRESS(ip, dst_ip, DST_IP);
	SET_NUMBER(ip, traffic_class, TOS, (uint8_t));
	SET_NUMBER(ip, next_hdr, PROTO, (uint8_t));
	APPEND(ip);
}

static void append_transport(void)
{
	bool tcp = fields.of[PROTO].value.number == IPPROTO_TCP;
	struct ibv_flow_spec_tcp_udp ports = { .type = tcp ? IBV_FLOW_SPEC_TCP
							   : IBV_FLOW_SPEC_UDP };

	SET_NUMBER(ports, src_port, SPORT, htons);
	SET_NUMBER(ports, dst_port, DPORT, htons);
	APPEND(ports);
}

static void append_tunnel(void)
{
	struct ibv_flow_spec_tunnel tunnel = { .type = IBV_FLOW_SPEC_VXLAN_TUNNEL };

	fields.of[VNI].mask.number &= 0xffffff;
	SET_NUMBER(tunnel, tunnel_id, VNI, htonl);
	APPEND(tunnel);
}

static void create_flow(struct ibv_qp *qp, struct ibv_counters *counters)
{
	struct ibv_flow_spec_counter_action count = { IBV_FLOW_SPEC_ACTION_COUNT, 0, counters };
	bool has_ports = any_given(SPORT, DPORT);

	rule.attr.size = sizeof(rule.attr);
	rule.attr.num_of_specs = 0;
	if (any_given(SRC_MAC, ETHERTYPE))
		append_eth();
	if (fields.ip_version == 6)
		append_ipv6();
	else if (fields.ip_version || any_given(TOS, has_ports ? TOS : PROTO))
		append_ipv4();
	if (has_ports)
		append_transport();
	if (fields.of[VNI].given)
		append_tunnel();
	APPEND(count);
	if (!ibv_create_flow(qp, &rule.attr))
		err(1, "cannot create the flow");
}

static struct ibv_counters *create_counters(struct ibv_context *context)
{
	struct ibv_counter_attach_attr packets = { IBV_COUNTER_PACKETS, 0, 0 };
	struct ibv_counter_attach_attr bytes = { IBV_COUNTER_BYTES, 1, 0 };
	struct ibv_counters_init_attr init = { 0 };
	struct ibv_counters *counters = ibv_create_counters(context, &init);

	if (!counters)
		err(1, "cannot create counters");
	MUST(!(errno = ibv_attach_counters_point_flow(counters, &packets, NULL)));
	MUST(!(errno = ibv_attach_counters_point_flow(counters, &bytes, NULL)));
	return counters;
}

int main(int argc, char **argv)
{
	char **command = split_command(&argc, argv);
	struct ibv_counters *counters;
	unsigned long flows = 1;
	struct ibv_qp *qp;
	uint64_t value[2];
	int status;

	if (argc < 3 || !command)
		errx(2, "usage: countflow DEV PORT [KEY=VALUE[/MASK]]... -- COMMAND...");
	rule.attr.port = number(argv[2], 255);
	for (char **word = argv + 3; *word; word++) {
		char *text = split_word(*word);

		if (!strcmp(*word, "priority"))
			rule.attr.priority = number(text, 65535);
		else if (!strcmp(*word, "trap"))
			rule.attr.flags = number(text, 1) ? 0 : IBV_FLOW_ATTR_FLAGS_DONT_TRAP;
		else if (!strcmp(*word, "flows"))
			flows = number(text, 65536);
		else
			parse_field(&fields, *word, text);
	}
	qp = create_raw_qp(open_pd(argv[1]), rule.attr.port);
	counters = create_counters(qp->context);
	for (; flows--; fields.of[DPORT].value.number++)
		create_flow(qp, counters);
	status = exit_status(spawn(command));
	MUST(!(errno = ibv_read_counters(counters, value, ARRAY_SIZE(value), 0)));
	printf("%lu %lu\n", value[0], value[1]);
	return status;
}
