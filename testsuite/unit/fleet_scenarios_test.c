// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The fleet's rules against imagined clusters. FIRST_SEED and SCENARIOS in the environment choose
 * others, or more.
 */
#include <inttypes.h>
#include <stdio.h>

#include "fleet/intervals.h"
#include "fleet/verdict.h"
#include "unit.h"
#include "world.h"

#define START_S INT64_C(1767225600)

static uint64_t setting(const char *name, uint64_t usual)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 10) : usual;
}

static struct fleet_link *introduce(struct fleet *fleet, const struct world *world, uint32_t number,
				    uint32_t rail)
{
	const struct world_host *from = &world->hosts[number];
	struct fleet_host *host = fleet_host(fleet, from->name);
	struct fleet_link *link;
	char text[24];

	snprintf(text, sizeof(text), "mlx5_%u", rail);
	link = fleet_link(fleet, host, "", text, 1);
	link->board = fleet_text(fleet, from->board);
	link->firmware = fleet_text(fleet, from->firmware);
	if (!from->links[rail].is_cabled)
		return link;
	snprintf(text, sizeof(text), "%u", from->job);
	if (from->job && world->tells_jobs)
		fleet_add_job(fleet, link, text);
	fleet_add_own_address(fleet, host, link, world_address(number, rail).text);
	vec_for_each(peer, &from->peers)
		if (world->tells_peers)
			fleet_add_peer(fleet, link, world_address(*peer, rail).text, 0);
	return link;
}

static void observe(struct fleet *fleet, struct world *world)
{
	struct fleet_counter counters[WORLD_COUNTERS];

	for (size_t i = 0; i < WORLD_COUNTERS; i++)
		counters[i] = fleet_counter(fleet, world_counter_names[i]);
	for (uint32_t i = 0; i < world->host_count; i++)
		fleet_host(fleet, world->hosts[i].name);
	while (world_step(world)) {
		for (uint32_t i = 0; i < world->host_count; i++) {
			const struct world_host *from = &world->hosts[i];
			struct fleet_host *host = fleet->hosts.at[i];
			const int64_t end_ns =
				(START_S + (int64_t)world->tick * WORLD_TICK_S + from->skew_s) *
				NS_PER_S;

			for (uint32_t rail = 0; from->answers && rail < from->rails; rail++) {
				const struct world_link *seen = &from->links[rail];
				struct fleet_link *link =
					rail < host->links.count ? host->links.at[rail]
								 : introduce(fleet, world, i, rail);

				for (size_t n = 0; n < WORLD_COUNTERS; n++)
					fleet_add_delta(link, counters[n], (double)seen->delta[n],
							end_ns);
				fleet_end_interval(link,
						   &(struct fleet_interval){
							   end_ns, WORLD_TICK_S * NS_PER_S, true,
							   seen->is_up,
							   seen->gbits * UINT64_C(1000000000) });
				fleet_cover(host, end_ns, WORLD_TICK_S * NS_PER_S);
			}
		}
	}
	vec_for_each(host, &fleet->hosts)
		fleet_end_host(*host);
}

static bool is_right(const struct world *world, const struct fleet_suspect *first)
{
	char rail[24];

	snprintf(rail, sizeof(rail), "mlx5_%u", world->rail);
	if (!world->fault || !first)
		return !world->fault && !first;
	if (world_blames_switch(world))
		return !first->host && first->members.count &&
		       strcmp(first->link->ifname, rail) == 0;
	return first->host && strcmp(first->host->name, world->hosts[world->culprit].name) == 0;
}

struct score {
	uint64_t right, ok; /* the second counts the verdicts of OK */
};

static void judge(uint64_t seed, enum world_fault fault, struct score *score)
{
	struct world world = { draw(&(uint64_t){ seed }), 16U << seed % 7, 12, fault };
	const struct fleet_suspect *first;
	struct fleet_verdict verdict;
	struct fleet fleet = { 0 };

	world_start(&world);
	observe(&fleet, &world);
	verdict = fleet_correlate(&fleet, NULL);
	first = verdict.suspects.count ? verdict.suspects.at[0] : NULL;
	score->ok += verdict.health == HEALTH_OK;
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
	world_free(&world);
}

TEST(the_planted_culprit_comes_first)
{
	const uint64_t first = setting("FIRST_SEED", 1000000), count = setting("SCENARIOS", 231);
	struct score score = { 0 };

	for (uint64_t seed = first; seed < first + count; seed++)
		judge(seed, (enum world_fault)(1 + seed % (FAULT_COUNT - 1)), &score);
	printf("# %" PRIu64 " of %" PRIu64 " culprits came first; %" PRIu64
	       " of those fleets were OK\n",
	       score.right, count, score.ok);
	assert_true(100 * score.right >= 95 * count);
}

TEST(healthy_fleets_have_no_suspect)
{
	const uint64_t first = setting("FIRST_SEED", 1000000),
		       count = setting("SCENARIOS", 231) / 3;
	struct score score = { 0 };

	for (uint64_t seed = first; seed < first + count; seed++)
		judge(seed, FAULT_NONE, &score);
	printf("# %" PRIu64 " of %" PRIu64 " healthy fleets had no suspect\n", score.right, count);
	assert_int_equal(score.right, count);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_planted_culprit_comes_first),
		cmocka_unit_test(healthy_fleets_have_no_suspect),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
