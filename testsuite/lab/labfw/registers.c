// SPDX-License-Identifier: GPL-2.0-or-later
/* ACCESS_REG. A register that is not listed here reads as it was last written, or as zeros. */
#include <linux/mlx5/port.h>

#include "labfw.h"

#define OP_MOD_WRITE 0
#define REGISTER_SIZE 512

#define SEGMENT_QP 0x2000 /* our choice: the menu announces it */
#define SEGMENT_COMMAND 0xfffa
#define SEGMENT_TERMINATE 0xfffb
#define SEGMENT_INFO 0xfffe
#define SEGMENT_MENU 0xffff

static u8 *put_segment(u8 *at, u16 type, size_t size)
{
	memset(at, 0, size);
	MLX5_SET(resource_dump_segment_header, at, length_dw, size / 4);
	MLX5_SET(resource_dump_segment_header, at, segment_type, type);
	return at + size;
}

/* That a QP's segment holds the output of QUERY_QP is a guess from its name in the menu. */
static u8 dump_resource(struct card *card, void *reg)
{
	u8 *start = phys_to_virt(MLX5_GET64(resource_dump, reg, address)), *at, *segment;
	const u32 qpn = MLX5_GET(resource_dump, reg, index1);

	at = put_segment(start, SEGMENT_INFO, MLX5_ST_SZ_BYTES(resource_dump_info_segment));
	segment = put_segment(at, SEGMENT_COMMAND, MLX5_ST_SZ_BYTES(resource_dump_command_segment));
	if (MLX5_GET(resource_dump, reg, segment_type) == SEGMENT_MENU) {
		void *record = MLX5_ADDR_OF(resource_dump_menu_segment, segment, record);

		at = put_segment(segment, SEGMENT_MENU,
				 MLX5_ST_SZ_BYTES(resource_dump_menu_segment) +
					 MLX5_ST_SZ_BYTES(resource_dump_menu_record));
		MLX5_SET(resource_dump_menu_segment, segment, num_of_records, 1);
		MLX5_SET(resource_dump_menu_record, record, segment_type, SEGMENT_QP);
		memcpy(MLX5_ADDR_OF(resource_dump_menu_record, record, segment_name),
		       "PRM_QUERY_QP", 12);
	} else {
		at = put_segment(segment, SEGMENT_QP,
				 MLX5_ST_SZ_BYTES(resource_dump_resource_segment) +
					 MLX5_ST_SZ_BYTES(query_qp_out));
		MLX5_SET(resource_dump_resource_segment, segment, index1, qpn);
		if (query_qp(card, qpn,
			     MLX5_ADDR_OF(resource_dump_resource_segment, segment, payload)))
			return MLX5_CMD_STAT_BAD_PARAM_ERR;
	}
	at = put_segment(at, SEGMENT_TERMINATE, MLX5_ST_SZ_BYTES(resource_dump_terminate_segment));
	MLX5_SET(resource_dump, reg, size, at - start);
	return MLX5_CMD_STAT_OK;
}

/* The last mode has lanes of 200 Gb/s, which the drivers of Linux 6.12 do not know. */
static const struct link_mode link_modes[] = {
	{ 25, 1, 6, MLX5_PTYS_WIDTH_1X, BIT(5) },   { 100, 4, 9, MLX5_PTYS_WIDTH_4X, BIT(5) },
	{ 200, 4, 12, MLX5_PTYS_WIDTH_4X, BIT(6) }, { 400, 4, 16, MLX5_PTYS_WIDTH_4X, BIT(7) },
	{ 400, 2, 17, MLX5_PTYS_WIDTH_2X, BIT(8) },
};

/* With 0 lanes, the first mode of that speed. */
const struct link_mode *find_link_mode(unsigned int gbps, unsigned int lanes)
{
	for (int i = 0; i < ARRAY_SIZE(link_modes); i++)
		if (link_modes[i].gbps == gbps && (!lanes || link_modes[i].lanes == lanes))
			return &link_modes[i];
	return NULL;
}

static void read_speed(struct card *card, void *reg)
{
	const struct link_mode *mode = READ_ONCE(card->mode);
	u32 all = 0;

	for (int i = 0; i < ARRAY_SIZE(link_modes); i++)
		all |= BIT(link_modes[i].ethernet_bit);
	MLX5_SET(ptys_reg, reg, ext_eth_proto_capability, all);
	MLX5_SET(ptys_reg, reg, ext_eth_proto_admin, all);
	if (card->infiniband) {
		MLX5_SET(ptys_reg, reg, ib_link_width_oper, mode->ib_width);
		MLX5_SET(ptys_reg, reg, ib_proto_oper, mode->ib_lane_speed);
	} else if (card->state != IB_PORT_DOWN) {
		MLX5_SET(ptys_reg, reg, ext_eth_proto_oper, BIT(mode->ethernet_bit));
		MLX5_SET(ptys_reg, reg, data_rate_oper, mode->gbps * 10); /* in 100 Mb/s */
	}
}

static void read_port_features(void *reg)
{
#define FEATURE(name) MLX5_SET(pcam_reg, reg, feature_cap_mask.enhanced_features.name, 1)
	FEATURE(rx_icrc_encapsulated_counter);
	FEATURE(ptys_extended_ethernet);
	FEATURE(pfcc_mask);
	FEATURE(per_lane_error_counters);
	FEATURE(rx_buffer_fullness_counters);
	FEATURE(ppcnt_discard_group);
	FEATURE(ppcnt_statistical_group);
#undef FEATURE
	MLX5_SET(pcam_reg, reg, port_access_reg_cap_mask.regs_5000_to_507f.ppcnt, 1);
}

static void read_register(struct card *card, u16 id, void *reg)
{
	void *written = xa_load(&card->registers, id);

	if (written)
		memcpy(reg, written, REGISTER_SIZE);
	read_optics_register(card, id, reg);
	read_health_register(card, id, reg);
	switch (id) {
	case MLX5_REG_PPCNT:
		memcpy(MLX5_ADDR_OF(ppcnt_reg, reg, counter_set),
		       card->ppcnt[MLX5_GET(ppcnt_reg, reg, grp)]
				  [MLX5_GET(ppcnt_reg, reg, prio_tc) % PRIORITIES],
		       PPCNT_SIZE);
		break;
	case MLX5_REG_MPCNT:
		memcpy(MLX5_ADDR_OF(mpcnt_reg, reg, counter_set), card->pcie, sizeof(card->pcie));
		break;
	case MLX5_REG_PCAM:
		read_port_features(reg);
		break;
	case MLX5_REG_MCAM:
#define FEATURE(name) MLX5_SET(mcam_reg, reg, mng_feature_cap_mask.enhanced_features.name, 1)
		FEATURE(pcie_performance_group);
		FEATURE(pcie_outbound_stalled);
		FEATURE(tx_overflow_buffer_pkt);
		break;
	case MLX5_REG_PTYS:
		read_speed(card, reg);
		break;
	case MLX5_REG_PMTU:
		MLX5_SET(pmtu_reg, reg, max_mtu, card->infiniband ? 4096 : 10000);
		MLX5_SET(pmtu_reg, reg, oper_mtu,
			 card->infiniband ? 4096 : MLX5_GET(pmtu_reg, reg, admin_mtu));
		break;
	case MLX5_REG_PAOS:
		MLX5_SET(paos_reg, reg, oper_status,
			 card->state != IB_PORT_DOWN ? MLX5_PORT_UP : MLX5_PORT_DOWN);
		break;
	case MLX5_REG_PVLC:
		MLX5_SET(pvlc_reg, reg, vl_hw_cap, 4);
		break;
	case MLX5_REG_QCAM:
		MLX5_SET(qcam_reg, reg, qos_access_reg_cap_mask.reg_cap.qpts, 1);
		MLX5_SET(qcam_reg, reg, qos_access_reg_cap_mask.reg_cap.qpdpm, 1);
		break;
	case MLX5_REG_QPTS:
		if (!written)
			MLX5_SET(qpts_reg, reg, trust_state, MLX5_QPTS_TRUST_PCP);
		break;
	case MLX5_REG_QPDPM:
		for (int dscp = 0; !written && dscp < 64; dscp++)
			MLX5_SET16(qpdpm_dscp_reg, MLX5_ADDR_OF(qpdpm_reg, reg, dscp) + 2 * dscp,
				   prio, dscp / 8);
		break;
	case MLX5_REG_PFCC: /* global pause until something else is set */
		if (!written) {
			MLX5_SET(pfcc_reg, reg, pptx, 1);
			MLX5_SET(pfcc_reg, reg, pprx, 1);
		}
	}
}

u8 access_register(struct card *card, struct command *cmd)
{
	const u16 id = MLX5_GET(access_register_in, cmd->in, register_id);
	void *reg = MLX5_ADDR_OF(access_register_out, cmd->out, register_data);

	memcpy(reg, MLX5_ADDR_OF(access_register_in, cmd->in, register_data), REGISTER_SIZE);
	if (id == MLX5_REG_RESOURCE_DUMP)
		return dump_resource(card, reg);
	if (OP_MOD(cmd->in) != OP_MOD_WRITE)
		read_register(card, id, reg);
	else if (id != MLX5_REG_PPCNT)
		kfree(xa_store(&card->registers, id,
			       kmemdup(reg, REGISTER_SIZE, GFP_KERNEL | __GFP_NOFAIL),
			       GFP_KERNEL | __GFP_NOFAIL));
	return MLX5_CMD_STAT_OK;
}
