// SPDX-License-Identifier: GPL-2.0-or-later
/* The personalities: what each vendor's device is called, has and counts. */
#include "labhca.h"

/* clang-format off */
#define OPTIONAL(name) { name, IB_STAT_FLAG_OPTIONAL }

static const struct rdma_stat_desc mlx5_stats[] = {
	/* 26 queue counters */
	{ "rx_write_requests" }, { "rx_read_requests" }, { "rx_atomic_requests" },
	{ "rx_dct_connect" }, { "out_of_buffer" }, { "out_of_sequence" },
	{ "duplicate_request" }, { "rnr_nak_retry_err" }, { "packet_seq_err" },
	{ "implied_nak_seq_err" }, { "local_ack_timeout_err" }, { "resp_local_length_error" },
	{ "resp_cqe_error" }, { "req_cqe_error" }, { "req_remote_invalid_request" },
	{ "req_remote_access_errors" }, { "resp_remote_access_errors" },
	{ "resp_cqe_flush_error" }, { "req_cqe_flush_error" },
	{ "req_transport_retries_exceeded" }, { "req_rnr_retries_exceeded" }, { "roce_adp_retrans" },
	{ "roce_adp_retrans_to" }, { "roce_slow_restart" }, { "roce_slow_restart_cnps" },
	{ "roce_slow_restart_trans" },
	/* kept by the port only */
	{ "rp_cnp_ignored" }, { "rp_cnp_handled" }, { "np_ecn_marked_roce_packets" },
	{ "np_cnp_sent" }, { "rx_icrc_encapsulated" },
#if LAB_HAS_OPTIONAL_STATS
	OPTIONAL("cc_rx_ce_pkts"), OPTIONAL("cc_rx_cnp_pkts"), OPTIONAL("cc_tx_cnp_pkts"),
#endif
#if LAB_HAS_QP_OPTIONAL_STATS
	OPTIONAL("rdma_tx_packets"), OPTIONAL("rdma_tx_bytes"),
	OPTIONAL("rdma_rx_packets"), OPTIONAL("rdma_rx_bytes"),
#endif
};

static const struct rdma_stat_desc efa_stats[] = {
	{ "tx_bytes" }, { "tx_pkts" }, { "rx_bytes" }, { "rx_pkts" }, { "rx_drops" },
	{ "send_bytes" }, { "send_wrs" }, { "recv_bytes" }, { "recv_wrs" }, { "rdma_read_wrs" },
	{ "rdma_read_bytes" }, { "rdma_read_wr_err" }, { "rdma_read_resp_bytes" },
	{ "rdma_write_wrs" }, { "rdma_write_bytes" }, { "rdma_write_wr_err" },
	{ "rdma_write_recv_bytes" },
};

static const struct rdma_stat_desc bnxt_re_stats[] = {
	{ "active_pds" }, { "active_ahs" }, { "active_qps" }, { "active_rc_qps" },
	{ "active_ud_qps" }, { "active_srqs" }, { "active_cqs" }, { "active_mrs" },
	{ "active_mws" }, { "watermark_pds" }, { "watermark_ahs" }, { "watermark_qps" },
	{ "watermark_rc_qps" }, { "watermark_ud_qps" }, { "watermark_srqs" }, { "watermark_cqs" },
	{ "watermark_mrs" }, { "watermark_mws" }, { "resize_cq_cnt" }, { "rx_pkts" },
	{ "rx_bytes" }, { "tx_pkts" }, { "tx_bytes" }, { "recoverable_errors" },
	{ "tx_roce_errors" }, { "tx_roce_discards" }, { "rx_roce_errors" }, { "rx_roce_discards" },
	{ "to_retransmits" }, { "seq_err_naks_rcvd" }, { "max_retry_exceeded" },
	{ "rnr_naks_rcvd" }, { "missing_resp" }, { "unrecoverable_err" }, { "bad_resp_err" },
	{ "local_qp_op_err" }, { "local_protection_err" }, { "mem_mgmt_op_err" },
	{ "remote_invalid_req_err" }, { "remote_access_err" }, { "remote_op_err" }, { "dup_req" },
	{ "res_exceed_max" }, { "res_length_mismatch" }, { "res_exceeds_wqe" },
	{ "res_opcode_err" }, { "res_rx_invalid_rkey" }, { "res_rx_domain_err" },
	{ "res_rx_no_perm" }, { "res_rx_range_err" }, { "res_tx_invalid_rkey" },
	{ "res_tx_domain_err" }, { "res_tx_no_perm" }, { "res_tx_range_err" }, { "res_irrq_oflow" },
	{ "res_unsup_opcode" }, { "res_unaligned_atomic" }, { "res_rem_inv_err" },
	{ "res_mem_err" }, { "res_srq_err" }, { "res_cmp_err" }, { "res_invalid_dup_rkey" },
	{ "res_wqe_format_err" }, { "res_cq_load_err" }, { "res_srq_load_err" },
	{ "res_tx_pci_err" }, { "res_rx_pci_err" }, { "oos_drop_count" }, { "tx_atomic_req" },
	{ "tx_read_req" }, { "tx_read_resp" }, { "tx_write_req" }, { "tx_send_req" },
	{ "tx_roce_only_pkts" }, { "tx_roce_only_bytes" }, { "rx_atomic_req" }, { "rx_read_req" },
	{ "rx_read_resp" }, { "rx_write_req" }, { "rx_send_req" }, { "rx_roce_only_pkts" },
	{ "rx_roce_only_bytes" }, { "rx_roce_good_pkts" }, { "rx_roce_good_bytes" },
	{ "rx_out_of_buffer" }, { "tx_cnp_pkts" }, { "rx_cnp_pkts" }, { "rx_ecn_marked_pkts" },
	{ "pacing_reschedule" }, { "pacing_complete" }, { "pacing_alerts" }, { "db_fifo_register" },
};

/* The last four are those of third-generation devices. */
static const struct rdma_stat_desc irdma_stats[] = {
	{ "ip4InDiscards" }, { "ip4InTruncatedPkts" }, { "ip4OutNoRoutes" }, { "ip6InDiscards" },
	{ "ip6InTruncatedPkts" }, { "ip6OutNoRoutes" }, { "tcpRetransSegs" }, { "tcpInOptErrors" },
	{ "tcpInProtoErrors" }, { "rxVlanErrors" }, { "ip4InOctets" }, { "ip4InPkts" },
	{ "ip4InReasmRqd" }, { "ip4InMcastPkts" }, { "ip4OutOctets" }, { "ip4OutPkts" },
	{ "ip4OutSegRqd" }, { "ip4OutMcastPkts" }, { "ip6InOctets" }, { "ip6InPkts" },
	{ "ip6InReasmRqd" }, { "ip6InMcastPkts" }, { "ip6OutOctets" }, { "ip6OutPkts" },
	{ "ip6OutSegRqd" }, { "ip6OutMcastPkts" }, { "tcpInSegs" }, { "tcpOutSegs" },
	{ "iwInRdmaReads" }, { "iwInRdmaSends" }, { "iwInRdmaWrites" }, { "iwOutRdmaReads" },
	{ "iwOutRdmaSends" }, { "iwOutRdmaWrites" }, { "iwRdmaBnd" }, { "iwRdmaInv" },
	{ "cnpHandled" }, { "cnpIgnored" }, { "cnpSent" }, { "ip4InMcastOctets" },
	{ "ip4OutMcastOctets" }, { "ip6InMcastOctets" }, { "ip6OutMcastOctets" }, { "RxUDP" },
	{ "TxUDP" }, { "RxECNMrkd" }, { "RNR sent" }, { "Nak Sequence Error" },
	{ "Rcvd Out of order packets" }, { "CRC errors" },
};

/* The firmware supplies these names, so the driver's source has no list of them. */
static const struct rdma_stat_desc ionic_stats[] = {
	{ "tx_rdma_ucast_bytes" }, { "tx_rdma_ucast_pkts" }, { "tx_rdma_mcast_bytes" },
	{ "tx_rdma_mcast_pkts" }, { "tx_rdma_cnp_pkts" }, { "rx_rdma_ucast_bytes" },
	{ "rx_rdma_ucast_pkts" }, { "rx_rdma_mcast_bytes" }, { "rx_rdma_mcast_pkts" },
	{ "rx_rdma_cnp_pkts" }, { "rx_rdma_ecn_pkts" }, { "req_rx_pkt_seq_err" },
	{ "req_rx_rnr_retry_err" }, { "req_rx_rmt_acc_err" }, { "req_rx_rmt_req_err" },
	{ "req_rx_oper_err" }, { "req_rx_impl_nak_seq_err" }, { "req_rx_cqe_err" },
	{ "req_rx_cqe_flush" }, { "req_rx_dup_response" }, { "req_rx_inval_pkts" },
	{ "req_tx_loc_acc_err" }, { "req_tx_loc_oper_err" }, { "req_tx_mem_mgmt_err" },
	{ "req_tx_retry_excd_err" }, { "req_tx_loc_sgl_inv_err" }, { "resp_rx_dup_request" },
	{ "resp_rx_outof_buf" }, { "resp_rx_outouf_seq" }, { "resp_rx_cqe_err" },
	{ "resp_rx_cqe_flush" }, { "resp_rx_loc_len_err" }, { "resp_rx_inval_request" },
	{ "resp_rx_loc_oper_err" }, { "resp_rx_outof_atomic" }, { "resp_tx_pkt_seq_err" },
	{ "resp_tx_rmt_inval_req_err" }, { "resp_tx_rmt_acc_err" }, { "resp_tx_rmt_oper_err" },
	{ "resp_tx_rnr_retry_err" }, { "resp_tx_loc_sgl_inv_err" }, { "resp_rx_s0_table_err" },
	{ "tx_rdma_ack_timeout" }, { "tx_rdma_retx_bytes" }, { "tx_rdma_retx_pkts" },
	{ "rx_rdma_mtu_discard_pkts" },
};

static const struct rdma_stat_desc efa_device_stats[] = {
	{ "submitted_cmds" }, { "completed_cmds" }, { "cmds_err" }, { "no_completion_cmds" },
	{ "keep_alive_rcvd" }, { "alloc_pd_err" }, { "create_qp_err" }, { "create_cq_err" },
	{ "reg_mr_err" }, { "alloc_ucontext_err" }, { "create_ah_err" }, { "mmap_err" },
};

/* A port has all but the last two, and the device all but the first two. */
static const struct rdma_stat_desc mlx4_stats[] = {
	{ "rq_num_dup" }, { "sq_num_to" }, { "rq_num_lle" }, { "sq_num_lle" }, { "rq_num_lqpoe" },
	{ "sq_num_lqpoe" }, { "rq_num_lpe" }, { "sq_num_lpe" }, { "rq_num_wrfe" },
	{ "sq_num_wrfe" }, { "sq_num_mwbe" }, { "sq_num_bre" }, { "sq_num_rire" },
	{ "rq_num_rire" }, { "sq_num_rae" }, { "rq_num_rae" }, { "sq_num_roe" }, { "sq_num_tree" },
	{ "sq_num_rree" }, { "rq_num_rnr" }, { "sq_num_rnr" }, { "rq_num_oos" }, { "sq_num_oos" },
	{ "num_cqovf" }, { "rq_num_udsdprd" },
};

/* Some of hfi1's. One for each receive context follows them. */
static const struct rdma_stat_desc hfi1_names[] = {
	{ "TxUnVLErr" }, { "TxFlowStall,32" }, { "TxDropped" }, { "TxPkt" }, { "TxWords" },
	{ "TxWait" }, { "RxPkt" }, { "RxWords" }, { "SwLinkDown,32" }, { "SwLinkUp,32" },
	{ "XmitDscd,32" }, { "XmitCstrErr" }, { "RcvCstrErr" }, { "LoopPkts" }, { "RcResend" },
	{ "RnrNak" }, { "OtherNak" }, { "RcTimeOut" }, { "PktDrop" }, { "DmaWait" }, { "RcSeqNak" },
	{ "RcDupRew" }, { "RdmaSeq" }, { "Unaligned" }, { "SeqNak" }, { "RcAcks" }, { "RcQacks" },
	{ "RcDelayComp" },
};

/* Of mlx5's names, which Broadcom's own driver adds to Linux's. */
static const struct rdma_stat_desc broadcom_additions[] = {
	{ "np_cnp_sent" }, { "roce_adp_retrans" }, { "roce_adp_retrans_to" },
	{ "rx_icrc_encapsulated" }, { "req_cqe_flush_error" }, { "resp_cqe_flush_error" },
};

/* As Alibaba's own driver names them. */
static const struct rdma_stat_desc erdma_stats[] = {
	{ "hw_tx_reqs_cnt" }, { "hw_tx_packets_cnt" }, { "hw_tx_bytes_cnt" },
	{ "hw_tx_disable_drop_cnt" }, { "hw_tx_bps_limit_drop_cnt" },
	{ "hw_tx_pps_limit_drop_cnt" }, { "hw_rx_packets_cnt" }, { "hw_rx_bytes_cnt" },
	{ "hw_rx_disable_drop_cnt" }, { "hw_rx_bps_limit_drop_cnt" },
	{ "hw_rx_pps_limit_drop_cnt" },
};

/* Names that no catalogue knows, and that break careless text, JSON or Prometheus output. */
static const struct rdma_stat_desc odd_stats[] = {
	{ "plain_unknown" }, { "say \"hi\"" }, { "it's" }, { "back\\slash" }, { "2nd_try" },
	{ "RxFoo" }, { "rxfoo" }, { "tx-bar" }, { "tx.bar" }, { "tx_bar" }, { "port" },
	{ "ifname" }, { "100%s" }, { "glob*[a]" }, { "already_total" }, { "caf\xc3\xa9" },
};
/* clang-format on */

#define MLX5_QUEUE_STATS 26
#define MLX5_STANDING_STATS 31
#define HFI1_CONTEXTS 160

/* lab_kinds_init() makes these from the lists above. */
static struct rdma_stat_desc vport_stats[MLX5_QUEUE_STATS];
static struct rdma_stat_desc hfi1_stats[ARRAY_SIZE(hfi1_names) + HFI1_CONTEXTS];
static struct rdma_stat_desc
	broadcom_stats[ARRAY_SIZE(bnxt_re_stats) + ARRAY_SIZE(broadcom_additions)];

void lab_kinds_init(void)
{
	static char vport_names[MLX5_QUEUE_STATS][40], context_names[HFI1_CONTEXTS][16];

	for (int i = 0; i < MLX5_QUEUE_STATS; i++) {
		snprintf(vport_names[i], sizeof(vport_names[i]), "vport_%s", mlx5_stats[i].name);
		vport_stats[i].name = vport_names[i];
	}
	memcpy(hfi1_stats, hfi1_names, sizeof(hfi1_names));
	for (int i = 0; i < HFI1_CONTEXTS; i++) {
		snprintf(context_names[i], sizeof(context_names[i]), "RcvHdrOvr%d", i);
		hfi1_stats[ARRAY_SIZE(hfi1_names) + i].name = context_names[i];
	}
	memcpy(broadcom_stats, bnxt_re_stats, sizeof(bnxt_re_stats));
	memcpy(broadcom_stats + ARRAY_SIZE(bnxt_re_stats), broadcom_additions,
	       sizeof(broadcom_additions));
}

#define DEVICE_STATS(table, count) .device_stats = table, .num_device_stats = count
#define INFINIBAND .link_layer = IB_LINK_LAYER_INFINIBAND
#define STATS(table) .stats = table, .num_stats = ARRAY_SIZE(table)
#define MLX5                                                              \
	.dev_name = "mlx5_%d", .fw_ver = "22.39.1002", STATS(mlx5_stats), \
	.num_queue_stats = MLX5_QUEUE_STATS, .first_set_id = 4
#define BNXT_RE .dev_name = "bnxt_re%d", .fw_ver = "229.0.141.0", STATS(bnxt_re_stats)
#define ETHERNET .link_layer = IB_LINK_LAYER_ETHERNET

static_assert(ARRAY_SIZE(hfi1_stats) <= LAB_MAX_STATS, "the longest list must fit");

static const struct lab_kind kinds[] = {
	{ "mlx5", MLX5, ETHERNET, .features = LAB_MLX5 | LAB_PMA },
	{ "mlx5-ib", MLX5, INFINIBAND, .features = LAB_MLX5 | LAB_PMA },
	{ "mlx5-nopma", MLX5, ETHERNET, .features = LAB_MLX5 | LAB_PMA_MISSING },
	{ "efa", "efa_%d", "0.0.0.0", STATS(efa_stats),
	  DEVICE_STATS(efa_device_stats, ARRAY_SIZE(efa_device_stats)) },
	{ "bnxt_re", BNXT_RE, ETHERNET },
	{ "both", BNXT_RE, ETHERNET, .features = LAB_PMA },
	{ "irdma", "irdma%d", "1.72", STATS(irdma_stats), ETHERNET },
	{ "ionic", "ionic_%d", "1.117.1", STATS(ionic_stats), ETHERNET, .features = LAB_IONIC,
	  .first_set_id = 70000 },
	{ "mlx5-pci", MLX5, ETHERNET, .features = LAB_MLX5 | LAB_PMA, .driver = "mlx5_core" },
	{ "nvswitch", MLX5, INFINIBAND, .features = LAB_MLX5 | LAB_PMA | LAB_NVSWITCH,
	  .driver = "mlx5_core" },
	{ "switchdev", "mlx5_%d", "22.39.1002", STATS(vport_stats),
	  .num_queue_stats = MLX5_QUEUE_STATS, DEVICE_STATS(mlx5_stats, MLX5_STANDING_STATS),
	  ETHERNET, .features = LAB_PMA | LAB_SWITCHDEV },
	{ "mlx4", "mlx4_%d", "2.42.5000", .stats = mlx4_stats, .num_stats = 23,
	  .num_queue_stats = 23, DEVICE_STATS(mlx4_stats + 2, 23), INFINIBAND,
	  .features = LAB_PMA },
	{ "hfi1", "hfi1_%d", "1.27.0", STATS(hfi1_stats), INFINIBAND, .features = LAB_PMA },
	{ "broadcom", "bnxt_re%d", "232.0.155.0", STATS(broadcom_stats), ETHERNET,
	  .features = LAB_BNXT },
	{ "erdma", "erdma_%d", "0.2.0", STATS(erdma_stats) },
	{ "qedr", "qedr%d", "8.59.1.0", .features = LAB_PMA | LAB_PMA_FAILS, .driver = "qede" },
	{ "siw", "siw%d", "0.0", ETHERNET },
	{ "odd", "odd%d", "1.0 \"beta\\\"", STATS(odd_stats), ETHERNET },
};

const struct lab_kind *lab_find_kind(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i].name, name))
			return &kinds[i];
	return NULL;
}
