// SPDX-License-Identifier: GPL-2.0-or-later
/* What "report" prints for scripted histories whose truth is known. */
#include <time.h>

#include "health/engine.h"
#include "record/report.h"
#include "sample/totals.h"
#include "scene.h"

#define STEP_NS (5 * NS_PER_S)
#define ERRORS "resp_local_length_error"
#define PLAY(name) \
	static void name(struct scene *s, const struct row_of_cases *row __attribute__((unused)))

struct row_of_cases {
	void (*play)(struct scene *scene, const struct row_of_cases *row);
	const char *words; /* after "report read f" */
	/* Each line of the timeline, with times in seconds from the first tick. NULL is any. */
	const char *events;
	const char *format, *output; /* an option, and a pattern for what it prints */
	const char *counter;
	uint64_t amount;
};

PLAY(healthy)
{
	uint64_t seed = 1;

	s->script->interval_ns = NS_PER_S;
	plug(s, 1);
	set_state(s, 1, STATE_DOWN);
	for (int i = 0; i < 600; i++) {
		const uint64_t flushes = draw(&seed) % 50 ? 0 : 900;

		script_add(s->link[0], "port_rcv_data", draw(&seed) >> 32);
		script_add(s->link[0], "rx_write_requests", draw(&seed) >> 35);
		script_add(s->link[0], "np_cnp_sent", draw(&seed) % 5000);
		script_add(s->link[0], "rx_prio3_pause_duration", i % 10 ? 0 : 200000);
		script_add(s->link[0], "packet_seq_err", i % 10 ? 0 : 4);
		script_add(s->link[0], "symbol_error", i % 100 ? 0 : 1);
		script_add(s->link[0], "req_cqe_error", flushes);
		script_add(s->link[0], "req_cqe_flush_error", flushes);
		tick(s);
	}
}

PLAY(grows)
{
	ticks(s, 21);
	script_add(s->link[0], row->counter, row->amount);
	ticks(s, 20);
}

PLAY(grows_in_a_second)
{
	s->script->interval_ns = NS_PER_S;
	grows(s, row);
}

PLAY(fails_at_the_end)
{
	s->script->interval_ns = NS_PER_S;
	ticks(s, 10);
	script_add(s->link[0], "req_cqe_error", 101);
	script_add(s->link[0], "req_cqe_flush_error", 100);
	tick(s);
}

/* The state and two counters each show the first drop, at different ticks. */
PLAY(drops)
{
	plug(s, 1);
	ticks(s, 3);
	set_state(s, 0, STATE_DOWN);
	script_add(s->link[0], "link_downed", 1);
	tick(s);
	script_add(s->link[0], "link_down_events_phy", 1);
	set_state(s, 0, STATE_INIT);
	ticks(s, 2);
	set_state(s, 0, PORT_STATE_ACTIVE);
	ticks(s, 31);
	set_state(s, 0, STATE_DOWN);
	ticks(s, 3);
}

PLAY(slow_links)
{
	for (size_t i = 1; i < LINKS; i++)
		plug(s, i);
	set_speed(s, 1, 50);
	ticks(s, 3);
	set_fact(s, 0, FACT_BOARD, "MT_2");
	set_speed(s, 0, 25);
	ticks(s, 4);
	set_speed(s, 0, 400);
	tick(s);
}

PLAY(bond)
{
	set_bond(s, 2, 2);
	ticks(s, 2);
	set_bond(s, row->amount, 1);
	ticks(s, 3);
	set_bond(s, 2, 2);
	ticks(s, 2);
}

PLAY(reboots_and_reloads)
{
	*script_value(s->link[0], ERRORS) = 1000;
	tick(s);
	script_add(s->link[0], "port_rcv_data", 100);
	tick(s);
	reboot(s);
	*script_value(s->link[0], ERRORS) = 0;
	set_state(s, 0, STATE_DOWN);
	ticks(s, 4);
	set_state(s, 0, PORT_STATE_ACTIVE);
	script_add(s->link[0], "port_rcv_data", 20);
	ticks(s, 100);
	s->link[0]->presence = LINK_REMOVED;
	ticks(s, 2);
	plug(s, 0);
	tick(s);
	script_add(s->link[0], "port_rcv_data", 3);
	tick(s);
}

PLAY(reboot_loses_links)
{
	plug(s, 1);
	plug(s, 2);
	ticks(s, 2);
	reboot(s);
	set_state(s, 0, STATE_DOWN);
	s->link[1]->presence = LINK_REMOVED;
	ticks(s, 121);
}

PLAY(pid_of_two_boots)
{
	script_bind(s->link[0], 1, script_spawn(s->script, 100, "job"), 4, BIND_MANUAL);
	ticks(s, 2);
	reboot(s);
	ticks(s, 2);
}

PLAY(always_put_off)
{
	for (int i = 0; i < 3; i++) {
		s->link[0]->outcome[PART_DRIVER] = PART_DEFERRED;
		tick(s);
	}
}

PLAY(renamed)
{
	ticks(s, 2);
	script_rename(s->link[0], "ibp1s0");
	ticks(s, 2);
}

PLAY(partly_seen)
{
	for (int i = 0; i < 60; i++) {
		script_add(s->link[0], "port_xmit_data", 1000);
		tick(s);
	}
	leave_gap(s, 295);
	script_add(s->link[0], "rx_crc_errors_phy", 2);
	ticks(s, 20);
	for (int i = 0; i < 20; i++) {
		s->link[0]->outcome[PART_DRIVER] = PART_FAILED;
		tick(s);
	}
	script_add(s->link[0], ERRORS, 70);
	ticks(s, 20);
	*script_value(s->link[0], ERRORS) = 0;
	tick(s);
}

PLAY(clock_is_set)
{
	ticks(s, 2);
	for (int i = 0; i < 2; i++)
		tick(s)->wall_ns += 3600 * NS_PER_S;
	ticks(s, 2);
}

PLAY(passes_through_pods)
{
	static const char *const names[] = { "a", "host", "b" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		strlcpy(s->link[0]->link.netns.name, names[i], sizeof(s->link[0]->link.netns.name));
		tick(s);
		script_add(s->link[0], ERRORS, i == 1 ? 0 : 90 + i);
		tick(s);
	}
}

/* The row of job 77 covers 55 of the 100 seconds, with 0.1 s of pause and 250 marks in them. */
PLAY(mild_congestion)
{
	struct thread *rank = script_spawn(s->script, 100, "rank");
	struct script_link *link = s->link[0];

	script_move(s->script, rank, 77);
	ticks(s, 10);
	script_bind(link, 1, rank, 4, BIND_MANUAL);
	ticks(s, 1);
	for (int i = 0; i < 10; i++) {
		script_add(link, "rx_prio3_pause_duration", 10000);
		script_add(link, "port_rcv_packets", 1000000);
		script_add(link, "np_cnp_sent", 25);
		ticks(s, 1);
	}
}

PLAY(three_owners)
{
	struct thread *noisy = script_spawn(s->script, 100, "noisy");
	struct thread *quiet = script_spawn(s->script, 200, "quiet");
	struct script_link *link = s->link[0];

	script_move(s->script, noisy, 77);
	script_bind(link, 1, noisy, 4, BIND_MANUAL);
	script_bind(link, 2, quiet, 5, BIND_MANUAL);
	script_create_qp(link, 3, script_spawn(s->script, 300, "uncounted"));
	ticks(s, 2);
	script_qp_add(link, 1, ERRORS, 40);
	script_qp_add(link, 3, ERRORS, 2);
	ticks(s, 30);
	if (!row->amount)
		return;
	script_bind(link, 4, noisy, 6, BIND_AUTO_TYPE);
	script_bind(link, 5, quiet, 6, BIND_AUTO_TYPE);
	tick(s);
	script_qp_add(link, 4, ERRORS, 9);
	ticks(s, 2);
}

/* The job has two runs. The second meets a bad cable, and errors in no QP counter. */
PLAY(job_runs_twice)
{
	for (uint32_t pid = 100; pid < 102; pid++) {
		struct thread *rank = script_spawn(s->script, pid, "rank");

		script_move(s->script, rank, 7);
		script_bind(s->link[0], pid, rank, pid, BIND_MANUAL);
		ticks(s, 4);
		script_add(s->link[0], "rx_crc_errors_phy", pid - 100);
		script_add(s->link[0], ERRORS, pid - 100);
		ticks(s, 4);
		script_destroy_qp(s->link[0], pid);
		ticks(s, pid == 100 ? 800 : 1);
	}
}

PLAY(job_on_an_old_fault)
{
	struct thread *rank = script_spawn(s->script, 100, "rank");

	set_fact(s, 0, FACT_NO_ROUTABLE_GID, "set");
	ticks(s, 2);
	leave_gap(s, 86400);
	script_move(s->script, rank, 7);
	ticks(s, 2);
	script_bind(s->link[0], 178, rank, 4, BIND_MANUAL);
	ticks(s, 4);
}

PLAY(share_is_read_later)
{
	script_bind(s->link[0], 1, script_spawn(s->script, 100, "job"), 4, BIND_MANUAL);
	ticks(s, 2);
	script_qp_add(s->link[0], 1, ERRORS, 40);
	for (int i = 0; i < 30; i++) {
		s->link[0]->outcome[PART_COUNTERS] = PART_DEFERRED;
		tick(s);
	}
	tick(s);
}

PLAY(noisy_counter)
{
	for (int i = 0; i < 50; i++) {
		ticks(s, 20);
		script_add(s->link[0], ERRORS, 9000);
		script_add(s->link[0], "link_downed", i == 31);
		script_add(s->link[0], "rx_crc_errors_phy", i == 17);
	}
	tick(s);
}

PLAY(odd_names)
{
	script_rename(s->link[0], "=a,\"b\033");
	script_bind(s->link[0], 1, script_spawn(s->script, 100, "@\033[2J\n\xff"), 4, BIND_MANUAL);
	tick(s);
	script_qp_add(s->link[0], 1, ERRORS, 1);
	tick(s);
}

/* clang-format off */
static const struct row_of_cases cases[] = {
	{ healthy, "", "", "", "*unused, and DOWN*No episode: nothing that was recorded*" },
	{ grows, "", "100-105 WARNING error: rx_crc_errors_phy +1 (peak 0.20/s)\n", .counter = "rx_crc_errors_phy", 1 },
	{ grows, "", "100-105 CRITICAL error: " ERRORS " +5000 (peak 1.00k/s)\n", .counter = ERRORS, 5000 },
	{ grows_in_a_second, "", "20-21 CRITICAL error: " ERRORS " +5000 (peak 5.00k/s)\n", .counter = ERRORS, 5000 },
	{ grows, "", "100-105 WARNING retry: packet_seq_err +10 (peak 2/s)\n", .counter = "packet_seq_err", 10 },
	{ grows, "", "100-105 CRITICAL pause-time: pause sent up to 80% of the time: *+4000000\n", .counter = "tx_prio3_pause_duration", 4000000 },
	{ grows, "", "100-105 WARNING pause-time: pause received up to 10% of the time*\n", .counter = "rx_prio3_pause_duration", 500000 },
	{ grows, "", "100-105 WARNING pause-storm: tx_pause_storm_warning_events +5 (peak 1/s)\n", .counter = "tx_pause_storm_warning_events", 5 },
	{ grows, "", "100-105 OK pcie-stalled: PCIe held the adapter up: *+3 *\n", "", "*NOTE * mlx5_0/1: PCIe held*", "outbound_pci_stalled_wr_events", 3 },
	{ grows, "", "100-105 WARNING link-flap: the link went down and came back, as link_downed shows\n", .counter = "link_downed", 1 },
	{ grows, "", "100-105 CRITICAL link-flapping: the link is flapping: it went down 3 times\n", .counter = "link_down_events_phy", 3 },
	{ fails_at_the_end, "", "9-10 WARNING error: a connection died: req_cqe_error +1 (peak 1/s)\n" },
	{ drops, "", "10-30 WARNING link-flap: the link went down and came back (down for 15s)\n"
		     "180-195 CRITICAL link-down: the link is down (state DOWN*) (for 10s, to the end)\n" },
	{ slow_links, "", "10-35 WARNING link-slowed: the link slowed from 400 Gb/s to 25 Gb/s, and recovered (for 20s)\n"
			  "10-15 OK setting-changed: the board went from MT_1 to MT_2\n"
			  "0-35 WARNING slower-than-siblings: the link runs at 50 Gb/s, and most of its siblings at 400 Gb/s (for 35s, to the end)\n",
	  "-j", "*\"former_speed\":400000000000,\"speed\":25000000000,*" },
	{ bond, "", "5-25 WARNING bond-member-lost: the bond lost its member p1, and got it back (for 15s)\n", .amount = 2 },
	{ bond, "", "5-25 WARNING bond-member-lost: the bond lost its member p1, and got it back (for 15s)\n", .amount = 1 },
	{ reboots_and_reloads, "", "5-310 UNKNOWN reboot: the host rebooted, and nothing was seen (for 5m5s)\n"
				   "825-840 WARNING device-removed: the device was removed, and came back (for 10s)\n",
	  "-j", "[{\"ifname\":\"mlx5_0\",\"port\":1,\"host\":\"host\",\"incomplete\":true,*\"rx_bytes\":492,*\"" ERRORS "\":0,*" },
	{ reboot_loses_links, "link mlx5_0,mlx5_1", "5-910 CRITICAL link-down: *\n5-310 UNKNOWN reboot: *\n5-910 CRITICAL device-removed: * (for 10m, to the end)*", "-j", "*\"removed\":true*" },
	{ pid_of_two_boots, "by pid", NULL, "", "*\n100 job *\n100 job *" },
	{ always_put_off, "", "0-10 UNKNOWN unread: the driver's counters went unread at the start or the end\n" },
	{ renamed, "", "", "-j", "*\"renamed\":true*" },
	/* The errors may have come at any time while the counter was unread. */
	{ partly_seen, "", "295-595 WARNING error: rx_crc_errors_phy +2 (perhaps while nothing was recorded)\n"
			   "295-595 UNKNOWN gap: nothing was recorded (for 5m)\n"
			   "690-795 WARNING error: " ERRORS " +70 (peak 0.67/s)\n"
			   "690-795 UNKNOWN unread: the driver's counters went unread: *\n"
			   "890-895 WARNING counters-reset: *\n",
	  "", "* 72+  *???????????____________\n*" },
	{ clock_is_set, "", "15-20 OK clock-step: the clock was set back by 1h\n3605-3610 OK clock-step: the clock was set forward by 1h\n" },
	{ passes_through_pods, "netns all", NULL, "", "*WARNING  mlx5_0/1 (netns a): " ERRORS " +90\n*WARNING  mlx5_0/1 (netns b): " ERRORS " +92\n*" },
	{ three_owners, "", "5-10 WARNING error: " ERRORS " +42 *\n160-165 WARNING error: " ERRORS " +9 *\n",
	  "-csv", "*,\"in pid 100 (noisy, job 77) +40; +2 more on the link\"*+9 (peak 1.80/s),,0,0,0,0\r\n", .amount = 1 },
	{ three_owners, "pid 100", "5-10 WARNING error: *+42 *\n" },
	{ three_owners, "pid 200", "" },
	{ three_owners, "pid 300", "5-10 WARNING error: *+42 *\n" },
	{ share_is_read_later, "", "5-160 WARNING error: " ERRORS " +40 (peak 8/s)\n", "-csv", "*,in pid 100 (job) +40,0,0,0,0\r\n" },
	{ mild_congestion, "", "", "", "*\nCONGESTION *PAUSED *\nmlx5_0/1 * 0.10% * 0% * 0.0025% * 0 s\n*" },
	{ mild_congestion, "job 77", "", "", "*\n100 rank, job 77, mlx5_0/1 * 0.18% * 0% * 0.0025% * 0 s\n*" },
	{ mild_congestion, "by job", "", "-j", "*\"rx_paused_percent\":0.1818,\"tx_paused_percent\":0,\"marked_percent\":0.0025,\"pcie_stall_seconds\":0,*" },
	{ three_owners, "", NULL, "", "*\nCongestion: never paused, never pausing, no packet marked, no PCIe stall.\n*" },
	{ job_runs_twice, "job 7", NULL, "", "*These are 2 runs with that id*" ERRORS " +1*owner unknown\n*rx_crc_errors_phy +1*" },
	{ job_on_an_old_fault, "job 7", NULL, "", "*\n11-14 22:13:* to 11-15 22:1* NOTE *" },
	{ noisy_counter, "", NULL, "", "*rx_crc_errors_phy +1*went down and came back*episodes are folded*" },
	{ odd_names, "by pid", NULL, "", "*(@\\x1b[2J\\x0a\\xff)*" },
	{ odd_names, "by pid", NULL, "-csv", "*,\"'=a,\"\"b\\x1b\",1,present,process,100,'@*" },
};
/* clang-format on */

static const char *report(const struct row_of_cases *row, const char *option)
{
	struct scene scene = scene_new(1, true);
	char words[200];
	const char *out;

	scene.script->interval_ns = STEP_NS;
	scene.script->source.demand.parts = PARTS_OF_EVIDENCE | PART_BIT(PART_QPS);
	row->play(&scene, row);
	snprintf(words, sizeof(words), "%s%sreport read f%s%s", option, option[0] ? " " : "",
		 row->words[0] ? " " : "", row->words);
	out = run_view(report_view, words, scene.script)->out;
	assert_null(strpbrk(out, "\033\xff"));
	return out;
}

/* An event of the host, which every row has, is listed once. */
static void list_events(const char *json, struct out *events)
{
	while ((json = strstr(json, "{\"time\":"))) {
		char rule[32], status[16], problem[400], from[16], to[16], line[512];

		assert_int_equal(sscanf(json++,
					"{\"time\":%15[0-9],\"end\":%15[0-9],\"rule\":\"%31[^\"]\","
					"\"status\":\"%15[^\"]\",\"problem\":\"%399[^\"]",
					from, to, rule, status, problem),
				 5);
		snprintf(line, sizeof(line), "%ld-%ld %s %s: %s\n",
			 strtol(from, NULL, 10) - SCRIPT_EPOCH_S - 1,
			 strtol(to, NULL, 10) - SCRIPT_EPOCH_S - 1, status, rule, problem);
		if (!events->used || !strstr(events->at, line))
			out_format(events, "%s", line);
	}
	out_char(events, '\0');
}

static size_t lines_of(const char *text)
{
	size_t lines = 0;

	for (; *text; text++)
		lines += *text == '\n';
	return lines;
}

TEST(each_history_gets_its_events)
{
	size_t wrong = 0;

	for (const struct row_of_cases *row = cases; row < cases + ARRAY_SIZE(cases); row++) {
		struct out events = { .fd = OUT_MEMORY };
		const char *out;

		if (row->events)
			list_events(report(row, "-j"), &events);
		/* A star must not stand for a whole event. */
		if (row->events && (!is_like(events.at, row->events) ||
				    (lines_of(events.at) > lines_of(row->events) &&
				     row->events[strlen(row->events) - 1] != '*'))) {
			print_error("case %td:\n%s", row - cases, events.at);
			wrong++;
		}
		out = row->format ? report(row, row->format) : NULL;
		if (out && !is_like(out, row->output)) {
			print_error("case %td: %s", row - cases, out);
			wrong++;
		}
		out_free(&events);
	}
	assert_int_equal(wrong, 0);
}

TEST(the_text_keeps_to_a_screen_unless_details_are_wanted)
{
	const struct row_of_cases row = { noisy_counter, "" };

	assert_in_range(lines_of(report(&row, "")), 40, 49);
	assert_null(strstr(report(&row, "-d"), "folded"));
}

TEST(many_jobs_and_findings_keep_their_sums_in_bounded_memory)
{
	const uint32_t jobs = TOTALS_ROWS_MAX + 500;
	uint64_t seed = 2, planted = 0, in_findings = 0, in_rows = 0;
	struct script *script = script_new();
	struct script_link *link = script_plug(script, "mlx5_0");
	struct sample sample = { .groupings = GROUPING_BIT(BY_PROCESS) };
	struct totals totals = { .by = BY_PROCESS, .by_name = true };
	struct engine engine = { 0 };
	size_t processes = 0;
	row_list rows = { 0 };

	script->interval_ns = 40 * NS_PER_S;
	script->source.demand.parts = PARTS_OF_EVIDENCE | PART_BIT(PART_QPS);
	script_names(&link->default_set, FAMILY_UNKNOWN,
		     NAMES("rx_write_requests", "out_of_buffer", ERRORS));
	for (uint32_t step = 2; step < 3 * (jobs + 1); step++) {
		const uint32_t pid = step / 3;
		const uint64_t errors =
			step % 3 != 1 || draw(&seed) % 2 ? 0 : 1 + draw(&seed) % 100;

		if (step % 3 == 0)
			script_bind(link, pid, script_spawn(script, pid, "job"), pid, BIND_MANUAL);
		else if (errors)
			script_qp_add(link, pid, ERRORS, errors);
		else if (step % 3 == 2 && pid)
			script_destroy_qp(link, pid);
		planted += errors;
		script_play(script, &sample);
		totals_add(&totals, &sample);
		engine_add_sample(&engine, &sample);
	}
	engine_finish(&engine);
	totals_rows(&totals, &sample, &rows);
	assert_in_range(engine.findings.count, FINDINGS_MAX / 8, FINDINGS_MAX);
	assert_in_range(rows.count, 1, TOTALS_ROWS_MAX);
	vec_for_each(finding, &engine.findings)
		in_findings += finding->amount;
	vec_for_each(row, &rows) {
		in_rows += row_stats(row, ERRORS)->delta;
		processes += row->folded ? row->folded : 1;
	}
	assert_int_equal(in_findings, planted);
	assert_int_equal(in_rows, planted);
	assert_int_equal(processes, jobs);
	vec_free(&rows);
	engine_free(&engine);
	totals_free(&totals);
	sample_free(&sample);
	script_free(script);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_history_gets_its_events),
		cmocka_unit_test(the_text_keeps_to_a_screen_unless_details_are_wanted),
		cmocka_unit_test(many_jobs_and_findings_keep_their_sums_in_bounded_memory),
	};

	setenv("TZ", "UTC", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
