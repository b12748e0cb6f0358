// SPDX-License-Identifier: GPL-2.0-or-later
/* What top derives from a sample and its findings. host/top.t tests its screen and its keys. */
#include "top/top.h"

#include "jobs.h"
#include "top/wording.h"
#include "unit.h"

#define ERRORS "resp_local_length_error"

struct rig {
	struct script *script;
	struct script_link *link;
	struct top top;
};

static void rig_start(struct rig *rig)
{
	rig->script = script_new();
	rig->link = script_plug(rig->script, "mlx5_0");
	script_names(&rig->link->default_set, FAMILY_UNKNOWN,
		     NAMES("rx_write_requests", "np_cnp_sent", ERRORS, "local_ack_timeout_err",
			   "req_cqe_error", "req_cqe_flush_error"));
	top_init(&rig->top, &rig->script->source, NS_PER_S, false, NULL, BY_LINK);
}

static void play(struct rig *rig)
{
	top_apply(&rig->top, jobs_tick(rig->script));
}

static const struct entry *entry_at(const struct rig *rig, enum view_id view, size_t place)
{
	assert_true(place < rig->top.views[view].entries.count);
	return &rig->top.views[view].entries.at[place];
}

/* Its mark, its errors and its status. */
static struct phrase line_at(const struct rig *rig, enum view_id view, size_t place)
{
	const struct entry *entry = entry_at(rig, view, place);

	return phrase_of("%c %s %s", " *!"[entry->level],
			 say_value(entry->figure[FIG_ERRORS], false).text, say_status(entry).text);
}

#define assert_line(rig, view, place, line) \
	assert_string_equal(line_at(rig, view, place).text, line)

TEST(a_link_shows_what_its_second_tick_brought)
{
	/* clang-format off */
	static const struct {
		const char *name;
		enum part_state state;
		uint64_t errors;
		int64_t read_ms;
		const char *line;
	} cases[] = {
		{ "old errors",         PART_READ,     100,  0,   "  0 " },
		{ "new errors",         PART_READ,     103,  0,   "* 3 " ERRORS },
		{ "many",               PART_READ,     1100, 0,   "! 1000 " ERRORS },
		{ "at an unknown rate", PART_READ,     103,  900, "* 3 " ERRORS },
		{ "a reset",            PART_READ,     0,    0,   "* 0+ counters-reset" },
		{ "deferred",           PART_DEFERRED, 103,  0,   "  0 1s old" },
		{ "late",               PART_LATE,     103,  0,   "* 0+ slow, 1s old" },
		{ "failed",             PART_FAILED,   103,  0,   "* 0+ read failed" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig rig;

		rig_start(&rig);
		*script_value(rig.link, ERRORS) = 100;
		play(&rig);
		*script_value(rig.link, ERRORS) = cases[i].errors;
		rig.link->outcome[PART_DRIVER] = cases[i].state;
		rig.link->delay_ns = cases[i].read_ms * NS_PER_MS;
		play(&rig);
		if (strcmp(line_at(&rig, VIEW_LINKS, 0).text, cases[i].line) != 0)
			fail_msg("%s: \"%s\"", cases[i].name, line_at(&rig, VIEW_LINKS, 0).text);
		top_free(&rig.top);
	}
}

TEST(one_timeout_stays_in_sight_for_a_minute)
{
	struct rig rig;

	rig_start(&rig);
	play(&rig);
	script_add(rig.link, "local_ack_timeout_err", 1);
	for (int second = 0; second <= 60; second++) {
		play(&rig);
		assert_int_equal(entry_at(&rig, VIEW_LINKS, 0)->level,
				 second < 60 ? HEALTH_WARNING : HEALTH_OK);
	}
	top_free(&rig.top);
}

TEST(flushes_are_no_errors)
{
	struct rig rig;

	rig_start(&rig);
	script_bind(rig.link, 178, spawn_in_job(rig.script, 100, 7), 4, BIND_MANUAL);
	play(&rig);
	script_qp_add(rig.link, 178, "req_cqe_error", 500);
	script_qp_add(rig.link, 178, "req_cqe_flush_error", 500);
	play(&rig);
	assert_line(&rig, VIEW_LINKS, 0, "  0 ");
	assert_line(&rig, VIEW_JOBS, 0, "  0 ");
	assert_float_equal(entry_at(&rig, VIEW_LINKS, 0)->figure[FIG_ERROR_RATE].real, 0, 0);
	top_free(&rig.top);
}

/* The link's finding goes on, and both counters are one process's. */
TEST(only_the_rows_that_had_the_errors_are_marked)
{
	struct rig rig;
	const struct thread *rank;

	rig_start(&rig);
	rank = spawn_in_job(rig.script, 100, 7);
	script_bind(rig.link, 178, rank, 4, BIND_MANUAL);
	script_bind(rig.link, 179, rank, 5, BIND_MANUAL);
	script_bind(rig.link, 180, spawn_in_job(rig.script, 200, 8), 6, BIND_MANUAL);
	play(&rig);
	script_qp_add(rig.link, 179, ERRORS, 2);
	play(&rig);
	assert_line(&rig, VIEW_COUNTERS, 0, "  0 ");
	assert_line(&rig, VIEW_COUNTERS, 1, "* 2 " ERRORS);
	assert_line(&rig, VIEW_JOBS, 1, "  0 ");
	for (int second = 1; second <= 60; second++) {
		script_qp_add(rig.link, 180, ERRORS, 1);
		play(&rig);
		if (second == 10)
			assert_line(&rig, VIEW_JOBS, 0, "* 2 " ERRORS " 10s ago");
	}
	assert_line(&rig, VIEW_JOBS, 0, "  2 ");
	assert_line(&rig, VIEW_JOBS, 1, "* 60 " ERRORS);
	top_free(&rig.top);
}

/* The findings of its first seconds are over and old when it ends. */
TEST(a_long_step_shows_all_that_happened_in_it)
{
	struct rig rig;

	rig_start(&rig);
	rig.top.interval_ns = 200 * NS_PER_S;
	play(&rig);
	for (int second = 1; second < 200; second++) {
		rig.link->state.state = second == 5 ? 1 : PORT_STATE_ACTIVE;
		if (second == 10)
			script_bind(rig.link, 178, spawn_in_job(rig.script, 100, 7), 4,
				    BIND_MANUAL);
		if (second == 11)
			script_qp_add(rig.link, 178, ERRORS, 9);
		if (second == 12)
			script_destroy_qp(rig.link, 178);
		script_add(rig.link, "port_rcv_data", second <= 100 ? 1000 : 0);
		top_merge(&rig.top, jobs_tick(rig.script));
	}
	play(&rig);
	assert_line(&rig, VIEW_LINKS, 0, "* 9 " ERRORS " 3m9s ago, 1 more");
	assert_string_equal(trouble_name(&entry_at(&rig, VIEW_LINKS, 0)->troubles.at[1]),
			    "link-flap");
	assert_float_equal(entry_at(&rig, VIEW_LINKS, 0)->figure[FIG_RX_BITS].real, 16000, 0.01);
	assert_line(&rig, VIEW_PROCESSES, 0, "* 9+ ended, " ERRORS);
	play(&rig);
	assert_line(&rig, VIEW_LINKS, 0, "  9 ");
	assert_float_equal(entry_at(&rig, VIEW_LINKS, 0)->figure[FIG_RX_BITS].real, 0, 0);
	top_free(&rig.top);
}

TEST(pause_is_the_worst_priority_in_each_direction)
{
	struct rig rig;

	rig_start(&rig);
	script_names(&rig.link->netdev, FAMILY_NETDEV,
		     NAMES("rx_prio3_pause_duration", "rx_prio4_pause_duration",
			   "tx_prio3_pause_duration"));
	play(&rig);
	assert_int_equal(entry_at(&rig, VIEW_LINKS, 0)->figure[FIG_RX_PAUSE].state, IS_UNKNOWN);
	script_add(rig.link, "rx_prio3_pause_duration", 200000);
	script_add(rig.link, "rx_prio4_pause_duration", 300000);
	script_add(rig.link, "tx_prio3_pause_duration", 10000);
	play(&rig);
	assert_float_equal(entry_at(&rig, VIEW_LINKS, 0)->figure[FIG_RX_PAUSE].real, 30, 0.01);
	assert_float_equal(entry_at(&rig, VIEW_LINKS, 0)->figure[FIG_TX_PAUSE].real, 1, 0.01);
	top_free(&rig.top);
}

TEST(only_the_view_on_the_screen_is_read)
{
	const unsigned int of_ports = PARTS_OF_LINK, of_qps = PART_BIT(PART_QPS);
	const struct demand *demand;
	struct rig rig;

	rig_start(&rig);
	demand = &rig.script->source.demand;
	play(&rig);
	top_demand(&rig.top);
	assert_int_equal(demand->parts & (of_ports | of_qps), of_ports);
	top_show(&rig.top, VIEW_COUNTERS);
	top_demand(&rig.top);
	assert_int_equal(demand->parts, PART_BIT(PART_COUNTERS));
	top_show(&rig.top, VIEW_JOBS);
	top_demand(&rig.top);
	assert_int_equal(demand->parts & (of_ports | of_qps), of_qps);
	assert_false(demand->with_peers);
	top_show(&rig.top, VIEW_PEERS);
	top_demand(&rig.top);
	assert_true(demand->with_peers && demand->interval_ns);
	rig.top.paused = true;
	top_demand(&rig.top);
	assert_false(demand->now || demand->interval_ns);
	top_free(&rig.top);
}

TEST(peers_that_were_not_read_from_the_start_lack_their_past)
{
	struct rig rig;

	rig_start(&rig);
	script_bind(rig.link, QPS_PER_PEER, spawn_in_job(rig.script, 100, 7), 4, BIND_MANUAL);
	script_qp_add(rig.link, QPS_PER_PEER, ERRORS, 5);
	play(&rig);
	top_show(&rig.top, VIEW_PEERS);
	play(&rig);
	assert_line(&rig, VIEW_JOBS, 0, "  5 ");
	assert_line(&rig, VIEW_PEERS, 0, "  0+ ");
	top_free(&rig.top);
}

/* The status of each row of the opened link that has this class, as "NAME (STATUS), ...". */
static struct phrase detail_of(const struct rig *rig, const char *class)
{
	struct phrase rows = { "" };

	vec_for_each(shown, &rig->top.views[VIEW_DETAIL].shown)
		if ((*shown)->class && strcmp((*shown)->class, class) == 0 &&
		    (!(*shown)->fact || (PART_BIT((*shown)->fact->part) & PARTS_OF_CAUSES)))
			phrase_add(&rows, "%s (%s)", (*shown)->name, say_status(*shown).text);
	return rows;
}

TEST(an_opened_link_has_its_facts_and_findings)
{
	struct value *facts;
	struct rig rig;

	rig_start(&rig);
	facts = rig.link->facts;
	facts[FACT_PFC] = fact_text(FACT_PFC, "3");
	facts[FACT_GPU] = ABSENT_VALUE;
	facts[FACT_RX_POWER] = real_value(-2.5, 2);
	facts[FACT_LOW_POWER] = flag_value(false);
	play(&rig);
	top_open_selected(&rig.top);
	rig.link->outcome[PART_CONFIG] = rig.link->outcome[PART_OPTICS] = PART_DEFERRED;
	play(&rig);
	assert_string_equal(detail_of(&rig, "fact").text, "pfc (3), rx_power (-2.5)");
	assert_string_equal(detail_of(&rig, "finding").text, "");

	facts[FACT_PFC] = fact_text(FACT_PFC, "none");
	play(&rig);
	assert_line(&rig, VIEW_LINKS, 0, "  0 ");
	facts[FACT_MODULE_WARNING] = fact_text(FACT_MODULE_WARNING, "too hot");
	play(&rig);
	assert_line(&rig, VIEW_LINKS, 0, "* 0 module-warning");
	assert_string_equal(detail_of(&rig, "finding").text,
			    "module-warning (), setting-changed (note, 1s ago)");
	top_free(&rig.top);
}

TEST(a_setting_and_the_fault_that_it_explains_are_one_finding)
{
	struct rig rig;

	rig_start(&rig);
	rig.link->facts[FACT_LINK_LOCAL_QPS] = flag_value(true);
	play(&rig);
	top_open_selected(&rig.top);
	script_add(rig.link, "local_ack_timeout_err", 1);
	play(&rig);
	assert_line(&rig, VIEW_LINKS, 0, "* 0 local_ack_timeout_err");
	assert_string_equal(detail_of(&rig, "finding").text, "link-local-gid ()");
	top_free(&rig.top);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_link_shows_what_its_second_tick_brought),
		cmocka_unit_test(one_timeout_stays_in_sight_for_a_minute),
		cmocka_unit_test(only_the_view_on_the_screen_is_read),
		cmocka_unit_test(peers_that_were_not_read_from_the_start_lack_their_past),
		cmocka_unit_test(an_opened_link_has_its_facts_and_findings),
		cmocka_unit_test(a_setting_and_the_fault_that_it_explains_are_one_finding),
		cmocka_unit_test(flushes_are_no_errors),
		cmocka_unit_test(only_the_rows_that_had_the_errors_are_marked),
		cmocka_unit_test(a_long_step_shows_all_that_happened_in_it),
		cmocka_unit_test(pause_is_the_worst_priority_in_each_direction),
	};
	const int failed = cmocka_run_group_tests(tests, NULL, NULL);

	schemas_free();
	return failed;
}
