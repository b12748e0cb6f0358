// SPDX-License-Identifier: GPL-2.0-or-later
/* Capabilities: all that make the drivers offer a counter, and few that need a data path. */
#include <linux/etherdevice.h>
#include <linux/mlx5/vport.h>

#include "labfw.h"

static void set_general(struct card *card, void *caps)
{
#define CAP(field, value) MLX5_SET(cmd_hca_cap, caps, field, value)
	CAP(port_type, card->infiniband ? MLX5_CAP_PORT_TYPE_IB : MLX5_CAP_PORT_TYPE_ETH);
	CAP(num_ports, 1);
	CAP(vhca_id, card->number);
	CAP(vport_group_manager, 1);
	CAP(ib_virt, card->infiniband);
	CAP(ipoib_enhanced_offloads, card->infiniband);
	CAP(roce, !card->infiniband);
	CAP(eth_net_offloads, !card->infiniband);
	CAP(nic_flow_table, !card->infiniband);
	CAP(qos, !card->infiniband);
	CAP(ets, !card->infiniband);
	CAP(max_tc, PRIORITIES);
	CAP(rc, 1);
	CAP(uc, 1);
	CAP(ud, 1);
	CAP(xrc, 1);
	CAP(dct, 1);
	CAP(cqe_version, 1);
	CAP(cq_moderation, 1);
	CAP(pcam_reg, 1);
	CAP(mcam_reg, 1);
	CAP(qcam_reg, !card->infiniband);
	CAP(debug, 1);
	CAP(port_module_event, 1);
	CAP(temp_warn_event, 1);
	CAP(general_notification_event, 1);
	CAP(device_frequency_khz, 1000000);
	CAP(device_frequency_mhz, 1000);
	/* Without this the driver registers memory by posting work, which nothing here executes. */
	CAP(umr_modify_entity_size_disabled, 1);

	CAP(log_max_qp, 18);
	CAP(log_max_qp_sz, 15);
	CAP(log_max_srq, 23);
	CAP(log_max_srq_sz, 15);
	CAP(log_max_cq, 24);
	CAP(log_max_cq_sz, 22);
	CAP(log_max_eq, 7);
	CAP(log_max_eq_sz, 22);
	CAP(log_max_mkey, 24);
	CAP(log_max_mrw_sz, 64);
	CAP(log_max_klm_list_size, 16);
	CAP(log_max_pd, 23);
	CAP(log_max_xrcd, 24);
	CAP(log_max_msg, 30);
	CAP(log_max_ra_req_qp, 4);
	CAP(log_max_ra_res_qp, 4);
	CAP(log_max_transport_domain, 16);
	CAP(log_max_rq, 23);
	CAP(log_max_sq, 23);
	CAP(log_max_tir, 16);
	CAP(log_max_tis, 16);
	CAP(log_max_rmp, 23);
	CAP(log_max_rqt, 16);
	CAP(log_max_rqt_size, 11);
	CAP(log_max_wq_sz, 15);
	CAP(log_max_vlan_list, 12);
	CAP(log_max_current_uc_list, 7);
	CAP(log_max_current_mc_list, 14);
	CAP(log_max_mcg, 21);
	CAP(max_qp_mcg, 240);
	CAP(max_wqe_sz_sq, 1024);
	CAP(max_wqe_sz_sq_dc, 1024);
	CAP(max_wqe_sz_rq, 512);
	CAP(log_pg_sz, 12);
	CAP(log_bf_reg_size, 9);
	CAP(uar_sz, ilog2(BAR_SIZE / SZ_1M));

	CAP(max_qp_cnt, COUNTER_SETS - 1);
	CAP(rts2rts_qp_counters_set_id, 1);
	CAP(modify_rq_counter_set_id, 1);
	CAP(out_of_seq_cnt, 1);
	CAP(retransmission_q_counters, 1);
	CAP(enhanced_error_q_counters, 1);
	CAP(roce_accl, !card->infiniband);
	CAP(cc_query_allowed, !card->infiniband);
	CAP(vport_counters, 1);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0)
	CAP(vport_counter_local_loopback, 1);
#endif
	CAP(nic_receive_steering_discard, 1);
	CAP(vnic_env_int_rq_oob, 1);
	CAP(eth_wqe_too_small, 1);
	CAP(sbcam_reg, !card->infiniband);
	CAP(max_flow_counter_15_0, 0xffff);
#undef CAP
}

static void set_flow_table(void *table)
{
#define CAP(field, value) MLX5_SET(flow_table_prop_layout, table, field, value)
	CAP(ft_support, 1);
	CAP(flow_counter, 1);
	CAP(flow_modify_en, 1);
	CAP(modify_root, 1);
	CAP(identified_miss_table_mode, 1);
	CAP(flow_table_modify, 1);
	CAP(table_miss_action_domain, 1);
	CAP(log_max_ft_size, 24);
	CAP(max_ft_level, 255);
	CAP(log_max_ft_num, 16);
	CAP(log_max_flow_counter, 16);
	CAP(log_max_destination, 6);
	CAP(log_max_flow, 24);
#undef CAP
	/* Every field of the outer headers, which fill the first word. */
	memset(MLX5_ADDR_OF(flow_table_prop_layout, table, ft_field_support), 0xff, 4);
}

static void set_ethernet(struct card *card)
{
	void *caps = card->caps[MLX5_CAP_ETHERNET_OFFLOADS];

#define CAP(field, value) MLX5_SET(per_protocol_networking_offload_caps, caps, field, value)
	CAP(csum_cap, 1);
	CAP(vlan_cap, 1);
	CAP(max_lso_cap, 18);
	CAP(rss_ind_tbl_cap, 11);
	CAP(self_lb_en_modifiable, 1);
	CAP(wqe_inline_mode, MLX5_CAP_INLINE_MODE_NOT_REQUIRED);
#undef CAP

	caps = card->caps[MLX5_CAP_ROCE];
	MLX5_SET(roce_cap, caps, l3_type, MLX5_ROCE_L3_TYPE_IPV4_CAP | MLX5_ROCE_L3_TYPE_IPV6_CAP);
	MLX5_SET(roce_cap, caps, roce_version, BIT(MLX5_ROCE_VERSION_1) | BIT(MLX5_ROCE_VERSION_2));
	MLX5_SET(roce_cap, caps, r_roce_dest_udp_port, 4791);
	MLX5_SET(roce_cap, caps, r_roce_min_src_udp_port, 0xc000);
	MLX5_SET(roce_cap, caps, r_roce_max_src_udp_port, 0xffff);
	MLX5_SET(roce_cap, caps, roce_address_table_size, 255);
}

static void set_flow_tables(void *caps)
{
#define TABLE(name) MLX5_ADDR_OF(flow_table_nic_cap, caps, flow_table_properties_nic_##name)
	set_flow_table(TABLE(receive));
	set_flow_table(TABLE(receive_rdma));
	set_flow_table(TABLE(transmit));
	set_flow_table(TABLE(transmit_rdma));
#undef TABLE
	MLX5_SET(flow_table_nic_cap, caps, nic_rx_multi_path_tirs, 1);
	MLX5_SET(flow_table_nic_cap, caps, ft_field_support_2_nic_receive_rdma.bth_opcode, 1);
	MLX5_SET(flow_table_nic_cap, caps, ft_field_support_2_nic_transmit_rdma.bth_opcode, 1);
}

void set_caps(struct card *card)
{
	const u64 guid = 0x0200000000000001 | card->number << 16;
	u8 *mac = MLX5_ADDR_OF(nic_vport_context, card->nic_vport, permanent_address);

	set_general(card, card->caps[MLX5_CAP_GENERAL]);
	MLX5_SET(debug_cap, card->caps[MLX5_CAP_DEBUG], resource_dump, 1);
	MLX5_SET(debug_cap, card->caps[MLX5_CAP_DEBUG], stall_detect, 1);
	if (!card->infiniband)
		set_ethernet(card);
	set_flow_tables(card->caps[MLX5_CAP_FLOW_TABLE]);

	u64_to_ether_addr(0x020000000001 | card->number << 8, mac + 2);
	MLX5_SET(nic_vport_context, card->nic_vport, mtu, ETH_DATA_LEN + 22);
	MLX5_SET64(nic_vport_context, card->nic_vport, system_image_guid, guid);
	MLX5_SET64(nic_vport_context, card->nic_vport, node_guid, guid);
	MLX5_SET64(nic_vport_context, card->nic_vport, port_guid, guid);
}
