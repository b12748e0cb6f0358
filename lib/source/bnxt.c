// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/bnxt.h"

/* The two counts need not agree on packets that were damaged, or only carried a notification. */
#define STRAY_PACKETS_MAX 1000

static uint64_t value_of(const struct values *values, const char *name)
{
	const size_t i = schema_find(values->schema, name);

	return i < values_count(values) && values_state(values, i) == VALUE_KNOWN ? values->value[i]
										  : 0;
}

/* Whether packets arrive that the firmware's count misses. On a VF that count is always 0. */
static bool firmware_stands_still(struct bnxt_history *history, const struct values *values,
				  int64_t now_ns)
{
	const uint64_t good = value_of(values, "rx_roce_good_pkts");
	const uint64_t packets = value_of(values, "rx_pkts");

	if (good != history->good_packets) {
		history->good_packets = good;
		history->good_moved_ns = now_ns;
		history->settled_packets = 0;
	}
	if (good && !history->settled_packets && now_ns - history->good_moved_ns >= BNXT_TRAFFIC_NS)
		history->settled_packets = packets;
	return history->settled_packets && packets > history->settled_packets + STRAY_PACKETS_MAX;
}

enum part_state bnxt_mark_stale(struct bnxt_history *history, struct values *values, int64_t now_ns,
				bool forced)
{
	const struct counter_info *const *info = schema_info(values->schema);
	const bool stands_still = firmware_stands_still(history, values, now_ns);
	const bool is_early =
		!forced && history->traffic_ns && now_ns - history->traffic_ns < BNXT_TRAFFIC_NS;

	if (!is_early)
		history->traffic_ns = now_ns;
	if (!stands_still && !is_early)
		return PART_READ;
	if (!values->state)
		values->state =
			memset(xcalloc(values_count(values), 1), VALUE_KNOWN, values_count(values));
	for (size_t i = 0; i < values_count(values); i++) {
		if (values->state[i] == VALUE_SKIPPED)
			continue;
		if (info[i]->role && is_early)
			values->state[i] = VALUE_DEFERRED;
		else if (!info[i]->role && info[i]->class != CLASS_RESOURCE && stands_still)
			values->state[i] = VALUE_UNKNOWN;
	}
	return stands_still ? PART_FAILED : PART_DEFERRED;
}
