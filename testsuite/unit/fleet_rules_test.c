// SPDX-License-Identifier: GPL-2.0-or-later
/* Each of the fleet's rules on a small fleet, and what must not be taken for it. */
#include <stdio.h>

#include "base/hostlist.h"
#include "fleet_feed.h"
#include "output/out.h"
#include "unit.h"

#define HOSTS 16
#define RAILS 4
#define TICKS 20
#define TICK_S 30
#define ALL (-1)

/* Holds for some hosts' rail from a tick on. `what` is a counter with its rate, or a word below. */
struct deviation {
	int first, last, rail;
	const char *what;
	double value;
	int tick, last_tick; /* the second is 0 for the end */
};

struct scene {
	const char *name;
	struct deviation changes[7];
	const char *verdict;
	const char *job;
	int hosts; /* if not HOSTS */
	const char *peer;
};

#define PAUSES "tx_prio3_pause_duration"
#define PAUSED "rx_prio3_pause_duration"
#define TIMEOUTS "local_ack_timeout_err"

/* clang-format off */
static const struct scene scenes[] = {
	{ "healthy", { { 0 } }, "OK" },
	{ "the earliest hard fault first",
	  { { 2, 2, 0, "down", 1, 12 }, { 9, 9, 1, "down", 1, 5 }, { 1, 8, 1, TIMEOUTS, 500, 5 } },
	  "CRITICAL; hard-fault n9 mlx5_1 > n[1,3-8]; hard-fault n2 mlx5_0" },
	{ "a link that was down all along", { { 4, 4, 2, "down", 1 } }, "CRITICAL; hard-fault n4 mlx5_2" },
	{ "a port that no host has cabled", { { 1, 16, 3, "down", 1 } }, "OK" },
	{ "a drained host does not take another's victims",
	  { { 4, 4, 2, "down", 1 }, { 4, 4, ALL, "rx_bytes", 0 }, { 7, 7, 2, "symbol_error", 50 },
	    { 8, 9, 2, "packet_seq_err", 200 } },
	  "CRITICAL; noisy-link n7 mlx5_2 > n[8-9]; hard-fault n4 mlx5_2" },
	{ "but it explains a hang that nothing else does",
	  { { 4, 4, 2, "down", 1 }, { 1, 8, ALL, "rx_bytes", 0 }, { 5, 8, 2, TIMEOUTS, 20 } },
	  "CRITICAL; hard-fault n4 mlx5_2 > n[5-8]" },
	{ "a link that a pod takes and gives back down",
	  { { 3, 3, 1, "pod", 1, 5 }, { 3, 3, 1, "pod", 0, 12 }, { 3, 3, 1, "down", 1, 12 } }, "OK" },
	{ "or that waits for one", { { 1, 14, 1, "pod", 1 }, { 15, 16, 1, "down", 1 } }, "OK" },
	{ "a link that falls inside a pod", { { 1, 14, 1, "pod", 1 }, { 3, 3, 1, "down", 1, 7 } },
	  "CRITICAL; hard-fault n3 mlx5_1" },
	{ "a device that goes", { { 3, 3, 1, "removed", 1, 8 } }, "CRITICAL; hard-fault n3 mlx5_1" },
	{ "or whose samples just end", { { 3, 3, 1, "absent", 1, 8 } }, "UNKNOWN; silent n3" },
	{ "a device that was never there", { { 3, 3, 1, "absent", 1 } }, "WARNING; missing-link n3" },
	{ "a fatal PCIe error", { { 3, 3, 0, "aer_fatal", 0.1, 19 } }, "CRITICAL; hard-fault n3 mlx5_0" },
	{ "the source of pause is quieter than its victims",
	  { { 5, 5, 0, PAUSES, 2e5 }, { 6, 16, 0, PAUSED, 9e5 } },
	  "CRITICAL; pause-source n5 mlx5_0 > n[6-16]" },
	{ "pause everywhere has no suspect", { { 1, 16, ALL, PAUSES, 2e5 }, { 1, 16, ALL, PAUSED, 3e5 } },
	  "WARNING; fleet-wide pause-time on n[1-16]; fleet-wide pause-time on n[1-16]" },
	{ "nor has congestion everywhere",
	  { { 1, 16, ALL, "np_cnp_sent", 1e6 }, { 1, 16, ALL, "rp_cnp_handled", 1e6 },
	    { 1, 16, ALL, "out_of_sequence", 500 }, { 1, 16, ALL, "out_of_buffer", 500 } },
	  "WARNING; fleet-wide retry on n[1-16]; fleet-wide retry on n[1-16]; "
	  "fleet-wide congestion on n[1-16]; fleet-wide congestion on n[1-16]" },
	{ "or on the hosts of one job", { { 1, 6, ALL, PAUSES, 2e5 }, { 1, 6, ALL, PAUSED, 3e5 } },
	  "WARNING; pause-time on n[1-6]; pause-time on n[1-6]" },
	{ "a source among them is found before the switch is blamed",
	  { { 1, 6, ALL, PAUSES, 4e4 }, { 2, 2, 1, PAUSES, 8e4 }, { 7, 16, 1, PAUSED, 6e5 } },
	  "CRITICAL; pause-source n2 mlx5_1 > n[7-16]" },
	{ "with none, it is the switch", { { 1, 6, ALL, PAUSES, 4e4 }, { 7, 16, 1, PAUSED, 6e5 } },
	  "CRITICAL; bad-rail mlx5_1 > n[7-16]" },
	{ "a shared peer", { { 1, 5, 1, TIMEOUTS, 50 }, { 1, 5, 1, "peer", 12 } },
	  "CRITICAL; shared-peer n12 mlx5_1 > n[1-5]" },
	{ "for which all the others wait", { { 2, 16, ALL, TIMEOUTS, 3 }, { 2, 16, ALL, "peer", 1 } },
	  "CRITICAL; shared-peer n1 mlx5_0 > n[2-16]" },
	{ "timeouts everywhere", { { 1, 16, ALL, TIMEOUTS, 3 } }, "WARNING; fleet-wide retry on n[1-16]" },
	{ "or on one rail", { { 1, 16, 2, TIMEOUTS, 6 } }, "WARNING; bad-rail mlx5_2 > n[1-16]" },
	{ "stray timeouts do not outvote a shared peer",
	  { { 1, 2, 1, TIMEOUTS, 50 }, { 1, 2, 1, "peer", 3 }, { 5, 10, 0, TIMEOUTS, 0.3 }, { 5, 16, 0, "peer", 4 } },
	  "CRITICAL; shared-peer n3 mlx5_1 > n[1-2]; retry on n[5-10]" },
	{ "nor do two among others make one", { { 1, 2, 1, TIMEOUTS, 0.3 }, { 1, 2, 1, "peer", 3 }, { 9, 9, 0, TIMEOUTS, 0.3 } },
	  "WARNING; retry on n[1-2,9]" },
	{ "a server that most reach is none",
	  { { 1, 2, 1, TIMEOUTS, 50 }, { 1, 15, 1, "peer", 16 } }, "WARNING; unexplained n[1-2]" },
	{ "a peer outside of the input", { { 1, 5, 1, TIMEOUTS, 50 }, { 1, 5, 1, "peer", 99 } },
	  "CRITICAL; shared-peer 10.1.0.99 > n[1-5]" },
	{ "a host that falls silent", { { 6, 6, ALL, "absent", 1, 10 }, { 1, 3, ALL, TIMEOUTS, 50, 10 } },
	  "CRITICAL; went-silent n6 > n[1-3]" },
	{ "or never speaks", { { 6, 6, ALL, "absent", 1 }, { 1, 3, ALL, TIMEOUTS, 2 } },
	  "CRITICAL; went-silent n6 > n[1-3]" },
	{ "silence alone accuses no one", { { 6, 6, ALL, "absent", 1, 10 } }, "UNKNOWN; silent n6" },
	{ "nor does silence long after the timeouts began",
	  { { 6, 6, ALL, "absent", 1, 16 }, { 1, 3, ALL, TIMEOUTS, 50, 4 } },
	  "WARNING; unexplained n[1-3]; silent n6" },
	{ "a link that cannot be read", { { 6, 6, 0, "unread", 1, 10 } }, "UNKNOWN; silent n6" },
	{ "the one quiet host of a job", { { 1, 6, ALL, "job", 7 }, { 2, 6, ALL, TIMEOUTS, 50 } },
	  "CRITICAL; quiet-host n1 > n[2-6]" },
	{ "a slow link", { { 8, 8, 3, "speed", 100 } }, "WARNING; slow-link n8 mlx5_3" },
	{ "a slow rail on every host", { { 1, 16, 3, "speed", 100 } }, "WARNING; bad-rail mlx5_3 > n[1-16]" },
	{ "slower cards are how some hosts were built", { { 1, 2, ALL, "speed", 100 }, { 1, 2, ALL, "board", 2 } }, "OK" },
	{ "hosts that number their devices differently are still alike",
	  { { 8, 8, ALL, "renumbered", 2 }, { 8, 8, 3, "speed", 100 } }, "WARNING; slow-link n8 mlx5_5" },
	{ "a noisy link", { { 8, 8, 0, "symbol_error", 30 } }, "WARNING; noisy-link n8 mlx5_0" },
	{ "one rail down on many hosts", { { 5, 8, 2, "down", 1, 9 } }, "CRITICAL; bad-rail mlx5_2 > n[5-8]" },
	{ "a link that falls is not one of those long down",
	  { { 5, 7, 2, "down", 1 }, { 9, 9, 2, "down", 1, 9 } },
	  "CRITICAL; hard-fault n9 mlx5_2; bad-rail mlx5_2 > n[5-7]" },
	{ "one rail damaged on many", { { 1, 12, 1, "rx_crc_errors_phy", 30 } }, "WARNING; bad-rail mlx5_1 > n[1-12]" },
	{ "one rail lossy on all", { { 1, 16, 1, "out_of_sequence", 300 } }, "WARNING; bad-rail mlx5_1 > n[1-16]" },
	{ "loss on all rails of most hosts is no clean bill", { { 1, 10, ALL, "out_of_sequence", 300 } },
	  "WARNING; unexplained n[1-10]" },
	{ "hosts with a smaller MTU on every link", { { 4, 6, ALL, "mtu", 1500 } },
	  "WARNING; smaller-mtu n4 mlx5_0; smaller-mtu n5 mlx5_0; smaller-mtu n6 mlx5_0" },
	{ "odd firmware", { { 11, 11, ALL, "firmware", 35 } }, "WARNING; odd-firmware n11 mlx5_0" },
	{ "an upgrade under way", { { 1, 5, ALL, "firmware", 41 } }, "OK" },
	{ "or just begun on a few", { { 1, 4, ALL, "board", 2 }, { 1, 1, ALL, "firmware", 41 } }, "OK" },
	{ "a job leaves out others' trouble", { { 1, 6, ALL, "job", 7 }, { 8, 8, 3, "speed", 100 } }, "OK", "7" },
	{ "but not what hurts it",
	  { { 1, 6, ALL, "job", 7 }, { 9, 9, 0, PAUSES, 2e5 }, { 5, 8, 0, PAUSED, 9e5 } },
	  "CRITICAL; pause-source n9 mlx5_0 > n[5-6]", "7" },
	{ "a job that no host has", { { 1, 6, ALL, "job", 7 } }, "UNKNOWN", "8" },

	{ "a link with a smaller MTU", { { 4, 4, 2, "mtu", 1500 } }, "WARNING; smaller-mtu n4 mlx5_2" },

	/* Settings. */
	{ "a link without PFC", { { 4, 4, 2, "pfc", 1 } }, "WARNING; pfc-differs n4 mlx5_2" },
	{ "a host without", { { 4, 4, ALL, "pfc", 1 } }, "WARNING; pfc-differs n4 mlx5_0" },
	{ "a fleet without", { { 1, 16, ALL, "pfc", 1 } }, "OK" },
	{ "a partition without", { { 1, 6, ALL, "pfc", 1 } }, "OK; note on PFC" },
	{ "a rail without", { { 1, 16, 2, "pfc", 1 } }, "WARNING; fleet-wide pfc-differs on n[1-16]" },
	{ "two hosts that differ", { { 2, 2, ALL, "mtu", 1500 } }, "OK; note on the MTU", .hosts = 2 },
	{ "in a way that RDMA does not see", { { 2, 2, ALL, "mtu", 9216 } }, "OK", .hosts = 2 },
	{ "hosts that differ in other settings",
	  { { 1, 1, ALL, "trust", 1 }, { 2, 2, ALL, "dscp_map", 1 }, { 3, 3, ALL, "global_pause", 1 },
	    { 4, 4, ALL, "gid_index", 5 }, { 5, 5, ALL, "iommu", 1 }, { 6, 6, 1, "fec", 1 } },
	  "WARNING; trust-differs n1 mlx5_0; dscp-map-differs n2 mlx5_0; pause-differs n3 mlx5_0; "
	  "gid-index-differs n4 mlx5_0; iommu-differs n5 mlx5_0; fec-differs n6 mlx5_1" },
	{ "ACS on one host", { { 7, 7, ALL, "acs_redirect", 1 } }, "WARNING; acs-redirect n7 mlx5_0" },
	{ "or on all", { { 1, 16, ALL, "acs_redirect", 1 } }, "OK" },
	{ "or on the only one that can tell",
	  { { 1, 1, ALL, "acs_redirect", 1 }, { 2, 16, ALL, "config_not_looked_at", 1 } },
	  "OK; not looked at, for lack of privilege (ACS): n[2-16]" },
	{ "hosts that may not read the log say so",
	  { { 3, 4, ALL, "health_not_looked_at", 1 }, { 9, 9, 1, "config_not_looked_at", 1 } },
	  "OK; not looked at, for lack of privilege (the log, ACS): n[3-4,9]" },
	{ "or beside no GPU", { { 7, 7, ALL, "acs_redirect", 1 }, { 7, 7, ALL, "gpu", 1 } }, "OK" },
	{ "a virtual machine among real ones",
	  { { 3, 3, ALL, "virtual", 1 }, { 3, 3, ALL, "mtu", 1500 }, { 3, 3, ALL, "iommu", 1 }, { 3, 3, ALL, "pfc", 1 },
	    { 3, 3, ALL, "acs_redirect", 1 } }, "OK" },
	{ "VFs that others set up", { { 1, 16, ALL, "vf", 1 }, { 3, 3, ALL, "pfc", 1 }, { 4, 4, ALL, "gid_index", 7 } }, "OK" },
	{ "but a guest loads its own modules", { { 1, 16, ALL, "virtual", 1 }, { 3, 3, ALL, "gpudirect", 1 } },
	  "WARNING; gpudirect-differs n3 mlx5_0" },
	{ "each pod has its own GID", { { 1, 16, 1, "pod", 1 }, { 3, 3, 1, "gid_index", 7 } }, "OK" },
	{ "a storage NIC", { { 1, 16, 3, "board", 2 }, { 1, 16, 3, "pfc", 1 }, { 1, 16, 3, "mtu", 1500 } }, "OK" },
	{ "that one host has in another slot",
	  { { 2, 16, 3, "board", 2 }, { 2, 16, 3, "mtu", 1500 }, { 1, 1, 0, "board", 2 }, { 1, 1, 0, "mtu", 1500 } }, "OK" },
	{ "a rail that RDMA does not use", { { 1, 16, 3, "rx_bytes", 0 }, { 5, 5, 3, "gid_index", 7 } }, "OK" },
	{ "a new fleet that has used none", { { 1, 16, ALL, "rx_bytes", 0 }, { 5, 5, 3, "gid_index", 7 } },
	  "WARNING; gid-index-differs n5 mlx5_3" },
	{ "a setting and what it does are one suspect",
	  { { 4, 4, ALL, "pfc", 1 }, { 4, 4, 1, "out_of_sequence", 900 }, { 5, 6, 1, "packet_seq_err", 50 } },
	  "CRITICAL; pfc-differs n4 mlx5_1 > n[5-6]" },
	{ "as are a missing address and the peers that wait",
	  { { 12, 12, 1, "no_routable_gid", 1 }, { 12, 12, 1, "rx_bytes", 0 }, { 1, 5, 1, TIMEOUTS, 50 }, { 1, 5, 1, "peer", 12 } },
	  "CRITICAL; no-routable-gid n12 mlx5_1 > n[1-5]" },
	{ "unless the link worked without",
	  { { 12, 12, 1, "no_routable_gid", 1 }, { 1, 5, 1, TIMEOUTS, 50, 9 }, { 1, 5, 1, "peer", 12 } },
	  "CRITICAL; shared-peer n12 mlx5_1 > n[1-5]; no-routable-gid n12 mlx5_1" },
	{ "or ACS on every host, and the one that sends pause",
	  { { 1, 16, ALL, "acs_redirect", 1 }, { 5, 5, 0, PAUSES, 2e5 }, { 6, 16, 0, PAUSED, 9e5 } },
	  "CRITICAL; acs-redirect n5 mlx5_0 > n[6-16]" },
	{ "timeouts that a setting explains are not unexplained",
	  { { 1, 16, ALL, "no_routable_gid", 1 }, { 1, 16, ALL, "rx_bytes", 0 }, { 1, 16, ALL, TIMEOUTS, 50 } },
	  "WARNING; fleet-wide retry on n[1-16]" },
	{ "a victim that is odd stays a victim, and a warning",
	  { { 5, 5, 0, PAUSES, 2e5 }, { 6, 16, 0, PAUSED, 9e5 }, { 7, 7, 0, "fec", 1 }, { 8, 8, 0, "narrow", 1 },
	    { 2, 2, 0, "narrow", 1 }, { 3, 3, 0, "mtu", 1500 } },
	  "CRITICAL; pause-source n5 mlx5_0 > n[6-16]; slow-link n2 mlx5_0; slow-link n8 mlx5_0; "
	  "smaller-mtu n3 mlx5_0; fec-differs n7 mlx5_0" },
	{ "a culprit that is odd too is no victim",
	  { { 5, 5, 0, PAUSES, 2e5 }, { 6, 9, 0, PAUSED, 9e5 }, { 1, 3, 1, TIMEOUTS, 50 }, { 1, 3, 1, "peer", 7 },
	    { 7, 7, 2, "fec", 1 } },
	  "CRITICAL; pause-source n5 mlx5_0 > n[6,8-9]; shared-peer n7 mlx5_1 > n[1-3]; fec-differs n7 mlx5_2" },
	{ "two settings of one link are told once each", { { 4, 4, 2, "pfc", 1 }, { 4, 4, 2, "mtu", 1500 } },
	  "WARNING; smaller-mtu n4 mlx5_2; pfc-differs n4 mlx5_2" },

	/* Traffic. */
	{ "a rail that one host of a job leaves idle", { { 1, 6, ALL, "job", 7 }, { 2, 2, 1, "rx_bytes", 1e6 } },
	  "WARNING; quiet-rail n2 mlx5_1" },
	{ "or all of them", { { 1, 6, ALL, "job", 7 }, { 1, 6, 1, "rx_bytes", 0 } }, "OK" },
	{ "a host with half of the ranks", { { 1, 6, ALL, "job", 7 }, { 6, 6, 2, "rx_bytes", 0 }, { 6, 6, 3, "rx_bytes", 0 } }, "OK" },
	{ "another job needs fewer rails", { { 1, 6, ALL, "job", 7 }, { 7, 7, ALL, "job", 8 }, { 7, 7, 1, "rx_bytes", 0 } }, "OK" },
	{ "traffic that is not the job's", { { 1, 6, 0, "job", 7 }, { 2, 2, 1, "rx_bytes", 0 } }, "OK" },

	/* A peer. */
	{ "a peer with no trouble of its own", { { 8, 8, 3, "speed", 100 }, { 9, 9, 0, TIMEOUTS, 0.3 }, { 6, 6, ALL, "absent", 1 } },
	  "OK; is n2 mlx5_1/1", .peer = "10.1.0.2" },
	{ "one whose link fell", { { 2, 2, 1, "down", 1, 5 }, { 9, 9, 0, "down", 1, 15 } },
	  "CRITICAL; is n2 mlx5_1/1; hard-fault n2 mlx5_1", .peer = "10.1.0.2" },
	{ "one that only the others accuse", { { 1, 3, 0, "dead_qp_to", 12, 9, 9 }, { 1, 3, 0, TIMEOUTS, 0.133, 8, 9 } },
	  "CRITICAL; is n12 mlx5_0/1; shared-peer n12 mlx5_0 > n[1-3]; error on n[1-3]", .peer = "10.0.0.12" },
	{ "one that is a victim", { { 5, 5, 0, PAUSES, 2e5 }, { 6, 16, 0, PAUSED, 9e5 } },
	  "CRITICAL; is n7 mlx5_0/1; pause-source n5 mlx5_0 > n[6-16]; pause-time on n7", .peer = "10.0.0.7" },
	{ "or both a victim and a culprit",
	  { { 5, 5, 0, PAUSES, 2e5 }, { 6, 9, 0, PAUSED, 9e5 }, { 1, 3, 1, TIMEOUTS, 50 }, { 1, 3, 1, "peer", 7 } },
	  "CRITICAL; is n7 mlx5_1/1; pause-source n5 mlx5_0 > n[6,8-9]; shared-peer n7 mlx5_1 > n[1-3]; pause-time on n7",
	  .peer = "10.1.0.7" },
	{ "a link that is only a part of a suspect", { { 2, 2, 0, "down", 1, 5 }, { 2, 2, 1, "removed", 1, 9 } },
	  "CRITICAL; is n2 mlx5_1/1; hard-fault n2 mlx5_0; device-removed on n2", .peer = "10.1.0.2" },
	{ "its notes are told too", { { 2, 2, ALL, "gid_index", 5, 1, 8 } },
	  "OK; is n2 mlx5_1/1; gid-moved on n2", .peer = "10.1.0.2" },
	{ "an address that no host has", { { 8, 8, 3, "speed", 100 }, { 6, 6, ALL, "absent", 1 } },
	  "UNKNOWN; silent n6", .peer = "10.1.0.6" },
	{ "a LID of two fabrics", { { 1, 16, ALL, "lid", 1 } }, "OK; is n2 mlx5_0/1, n2 mlx5_3/1", .peer = "lid:2" },

	/* The comparison excuses nothing. */
	{ "every link is down", { { 1, 16, ALL, "down", 1 } }, "CRITICAL; fleet-wide > n[1-16]" },
	{ "or goes down", { { 1, 16, ALL, "down", 1, 9 }, { 1, 16, ALL, TIMEOUTS, 0.2, 9, 10 } },
	  "CRITICAL; fleet-wide > n[1-16]" },
	{ "or is in INIT", { { 1, 16, ALL, "state", STATE_INIT } }, "CRITICAL; fleet-wide > n[1-16]" },
	{ "or is full of errors", { { 1, 16, ALL, "symbol_error", 5000 } }, "CRITICAL; fleet-wide > n[1-16]" },
	{ "or has a narrow slot", { { 1, 16, 0, "narrow", 1 } }, "WARNING; fleet-wide > n[1-16]" },
	{ "a rail that was in use is down on every host", { { 1, 16, 3, "down", 1 }, { 1, 16, ALL, "carried", 1 } },
	  "CRITICAL; bad-rail mlx5_3 > n[1-16]" },
	{ "errors in a fleet of two", { { 2, 2, 1, "symbol_error", 30 } }, "WARNING; noisy-link n2 mlx5_1", .hosts = 2 },
	{ "a link that is down there", { { 2, 2, 1, "down", 1 } }, "CRITICAL; hard-fault n2 mlx5_1", .hosts = 2 },
	{ "or missing", { { 2, 2, 1, "absent", 1 } }, "WARNING; missing-link n2", .hosts = 2 },
	{ "or slow", { { 2, 2, 1, "speed", 100 } }, "WARNING; slow-link n2 mlx5_1", .hosts = 2 },
	{ "a host that lacks several links", { { 3, 3, 1, "absent", 1 }, { 3, 3, 2, "absent", 1 } },
	  "WARNING; missing-link n3" },
	{ "a few that lack one", { { 3, 5, 1, "absent", 1 } },
	  "WARNING; missing-link n3; missing-link n4; missing-link n5" },
	{ "among few more that are whole", { { 1, 2, 1, "absent", 1 } },
	  "WARNING; missing-link n1; missing-link n2", .hosts = 5 },
	{ "one that lacks most", { { 3, 3, 1, "absent", 1 }, { 3, 3, 2, "absent", 1 }, { 3, 3, 3, "absent", 1 } },
	  "WARNING; missing-link n3" },
	{ "many that lack one were built so", { { 1, 6, 1, "absent", 1 } }, "OK" },
	{ "a host with one odd board is still compared", { { 3, 3, 0, "board", 2 }, { 3, 3, 2, "down", 1 } },
	  "CRITICAL; hard-fault n3 mlx5_2" },
	{ "as is that board", { { 3, 3, 0, "board", 2 }, { 3, 3, 0, "speed", 200 } }, "WARNING; slow-link n3 mlx5_0" },
	{ "rare but steady CRC errors", { { 8, 8, 0, "rx_crc_errors_phy", 0.03 } }, "WARNING; noisy-link n8 mlx5_0" },
	{ "a single one names no suspect", { { 8, 8, 0, "rx_crc_errors_phy", 0.03, 4, 4 } }, "WARNING; error on n8" },
	{ "a suspect's other faults are listed", { { 8, 8, 3, "speed", 100 }, { 8, 8, 3, "rx_oversize_pkts_phy", 500 } },
	  "CRITICAL; slow-link n8 mlx5_3; error on n8" },
	{ "a dead rank in a ring",
	  { { 1, 16, 0, "ring", 1 }, { 4, 4, 0, TIMEOUTS, 0.133, 8, 9 }, { 6, 6, 0, TIMEOUTS, 0.133, 8, 9 } },
	  "CRITICAL; shared-peer n5 mlx5_0 > n[4,6]" },
	{ "timeouts at other times are chance",
	  { { 1, 16, 0, "ring", 1 }, { 4, 4, 0, TIMEOUTS, 0.133, 2, 3 }, { 6, 6, 0, TIMEOUTS, 0.133, 14, 15 } },
	  "WARNING; retry on n[4,6]" },
	{ "failed QPs tell which of several peers",
	  { { 1, 3, 0, "peer", 9 }, { 1, 3, 0, "dead_qp_to", 12, 9, 9 }, { 1, 3, 0, TIMEOUTS, 0.133, 8, 9 } },
	  "CRITICAL; shared-peer n12 mlx5_0 > n[1-3]; error on n[1-3]" },
	{ "one is witness enough", { { 1, 16, 0, "ring", 1 }, { 4, 4, 0, "dead_qp_to", 5, 9, 9 }, { 4, 4, 0, TIMEOUTS, 0.133, 8, 9 } },
	  "CRITICAL; shared-peer n5 mlx5_0 > n4; error on n4" },
	{ "a victim's QP is named, whatever the suspect's rule",
	  { { 5, 5, 0, "down", 1, 8 }, { 4, 4, 0, "dead_qp_to", 5, 9, 9 }, { 4, 4, 0, TIMEOUTS, 0.133, 8, 9 } },
	  "CRITICAL; hard-fault n5 mlx5_0 > n4; error on n4" },
	{ "but not against a server that many reach",
	  { { 1, 15, 0, "peer", 16 }, { 4, 4, 0, "dead_qp_to", 16, 9, 9 }, { 4, 4, 0, TIMEOUTS, 0.133, 8, 9 } },
	  "WARNING; error on n4; retry on n4" },

	/* What is within its limits accuses nobody. */
	{ "pause that reaches others", { { 5, 5, 0, PAUSES, 3.5e4 }, { 6, 9, 0, PAUSED, 1.5e4 } }, "OK" },
	{ "a few frames of it", { { 5, 5, 0, "tx_prio3_pause", 150 }, { 6, 9, 0, "rx_prio3_pause", 20 } }, "OK" },
	{ "unless those are held up", { { 5, 5, 0, PAUSES, 3.5e4 }, { 6, 9, 0, PAUSED, 3e5 } },
	  "CRITICAL; pause-source n5 mlx5_0 > n[6-9]" },
	{ "a receiver that MPI's senders wait for is only a warning",
	  { { 1, 1, 0, "out_of_buffer", 1000 }, { 2, 4, 0, "rnr_nak_retry_err", 300 } },
	  "WARNING; noisy-link n1 mlx5_0 > n[2-4]" },

	/* Times. */
	{ "a host whose samples are a week old", { { 3, 3, ALL, "clock", -604800 }, { 3, 3, 1, "down", 1, 4 } },
	  "UNKNOWN; silent n3" },
	{ "or of the future", { { 3, 3, ALL, "clock", 604800 } }, "UNKNOWN; silent n3" },
	{ "a shell that reaches its hosts in waves", { { 5, 9, ALL, "clock", 200 }, { 10, 16, ALL, "clock", 400 } }, "OK" },
	{ "a clock that is set back accuses nobody",
	  { { 6, 6, ALL, "clock", -3600, 10 }, { 1, 3, ALL, TIMEOUTS, 50, 10 } },
	  "WARNING; unexplained n[1-3]; silent n6" },

	/* LIDs. */
	{ "a LID that two fabrics have", { { 1, 16, ALL, "lid", 1 }, { 1, 5, 3, TIMEOUTS, 50 }, { 1, 5, 3, "peer", 12 } },
	  "CRITICAL; shared-peer n12 mlx5_3 > n[1-5]" },
	{ "one whose owner on this fabric is not in the input",
	  { { 1, 16, ALL, "lid", 1 }, { 12, 12, 3, "own", 77 }, { 1, 5, 3, TIMEOUTS, 50 }, { 1, 5, 3, "peer", 12 } },
	  "CRITICAL; shared-peer lid:12 > n[1-5]" },
	{ "one that only another rail has may be of another fabric",
	  { { 1, 16, ALL, "lid", 1 }, { 1, 16, 3, "absent", 1 }, { 1, 5, 0, TIMEOUTS, 50 }, { 1, 5, 0, "peer", 112 } },
	  "CRITICAL; shared-peer lid:112 > n[1-5]" },
};
/* clang-format on */

struct place {
	const struct scene *scene;
	int host, rail, tick;
};

static bool applies(const struct deviation *change, const struct place *at)
{
	return at->host >= change->first && at->host <= change->last && at->tick >= change->tick &&
	       (!change->last_tick || at->tick <= change->last_tick) &&
	       (change->rail == ALL || change->rail == at->rail);
}

static double value_of(const struct place *at, const char *what, double usual)
{
	for (const struct deviation *change = at->scene->changes; change->what; change++)
		if (applies(change, at) && strcmp(change->what, what) == 0)
			usual = change->value;
	return usual;
}

static const char *spell(struct fleet *fleet, const char *prefix, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%s%.0f", prefix, number);
	return fleet_text(fleet, text);
}

/* With "lid", rail 3 is on a fabric of its own, whose LIDs are those of rail 0. */
static const char *address_of(struct fleet *fleet, const struct place *at, double host)
{
	char subnet[24];

	snprintf(subnet, sizeof(subnet), "10.%d.0.", at->rail);
	return value_of(at, "lid", 0) > 0 ? spell(fleet, "lid:", host + 100 * (at->rail % 3))
					  : spell(fleet, subnet, host);
}

static void describe(struct fleet *fleet, const struct place *at, struct value *facts)
{
	const double state = value_of(at, "down", 0) > 0 ? STATE_DOWN : PORT_STATE_ACTIVE;

	facts[FACT_STATE] = number_value((uint64_t)value_of(at, "state", state));
	facts[FACT_SPEED] = number_value((uint64_t)(value_of(at, "speed", 400) * 1e9));
	facts[FACT_BOARD] = fact_text(FACT_BOARD, spell(fleet, "MT_", value_of(at, "board", 1)));
	facts[FACT_FIRMWARE] =
		fact_text(FACT_FIRMWARE, spell(fleet, "28.", value_of(at, "firmware", 39)));
	facts[FACT_ADDRESSES] =
		fact_text(FACT_ADDRESSES, address_of(fleet, at, value_of(at, "own", at->host)));
	facts[FACT_MTU] = number_value((uint64_t)value_of(at, "mtu", 9000));
	facts[FACT_HAS_CARRIED] = flag_value(value_of(at, "carried", 0) > 0);
	facts[FACT_PCIE_DOWNGRADED] = flag_value(value_of(at, "narrow", 0) > 0);
}

static void set_choice(const struct place *at, struct value *facts, enum fact_id id,
		       const char *usual, const char *other)
{
	facts[id] = fact_text(id, value_of(at, fact_table[id].key, 0) > 0 ? other : usual);
	facts[id] = value_is_known(facts[id]) ? facts[id] : ABSENT_VALUE;
}

/* A fact's key makes it differ from the usual. */
static void describe_settings(const struct place *at, struct value *facts)
{
	set_choice(at, facts, FACT_PFC, "3", "none");
	set_choice(at, facts, FACT_TRUST, "dscp", "pcp");
	set_choice(at, facts, FACT_DSCP_MAP, "default", "26:4");
	set_choice(at, facts, FACT_GLOBAL_PAUSE, "none", "rx,tx");
	set_choice(at, facts, FACT_FEC, "rs", "none");
	set_choice(at, facts, FACT_IOMMU, "identity", "DMA-FQ");
	set_choice(at, facts, FACT_GPUDIRECT, "peermem", "none");
	set_choice(at, facts, FACT_GPU, "0000:18:00.0", "");
	set_choice(at, facts, FACT_ACS_REDIRECT, "", "0000:16:00.0");
	set_choice(at, facts, FACT_CONFIG_UNSEEN, "", "ACS");
	set_choice(at, facts, FACT_HEALTH_UNSEEN, "", "the log");
	facts[FACT_GID_INDEX] = number_value((uint64_t)value_of(at, "gid_index", 3));
	facts[FACT_NO_ROUTABLE_GID] = flag_value(value_of(at, "no_routable_gid", 0) > 0);
	facts[FACT_IS_VIRTUAL] = flag_value(value_of(at, "virtual", 0) > 0);
	facts[FACT_IS_VF] = flag_value(value_of(at, "vf", 0) > 0);
}

static void add_qps(struct fleet *fleet, struct link_qps *qps, const struct place *at)
{
	if (value_of(at, "job", 0) > 0)
		fleet_add_job(fleet, qps, spell(fleet, "", value_of(at, "job", 0)));
	if (value_of(at, "peer", 0) > 0)
		fleet_add_peer(fleet, qps, address_of(fleet, at, value_of(at, "peer", 0)), 0);
	for (int side = -1; value_of(at, "ring", 0) > 0 && side <= 1; side += 2)
		fleet_add_peer(fleet, qps,
			       address_of(fleet, at, (at->host + HOSTS - 1 + side) % HOSTS + 1), 0);
}

static struct evidence observe(struct fleet *fleet, struct fleet_host *host, const struct place *at,
			       struct link *link)
{
	static const struct stat_error unread = { EIO, "cannot read" };
	struct evidence evidence = { link, .has_bytes = true };

	*link = link_numbered((unsigned int)(at->rail + value_of(at, "renumbered", 0)));
	snprintf(link->netns.name, sizeof(link->netns.name),
		 value_of(at, "pod", 0) > 0 ? "pod" : "host");
	describe(fleet, at, evidence.facts);
	describe_settings(at, evidence.facts);
	add_qps(fleet, fleet_qps(fleet, host, link), at);
	if (evidence.facts[FACT_STATE].number == PORT_STATE_ACTIVE)
		evidence.rx_bytes = (uint64_t)(value_of(at, "rx_bytes", 1e10) * TICK_S);
	if (value_of(at, "dead_qp_to", 0) > 0) {
		struct failed_qp qp = { .lqpn = 178 };
		struct growth death = growth_named("req_transport_retries_exceeded");

		snprintf(qp.peer.text, sizeof(qp.peer.text), "%s",
			 address_of(fleet, at, value_of(at, "dead_qp_to", 0)));
		death.delta = 1;
		vec_push(&evidence.failed, qp);
		vec_push(&evidence.counters, death);
	}
	if (value_of(at, "removed", 0) > 0)
		evidence.presence = LINK_REMOVED;
	if (value_of(at, "unread", 0) > 0)
		evidence.parts[PART_DRIVER] = (struct part_evidence){ PART_FAILED, &unread };
	for (const struct deviation *change = at->scene->changes; change->what; change++) {
		struct growth growth = growth_named(change->what);

		if (!applies(change, at) || !counter_is_judged(growth.name, growth.info))
			continue;
		growth.delta = (uint64_t)(change->value * TICK_S + 0.5);
		vec_push(&evidence.counters, growth);
	}
	return evidence;
}

static void observe_tick(struct fleet *fleet, struct fleet_host *host, struct place at)
{
	const int64_t end_s =
		FEED_START_S + (int64_t)at.tick * TICK_S + (int64_t)value_of(&at, "clock", 0);
	struct window window = { NULL, end_s * NS_PER_S, TICK_S * NS_PER_S };
	struct link links[RAILS];

	for (at.rail = 0; at.rail < RAILS; at.rail++)
		if (value_of(&at, "absent", 0) < 1)
			vec_push(&window.links, observe(fleet, host, &at, &links[at.rail]));
	feed(host, &window);
}

static void put_hosts(struct out *out, const char *label, host_names *names)
{
	char *text = hostlist_fold(names);

	if (names->count)
		out_format(out, "%s %s", label, text);
	free(text);
	vec_free(names);
}

static void put_verdict(struct out *out, const struct fleet_verdict *verdict)
{
	host_names names = { 0 };

	out_string(out, health_name(verdict->level));
	if (verdict->owners.count)
		out_format(out, "; is %s", owners_phrase(&verdict->owners).text);
	vec_for_each(each, &verdict->suspects) {
		const struct fleet_suspect *suspect = *each;

		out_format(out, "; %s", suspect->rule);
		if (suspect->host || suspect->peer)
			out_format(out, " %s", suspect->host ? suspect->host->name : suspect->peer);
		if (suspect->link)
			out_format(out, " %s", suspect->link->name);
		vec_for_each(victim, &suspect->victims)
			vec_push(&names, victim->host->name);
		put_hosts(out, " >", &names);
	}
	vec_for_each(victim, &verdict->unexplained)
		vec_push(&names, victim->host->name);
	put_hosts(out, "; unexplained", &names);
	vec_for_each(group, &verdict->groups) {
		out_format(out, "; %s%s", group->is_fleet_wide ? "fleet-wide " : "",
			   group->worst.finding->rule->name);
		vec_for_each(each, &group->hosts)
			vec_push(&names, each->host->name);
		put_hosts(out, " on", &names);
	}
	vec_for_each(silence, &verdict->silent)
		vec_push(&names, silence->host->name);
	put_hosts(out, "; silent", &names);
	vec_for_each(note, &verdict->notes)
		if (strstr(note->what, "differs between"))
			out_format(out, "; note on %.*s",
				   (int)(strstr(note->what, " differs") - note->what), note->what);
		else if (starts_with(note->what, "not looked at"))
			out_format(out, "; %s", note->what);
	out_char(out, '\0');
}

static bool is_judged_rightly(const struct scene *scene)
{
	struct out said = { .fd = OUT_MEMORY };
	struct fleet_verdict verdict;
	struct fleet fleet = { 0 };
	struct qp_filter filter = { .job = scene->job };
	struct place at = { scene };
	struct peer peer;
	bool is_right;

	for (at.host = 1; at.host <= (scene->hosts ? scene->hosts : HOSTS); at.host++)
		for (at.tick = 1; at.tick <= TICKS; at.tick++)
			observe_tick(&fleet, fleet_host(&fleet, spell(&fleet, "n", at.host)), at);
	if (scene->peer) {
		snprintf(peer.text, sizeof(peer.text), "%s", scene->peer);
		filter.peers = (peer_list){ &peer, 1 };
	}
	verdict = fleet_correlate(&fleet, &filter);
	put_verdict(&said, &verdict);
	is_right = strcmp(said.at, scene->verdict) == 0;
	if (!is_right)
		printf("# %s:\n#   got:    %s\n#   wanted: %s\n", scene->name, said.at,
		       scene->verdict);
	out_free(&said);
	fleet_verdict_free(&verdict);
	fleet_free(&fleet);
	return is_right;
}

TEST(each_scene_gets_its_verdict)
{
	size_t right = 0;

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++)
		right += is_judged_rightly(&scenes[i]);
	assert_int_equal(right, ARRAY_SIZE(scenes));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_scene_gets_its_verdict),
	};
	const int failed = cmocka_run_group_tests(tests, NULL, NULL);

	schemas_free();
	fact_texts_free();
	return failed;
}
