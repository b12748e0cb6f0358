// SPDX-License-Identifier: GPL-2.0-or-later
/* What "watch", "qp watch" and the report of "run" make of changes, failures and recordings. */
#include <time.h>

#include "cmd/run_totals.h"
#include "views.h"

#define PLAY(name) static void name(struct script *script, struct script_link *link)

PLAY(flaps_and_slows)
{
	script_tick(script);
	link->state.state = 1;
	link->facts[FACT_SPEED] = number_value(UINT64_C(10000000000));
	script_tick(script);
	link->state.state = PORT_STATE_ACTIVE;
	link->facts[FACT_SPEED] = number_value(UINT64_C(25000000000));
	script_tick(script);
	script_tick(script);
}

PLAY(fails_once)
{
	script_tick(script);
	script_tick(script);
	link->outcome[PART_DRIVER] = PART_FAILED;
	script_tick(script);
}

/* The new netdev's counters have a past of their own, so nothing is known of that interval. */
PLAY(gets_another_netdev)
{
	script_tick(script);
	link->state.netdev_index++;
	script_tick(script);
	script_tick(script);
}

/* The other counter may have been reset too, and then have grown past its old value. */
PLAY(is_reset)
{
	script_add(link, "out_of_buffer", 50);
	script_tick(script);
	*script_value(link, "out_of_buffer") = 0;
	script_add(link, "packet_seq_err", 10);
	script_tick(script);
}

PLAY(is_paused)
{
	script_names(&link->netdev, FAMILY_NETDEV, NAMES("rx_prio3_pause_duration"));
	script_tick(script);
	script_add(link, "rx_prio3_pause_duration", 250000);
	script_tick(script);
}

/* Twelve seconds, in each of which a job drops one packet until it ends after three. */
PLAY(short_job)
{
	script_bind(link, 178, script_spawn(script, 100, "job"), 4, BIND_MANUAL);
	for (size_t i = 0; i <= 12; i++) {
		if (i && i <= 3)
			script_qp_add(link, 178, "out_of_buffer", 1);
		if (i == 4)
			script_destroy_qp(link, 178);
		script_add(link, "packet_seq_err", 10);
		record_tick(script);
	}
}

PLAY(gap_and_reboot)
{
	for (size_t i = 0; i < 8; i++) {
		script->time_ns += i == 3 || i == 6 ? 100 * NS_PER_S : 0;
		if (i == 6)
			strcpy(script->origin.boot, "next");
		script_add(link, "packet_seq_err", 10);
		record_tick(script)->after_gap = i == 3 || i == 6;
	}
}

PLAY(is_unplugged)
{
	for (size_t i = 0; i <= 8; i++) {
		link->presence = i < 2 ? LINK_PRESENT : LINK_REMOVED;
		script_add(link, "packet_seq_err", 10);
		record_tick(script);
	}
}

/* The command's QP is connected after half a second, and has 3 errors to another process's 40. */
PLAY(command_and_other)
{
	const struct thread *job = script_spawn(script, 100, "job");

	script->interval_ns = 250 * NS_PER_MS;
	script_bind(link, 179, script_spawn(script, 200, "other"), 5, BIND_MANUAL);
	script_tick(script);
	script_create_qp(link, 178, job);
	script_tick(script);
	script_tick(script);
	script_destroy_qp(link, 178);
	script_bind(link, 178, job, 4, BIND_MANUAL);
	script_tick(script);
	script_qp_add(link, 178, "out_of_buffer", 3);
	script_qp_add(link, 179, "out_of_buffer", 40);
	script_tick(script);
}

PLAY(command_leaves_a_qp_uncounted)
{
	command_and_other(script, link);
	script_create_qp(link, 180, script_qp(link, 178)->thread);
	for (size_t i = 0; i < 5; i++)
		script_tick(script);
}

PLAY(command_and_a_process_that_is_gone)
{
	command_and_other(script, link);
	script_bind(link, 180, script_spawn(script, INT32_MAX, "gone"), 6, BIND_MANUAL);
	script_qp_add(link, 180, "out_of_buffer", 500);
	script_tick(script);
}

static int run_view_of_script(struct cli *cli, const struct request *request, struct source *source)
{
	struct run_totals run;
	struct tick tick;
	int status;

	run_totals_init(&run, source);
	/* The pid 100 is the command's, 200 is another's, and nothing is known of any other. */
	vec_push(&run.sample.descendants, (struct owner){ OWNER_PROCESS, 100, 1, "job" });
	vec_push(&run.sample.unrelated, (struct owner){ OWNER_PROCESS, 200, 2, "other" });
	run.tree.since = 0;
	while (view_take(source, &tick))
		run_totals_add(&run, &tick);
	status = run_totals_report(&run, cli, (struct run_report){ &request->words, NS_PER_S },
				   &cli->out);
	run_totals_free(&run);
	return status;
}

static size_t lines_of(const char *text)
{
	size_t count = 0;

	while ((text = strchr(text, '\n')) && text++)
		count++;
	return count;
}

/* clang-format off */
static const struct {
	void (*play)(struct script *script, struct script_link *link);
	const char *words;
	size_t lines, notes; /* on stdout, unless it is 0, and on stderr */
	const char *pattern;
} rows[] = {
	{ flaps_and_slows, "watch nonzero", 2, 0, "22:13:22 link mlx5_0/1 state DOWN (was ACTIVE) rx*\n*state ACTIVE (was DOWN) speed 25 Gb/s (was 100 Gb/s) rx*" },
	{ flaps_and_slows, "-j watch", 3, 0, "*\"DOWN\",\"speed\":null,\"state_changes\":1,\"former_state\":\"ACTIVE\",\"time\"*\"speed_changes\":1,\"former_speed\":100000000000,*\"speed\":25000000000,\"time\"*" },
	{ flaps_and_slows, "-csv watch nonzero", 3, 0, "*,DOWN,,1,0,*,ok\r\n*,ACTIVE,25000000000,1,1,*" },
	{ flaps_and_slows, "watch duration 2", 2, 0, "*" },
	{ fails_once, "watch nonzero", 1, 1, "22:13:23 link mlx5_0/1 * incomplete \n" },
	{ fails_once, "-j watch nonzero", 2, 1, "[]\n*\"out_of_buffer\":null*\"error\":\"cannot read*" },
	{ gets_another_netdev, "watch nonzero", 1, 0, "22:13:22 link mlx5_0/1 * incomplete \n" },
	{ gets_another_netdev, "-j watch nonzero", 2, 0, "[{*\"delta\":{\"*\":null*\n[]\n" },
	{ is_reset, "watch", 1, 0, "* out_of_buffer reset packet_seq_err +10 (10/s) or more incomplete \n" },
	{ is_paused, "watch", 1, 0, "* +250000 (250k/s, 25% of the time) *" },
	{ is_paused, "-j watch", 1, 0, "*\"percent\":{\"rx_prio3_pause_duration\":25}*" },
	{ is_paused, "-csv watch nonzero", 2, 0, "*,rx_prio3_pause_duration,250000,250000,25,,ok\r\n" },

	{ short_job, "watch read f", 12, 0, "2023-11-14 22:13:22 link mlx5_0/1 *out_of_buffer +1 (1/s) packet_seq_err +10 (10/s) \n*" },
	{ short_job, "watch read f interval 5", 3, 0, "*:26 *out_of_buffer +3 (0.60/s) packet_seq_err +50 (10/s) \n*:31 *b/s packet_seq_err +50 (10/s) \n*:33 * +20 (10/s) \n" },
	{ short_job, "watch read f interval 5 count 1", 1, 0, "*:26 *" },
	{ short_job, "watch read f interval 5 duration 7", 2, 0, "*:26 *\n*:28 * +20 (10/s) \n" },
	{ short_job, "qp watch read f interval 5", 1, 0, "*:26 link mlx5_0/1 cntn 4 pid 100 comm job lqpn 178 out_of_buffer +3 *" },
	{ short_job, "qp watch read f by pid interval 5", 1, 0, "*:26 link mlx5_0/1 pid 100 comm job out_of_buffer +3 *" },
	{ gap_and_reboot, "watch read f", 7, 0, "*:23 link*\n2023-11-14 22:15:04 gap: nothing was recorded since 2023-11-14 22:13:23\n*:05 link* +10 (10/s) \n*gap: the host rebooted*\n*link*" },
	{ gap_and_reboot, "watch read f interval 1m", 5, 0, "*+20 (10/s) \n*gap*+20 (10/s) \n*rebooted*+10 (10/s) \n" },
	{ gap_and_reboot, "watch read f count 3", 4, 0, "*gap*:05 link*" },
	{ gap_and_reboot, "watch read f duration 3", 4, 0, "*gap*:05 link*" },
	{ gap_and_reboot, "-j watch read f", 7, 0, "*\n[{\"gap\":true,\"rebooted\":false,\"time\":1700000104,\"since\":1700000003}]\n*\"rebooted\":true*" },
	{ gap_and_reboot, "-csv watch read f nonzero", 8, 0, "*\n1700000104,101,,,,,,,,,,,,,,,gap\r\n*,reboot\r\n*" },
	{ is_unplugged, "-j watch read f", 8, 1, "*}]\n[{\"ifname\":\"mlx5_0\",\"port\":1,\"removed\":true,*\"delta\":{},*}]\n[]\n*" },
	{ is_unplugged, "watch read f interval 4", 1, 1, "* packet_seq_err +10 *" },

	{ flaps_and_slows, "run -- job", 0, 0, "*state    changed 2 times: ACTIVE at first, ACTIVE at the end\n  speed    changed 1 time: 100 Gb/s at first, 25 Gb/s at the end\n" },
	{ flaps_and_slows, "-j run -- job", 1, 0, "*\"state\":\"ACTIVE\",\"speed\":25000000000,\"state_changes\":2,*" },
	{ command_and_other, "run -- job", 0, 0, "*this command:    out_of_buffer +3\n  everything else: out_of_buffer +40\n" },
	{ command_leaves_a_qp_uncounted, "run -- job", 0, 0, "*this command:    out_of_buffer +3\n*so more may be its own\n" },
	{ command_and_a_process_that_is_gone, "run -- job", 0, 0, "*out_of_buffer +3\n*+540\n*so more may be its own\n" },
	{ is_paused, "run -- job", 0, 0, "*25% of the time*" },
};
/* clang-format on */

TEST(each_view_tells_what_happened)
{
	size_t wrong = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const char *words = rows[i].words;
		view_function *view = strstr(words, "run")	  ? run_view_of_script
				      : strstr(words, "qp watch") ? qp_watch_view
								  : watch_view;
		struct script *script = script_new();
		const struct printed *printed;

		rows[i].play(script, script_plug(script, "mlx5_0"));
		printed = run_view(view, words, script);
		if (!is_like(printed->out, rows[i].pattern) ||
		    (rows[i].lines && lines_of(printed->out) != rows[i].lines) ||
		    lines_of(printed->errors) != rows[i].notes) {
			print_error("row %zu, %s:\n%s%s", i, words, printed->out, printed->errors);
			wrong++;
		}
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_view_tells_what_happened) };

	setenv("TZ", "UTC", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
