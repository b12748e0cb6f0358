// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/budget.h"
#include "unit.h"

#define TICK_NS (10 * NS_PER_MS)
#define SECONDS 100

/* Ticks as the live source does, and counts each bucket's reads. Returns the commands spent. */
static uint64_t play(uint64_t rate, const uint64_t cost[BUCKET_COUNT], uint64_t reads[BUCKET_COUNT])
{
	struct budget budget = { .rate = rate };
	uint64_t spent = 0;

	memset(reads, 0, BUCKET_COUNT * sizeof(*reads));
	for (int64_t now_ns = TICK_NS; now_ns <= SECONDS * NS_PER_S; now_ns += TICK_NS) {
		budget_earn(&budget, BUCKET_THROUGHPUT, now_ns);
		for (size_t i = 0; i < BUCKET_COUNT; i++) {
			if (!cost[i] || !budget_allows(&budget, i))
				continue;
			budget_spend(&budget, i, cost[i]);
			spent += cost[i];
			reads[i]++;
		}
	}
	return spent;
}

TEST(the_budget_is_kept_and_used_and_throughput_comes_first)
{
	uint64_t seed = 1;

	for (int round = 0; round < 50; round++) {
		const uint64_t rate = 50 + draw(&seed) % 5000, ticks = SECONDS * NS_PER_S / TICK_NS;
		uint64_t cost[BUCKET_COUNT] = { [BUCKET_THROUGHPUT] = 4,
						[PART_STATE] = 2,
						[PART_PORT] = 17,
						[PART_NETDEV] = 44,
						[PART_DRIVER] = 3 + draw(&seed) % 3000 };
		uint64_t reads[BUCKET_COUNT];
		const uint64_t spent = play(rate, cost, reads);

		/* The last reads are not paid for yet, and each bucket began with some savings. */
		assert_in_range(spent, rate * SECONDS * 95 / 100,
				rate * (SECONDS + 1) + cost[PART_DRIVER] + 67);
		if (rate >= 450)
			assert_int_equal(reads[BUCKET_THROUGHPUT], ticks);
		else
			assert_true(reads[BUCKET_THROUGHPUT] * 4 >= rate * SECONDS * 88 / 100);
		assert_true(reads[PART_DRIVER] >= 1 && reads[PART_NETDEV] > 1);
	}
}

TEST(a_cheap_read_does_not_wait_for_a_dear_one)
{
	const uint64_t cost[BUCKET_COUNT] = { [PART_STATE] = 2, [PART_DRIVER] = 6000 };
	uint64_t reads[BUCKET_COUNT];

	play(1000, cost, reads);
	assert_int_equal(reads[PART_STATE], 10000);
	assert_int_equal(reads[PART_DRIVER], 14); /* the other 800 a second */
}

TEST(a_failing_read_is_tried_ever_less_often)
{
	struct retry retry = { 0 };
	int64_t last_ns = 0, gap_ns = 0;
	int tries = 0;

	for (int64_t now_ns = NS_PER_S; now_ns <= 3600 * NS_PER_S; now_ns += NS_PER_S) {
		if (now_ns < retry.due_ns)
			continue;
		assert_true(now_ns - last_ns >= gap_ns);
		gap_ns = now_ns - last_ns;
		last_ns = now_ns;
		retry_later(&retry, now_ns);
		tries++;
	}
	assert_int_equal(gap_ns, 60 * NS_PER_S);
	assert_in_range(tries, 60, 75);
}

TEST(a_total_is_trusted_only_if_no_counter_ended_meanwhile)
{
	static const struct {
		const char *name;
		uint32_t id_after, qps_after, was_empty;
		uint64_t value_after;
		bool lasted;
	} rows[] = {
		{ "it stayed", 4, 1, 0, 100, true },	 { "it grew", 4, 1, 0, 101, true },
		{ "it ended", 5, 1, 0, 100, false },	 { "its id was reused", 4, 1, 0, 0, false },
		{ "it is ending", 4, 0, 0, 100, false }, { "it has leaked", 4, 0, 4, 100, true },
	};
	const char *const name = "out_of_buffer";
	const struct schema *schema = schema_intern(FAMILY_UNKNOWN, &name, 1);

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t before = 100, after = rows[i].value_after;
		uint32_t lqpn = 178;
		struct qp_counter was = { .id = 4,
					  .lqpns = { &lqpn, 1 },
					  .values = { schema, &before } };
		struct qp_counter now = { .id = rows[i].id_after,
					  .lqpns = { &lqpn, rows[i].qps_after },
					  .values = { schema, &after } };
		id_list empty = { 0 };

		vec_push(&empty, rows[i].was_empty);
		if (counters_lasted(&(counter_list){ &was, 1 }, &(counter_list){ &now, 1 },
				    &empty) != rows[i].lasted)
			fail_msg("%s", rows[i].name);
		vec_free(&empty);
	}
}

TEST(nor_if_a_qp_may_have_brought_its_past_into_a_counter)
{
	static const struct {
		const char *name;
		enum counter_family family;
		bool automatic;
		size_t qps_before; /* of 2; with none, the counter is new */
		uint64_t value_before;
		bool lasted;
		size_t cost;
	} rows[] = {
		{ "nothing joined", FAMILY_IONIC, false, 2, 1, true, 2 },
		{ "a QP joined", FAMILY_IONIC, false, 1, 1, false, 2 },
		{ "a counter began", FAMILY_IONIC, false, 0, 0, false, 2 },
		{ "the first list lacked a value", FAMILY_IONIC, false, 2, 0, false, 2 },
		{ "auto mode binds only new QPs", FAMILY_IONIC, true, 1, 0, true, 2 },
		{ "mlx5 counts from the bind", FAMILY_MLX5, false, 1, 0, true, 1 },
	};
	const char *const name = "errors";

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct schema *schema = schema_intern(rows[i].family, &name, 1);
		uint64_t before = rows[i].value_before, after = 500;
		uint32_t lqpns[] = { 178, 179 };
		struct qp_counter was = { .automatic = rows[i].automatic,
					  .lqpns = { lqpns, rows[i].qps_before },
					  .values = { schema, &before } };
		struct qp_counter now = { .automatic = rows[i].automatic,
					  .lqpns = { lqpns, 2 },
					  .values = { schema, &after } };
		const counter_list first = { &was, rows[i].qps_before > 0 }, second = { &now, 1 };
		id_list empty = { 0 };

		if (counters_lasted(&first, &second, &empty) != rows[i].lasted ||
		    counters_cost(&second) != rows[i].cost)
			fail_msg("%s", rows[i].name);
		vec_free(&empty);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_budget_is_kept_and_used_and_throughput_comes_first),
		cmocka_unit_test(a_cheap_read_does_not_wait_for_a_dear_one),
		cmocka_unit_test(a_failing_read_is_tried_ever_less_often),
		cmocka_unit_test(a_total_is_trusted_only_if_no_counter_ended_meanwhile),
		cmocka_unit_test(nor_if_a_qp_may_have_brought_its_past_into_a_counter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
