// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/chart.h"

#include <sys/param.h>

struct chart *chart_new(void)
{
	struct chart *chart = xcalloc(1, sizeof(*chart));

	chart->slot_ns = NS_PER_MS;
	return chart;
}

static void double_slots(struct chart *chart)
{
	for (size_t i = 0; i < CHART_SLOTS / 2; i++) {
		const struct chart_slot *pair = &chart->slot[2 * i];

		chart->slot[i] = (struct chart_slot){ pair[0].rx_bytes + pair[1].rx_bytes,
						      pair[0].tx_bytes + pair[1].tx_bytes,
						      pair[0].known_ns + pair[1].known_ns };
	}
	memset(&chart->slot[CHART_SLOTS / 2], 0, sizeof(chart->slot) / 2);
	chart->slot_ns *= 2;
}

/* How much of slot `i` lies between the two times. */
static int64_t overlap_ns(const struct chart *chart, int64_t i, int64_t from_ns, int64_t to_ns)
{
	const int64_t start_ns = i * chart->slot_ns;

	return MIN(to_ns - start_ns, chart->slot_ns) - MAX(from_ns - start_ns, 0);
}

void chart_add(struct chart *chart, int64_t from_ns, int64_t to_ns, double rx, double tx)
{
	while (to_ns / chart->slot_ns >= CHART_SLOTS)
		double_slots(chart);
	for (int64_t i = from_ns / chart->slot_ns; i <= to_ns / chart->slot_ns; i++) {
		const int64_t ns = overlap_ns(chart, i, from_ns, to_ns);

		chart->slot[i].rx_bytes += rx * ns_to_seconds(ns);
		chart->slot[i].tx_bytes += tx * ns_to_seconds(ns);
		chart->slot[i].known_ns += ns;
	}
}

double chart_rate(const struct chart *chart, int64_t from_ns, int64_t to_ns)
{
	const int64_t last = MIN(to_ns / chart->slot_ns, CHART_SLOTS - 1);
	double rx_bytes = 0, tx_bytes = 0, seconds = 0;

	for (int64_t i = from_ns / chart->slot_ns; i <= last; i++) {
		const double part =
			(double)overlap_ns(chart, i, from_ns, to_ns) / (double)chart->slot_ns;

		rx_bytes += part * chart->slot[i].rx_bytes;
		tx_bytes += part * chart->slot[i].tx_bytes;
		seconds += part * ns_to_seconds(chart->slot[i].known_ns);
	}
	if (seconds * 2 <= ns_to_seconds(to_ns - from_ns))
		return CHART_UNKNOWN;
	return MAX(rx_bytes, tx_bytes) / seconds;
}
