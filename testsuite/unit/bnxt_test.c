// SPDX-License-Identifier: GPL-2.0-or-later
/* What is believed of bnxt_re's counters. */
#include "source/bnxt.h"
#include "unit.h"

enum {
	PACKETS,
	GOOD_PACKETS,
	TIMEOUTS,
	ACTIVE_QPS,
};

struct step {
	int64_t ms;
	uint64_t packets, good_packets;
	enum part_state state;
	enum value_state traffic, errors;
	bool forced;
};

static void play(const struct step *steps, size_t count)
{
	static const char *const names[] = { "rx_pkts", "rx_roce_good_pkts", "to_retransmits",
					     "active_qps" };
	struct bnxt_history history = { 0 };
	struct values values = { 0 };

	for (const struct step *step = steps; step < steps + count; step++) {
		values_reset(&values, schema_intern(FAMILY_BNXT_RE, names, ARRAY_SIZE(names)),
			     VALUE_KNOWN);
		values.value[PACKETS] = step->packets;
		values.value[GOOD_PACKETS] = step->good_packets;
		if (bnxt_mark_stale(&history, &values, step->ms * NS_PER_MS, step->forced) !=
			    step->state ||
		    values_state(&values, PACKETS) != step->traffic ||
		    values_state(&values, TIMEOUTS) != step->errors ||
		    values_state(&values, ACTIVE_QPS) != VALUE_KNOWN)
			fail_msg("the reading at %d ms", (int)step->ms);
	}
	values_free(&values);
}

TEST(traffic_is_let_through_every_two_seconds)
{
	static const struct step steps[] = {
		{ 1000, 10, 10, PART_READ },
		{ 1500, 10, 20, PART_DEFERRED, VALUE_DEFERRED },
		{ 2000, 30, 30, PART_DEFERRED, VALUE_DEFERRED },
		{ 2990, 40, 40, PART_READ },
		{ 3100, 40, 50, PART_READ, .forced = true },
	};

	play(steps, ARRAY_SIZE(steps));
}

TEST(errors_are_unknown_while_the_firmware_misses_packets)
{
	static const struct step steps[] = {
		{ 1000, 10000, 10000, PART_READ },
		{ 3000, 20000, 10000, PART_READ },
		{ 5000, 30000, 10000, PART_FAILED, VALUE_KNOWN, VALUE_UNKNOWN },
		{ 5500, 30000, 10000, PART_FAILED, VALUE_DEFERRED, VALUE_UNKNOWN },
		{ 9000, 30000, 10000, PART_FAILED, VALUE_KNOWN, VALUE_UNKNOWN },
		{ 11000, 500, 500, PART_READ },
	};

	play(steps, ARRAY_SIZE(steps));
}

TEST(a_total_that_catches_up_after_the_traffic_is_no_fault)
{
	static const struct step steps[] = {
		{ 1000, 10000, 90000, PART_READ },
		{ 3000, 90000, 90000, PART_READ },
		{ 5000, 90010, 90000, PART_READ },
	};

	play(steps, ARRAY_SIZE(steps));
}

TEST(a_vf_has_no_good_packets)
{
	static const struct step steps[] = {
		{ 1000, 10000, 0, PART_READ },
		{ 3000, 20000, 0, PART_READ },
		{ 5000, 30000, 0, PART_READ },
	};

	play(steps, ARRAY_SIZE(steps));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(traffic_is_let_through_every_two_seconds),
		cmocka_unit_test(errors_are_unknown_while_the_firmware_misses_packets),
		cmocka_unit_test(a_total_that_catches_up_after_the_traffic_is_no_fault),
		cmocka_unit_test(a_vf_has_no_good_packets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
