// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/signals.h"

#include <stdio.h>

#define PERCENT 1e4 /* microseconds a second */
#define PAUSED (SIGNAL_BIT(SIGNAL_PAUSE_RECEIVED) | SIGNAL_BIT(SIGNAL_PAUSE_FRAMES_RECEIVED))

#define WHY_PAUSE                                                                                \
	.causes = PAUSED | SIGNAL_BIT(SIGNAL_SLOWED),                                            \
	.cause = "The host takes packets off its NIC more slowly than they arrive, through its " \
		 "PCIe, memory or NIC, or because many send to it at once. Switches pass the "   \
		 "pause on to others.",                                                          \
	.next = "Run \"rdmastat check\" there, and look at its PCIe link and memory load."

/* clang-format off */
const struct signal_info signals[SIGNAL_COUNT] = {
	[SIGNAL_LINK_DOWNS] = {
		.of_link = "link_downed,SwLinkDown",
		.of_netdev = "link_down_events_phy,link_down_events" },
	[SIGNAL_DEVICE_FAULTS] = {
		.of_link = "unrecoverable_err,general_hw_error",
		.of_netdev = "tx_pause_storm_error_events",
		.of_pcie = "aer_fatal,aer_nonfatal" },
	[SIGNAL_PAUSE_SENT] = {
		.of_netdev = "tx_prio#_pause_duration,tx_global_pause_duration,"
			     "tx_pripause_#_1us_count,pfc_pri#_tx_duration_us",
		.accusing = 3 * PERCENT, .loud = 50 * PERCENT, WHY_PAUSE },
	[SIGNAL_PAUSE_FRAMES_SENT] = {
		.of_netdev = "tx_prio#_pause,tx_global_pause,tx_pause_ctrl_phy,frames_tx_pripause,"
			     "frames_tx_pause,tx_pfc_ena_frames_pri#,tx_pause_frames",
		.accusing = 100, .loud = 100000, WHY_PAUSE },
	[SIGNAL_LINK_ERRORS] = {
		.of_link = "symbol_error,port_rcv_errors,link_error_recovery,"
			   "local_link_integrity_errors,excessive_buffer_overrun_errors,"
			   "rx_icrc_encapsulated,CRC errors",
		.of_netdev = "rx_crc_errors_phy,rx_symbol_err_phy,rx_pcs_symbol_err_phy,"
			     "frames_rx_bad_fcs,rx_fcs_err_frames,rx_pcs_symbol_err",
		.accusing = 1, .causes = LOSS_SYMPTOMS,
		.cause = "Packets arrive damaged: a cable or transceiver is dirty or failing.",
		.next = "Clean, reseat or replace the cable, and read the switch port's counters." },
	[SIGNAL_DISCARDS] = {
		.of_link = "port_xmit_discards,rx_roce_discards,tx_roce_discards,rx_drops",
		.of_netdev = "rx_discards_phy,tx_discards_phy,rx_prio#_discards,rx_prio#_buf_discard",
		.accusing = 10, .causes = LOSS_SYMPTOMS,
		.cause = "The port drops packets, as when its buffers fill and flow control is off "
			 "or set differently from the switch's.",
		.next = "Compare its PFC and buffer settings with another host's." },
	[SIGNAL_NO_BUFFER] = {
		.of_link = "out_of_buffer,rx_out_of_buffer,resp_rx_outof_buf,RNR sent,send_rnr_err,"
			   "responder_rnr_nak,rq_num_rnr",
		.accusing = 10, .causes = SIGNAL_BIT(SIGNAL_PEER_NO_BUFFER),
		.cause = "A process there posts receive buffers more slowly than messages arrive.",
		.next = "Run \"rdmastat locate\" there to find the process." },
	[SIGNAL_CONGESTED] = {
		.of_link = "np_ecn_marked_roce_packets,np_cnp_sent,rx_ecn_marked_pkts,RxECNMrkd,"
			   "rx_rdma_ecn_pkts,received_ecns",
		.accusing = 10000, .causes = SIGNAL_BIT(SIGNAL_SLOWED),
		.cause = "The way to this link is congested: many send to it at once, or its "
			 "switch port is slow.",
		.next = "Look at who sends to it, and at its switch port's queues." },
	[SIGNAL_TIMEOUTS] = {
		.of_link = "local_ack_timeout_err,req_transport_retries_exceeded,to_retransmits,"
			   "retrans_timeout_events,RTO,requester_timeout,tx_rdma_ack_timeout,"
			   "sq_num_to,RcTimeOut,completer_retry_err",
		.least = 0.1, .loud = 10, .accusing = 5,
		.cause = "Only this host's requests go unanswered: its own path loses them, or a "
			 "peer that only it talks to has stopped.",
		.next = "Run \"rdmastat locate\" there to find the peers." },
	[SIGNAL_LOSS_IN] = {
		.of_link = "out_of_sequence,oos_drop_count,out_of_seq_request,responder_oos,"
			   "resp_rx_outouf_seq,rq_num_oos,Rcvd Out of order packets",
		.least = 1, .loud = 100, .accusing = 10, .causes = SIGNAL_BIT(SIGNAL_LOSS_OUT),
		.cause = "Packets are lost or reordered on the way to this link.",
		.next = "Look for discards and errors on its switch port." },
	[SIGNAL_LOSS_OUT] = {
		.of_link = "packet_seq_err,seq_err_naks_rcvd,rcvd_seq_err,requester_oos_nak,"
			   "req_rx_pkt_seq_err,sq_num_oos,Nak Sequence Error,retrans_pkts",
		.least = 1, .loud = 100, .accusing = 10, .causes = SIGNAL_BIT(SIGNAL_LOSS_IN),
		.cause = "Packets are lost or reordered on the way from this link.",
		.next = "Look for CRC errors and discards on its switch port." },
	[SIGNAL_PAUSE_RECEIVED] = {
		.of_netdev = "rx_prio#_pause_duration,rx_global_pause_duration,"
			     "rx_pripause_#_1us_count,rx_pause_1us_count,pfc_pri#_rx_duration_us",
		.least = 1 * PERCENT, .loud = 3 * PERCENT, .accusing = 10 * PERCENT,
		.cause = "Its switch port holds it back, and no host that was seen sends the pause.",
		.next = "Look at that port's queues, and at where this host sends." },
	[SIGNAL_PAUSE_FRAMES_RECEIVED] = {
		.of_netdev = "rx_prio#_pause,rx_global_pause,rx_pause_ctrl_phy,frames_rx_pripause,"
			     "frames_rx_pause,rx_pfc_ena_frames_pri#,rx_pause_frames",
		.least = 10, .loud = 100 },
	[SIGNAL_PEER_NO_BUFFER] = {
		.of_link = "rnr_nak_retry_err,rnr_naks_rcvd,RNR received,rcvd_rnr_err,"
			   "requester_rnr_nak,req_rx_rnr_retry_err,sq_num_rnr,RnrNak",
		.least = 1, .loud = 100 },
	[SIGNAL_SLOWED] = {
		.of_link = "rp_cnp_handled,rx_cnp_pkts,cnpHandled,rx_rdma_cnp_pkts,received_cnps",
		.least = 1000, .loud = 100000 },
	[SIGNAL_TRAFFIC] = { .of_link = "rx_bytes,tx_bytes" },
};
/* clang-format on */

static void add_names(signal_counter_list *counters, const char *names, enum counter_family source)
{
	while (names && *names) {
		const size_t length = strcspn(names, ",");
		struct signal_counter counter = { .source = source };

		snprintf(counter.name, sizeof(counter.name), "%.*s", (int)length, names);
		vec_push(counters, counter);
		names += length + (names[length] != '\0');
	}
}

signal_counter_list signal_counters(enum fleet_signal signal)
{
	signal_counter_list counters = { 0 };

	add_names(&counters, signals[signal].of_link, FAMILY_UNKNOWN);
	add_names(&counters, signals[signal].of_netdev, FAMILY_NETDEV);
	add_names(&counters, signals[signal].of_pcie, FAMILY_PCIE);
	return counters;
}

static bool is_among(const char *patterns, const char *name)
{
	while (patterns && *patterns) {
		const size_t length = strcspn(patterns, ",");
		size_t same = 0;

		while (same < length &&
		       (patterns[same] == name[same] ||
			(patterns[same] == '#' && name[same] >= '0' && name[same] <= '9')))
			same++;
		if (same == length && !name[same])
			return true;
		patterns += length + (patterns[length] != '\0');
	}
	return false;
}

enum fleet_signal signal_of_counter(const char *name)
{
	enum fleet_signal signal = 0;

	while (signal < SIGNAL_COUNT && !is_among(signals[signal].of_link, name) &&
	       !is_among(signals[signal].of_netdev, name) &&
	       !is_among(signals[signal].of_pcie, name))
		signal++;
	return signal;
}
