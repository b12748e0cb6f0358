// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The counter catalogue's one table.
 *
 * Rows are in the order of enum counter_family, which the look-up relies on.
 * A counter that can show trouble has a next step, and a cause unless that would be a guess.
 */
#include "model/catalogue.h"

/* A row ends in its texts: the meaning, then optionally the cause and the next step. */
#define ROW(family_, name_, kind_, unit_, class_, role_, bits_, flags_, ...)         \
	{                                                                            \
		.name = name_, .family = FAMILY_##family_, .kind = KIND_##kind_,     \
		.unit = UNIT_##unit_, .class = CLASS_##class_, .role = ROLE_##role_, \
		.bits = bits_, .flags = flags_, .meaning = __VA_ARGS__               \
	}

/* Traffic that makes up a vendor-neutral total. */
#define TOTAL(family, name, unit, bits, flags, role, ...) \
	ROW(family, name, COUNTER, unit, TRAFFIC, role, bits, flags, __VA_ARGS__)
/* Traffic that a total already holds, or that belongs to none. */
#define TRAFFIC(family, name, unit, bits, flags, ...) \
	ROW(family, name, COUNTER, unit, TRAFFIC, NONE, bits, flags, __VA_ARGS__)
#define CONGESTION(family, name, unit, bits, flags, ...) \
	ROW(family, name, COUNTER, unit, CONGESTION, NONE, bits, flags, __VA_ARGS__)
#define RETRY(family, name, unit, bits, flags, ...) \
	ROW(family, name, COUNTER, unit, RETRY, NONE, bits, flags, __VA_ARGS__)
#define ERROR(family, name, unit, bits, flags, ...) \
	ROW(family, name, COUNTER, unit, ERROR, NONE, bits, flags, __VA_ARGS__)
#define RESOURCE(family, name, unit, bits, flags, ...) \
	ROW(family, name, COUNTER, unit, RESOURCE, NONE, bits, flags, __VA_ARGS__)
#define GAUGE(family, name, unit, bits, ...) \
	ROW(family, name, GAUGE, unit, RESOURCE, NONE, bits, 0, __VA_ARGS__)

/* One counter that kernels report under either of two names. */
#define RENAMED(row, family, old, new, ...) \
	row(family, old, __VA_ARGS__), row(family, new, __VA_ARGS__)

#define PORT_ONLY COUNTER_PORT_ONLY
#define SATURATES COUNTER_SATURATES
#define ROUTINE COUNTER_ROUTINE
#define OPTIONAL COUNTER_OPTIONAL
#define FLUSHES (COUNTER_FLUSHES | ROUTINE)
#define OF_ADAPTER COUNTER_OF_ADAPTER

/* These follow a row's texts. */
#define BLAME(end) .suspect = SUSPECT_##end
#define MEANS(signal_) .signal = MEANS_##signal_

/* A cause, a next step and a suspect that several rows share. */
#define WHY_LOSS                                                                                 \
	"Packets are lost or reordered on the path, through congestion or a bad link.",          \
		"Look for discards and CRC errors on both hosts and the switches between them.", \
		BLAME(PEER)
#define WHY_TIMEOUT                                                                              \
	"A packet or its acknowledgement was lost or held up, or the peer is gone.",             \
		"Check that the peer is alive and the GID routable, then look for discards and " \
		"long pauses on the path.",                                                      \
		BLAME(PEER)
#define WHY_NO_BUFFER                                                                           \
	"An application on this host posts receive buffers more slowly than messages arrive.",  \
		"Give the receiving process a deeper receive queue or more CPU, and check its " \
		"min_rnr_timer.",                                                               \
		BLAME(HOST)
#define WHY_BAD_KEY                                                                                \
	"The requester used a stale or wrong rkey, or went beyond the region's bounds or rights.", \
		"Check how the application shares rkeys, and whether it deregisters memory still " \
		"in use."
#define WHY_BAD_REQUEST                                                                           \
	"The peer's QP does not allow the operation, or the message exceeds its receive buffer.", \
		"Compare both ends' MTU, message sizes, QP access flags and limits on "           \
		"outstanding reads."
#define WHY_TOO_LONG                                                                        \
	"The two ends use different MTUs, or a message is larger than its receive buffer.", \
		"Compare the MTU, and the message and buffer sizes, that the two ends use."
#define WHY_BAD_LOCAL_KEY                                                                   \
	"The application posted a buffer with a wrong lkey, or outside its memory region.", \
		"Look for a local protection error in the application's log.", BLAME(HOST)
#define WHY_FAILED_WORK \
	NULL, "Find the status of the first failed completion in the application's log."
#define WHY_FLUSH                                                                                \
	"A QP was closed or failed with work still posted, as is usual when a connection ends.", \
		"If no job or connection ended then, look for another error counter that grew "  \
		"with it."
#define WHY_INBOUND_CONGESTION                                                                 \
	"Traffic towards this host queues up on the way, often as many senders send at once.", \
		"If throughput is low, look for an overloaded switch port and check its ECN "  \
		"thresholds.",                                                                 \
		BLAME(PEER)
#define WHY_OUTBOUND_CONGESTION                                                                    \
	"Traffic from this host meets congestion on the way to its receivers.",                    \
		"If throughput is low, find the receivers that see ECN marks and check the paths " \
		"to them.",                                                                        \
		BLAME(PEER)
#define WHY_BAD_SIGNAL                                                                           \
	"The signal is poor: a bad or loose cable, a dirty connector or a failing transceiver.", \
		"Reseat, clean or replace the cable and transceivers, and check the switch "     \
		"port's errors.",                                                                \
		BLAME(LINK)
#define WHY_LINK_DOWN                                                                         \
	"A cable or transceiver failed or was pulled, or one end of the link was reset.",     \
		"Read the kernel and switch logs for that time, and replace the cable if it " \
		"repeats.",                                                                   \
		BLAME(LINK)
#define WHY_PAUSED                                                                               \
	"The switch cannot pass this host's traffic on as fast as it arrives.",                  \
		"If the port is paused much of the time, follow the pauses to the slow port or " \
		"receiver.",                                                                     \
		BLAME(PEER)
#define WHY_PAUSING                                                                         \
	"This host takes packets from the adapter more slowly than they arrive.",           \
		"Check the adapter's PCIe width and speed, NUMA placement and the load on " \
		"memory.",                                                                  \
		BLAME(HOST)
#define WHY_STALL                                                                               \
	"The adapter could not hand packets to the host for a long time.",                      \
		"Look in the kernel log for PCIe errors, firmware errors or a host that hung.", \
		BLAME(HOST)
#define WHY_PORT_BUFFER                                                                        \
	"Packets arrived faster than the host took them, and flow control did not stop them.", \
		"Check that PFC covers the RDMA priority on both adapter and switch, and the " \
		"PCIe speed.",                                                                 \
		BLAME(HOST)
#define WHY_CANNOT_SEND                                                                \
	"The link was down, or was blocked for so long that waiting packets expired.", \
		"Check whether the link dropped, and how long the port was paused or waiting."
#define WHY_PARTITION                                                                     \
	"The packet's partition key is usually not one that the port is allowed to use.", \
		"Compare the job's partition key with the subnet manager's partition settings."
#define WHY_RATE_LIMIT                                              \
	"Traffic went over the limit that is set for this device.", \
		"Compare the traffic with the limits of the instance type.", BLAME(HOST)
#define WHY_BAD_SLOT                                                                             \
	"The PCIe signal is poor: a badly seated card, or a faulty riser, retimer or slot.",     \
		"Find the PCIe port in the kernel log's AER lines, then reseat or replace what " \
		"is on it.",                                                                     \
		BLAME(HOST)
#define WHY_MTU                                                               \
	"The two ends, or a switch between them, are set to different MTUs.", \
		"Compare the MTU of both hosts' netdevs and QPs, and of the switch ports."
#define WHY_DROPPED \
	NULL, "See whether the netdev's discards, CRC errors or pause time grew with it."
#define WHY_PROTOCOL                                                     \
	"The peer sent what the protocol does not allow at that point.", \
		"Read the peer's logs, and compare its firmware and driver with this host's."
#define WHY_CONGESTION_CONTROL                                     \
	"Congestion control is at work, as is normal under load.", \
		"If throughput is low, look at the ECN marks and the pause time beside it."
#define WHY_REFUSED                                                              \
	"An application asked for what the adapter or its limits do not allow.", \
		"Read the application's log, and check its limit on locked memory."
#define WHY_READ_LIMIT                                                  \
	"More RDMA reads are posted than the QP may have outstanding.", \
		"If reads are slow, raise max_rd_atomic and max_dest_rd_atomic at both ends."
#define WHY_DOORBELLS                                                 \
	"Work is posted faster than the adapter takes notice of it.", \
		"If the message rate suffers, post several work requests in each call."
#define WHY_MODULE                                                                         \
	"The transceiver or active cable is faulty, or is not cooled enough.",             \
		"Read its state with ethtool -m, check the airflow, and replace it if it " \
		"repeats.",                                                                \
		BLAME(LINK), MEANS(MODULE_FAULT)
#define WHY_CORRECTED                                                                            \
	"Fast links always have some bit errors; a rising rate means a weakening signal.",       \
		"Compare the rate with similar links, and see whether uncorrected errors grow.", \
		BLAME(LINK)
#define WHY_ADAPTER NULL, "Look in the kernel log for firmware, PCIe or IOMMU errors.", BLAME(HOST)

/* Transport events that most adapters count, each under its own name. */
/* On a reliable connection this is flow control: the sender is told, and tries again. */
#define IS_NO_BUFFER \
	"Packets dropped because no receive buffer was posted.", WHY_NO_BUFFER, MEANS(NO_BUFFER)
#define IS_OUT_OF_SEQUENCE \
	"Packets that arrived ahead of the one expected.", WHY_LOSS, MEANS(LOSS_IN)
#define IS_DUPLICATE                                                                             \
	"Requests received again after they had been carried out.",                              \
		"The peer sent again because an acknowledgement was lost or came late.",         \
		"Look at the peer's timeout counters, and for discards on the path back to it.", \
		BLAME(PEER)
#define IS_RNR_RECEIVED                                                                        \
	"Times a peer answered that it had no receive buffer (RNR NAK).",                      \
		"The application on the peer posts receive buffers too slowly.",               \
		"Look at the receiving process on the peer: its receive queue depth, its CPU " \
		"time and its min_rnr_timer.",                                                 \
		BLAME(PEER), MEANS(PEER_NO_BUFFER)
#define IS_RNR_SENT                                                                          \
	"Times a peer was told that no receive buffer was posted (RNR NAK).", WHY_NO_BUFFER, \
		MEANS(NO_BUFFER)
#define IS_SEQUENCE_NAK \
	"Times a peer reported a gap in the packets sent to it.", WHY_LOSS, MEANS(LOSS_OUT)
#define IS_IMPLIED_NAK \
	"Times a later reply showed that an earlier response was missing.", WHY_LOSS, MEANS(LOSS_IN)
#define IS_TIMEOUT "Times the wait for an acknowledgement ran out.", WHY_TIMEOUT, MEANS(TIMEOUT)
#define IS_RETRIES_EXCEEDED                                                                        \
	"Requests that failed after using up their retries.",                                      \
		"The peer died or closed its QP, or the path to it drops everything.",             \
		"Check the peer's process and link first, then the GID, routes and MTU along the " \
		"path.",                                                                           \
		BLAME(PEER), MEANS(CONNECTION_DIED)
#define IS_RNR_EXCEEDED                                                                     \
	"Requests that failed after waiting too often for the peer's receive buffer.",      \
		"The peer posted no receive buffer for as long as the QP was set to wait.", \
		"Check whether the peer's process is stuck, and the QPs' rnr_retry and "    \
		"min_rnr_timer.",                                                           \
		BLAME(PEER), MEANS(CONNECTION_DIED)
#define IS_REMOTE_INVALID                                                         \
	"Requests that a peer refused as invalid.", WHY_BAD_REQUEST, BLAME(HOST), \
		MEANS(CONNECTION_DIED)
#define IS_REMOTE_ACCESS                                                                   \
	"Requests to which a peer denied access to its memory.", WHY_BAD_KEY, BLAME(HOST), \
		MEANS(CONNECTION_DIED)
#define IS_ACCESS_DENIED \
	"Incoming requests that were denied access to memory.", WHY_BAD_KEY, BLAME(PEER)
#define IS_BAD_LENGTH "Incoming messages that failed a length check.", WHY_TOO_LONG, BLAME(PEER)
#define IS_LOCAL_PROTECTION                                                          \
	"Requests whose local buffer failed a protection check.", WHY_BAD_LOCAL_KEY, \
		MEANS(CONNECTION_DIED)
#define IS_ECN_MARKED \
	"Packets received with an ECN congestion mark.", WHY_INBOUND_CONGESTION, MEANS(CONGESTED)
#define IS_CNP_SENT                                                                          \
	"Congestion notifications sent to make a sender slow down.", WHY_INBOUND_CONGESTION, \
		MEANS(CONGESTED)
#define IS_CNP_RECEIVED "Congestion notifications received.", WHY_OUTBOUND_CONGESTION, MEANS(SLOWED)
#define IS_CNP_HANDLED                                                       \
	"Congestion notifications that the adapter obeyed by slowing down.", \
		WHY_OUTBOUND_CONGESTION, MEANS(SLOWED)
#define IS_CNP_IGNORED                                                                         \
	"Congestion notifications that the adapter did not act on.",                           \
		"Congestion control is probably off on this adapter for the priority in use.", \
		"Enable ECN on the adapter for the priority that carries RoCE.", BLAME(HOST),  \
		MEANS(CNP_IGNORED)
#define IS_FAILED_REQUEST \
	"Requests that completed with an error.", WHY_FAILED_WORK, MEANS(FAILED_REQUEST)
#define IS_FLUSHED_REQUEST \
	"Posted requests cancelled because their QP entered the error state.", WHY_FLUSH
#define IS_FLUSHED_RECEIVE \
	"Posted receives cancelled because their QP entered the error state.", WHY_FLUSH
#define IS_LOCAL_OPERATION                                                               \
	"Requests that the local QP could not carry out.", WHY_FAILED_WORK, BLAME(HOST), \
		MEANS(CONNECTION_DIED)
#define IS_LOCAL_QP_ERROR \
	"Incoming requests that met an error in the local QP.", WHY_FAILED_WORK, BLAME(HOST)
#define IS_REMOTE_OPERATION                                                           \
	"Requests that a peer could not finish because of a fault at its end.", NULL, \
		"Look at the peer's error counters and logs.", BLAME(PEER), MEANS(CONNECTION_DIED)
#define IS_INVALID_REFUSED "Incoming requests refused as invalid.", WHY_BAD_REQUEST, BLAME(PEER)
#define IS_BAD_RESPONSE                                                         \
	"Responses that did not fit their request.", WHY_PROTOCOL, BLAME(PEER), \
		MEANS(CONNECTION_DIED)
#define IS_BAD_RECEIVE_BUFFER \
	"Receive buffers that the adapter could not access.", WHY_BAD_LOCAL_KEY
#define IS_RESENT "Packets that were sent again.", WHY_LOSS, MEANS(RESENT)
#define IS_BAD_ICRC                                                                          \
	"RoCE packets received with a wrong end-to-end checksum (ICRC).",                    \
		"Packets were damaged or rewritten somewhere between the two adapters.",     \
		"Look for CRC errors along the path, and for a device that rewrites packet " \
		"headers.",                                                                  \
		BLAME(PEER), MEANS(DAMAGED)

/* Events of an Ethernet port. */
#define IS_PRIORITY_PAUSED                                                          \
	"Time for which this port was told not to send on a priority.", WHY_PAUSED, \
		MEANS(PAUSE_RECEIVED)
#define IS_PRIORITY_PAUSING                                                                 \
	"Time for which this port told the switch not to send on a priority.", WHY_PAUSING, \
		MEANS(PAUSE_SENT)
#define IS_PFC_RECEIVED \
	"Pause frames received for a priority.", WHY_PAUSED, MEANS(PAUSE_FRAMES_RECEIVED)
#define IS_PFC_SENT "Pause frames sent for a priority.", WHY_PAUSING, MEANS(PAUSE_FRAMES_SENT)
#define IS_PAUSE_RECEIVED \
	"Pause frames received for the whole link.", WHY_PAUSED, MEANS(PAUSE_FRAMES_RECEIVED)
#define IS_PAUSE_SENT "Pause frames sent for the whole link.", WHY_PAUSING, MEANS(PAUSE_FRAMES_SENT)
#define IS_LINK_PAUSED \
	"Time for which this port was told not to send at all.", WHY_PAUSED, MEANS(PAUSE_RECEIVED)
#define IS_BAD_FCS "Frames dropped for a wrong Ethernet checksum.", WHY_BAD_SIGNAL, MEANS(DAMAGED)
#define IS_OVERSIZE "Frames dropped for being longer than the MTU.", WHY_MTU, MEANS(BAD_LENGTH)
#define IS_JABBER \
	"Frames that were too long and had a wrong checksum.", WHY_BAD_SIGNAL, MEANS(DAMAGED)
#define IS_FRAGMENT \
	"Frames that were too short and had a wrong checksum.", WHY_BAD_SIGNAL, MEANS(DAMAGED)
#define IS_UNDERSIZE "Frames shorter than Ethernet allows.", WHY_BAD_SIGNAL, MEANS(DAMAGED)
#define IS_BAD_CODING \
	"Frames dropped for a coding error on the wire.", WHY_BAD_SIGNAL, MEANS(DAMAGED)
#define IS_PORT_DISCARD                                                                  \
	"Incoming packets dropped because the port's buffer was full.", WHY_PORT_BUFFER, \
		MEANS(DISCARDS)
#define IS_UNREPAIRED                                                                  \
	"Symbol errors that forward error correction did not repair.", WHY_BAD_SIGNAL, \
		MEANS(SYMBOL_ERRORS)
#define IS_PHYSICAL_LINK_DOWN "Times the physical link went down.", WHY_LINK_DOWN, MEANS(LINK_DOWN)
#define IS_CORRECTED \
	"Bits that forward error correction repaired.", WHY_CORRECTED, MEANS(CORRECTED_BITS)
#define IS_PCIE_STALL(what)                                                                        \
	"Seconds in which the adapter's PCIe " what " stalled over 30% of the time.", WHY_PAUSING, \
		MEANS(PCIE_STALL)

#define BNXT_RE_OBJECTS(name, objects)                                           \
	GAUGE(BNXT_RE, "active_" name, OBJECTS, 32, objects " that exist now."), \
		GAUGE(BNXT_RE, "watermark_" name, OBJECTS, 64,                   \
		      objects " that existed at the busiest moment.")

#define IRDMA_IP(v)                                                                               \
	TOTAL(IRDMA, "ip" v "InOctets", BYTES, 64, 0, RX_BYTES, "Bytes received over IPv" v "."), \
		TOTAL(IRDMA, "ip" v "OutOctets", BYTES, 64, 0, TX_BYTES,                          \
		      "Bytes sent over IPv" v "."),                                               \
		TOTAL(IRDMA, "ip" v "InPkts", PACKETS, 64, 0, RX_PACKETS,                         \
		      "IPv" v " packets received."),                                              \
		TOTAL(IRDMA, "ip" v "OutPkts", PACKETS, 64, 0, TX_PACKETS,                        \
		      "IPv" v " packets sent."),                                                  \
		TRAFFIC(IRDMA, "ip" v "InMcastOctets", BYTES, 64, 0,                              \
			"IPv" v " multicast bytes received."),                                    \
		TRAFFIC(IRDMA, "ip" v "OutMcastOctets", BYTES, 64, 0,                             \
			"IPv" v " multicast bytes sent."),                                        \
		TRAFFIC(IRDMA, "ip" v "InMcastPkts", PACKETS, 64, 0,                              \
			"IPv" v " multicast packets received."),                                  \
		TRAFFIC(IRDMA, "ip" v "OutMcastPkts", PACKETS, 64, 0,                             \
			"IPv" v " multicast packets sent."),                                      \
		TRAFFIC(IRDMA, "ip" v "InReasmRqd", PACKETS, 64, 0,                               \
			"IPv" v " fragments received."),                                          \
		TRAFFIC(IRDMA, "ip" v "OutSegRqd", PACKETS, 64, 0, "IPv" v " fragments sent."),   \
		ERROR(IRDMA, "ip" v "InDiscards", PACKETS, 64, 0,                                 \
		      "Incoming IPv" v " packets discarded.", WHY_DROPPED),                       \
		ERROR(IRDMA, "ip" v "InTruncatedPkts", PACKETS, 64, 0,                            \
		      "IPv" v " packets that arrived cut short.", WHY_DROPPED),                   \
		ERROR(IRDMA, "ip" v "OutNoRoutes", PACKETS, 64, 0,                                \
		      "Outgoing IPv" v " packets dropped for want of a route.", NULL,             \
		      "Check the route and the neighbour entry for the peer.")

const struct counter_info catalogue[] = {
	/* mlx5's queue counters: 32 bits in the firmware, and the driver does not extend them. */
	TRAFFIC(MLX5, "rx_write_requests", EVENTS, 32, 0, "RDMA write requests received."),
	TRAFFIC(MLX5, "rx_read_requests", EVENTS, 32, 0, "RDMA read requests received."),
	TRAFFIC(MLX5, "rx_atomic_requests", EVENTS, 32, 0, "Atomic requests received."),
	TRAFFIC(MLX5, "rx_dct_connect", EVENTS, 32, 0,
		"Connection requests received by dynamically connected (DC) targets."),
	RETRY(MLX5, "out_of_buffer", PACKETS, 32, 0, IS_NO_BUFFER),
	RETRY(MLX5, "out_of_sequence", PACKETS, 32, 0, IS_OUT_OF_SEQUENCE),
	RETRY(MLX5, "duplicate_request", PACKETS, 32, 0, IS_DUPLICATE),
	RETRY(MLX5, "rnr_nak_retry_err", EVENTS, 32, 0, IS_RNR_RECEIVED),
	RETRY(MLX5, "packet_seq_err", EVENTS, 32, 0, IS_SEQUENCE_NAK),
	RETRY(MLX5, "implied_nak_seq_err", EVENTS, 32, 0, IS_IMPLIED_NAK),
	RETRY(MLX5, "local_ack_timeout_err", EVENTS, 32, 0, IS_TIMEOUT),
	ERROR(MLX5, "resp_local_length_error", EVENTS, 32, 0, IS_BAD_LENGTH),
	/* A flush is a completion in error too, and nearly every QP closes with receives posted. */
	ERROR(MLX5, "resp_cqe_error", EVENTS, 32, ROUTINE, "Receives that completed with an error.",
	      "Receives are flushed when a QP closes; anything beyond those is a real failure.",
	      "If it outgrows resp_cqe_flush_error, find the failed completion in the "
	      "application's log.",
	      .flushes = "resp_cqe_flush_error"),
	ERROR(MLX5, "req_cqe_error", EVENTS, 32, 0, IS_FAILED_REQUEST,
	      .flushes = "req_cqe_flush_error"),
	ERROR(MLX5, "req_remote_invalid_request", EVENTS, 32, 0, IS_REMOTE_INVALID),
	ERROR(MLX5, "req_remote_access_errors", EVENTS, 32, 0, IS_REMOTE_ACCESS),
	ERROR(MLX5, "resp_remote_access_errors", EVENTS, 32, 0, IS_ACCESS_DENIED),
	ERROR(MLX5, "resp_cqe_flush_error", EVENTS, 32, FLUSHES, IS_FLUSHED_RECEIVE),
	ERROR(MLX5, "req_cqe_flush_error", EVENTS, 32, FLUSHES, IS_FLUSHED_REQUEST),
	ERROR(MLX5, "req_transport_retries_exceeded", EVENTS, 32, 0, IS_RETRIES_EXCEEDED),
	ERROR(MLX5, "req_rnr_retries_exceeded", EVENTS, 32, 0, IS_RNR_EXCEEDED),
	RETRY(MLX5, "roce_adp_retrans", EVENTS, 32, ROUTINE,
	      "Times the adapter's adaptive timer made it send RoCE packets again.",
	      "An acknowledgement took longer than usual, through loss or queueing.",
	      "If it grows fast, look for discards and long pauses on the path.", BLAME(PEER),
	      MEANS(RESENT)),
	RETRY(MLX5, "roce_adp_retrans_to", EVENTS, 32, 0,
	      "Times adaptive retransmission ended in a timeout.", WHY_TIMEOUT),
	CONGESTION(MLX5, "roce_slow_restart", EVENTS, 32, ROUTINE,
		   "Times RoCE traffic resumed at a reduced rate (slow restart).",
		   WHY_CONGESTION_CONTROL),
	CONGESTION(MLX5, "roce_slow_restart_cnps", EVENTS, 32, ROUTINE,
		   "Congestion notifications that slow restart generated.", WHY_CONGESTION_CONTROL),
	CONGESTION(MLX5, "roce_slow_restart_trans", EVENTS, 32, ROUTINE,
		   "Times the adapter entered the slow restart state.", WHY_CONGESTION_CONTROL),

	/* Separate firmware commands read these, and a QP counter's query skips them. */
	CONGESTION(MLX5, "rp_cnp_ignored", PACKETS, 64, PORT_ONLY, IS_CNP_IGNORED),
	CONGESTION(MLX5, "rp_cnp_handled", PACKETS, 64, PORT_ONLY | ROUTINE, IS_CNP_HANDLED),
	CONGESTION(MLX5, "np_ecn_marked_roce_packets", PACKETS, 64, PORT_ONLY | ROUTINE,
		   IS_ECN_MARKED),
	CONGESTION(MLX5, "np_cnp_sent", PACKETS, 64, PORT_ONLY | ROUTINE, IS_CNP_SENT),
	ERROR(MLX5, "rx_icrc_encapsulated", PACKETS, 64, PORT_ONLY, IS_BAD_ICRC),

	/* devlink's health reporters "fw" and "fw_fatal". */
	ERROR(MLX5, "firmware_errors", EVENTS, 64, 0,
	      "Times the firmware reported an error or missed its heartbeat.", WHY_ADAPTER,
	      MEANS(FIRMWARE_ERROR)),
	ERROR(MLX5, "firmware_resets", EVENTS, 64, 0,
	      "Times the adapter failed and had to be reset, which ends all of its QPs.",
	      WHY_ADAPTER, MEANS(DEVICE_FAULT)),

	/* Flow counters. From Linux 6.15 a QP counter can have them too. */
	CONGESTION(MLX5, "cc_rx_ce_pkts", PACKETS, 64, OPTIONAL | ROUTINE, IS_ECN_MARKED),
	CONGESTION(MLX5, "cc_rx_cnp_pkts", PACKETS, 64, OPTIONAL | ROUTINE, IS_CNP_RECEIVED),
	CONGESTION(MLX5, "cc_tx_cnp_pkts", PACKETS, 64, OPTIONAL | ROUTINE, IS_CNP_SENT),
	TOTAL(MLX5, "rdma_tx_packets", PACKETS, 64, OPTIONAL, TX_PACKETS, "RDMA packets sent."),
	TOTAL(MLX5, "rdma_tx_bytes", BYTES, 64, OPTIONAL, TX_BYTES, "RDMA bytes sent."),
	TOTAL(MLX5, "rdma_rx_packets", PACKETS, 64, OPTIONAL, RX_PACKETS, "RDMA packets received."),
	TOTAL(MLX5, "rdma_rx_bytes", BYTES, 64, OPTIONAL, RX_BYTES, "RDMA bytes received."),

	/* Per on-demand-paging MR. They count pages, not the faults that each bring in several. */
	RESOURCE(MLX5, "page_faults", EVENTS, 64, 0,
		 "Pages mapped on demand while the adapter waited for them.",
		 "Memory was used for the first time, or again after an invalidation.",
		 "If it keeps growing, prefetch with ibv_advise_mr or register the memory pinned."),
	RESOURCE(MLX5, "page_invalidations", EVENTS, 64, 0,
		 "Pages that the kernel took away from the adapter.",
		 "The memory was unmapped, moved or swapped out.",
		 "Check for memory pressure, NUMA balancing and buffers that are freed and "
		 "allocated again."),
	RESOURCE(MLX5, "page_prefetch", EVENTS, 64, 0,
		 "Pages mapped ahead of use at the application's request."),

	TOTAL(EFA, "tx_bytes", BYTES, 64, 0, TX_BYTES, "Bytes sent."),
	TOTAL(EFA, "tx_pkts", PACKETS, 64, 0, TX_PACKETS, "Packets sent."),
	TOTAL(EFA, "rx_bytes", BYTES, 64, 0, RX_BYTES, "Bytes received."),
	TOTAL(EFA, "rx_pkts", PACKETS, 64, 0, RX_PACKETS, "Packets received."),
	ERROR(EFA, "rx_drops", PACKETS, 64, 0,
	      "Packets that the adapter received and then dropped.", WHY_DROPPED, MEANS(DISCARDS)),
	TRAFFIC(EFA, "send_bytes", BYTES, 64, 0, "Bytes sent by send operations."),
	TRAFFIC(EFA, "send_wrs", EVENTS, 64, 0, "Send operations carried out."),
	TRAFFIC(EFA, "recv_bytes", BYTES, 64, 0, "Bytes placed in receive buffers."),
	TRAFFIC(EFA, "recv_wrs", EVENTS, 64, 0, "Receive operations completed."),
	TRAFFIC(EFA, "rdma_read_wrs", EVENTS, 64, 0, "RDMA reads completed."),
	TRAFFIC(EFA, "rdma_read_bytes", BYTES, 64, 0, "Bytes fetched from peers by RDMA reads."),
	ERROR(EFA, "rdma_read_wr_err", EVENTS, 64, 0, "RDMA reads that failed at either end.",
	      WHY_FAILED_WORK, MEANS(FAILED_REQUEST)),
	TRAFFIC(EFA, "rdma_read_resp_bytes", BYTES, 64, 0,
		"Bytes sent in answer to peers' RDMA reads."),
	TRAFFIC(EFA, "rdma_write_wrs", EVENTS, 64, 0, "RDMA writes completed."),
	TRAFFIC(EFA, "rdma_write_bytes", BYTES, 64, 0, "Bytes sent to peers by RDMA writes."),
	ERROR(EFA, "rdma_write_wr_err", EVENTS, 64, 0, "RDMA writes that failed at either end.",
	      WHY_FAILED_WORK, MEANS(FAILED_REQUEST)),
	TRAFFIC(EFA, "rdma_write_recv_bytes", BYTES, 64, 0,
		"Bytes received from peers' RDMA writes."),
	/* SRD is built for a lossy network, so some retransmission is normal. */
	RETRY(EFA, "retrans_bytes", BYTES, 64, ROUTINE, "Bytes that the SRD transport sent again.",
	      "Packets were lost or delayed in the network.",
	      "Compare it with tx_bytes, and see whether retrans_timeout_events grows too.",
	      BLAME(PEER)),
	RETRY(EFA, "retrans_pkts", PACKETS, 64, ROUTINE,
	      "Packets that the SRD transport sent again.",
	      "Packets were lost or delayed in the network.",
	      "Compare it with tx_pkts, and see whether retrans_timeout_events grows too.",
	      BLAME(PEER), MEANS(RESENT)),
	RETRY(EFA, "retrans_timeout_events", EVENTS, 64, 0,
	      "Times SRD moved to another network path after a timeout.",
	      "A path or a peer stopped delivering packets.",
	      "See whether it grows on one instance or on all, and whether a peer is "
	      "unresponsive.",
	      BLAME(PEER), MEANS(LOSS_OUT)),
	ERROR(EFA, "unresponsive_remote_events", EVENTS, 64, 0, "Times a peer stopped answering.",
	      "The peer is down or cannot be reached.",
	      "Check the job's other instances, and that the security group allows all traffic "
	      "within itself.",
	      BLAME(PEER), MEANS(TIMEOUT)),
	ERROR(EFA, "impaired_remote_conn_events", EVENTS, 64, 0,
	      "Times a connection was judged impaired and had its rate limited.", NULL,
	      "Compare the job's instances to find one that the affected connections have in "
	      "common.",
	      BLAME(PEER)),
	/* Of the whole device. A refused request is the application's fault, not the link's. */
	RESOURCE(EFA, "submitted_cmds", EVENTS, 64, 0,
		 "Commands that the driver gave the adapter."),
	RESOURCE(EFA, "completed_cmds", EVENTS, 64, 0, "Commands that the adapter completed."),
	RESOURCE(EFA, "keep_alive_rcvd", EVENTS, 64, 0,
		 "Signs of life that the adapter sent the driver."),
	ERROR(EFA, "no_completion_cmds", EVENTS, 64, 0, "Commands that the adapter never answered.",
	      WHY_ADAPTER, MEANS(DEVICE_FAULT)),
	ERROR(EFA, "cmds_err", EVENTS, 64, ROUTINE, "Commands that the adapter refused.",
	      WHY_REFUSED, BLAME(HOST)),
	ERROR(EFA, "alloc_pd_err", EVENTS, 64, ROUTINE, "Failures to allocate a protection domain.",
	      WHY_REFUSED, BLAME(HOST)),
	ERROR(EFA, "alloc_ucontext_err", EVENTS, 64, ROUTINE, "Failures to open the device.",
	      WHY_REFUSED, BLAME(HOST)),
	ERROR(EFA, "create_qp_err", EVENTS, 64, ROUTINE, "Failures to create a QP.", WHY_REFUSED,
	      BLAME(HOST)),
	ERROR(EFA, "create_cq_err", EVENTS, 64, ROUTINE, "Failures to create a completion queue.",
	      WHY_REFUSED, BLAME(HOST)),
	ERROR(EFA, "create_ah_err", EVENTS, 64, ROUTINE, "Failures to create an address handle.",
	      WHY_REFUSED, BLAME(HOST)),
	ERROR(EFA, "reg_mr_err", EVENTS, 64, ROUTINE, "Failures to register memory.", WHY_REFUSED,
	      BLAME(HOST)),
	ERROR(EFA, "mmap_err", EVENTS, 64, ROUTINE,
	      "Failures to map the adapter's memory into a process.", WHY_REFUSED, BLAME(HOST)),

	/* irdma adds its narrow hardware counters up in software. */
	IRDMA_IP("4"),
	IRDMA_IP("6"),
	ERROR(IRDMA, "rxVlanErrors", PACKETS, 64, 0, "Packets received with a wrong VLAN tag.",
	      NULL, "Compare the VLAN settings of this host, the switch port and the peer."),
	TRAFFIC(IRDMA, "RxUDP", PACKETS, 64, 0, "UDP packets received, which carry RoCEv2."),
	TRAFFIC(IRDMA, "TxUDP", PACKETS, 64, 0, "UDP packets sent, which carry RoCEv2."),
	CONGESTION(IRDMA, "cnpHandled", PACKETS, 64, ROUTINE, IS_CNP_HANDLED),
	CONGESTION(IRDMA, "cnpIgnored", PACKETS, 64, 0, IS_CNP_IGNORED),
	CONGESTION(IRDMA, "cnpSent", PACKETS, 64, ROUTINE, IS_CNP_SENT),
	CONGESTION(IRDMA, "RxECNMrkd", PACKETS, 64, ROUTINE, IS_ECN_MARKED),
	/* The driver dropped these prefixes when it gained the third generation of devices. */
	RENAMED(TRAFFIC, IRDMA, "tcpInSegs", "InSegs", PACKETS, 64, 0,
		"Transport segments received."),
	RENAMED(TRAFFIC, IRDMA, "tcpOutSegs", "OutSegs", PACKETS, 64, 0,
		"Transport segments sent."),
	RENAMED(RETRY, IRDMA, "tcpRetransSegs", "RetransSegs", PACKETS, 64, 0,
		"Transport segments sent again.", WHY_LOSS),
	RENAMED(ERROR, IRDMA, "tcpInOptErrors", "InOptErrors", PACKETS, 64, 0,
		"Segments received with unusable TCP options.", WHY_PROTOCOL),
	RENAMED(ERROR, IRDMA, "tcpInProtoErrors", "InProtoErrors", PACKETS, 64, 0,
		"Segments received that broke the transport protocol.", WHY_PROTOCOL),
	RENAMED(TRAFFIC, IRDMA, "iwInRdmaReads", "InRdmaReads", EVENTS, 64, 0,
		"RDMA read requests received."),
	RENAMED(TRAFFIC, IRDMA, "iwInRdmaSends", "InRdmaSends", EVENTS, 64, 0,
		"Send requests received."),
	RENAMED(TRAFFIC, IRDMA, "iwInRdmaWrites", "InRdmaWrites", EVENTS, 64, 0,
		"RDMA write requests received."),
	RENAMED(TRAFFIC, IRDMA, "iwOutRdmaReads", "OutRdmaReads", EVENTS, 64, 0,
		"RDMA read requests sent."),
	RENAMED(TRAFFIC, IRDMA, "iwOutRdmaSends", "OutRdmaSends", EVENTS, 64, 0,
		"Send requests sent."),
	RENAMED(TRAFFIC, IRDMA, "iwOutRdmaWrites", "OutRdmaWrites", EVENTS, 64, 0,
		"RDMA write requests sent."),
	RENAMED(RESOURCE, IRDMA, "iwRdmaBnd", "RdmaBnd", EVENTS, 64, 0,
		"Memory window binds carried out."),
	RENAMED(RESOURCE, IRDMA, "iwRdmaInv", "RdmaInv", EVENTS, 64, 0,
		"Memory key invalidations carried out."),
	RETRY(IRDMA, "RNR sent", EVENTS, 64, 0, IS_RNR_SENT),
	RETRY(IRDMA, "RNR received", EVENTS, 64, 0, IS_RNR_RECEIVED),
	CONGESTION(IRDMA, "ord limit count", EVENTS, 64, ROUTINE,
		   "Times a QP reached its limit of outstanding outbound reads.", WHY_READ_LIMIT),
	CONGESTION(IRDMA, "ird limit count", EVENTS, 64, ROUTINE,
		   "Times a QP reached its limit of outstanding inbound reads.", WHY_READ_LIMIT),
	RENAMED(TRAFFIC, IRDMA, "Rx ATS", "Rx atomics", EVENTS, 64, 0, "Atomic requests received."),
	RENAMED(TRAFFIC, IRDMA, "Tx ATS", "Tx atomics", EVENTS, 64, 0, "Atomic requests sent."),
	RETRY(IRDMA, "Nak Sequence Error", EVENTS, 64, 0,
	      "Negative acknowledgements of a gap in the packet sequence.", WHY_LOSS,
	      MEANS(LOSS_OUT)),
	RETRY(IRDMA, "Nak Sequence Error Implied", EVENTS, 64, 0, IS_IMPLIED_NAK),
	RETRY(IRDMA, "RTO", EVENTS, 64, 0, IS_TIMEOUT),
	RETRY(IRDMA, "Rcvd Out of order packets", PACKETS, 64, 0, IS_OUT_OF_SEQUENCE),
	ERROR(IRDMA, "CRC errors", PACKETS, 64, 0, IS_BAD_ICRC),

	/* Later versions of bnxt_re give many counters the name that mlx5 uses, at 64 bits. */
	BNXT_RE_OBJECTS("pds", "Protection domains"),
	BNXT_RE_OBJECTS("ahs", "Address handles"),
	BNXT_RE_OBJECTS("qps", "QPs"),
	BNXT_RE_OBJECTS("rc_qps", "RC QPs"),
	BNXT_RE_OBJECTS("ud_qps", "UD QPs"),
	BNXT_RE_OBJECTS("srqs", "Shared receive queues"),
	BNXT_RE_OBJECTS("cqs", "Completion queues"),
	BNXT_RE_OBJECTS("mrs", "Memory regions"),
	BNXT_RE_OBJECTS("mws", "Memory windows"),
	RESOURCE(BNXT_RE, "resize_cq_cnt", EVENTS, 32, 0, "Times a completion queue was resized."),
	TOTAL(BNXT_RE, "rx_pkts", PACKETS, 64, 0, RX_PACKETS, "Packets received."),
	TOTAL(BNXT_RE, "rx_bytes", BYTES, 64, 0, RX_BYTES, "Bytes received."),
	TOTAL(BNXT_RE, "tx_pkts", PACKETS, 64, 0, TX_PACKETS, "Packets sent."),
	TOTAL(BNXT_RE, "tx_bytes", BYTES, 64, 0, TX_BYTES, "Bytes sent."),
	RETRY(BNXT_RE, "recoverable_errors", EVENTS, 64, 0,
	      "Errors that the firmware overcame without ending the connection.", WHY_DROPPED),
	ERROR(BNXT_RE, "tx_roce_errors", PACKETS, 64, 0, "Outgoing RoCE packets that met an error.",
	      WHY_DROPPED),
	ERROR(BNXT_RE, "tx_roce_discards", PACKETS, 64, 0, "Outgoing RoCE packets discarded.",
	      WHY_DROPPED, MEANS(DISCARDS)),
	ERROR(BNXT_RE, "rx_roce_errors", PACKETS, 64, 0, "Incoming RoCE packets that had an error.",
	      WHY_DROPPED),
	ERROR(BNXT_RE, "rx_roce_discards", PACKETS, 64, 0, "Incoming RoCE packets discarded.",
	      WHY_DROPPED, MEANS(DISCARDS)),
	RENAMED(RETRY, BNXT_RE, "to_retransmits", "local_ack_timeout_err", EVENTS, 64, 0,
		IS_TIMEOUT),
	RENAMED(RETRY, BNXT_RE, "seq_err_naks_rcvd", "packet_seq_err", EVENTS, 64, 0,
		IS_SEQUENCE_NAK),
	ERROR(BNXT_RE, "max_retry_exceeded", EVENTS, 64, 0, IS_RETRIES_EXCEEDED),
	RENAMED(RETRY, BNXT_RE, "rnr_naks_rcvd", "rnr_nak_retry_err", EVENTS, 64, 0,
		IS_RNR_RECEIVED),
	RENAMED(RETRY, BNXT_RE, "missing_resp", "implied_nak_seq_err", EVENTS, 64, 0,
		IS_IMPLIED_NAK),
	ERROR(BNXT_RE, "unrecoverable_err", EVENTS, 64, 0,
	      "Errors that the adapter could not overcome.", WHY_ADAPTER, MEANS(DEVICE_FAULT)),
	ERROR(BNXT_RE, "bad_resp_err", EVENTS, 64, 0, IS_BAD_RESPONSE),
	ERROR(BNXT_RE, "local_qp_op_err", EVENTS, 64, 0, IS_LOCAL_OPERATION),
	ERROR(BNXT_RE, "local_protection_err", EVENTS, 64, 0, IS_LOCAL_PROTECTION),
	ERROR(BNXT_RE, "mem_mgmt_op_err", EVENTS, 64, 0,
	      "Memory binds, fast registrations and invalidations that were refused.",
	      WHY_FAILED_WORK, BLAME(HOST)),
	RENAMED(ERROR, BNXT_RE, "remote_invalid_req_err", "req_remote_invalid_request", EVENTS, 64,
		0, IS_REMOTE_INVALID),
	RENAMED(ERROR, BNXT_RE, "remote_access_err", "req_remote_access_errors", EVENTS, 64, 0,
		IS_REMOTE_ACCESS),
	ERROR(BNXT_RE, "remote_op_err", EVENTS, 64, 0, IS_REMOTE_OPERATION),
	RENAMED(RETRY, BNXT_RE, "dup_req", "duplicate_request", PACKETS, 64, 0, IS_DUPLICATE),
	ERROR(BNXT_RE, "res_exceed_max", EVENTS, 64, 0,
	      "Incoming messages longer than the adapter supports.", WHY_PROTOCOL, BLAME(PEER)),
	RENAMED(ERROR, BNXT_RE, "res_length_mismatch", "resp_local_length_error", EVENTS, 64, 0,
		"Incoming RDMA writes that carried another length than they announced.",
		WHY_PROTOCOL),
	ERROR(BNXT_RE, "res_exceeds_wqe", EVENTS, 64, 0,
	      "Incoming sends that did not fit their receive buffer.", WHY_TOO_LONG, BLAME(PEER)),
	ERROR(BNXT_RE, "res_opcode_err", EVENTS, 64, 0,
	      "Incoming packets whose opcode could not follow the one before.", WHY_PROTOCOL,
	      BLAME(PEER)),
	/* rx and tx give the direction of the data: a peer's read makes this adapter transmit. */
	ERROR(BNXT_RE, "res_rx_invalid_rkey", EVENTS, 64, 0,
	      "Incoming requests with an unknown rkey.", WHY_BAD_KEY, BLAME(PEER)),
	ERROR(BNXT_RE, "res_rx_domain_err", EVENTS, 64, 0,
	      "Incoming requests with an rkey of another protection domain.", WHY_BAD_KEY,
	      BLAME(PEER)),
	ERROR(BNXT_RE, "res_rx_no_perm", EVENTS, 64, 0,
	      "Incoming RDMA writes to memory that does not allow them.", WHY_BAD_KEY, BLAME(PEER)),
	ERROR(BNXT_RE, "res_rx_range_err", EVENTS, 64, 0,
	      "Incoming RDMA writes that reached outside their memory region.", WHY_BAD_KEY,
	      BLAME(PEER)),
	ERROR(BNXT_RE, "res_tx_invalid_rkey", EVENTS, 64, 0,
	      "Incoming RDMA reads with an unknown rkey.", WHY_BAD_KEY, BLAME(PEER)),
	ERROR(BNXT_RE, "res_tx_domain_err", EVENTS, 64, 0,
	      "Incoming RDMA reads with an rkey of another protection domain.", WHY_BAD_KEY,
	      BLAME(PEER)),
	ERROR(BNXT_RE, "res_tx_no_perm", EVENTS, 64, 0,
	      "Incoming RDMA reads of memory that does not allow them.", WHY_BAD_KEY, BLAME(PEER)),
	ERROR(BNXT_RE, "res_tx_range_err", EVENTS, 64, 0,
	      "Incoming RDMA reads that reached outside their memory region.", WHY_BAD_KEY,
	      BLAME(PEER)),
	ERROR(BNXT_RE, "res_irrq_oflow", EVENTS, 64, 0,
	      "Times a peer had too many reads and atomics outstanding.",
	      "The two QPs were set up with limits that disagree.",
	      "Keep the peer's max_rd_atomic within this QP's max_dest_rd_atomic.", BLAME(PEER)),
	ERROR(BNXT_RE, "res_unsup_opcode", EVENTS, 64, 0,
	      "Incoming requests of a kind that the QP does not support.", WHY_PROTOCOL,
	      BLAME(PEER)),
	ERROR(BNXT_RE, "res_unaligned_atomic", EVENTS, 64, 0,
	      "Incoming atomic requests for a misaligned address.",
	      "The peer's application used an address that is not a multiple of 8.",
	      "Align the address in the peer's application.", BLAME(PEER)),
	ERROR(BNXT_RE, "res_rem_inv_err", EVENTS, 64, 0,
	      "Incoming sends that named an rkey which could not be invalidated.", WHY_BAD_KEY,
	      BLAME(PEER)),
	ERROR(BNXT_RE, "res_mem_err", EVENTS, 64, 0, IS_BAD_RECEIVE_BUFFER),
	ERROR(BNXT_RE, "res_srq_err", EVENTS, 64, 0,
	      "QPs that failed because their shared receive queue had failed.", WHY_FAILED_WORK,
	      BLAME(HOST)),
	ERROR(BNXT_RE, "res_cmp_err", EVENTS, 64, 0,
	      "Completions that found their queue full or unusable.",
	      "The completion queue is too small, or is polled too rarely.",
	      "Size the completion queue for all the work that its QPs can have posted.",
	      BLAME(HOST)),
	ERROR(BNXT_RE, "res_invalid_dup_rkey", EVENTS, 64, 0,
	      "Repeated RDMA reads whose rkey was not valid.", WHY_BAD_KEY, BLAME(PEER)),
	ERROR(BNXT_RE, "res_wqe_format_err", EVENTS, 64, 0,
	      "Malformed entries found in a receive queue.", WHY_FAILED_WORK, BLAME(HOST)),
	ERROR(BNXT_RE, "res_cq_load_err", EVENTS, 64, 0,
	      "Failures to load the state of a completion queue.", WHY_ADAPTER),
	ERROR(BNXT_RE, "res_srq_load_err", EVENTS, 64, 0,
	      "Failures to load the state of a shared receive queue.", WHY_ADAPTER),
	ERROR(BNXT_RE, "res_tx_pci_err", EVENTS, 64, 0, "PCIe errors while sending a response.",
	      WHY_ADAPTER),
	ERROR(BNXT_RE, "res_rx_pci_err", EVENTS, 64, 0, "PCIe errors while receiving a request.",
	      WHY_ADAPTER),
	RENAMED(RETRY, BNXT_RE, "oos_drop_count", "out_of_sequence", PACKETS, 64, 0,
		IS_OUT_OF_SEQUENCE),
	TRAFFIC(BNXT_RE, "tx_atomic_req", EVENTS, 64, 0, "Atomic requests sent."),
	TRAFFIC(BNXT_RE, "tx_read_req", EVENTS, 64, 0, "RDMA read requests sent."),
	TRAFFIC(BNXT_RE, "tx_read_resp", EVENTS, 64, 0, "RDMA read responses sent."),
	TRAFFIC(BNXT_RE, "tx_write_req", EVENTS, 64, 0, "RDMA write requests sent."),
	TRAFFIC(BNXT_RE, "tx_send_req", EVENTS, 64, 0, "Send requests sent."),
	TRAFFIC(BNXT_RE, "tx_roce_only_pkts", PACKETS, 64, 0, "RoCE packets sent."),
	TRAFFIC(BNXT_RE, "tx_roce_only_bytes", BYTES, 64, 0, "RoCE bytes sent."),
	RENAMED(TRAFFIC, BNXT_RE, "rx_atomic_req", "rx_atomic_requests", EVENTS, 64, 0,
		"Atomic requests received."),
	RENAMED(TRAFFIC, BNXT_RE, "rx_read_req", "rx_read_requests", EVENTS, 64, 0,
		"RDMA read requests received."),
	TRAFFIC(BNXT_RE, "rx_read_resp", EVENTS, 64, 0, "RDMA read responses received."),
	RENAMED(TRAFFIC, BNXT_RE, "rx_write_req", "rx_write_requests", EVENTS, 64, 0,
		"RDMA write requests received."),
	TRAFFIC(BNXT_RE, "rx_send_req", EVENTS, 64, 0, "Send requests received."),
	TRAFFIC(BNXT_RE, "rx_roce_only_pkts", PACKETS, 64, 0, "RoCE packets received."),
	TRAFFIC(BNXT_RE, "rx_roce_only_bytes", BYTES, 64, 0, "RoCE bytes received."),
	TRAFFIC(BNXT_RE, "rx_roce_good_pkts", PACKETS, 64, 0,
		"RoCE packets received without error."),
	TRAFFIC(BNXT_RE, "rx_roce_good_bytes", BYTES, 64, 0, "RoCE bytes received without error."),
	RENAMED(RETRY, BNXT_RE, "rx_out_of_buffer", "out_of_buffer", PACKETS, 64, 0, IS_NO_BUFFER),
	RENAMED(CONGESTION, BNXT_RE, "tx_cnp_pkts", "np_cnp_pkts", PACKETS, 64, ROUTINE,
		IS_CNP_SENT),
	RENAMED(CONGESTION, BNXT_RE, "rx_cnp_pkts", "rp_cnp_handled", PACKETS, 64, ROUTINE,
		IS_CNP_RECEIVED),
	RENAMED(CONGESTION, BNXT_RE, "rx_ecn_marked_pkts", "np_ecn_marked_roce_packets", PACKETS,
		64, ROUTINE, IS_ECN_MARKED),
	CONGESTION(BNXT_RE, "pacing_reschedule", EVENTS, 64, ROUTINE,
		   "Times doorbell pacing had to go on for another round.", WHY_DOORBELLS,
		   BLAME(HOST)),
	CONGESTION(BNXT_RE, "pacing_complete", EVENTS, 64, ROUTINE, "Times doorbell pacing ended.",
		   WHY_DOORBELLS, BLAME(HOST)),
	CONGESTION(BNXT_RE, "pacing_alerts", EVENTS, 64, ROUTINE,
		   "Times an application reported that the doorbell queue was filling up.",
		   WHY_DOORBELLS, BLAME(HOST)),
	GAUGE(BNXT_RE, "db_fifo_register", NONE, 32, "Raw value of the doorbell queue's register."),
	/* The driver sums these from counters above. Unlike mlx5's, they hold no flushes. */
	ERROR(BNXT_RE, "req_cqe_error", EVENTS, 64, 0, IS_FAILED_REQUEST),
	ERROR(BNXT_RE, "resp_cqe_error", EVENTS, 64, 0,
	      "Receives whose completion could not be delivered.", NULL,
	      "See whether res_cmp_err or res_cq_load_err grew.", BLAME(HOST)),
	ERROR(BNXT_RE, "resp_remote_access_errors", EVENTS, 64, 0, IS_ACCESS_DENIED),

	TOTAL(RXE, "sent_pkts", PACKETS, 64, 0, TX_PACKETS, "Packets sent."),
	TOTAL(RXE, "rcvd_pkts", PACKETS, 64, 0, RX_PACKETS, "Packets received."),
	RETRY(RXE, "duplicate_request", PACKETS, 64, 0, IS_DUPLICATE),
	RETRY(RXE, "out_of_seq_request", EVENTS, 64, 0,
	      "Gaps found in the sequence of incoming requests.", WHY_LOSS, MEANS(LOSS_IN)),
	RETRY(RXE, "rcvd_rnr_err", EVENTS, 64, 0, IS_RNR_RECEIVED),
	RETRY(RXE, "send_rnr_err", EVENTS, 64, 0, IS_RNR_SENT),
	RETRY(RXE, "rcvd_seq_err", EVENTS, 64, 0, IS_SEQUENCE_NAK),
	/* Despite its name, it grows with every response. */
	TRAFFIC(RXE, "ack_deferred", PACKETS, 64, 0,
		"Acknowledgements and responses queued for the sending task."),
	ERROR(RXE, "retry_exceeded_err", EVENTS, 64, 0, IS_RETRIES_EXCEEDED),
	ERROR(RXE, "retry_rnr_exceeded_err", EVENTS, 64, 0, IS_RNR_EXCEEDED),
	RETRY(RXE, "completer_retry_err", EVENTS, 64, 0,
	      "Times a QP went back to send unacknowledged requests again.", WHY_TIMEOUT,
	      MEANS(TIMEOUT)),
	ERROR(RXE, "send_err", PACKETS, 64, 0, "Packets that the network stack would not send.",
	      NULL,
	      "Check the netdev's state and queue drops, the route to the peer and the firewall.",
	      BLAME(HOST)),
	ERROR(RXE, "link_downed", EVENTS, 64, 0, "Times the link went down.",
	      "The netdev underneath lost its carrier or was taken down.",
	      "Read the kernel log for that netdev.", BLAME(LINK), MEANS(LINK_DOWN)),
	TRAFFIC(RXE, "rdma_sends", EVENTS, 64, 0, "Send operations completed."),
	TRAFFIC(RXE, "rdma_recvs", EVENTS, 64, 0, "Receive operations completed."),
	TOTAL(RXE, "sent_bytes", BYTES, 64, 0, TX_BYTES, "Bytes sent."),
	TOTAL(RXE, "rcvd_bytes", BYTES, 64, 0, RX_BYTES, "Bytes received."),

	/* hns also counts internal events that nothing documents. Those are left out. */
	TRAFFIC(HNS, "rx_rc_pkt", PACKETS, 64, 0, "RC packets received."),
	TRAFFIC(HNS, "rx_uc_pkt", PACKETS, 64, 0, "UC packets received."),
	TRAFFIC(HNS, "rx_ud_pkt", PACKETS, 64, 0, "UD packets received."),
	TRAFFIC(HNS, "rx_xrc_pkt", PACKETS, 64, 0, "XRC packets received."),
	TOTAL(HNS, "rx_pkt", PACKETS, 64, 0, RX_PACKETS, "Packets received."),
	ERROR(HNS, "rx_err_pkt", PACKETS, 64, 0, "Incoming packets that had an error.",
	      WHY_DROPPED),
	CONGESTION(HNS, "rx_cnp_pkt", PACKETS, 64, ROUTINE, IS_CNP_RECEIVED),
	TRAFFIC(HNS, "tx_rc_pkt", PACKETS, 64, 0, "RC packets sent."),
	TRAFFIC(HNS, "tx_uc_pkt", PACKETS, 64, 0, "UC packets sent."),
	TRAFFIC(HNS, "tx_ud_pkt", PACKETS, 64, 0, "UD packets sent."),
	TRAFFIC(HNS, "tx_xrc_pkt", PACKETS, 64, 0, "XRC packets sent."),
	TOTAL(HNS, "tx_pkt", PACKETS, 64, 0, TX_PACKETS, "Packets sent."),
	ERROR(HNS, "tx_err_pkt", PACKETS, 64, 0, "Outgoing packets that met an error.",
	      WHY_DROPPED),
	CONGESTION(HNS, "tx_cnp_pkt", PACKETS, 64, ROUTINE, IS_CNP_SENT),

	TRAFFIC(ERDMA, "tx_reqs_cnt", EVENTS, 64, 0, "Requests sent."),
	TOTAL(ERDMA, "tx_packets_cnt", PACKETS, 64, 0, TX_PACKETS, "Packets sent."),
	TOTAL(ERDMA, "tx_bytes_cnt", BYTES, 64, 0, TX_BYTES, "Bytes sent."),
	ERROR(ERDMA, "tx_disable_drop_cnt", PACKETS, 64, 0,
	      "Outgoing packets dropped other than by a rate limit.", WHY_DROPPED),
	CONGESTION(ERDMA, "tx_bps_limit_drop_cnt", PACKETS, 64, 0,
		   "Outgoing packets dropped by the bandwidth limit.", WHY_RATE_LIMIT),
	CONGESTION(ERDMA, "tx_pps_limit_drop_cnt", PACKETS, 64, 0,
		   "Outgoing packets dropped by the packet rate limit.", WHY_RATE_LIMIT),
	TOTAL(ERDMA, "rx_packets_cnt", PACKETS, 64, 0, RX_PACKETS, "Packets received."),
	TOTAL(ERDMA, "rx_bytes_cnt", BYTES, 64, 0, RX_BYTES, "Bytes received."),
	ERROR(ERDMA, "rx_disable_drop_cnt", PACKETS, 64, 0,
	      "Incoming packets dropped other than by a rate limit.", WHY_DROPPED),
	CONGESTION(ERDMA, "rx_bps_limit_drop_cnt", PACKETS, 64, 0,
		   "Incoming packets dropped by the bandwidth limit.", WHY_RATE_LIMIT),
	CONGESTION(ERDMA, "rx_pps_limit_drop_cnt", PACKETS, 64, 0,
		   "Incoming packets dropped by the packet rate limit.", WHY_RATE_LIMIT),

	/* mana documents none of its counters, so the meanings and the gauges go by the names. */
	RETRY(MANA, "requester_timeout", EVENTS, 64, 0, IS_TIMEOUT),
	RETRY(MANA, "requester_oos_nak", EVENTS, 64, 0, IS_SEQUENCE_NAK),
	RETRY(MANA, "requester_rnr_nak", EVENTS, 64, 0, IS_RNR_RECEIVED),
	RETRY(MANA, "responder_rnr_nak", EVENTS, 64, 0, IS_RNR_SENT),
	RETRY(MANA, "responder_oos", PACKETS, 64, 0, IS_OUT_OF_SEQUENCE),
	RETRY(MANA, "responder_dup_request", PACKETS, 64, 0, IS_DUPLICATE),
	RETRY(MANA, "requester_implicit_nak", EVENTS, 64, 0, IS_IMPLIED_NAK),
	RETRY(MANA, "requester_readresp_psn_mismatch", PACKETS, 64, 0,
	      "RDMA read responses with an unexpected sequence number.", WHY_PROTOCOL, BLAME(PEER)),
	ERROR(MANA, "nak_inv_req", EVENTS, 64, 0, "Requests refused as invalid.", WHY_BAD_REQUEST),
	ERROR(MANA, "nak_access_error", EVENTS, 64, 0, "Requests refused with an access error.",
	      WHY_BAD_KEY),
	ERROR(MANA, "nak_opp_error", EVENTS, 64, 0, "Requests refused with an operational error.",
	      WHY_FAILED_WORK),
	ERROR(MANA, "nak_inv_read", EVENTS, 64, 0, "Read requests refused as invalid.",
	      WHY_BAD_REQUEST),
	ERROR(MANA, "responder_local_len_error", EVENTS, 64, 0, IS_BAD_LENGTH),
	ERROR(MANA, "requestor_local_prot_error", EVENTS, 64, 0, IS_LOCAL_PROTECTION),
	ERROR(MANA, "responder_rem_access_error", EVENTS, 64, 0, IS_ACCESS_DENIED),
	ERROR(MANA, "responder_local_qp_error", EVENTS, 64, 0, IS_LOCAL_QP_ERROR),
	ERROR(MANA, "responder_malformed_wqe", EVENTS, 64, 0,
	      "Malformed entries found in a receive queue.", WHY_FAILED_WORK, BLAME(HOST)),
	ERROR(MANA, "general_hw_error", EVENTS, 64, 0, "Hardware errors of no particular kind.",
	      NULL, "Look in the kernel log for firmware errors.", BLAME(HOST),
	      MEANS(DEVICE_FAULT)),
	ERROR(MANA, "requester_rnr_nak_retries_exceeded", EVENTS, 64, 0, IS_RNR_EXCEEDED),
	ERROR(MANA, "requester_retries_exceeded", EVENTS, 64, 0, IS_RETRIES_EXCEEDED),
	ERROR(MANA, "total_fatal_error", EVENTS, 64, 0, "Fatal errors of all kinds.",
	      WHY_FAILED_WORK),
	CONGESTION(MANA, "received_cnps", PACKETS, 64, ROUTINE, IS_CNP_RECEIVED),
	GAUGE(MANA, "num_qps_congested", OBJECTS, 64, "QPs slowed down by congestion control."),
	CONGESTION(MANA, "rate_inc_events", EVENTS, 64, ROUTINE,
		   "Times congestion control raised a sending rate.", WHY_CONGESTION_CONTROL),
	CONGESTION(MANA, "num_qps_recovered", EVENTS, 64, ROUTINE,
		   "QPs that recovered from congestion.", WHY_CONGESTION_CONTROL),
	GAUGE(MANA, "current_rate", NONE, 64, "Current sending rate, in the device's own unit."),
	RETRY(MANA, "dup_rx_requests", PACKETS, 64, 0, IS_DUPLICATE),
	TOTAL(MANA, "tx_bytes", BYTES, 64, 0, TX_BYTES, "Bytes sent."),
	TOTAL(MANA, "rx_bytes", BYTES, 64, 0, RX_BYTES, "Bytes received."),
	TRAFFIC(MANA, "rx_send_requests", EVENTS, 64, 0, "Send requests received."),
	TRAFFIC(MANA, "rx_write_requests", EVENTS, 64, 0, "RDMA write requests received."),
	TRAFFIC(MANA, "rx_read_requests", EVENTS, 64, 0, "RDMA read requests received."),
	TOTAL(MANA, "tx_packets", PACKETS, 64, 0, TX_PACKETS, "Packets sent."),
	TOTAL(MANA, "rx_packets", PACKETS, 64, 0, RX_PACKETS, "Packets received."),
	/* Of the whole device. */
	CONGESTION(MANA, "sent_cnps", PACKETS, 64, ROUTINE, IS_CNP_SENT),
	CONGESTION(MANA, "received_ecns", PACKETS, 64, ROUTINE, IS_ECN_MARKED),
	CONGESTION(MANA, "received_cnp_count", PACKETS, 64, ROUTINE, IS_CNP_RECEIVED),
	CONGESTION(MANA, "qp_congested_events", EVENTS, 64, ROUTINE,
		   "Times congestion control slowed a QP down.", WHY_OUTBOUND_CONGESTION),
	CONGESTION(MANA, "qp_recovered_events", EVENTS, 64, ROUTINE,
		   "Times a QP recovered from congestion.", WHY_CONGESTION_CONTROL),

	/* ionic's firmware supplies these names, and the meanings go by them. */
	TOTAL(IONIC, "tx_rdma_ucast_bytes", BYTES, 64, 0, TX_BYTES, "Unicast bytes sent."),
	TOTAL(IONIC, "tx_rdma_mcast_bytes", BYTES, 64, 0, TX_BYTES, "Multicast bytes sent."),
	TOTAL(IONIC, "tx_rdma_ucast_pkts", PACKETS, 64, 0, TX_PACKETS, "Unicast packets sent."),
	TOTAL(IONIC, "tx_rdma_mcast_pkts", PACKETS, 64, 0, TX_PACKETS, "Multicast packets sent."),
	TOTAL(IONIC, "rx_rdma_ucast_bytes", BYTES, 64, 0, RX_BYTES, "Unicast bytes received."),
	TOTAL(IONIC, "rx_rdma_mcast_bytes", BYTES, 64, 0, RX_BYTES, "Multicast bytes received."),
	TOTAL(IONIC, "rx_rdma_ucast_pkts", PACKETS, 64, 0, RX_PACKETS, "Unicast packets received."),
	TOTAL(IONIC, "rx_rdma_mcast_pkts", PACKETS, 64, 0, RX_PACKETS,
	      "Multicast packets received."),
	CONGESTION(IONIC, "tx_rdma_cnp_pkts", PACKETS, 64, ROUTINE, IS_CNP_SENT),
	CONGESTION(IONIC, "rx_rdma_cnp_pkts", PACKETS, 64, ROUTINE, IS_CNP_RECEIVED),
	CONGESTION(IONIC, "rx_rdma_ecn_pkts", PACKETS, 64, ROUTINE, IS_ECN_MARKED),
	RETRY(IONIC, "req_rx_pkt_seq_err", EVENTS, 64, 0, IS_SEQUENCE_NAK),
	RETRY(IONIC, "req_rx_impl_nak_seq_err", EVENTS, 64, 0, IS_IMPLIED_NAK),
	RETRY(IONIC, "req_rx_rnr_retry_err", EVENTS, 64, 0, IS_RNR_RECEIVED),
	RETRY(IONIC, "req_rx_dup_response", PACKETS, 64, 0, "Responses that arrived a second time.",
	      WHY_LOSS),
	RETRY(IONIC, "resp_rx_dup_request", PACKETS, 64, 0, IS_DUPLICATE),
	RETRY(IONIC, "resp_rx_outouf_seq", PACKETS, 64, 0, IS_OUT_OF_SEQUENCE),
	RETRY(IONIC, "resp_tx_pkt_seq_err", EVENTS, 64, 0,
	      "Times a peer was told of a gap in its packets.", WHY_LOSS, MEANS(LOSS_IN)),
	RETRY(IONIC, "resp_tx_rnr_retry_err", EVENTS, 64, 0, IS_RNR_SENT),
	RETRY(IONIC, "tx_rdma_ack_timeout", EVENTS, 64, 0, IS_TIMEOUT),
	RETRY(IONIC, "tx_rdma_retx_pkts", PACKETS, 64, 0, IS_RESENT),
	/* A threshold in events would be far too low for bytes, so the packets are judged. */
	RETRY(IONIC, "tx_rdma_retx_bytes", BYTES, 64, ROUTINE, "Bytes that were sent again.",
	      WHY_LOSS),
	/* These two probably include the flushes, as on mlx5. A failure has its own name too. */
	ERROR(IONIC, "req_rx_cqe_err", EVENTS, 64, 0, IS_FAILED_REQUEST,
	      .flushes = "req_rx_cqe_flush"),
	ERROR(IONIC, "resp_rx_cqe_err", EVENTS, 64, 0, "Receives that completed with an error.",
	      WHY_FAILED_WORK, .flushes = "resp_rx_cqe_flush"),
	ERROR(IONIC, "req_rx_cqe_flush", EVENTS, 64, FLUSHES, IS_FLUSHED_REQUEST),
	ERROR(IONIC, "resp_rx_cqe_flush", EVENTS, 64, FLUSHES, IS_FLUSHED_RECEIVE),
	ERROR(IONIC, "req_tx_retry_excd_err", EVENTS, 64, 0, IS_RETRIES_EXCEEDED),
	ERROR(IONIC, "req_rx_rmt_acc_err", EVENTS, 64, 0, IS_REMOTE_ACCESS),
	ERROR(IONIC, "req_rx_rmt_req_err", EVENTS, 64, 0, IS_REMOTE_INVALID),
	ERROR(IONIC, "req_rx_oper_err", EVENTS, 64, 0, IS_REMOTE_OPERATION),
	ERROR(IONIC, "req_rx_inval_pkts", PACKETS, 64, 0, IS_BAD_RESPONSE),
	ERROR(IONIC, "req_tx_loc_acc_err", EVENTS, 64, 0, IS_LOCAL_PROTECTION),
	ERROR(IONIC, "req_tx_loc_oper_err", EVENTS, 64, 0, IS_LOCAL_OPERATION),
	ERROR(IONIC, "req_tx_mem_mgmt_err", EVENTS, 64, 0,
	      "Memory binds, registrations and invalidations that were refused.", WHY_FAILED_WORK,
	      BLAME(HOST)),
	ERROR(IONIC, "req_tx_loc_sgl_inv_err", EVENTS, 64, 0,
	      "Requests with an invalid list of buffers.", WHY_BAD_LOCAL_KEY,
	      MEANS(CONNECTION_DIED)),
	RETRY(IONIC, "resp_rx_outof_buf", PACKETS, 64, 0, IS_NO_BUFFER),
	ERROR(IONIC, "resp_rx_outof_atomic", EVENTS, 64, 0,
	      "Incoming atomic requests that found no free resource.", WHY_READ_LIMIT),
	ERROR(IONIC, "resp_rx_loc_len_err", EVENTS, 64, 0, IS_BAD_LENGTH),
	ERROR(IONIC, "resp_rx_loc_oper_err", EVENTS, 64, 0, IS_LOCAL_QP_ERROR),
	ERROR(IONIC, "resp_rx_inval_request", EVENTS, 64, 0, IS_INVALID_REFUSED),
	ERROR(IONIC, "resp_rx_s0_table_err", EVENTS, 64, 0,
	      "Incoming requests whose QP's state could not be loaded.", WHY_ADAPTER),
	ERROR(IONIC, "resp_tx_rmt_inval_req_err", EVENTS, 64, 0,
	      "Times a peer was told that its request was invalid.", WHY_BAD_REQUEST, BLAME(PEER)),
	ERROR(IONIC, "resp_tx_rmt_acc_err", EVENTS, 64, 0, IS_ACCESS_DENIED),
	ERROR(IONIC, "resp_tx_rmt_oper_err", EVENTS, 64, 0,
	      "Times a peer was told that its request failed at this end.", WHY_FAILED_WORK,
	      BLAME(HOST)),
	ERROR(IONIC, "resp_tx_loc_sgl_inv_err", EVENTS, 64, 0, IS_BAD_RECEIVE_BUFFER),
	ERROR(IONIC, "rx_rdma_mtu_discard_pkts", PACKETS, 64, 0,
	      "Incoming packets dropped for exceeding the MTU.", WHY_MTU, MEANS(BAD_LENGTH)),

	/* In mlx4's names, sq is the requester and rq the responder. */
	ERROR(MLX4, "sq_num_lle", EVENTS, 32, 0, "Requests that failed a length check.",
	      WHY_FAILED_WORK, BLAME(HOST), MEANS(CONNECTION_DIED)),
	ERROR(MLX4, "rq_num_lle", EVENTS, 32, 0, IS_BAD_LENGTH),
	ERROR(MLX4, "sq_num_lqpoe", EVENTS, 32, 0, IS_LOCAL_OPERATION),
	ERROR(MLX4, "rq_num_lqpoe", EVENTS, 32, 0, IS_LOCAL_QP_ERROR),
	ERROR(MLX4, "sq_num_lpe", EVENTS, 32, 0, IS_LOCAL_PROTECTION),
	ERROR(MLX4, "rq_num_lpe", EVENTS, 32, 0, IS_BAD_RECEIVE_BUFFER),
	ERROR(MLX4, "sq_num_wrfe", EVENTS, 32, FLUSHES, IS_FLUSHED_REQUEST),
	ERROR(MLX4, "rq_num_wrfe", EVENTS, 32, FLUSHES, IS_FLUSHED_RECEIVE),
	ERROR(MLX4, "sq_num_mwbe", EVENTS, 32, 0, "Memory window binds that were refused.",
	      WHY_FAILED_WORK, BLAME(HOST)),
	ERROR(MLX4, "sq_num_bre", EVENTS, 32, 0, IS_BAD_RESPONSE),
	ERROR(MLX4, "sq_num_rire", EVENTS, 32, 0, IS_REMOTE_INVALID),
	ERROR(MLX4, "rq_num_rire", EVENTS, 32, 0, IS_INVALID_REFUSED),
	ERROR(MLX4, "sq_num_rae", EVENTS, 32, 0, IS_REMOTE_ACCESS),
	ERROR(MLX4, "rq_num_rae", EVENTS, 32, 0, IS_ACCESS_DENIED),
	ERROR(MLX4, "sq_num_roe", EVENTS, 32, 0, IS_REMOTE_OPERATION),
	ERROR(MLX4, "sq_num_tree", EVENTS, 32, 0, IS_RETRIES_EXCEEDED),
	ERROR(MLX4, "sq_num_rree", EVENTS, 32, 0, IS_RNR_EXCEEDED),
	RETRY(MLX4, "sq_num_rnr", EVENTS, 32, 0, IS_RNR_RECEIVED),
	RETRY(MLX4, "rq_num_rnr", EVENTS, 32, 0, IS_RNR_SENT),
	RETRY(MLX4, "sq_num_oos", EVENTS, 32, 0, IS_SEQUENCE_NAK),
	RETRY(MLX4, "rq_num_oos", PACKETS, 32, 0, IS_OUT_OF_SEQUENCE),
	RETRY(MLX4, "rq_num_dup", PACKETS, 32, 0, IS_DUPLICATE),
	RETRY(MLX4, "sq_num_to", EVENTS, 32, 0, IS_TIMEOUT),
	ERROR(MLX4, "num_cqovf", EVENTS, 32, 0, "Times a completion queue overflowed.",
	      "The completion queue is too small, or is polled too rarely.",
	      "Size the completion queue for all the work that its QPs can have posted.",
	      BLAME(HOST)),
	ERROR(MLX4, "rq_num_udsdprd", PACKETS, 32, 0,
	      "UD packets dropped because no receive buffer was posted.", WHY_NO_BUFFER),

	/* hfi1's throughput is in the standard counters. Most per-device counters are left out. */
	TRAFFIC(HFI1, "TxPkt", PACKETS, 64, 0, "Packets sent."),
	TRAFFIC(HFI1, "RxPkt", PACKETS, 64, 0, "Packets received."),
	TRAFFIC(HFI1, "TxWords", WORDS, 64, 0, "Data sent, in words of 4 bytes."),
	TRAFFIC(HFI1, "RxWords", WORDS, 64, 0, "Data received, in words of 4 bytes."),
	TRAFFIC(HFI1, "LoopPkts", PACKETS, 64, 0, "Packets that this port sent to itself."),
	TRAFFIC(HFI1, "RcAcks", PACKETS, 64, 0, "Acknowledgements received."),
	TRAFFIC(HFI1, "RcQacks", PACKETS, 64, 0,
		"Acknowledgements that were queued instead of sent at once."),
	TRAFFIC(HFI1, "RcDelayComp", EVENTS, 64, 0,
		"Completions that waited until their request had left the adapter."),
	CONGESTION(HFI1, "TxWait", TICKS, 64, ROUTINE,
		   "Time that the port spent unable to send waiting data.", WHY_PAUSED),
	CONGESTION(HFI1, "DmaWait", EVENTS, 64, ROUTINE, "Times a QP waited for a send DMA engine.",
		   NULL, "If sending is slow, see how many processes share the engines.",
		   BLAME(HOST)),
	RETRY(HFI1, "RcResend", PACKETS, 64, 0, IS_RESENT),
	RETRY(HFI1, "RnrNak", EVENTS, 64, 0, IS_RNR_RECEIVED),
	RETRY(HFI1, "RcTimeOut", EVENTS, 64, 0, IS_TIMEOUT),
	RETRY(HFI1, "SeqNak", EVENTS, 64, 0, IS_SEQUENCE_NAK),
	RETRY(HFI1, "RcSeqNak", PACKETS, 64, 0, IS_OUT_OF_SEQUENCE),
	RETRY(HFI1, "RcDupRew", PACKETS, 64, 0, IS_DUPLICATE),
	RETRY(HFI1, "RdmaSeq", EVENTS, 64, 0, IS_IMPLIED_NAK),
	/* One for each receive context. */
	RETRY(HFI1, "RcvHdrOvr#", PACKETS, 64, 0,
	      "Packets dropped because a receive context's header queue was full.", WHY_PAUSING),
	ERROR(HFI1, "OtherNak", EVENTS, 64, 0, "Requests that a peer refused or could not finish.",
	      WHY_FAILED_WORK, MEANS(FAILED_REQUEST)),
	ERROR(HFI1, "PktDrop", PACKETS, 64, ROUTINE, "Incoming packets that no QP would take.",
	      "Packets still arrive for a while after their QP has closed.",
	      "If no job ended then, look for a peer that sends to a stale QP number."),
	ERROR(HFI1, "TxDropped", PACKETS, 64, 0, "Outgoing packets that the port dropped.",
	      WHY_CANNOT_SEND),
	ERROR(HFI1, "XmitDscd", PACKETS, 64, 0,
	      "Outgoing packets that the driver counted as discarded.", WHY_CANNOT_SEND),
	ERROR(HFI1, "XmitCstrErr", PACKETS, 64, 0, "Outgoing packets stopped by a partition check.",
	      WHY_PARTITION),
	ERROR(HFI1, "RcvCstrErr", PACKETS, 64, 0, "Incoming packets stopped by a partition check.",
	      WHY_PARTITION),
	ERROR(HFI1, "SwLinkDown", EVENTS, 64, 0, "Times the link went down.", WHY_LINK_DOWN,
	      MEANS(LINK_DOWN)),
	RESOURCE(HFI1, "SwLinkUp", EVENTS, 64, 0, "Times the link came up."),

	/* cxgb4 counts for the whole device only, and includes other offloaded TCP. */
	TRAFFIC(CXGB4, "ip4InSegs", PACKETS, 64, 0, "TCP segments received over IPv4."),
	TRAFFIC(CXGB4, "ip4OutSegs", PACKETS, 64, 0, "TCP segments sent over IPv4."),
	RETRY(CXGB4, "ip4RetransSegs", PACKETS, 64, 0, "TCP segments sent again over IPv4.",
	      WHY_LOSS),
	ERROR(CXGB4, "ip4OutRsts", PACKETS, 64, ROUTINE, "TCP resets sent over IPv4.", NULL,
	      "If no connection was closed then, read the application's log."),
	TRAFFIC(CXGB4, "ip6InSegs", PACKETS, 64, 0, "TCP segments received over IPv6."),
	TRAFFIC(CXGB4, "ip6OutSegs", PACKETS, 64, 0, "TCP segments sent over IPv6."),
	RETRY(CXGB4, "ip6RetransSegs", PACKETS, 64, 0, "TCP segments sent again over IPv6.",
	      WHY_LOSS),
	ERROR(CXGB4, "ip6OutRsts", PACKETS, 64, ROUTINE, "TCP resets sent over IPv6.", NULL,
	      "If no connection was closed then, read the application's log."),

	/*
	 * The widths are those of InfiniBand's PortCounters and PortCountersExtended. A device
	 * without the latter has 32-bit totals under the same names.
	 */
	TOTAL(PORT, "port_xmit_data", WORDS, 64, SATURATES, TX_BYTES,
	      "Data sent, in words of 4 bytes."),
	TOTAL(PORT, "port_rcv_data", WORDS, 64, SATURATES, RX_BYTES,
	      "Data received, in words of 4 bytes."),
	TOTAL(PORT, "port_xmit_packets", PACKETS, 64, SATURATES, TX_PACKETS, "Packets sent."),
	TOTAL(PORT, "port_rcv_packets", PACKETS, 64, SATURATES, RX_PACKETS, "Packets received."),
	TRAFFIC(PORT, "unicast_xmit_packets", PACKETS, 64, SATURATES, "Unicast packets sent."),
	TRAFFIC(PORT, "unicast_rcv_packets", PACKETS, 64, SATURATES, "Unicast packets received."),
	TRAFFIC(PORT, "multicast_xmit_packets", PACKETS, 64, SATURATES, "Multicast packets sent."),
	TRAFFIC(PORT, "multicast_rcv_packets", PACKETS, 64, SATURATES,
		"Multicast packets received."),
	CONGESTION(PORT, "port_xmit_wait", TICKS, 32, SATURATES | ROUTINE,
		   "Clock ticks that the port spent unable to send waiting data.",
		   "The next hop gave no credits, because it or something beyond it is congested.",
		   "If throughput is low, follow this counter through the switches to the slow "
		   "link or receiver.",
		   BLAME(PEER)),
	ERROR(PORT, "symbol_error", EVENTS, 16, SATURATES,
	      "Coding errors seen on the link's lanes.", WHY_BAD_SIGNAL, MEANS(SYMBOL_ERRORS)),
	ERROR(PORT, "link_error_recovery", EVENTS, 8, SATURATES,
	      "Times the link retrained after errors and stayed up.", WHY_BAD_SIGNAL,
	      MEANS(DAMAGED)),
	ERROR(PORT, "link_downed", EVENTS, 8, SATURATES, "Times the link went down.", WHY_LINK_DOWN,
	      MEANS(LINK_DOWN)),
	ERROR(PORT, "port_rcv_errors", PACKETS, 16, SATURATES,
	      "Packets that arrived damaged or malformed.", WHY_BAD_SIGNAL, MEANS(DAMAGED)),
	ERROR(PORT, "port_rcv_remote_physical_errors", PACKETS, 16, SATURATES,
	      "Packets that an earlier hop had marked as bad.",
	      "Another link on the path damaged them, not this one.",
	      "Look for the switch port whose port_rcv_errors grows.", BLAME(PEER)),
	ERROR(PORT, "port_rcv_switch_relay_errors", PACKETS, 16, SATURATES,
	      "Packets that a switch port received but could not forward.", NULL,
	      "Check the subnet manager's routes."),
	ERROR(PORT, "port_xmit_discards", PACKETS, 16, SATURATES,
	      "Outgoing packets that the port dropped.", WHY_CANNOT_SEND, MEANS(DISCARDS)),
	ERROR(PORT, "port_xmit_constraint_errors", PACKETS, 8, SATURATES,
	      "Outgoing packets stopped by a partition check or a filter.", WHY_PARTITION),
	ERROR(PORT, "port_rcv_constraint_errors", PACKETS, 8, SATURATES,
	      "Incoming packets stopped by a partition check or a filter.", WHY_PARTITION),
	ERROR(PORT, "local_link_integrity_errors", EVENTS, 4, SATURATES,
	      "Times physical errors came more often than the port tolerates.", WHY_BAD_SIGNAL,
	      MEANS(DAMAGED)),
	ERROR(PORT, "excessive_buffer_overrun_errors", EVENTS, 4, SATURATES,
	      "Times the port's receive buffer kept overflowing.",
	      "The two ends of the link are set up differently, or the signal is very poor.",
	      "Compare MTU and virtual lane settings at both ends, then check the cable.",
	      BLAME(LINK), MEANS(DAMAGED)),
	ERROR(PORT, "VL15_dropped", PACKETS, 16, SATURATES | ROUTINE,
	      "Subnet management packets dropped for want of a buffer.",
	      "Management packets have no flow control, so a burst such as a fabric scan loses "
	      "some.",
	      "If it grows all the time, find the tool or subnet manager that sends so many."),

	/* ethtool's names, mlx5's first. Its traffic and gauges are read only on request. */
	CONGESTION(NETDEV, "rx_prio#_pause", PACKETS, 64, ROUTINE, IS_PFC_RECEIVED),
	CONGESTION(NETDEV, "rx_prio#_pause_duration", MICROSECONDS, 64, ROUTINE,
		   IS_PRIORITY_PAUSED),
	CONGESTION(NETDEV, "rx_prio#_pause_transition", EVENTS, 64, ROUTINE,
		   "Times a priority resumed sending after a pause.", WHY_PAUSED,
		   MEANS(PAUSE_FRAMES_RECEIVED)),
	CONGESTION(NETDEV, "tx_prio#_pause", PACKETS, 64, ROUTINE, IS_PFC_SENT),
	CONGESTION(NETDEV, "tx_prio#_pause_duration", MICROSECONDS, 64, ROUTINE,
		   IS_PRIORITY_PAUSING),
	CONGESTION(NETDEV, "rx_global_pause", PACKETS, 64, ROUTINE, IS_PAUSE_RECEIVED),
	CONGESTION(NETDEV, "rx_global_pause_duration", MICROSECONDS, 64, ROUTINE, IS_LINK_PAUSED),
	CONGESTION(NETDEV, "rx_global_pause_transition", EVENTS, 64, ROUTINE,
		   "Times the whole link resumed sending after a pause.", WHY_PAUSED,
		   MEANS(PAUSE_FRAMES_RECEIVED)),
	CONGESTION(NETDEV, "tx_global_pause", PACKETS, 64, ROUTINE, IS_PAUSE_SENT),
	CONGESTION(NETDEV, "tx_global_pause_duration", MICROSECONDS, 64, ROUTINE,
		   "Time for which this port told the switch not to send at all.", WHY_PAUSING,
		   MEANS(PAUSE_SENT)),
	CONGESTION(NETDEV, "rx_pause_ctrl_phy", PACKETS, 64, ROUTINE,
		   "Pause frames received by the physical port.", WHY_PAUSED,
		   MEANS(PAUSE_FRAMES_RECEIVED)),
	CONGESTION(NETDEV, "tx_pause_ctrl_phy", PACKETS, 64, ROUTINE,
		   "Pause frames sent by the physical port.", WHY_PAUSING,
		   MEANS(PAUSE_FRAMES_SENT)),
	CONGESTION(NETDEV, "tx_pause_storm_warning_events", EVENTS, 64, 0,
		   "Times this port paused the switch for unusually long.", WHY_STALL,
		   MEANS(PAUSE_STORM)),
	ERROR(NETDEV, "tx_pause_storm_error_events", EVENTS, 64, 0,
	      "Times this port paused the switch for so long that it gave up pausing.", WHY_STALL,
	      MEANS(DEVICE_FAULT)),
	ERROR(NETDEV, "rx_prio#_discards", PACKETS, 64, 0,
	      "Packets of a priority dropped because the port's buffer was full.", WHY_PORT_BUFFER,
	      MEANS(DISCARDS)),
	ERROR(NETDEV, "rx_prio#_buf_discard", PACKETS, 64, 0,
	      "Packets of a priority dropped because this host's share of the buffer was full.",
	      WHY_PORT_BUFFER, MEANS(DISCARDS)),
	ERROR(NETDEV, "rx_prio#_cong_discard", PACKETS, 64, 0,
	      "Packets of a priority dropped early because this host was congested.", WHY_PAUSING,
	      MEANS(DISCARDS)),
	CONGESTION(NETDEV, "rx_prio#_marked", PACKETS, 64, ROUTINE,
		   "Packets of a priority given an ECN mark because this host was congested.",
		   WHY_PAUSING),
	ERROR(NETDEV, "rx_discards_phy", PACKETS, 64, 0, IS_PORT_DISCARD),
	ERROR(NETDEV, "tx_discards_phy", PACKETS, 64, 0, "Outgoing packets that the port dropped.",
	      WHY_CANNOT_SEND, MEANS(DISCARDS)),
	ERROR(NETDEV, "rx_crc_errors_phy", PACKETS, 64, 0, IS_BAD_FCS),
	ERROR(NETDEV, "rx_symbol_err_phy", PACKETS, 64, 0, IS_BAD_CODING),
	ERROR(NETDEV, "rx_oversize_pkts_phy", PACKETS, 64, 0, IS_OVERSIZE),
	ERROR(NETDEV, "tx_errors_phy", PACKETS, 64, 0,
	      "Outgoing frames dropped for being longer than the MTU.", WHY_MTU, BLAME(HOST),
	      MEANS(BAD_LENGTH)),
	ERROR(NETDEV, "rx_jabbers_phy", PACKETS, 64, 0, IS_JABBER),
	ERROR(NETDEV, "rx_fragments_phy", PACKETS, 64, 0, IS_FRAGMENT),
	ERROR(NETDEV, "rx_undersize_pkts_phy", PACKETS, 64, 0, IS_UNDERSIZE),
	ERROR(NETDEV, "rx_in_range_len_errors_phy", PACKETS, 64, 0,
	      "Frames whose length was not the one that their header gave.", WHY_BAD_SIGNAL,
	      MEANS(DAMAGED)),
	ERROR(NETDEV, "module_high_temp", EVENTS, 64, 0, "Times the transceiver was too hot.",
	      WHY_MODULE),
	ERROR(NETDEV, "module_bad_shorted", EVENTS, 64, 0,
	      "Times the cable was found bad or shorted.", WHY_MODULE),
	ERROR(NETDEV, "module_bus_stuck", EVENTS, 64, 0,
	      "Times the transceiver's management bus hung.", WHY_MODULE),
	ERROR(NETDEV, "module_unplug", EVENTS, 64, 0,
	      "Times the transceiver or cable was pulled out.",
	      "Somebody pulled it, or it sits loosely in its cage.",
	      "If nobody worked on the host, reseat it until it latches.", BLAME(LINK),
	      MEANS(MODULE_FAULT)),
	ERROR(NETDEV, "rx_pcs_symbol_err_phy", EVENTS, 64, 0, IS_UNREPAIRED),
	ERROR(NETDEV, "rx_corrected_bits_phy", BITS, 64, ROUTINE, IS_CORRECTED),
	ERROR(NETDEV, "rx_err_lane_#_phy", BITS, 64, ROUTINE,
	      "Bit errors on a lane before forward error correction.",
	      "Fast links always have some bit errors; a rising rate means a weakening signal.",
	      "If one lane is far worse than the others, clean or replace the cable.", BLAME(LINK),
	      MEANS(CORRECTED_BITS)),
	ERROR(NETDEV, "link_down_events_phy", EVENTS, 32, 0, IS_PHYSICAL_LINK_DOWN),
	CONGESTION(NETDEV, "outbound_pci_stalled_rd_events", EVENTS, 32, OF_ADAPTER,
		   IS_PCIE_STALL("reads")),
	CONGESTION(NETDEV, "outbound_pci_stalled_wr_events", EVENTS, 32, OF_ADAPTER,
		   IS_PCIE_STALL("writes")),
	RETRY(NETDEV, "rx_pci_signal_integrity", EVENTS, 32, OF_ADAPTER,
	      "Times the adapter retrained its PCIe link after errors in what it received.",
	      WHY_BAD_SLOT, MEANS(PCIE_CORRECTED)),
	RETRY(NETDEV, "tx_pci_signal_integrity", EVENTS, 32, OF_ADAPTER,
	      "Times the other end retrained the adapter's PCIe link.", WHY_BAD_SLOT,
	      MEANS(PCIE_CORRECTED)),
	ERROR(NETDEV, "outbound_pci_buffer_overflow", PACKETS, 64, OF_ADAPTER,
	      "Packets dropped because the adapter's buffer towards PCIe was full.", WHY_PAUSING,
	      MEANS(DISCARDS)),
	ROW(NETDEV, "outbound_pci_stalled_rd", GAUGE, NONE, RESOURCE, NONE, 32, OF_ADAPTER,
	    "The percentage of the last second in which the adapter's PCIe reads stalled."),
	ROW(NETDEV, "outbound_pci_stalled_wr", GAUGE, NONE, RESOURCE, NONE, 32, OF_ADAPTER,
	    "The percentage of the last second in which the adapter's PCIe writes stalled."),
	/* Linux's own mlx5 driver documents this one, but does not give it. */
	TRAFFIC(NETDEV, "rx_bits_phy", BITS, 64, 0,
		"Bits that arrived on the wire, idle ones too: the base of a bit error ratio."),
	TRAFFIC(NETDEV, "rx_bytes_phy", BYTES, 64, 0, "Bytes received by the physical port."),
	TRAFFIC(NETDEV, "tx_bytes_phy", BYTES, 64, 0, "Bytes sent by the physical port."),
	TRAFFIC(NETDEV, "tx_prio#_bytes", BYTES, 64, 0,
		"Bytes of a priority sent by the physical port."),
	TRAFFIC(NETDEV, "tx_member#_bytes", BYTES, 64, 0, "Bytes that one member of a bond sent."),
	TRAFFIC(NETDEV, "rx_vport_rdma_unicast_bytes", BYTES, 64, 0,
		"Unicast RDMA bytes received by this function."),
	TRAFFIC(NETDEV, "tx_vport_rdma_unicast_bytes", BYTES, 64, 0,
		"Unicast RDMA bytes sent by this function."),
	TRAFFIC(NETDEV, "rx_vport_rdma_multicast_bytes", BYTES, 64, 0,
		"Multicast RDMA bytes received by this function."),
	TRAFFIC(NETDEV, "tx_vport_rdma_multicast_bytes", BYTES, 64, 0,
		"Multicast RDMA bytes sent by this function."),
	TRAFFIC(NETDEV, "rx_vport_rdma_unicast_packets", PACKETS, 64, 0,
		"Unicast RDMA packets received by this function."),
	TRAFFIC(NETDEV, "tx_vport_rdma_unicast_packets", PACKETS, 64, 0,
		"Unicast RDMA packets sent by this function."),
	TRAFFIC(NETDEV, "rx_vport_rdma_multicast_packets", PACKETS, 64, 0,
		"Multicast RDMA packets received by this function."),
	TRAFFIC(NETDEV, "tx_vport_rdma_multicast_packets", PACKETS, 64, 0,
		"Multicast RDMA packets sent by this function."),
	/* ionic's. */
	CONGESTION(NETDEV, "frames_rx_pripause", PACKETS, 64, ROUTINE,
		   "Pause frames received for any priority.", WHY_PAUSED,
		   MEANS(PAUSE_FRAMES_RECEIVED)),
	CONGESTION(NETDEV, "frames_tx_pripause", PACKETS, 64, ROUTINE,
		   "Pause frames sent for any priority.", WHY_PAUSING, MEANS(PAUSE_FRAMES_SENT)),
	CONGESTION(NETDEV, "frames_rx_pause", PACKETS, 64, ROUTINE, IS_PAUSE_RECEIVED),
	CONGESTION(NETDEV, "frames_tx_pause", PACKETS, 64, ROUTINE, IS_PAUSE_SENT),
	CONGESTION(NETDEV, "rx_pripause_#_1us_count", MICROSECONDS, 64, ROUTINE,
		   IS_PRIORITY_PAUSED),
	CONGESTION(NETDEV, "tx_pripause_#_1us_count", MICROSECONDS, 64, ROUTINE,
		   IS_PRIORITY_PAUSING),
	CONGESTION(NETDEV, "rx_pause_1us_count", MICROSECONDS, 64, ROUTINE, IS_LINK_PAUSED),
	ERROR(NETDEV, "frames_rx_bad_fcs", PACKETS, 64, 0, IS_BAD_FCS),
	/* Broadcom's. */
	CONGESTION(NETDEV, "rx_pfc_ena_frames_pri#", PACKETS, 64, ROUTINE, IS_PFC_RECEIVED),
	CONGESTION(NETDEV, "tx_pfc_ena_frames_pri#", PACKETS, 64, ROUTINE, IS_PFC_SENT),
	CONGESTION(NETDEV, "rx_pause_frames", PACKETS, 64, ROUTINE, IS_PAUSE_RECEIVED),
	CONGESTION(NETDEV, "tx_pause_frames", PACKETS, 64, ROUTINE, IS_PAUSE_SENT),
	CONGESTION(NETDEV, "pfc_pri#_rx_duration_us", MICROSECONDS, 64, ROUTINE,
		   IS_PRIORITY_PAUSED),
	CONGESTION(NETDEV, "pfc_pri#_tx_duration_us", MICROSECONDS, 64, ROUTINE,
		   IS_PRIORITY_PAUSING),
	ERROR(NETDEV, "rx_fcs_err_frames", PACKETS, 64, 0, IS_BAD_FCS),
	ERROR(NETDEV, "rx_pcs_symbol_err", EVENTS, 64, 0, IS_UNREPAIRED),
	ERROR(NETDEV, "rx_corrected_bits", BITS, 64, ROUTINE, IS_CORRECTED),
	ERROR(NETDEV, "link_down_events", EVENTS, 64, 0, IS_PHYSICAL_LINK_DOWN),
	ERROR(NETDEV, "rx_fec_uncorrectable_blocks", EVENTS, 64, 0,
	      "Blocks that forward error correction could not repair.", WHY_BAD_SIGNAL,
	      MEANS(SYMBOL_ERRORS)),
	ERROR(NETDEV, "rx_align_err_frames", PACKETS, 64, 0,
	      "Damaged frames that did not end on a whole byte.", WHY_BAD_SIGNAL, MEANS(DAMAGED)),
	ERROR(NETDEV, "rx_runt_frames", PACKETS, 64, 0, IS_UNDERSIZE),
	/* Its rx_ovrsz_frames is left out: that may count every jumbo frame. */
	ERROR(NETDEV, "rx_mtu_err_frames", PACKETS, 64, 0, IS_OVERSIZE),
	ERROR(NETDEV, "rx_stat_discard", PACKETS, 64, 0, IS_PORT_DISCARD),
	ERROR(NETDEV, "rx_discard_packets_cos#", PACKETS, 64, 0,
	      "Packets of a queue class dropped because its buffer was full.", WHY_PORT_BUFFER,
	      MEANS(DISCARDS)),
	CONGESTION(NETDEV, "continuous_roce_pause_events", EVENTS, 64, 0,
		   "Times this port paused the switch's RoCE traffic for unusually long.",
		   WHY_STALL, MEANS(PAUSE_STORM)),
	/* Intel's ice. Its rx_length_errors.nic is left out: the hardware miscounts it. */
	CONGESTION(NETDEV, "rx_priority_#_xoff.nic", PACKETS, 64, ROUTINE, IS_PFC_RECEIVED),
	CONGESTION(NETDEV, "tx_priority_#_xoff.nic", PACKETS, 64, ROUTINE, IS_PFC_SENT),
	CONGESTION(NETDEV, "link_xoff_rx.nic", PACKETS, 64, ROUTINE, IS_PAUSE_RECEIVED),
	CONGESTION(NETDEV, "link_xoff_tx.nic", PACKETS, 64, ROUTINE, IS_PAUSE_SENT),
	ERROR(NETDEV, "rx_crc_errors.nic", PACKETS, 64, 0, IS_BAD_FCS),
	ERROR(NETDEV, "illegal_bytes.nic", PACKETS, 64, 0, IS_BAD_CODING),
	ERROR(NETDEV, "rx_oversize.nic", PACKETS, 64, 0, IS_OVERSIZE),
	ERROR(NETDEV, "rx_jabber.nic", PACKETS, 64, 0, IS_JABBER),
	ERROR(NETDEV, "rx_fragments.nic", PACKETS, 64, 0, IS_FRAGMENT),
	ERROR(NETDEV, "rx_undersize.nic", PACKETS, 64, 0, IS_UNDERSIZE),
	ERROR(NETDEV, "rx_dropped.nic", PACKETS, 64, 0, IS_PORT_DISCARD),

	/* ethtool's standard counts of forward error correction, which have no names there. */
	ERROR(NETDEV, "fec_corrected_blocks", EVENTS, 64, ROUTINE,
	      "Blocks that forward error correction repaired.", WHY_CORRECTED),
	ERROR(NETDEV, "fec_uncorrectable_blocks", EVENTS, 64, 0,
	      "Blocks that forward error correction could not repair.", WHY_BAD_SIGNAL,
	      MEANS(DAMAGED)),
	ERROR(NETDEV, "fec_marginal_blocks", EVENTS, 64, 0,
	      "Blocks in which forward error correction repaired 7 symbols or more.",
	      WHY_BAD_SIGNAL, MEANS(FEC_TAIL)),
	TRAFFIC(NETDEV, "fec_bin_#", EVENTS, 64, 0,
		"Blocks in the FEC histogram's bin that begins at so many repaired symbols."),

	/* The kernel's AER totals, added up over both ends of every hop. */
	ERROR(PCIE, "aer_correctable", EVENTS, 64, 0,
	      "PCIe errors between the adapter and the root that the hardware corrected.",
	      WHY_BAD_SLOT, MEANS(PCIE_CORRECTED)),
	ERROR(PCIE, "aer_nonfatal", EVENTS, 64, 0,
	      "PCIe errors between the adapter and the root that lost a transaction.", WHY_ADAPTER,
	      MEANS(DEVICE_FAULT)),
	ERROR(PCIE, "aer_fatal", EVENTS, 64, 0,
	      "PCIe errors between the adapter and the root that made a link unusable.",
	      WHY_BAD_SLOT, MEANS(DEVICE_FAULT)),
};

const size_t catalogue_size = sizeof(catalogue) / sizeof(catalogue[0]);
