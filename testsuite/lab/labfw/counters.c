// SPDX-License-Identifier: GPL-2.0-or-later
/* Changes the firmware's counters, which tests name as Linux does or as mlx5_ifc.h does. */
#include <linux/mlx5/fs.h>
#include <linux/seq_file.h>

#include "labfw.h"

#define SET_LAYOUT "query_q_counter_out"

struct field {
	const char *layout, *name;
	unsigned int offset, bits;
};

#define COMMAND(name)
#define REGISTER(name)
#define FIELD(layout, name) \
	{ #layout, #name, __mlx5_bit_off(layout, name), __mlx5_bit_sz(layout, name) },
#define SPLIT(layout, name) { #layout, #name, __mlx5_bit_off(layout, name##_high), 64 },
static const struct field fields[] = {
#include "names.h"
	{}
};

#define IN_CARD(member) offsetof(struct card, member)
#define PPCNT(group) IN_CARD(ppcnt[MLX5_##group##_GROUP])
#define PRIORITY(n)                                                         \
	{                                                                   \
		"prio" #n, "eth_per_prio_grp_data_layout",                  \
			IN_CARD(ppcnt[MLX5_PER_PRIORITY_COUNTERS_GROUP][n]) \
	}

static const struct group {
	const char *name, *layout;
	size_t offset;
} groups[] = {
	{ "qp", SET_LAYOUT },
	{ "vport", "query_vport_counter_out", IN_CARD(vport) },
	{ "congestion", "query_cong_statistics_out", IN_CARD(congestion) },
	{ "vnic", "vnic_diagnostic_statistics", IN_CARD(vnic) },
	{ "pcie", "pcie_perf_cntrs_grp_data_layout", IN_CARD(pcie) },
	{ "802.3", "eth_802_3_cntrs_grp_data_layout", PPCNT(IEEE_802_3_COUNTERS) },
	{ "2863", "eth_2863_cntrs_grp_data_layout", PPCNT(RFC_2863_COUNTERS) },
	{ "2819", "eth_2819_cntrs_grp_data_layout", PPCNT(RFC_2819_COUNTERS) },
	{ "extended", "eth_extended_cntrs_grp_data_layout", PPCNT(ETHERNET_EXTENDED_COUNTERS) },
	{ "phy", "phys_layer_cntrs", PPCNT(PHYSICAL_LAYER_COUNTERS) },
	{ "phy-stat", "phys_layer_statistical_cntrs", PPCNT(PHYSICAL_LAYER_STATISTICAL) },
	{ "ib", "ib_port_cntrs_grp_data_layout", PPCNT(INFINIBAND_PORT_COUNTERS) },
	PRIORITY(0),
	PRIORITY(1),
	PRIORITY(2),
	PRIORITY(3),
	PRIORITY(4),
	PRIORITY(5),
	PRIORITY(6),
	PRIORITY(7),
	{},
};

/* Files of ports/N/counters, and names of ethtool, whose field is named otherwise. */
static const struct {
	const char *name, *group, *field;
	unsigned int shift; /* data is counted in words of 4 bytes */
} other_names[] = {
	{ "port_xmit_data", "vport", "transmitted_ib_unicast.octets", 2 },
	{ "port_rcv_data", "vport", "received_ib_unicast.octets", 2 },
	{ "port_xmit_packets", "vport", "transmitted_ib_unicast.packets" },
	{ "port_rcv_packets", "vport", "received_ib_unicast.packets" },
	{ "symbol_error", "ib", "symbol_error_counter" },
	{ "link_error_recovery", "ib", "link_error_recovery_counter" },
	{ "link_downed", "ib", "link_downed_counter" },
	{ "rx_crc_errors_phy", "802.3", "a_frame_check_sequence_errors" },
	{ "rx_corrected_bits_phy", "phy-stat", "phy_corrected_bits" },
	{ "rx_discards_phy", "2863", "if_in_discards" },
};

#define TABLE_RDMA_RX 7
#define TABLE_RDMA_TX 8
#define OPCODE_CNP 0x81
#define ECN_CE 3

/* An optional counter is a flow counter, on a rule that matches these. */
static const struct optional {
	const char *name;
	u8 table_type, opcode, ecn;
	bool is_bytes;
} optionals[] = {
	{ "cc_rx_ce_pkts", TABLE_RDMA_RX, .ecn = ECN_CE },
	{ "cc_rx_cnp_pkts", TABLE_RDMA_RX, .opcode = OPCODE_CNP },
	{ "cc_tx_cnp_pkts", TABLE_RDMA_TX, .opcode = OPCODE_CNP },
	{ "rdma_rx_packets", TABLE_RDMA_RX },
	{ "rdma_rx_bytes", TABLE_RDMA_RX, .is_bytes = true },
	{ "rdma_tx_packets", TABLE_RDMA_TX },
	{ "rdma_tx_bytes", TABLE_RDMA_TX, .is_bytes = true },
};

int show_fields(struct seq_file *file, void *unused)
{
	for (const struct group *group = groups; group->name; group++)
		for (const struct field *field = fields; field->name; field++)
			if (!strcmp(field->layout, group->layout))
				seq_printf(file, "%s %s %u\n", group->name, field->name,
					   field->bits);
	return 0;
}

/* Counters wrap, except those of InfiniBand's PortCounters, which stick at their maximum. */
static int change(u8 *image, const char *layout, const char *name, u64 amount, bool add)
{
	const struct field *field = fields;
	u64 mask, word, value;
	unsigned int shift;

	while (field->name && (strcmp(field->layout, layout) || strcmp(field->name, name)))
		field++;
	if (!field->name)
		return -ENOENT;
	image += field->offset / 32 * 4;
	if (field->bits == 64) {
		put_unaligned_be64((add ? get_unaligned_be64(image) : 0) + amount, image);
		return 0;
	}
	shift = 32 - field->offset % 32 - field->bits;
	mask = BIT_ULL(field->bits) - 1;
	word = get_unaligned_be32(image);
	value = (add ? word >> shift & mask : 0) + amount;
	value = strstarts(layout, "ib_port") ? min(value, mask) : value & mask;
	put_unaligned_be32((word & ~(mask << shift)) | value << shift, image);
	return 0;
}

static int change_group(struct card *card, const char *name, const char *field, u64 amount,
			bool add)
{
	for (const struct group *group = groups; group->name; group++)
		if (group->offset && !strcmp(group->name, name))
			return change((u8 *)card + group->offset, group->layout, field, amount,
				      add);
	return -ENOENT;
}

/* The id of the flow counter that a rule counts in, or 0. */
u32 flow_counter_of(const void *rule)
{
	const void *flow = MLX5_ADDR_OF(set_fte_in, rule, flow_context);
	const void *list = MLX5_ADDR_OF(flow_context, flow, destination) +
			   MLX5_GET(flow_context, flow, destination_list_size) *
				   MLX5_ST_SZ_BYTES(dest_format_struct);

	if (!MLX5_GET(flow_context, flow, flow_counter_list_size))
		return 0;
	return MLX5_GET(flow_counter_list, list, flow_counter_id);
}

/* A flow counter holds its packets and then its bytes. */
static __be64 *flow_values(struct card *card, u32 id)
{
	struct object *counter = find(card, FLOW_COUNTER, id);

	return counter ? (__be64 *)counter->in : NULL;
}

int count_flow(struct card *card, u32 id, u64 packets, u64 bytes)
{
	__be64 *values = flow_values(card, id);

	if (!values)
		return -ENOENT;
	be64_add_cpu(values, packets);
	be64_add_cpu(values + 1, bytes);
	return 0;
}

/* The values of the rule for that QP alone, or with QP 0 of the rule for the whole port. */
static __be64 *optional_values(struct card *card, const struct optional *optional, u32 qpn)
{
	unsigned long key;
	void *rule;

	xa_for_each(&card->rules, key, rule) {
		const void *match = MLX5_ADDR_OF(set_fte_in, rule, flow_context.match_value);
		const void *misc = MLX5_ADDR_OF(fte_match_param, match, misc_parameters);

		if (MLX5_GET(set_fte_in, rule, table_type) == optional->table_type &&
		    MLX5_GET(fte_match_param, match, outer_headers.ip_ecn) == optional->ecn &&
		    MLX5_GET(fte_match_set_misc, misc, bth_opcode) == optional->opcode &&
		    (MLX5_GET(fte_match_set_misc, misc, bth_dst_qp) |
		     MLX5_GET(fte_match_set_misc, misc, source_sqn)) == qpn &&
		    flow_counter_of(rule))
			return flow_values(card, flow_counter_of(rule));
	}
	return NULL;
}

/* A QP's own rule takes a packet before the port's does. With no rule, nothing counts it. */
static void change_optional(struct card *card, const struct optional *optional, u32 qpn, u64 amount,
			    bool add)
{
	__be64 *values = optional_values(card, optional, qpn) ?: optional_values(card, optional, 0);

	if (values && !add)
		values[optional->is_bytes] = 0;
	if (values)
		be64_add_cpu(&values[optional->is_bytes], amount);
}

/* Changes a counter of hw_counters/. An event for a set that has been freed is lost: ESTALE. */
static int change_driver_counter(struct card *card, u32 set_id, u32 qpn, const char *name,
				 u64 amount, bool add)
{
	struct object *set = find(card, COUNTER_SET, set_id);

	for (int i = 0; i < ARRAY_SIZE(optionals); i++) {
		if (!strcmp(optionals[i].name, name)) {
			change_optional(card, &optionals[i], qpn, amount, add);
			return 0;
		}
	}
	if (!change_group(card, "congestion", name, amount, add) ||
	    !change_group(card, "extended", name, amount, add))
		return 0;
	return set ? change(set->in, SET_LAYOUT, name, amount, add) : -ESTALE;
}

int inject(struct card *card, u32 qpn, const char *name, u64 amount)
{
	const int set_id = counter_set_of(card, qpn);

	return set_id < 0 ? set_id : change_driver_counter(card, set_id, qpn, name, amount, true);
}

int change_counter(struct card *card, const char *group, const char *name, u64 amount, bool add)
{
	if (!strcmp(group, "hw"))
		return change_driver_counter(card, card->port_set, 0, name, amount, add);
	if (strcmp(group, "pma") && strcmp(group, "eth"))
		return change_group(card, group, name, amount, add);
	for (int i = 0; i < ARRAY_SIZE(other_names); i++)
		if (!strcmp(other_names[i].name, name))
			return change_group(card, other_names[i].group, other_names[i].field,
					    amount << other_names[i].shift, add);
	return change_group(card, "ib", name, amount, add);
}
