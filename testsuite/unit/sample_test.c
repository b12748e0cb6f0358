// SPDX-License-Identifier: GPL-2.0-or-later
/* Cases in which a careless reader invents numbers, each with its exact figures. */
#include "script.h"

#include "unit.h"

#define ERRORS "out_of_buffer"

struct rig {
	struct script *script;
	struct script_link *link;
	struct thread *first, *second; /* the pids 100 and 200 */
	struct sample sample;
	row_list rows;
};

static int set_up(void **state)
{
	struct rig *rig = xcalloc(1, sizeof(*rig));

	rig->script = script_new();
	rig->link = script_plug(rig->script, "mlx5_0");
	rig->first = script_spawn(rig->script, 100, "first");
	rig->second = script_spawn(rig->script, 200, "second");
	rig->sample.keep_ended_ns = INT64_MAX;
	*state = rig;
	return 0;
}

static int tear_down(void **state)
{
	struct rig *rig = *state;

	vec_free(&rig->rows);
	sample_free(&rig->sample);
	script_free(rig->script);
	free(rig);
	return 0;
}

#define CASE(name)                              \
	static void name##_on(struct rig *rig); \
	static void name(void **state)          \
	{                                       \
		name##_on(*state);              \
	}                                       \
	static void name##_on(struct rig *rig)

static void play(struct rig *rig)
{
	script_play(rig->script, &rig->sample);
}

static const struct row *row_at(struct rig *rig, enum grouping by, size_t place)
{
	rows_group(&rig->sample, by, &rig->rows);
	assert_true(place < rig->rows.count);
	return &rig->rows.at[place];
}

static const struct counter_stats *stats_at(struct rig *rig, enum grouping by, size_t place,
					    const char *name)
{
	const struct counter_stats *stats = row_stats(row_at(rig, by, place), name);

	assert_non_null(stats);
	return stats;
}

static const struct counter_stats *errors_at(struct rig *rig, enum grouping by, size_t place)
{
	return stats_at(rig, by, place, ERRORS);
}

CASE(a_failed_query_adds_no_errors_and_hides_none)
{
	script_bind(rig->link, 178, rig->first, 4, BIND_MANUAL);
	script_qp_add(rig->link, 178, ERRORS, 1000000);
	script_qp_add(rig->link, 178, "packet_seq_err", 2);
	play(rig);
	script_counter(rig->link, 4)->failing = true;
	script_add(rig->link, ERRORS, 3);
	script_add(rig->link, "packet_seq_err", 9);
	script_qp_add(rig->link, 178, ERRORS, 4);
	play(rig);
	assert_false(errors_at(rig, BY_LINK, 0)->has_delta);
	assert_false(stats_at(rig, BY_LINK, 0, "packet_seq_err")->has_delta);
	script_counter(rig->link, 4)->failing = false;
	play(rig);
	assert_int_equal(errors_at(rig, BY_LINK, 0)->delta, 7);
	assert_int_equal(errors_at(rig, BY_LINK, 0)->total, 1000007);
	assert_int_equal(stats_at(rig, BY_LINK, 0, "packet_seq_err")->delta, 9);
	assert_false(row_is_incomplete(row_at(rig, BY_LINK, 0)));
}

CASE(a_job_with_old_errors_ends_without_a_spike)
{
	script_bind(rig->link, 178, rig->first, 4, BIND_MANUAL);
	script_qp_add(rig->link, 178, ERRORS, 100000);
	play(rig);
	script_destroy_qp(rig->link, 178);
	rig->link->outcome[PART_DRIVER] = PART_DEFERRED;
	play(rig);
	assert_false(errors_at(rig, BY_LINK, 0)->has_delta);
	play(rig);
	assert_true(errors_at(rig, BY_LINK, 0)->has_delta);
	assert_int_equal(errors_at(rig, BY_LINK, 0)->sum, 0);
	assert_int_equal(errors_at(rig, BY_LINK, 0)->total, 100000);
}

CASE(a_reset_does_not_make_a_freed_counters_errors_new)
{
	script_bind(rig->link, 178, rig->first, 4, BIND_MANUAL);
	script_qp_add(rig->link, 178, ERRORS, 100);
	play(rig);
	script_destroy_qp(rig->link, 178);
	script_add(rig->link, ERRORS, 900);
	play(rig);
	play(rig);
	*script_value(rig->link, ERRORS) = 0;
	play(rig);
	assert_true(errors_at(rig, BY_LINK, 0)->was_reset);
	assert_int_equal(errors_at(rig, BY_LINK, 0)->total, 1000);
}

CASE(what_stands_after_a_reset_is_new)
{
	script_add(rig->link, ERRORS, 5000000);
	play(rig);
	*script_value(rig->link, ERRORS) = 40000;
	play(rig);
	assert_true(errors_at(rig, BY_LINK, 0)->was_reset && errors_at(rig, BY_LINK, 0)->lost);
	assert_int_equal(errors_at(rig, BY_LINK, 0)->sum, 40000);
}

CASE(a_process_is_charged_only_while_a_counter_is_its_alone)
{
	script_bind(rig->link, 178, rig->first, 4, BIND_MANUAL);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 1000);
	play(rig);
	script_bind(rig->link, 179, rig->second, 4, BIND_MANUAL);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 30);
	script_destroy_qp(rig->link, 178);
	play(rig);
	script_qp_add(rig->link, 179, ERRORS, 5);
	play(rig);
	assert_int_equal(errors_at(rig, BY_PROCESS, 0)->total, 1000);
	assert_true(row_is_incomplete(row_at(rig, BY_PROCESS, 0)));
	assert_int_equal(errors_at(rig, BY_PROCESS, 1)->total, 5);
	assert_int_equal(row_at(rig, BY_PROCESS, 2)->owner->kind, OWNER_SHARED);
	assert_int_equal(errors_at(rig, BY_PROCESS, 2)->total, 30);
	assert_int_equal(errors_at(rig, BY_COUNTER, 0)->sum, 5);
}

CASE(a_counter_of_auto_type_is_nobodys)
{
	script_bind(rig->link, 178, rig->first, 4, BIND_AUTO_TYPE);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 1000);
	play(rig);
	assert_int_equal(row_at(rig, BY_PROCESS, 0)->owner->kind, OWNER_SHARED);
	assert_int_equal(errors_at(rig, BY_PROCESS, 0)->total, 1000);
	assert_int_equal(rig->rows.count, 1);
}

CASE(a_reused_pid_is_a_new_row)
{
	script_bind(rig->link, 178, rig->first, 4, BIND_AUTO_PID);
	script_qp_add(rig->link, 178, ERRORS, 100);
	play(rig);
	script_destroy_qp(rig->link, 178);
	script_bind(rig->link, 178, script_spawn(rig->script, 100, "first"), 4, BIND_AUTO_PID);
	script_qp_add(rig->link, 178, ERRORS, 107);
	play(rig);
	assert_int_equal(errors_at(rig, BY_PROCESS, 0)->total, 100);
	assert_int_equal(errors_at(rig, BY_PROCESS, 1)->total, 107);
	assert_int_equal(row_at(rig, BY_PROCESS, 1)->generation, 1);
}

CASE(a_process_that_moves_gets_its_new_labels)
{
	script_move(rig->script, rig->first, 1);
	script_bind(rig->link, 178, rig->first, 4, BIND_AUTO_PID);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 100);
	script_move(rig->script, rig->first, 2);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 7);
	play(rig);
	assert_int_equal(errors_at(rig, BY_PROCESS, 0)->total, 0);
	assert_string_equal(row_at(rig, BY_PROCESS, 1)->workload->slurm_job, "2");
	assert_int_equal(errors_at(rig, BY_PROCESS, 1)->total, 7);
	assert_int_equal(errors_at(rig, BY_PROCESS, 2)->total, 100);
}

CASE(devices_swap_names_without_a_spike)
{
	struct script_link *other = script_plug(rig->script, "mlx5_1");

	script_add(other, "port_rcv_data", 900000000000);
	script_bind(other, 178, rig->first, 4, BIND_AUTO_TYPE);
	script_qp_add(other, 178, ERRORS, 5000);
	play(rig);
	script_rename(rig->link, "mlx5_1");
	script_rename(other, "mlx5_0");
	script_add(other, "port_rcv_data", 6);
	play(rig);
	assert_string_equal(row_at(rig, BY_LINK, 1)->link->link.name, "mlx5_0");
	assert_int_equal(stats_at(rig, BY_LINK, 0, "port_rcv_data")->delta, 0);
	assert_int_equal(stats_at(rig, BY_LINK, 1, "port_rcv_data")->delta, 6);
	assert_int_equal(stats_at(rig, BY_LINK, 1, "port_rcv_data")->total, 6);
	assert_int_equal(errors_at(rig, BY_COUNTER, 0)->total, 0);
	assert_int_equal(errors_at(rig, BY_PROCESS, 0)->total, 0);
}

CASE(a_slow_reply_gives_no_false_rate)
{
	/* One word arrives each millisecond, and a slow device takes its values last. */
	static const struct {
		int64_t delay_ms;
		uint64_t value;
		double rate; /* 0 for unknown */
	} ticks[] = { { 0, 0, 0 },
		      { 0, 1000, 1000 },
		      { 800, 2800, 0 },
		      { 0, 3000, 1000 },
		      { 0, 4000, 1000 } };

	for (size_t i = 0; i < ARRAY_SIZE(ticks); i++) {
		const struct counter_stats *stats;

		rig->link->delay_ns = ticks[i].delay_ms * NS_PER_MS;
		*script_value(rig->link, "port_rcv_data") = ticks[i].value;
		play(rig);
		stats = stats_at(rig, BY_LINK, 0, "port_rcv_data");
		if (stats->has_rate != (ticks[i].rate > 0) || stats->rate != ticks[i].rate)
			fail_msg("tick %zu has the rate %g", i, stats->rate);
	}
}

CASE(another_netdev_starts_afresh)
{
	play(rig);
	rig->link->state = (struct port_state){ PORT_STATE_ACTIVE, .netdev = "eth9", 9 };
	script_add(rig->link, "rx_discards_phy", 70000);
	play(rig);
	assert_false(stats_at(rig, BY_LINK, 0, "rx_discards_phy")->has_delta);
	assert_string_equal(row_at(rig, BY_LINK, 0)->link->netdev_name, "eth9");
	script_add(rig->link, "rx_discards_phy", 2);
	play(rig);
	assert_int_equal(stats_at(rig, BY_LINK, 0, "rx_discards_phy")->sum, 2);
}

CASE(netdev_counters_are_followed_by_name)
{
	script_add(rig->link, "rx_discards_phy", 10);
	play(rig);
	script_names(&rig->link->netdev, FAMILY_NETDEV, NAMES("rx_prio4_pause", "rx_discards_phy"));
	script_add(rig->link, "rx_prio4_pause", 500);
	script_add(rig->link, "rx_discards_phy", 1);
	play(rig);
	assert_null(row_stats(row_at(rig, BY_LINK, 0), "rx_prio3_pause"));
	assert_false(stats_at(rig, BY_LINK, 0, "rx_prio4_pause")->has_delta);
	assert_int_equal(stats_at(rig, BY_LINK, 0, "rx_discards_phy")->delta, 1);
}

CASE(a_counter_with_a_large_id_is_followed)
{
	script_bind(rig->link, 178, rig->first, 0xffffff, BIND_MANUAL);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 3);
	play(rig);
	assert_int_equal(row_at(rig, BY_COUNTER, 0)->counter->id, 0xffffff);
	assert_int_equal(errors_at(rig, BY_PROCESS, 0)->delta, 3);
}

#define RIGGED(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIGGED(a_failed_query_adds_no_errors_and_hides_none),
		RIGGED(a_job_with_old_errors_ends_without_a_spike),
		RIGGED(a_reset_does_not_make_a_freed_counters_errors_new),
		RIGGED(what_stands_after_a_reset_is_new),
		RIGGED(a_process_is_charged_only_while_a_counter_is_its_alone),
		RIGGED(a_counter_of_auto_type_is_nobodys),
		RIGGED(a_reused_pid_is_a_new_row),
		RIGGED(a_process_that_moves_gets_its_new_labels),
		RIGGED(devices_swap_names_without_a_spike),
		RIGGED(a_slow_reply_gives_no_false_rate),
		RIGGED(another_netdev_starts_afresh),
		RIGGED(netdev_counters_are_followed_by_name),
		RIGGED(a_counter_with_a_large_id_is_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
