// SPDX-License-Identifier: GPL-2.0-or-later
/* The episodes, sums and formats of "report", on scripted histories whose truth is known. */
#include "unit.h"

#include "output/episode_words.h"
#include "output/report.h"
#include "script.h"

#define STEP_NS (5 * NS_PER_S)
#define STATE_DOWN 1
#define STATE_INIT 2
#define GIGABIT UINT64_C(1000000000)

static const threshold_list defaults;

static struct rig {
	struct script *script;
	struct script_link *link;
	struct sample sample;
	struct summary summary;
	struct episodes episodes;
	struct out text;
	bool gap; /* before the next tick */
} rig;

static struct script_link *plug(const char *name)
{
	struct script_link *link = script_plug(rig.script, name);

	script_names(&link->default_set, FAMILY_UNKNOWN,
		     NAMES("rx_write_requests", "out_of_buffer", "packet_seq_err", "np_cnp_sent",
			   "req_cqe_error", "req_cqe_flush_error"));
	script_names(&link->port, FAMILY_PORT,
		     NAMES("port_rcv_data", "port_xmit_data", "symbol_error", "link_downed"));
	script_names(&link->netdev, FAMILY_NETDEV,
		     NAMES("rx_prio3_pause_duration", "tx_prio3_pause_duration",
			   "link_down_events_phy", "tx_pause_storm_warning_events"));
	strcpy(link->identity.board, "MT_0000000359");
	return link;
}

/* Returns the time of the last. */
static int64_t ticks(int count)
{
	while (count--) {
		struct tick *taken = script_tick(rig.script), tick = { 0 };

		taken->is_recorded = true;
		taken->recorded_interval_ns = rig.script->interval_ns;
		taken->after_gap = rig.gap;
		rig.gap = false;
		assert_int_equal(source_next(&rig.script->source, -1, &tick), SOURCE_TICK);
		sample_apply(&rig.sample, &tick);
		summary_follow(&rig.summary, &rig.sample);
		episodes_follow(&rig.episodes, &rig.sample);
	}
	return rig.sample.wall_ns;
}

static void begin(enum grouping by)
{
	rig = (struct rig){ script_new(), .summary.by = by, .episodes.thresholds = &defaults,
			    .text.fd = OUT_MEMORY };
	rig.script->interval_ns = STEP_NS;
	rig.script->source.demand.parts = EPISODES_PARTS | PART_BIT(PART_QPS);
	strcpy(rig.script->origin.host, "node7");
	rig.link = plug("mlx5_0");
}

static void leave_gap(int64_t ns)
{
	rig.script->time_ns += ns;
	rig.gap = true;
}

static void reboot(void)
{
	leave_gap(90 * NS_PER_S);
	rig.script->origin.boot[0]++;
	*script_value(rig.link, "out_of_buffer") = 0;
}

/* Returns the episodes, of which there must be this many. */
static const struct episode *finish(size_t count)
{
	summary_finish(&rig.summary, &rig.sample, 0);
	episodes_finish(&rig.episodes);
	if (count != SIZE_MAX && rig.episodes.list.count != count) {
		vec_for_each(episode, &rig.episodes.list)
			print_error("%s\n", episode_problem(episode).text);
		fail_msg("not %zu episodes", count);
	}
	return rig.episodes.list.at;
}

static void end(void)
{
	out_free(&rig.text);
	episodes_free(&rig.episodes);
	summary_free(&rig.summary);
	sample_free(&rig.sample);
	script_free(rig.script);
}

static const char *printed(const struct format *format, size_t lines)
{
	struct printer printer = printer_make(format, &rig.text, LAYOUT_LINE, NULL);

	rig.text.used = 0;
	report_print(&printer, &(struct report){ &rig.summary, &rig.episodes, STEP_NS,
						 rig.sample.filter, lines });
	out_char(&rig.text, '\0');
	printer_free(&printer);
	return rig.text.at;
}

static uint64_t sum_of(const struct account *account, const char *name)
{
	struct account_row view;
	uint64_t sum;

	account_row_open(&view, account, rig.summary.by);
	sum = row_tally(&view.row, name)->delta;
	account_row_close(&view);
	return sum;
}

static void expect(const struct episode *episode, const char *rule, enum health health,
		   const char *problem)
{
	assert_string_equal(episode_problem(episode).text, problem);
	assert_string_equal(episode_rule(episode), rule);
	assert_int_equal(episode->health, health);
}

TEST(a_healthy_history_has_no_episode)
{
	uint64_t seed = 1;

	begin(BY_LINK);
	rig.script->interval_ns = NS_PER_S;
	plug("uncabled")->state = (struct port_state){ STATE_DOWN, 2 };
	for (int i = 0; i < 600; i++) {
		const uint64_t flushes = draw(&seed) % 50 ? 0 : 900;

		script_add(rig.link, "port_rcv_data", draw(&seed) >> 32);
		script_add(rig.link, "rx_write_requests", draw(&seed) >> 35);
		script_add(rig.link, "np_cnp_sent", draw(&seed) % 5000);
		script_add(rig.link, "rx_prio3_pause_duration", i % 10 ? 0 : 200000);
		script_add(rig.link, "packet_seq_err", i % 10 ? 0 : 4);
		script_add(rig.link, "req_cqe_error", flushes);
		script_add(rig.link, "req_cqe_flush_error", flushes);
		ticks(1);
	}
	finish(0);
	assert_contains(printed(&format_text, 23), "No episode: nothing that was recorded");
	assert_contains(rig.text.at, "unused, and DOWN");
	end();
}

TEST(each_kind_of_growth_is_found_with_its_amount_and_time)
{
	/* clang-format off */
	static const struct {
		const char *counter;
		uint64_t amount;
		const char *rule;
		enum health health;
		const char *problem;
	} cases[] = {
		{ "symbol_error", 1, "error", HEALTH_WARNING, "symbol_error +1 (peak 0.20/s)" },
		{ "out_of_buffer", 5000, "error", HEALTH_CRITICAL, "out_of_buffer +5000 (peak 1.00k/s)" },
		{ "packet_seq_err", 10, "retry", HEALTH_WARNING, "packet_seq_err +10 (peak 2/s)" },
		{ "tx_prio3_pause_duration", 4000000, "pause-time", HEALTH_CRITICAL,
		  "pause sent up to 80% of the time, tx_prio3_pause_duration +4000000" },
		{ "rx_prio3_pause_duration", 500000, "pause-time", HEALTH_WARNING,
		  "pause received up to 10% of the time, rx_prio3_pause_duration +500000" },
		{ "tx_pause_storm_warning_events", 5, "pause-storm", HEALTH_WARNING,
		  "tx_pause_storm_warning_events +5 (peak 1/s)" },
		{ "link_downed", 1, "link-flap", HEALTH_CRITICAL, "the link went down and came back" },
		{ "link_down_events_phy", 3, "link-flapping", HEALTH_CRITICAL,
		  "the link went down and came back 3 times" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct episode *episode;
		int64_t before_ns;

		begin(BY_LINK);
		before_ns = ticks(20);
		script_add(rig.link, cases[i].counter, cases[i].amount);
		ticks(20);
		episode = finish(1);
		expect(episode, cases[i].rule, cases[i].health, cases[i].problem);
		assert_int_equal(episode->start_ns, before_ns);
		assert_int_equal(episode->end_ns, before_ns + STEP_NS);
		end();
	}
}

TEST(an_error_in_the_last_second_is_found)
{
	begin(BY_LINK);
	rig.script->interval_ns = NS_PER_S;
	ticks(10);
	script_add(rig.link, "req_cqe_error", 101);
	script_add(rig.link, "req_cqe_flush_error", 100);
	ticks(1);
	assert_int_equal(finish(1)->amount, 1);
	end();
}

TEST(a_drop_is_one_episode_however_it_shows)
{
	int64_t before_ns, after_ns;
	const struct episode *episode;

	begin(BY_LINK);
	before_ns = ticks(3);
	rig.link->state.state = STATE_DOWN;
	rig.link->rate.bits_per_second = 10 * GIGABIT;
	script_add(rig.link, "link_downed", 1);
	ticks(1);
	script_add(rig.link, "link_down_events_phy", 1);
	rig.link->state.state = STATE_INIT;
	ticks(2);
	rig.link->state.state = PORT_STATE_ACTIVE;
	rig.link->rate.bits_per_second = 100 * GIGABIT;
	after_ns = ticks(1);
	ticks(30);
	rig.link->state.state = STATE_DOWN;
	ticks(3);
	episode = finish(2);
	expect(episode, "link-flap", HEALTH_CRITICAL, "the link was DOWN for 15s");
	assert_int_equal(episode->start_ns, before_ns);
	assert_int_equal(episode->end_ns, after_ns);
	expect(episode + 1, "link-down", HEALTH_WARNING, "the link was DOWN for 10s, to the end");
	end();
}

TEST(slow_links_are_found)
{
	const struct episode *episode;

	begin(BY_LINK);
	plug("mlx5_1")->rate.bits_per_second = 50 * GIGABIT;
	plug("mlx5_2");
	plug("mlx5_3");
	plug("mlx5_4");
	ticks(3);
	rig.link->rate.bits_per_second = 25 * GIGABIT;
	ticks(4);
	rig.link->rate.bits_per_second = 100 * GIGABIT;
	ticks(1);
	episode = finish(2);
	expect(episode, "slower-than-siblings", HEALTH_WARNING,
	       "the link ran at 50.0 Gb/s beside siblings at 100 Gb/s for 35s, to the end");
	expect(episode + 1, "link-slowed", HEALTH_WARNING,
	       "the speed fell from 100 Gb/s to 25.0 Gb/s for 20s");
	end();
}

TEST(a_member_that_is_down_or_has_left_its_bond_is_found)
{
	for (int leaves = 0; leaves < 2; leaves++) {
		const struct link_rate whole = { 400 * GIGABIT,
						 .members = { { "p0", true }, { "p1", true } }, 2 };
		const struct episode *episode;

		begin(BY_LINK);
		rig.link->rate = whole;
		ticks(2);
		rig.link->rate.members[1].is_up = leaves;
		rig.link->rate.member_count = leaves ? 1 : 2;
		ticks(3);
		rig.link->rate = whole;
		ticks(2);
		episode = finish(1);
		assert_int_equal(episode->kind, EPISODE_BOND);
		assert_string_equal(episode->detail, "p1");
		assert_int_equal(episode->lasted_ns, 3 * STEP_NS);
		end();
	}
}

TEST(a_link_stays_one_row_through_a_reboot_and_a_reload)
{
	const struct episode *episode;

	begin(BY_LINK);
	*script_value(rig.link, "out_of_buffer") = 1000;
	ticks(1);
	script_add(rig.link, "port_rcv_data", 100);
	ticks(1);
	reboot();
	rig.link->state.state = STATE_DOWN;
	ticks(4);
	rig.link->state.state = PORT_STATE_ACTIVE;
	script_add(rig.link, "port_rcv_data", 20);
	ticks(100);
	rig.link->presence = LINK_REMOVED;
	ticks(2);
	rig.link = plug("mlx5_0");
	ticks(1);
	script_add(rig.link, "port_rcv_data", 3);
	ticks(1);
	episode = finish(2);
	expect(episode, "reboot", HEALTH_WARNING,
	       "the host rebooted; nothing was recorded for 1m35s");
	expect(episode + 1, "device-removed", HEALTH_WARNING, "the device was gone for 10s");
	assert_int_equal(rig.summary.accounts.count, 1);
	assert_int_equal(sum_of(rig.summary.accounts.at[0], "port_rcv_data"), 123);
	assert_int_equal(sum_of(rig.summary.accounts.at[0], "out_of_buffer"), 0);
	assert_contains(printed(&format_json, 0), "\"host\":\"node7\",\"incomplete\":true");
	assert_contains(rig.text.at, "\"rx_bytes\":492,");
	end();
}

TEST(a_link_that_a_reboot_does_not_bring_back_is_found)
{
	struct script_link *other;
	const struct episode *episode;

	begin(BY_LINK);
	other = plug("mlx5_1");
	ticks(2);
	reboot();
	rig.link->state.state = STATE_DOWN;
	other->presence = LINK_REMOVED;
	ticks(121);
	episode = finish(3);
	expect(episode + 1, "device-removed", HEALTH_WARNING,
	       "the device was gone for 10m, to the end, perhaps while nothing was recorded");
	assert_string_equal(episode_rule(episode + 2), "link-down");
	assert_contains(printed(&format_json, 0), "\"removed\":true");
	end();
}

TEST(a_reboot_ends_a_process_and_its_pid_is_then_anothers)
{
	begin(BY_PROCESS);
	script_bind(rig.link, 1, script_spawn(rig.script, 100, "job"), 4, BIND_MANUAL);
	ticks(2);
	reboot();
	ticks(2);
	reboot();
	script_destroy_qp(rig.link, 1);
	ticks(2);
	finish(1);
	assert_int_equal(rig.summary.accounts.count, 2);
	end();
}

TEST(counters_that_were_always_put_off_are_not_quiet)
{
	begin(BY_LINK);
	for (int i = 0; i < 3; i++) {
		rig.link->outcome[PART_DRIVER] = PART_DEFERRED;
		ticks(1);
	}
	finish(0);
	assert_contains(printed(&format_text, 23), "not everything was counted");
	end();
}

TEST(a_rename_is_no_removal)
{
	begin(BY_LINK);
	ticks(2);
	script_rename(rig.link, "ibp1s0");
	ticks(2);
	finish(0);
	assert_contains(printed(&format_json, 0), "\"renamed\":true");
	end();
}

TEST(what_was_not_seen_is_not_quiet)
{
	const struct episode *episode;
	int64_t before_ns;

	begin(BY_LINK);
	for (int i = 0; i < 60; i++) {
		script_add(rig.link, "port_xmit_data", 1000);
		before_ns = ticks(1);
	}
	leave_gap(295 * NS_PER_S);
	script_add(rig.link, "symbol_error", 2);
	ticks(20);
	for (int i = 0; i < 20; i++) {
		rig.link->outcome[PART_DRIVER] = PART_FAILED;
		ticks(1);
	}
	script_add(rig.link, "out_of_buffer", 70);
	ticks(20);
	*script_value(rig.link, "out_of_buffer") = 0;
	ticks(1);
	episode = finish(5);
	expect(episode, "gap", HEALTH_UNKNOWN, "nothing was recorded for 5m");
	expect(episode + 1, "error", HEALTH_WARNING,
	       "symbol_error +2, perhaps while nothing was recorded");
	assert_int_equal(episode[1].start_ns, before_ns);
	/* The errors may have come at any time while the counter was unread. */
	assert_int_equal(episode[2].amount, 70);
	assert_string_equal(episode_rule(episode + 3), "unread");
	assert_int_equal(episode[2].start_ns, episode[3].start_ns);
	expect(episode + 4, "counters-reset", HEALTH_WARNING, "counters were reset");
	assert_contains(printed(&format_text, 23), "  ############???????????____________\n");
	assert_contains(rig.text.at, " 72+  ");
	end();
}

TEST(an_owner_is_charged_only_with_what_its_counter_saw)
{
	struct thread *noisy, *quiet;
	const struct episode *episode;

	begin(BY_PROCESS);
	noisy = script_spawn(rig.script, 100, "noisy");
	quiet = script_spawn(rig.script, 200, "quiet");
	script_move(rig.script, noisy, 77);
	script_bind(rig.link, 1, noisy, 4, BIND_MANUAL);
	script_bind(rig.link, 2, quiet, 5, BIND_MANUAL);
	script_create_qp(rig.link, 3, script_spawn(rig.script, 300, "uncounted"));
	ticks(2);
	script_qp_add(rig.link, 1, "out_of_buffer", 40);
	script_qp_add(rig.link, 3, "out_of_buffer", 2);
	ticks(30);
	script_bind(rig.link, 4, noisy, 6, BIND_AUTO_TYPE);
	script_bind(rig.link, 5, quiet, 6, BIND_AUTO_TYPE);
	ticks(1);
	script_qp_add(rig.link, 4, "out_of_buffer", 9);
	ticks(2);
	episode = finish(2);
	assert_int_equal(episode->amount, 42);
	assert_string_equal(episode_owners(episode).text,
			    "in pid 100 (noisy, job 77) +40; +2 more on the link");
	assert_int_equal(episode[1].amount, 9);
	assert_string_equal(episode_owners(episode + 1).text, "");
	vec_for_each(account, &rig.summary.accounts)
		assert_int_equal(episode_concerns(episode, *account, BY_PROCESS),
				 (*account)->owner.pid == 100 || (*account)->owner.pid == 300);
	assert_int_equal(sum_of(rig.summary.accounts.at[0], "out_of_buffer"), 40);
	assert_int_equal(sum_of(rig.summary.accounts.at[1], "out_of_buffer"), 0);
	end();
}

TEST(a_share_that_is_read_later_is_not_counted_twice)
{
	const struct episode *episode;

	begin(BY_LINK);
	script_bind(rig.link, 1, script_spawn(rig.script, 100, "job"), 4, BIND_MANUAL);
	ticks(2);
	script_qp_add(rig.link, 1, "out_of_buffer", 40);
	for (int i = 0; i < 30; i++) {
		rig.link->outcome[PART_COUNTERS] = PART_DEFERRED;
		ticks(1);
	}
	ticks(1);
	episode = finish(1);
	assert_int_equal(episode->amount, 40);
	assert_string_equal(episode_owners(episode).text, "in pid 100 (job) +40");
	end();
}

TEST(many_jobs_and_episodes_keep_their_sums_in_bounded_memory)
{
	uint64_t seed = 2, planted = 0, in_episodes = 0, in_accounts = 0;
	const uint32_t jobs = SUMMARY_PROCESSES_MAX + 500;
	size_t processes = 0, lines = 0;

	begin(BY_PROCESS);
	rig.script->interval_ns = 40 * NS_PER_S;
	ticks(1);
	for (uint32_t pid = 1; pid <= jobs; pid++) {
		const uint64_t errors = draw(&seed) % 2 ? 0 : 1 + draw(&seed) % 100;

		script_bind(rig.link, pid, script_spawn(rig.script, pid, "job"), pid, BIND_MANUAL);
		ticks(1);
		script_qp_add(rig.link, pid, "out_of_buffer", errors);
		planted += errors;
		ticks(1);
		script_destroy_qp(rig.link, pid);
		ticks(1);
	}
	finish(SIZE_MAX);
	assert_in_range(rig.episodes.list.count, EPISODES_MAX / 8, EPISODES_MAX);
	assert_in_range(rig.summary.accounts.count, 1, SUMMARY_PROCESSES_MAX);
	vec_for_each(episode, &rig.episodes.list)
		in_episodes += episode->amount;
	vec_for_each(account, &rig.summary.accounts) {
		in_accounts += sum_of(*account, "out_of_buffer");
		processes += (*account)->folded ? (*account)->folded : 1;
	}
	assert_int_equal(in_episodes, planted);
	assert_int_equal(in_accounts, planted);
	assert_int_equal(processes, jobs);
	for (const char *c = printed(&format_text, 23); *c; c++)
		lines += *c == '\n';
	assert_in_range(lines, 20, 23);
	assert_contains(rig.text.at, "processes with less trouble are folded");
	assert_contains(rig.text.at, "episodes are folded");
	end();
}

TEST(a_noisy_counter_does_not_push_a_flap_off_the_screen)
{
	begin(BY_LINK);
	for (int i = 0; i < 50; i++) {
		ticks(20);
		script_add(rig.link, "out_of_buffer", 9000);
		script_add(rig.link, "link_downed", i == 31);
		script_add(rig.link, "symbol_error", i == 17);
	}
	ticks(1);
	finish(52);
	assert_contains(printed(&format_text, 23), "went down and came back");
	assert_contains(rig.text.at, "symbol_error +1");
	assert_null(strstr(printed(&format_text, SIZE_MAX), "folded"));
	end();
}

TEST(names_stay_text)
{
	begin(BY_PROCESS);
	script_rename(rig.link, "=a,\"b\033");
	script_bind(rig.link, 1, script_spawn(rig.script, 100, "@\033[2J\n\xff"), 4, BIND_MANUAL);
	ticks(1);
	script_qp_add(rig.link, 1, "out_of_buffer", 1);
	ticks(1);
	finish(1);
	assert_contains(printed(&format_text, 23), "(@\\x1b[2J\\x0a\\xff)");
	assert_null(strpbrk(rig.text.at, "\033\xff"));
	assert_null(strpbrk(printed(&format_json, 0), "\033\xff"));
	assert_null(strpbrk(printed(&format_csv, 0), "\033\xff"));
	assert_contains(rig.text.at, ",\"'=a,\"\"b\\x1b\",1,present,process,100,'@");
	end();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_healthy_history_has_no_episode),
		cmocka_unit_test(each_kind_of_growth_is_found_with_its_amount_and_time),
		cmocka_unit_test(an_error_in_the_last_second_is_found),
		cmocka_unit_test(a_drop_is_one_episode_however_it_shows),
		cmocka_unit_test(slow_links_are_found),
		cmocka_unit_test(a_member_that_is_down_or_has_left_its_bond_is_found),
		cmocka_unit_test(a_link_stays_one_row_through_a_reboot_and_a_reload),
		cmocka_unit_test(a_link_that_a_reboot_does_not_bring_back_is_found),
		cmocka_unit_test(a_reboot_ends_a_process_and_its_pid_is_then_anothers),
		cmocka_unit_test(counters_that_were_always_put_off_are_not_quiet),
		cmocka_unit_test(a_rename_is_no_removal),
		cmocka_unit_test(what_was_not_seen_is_not_quiet),
		cmocka_unit_test(an_owner_is_charged_only_with_what_its_counter_saw),
		cmocka_unit_test(a_share_that_is_read_later_is_not_counted_twice),
		cmocka_unit_test(many_jobs_and_episodes_keep_their_sums_in_bounded_memory),
		cmocka_unit_test(a_noisy_counter_does_not_push_a_flap_off_the_screen),
		cmocka_unit_test(names_stay_text),
	};
	const int failed = cmocka_run_group_tests(tests, NULL, NULL);

	schemas_free();
	return failed;
}
