// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "health/thresholds.h"
#include "sample/counter_set.h"
#include "unit.h"

static const struct schema *mlx5(size_t count)
{
	static const char *const names[] = { "out_of_buffer", "rnr_nak_retry_err", "np_cnp_sent",
					     "cc_rx_ce_pkts" };

	return schema_intern(FAMILY_UNKNOWN, names, count);
}

static struct moment at_second(int64_t second)
{
	return (struct moment){ second * NS_PER_S };
}

#define FEED(set, schema, second, ...)                                           \
	set_update(set, &(struct values){ schema, (uint64_t[]){ __VA_ARGS__ } }, \
		   at_second(second), NULL)

TEST(deltas_on_the_edges)
{
	static const struct {
		uint64_t before, now;
		unsigned int bits;
		enum change change;
		uint64_t delta;
	} rows[] = {
		{ 7, 7, 32, CHANGE_GREW, 0 },
		{ 0xffffffff, 0, 32, CHANGE_WRAPPED, 1 },
		{ 0xffffffff, 0, 64, CHANGE_RESET, 0 },
		{ 5000, 100, 32, CHANGE_RESET, 0 },
		{ 5000, 100, 64, CHANGE_RESET, 0 },
		{ 0, 3000000000, 32, CHANGE_GREW, 3000000000 },
		{ 0x1fffffff0, 0x100000005, 32, CHANGE_WRAPPED, 0x15 },
		{ 0x80000001, 0, 32, CHANGE_WRAPPED, 0x7fffffff },
		{ 0x80000000, 0, 32, CHANGE_RESET, 0 },
		{ 0, UINT64_MAX, 64, CHANGE_GREW, UINT64_MAX },
		{ UINT64_MAX, 4, 64, CHANGE_WRAPPED, 5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t delta;

		if (counter_delta(rows[i].before, rows[i].now, rows[i].bits, &delta) !=
			    rows[i].change ||
		    delta != rows[i].delta)
			fail_msg("row %zu gave %" PRIu64, i, delta);
	}
}

TEST(a_total_of_wrapping_parts_gives_the_true_sum)
{
	uint64_t seed = 3, events = 0;
	struct counter_set set = { 0 };
	uint32_t parts[5] = { 0 };

	for (int64_t second = 1; second < 20000; second++) {
		uint64_t total = 0, added = 0;

		for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
			const uint32_t step = second > 1 ? draw(&seed) % (1U << 28) : 0;

			parts[i] += step;
			added += step;
			total += parts[i];
		}
		FEED(&set, mlx5(1), second, total);
		events += added;
		assert_int_equal(set.at[0].delta, added);
		assert_int_equal(set.at[0].total, events);
	}
	set_free(&set);
}

TEST(a_sure_reset_unmasks_one_that_looks_like_a_wrap)
{
	struct counter_set set = { 0 };

	FEED(&set, mlx5(3), 1, 4000000000, 9, 0);
	FEED(&set, mlx5(3), 2, 0, 0, 2);
	assert_false(set.at[0].has_delta);
	assert_true(set.at[1].was_reset);
	assert_int_equal(set.at[2].delta, 2);
	FEED(&set, mlx5(3), 4, 6, 0, 2);
	assert_int_equal(set.at[0].total, 4000000006);
	assert_true(set.at[0].rate == 3);
	set_free(&set);
}

TEST(a_failed_reading_stretches_the_next_interval)
{
	struct counter_set set = { 0 };

	FEED(&set, mlx5(3), 1, 10, 0, 0);
	set_fail(&set);
	assert_false(set.at[0].has_value);
	FEED(&set, mlx5(4), 5, 30, 0, 0, 99);
	assert_true(set.at[0].rate == 5);
	assert_false(set.at[3].has_delta); /* newly enabled */
	set_free(&set);
}

TEST(a_saturated_counter_has_no_delta)
{
	static const char *const names[] = { "symbol_error", "port_rcv_data" };
	const struct schema *schema = schema_intern(FAMILY_PORT, names, 2);
	struct counter_set set = { 0 }, driver = { 0 };

	FEED(&set, schema, 1, 65530, 10);
	FEED(&set, schema, 2, 65535, 35);
	assert_int_equal(set.at[0].delta, 5);
	assert_true(set.at[0].saturated);
	assert_int_equal(set_throughput(&driver, &set, ROLE_RX_BYTES).delta, 100);
	assert_false(set_throughput(&driver, &set, ROLE_TX_BYTES).sampled);
	FEED(&set, schema, 3, 65535, 35);
	assert_false(set.at[0].has_delta);
	FEED(&set, schema, 4, 1, 35); /* cleared, not wrapped */
	assert_true(set.at[0].was_reset);
	set_free(&set);
}

TEST(a_sum_does_not_fall_when_a_part_goes)
{
	struct counter_set a = { 0 }, b = { 0 }, sum = { 0 };
	const struct counter_set *const parts[] = { &a, &b };

	FEED(&a, mlx5(3), 1, 100, 0, 0);
	FEED(&b, mlx5(4), 1, 50, 0, 0, 1);
	set_combine(&sum, parts, 2, true);
	assert_int_equal(sum.at[0].total, 150);
	FEED(&a, mlx5(3), 2, 103, 0, 0);
	set_combine(&sum, parts, 1, false);
	assert_int_equal(sum.at[0].total, 153);
	assert_int_equal(sum.at[3].total, 1);
	FEED(&a, mlx5(3), 3, 103, 0, 0);
	set_start(&b, mlx5(3), NULL, at_second(2));
	FEED(&b, mlx5(3), 3, 7, 0, 0);
	set_combine(&sum, parts, 2, false);
	assert_int_equal(sum.at[0].delta, 7);
	assert_int_equal(sum.at[0].sum, 10);
	set_free(&a);
	set_free(&b);
	set_free(&sum);
}

TEST(the_documented_thresholds)
{
	static const struct {
		enum counter_family family;
		const char *name;
		double rate;
		enum health health;
	} rows[] = {
		{ FAMILY_MLX5, "resp_local_length_error", 0.01, HEALTH_WARNING },
		{ FAMILY_MLX5, "resp_local_length_error", 101, HEALTH_CRITICAL },
		{ FAMILY_MLX5, "out_of_buffer", 1, HEALTH_OK },
		{ FAMILY_MLX5, "out_of_buffer", 1e9, HEALTH_WARNING },
		{ FAMILY_MLX5, "local_ack_timeout_err", 1 / 4.3, HEALTH_WARNING },
		{ FAMILY_MLX5, "local_ack_timeout_err", 1000, HEALTH_WARNING },
		{ FAMILY_MLX5, "local_ack_timeout_err", 1001, HEALTH_CRITICAL },
		{ FAMILY_MLX5, "np_cnp_sent", 10000, HEALTH_OK },
		{ FAMILY_MLX5, "np_cnp_sent", 1e9, HEALTH_WARNING },
		{ FAMILY_MLX5, "req_cqe_flush_error", 1e9, HEALTH_OK },
		{ FAMILY_MLX5, "rx_write_requests", 1e9, HEALTH_OK },
		{ FAMILY_PORT, "port_xmit_wait", 1e9, HEALTH_OK },
		{ FAMILY_PORT, "link_downed", 0.01, HEALTH_CRITICAL },
		{ FAMILY_NETDEV, "rx_prio3_pause", 1001, HEALTH_OK },
		{ FAMILY_NETDEV, "rx_prio3_pause", 1e9, HEALTH_WARNING },
		{ FAMILY_NETDEV, "rx_prio3_pause_duration", 50000, HEALTH_OK },
		{ FAMILY_NETDEV, "rx_prio3_pause_duration", 500001, HEALTH_CRITICAL },
		{ FAMILY_NETDEV, "tx_pause_storm_error_events", 0.2, HEALTH_CRITICAL },
		{ FAMILY_NETDEV, "rx_corrected_bits_phy", 0.9e6, HEALTH_OK },
		{ FAMILY_NETDEV, "rx_corrected_bits_phy", 1e9, HEALTH_WARNING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (thresholds_judge(&(threshold_list){ 0 }, rows[i].name,
				     catalogue_find(rows[i].family, rows[i].name),
				     rows[i].rate) != rows[i].health)
			fail_msg("%s at %g is misjudged", rows[i].name, rows[i].rate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(deltas_on_the_edges),
		cmocka_unit_test(a_total_of_wrapping_parts_gives_the_true_sum),
		cmocka_unit_test(a_sure_reset_unmasks_one_that_looks_like_a_wrap),
		cmocka_unit_test(a_failed_reading_stretches_the_next_interval),
		cmocka_unit_test(a_saturated_counter_has_no_delta),
		cmocka_unit_test(a_sum_does_not_fall_when_a_part_goes),
		cmocka_unit_test(the_documented_thresholds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
