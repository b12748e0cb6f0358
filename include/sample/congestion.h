/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What held a link's traffic up, also below any limit, so that two runs can be compared. */
#ifndef SAMPLE_CONGESTION_H
#define SAMPLE_CONGESTION_H

#include "sample/sample.h"

/* Each is absent if the link has no counter for it. */
struct congestion {
	/* Percent of the time, for the worst priority: by pauses received, and by pauses sent. */
	struct value rx_paused, tx_paused;
	struct value marked;	  /* percent of the packets received that had an ECN mark */
	struct value pcie_stalls; /* seconds in which PCIe held the adapter up */
};

enum congestion_count {
	COUNT_RX_PAUSED,
	COUNT_TX_PAUSED,
	COUNT_MARKED,
	COUNT_PCIE_STALLS,
	COUNT_PACKETS,
	CONGESTION_COUNTS,
};

/* What those are made from, in one tick or summed over many. All zeros is none. */
struct congestion_counts {
	struct {
		uint64_t delta;
		bool exists, has_delta, behind, lost;
	} at[CONGESTION_COUNTS];
};

struct congestion_counts congestion_of_tick(const struct sampled_link *link);
void congestion_add(struct congestion_counts *sum, const struct congestion_counts *tick);
struct congestion congestion_over(const struct congestion_counts *sum, int64_t interval_ns);

#endif
