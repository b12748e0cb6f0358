// SPDX-License-Identifier: GPL-2.0-or-later
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "model/schema.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define expect(condition, label)                               \
	do {                                                   \
		if (!(condition))                              \
			fail_msg("%s: %s", label, #condition); \
	} while (0)

/* The names that each driver reports in Linux 6.12, unless a list says otherwise. */
/* clang-format off */
static const char *const mlx5[] = {
	"rx_write_requests", "rx_read_requests", "rx_atomic_requests", "rx_dct_connect",
	"out_of_buffer", "out_of_sequence", "duplicate_request", "rnr_nak_retry_err",
	"packet_seq_err", "implied_nak_seq_err", "local_ack_timeout_err", "rp_cnp_ignored",
	"rp_cnp_handled", "np_ecn_marked_roce_packets", "np_cnp_sent", "resp_local_length_error",
	"resp_cqe_error", "req_cqe_error", "req_remote_invalid_request", "req_remote_access_errors",
	"resp_remote_access_errors", "resp_cqe_flush_error", "req_cqe_flush_error",
	"req_transport_retries_exceeded", "req_rnr_retries_exceeded", "roce_adp_retrans",
	"roce_adp_retrans_to", "roce_slow_restart", "roce_slow_restart_cnps",
	"roce_slow_restart_trans", "rx_icrc_encapsulated", "cc_rx_ce_pkts", "cc_rx_cnp_pkts",
	"cc_tx_cnp_pkts", NULL
};

static const char *const mlx5_representor[] = {
	"vport_rx_write_requests", "vport_rx_read_requests", "vport_rx_atomic_requests",
	"vport_rx_dct_connect", "vport_out_of_buffer", "vport_out_of_sequence",
	"vport_duplicate_request", "vport_rnr_nak_retry_err", "vport_packet_seq_err",
	"vport_implied_nak_seq_err", "vport_local_ack_timeout_err", "vport_resp_local_length_error",
	"vport_resp_cqe_error", "vport_req_cqe_error", "vport_req_remote_invalid_request",
	"vport_req_remote_access_errors", "vport_resp_remote_access_errors",
	"vport_resp_cqe_flush_error", "vport_req_cqe_flush_error",
	"vport_req_transport_retries_exceeded", "vport_req_rnr_retries_exceeded",
	"vport_roce_adp_retrans", "vport_roce_adp_retrans_to", "vport_roce_slow_restart",
	"vport_roce_slow_restart_cnps", "vport_roce_slow_restart_trans", NULL
};

static const char *const efa[] = {
	"tx_bytes", "tx_pkts", "rx_bytes", "rx_pkts", "rx_drops", "send_bytes", "send_wrs",
	"recv_bytes", "recv_wrs", "rdma_read_wrs", "rdma_read_bytes", "rdma_read_wr_err",
	"rdma_read_resp_bytes", "rdma_write_wrs", "rdma_write_bytes", "rdma_write_wr_err",
	"rdma_write_recv_bytes", NULL
};

static const char *const irdma[] = {
	"ip4InDiscards", "ip4InTruncatedPkts", "ip4OutNoRoutes", "ip6InDiscards",
	"ip6InTruncatedPkts", "ip6OutNoRoutes", "tcpRetransSegs", "tcpInOptErrors",
	"tcpInProtoErrors", "rxVlanErrors", "ip4InOctets", "ip4InPkts", "ip4InReasmRqd",
	"ip4InMcastPkts", "ip4OutOctets", "ip4OutPkts", "ip4OutSegRqd", "ip4OutMcastPkts",
	"ip6InOctets", "ip6InPkts", "ip6InReasmRqd", "ip6InMcastPkts", "ip6OutOctets", "ip6OutPkts",
	"ip6OutSegRqd", "ip6OutMcastPkts", "tcpInSegs", "tcpOutSegs", "iwInRdmaReads",
	"iwInRdmaSends", "iwInRdmaWrites", "iwOutRdmaReads", "iwOutRdmaSends", "iwOutRdmaWrites",
	"iwRdmaBnd", "iwRdmaInv", "cnpHandled", "cnpIgnored", "cnpSent", "ip4InMcastOctets",
	"ip4OutMcastOctets", "ip6InMcastOctets", "ip6OutMcastOctets", "RxUDP", "TxUDP", "RxECNMrkd",
	NULL
};

static const char *const bnxt_re[] = {
	"active_pds", "active_ahs", "active_qps", "active_rc_qps", "active_ud_qps", "active_srqs",
	"active_cqs", "active_mrs", "active_mws", "watermark_pds", "watermark_ahs", "watermark_qps",
	"watermark_rc_qps", "watermark_ud_qps", "watermark_srqs", "watermark_cqs", "watermark_mrs",
	"watermark_mws", "resize_cq_cnt", "rx_pkts", "rx_bytes", "tx_pkts", "tx_bytes",
	"recoverable_errors", "tx_roce_errors", "tx_roce_discards", "rx_roce_errors",
	"rx_roce_discards", "to_retransmits", "seq_err_naks_rcvd", "max_retry_exceeded",
	"rnr_naks_rcvd", "missing_resp", "unrecoverable_err", "bad_resp_err", "local_qp_op_err",
	"local_protection_err", "mem_mgmt_op_err", "remote_invalid_req_err", "remote_access_err",
	"remote_op_err", "dup_req", "res_exceed_max", "res_length_mismatch", "res_exceeds_wqe",
	"res_opcode_err", "res_rx_invalid_rkey", "res_rx_domain_err", "res_rx_no_perm",
	"res_rx_range_err", "res_tx_invalid_rkey", "res_tx_domain_err", "res_tx_no_perm",
	"res_tx_range_err", "res_irrq_oflow", "res_unsup_opcode", "res_unaligned_atomic",
	"res_rem_inv_err", "res_mem_err", "res_srq_err", "res_cmp_err", "res_invalid_dup_rkey",
	"res_wqe_format_err", "res_cq_load_err", "res_srq_load_err", "res_tx_pci_err",
	"res_rx_pci_err", "oos_drop_count", "tx_atomic_req", "tx_read_req", "tx_read_resp",
	"tx_write_req", "tx_send_req", "tx_roce_only_pkts", "tx_roce_only_bytes", "rx_atomic_req",
	"rx_read_req", "rx_read_resp", "rx_write_req", "rx_send_req", "rx_roce_only_pkts",
	"rx_roce_only_bytes", "rx_roce_good_pkts", "rx_roce_good_bytes", "rx_out_of_buffer",
	"tx_cnp_pkts", "rx_cnp_pkts", "rx_ecn_marked_pkts", "pacing_reschedule", "pacing_complete",
	"pacing_alerts", "db_fifo_register", NULL
};

static const char *const rxe[] = {
	"sent_pkts", "rcvd_pkts", "duplicate_request", "out_of_seq_request", "rcvd_rnr_err",
	"send_rnr_err", "rcvd_seq_err", "ack_deferred", "retry_exceeded_err",
	"retry_rnr_exceeded_err", "completer_retry_err", "send_err", "link_downed", "rdma_sends",
	"rdma_recvs", NULL
};

static const char *const hns[] = {
	"rx_rc_pkt", "rx_uc_pkt", "rx_ud_pkt", "rx_xrc_pkt", "rx_pkt", "rx_err_pkt", "rx_cnp_pkt",
	"tx_rc_pkt", "tx_uc_pkt", "tx_ud_pkt", "tx_xrc_pkt", "tx_pkt", "tx_err_pkt", "tx_cnp_pkt",
	"trp_get_mpt_err_pkt", "trp_get_irrl_err_pkt", "ecn_doorbell", "rx_buffer", "trp_rx_sof",
	"cq_cqe", "cq_poe", "cq_notify", NULL
};

static const char *const erdma[] = {
	"tx_reqs_cnt", "tx_packets_cnt", "tx_bytes_cnt", "tx_disable_drop_cnt",
	"tx_bps_limit_drop_cnt", "tx_pps_limit_drop_cnt", "rx_packets_cnt", "rx_bytes_cnt",
	"rx_disable_drop_cnt", "rx_bps_limit_drop_cnt", "rx_pps_limit_drop_cnt", NULL
};

static const char *const port[] = {
	"symbol_error", "link_error_recovery", "link_downed", "port_rcv_errors",
	"port_rcv_remote_physical_errors", "port_rcv_switch_relay_errors", "port_xmit_discards",
	"port_xmit_constraint_errors", "port_rcv_constraint_errors", "local_link_integrity_errors",
	"excessive_buffer_overrun_errors", "VL15_dropped", "port_xmit_data", "port_rcv_data",
	"port_xmit_packets", "port_rcv_packets", "port_xmit_wait", "unicast_xmit_packets",
	"unicast_rcv_packets", "multicast_xmit_packets", "multicast_rcv_packets", NULL
};

/* From later kernels. */
static const char *const mana[] = {
	"requester_timeout", "requester_oos_nak", "requester_rnr_nak", "responder_rnr_nak",
	"responder_oos", "responder_dup_request", "requester_implicit_nak",
	"requester_readresp_psn_mismatch", "nak_inv_req", "nak_access_error", "nak_opp_error",
	"nak_inv_read", "responder_local_len_error", "requestor_local_prot_error",
	"responder_rem_access_error", "responder_local_qp_error", "responder_malformed_wqe",
	"general_hw_error", "requester_rnr_nak_retries_exceeded", "requester_retries_exceeded",
	"total_fatal_error", "received_cnps", "num_qps_congested", "rate_inc_events",
	"num_qps_recovered", "current_rate", "dup_rx_requests", "tx_bytes", "rx_bytes",
	"rx_send_requests", "rx_write_requests", "rx_read_requests", "tx_packets", "rx_packets",
	NULL
};

/* What later kernels add or rename. */
static const char *const mlx5_newer[] = {
	"rdma_tx_packets", "rdma_tx_bytes", "rdma_rx_packets", "rdma_rx_bytes", NULL
};

static const char *const efa_newer[] = {
	"retrans_bytes", "retrans_pkts", "retrans_timeout_events", "unresponsive_remote_events",
	"impaired_remote_conn_events", NULL
};

static const char *const irdma_newer[] = {
	"InRdmaReads", "InRdmaSends", "InRdmaWrites", "OutRdmaReads", "OutRdmaSends",
	"OutRdmaWrites", "RdmaBnd", "RdmaInv", "RetransSegs", "InOptErrors", "InProtoErrors",
	"InSegs", "OutSegs", "RNR sent", "RNR received", "ord limit count", "ird limit count",
	"Rx atomics", "Tx atomics", "Nak Sequence Error", "Nak Sequence Error Implied", "RTO",
	"Rcvd Out of order packets", "CRC errors", NULL
};

static const char *const bnxt_re_newer[] = {
	"local_ack_timeout_err", "packet_seq_err", "rnr_nak_retry_err", "implied_nak_seq_err",
	"req_remote_invalid_request", "req_remote_access_errors", "duplicate_request",
	"resp_local_length_error", "out_of_sequence", "rx_atomic_requests", "rx_read_requests",
	"rx_write_requests", "out_of_buffer", "np_cnp_pkts", "rp_cnp_handled",
	"np_ecn_marked_roce_packets", "req_cqe_error", "resp_cqe_error",
	"resp_remote_access_errors", NULL
};

/* clang-format on */

static size_t count_of(const char *const *names)
{
	size_t count = 0;

	while (names[count])
		count++;
	return count;
}

static bool is_sentence(const char *text)
{
	size_t length = strlen(text);

	/* A backslash would need escaping in a Prometheus HELP line. */
	for (const char *c = text; *c; c++)
		if (*c < ' ' || *c > '~' || *c == '\\')
			return false;
	return length > 1 && text[0] >= 'A' && text[0] <= 'Z' && text[length - 1] == '.' &&
	       !strstr(text, ". ") && !strstr(text, "  ");
}

/* Fails for a duplicate, for a row that a pattern hides, and for a row out of family order. */
static void every_row_is_found_by_its_name(void **state)
{
	(void)state;
	for (size_t i = 0; i < catalogue_size; i++) {
		const struct counter_info *row = &catalogue[i];

		expect(row->family != FAMILY_UNKNOWN, row->name);
		expect(i == 0 || catalogue[i - 1].family <= row->family, row->name);
		expect(catalogue_find(row->family, row->name) == row, row->name);
	}
}

static void texts_are_plain_sentences(void **state)
{
	(void)state;
	for (size_t i = 0; i < catalogue_size; i++) {
		const struct counter_info *row = &catalogue[i];

		expect(row->meaning && is_sentence(row->meaning), row->name);
		expect(row->meaning && strlen(row->meaning) <= 80, row->name);
		expect(!row->cause || is_sentence(row->cause), row->name);
		expect(!row->next || is_sentence(row->next), row->name);
		expect(row->next || row->class < CLASS_CONGESTION, row->name);
	}
}

static void widths_and_flags_are_sane(void **state)
{
	(void)state;
	for (size_t i = 0; i < catalogue_size; i++) {
		const struct counter_info *row = &catalogue[i];
		bool standard = row->family == FAMILY_PORT;
		bool narrow = row->bits == 4 || row->bits == 8 || row->bits == 16;

		expect(row->bits == 32 || row->bits == 64 || (standard && narrow), row->name);
		expect(!!(row->flags & COUNTER_SATURATES) == standard, row->name);
		if (row->flags & (COUNTER_PORT_ONLY | COUNTER_OPTIONAL))
			expect(row->family == FAMILY_MLX5 && row->bits == 64, row->name);
		if (row->flags & COUNTER_ROUTINE)
			expect(row->class >= CLASS_CONGESTION, row->name);
		if (row->family == FAMILY_NETDEV)
			expect(row->role == ROLE_NONE, row->name);
		if (row->signal == MEANS_PAUSE_SENT || row->signal == MEANS_PAUSE_FRAMES_SENT)
			expect(row->suspect == SUSPECT_HOST && strstr(row->name, "tx"), row->name);
		if (row->signal == MEANS_PAUSE_RECEIVED ||
		    row->signal == MEANS_PAUSE_FRAMES_RECEIVED)
			expect(row->suspect == SUSPECT_PEER && strstr(row->name, "rx"), row->name);
		if (row->signal)
			expect(row->kind == KIND_COUNTER && row->class >= CLASS_CONGESTION,
			       row->name);
		expect((row->signal == MEANS_PAUSE_SENT || row->signal == MEANS_PAUSE_RECEIVED) ==
			       (row->unit == UNIT_MICROSECONDS),
		       row->name);
		if (row->flushes) {
			const struct counter_info *flushes =
				catalogue_find(row->family, row->flushes);

			expect(flushes && (flushes->flags & COUNTER_FLUSHES), row->name);
		}
	}
}

/* A name alone must tell its signal, since that is all that Prometheus gives back. */
static void families_agree_on_what_a_name_means(void **state)
{
	(void)state;
	for (size_t i = 0; i < catalogue_size; i++) {
		struct counter_info first;

		assert_true(catalogue_borrow(catalogue[i].name, &first));
		expect(first.signal == catalogue[i].signal, first.name);
	}
}

static void roles_are_traffic_in_the_right_unit(void **state)
{
	(void)state;
	for (size_t i = 0; i < catalogue_size; i++) {
		const struct counter_info *row = &catalogue[i];

		if (row->role == ROLE_NONE)
			continue;
		expect(row->kind == KIND_COUNTER && row->class == CLASS_TRAFFIC, row->name);
		if (row->role == ROLE_RX_BYTES || row->role == ROLE_TX_BYTES)
			expect(row->unit == UNIT_BYTES || row->unit == UNIT_WORDS, row->name);
		else
			expect(row->unit == UNIT_PACKETS, row->name);
	}
}

static void totals_count_traffic_once(void **state)
{
	static const struct {
		enum counter_family family;
		const char *names[4]; /* by role: rx and tx bytes, then rx and tx packets */
	} parts[] = {
		{ FAMILY_MLX5,
		  { "rdma_rx_bytes", "rdma_tx_bytes", "rdma_rx_packets", "rdma_tx_packets" } },
		{ FAMILY_EFA, { "rx_bytes", "tx_bytes", "rx_pkts", "tx_pkts" } },
		{ FAMILY_IRDMA, { "ip4InOctets", "ip4OutOctets", "ip4InPkts", "ip4OutPkts" } },
		{ FAMILY_IRDMA, { "ip6InOctets", "ip6OutOctets", "ip6InPkts", "ip6OutPkts" } },
		{ FAMILY_BNXT_RE, { "rx_bytes", "tx_bytes", "rx_pkts", "tx_pkts" } },
		{ FAMILY_RXE, { "rcvd_bytes", "sent_bytes", "rcvd_pkts", "sent_pkts" } },
		{ FAMILY_HNS, { NULL, NULL, "rx_pkt", "tx_pkt" } },
		{ FAMILY_ERDMA,
		  { "rx_bytes_cnt", "tx_bytes_cnt", "rx_packets_cnt", "tx_packets_cnt" } },
		{ FAMILY_MANA, { "rx_bytes", "tx_bytes", "rx_packets", "tx_packets" } },
		{ FAMILY_IONIC,
		  { "rx_rdma_ucast_bytes", "tx_rdma_ucast_bytes", "rx_rdma_ucast_pkts",
		    "tx_rdma_ucast_pkts" } },
		{ FAMILY_IONIC,
		  { "rx_rdma_mcast_bytes", "tx_rdma_mcast_bytes", "rx_rdma_mcast_pkts",
		    "tx_rdma_mcast_pkts" } },
		{ FAMILY_PORT,
		  { "port_rcv_data", "port_xmit_data", "port_rcv_packets", "port_xmit_packets" } },
	};
	size_t expected = 0;
	size_t with_role = 0;

	(void)state;
	for (size_t i = 0; i < LENGTH(parts); i++) {
		for (enum counter_role role = ROLE_RX_BYTES; role <= ROLE_TX_PACKETS; role++) {
			const char *name = parts[i].names[role - ROLE_RX_BYTES];
			const struct counter_info *row;

			if (!name)
				continue;
			row = catalogue_find(parts[i].family, name);
			expect(row && row->role == role, name);
			expected++;
		}
	}
	for (size_t i = 0; i < catalogue_size; i++)
		with_role += catalogue[i].role != ROLE_NONE;
	assert_int_equal(with_role, expected);
}

static void rows_hold_the_known_facts(void **state)
{
	static const struct {
		enum counter_family family;
		const char *name;
		enum counter_kind kind;
		enum counter_unit unit;
		enum counter_class class;
		uint8_t bits;
		uint16_t flags;
	} cases[] = {
		{ FAMILY_MLX5, "rx_write_requests", KIND_COUNTER, UNIT_EVENTS, CLASS_TRAFFIC, 32,
		  0 },
		{ FAMILY_MLX5, "duplicate_request", KIND_COUNTER, UNIT_PACKETS, CLASS_RETRY, 32,
		  0 },
		{ FAMILY_RXE, "duplicate_request", KIND_COUNTER, UNIT_PACKETS, CLASS_RETRY, 64, 0 },
		{ FAMILY_MLX5, "out_of_buffer", KIND_COUNTER, UNIT_PACKETS, CLASS_RETRY, 32, 0 },
		{ FAMILY_BNXT_RE, "out_of_buffer", KIND_COUNTER, UNIT_PACKETS, CLASS_RETRY, 64, 0 },
		{ FAMILY_MLX5, "req_cqe_flush_error", KIND_COUNTER, UNIT_EVENTS, CLASS_ERROR, 32,
		  COUNTER_ROUTINE | COUNTER_FLUSHES },
		{ FAMILY_MLX5, "np_cnp_sent", KIND_COUNTER, UNIT_PACKETS, CLASS_CONGESTION, 64,
		  COUNTER_PORT_ONLY | COUNTER_ROUTINE },
		{ FAMILY_MLX5, "rx_icrc_encapsulated", KIND_COUNTER, UNIT_PACKETS, CLASS_ERROR, 64,
		  COUNTER_PORT_ONLY },
		{ FAMILY_MLX5, "rdma_rx_bytes", KIND_COUNTER, UNIT_BYTES, CLASS_TRAFFIC, 64,
		  COUNTER_OPTIONAL },
		{ FAMILY_MLX5, "page_faults", KIND_COUNTER, UNIT_EVENTS, CLASS_RESOURCE, 64, 0 },
		{ FAMILY_IRDMA, "RNR sent", KIND_COUNTER, UNIT_EVENTS, CLASS_RETRY, 64, 0 },
		{ FAMILY_BNXT_RE, "active_qps", KIND_GAUGE, UNIT_OBJECTS, CLASS_RESOURCE, 32, 0 },
		{ FAMILY_BNXT_RE, "db_fifo_register", KIND_GAUGE, UNIT_NONE, CLASS_RESOURCE, 32,
		  0 },
		{ FAMILY_MANA, "current_rate", KIND_GAUGE, UNIT_NONE, CLASS_RESOURCE, 64, 0 },
		{ FAMILY_PORT, "port_rcv_data", KIND_COUNTER, UNIT_WORDS, CLASS_TRAFFIC, 64,
		  COUNTER_SATURATES },
		{ FAMILY_PORT, "port_xmit_wait", KIND_COUNTER, UNIT_TICKS, CLASS_CONGESTION, 32,
		  COUNTER_SATURATES | COUNTER_ROUTINE },
		{ FAMILY_PORT, "symbol_error", KIND_COUNTER, UNIT_EVENTS, CLASS_ERROR, 16,
		  COUNTER_SATURATES },
		{ FAMILY_PORT, "link_downed", KIND_COUNTER, UNIT_EVENTS, CLASS_ERROR, 8,
		  COUNTER_SATURATES },
		{ FAMILY_PORT, "local_link_integrity_errors", KIND_COUNTER, UNIT_EVENTS,
		  CLASS_ERROR, 4, COUNTER_SATURATES },
		{ FAMILY_NETDEV, "rx_prio3_pause_duration", KIND_COUNTER, UNIT_MICROSECONDS,
		  CLASS_CONGESTION, 64, COUNTER_ROUTINE },
		{ FAMILY_NETDEV, "tx_pause_storm_warning_events", KIND_COUNTER, UNIT_EVENTS,
		  CLASS_CONGESTION, 64, 0 },
		{ FAMILY_NETDEV, "rx_corrected_bits_phy", KIND_COUNTER, UNIT_BITS, CLASS_ERROR, 64,
		  COUNTER_ROUTINE },
		{ FAMILY_NETDEV, "link_down_events_phy", KIND_COUNTER, UNIT_EVENTS, CLASS_ERROR, 32,
		  0 },
	};

	(void)state;
	for (size_t i = 0; i < LENGTH(cases); i++) {
		const char *name = cases[i].name;
		const struct counter_info *row = catalogue_find(cases[i].family, name);

		expect(row && row->family == cases[i].family, name);
		expect(row && row->kind == cases[i].kind, name);
		expect(row && row->unit == cases[i].unit, name);
		expect(row && row->class == cases[i].class, name);
		expect(row && row->bits == cases[i].bits, name);
		expect(row && row->flags == cases[i].flags, name);
	}
}

static void names_match_whole(void **state)
{
	static const struct {
		enum counter_family family;
		const char *name;
		const char *found;
	} cases[] = {
		{ FAMILY_MLX5, "roce_adp_retrans_to", "roce_adp_retrans_to" },
		{ FAMILY_MLX5, "roce_adp", NULL },
		{ FAMILY_MLX5, "out_of_buffers", NULL },
		{ FAMILY_MLX5, "OUT_OF_BUFFER", NULL },
		{ FAMILY_MLX5, "", NULL },
		{ FAMILY_MLX5, "tx_bytes", NULL },
		{ FAMILY_MLX5, "vport_out_of_buffer", "out_of_buffer" },
		{ FAMILY_MLX5, "vport_", NULL },
		{ FAMILY_ERDMA, "hw_tx_bytes_cnt", "tx_bytes_cnt" },
		{ FAMILY_NETDEV, "vport_rx_discards_phy", NULL },
		{ FAMILY_HFI1, "SwLinkDown,32", "SwLinkDown" },
		{ FAMILY_HFI1, "RcvHdrOvr159", "RcvHdrOvr#" },
		{ FAMILY_UNKNOWN, "rx_write_requests", NULL },
		{ FAMILY_NETDEV, "rx_prio0_pause", "rx_prio#_pause" },
		{ FAMILY_NETDEV, "tx_prio7_pause_duration", "tx_prio#_pause_duration" },
		{ FAMILY_NETDEV, "rx_err_lane_2_phy", "rx_err_lane_#_phy" },
		{ FAMILY_NETDEV, "rx_prio_pause", NULL },
		{ FAMILY_NETDEV, "rx_priox_pause", NULL },
		{ FAMILY_NETDEV, "rx_prio10_pause", NULL },
		{ FAMILY_NETDEV, "rx_prio", NULL },
		{ FAMILY_NETDEV, "rx_prio3_bytes", NULL },
		{ FAMILY_NETDEV, "tx_prio3_bytes", "tx_prio#_bytes" },
		{ FAMILY_NETDEV, "fec_bin_15", "fec_bin_#" },
		{ FAMILY_NETDEV, "rx_packets", NULL },
	};

	(void)state;
	for (size_t i = 0; i < LENGTH(cases); i++) {
		const struct counter_info *row = catalogue_find(cases[i].family, cases[i].name);

		if (cases[i].found)
			expect(row && !strcmp(row->name, cases[i].found), cases[i].name);
		else
			expect(!row, cases[i].name);
	}
}

static void real_names_are_all_defined(void **state)
{
	static const struct {
		enum counter_family family;
		const char *const *names;
	} cases[] = {
		{ FAMILY_MLX5, mlx5 },
		{ FAMILY_MLX5, mlx5_representor },
		{ FAMILY_MLX5, mlx5_newer },
		{ FAMILY_EFA, efa },
		{ FAMILY_EFA, efa_newer },
		{ FAMILY_IRDMA, irdma },
		{ FAMILY_IRDMA, irdma_newer },
		{ FAMILY_BNXT_RE, bnxt_re },
		{ FAMILY_BNXT_RE, bnxt_re_newer },
		{ FAMILY_RXE, rxe },
		{ FAMILY_ERDMA, erdma },
		{ FAMILY_MANA, mana },
		{ FAMILY_PORT, port },
	};

	(void)state;
	for (size_t i = 0; i < LENGTH(cases); i++)
		for (const char *const *name = cases[i].names; *name; name++)
			expect(catalogue_find(cases[i].family, *name), *name);
}

static void names_tell_the_driver(void **state)
{
	const struct {
		const char *label;
		enum counter_family family;
		const char *const *names;
	} cases[] = {
		{ "mlx5", FAMILY_MLX5, mlx5 },
		{ "representor", FAMILY_MLX5, mlx5_representor },
		{ "efa", FAMILY_EFA, efa },
		{ "irdma", FAMILY_IRDMA, irdma },
		{ "newer irdma", FAMILY_IRDMA, irdma_newer },
		{ "bnxt_re", FAMILY_BNXT_RE, bnxt_re },
		{ "bnxt_re with mlx5's names", FAMILY_BNXT_RE, bnxt_re_newer },
		{ "rxe", FAMILY_RXE, rxe },
		{ "hns", FAMILY_HNS, hns },
		{ "erdma", FAMILY_ERDMA, erdma },
		{ "mana", FAMILY_MANA, mana },
		{ "the standard set is no driver", FAMILY_UNKNOWN, port },
		{ "nor is a netdev", FAMILY_UNKNOWN, NAMES("rx_prio3_pause", "rx_discards_phy") },
		{ "a tie", FAMILY_MLX5, NAMES("rx_write_requests", "out_of_buffer") },
		{ "added names", FAMILY_RXE, NAMES("new", "sent_pkts", "duplicate_request") },
		{ "half", FAMILY_MLX5, NAMES("a", "b", "rx_dct_connect", "out_of_buffer") },
		{ "under half", FAMILY_UNKNOWN,
		  NAMES("rx_dct_connect", "out_of_buffer", "a", "b", "c") },
		{ "one stranger", FAMILY_UNKNOWN, NAMES("a") },
	};

	(void)state;
	for (size_t i = 0; i < LENGTH(cases); i++) {
		size_t count = count_of(cases[i].names);

		expect(catalogue_family_of(cases[i].names, count) == cases[i].family,
		       cases[i].label);
	}
	assert_int_equal(catalogue_family_of(NULL, 0), FAMILY_UNKNOWN);
}

static const struct schema *schema_of(const char *const *names)
{
	return schema_intern(FAMILY_UNKNOWN, names, count_of(names));
}

/* Each case is about the last of its names. */
static void known_names_keep_their_meaning_but_not_their_hardware(void **state)
{
	const struct {
		const char *const *names;
		enum counter_class class;
		enum counter_role role;
		uint8_t bits;
		uint16_t flags;
	} cases[] = {
		{ NAMES("active_qps", "tx_bytes", "roce_adp_retrans_to"), CLASS_RETRY, ROLE_NONE,
		  64 },
		{ NAMES("active_qps", "tx_bytes", "np_cnp_sent"), CLASS_CONGESTION, ROLE_NONE, 64,
		  COUNTER_ROUTINE },
		{ NAMES("active_qps", "tx_bytes", "rdma_tx_bytes"), CLASS_TRAFFIC, ROLE_NONE, 64 },
		{ NAMES("active_qps", "dup_req", "resp_cqe_error"), CLASS_ERROR, ROLE_NONE, 64 },
		{ NAMES("a", "b", "symbol_error"), CLASS_ERROR, ROLE_NONE, 64 },
		{ NAMES("a", "b", "hw_out_of_buffer"), CLASS_RETRY, ROLE_NONE, 64 },
		{ NAMES("a", "b", "rx_bytes"), CLASS_TRAFFIC, ROLE_RX_BYTES, 64 },
		{ NAMES("hw_tx_reqs_cnt", "hw_tx_bytes_cnt"), CLASS_TRAFFIC, ROLE_TX_BYTES, 64 },
		{ NAMES("tx_bytes_cnt", "hw_tx_bytes_cnt"), CLASS_TRAFFIC, ROLE_NONE, 64 },
		{ NAMES("acme_sent_pkts", "acme_rcvd_pkts"), CLASS_TRAFFIC, ROLE_RX_PACKETS, 64 },
		{ NAMES("acme_a", "acme_b", "acme_out_of_buffer"), CLASS_RETRY, ROLE_NONE, 64 },
		{ NAMES("num_cqovf", "sq_num_tree"), CLASS_ERROR, ROLE_NONE, 32 },
		{ NAMES("num_cqovf", "device_sq_num_tree"), CLASS_RESOURCE, ROLE_NONE, 32 },
	};

	(void)state;
	for (size_t i = 0; i < LENGTH(cases); i++) {
		const size_t last = count_of(cases[i].names) - 1;
		const struct counter_info *row = schema_info(schema_of(cases[i].names))[last];
		const char *name = cases[i].names[last];

		expect(row->class == cases[i].class && row->role == cases[i].role, name);
		expect(row->bits == cases[i].bits && row->flags == cases[i].flags, name);
		expect(row->class != CLASS_RESOURCE || !row->signal, name);
	}
	schemas_free();
}

static void flushes_are_found_beside_the_errors_that_include_them(void **state)
{
	(void)state;
	assert_int_equal(schema_find_flushes(schema_of(NAMES("vport_req_cqe_error",
							     "vport_resp_cqe_flush_error",
							     "vport_req_cqe_flush_error")),
					     0),
			 2);
	assert_int_equal(
		schema_find_flushes(schema_of(NAMES("req_cqe_error", "rx_dct_connect")), 0), 2);
	/* Broadcom's own entry says that it includes none. */
	assert_int_equal(schema_find_flushes(schema_of(NAMES("req_cqe_error", "req_cqe_flush_error",
							     "active_qps", "dup_req")),
					     0),
			 4);
	schemas_free();
}

static void errors_are_guessed_from_whole_words(void **state)
{
	static const char *const errors[] = { "foo_err",    "RxICrcErr", "MISC_MBIST_FAIL_ERR",
					      "CRC errors", "rx4drops",	 "SDMAErrCt0,32" };
	static const char *const others[] = { "",	    "interrupts",    "ack_deferred",
					      "terrific",   "cqe_flush_err", "CceIntMapCorErr",
					      "caf\xc3\xa9" };

	(void)state;
	for (size_t i = 0; i < LENGTH(errors); i++)
		expect(counter_is_named_like_error(errors[i]), errors[i]);
	for (size_t i = 0; i < LENGTH(others); i++)
		expect(!counter_is_named_like_error(others[i]), others[i]);
}

static void enums_have_names(void **state)
{
	static const char *const families[] = { "unknown", "mlx5",  "efa",    "irdma",
						"bnxt_re", "rxe",   "hns",    "erdma",
						"mana",	   "ionic", "mlx4",   "hfi1",
						"cxgb4",   "port",  "netdev", "pcie" };
	static const char *const kinds[] = { "counter", "gauge" };
	static const char *const units[] = { "events",	     "packets", "bytes",   "words", "bits",
					     "microseconds", "ticks",	"objects", "none" };
	static const char *const classes[] = { "resource", "traffic", "congestion", "retry",
					       "error" };
	static const char *const roles[] = { "none", "rx_bytes", "tx_bytes", "rx_packets",
					     "tx_packets" };

	(void)state;
	for (size_t i = 0; i < LENGTH(families); i++)
		assert_string_equal(counter_family_name(i), families[i]);
	for (size_t i = 0; i < LENGTH(kinds); i++)
		assert_string_equal(counter_kind_name(i), kinds[i]);
	for (size_t i = 0; i < LENGTH(units); i++)
		assert_string_equal(counter_unit_name(i), units[i]);
	for (size_t i = 0; i < LENGTH(classes); i++)
		assert_string_equal(counter_class_name(i), classes[i]);
	for (size_t i = 0; i < LENGTH(roles); i++)
		assert_string_equal(counter_role_name(i), roles[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_row_is_found_by_its_name),
		cmocka_unit_test(texts_are_plain_sentences),
		cmocka_unit_test(widths_and_flags_are_sane),
		cmocka_unit_test(families_agree_on_what_a_name_means),
		cmocka_unit_test(roles_are_traffic_in_the_right_unit),
		cmocka_unit_test(totals_count_traffic_once),
		cmocka_unit_test(rows_hold_the_known_facts),
		cmocka_unit_test(names_match_whole),
		cmocka_unit_test(real_names_are_all_defined),
		cmocka_unit_test(names_tell_the_driver),
		cmocka_unit_test(known_names_keep_their_meaning_but_not_their_hardware),
		cmocka_unit_test(flushes_are_found_beside_the_errors_that_include_them),
		cmocka_unit_test(errors_are_guessed_from_whole_words),
		cmocka_unit_test(enums_have_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
