// SPDX-License-Identifier: GPL-2.0-or-later
/* Each of the fleet's rules on a small fleet, and what must not be taken for it. */
#include <stdio.h>

#include "base/hostlist.h"
#include "fleet/intervals.h"
#include "fleet/verdict.h"
#include "output/out.h"
#include "unit.h"

#define HOSTS 16
#define RAILS 4
#define TICKS 20
#define TICK_S 30
#define START_S INT64_C(1767225600)
#define ALL (-1)

/* Holds for some hosts' rail from one tick on. `what` is a counter, with its rate, or a word below.
 */
struct change {
	int first, last, rail;
	const char *what;
	double value;
	int tick;
};

struct scene {
	const char *name;
	struct change changes[5];
	const char *verdict;
	const char *job;
};

#define PAUSES "tx_prio3_pause_duration"
#define PAUSED "rx_prio3_pause_duration"
#define TIMEOUTS "local_ack_timeout_err"

/* clang-format off */
static const struct scene scenes[] = {
	{ "healthy", { { 0 } }, "OK" },
	{ "the earliest hard fault first",
	  { { 2, 2, 0, "down", 1, 12 }, { 9, 9, 1, "down", 1, 5 }, { 1, 8, 1, TIMEOUTS, 500, 5 } },
	  "CRITICAL; hard-fault n9 mlx5_1 > n[1,3-8]; hard-fault n2 mlx5_0" },
	{ "a link that was down all along", { { 4, 4, 2, "down", 1 } }, "CRITICAL; hard-fault n4 mlx5_2" },
	{ "a port that no host has cabled", { { 1, 16, 3, "down", 1 } }, "OK" },
	{ "a drained host does not take another's victims",
	  { { 4, 4, 2, "down", 1 }, { 4, 4, ALL, "rx_bytes", 0 }, { 7, 7, 2, "symbol_error", 50 },
	    { 8, 9, 2, "packet_seq_err", 200 } },
	  "CRITICAL; noisy-link n7 mlx5_2 > n[8-9]; hard-fault n4 mlx5_2" },
	{ "but it explains a hang that nothing else does",
	  { { 4, 4, 2, "down", 1 }, { 1, 8, ALL, "rx_bytes", 0 }, { 5, 8, 2, TIMEOUTS, 20 } },
	  "CRITICAL; hard-fault n4 mlx5_2 > n[5-8]" },
	{ "a link that a pod takes and gives back down",
	  { { 3, 3, 1, "pod", 1, 5 }, { 3, 3, 1, "pod", 0, 12 }, { 3, 3, 1, "down", 1, 12 } }, "OK" },
	{ "or that waits for one", { { 1, 14, 1, "pod", 1 }, { 15, 16, 1, "down", 1 } }, "OK" },
	{ "a link that falls inside a pod", { { 1, 14, 1, "pod", 1 }, { 3, 3, 1, "down", 1, 7 } },
	  "CRITICAL; hard-fault n3 mlx5_1" },
	{ "a device that goes", { { 3, 3, 1, "absent", 1, 8 } }, "CRITICAL; hard-fault n3 mlx5_1" },
	{ "a device that was never there", { { 3, 3, 1, "absent", 1 } }, "WARNING; missing-link n3" },
	{ "a fatal PCIe error", { { 3, 3, 0, "aer_fatal", 0.1, 19 } }, "CRITICAL; hard-fault n3 mlx5_0" },
	{ "the source of pause is quieter than its victims",
	  { { 5, 5, 0, PAUSES, 2e5 }, { 6, 16, 0, PAUSED, 9e5 } },
	  "CRITICAL; pause-source n5 mlx5_0 > n[6-16]" },
	{ "pause everywhere is load", { { 1, 16, ALL, PAUSES, 2e5 }, { 1, 16, ALL, PAUSED, 3e5 } }, "OK" },
	{ "and so is congestion everywhere",
	  { { 1, 16, ALL, "np_cnp_sent", 1e6 }, { 1, 16, ALL, "rp_cnp_handled", 1e6 },
	    { 1, 16, ALL, "out_of_sequence", 500 }, { 1, 16, ALL, "out_of_buffer", 500 } }, "OK" },
	{ "or on the hosts of one job", { { 1, 6, ALL, PAUSES, 2e5 }, { 1, 6, ALL, PAUSED, 3e5 } }, "OK" },
	{ "a shared peer", { { 1, 5, 1, TIMEOUTS, 50 }, { 1, 5, 1, "peer", 12 } },
	  "CRITICAL; shared-peer n12 mlx5_1 > n[1-5]" },
	{ "for which all the others wait", { { 2, 16, ALL, TIMEOUTS, 3 }, { 2, 16, ALL, "peer", 1 } },
	  "CRITICAL; shared-peer n1 mlx5_0 > n[2-16]" },
	{ "a few timeouts everywhere are load", { { 1, 16, ALL, TIMEOUTS, 3 } }, "OK" },
	{ "but not on one rail", { { 1, 16, 2, TIMEOUTS, 6 } }, "WARNING; bad-rail mlx5_2 > n[1-16]" },
	{ "stray timeouts do not outvote a shared peer",
	  { { 1, 2, 1, TIMEOUTS, 50 }, { 1, 2, 1, "peer", 3 }, { 5, 10, 0, TIMEOUTS, 0.3 }, { 5, 16, 0, "peer", 4 } },
	  "CRITICAL; shared-peer n3 mlx5_1 > n[1-2]" },
	{ "nor do two make one", { { 1, 2, 1, TIMEOUTS, 0.3 }, { 1, 2, 1, "peer", 3 } }, "OK" },
	{ "a server that most reach is none",
	  { { 1, 2, 1, TIMEOUTS, 50 }, { 1, 15, 1, "peer", 16 } }, "WARNING; unexplained n[1-2]" },
	{ "a peer outside of the input", { { 1, 5, 1, TIMEOUTS, 50 }, { 1, 5, 1, "peer", 99 } },
	  "CRITICAL; shared-peer 10.1.0.99 > n[1-5]" },
	{ "a host that falls silent", { { 6, 6, ALL, "absent", 1, 10 }, { 1, 3, ALL, TIMEOUTS, 50, 10 } },
	  "CRITICAL; went-silent n6 > n[1-3]" },
	{ "or never speaks", { { 6, 6, ALL, "absent", 1 }, { 1, 3, ALL, TIMEOUTS, 2 } },
	  "CRITICAL; went-silent n6 > n[1-3]" },
	{ "silence alone accuses no one", { { 6, 6, ALL, "absent", 1, 10 } }, "UNKNOWN; silent n6" },
	{ "nor does silence long after the timeouts began",
	  { { 6, 6, ALL, "absent", 1, 16 }, { 1, 3, ALL, TIMEOUTS, 50, 4 } },
	  "WARNING; unexplained n[1-3]; silent n6" },
	{ "a link that cannot be read", { { 6, 6, 0, "unread", 1, 10 } }, "UNKNOWN; silent n6" },
	{ "the one quiet host of a job", { { 1, 6, ALL, "job", 7 }, { 2, 6, ALL, TIMEOUTS, 50 } },
	  "CRITICAL; quiet-host n1 > n[2-6]" },
	{ "a slow link", { { 8, 8, 3, "speed", 100 } }, "WARNING; slow-link n8 mlx5_3" },
	{ "a slow rail on every host is how they were built", { { 1, 16, 3, "speed", 100 } }, "OK" },
	{ "as are slower cards", { { 1, 2, ALL, "speed", 100 }, { 1, 2, ALL, "board", 2 } }, "OK" },
	{ "hosts that number their devices differently are still alike",
	  { { 8, 8, ALL, "renumbered", 2 }, { 8, 8, 3, "speed", 100 } }, "WARNING; slow-link n8 mlx5_5" },
	{ "a noisy link", { { 8, 8, 0, "symbol_error", 30 } }, "WARNING; noisy-link n8 mlx5_0" },
	{ "one rail down on many hosts", { { 5, 8, 2, "down", 1, 9 } }, "CRITICAL; bad-rail mlx5_2 > n[5-8]" },
	{ "a link that falls is not one of those long down",
	  { { 5, 7, 2, "down", 1 }, { 9, 9, 2, "down", 1, 9 } },
	  "CRITICAL; hard-fault n9 mlx5_2; bad-rail mlx5_2 > n[5-7]" },
	{ "one rail damaged on many", { { 1, 12, 1, "rx_crc_errors_phy", 30 } }, "WARNING; bad-rail mlx5_1 > n[1-12]" },
	{ "one rail lossy on all", { { 1, 16, 1, "out_of_sequence", 300 } }, "WARNING; bad-rail mlx5_1 > n[1-16]" },
	{ "loss on all rails of most hosts is no clean bill", { { 1, 10, ALL, "out_of_sequence", 300 } },
	  "WARNING; unexplained n[1-10]" },
	{ "odd firmware", { { 11, 11, ALL, "firmware", 35 } }, "WARNING; odd-firmware n11 mlx5_0" },
	{ "an upgrade under way", { { 1, 5, ALL, "firmware", 41 } }, "OK" },
	{ "or just begun on a few", { { 1, 4, ALL, "board", 2 }, { 1, 1, ALL, "firmware", 41 } }, "OK" },
	{ "a job leaves out others' trouble", { { 1, 6, ALL, "job", 7 }, { 8, 8, 3, "speed", 100 } }, "OK", "7" },
	{ "but not what hurts it",
	  { { 1, 6, ALL, "job", 7 }, { 9, 9, 0, PAUSES, 2e5 }, { 5, 8, 0, PAUSED, 9e5 } },
	  "CRITICAL; pause-source n9 mlx5_0 > n[5-6]", "7" },
	{ "a job that no host has", { { 1, 6, ALL, "job", 7 } }, "UNKNOWN", "8" },
};
/* clang-format on */

struct place {
	const struct scene *scene;
	int host, rail, tick;
};

static bool applies(const struct change *change, const struct place *at)
{
	return at->host >= change->first && at->host <= change->last && at->tick >= change->tick &&
	       (change->rail == ALL || change->rail == at->rail);
}

static double value_of(const struct place *at, const char *what, double usual)
{
	for (const struct change *change = at->scene->changes; change->what; change++)
		if (applies(change, at) && strcmp(change->what, what) == 0)
			usual = change->value;
	return usual;
}

static const char *spell(struct fleet *fleet, const char *prefix, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%s%.0f", prefix, number);
	return fleet_text(fleet, text);
}

static void observe(struct fleet *fleet, struct fleet_host *host, const struct place *at)
{
	const int64_t end_ns = (START_S + (int64_t)at->tick * TICK_S) * NS_PER_S;
	const char *name = spell(fleet, "mlx5_", at->rail + value_of(at, "renumbered", 0));
	struct fleet_link *link =
		fleet_link(fleet, host, value_of(at, "pod", 0) > 0 ? "pod" : "host", name, 1);
	char subnet[24];

	snprintf(subnet, sizeof(subnet), "10.%d.0.", at->rail);
	link->board = spell(fleet, "MT_", value_of(at, "board", 1));
	link->firmware = spell(fleet, "28.", value_of(at, "firmware", 39));
	fleet_add_own_address(fleet, host, link, spell(fleet, subnet, at->host));
	if (value_of(at, "job", 0) > 0)
		fleet_add_job(fleet, link, spell(fleet, "", value_of(at, "job", 0)));
	if (value_of(at, "peer", 0) > 0)
		fleet_add_peer(fleet, link, spell(fleet, subnet, value_of(at, "peer", 0)), 0);
	fleet_add_delta(link, fleet_counter(fleet, "rx_bytes"),
			value_of(at, "rx_bytes", 1e10) * TICK_S, end_ns);
	for (const struct change *change = at->scene->changes; change->what; change++)
		if (applies(change, at))
			fleet_add_delta(link, fleet_counter(fleet, change->what),
					change->value * TICK_S, end_ns);
	fleet_end_interval(link,
			   &(struct fleet_interval){ end_ns, TICK_S * NS_PER_S, true,
						     value_of(at, "down", 0) < 1,
						     (uint64_t)(value_of(at, "speed", 400) * 1e9),
						     value_of(at, "unread", 0) > 0 });
	fleet_cover(host, end_ns, TICK_S * NS_PER_S);
}

static void put_hosts(struct out *out, const char *label, host_names *names)
{
	char *text = hostlist_fold(names);

	if (names->count)
		out_format(out, "%s %s", label, text);
	free(text);
	vec_free(names);
}

static void put_verdict(struct out *out, const struct fleet_verdict *verdict)
{
	host_names names = { 0 };

	out_string(out, health_name(verdict->health));
	vec_for_each(each, &verdict->suspects) {
		const struct fleet_suspect *suspect = *each;

		out_format(out, "; %s", suspect->rule);
		if (suspect->host || suspect->peer)
			out_format(out, " %s", suspect->host ? suspect->host->name : suspect->peer);
		if (suspect->link)
			out_format(out, " %s", suspect->link->ifname);
		vec_for_each(victim, &suspect->victims)
			vec_push(&names, victim->host->name);
		put_hosts(out, " >", &names);
	}
	vec_for_each(victim, &verdict->unexplained)
		vec_push(&names, victim->host->name);
	put_hosts(out, "; unexplained", &names);
	vec_for_each(silence, &verdict->silent)
		vec_push(&names, silence->host->name);
	put_hosts(out, "; silent", &names);
	out_char(out, '\0');
}

static bool is_judged_rightly(const struct scene *scene)
{
	struct out said = { .fd = OUT_MEMORY };
	struct fleet_verdict verdict;
	struct fleet fleet = { 0 };
	struct place at = { scene };
	bool is_right;

	for (at.host = 1; at.host <= HOSTS; at.host++) {
		struct fleet_host *host = fleet_host(&fleet, spell(&fleet, "n", at.host));

		for (at.tick = 1; at.tick <= TICKS; at.tick++)
			for (at.rail = 0; at.rail < RAILS; at.rail++)
				if (value_of(&at, "absent", 0) < 1)
					observe(&fleet, host, &at);
		fleet_end_host(host);
	}
	verdict = fleet_correlate(&fleet, scene->job);
	put_verdict(&said, &verdict);
	is_right = strcmp(said.at, scene->verdict) == 0;
	if (!is_right)
		printf("# %s:\n#   got:    %s\n#   wanted: %s\n", scene->name, said.at,
		       scene->verdict);
	out_free(&said);
	fleet_verdict_free(&verdict);
	fleet_free(&fleet);
	return is_right;
}

TEST(each_scene_gets_its_verdict)
{
	size_t right = 0;

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++)
		right += is_judged_rightly(&scenes[i]);
	assert_int_equal(right, ARRAY_SIZE(scenes));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_scene_gets_its_verdict),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
