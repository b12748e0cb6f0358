/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A link's throughput over any length of time, in a fixed amount of memory. */
#ifndef CHART_H
#define CHART_H

#include "base/util.h"

#define CHART_SLOTS 480
#define CHART_UNKNOWN (-1.0)

struct chart_slot {
	double rx_bytes, tx_bytes;
	int64_t known_ns; /* the part of the slot in which those were measured */
};

/* Times count from the chart's start. Slots are merged in pairs when time runs past the last. */
struct chart {
	int64_t slot_ns;
	struct chart_slot slot[CHART_SLOTS];
};

struct chart *chart_new(void);
/* Says that the link had these rates, in bytes a second, between the two times. */
void chart_add(struct chart *chart, int64_t from_ns, int64_t to_ns, double rx, double tx);
/* The mean rate in the busier direction; CHART_UNKNOWN if under half of the time was measured. */
double chart_rate(const struct chart *chart, int64_t from_ns, int64_t to_ns);

#endif
