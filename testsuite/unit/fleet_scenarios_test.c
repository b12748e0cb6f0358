// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The fleet's rules against imagined clusters. FIRST_SEED and SCENARIOS in the environment choose
 * others, or more.
 */
#include <inttypes.h>
#include <stdio.h>

#include "fleet_feed.h"
#include "unit.h"
#include "world.h"

static uint64_t setting(const char *name, uint64_t usual)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 10) : usual;
}

static void add_qps(struct fleet *fleet, const struct world *world, uint32_t number, uint32_t rail)
{
	const struct world_host *from = &world->hosts[number];
	const struct link link = link_numbered(rail);
	struct link_qps *qps = fleet_qps(fleet, fleet->hosts.at[number], &link);
	char job[24];

	snprintf(job, sizeof(job), "%u", from->job);
	if (from->job && world->tells_jobs)
		fleet_add_job(fleet, qps, job);
	vec_for_each(peer, &from->peers)
		if (world->tells_peers)
			fleet_add_peer(fleet, qps, world_address(*peer, rail).text, 0);
}

/* What stays the same in every window. */
struct names {
	struct link links[WORLD_RAILS_MAX];
	struct growth counters[WORLD_COUNTERS];
};

static struct evidence evidence_of(const struct names *names, const struct world *world,
				   uint32_t number, uint32_t rail)
{
	const struct world_host *host = &world->hosts[number];
	const struct world_link *link = &host->links[rail];
	struct evidence evidence = { &names->links[rail], .rx_bytes = link->delta[RX_BYTES],
				     .tx_bytes = link->delta[TX_BYTES], .has_bytes = true };

	evidence.facts[FACT_STATE] = number_value(link->is_up ? PORT_STATE_ACTIVE : STATE_DOWN);
	evidence.facts[FACT_SPEED] = number_value(link->gbits * UINT64_C(1000000000));
	evidence.packet_rate = real_value((double)link->delta[RX_BYTES] / 4096 / WORLD_TICK_S, 0);
	if (world->tick == 1) {
		evidence.facts[FACT_BOARD] = fact_text(FACT_BOARD, host->board);
		evidence.facts[FACT_FIRMWARE] = fact_text(FACT_FIRMWARE, host->firmware);
		evidence.facts[FACT_ADDRESSES] = fact_text(
			FACT_ADDRESSES, link->is_cabled ? world_address(number, rail).text : "");
	}
	for (size_t i = RX_BYTES + 1; i < WORLD_COUNTERS; i++) {
		struct growth growth = names->counters[i];

		growth.delta = link->delta[i];
		if (growth.delta)
			vec_push(&evidence.counters, growth);
	}
	return evidence;
}

static void observe(struct fleet *fleet, struct world *world)
{
	struct names names;

	for (uint32_t i = 0; i < WORLD_RAILS_MAX; i++)
		names.links[i] = link_numbered(i);
	for (size_t i = 0; i < WORLD_COUNTERS; i++)
		names.counters[i] = growth_named(world_counter_names[i]);
	for (uint32_t i = 0; i < world->host_count; i++)
		fleet_host(fleet, world->hosts[i].name);
	while (world_step(world)) {
		for (uint32_t i = 0; i < world->host_count; i++) {
			const struct world_host *from = &world->hosts[i];
			const int64_t end_s =
				FEED_START_S + (int64_t)world->tick * WORLD_TICK_S + from->skew_s;
			struct window window = { NULL, end_s * NS_PER_S, WORLD_TICK_S * NS_PER_S };

			for (uint32_t rail = 0; from->answers && rail < from->rails; rail++) {
				if (world->tick == 1 && from->links[rail].is_cabled)
					add_qps(fleet, world, i, rail);
				vec_push(&window.links, evidence_of(&names, world, i, rail));
			}
			feed(fleet->hosts.at[i], &window);
		}
	}
}

static bool is_right(const struct world *world, const struct fleet_suspect *first)
{
	char rail[24];

	snprintf(rail, sizeof(rail), "mlx5_%u", world->rail);
	if (!world->fault || !first)
		return !world->fault && !first;
	/* Where hosts have one link each, its rail is the whole fabric. */
	if (world->fault == FAULT_OUTAGE)
		return first->members.count;
	if (world_blames_switch(world))
		return first->members.count && (first->link ? strcmp(first->link->name, rail) == 0
							    : world->hosts[0].rails == 1);
	return first->host && strcmp(first->host->name, world->hosts[world->culprit].name) == 0;
}

struct score {
	uint64_t right, ok; /* the second counts the verdicts of OK */
};

static void assert_no_host_is_worse(const struct fleet *fleet, enum health level)
{
	vec_for_each(host, &fleet->hosts)
		assert_true(health_severity(engine_verdict(&(*host)->engine)) <=
			    health_severity(level));
}

static void judge(uint64_t seed, uint32_t hosts, enum world_fault fault, struct score *score)
{
	struct world world = { draw(&(uint64_t){ seed }), hosts, 12, fault };
	const struct fleet_suspect *first;
	struct fleet_verdict verdict;
	struct fleet fleet = { 0 };

	world_start(&world);
	observe(&fleet, &world);
	verdict = fleet_correlate(&fleet, &(struct qp_filter){ 0 });
	assert_no_host_is_worse(&fleet, verdict.level);
	first = verdict.suspects.count ? verdict.suspects.at[0] : NULL;
	score->ok += verdict.level == HEALTH_OK;
	if (is_right(&world, first))
		score->right++;
	else
		printf("# seed %" PRIu64 ", %u hosts, %s at %s rail %u of %u: %s %s %s\n", seed,
		       world.host_count, world_fault_names[fault], world.hosts[world.culprit].name,
		       world.rail, world.hosts[world.culprit].rails,
		       first ? first->rule : "no suspect",
		       first && first->host ? first->host->name : "",
		       first ? first->problem.text : "");
	fleet_verdict_free(&verdict);
	fleet_free(&fleet);
	fact_texts_free();
	world_free(&world);
}

/* From 16 hosts up to 128, or with SCENARIOS up to 1,024. */
static uint32_t large_size(uint64_t seed)
{
	return 16U << seed % (getenv("SCENARIOS") ? 7 : 4);
}

static uint32_t small_size(uint64_t seed)
{
	return 2 + (uint32_t)(seed % 7);
}

/* Plants each of the faults from `first` to before `end` in turn. Returns the percent found. */
static double run(const char *what, uint64_t count, uint32_t (*size)(uint64_t seed),
		  enum world_fault first, enum world_fault end)
{
	const uint64_t start = setting("FIRST_SEED", 1000000);
	struct score score = { 0 };

	for (uint64_t seed = start; seed < start + count; seed++)
		judge(seed, size(seed), (enum world_fault)(first + seed % (end - first)), &score);
	printf("# %s: %" PRIu64 " of %" PRIu64 " were right, and %" PRIu64 " were OK\n", what,
	       score.right, count, score.ok);
	return 100.0 * (double)score.right / (double)count;
}

static uint64_t scenarios(void)
{
	return setting("SCENARIOS", 132);
}

TEST(the_planted_culprit_comes_first)
{
	assert_true(run("loud faults", scenarios(), large_size, FAULT_LINK_DOWN,
			FAULT_FIRST_QUIET) >= 95);
}

TEST(so_does_one_at_a_real_pace_or_on_every_host)
{
	assert_true(run("quiet and wide faults", scenarios() / 3, large_size, FAULT_FIRST_QUIET,
			FAULT_COUNT) >= 90);
}

/* A switch takes more hosts than these have. In a ring of four, two ranks look alike. */
TEST(and_one_in_a_small_fleet)
{
	assert_true(run("loud faults among few", scenarios() / 2, small_size, FAULT_LINK_DOWN,
			FAULT_DEAD_SWITCH) >= 85);
	assert_true(run("quiet and wide faults among few", scenarios() / 2, small_size,
			FAULT_FIRST_QUIET, FAULT_COUNT) >= 80);
}

TEST(healthy_fleets_have_no_suspect)
{
	assert_true(run("healthy", scenarios() / 3, large_size, FAULT_NONE, FAULT_LINK_DOWN) >=
		    100);
	assert_true(run("healthy and few", scenarios() / 3, small_size, FAULT_NONE,
			FAULT_LINK_DOWN) >= 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_planted_culprit_comes_first),
		cmocka_unit_test(so_does_one_at_a_real_pace_or_on_every_host),
		cmocka_unit_test(and_one_in_a_small_fleet),
		cmocka_unit_test(healthy_fleets_have_no_suspect),
	};
	const int failed = cmocka_run_group_tests(tests, NULL, NULL);

	schemas_free();
	return failed;
}
