// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/congestion.h"

#include <sys/param.h>

#define NS_PER_US 1000
#define PERCENT_DECIMALS 4

/* Several counters tell of the same events, as paused priorities do, so the largest stands. */
static void raise_count(struct congestion_counts *counts, enum congestion_count id,
			const struct counter_stats *stats)
{
	if (!stats->sampled || !stats->has_total)
		return;
	counts->at[id].exists = true;
	counts->at[id].delta = MAX(counts->at[id].delta, stats->delta);
	counts->at[id].has_delta |= stats->has_delta;
	counts->at[id].behind |= stats->behind;
	counts->at[id].lost |= stats->partial;
}

struct congestion_counts congestion_of_tick(const struct sampled_link *link)
{
	const struct counter_stats packets =
		set_throughput(&link->sets[PART_DRIVER], &link->sets[PART_PORT], ROLE_RX_PACKETS);
	struct congestion_counts counts = { 0 };

	for (const struct counter_set *set = link->sets; set < link->sets + PART_COUNT; set++) {
		vec_for_each(i, &set->of_flow) {
			const enum counter_signal signal = set->info[*i]->signal;

			if (signal == MEANS_PAUSE_RECEIVED)
				raise_count(&counts, COUNT_RX_PAUSED, &set->at[*i]);
			else if (signal == MEANS_PAUSE_SENT)
				raise_count(&counts, COUNT_TX_PAUSED, &set->at[*i]);
			else if (signal == MEANS_CONGESTED)
				raise_count(&counts, COUNT_MARKED, &set->at[*i]);
			else if (signal == MEANS_PCIE_STALL)
				raise_count(&counts, COUNT_PCIE_STALLS, &set->at[*i]);
		}
	}
	raise_count(&counts, COUNT_PACKETS, &packets);
	return counts;
}

void congestion_add(struct congestion_counts *sum, const struct congestion_counts *tick)
{
	for (enum congestion_count id = 0; id < CONGESTION_COUNTS; id++) {
		sum->at[id].delta += tick->at[id].delta;
		sum->at[id].exists |= tick->at[id].exists;
		sum->at[id].has_delta |= tick->at[id].has_delta;
		sum->at[id].behind = tick->at[id].behind;
		sum->at[id].lost |= tick->at[id].lost;
	}
}

static struct value count_of(const struct congestion_counts *sum, enum congestion_count id)
{
	struct value count = number_value(sum->at[id].delta);

	if (!sum->at[id].has_delta)
		return sum->at[id].exists ? UNKNOWN_VALUE : ABSENT_VALUE;
	if (sum->at[id].lost || sum->at[id].behind)
		count.state = IS_AT_LEAST;
	return count;
}

/* A part and its whole are not read at one instant, so the part can come out a little larger. */
static struct value percent_of(struct value part, double whole)
{
	struct value percent;

	if (!value_is_known(part))
		return part;
	if (part.number && whole <= 0)
		return UNKNOWN_VALUE;
	percent = real_value(part.number ? MIN(100 * (double)part.number / whole, 100) : 0,
			     PERCENT_DECIMALS);
	percent.state = part.state;
	return percent;
}

struct congestion congestion_over(const struct congestion_counts *sum, int64_t interval_ns)
{
	const double microseconds = (double)interval_ns / NS_PER_US;
	/* A count of packets that alone lacks something would make the share too large. */
	const bool knows_packets = !sum->at[COUNT_PACKETS].lost || sum->at[COUNT_MARKED].lost;

	return (struct congestion){
		percent_of(count_of(sum, COUNT_RX_PAUSED), microseconds),
		percent_of(count_of(sum, COUNT_TX_PAUSED), microseconds),
		percent_of(count_of(sum, COUNT_MARKED),
			   knows_packets ? (double)sum->at[COUNT_PACKETS].delta : 0),
		count_of(sum, COUNT_PCIE_STALLS),
	};
}
