// SPDX-License-Identifier: GPL-2.0-or-later
/* Cases in which a careless reader invents numbers, each with its exact figures. */
#include "script.h"

#include "jobs.h"
#include "sample/totals.h"
#include "unit.h"

#define ERRORS "out_of_buffer"

struct rig {
	struct script *script;
	struct script_link *link;
	struct thread *first, *second; /* the pids 100 and 200 */
	struct sample sample;
	struct totals totals;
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
	rig->sample.groupings = GROUPING_BIT(BY_PROCESS) | GROUPING_BIT(BY_JOB);
	rig->totals = (struct totals){ BY_JOB, .by_name = true };
	*state = rig;
	return 0;
}

static int tear_down(void **state)
{
	struct rig *rig = *state;

	vec_free(&rig->rows);
	totals_free(&rig->totals);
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
	sample_apply(&rig->sample, jobs_tick(rig->script));
	totals_add(&rig->totals, &rig->sample);
}

static const struct row *total_at(struct rig *rig, size_t place)
{
	totals_rows(&rig->totals, &rig->sample, &rig->rows);
	assert_true(place < rig->rows.count);
	return &rig->rows.at[place];
}

/* Starts a process of the job, with one QP on a counter that "qp follow" keeps. */
static const struct thread *start_job(struct rig *rig, uint32_t job, uint32_t lqpn, uint32_t cntn)
{
	const struct thread *rank = spawn_in_job(rig->script, 1000 + job, job);

	script_bind(rig->link, lqpn, rank, cntn, BIND_MANUAL);
	script_bind(rig->link, FIRST_ANCHOR + cntn, rank, cntn, BIND_MANUAL);
	return rank;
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

CASE(a_qp_that_is_bound_before_rts_is_not_counted_yet)
{
	script_bind(rig->link, 178, rig->first, 4, BIND_MANUAL);
	script_qp(rig->link, 178)->is_pending = true;
	rig->link->outcome[PART_QPS] = PART_UNSUPPORTED;
	play(rig);
	assert_int_equal(row_at(rig, BY_PROCESS, 0)->uncounted, 1);
	assert_int_equal(row_at(rig, BY_PROCESS, 0)->pending, 1);
	assert_int_equal(row_at(rig, BY_PROCESS, 0)->qps, 0);
	script_qp(rig->link, 178)->is_pending = false;
	play(rig);
	assert_int_equal(row_at(rig, BY_PROCESS, 0)->uncounted, 0);
	assert_int_equal(row_at(rig, BY_PROCESS, 0)->qps, 1);
	assert_true(row_is_incomplete(row_at(rig, BY_PROCESS, 0)));
}

/* A job's QP is bound between ticks 3 and 4, and the port alone counts errors before one tick. */
TEST(errors_around_a_bind_make_a_job_at_least)
{
	static const struct {
		size_t errors_before, driver_put_off;
		bool is_own, is_incomplete;
	} cases[] = {
		{ 0, 0, false, false }, { 2, 0, false, false }, { 3, 0, false, true },
		{ 4, 0, false, true },	{ 5, 0, false, false }, { 4, 4, false, true },
		{ 0, 4, false, false }, { 4, 0, true, false },	{ 4, 4, true, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		void *state_of_case;
		struct rig *rig;

		set_up(&state_of_case);
		rig = state_of_case;
		for (size_t tick = 1; tick <= 7; tick++) {
			if (tick == 4)
				start_job(rig, 1, 178, 4);
			if (tick == cases[i].errors_before && cases[i].is_own)
				script_qp_add(rig->link, 178, "packet_seq_err", 500);
			else if (tick == cases[i].errors_before)
				script_add(rig->link, "packet_seq_err", 500);
			if (tick == cases[i].driver_put_off)
				rig->link->outcome[PART_DRIVER] = PART_DEFERRED;
			play(rig);
		}
		if (row_is_incomplete(total_at(rig, 0)) != cases[i].is_incomplete ||
		    row_faults(total_at(rig, 0), CLASS_RETRY).delta != (cases[i].is_own ? 500 : 0))
			fail_msg("case %zu", i);
		tear_down(&state_of_case);
	}
}

CASE(a_job_keeps_its_counts_while_an_admin_has_its_qps)
{
	const struct thread *rank = start_job(rig, 1, 178, 4);

	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 1);
	script_destroy_qp(rig->link, 178);
	script_bind(rig->link, 178, rank, 5, BIND_MANUAL);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 20);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 300); /* they end with the admin's counter */
	script_destroy_qp(rig->link, 178);
	script_bind(rig->link, 178, rank, 4, BIND_MANUAL);
	play(rig);
	script_qp_add(rig->link, 178, ERRORS, 4000);
	play(rig);
	assert_int_equal(row_stats(total_at(rig, 0), ERRORS)->delta, 4021);
	assert_true(row_is_incomplete(total_at(rig, 0)));
	assert_int_equal(rig->rows.count, 1);
}

CASE(a_failed_qp_is_news_once_and_stays_in_its_jobs_total)
{
	start_job(rig, 1, 178, 4);
	start_job(rig, 2, 179, 5);
	vec_push(&rig->link->failed, (struct failed_qp){ 4, 177, { "192.0.2.1" } });
	play(rig);
	assert_int_equal(rig->sample.links.at[0]->failures.count, 0);
	vec_push(&rig->link->failed, (struct failed_qp){ 5, 179, { "192.0.2.7" } });
	play(rig);
	assert_int_equal(rig->sample.links.at[0]->failures.count, 1);
	assert_string_equal(rig->sample.links.at[0]->failures.at->counter->workload.job, "2");
	play(rig);
	assert_int_equal(rig->sample.links.at[0]->failures.count, 0);
	script_destroy_qp(rig->link, 179);
	script_destroy_qp(rig->link, FIRST_ANCHOR + 5);
	play(rig);
	assert_int_equal(total_at(rig, 1)->failed->count, 1);
	assert_int_equal(total_at(rig, 1)->failed->at->lqpn, 179);
	assert_string_equal(total_at(rig, 1)->failed->at->peer.text, "192.0.2.7");
}

CASE(a_job_has_the_congestion_of_its_own_time)
{
	struct congestion found;

	script_names(&rig->link->default_set, FAMILY_UNKNOWN,
		     NAMES("rx_write_requests", ERRORS, "packet_seq_err", "np_cnp_sent",
			   "np_ecn_marked_roce_packets"));
	script_names(&rig->link->port, FAMILY_PORT, NAMES("port_rcv_packets"));
	script_names(&rig->link->netdev, FAMILY_NETDEV,
		     NAMES("rx_prio3_pause_duration", "rx_prio4_pause_duration",
			   "outbound_pci_stalled_wr_events"));
	for (size_t tick = 0; tick < 12; tick++) {
		const bool runs = tick >= 4 && tick < 8;

		if (tick == 4)
			start_job(rig, 1, 178, 4);
		if (tick == 7)
			script_destroy_qp(rig->link, 178);
		script_add(rig->link, "rx_prio3_pause_duration", runs ? 20000 : 900000);
		script_add(rig->link, "rx_prio4_pause_duration", 10000);
		script_add(rig->link, "port_rcv_packets", 100000);
		script_add(rig->link, "np_ecn_marked_roce_packets", runs ? 500 : 9000);
		script_add(rig->link, "np_cnp_sent", 100);
		script_add(rig->link, "outbound_pci_stalled_wr_events", tick % 2);
		play(rig);
	}
	found = total_at(rig, 0)->congestion;
	assert_int_equal(found.rx_paused.state, IS_KNOWN);
	assert_float_equal(found.rx_paused.real, 2, 1e-6);
	assert_int_equal(found.tx_paused.state, IS_ABSENT);
	assert_float_equal(found.marked.real, 0.5, 1e-6);
	assert_int_equal(found.pcie_stalls.number, 2);
}

/* What grows in the tick of a move may be either namespace's. */
CASE(each_namespace_has_the_errors_of_its_own_time)
{
	static const struct {
		const char *netns;
		uint64_t errors;
	} ticks[] = { { "host", 0 }, { "host", 1 }, { "a", 20 },   { "a", 900 },
		      { "b", 300 },  { "b", 600 },  { "host", 0 }, { "host", 0 } },
	  wanted[] = { { "host", 321 }, { "a", 900 }, { "b", 600 } };

	rig->totals.by = BY_LINK;
	for (size_t i = 0; i < ARRAY_SIZE(ticks); i++) {
		snprintf(rig->link->link.netns.name, sizeof(rig->link->link.netns.name), "%s",
			 ticks[i].netns);
		script_add(rig->link, ERRORS, ticks[i].errors);
		play(rig);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		const struct row *row = total_at(rig, i);

		assert_string_equal(row->link->link.netns.name, wanted[i].netns);
		assert_int_equal(row_stats(row, ERRORS)->delta, wanted[i].errors);
		assert_int_equal(row->link->presence, i ? LINK_MOVED_AWAY : LINK_PRESENT);
	}
	assert_int_equal(rig->rows.count, ARRAY_SIZE(wanted));
}

CASE(a_job_that_starts_with_its_pod_has_one_row)
{
	strcpy(rig->link->link.netns.name, "host");
	play(rig);
	strcpy(rig->link->link.netns.name, "pod");
	start_job(rig, 1, 178, 4);
	play(rig);
	play(rig);
	assert_string_equal(total_at(rig, 0)->link->link.netns.name, "pod");
	assert_int_equal(rig->rows.count, 1);
}

CASE(setting_the_clock_adds_no_time)
{
	rig->totals.by = BY_LINK;
	for (int64_t second = 0; second <= 9; second++) {
		struct tick *tick = jobs_tick(rig->script);

		tick->wall_ns += second >= 3 && second < 6 ? 3600 * NS_PER_S : 0;
		sample_apply(&rig->sample, tick);
		totals_add(&rig->totals, &rig->sample);
	}
	assert_int_equal(rig->totals.length_ns, 9 * NS_PER_S);
	assert_int_equal(total_at(rig, 0)->interval_ns, 9 * NS_PER_S);
}

#define RIGGED(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* Each row of the last tick: a group's name or kind, or a pid, and its errors so far. */
static struct phrase rows_of(struct rig *rig, enum grouping by)
{
	struct phrase text = { "" };

	rows_group(&rig->sample, by, &rig->rows);
	vec_for_each(row, &rig->rows)
		phrase_add(&text, "%s %d",
			   row->group ? group_phrase(row->group).text : row->owner->name,
			   row->set_count ? (int)row_stats(row, ERRORS)->sum : -1);
	return text;
}

CASE(a_peer_selects_the_counters_that_have_a_qp_to_it)
{
	struct peer peer = peer_of_lqpn(1000);
	const struct qp_filter filter = { .peer = peer.text, .peers = { &peer, 1 } };
	const struct thread *third = script_spawn(rig->script, 300, "third");

	rig->sample.filter = &filter;
	rig->sample.groupings |= GROUPING_BIT(BY_PEER);
	script_bind(rig->link, 1000, rig->first, 4, BIND_MANUAL);
	script_bind(rig->link, FIRST_ANCHOR, rig->first, 4, BIND_MANUAL);
	script_bind(rig->link, 2000, rig->second, 5, BIND_MANUAL);
	script_create_qp(rig->link, 2001, third);
	script_create_qp(rig->link, 7, third);
	play(rig);
	script_qp_add(rig->link, 1000, ERRORS, 3);
	script_qp_add(rig->link, 2000, ERRORS, 50);
	vec_push(&rig->link->failed, (struct failed_qp){ 5, 2000, peer_of_lqpn(2000) });
	play(rig);
	assert_string_equal(rows_of(rig, BY_PROCESS).text, "first 3");
	assert_string_equal(rows_of(rig, BY_PEER).text, "peer 10.0.0.1 3");
	assert_int_equal(rig->sample.links.at[0]->unknown_peers, 1);
	assert_int_equal(rig->sample.links.at[0]->failures.count, 0);

	/* The kept counter brings the last errors of its QP, and none of another peer's. */
	script_qp_add(rig->link, 1000, ERRORS, 4);
	script_destroy_qp(rig->link, 1000);
	play(rig);
	script_bind(rig->link, 2002, rig->first, 4, BIND_MANUAL);
	play(rig);
	script_qp_add(rig->link, 2002, ERRORS, 60);
	play(rig);
	assert_string_equal(rows_of(rig, BY_PEER).text, "peer 10.0.0.1 7");

	/* A counter with two peers cannot tell whose its errors are. */
	script_bind(rig->link, 1001, rig->second, 5, BIND_MANUAL);
	play(rig);
	script_qp_add(rig->link, 2000, ERRORS, 9);
	play(rig);
	assert_string_equal(rows_of(rig, BY_PEER).text, "peer 10.0.0.1 7, several peers 9");
}

CASE(a_dead_qp_selects_its_kept_counter_by_its_peer)
{
	struct peer peer = peer_of_lqpn(1000);
	const struct qp_filter filter = { .peer = peer.text, .peers = { &peer, 1 } };

	rig->sample.filter = &filter;
	script_bind(rig->link, FIRST_ANCHOR, rig->first, 4, BIND_MANUAL);
	script_bind(rig->link, FIRST_ANCHOR + 1, rig->second, 5, BIND_MANUAL);
	vec_push(&rig->link->failed, (struct failed_qp){ 4, 1000, peer });
	play(rig);
	assert_string_equal(rows_of(rig, BY_PROCESS).text, "first 0");
}

CASE(optics_that_are_not_due_leave_a_link_complete)
{
	rig->totals.by = BY_LINK;
	for (int i = 0; i < 3; i++) {
		struct tick *tick = script_tick(rig->script);
		struct part *optics = &tick->readings.at->links.at->part[PART_OPTICS];

		part_free(optics);
		optics->state = i == 1 ? PART_READ : PART_DEFERRED;
		if (i == 1) {
			optics->began_ns = optics->ended_ns = tick->time_ns;
			script_names(&optics->values, FAMILY_NETDEV,
				     NAMES("fec_uncorrectable_blocks"));
		}
		sample_apply(&rig->sample, tick);
		totals_add(&rig->totals, &rig->sample);
	}
	rows_group(&rig->sample, BY_LINK, &rig->rows);
	assert_false(row_is_incomplete(rig->rows.at) || row_faults(rig->rows.at, CLASS_ERROR).lost);
	totals_rows(&rig->totals, &rig->sample, &rig->rows);
	assert_false(row_is_incomplete(rig->rows.at));
}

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
		RIGGED(a_qp_that_is_bound_before_rts_is_not_counted_yet),
		cmocka_unit_test(errors_around_a_bind_make_a_job_at_least),
		RIGGED(a_job_keeps_its_counts_while_an_admin_has_its_qps),
		RIGGED(a_failed_qp_is_news_once_and_stays_in_its_jobs_total),
		RIGGED(a_job_has_the_congestion_of_its_own_time),
		RIGGED(a_job_that_starts_with_its_pod_has_one_row),
		RIGGED(a_peer_selects_the_counters_that_have_a_qp_to_it),
		RIGGED(a_dead_qp_selects_its_kept_counter_by_its_peer),
		RIGGED(optics_that_are_not_due_leave_a_link_complete),
		RIGGED(setting_the_clock_adds_no_time),
		RIGGED(each_namespace_has_the_errors_of_its_own_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
