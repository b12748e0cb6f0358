// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays whole searches against a link whose culprits are known. */
#include <stdio.h>

#include "locate/bisection.h"
#include "unit.h"

#define NAMES 2
#define SAFE_QPS 150
#define MOST_QPS 2000

struct scene {
	size_t qps, counters, owners, peers, culprits;
	unsigned int pause_percent; /* of the rounds in which a culprit is quiet */
	unsigned int gone_percent;  /* of the innocent QPs, after each round */
	bool is_followed;
};

struct play {
	const struct scene *scene;
	uint64_t seed, first_seed;
	struct bisection bisection;
	uint64_t (*rate)[NAMES], (*now)[NAMES], (*ever)[NAMES]; /* of each QP */
	size_t largest_group;
};

#define check(play, condition)                                                              \
	do {                                                                                \
		if (!(condition))                                                           \
			fail_msg("seed %u, round %u: %s", (unsigned int)(play)->first_seed, \
				 (play)->bisection.rounds, #condition);                     \
	} while (0)

static void set_stage(struct play *play)
{
	const struct scene *scene = play->scene;

	play->rate = xcalloc(scene->qps, sizeof(*play->rate));
	play->now = xcalloc(scene->qps, sizeof(*play->now));
	play->ever = xcalloc(scene->qps, sizeof(*play->ever));
	for (size_t i = 0; i < scene->qps; i++) {
		const uint32_t pid = (uint32_t)(draw(&play->seed) % scene->owners);
		struct candidate candidate = {
			.qp.lqpn = (uint32_t)i + 2,
			.owner = { .kind = pid == 1 ? OWNER_KERNEL : OWNER_PROCESS, .pid = pid },
			.kept = scene->is_followed && pid > 1 ? pid : 0,
			.is_movable = true,
		};

		snprintf(candidate.peer.text, sizeof(candidate.peer.text), "lid:%u",
			 (unsigned int)(draw(&play->seed) % scene->peers));
		vec_push(&play->bisection.qps, candidate);
	}
	for (size_t i = 0; i < scene->culprits; i++) {
		const size_t place = draw(&play->seed) % scene->qps,
			     name = draw(&play->seed) % NAMES;

		play->rate[place][name] = 1 + draw(&play->seed) % 1000;
	}
}

static void audit_groups(struct play *play, const group_list *groups)
{
	const struct candidate *candidates = play->bisection.qps.at;
	bool *is_bound = xcalloc(play->scene->qps, sizeof(*is_bound));

	check(play, groups->count <= play->scene->counters);
	vec_for_each(group, groups) {
		const struct candidate *first = &candidates[group->at[0]];

		check(play, group->count <= MOST_QPS);
		if (group->count > play->largest_group)
			play->largest_group = group->count;
		vec_for_each(place, group) {
			const struct candidate *each = &candidates[*place];

			check(play, each->is_movable && !is_bound[*place]);
			check(play,
			      each->kept == first->kept && each->owner.kind == first->owner.kind);
			is_bound[*place] = true;
		}
	}
	for (size_t i = 0; !play->bisection.rounds && i < play->scene->qps; i++)
		check(play, is_bound[i] == !candidates[i].kept);
	free(is_bound);
}

static void count(struct play *play, const id_list *qps, bool is_loose, const uint64_t *totals)
{
	for (size_t name = 0; name < NAMES; name++) {
		struct suspect_qps suspects = { *qps, name, 0, totals[name], is_loose };

		vec_for_each(place, qps)
			suspects.delta += play->now[*place][name];
		if (suspects.delta)
			bisection_add(&play->bisection, &suspects);
	}
}

/* The followed QPs that are in no group are on their process's counter. */
static void count_followed(struct play *play, const group_list *groups, const uint64_t *totals)
{
	id_list *homes = xcalloc(play->scene->owners, sizeof(*homes));
	bool *is_lent = xcalloc(play->scene->qps, sizeof(*is_lent));

	vec_for_each(group, groups)
		vec_for_each(place, group)
			is_lent[*place] = true;
	for (uint32_t i = 0; i < play->scene->qps; i++)
		if (!is_lent[i] && play->bisection.qps.at[i].kept)
			vec_push(&homes[play->bisection.qps.at[i].kept], i);
	for (size_t i = 0; i < play->scene->owners; i++) {
		count(play, &homes[i], true, totals);
		vec_free(&homes[i]);
	}
	free(is_lent);
	free(homes);
}

static void play_round(struct play *play)
{
	const struct scene *scene = play->scene;
	const struct counter_limits limits = { scene->counters, SAFE_QPS, MOST_QPS };
	uint64_t totals[NAMES] = { 0 };
	group_list groups = { 0 };

	check(play, bisection_plan(&play->bisection, &limits, &groups));
	audit_groups(play, &groups);
	for (size_t i = 0; i < scene->qps; i++) {
		const bool pauses = draw(&play->seed) % 100 < scene->pause_percent;

		for (size_t name = 0; name < NAMES; name++) {
			play->now[i][name] = pauses ? 0 : play->rate[i][name];
			play->ever[i][name] += play->now[i][name];
			totals[name] += play->now[i][name];
		}
	}
	vec_for_each(group, &groups)
		count(play, group, false, totals);
	count_followed(play, &groups, totals);
	for (size_t i = 0; i < scene->qps; i++)
		if (!play->rate[i][0] && !play->rate[i][1] &&
		    draw(&play->seed) % 100 < scene->gone_percent)
			play->bisection.qps.at[i].is_movable = false;
	groups_free(&groups);
	play->bisection.rounds++;
}

/* They add up to no more than all, and no total is more than the link has had. */
static void audit_shares(struct play *play, size_t name)
{
	uint64_t happened = 0, total = 0;
	double shares = 0;

	bisection_reconcile(&play->bisection, name, 0, &total);
	for (size_t i = 0; i < play->scene->qps; i++)
		happened += play->ever[i][name];
	vec_for_each(suspects, &play->bisection.suspects) {
		if (suspects->name != name)
			continue;
		check(play, suspects->total <= happened);
		shares += (double)suspects->delta / (double)suspects->total;
	}
	check(play, shares < 1.000001);
}

/* Whatever happens, no set of suspects is charged with more than its QPs did. */
static struct play play_out(const struct scene *scene, uint64_t seed)
{
	struct play play = { scene, seed, seed };

	set_stage(&play);
	while (bisection_is_open(&play.bisection)) {
		check(&play, play.bisection.rounds < ROUNDS_MAX);
		play_round(&play);
	}
	vec_for_each(suspects, &play.bisection.suspects) {
		uint64_t caused = 0;

		vec_for_each(place, &suspects->qps)
			caused += play.ever[*place][suspects->name];
		check(&play, suspects->delta && suspects->delta <= caused &&
				     suspects->delta <= suspects->total);
	}
	for (size_t name = 0; name < NAMES; name++)
		audit_shares(&play, name);
	return play;
}

static size_t count_single_suspects(const struct play *play)
{
	size_t singles = 0;

	vec_for_each(suspects, &play->bisection.suspects)
		singles += suspects->qps.count == 1;
	return singles;
}

static void clear_stage(struct play *play)
{
	bisection_free(&play->bisection);
	free(play->rate);
	free(play->now);
	free(play->ever);
}

/* Each culprit is a set of suspects by itself, with its true share, and nobody else has any. */
static size_t expect_exact(const struct scene *scene, uint64_t seed)
{
	struct play play = play_out(scene, seed);
	const size_t largest_group = play.largest_group;
	uint64_t totals[NAMES] = { 0 };
	size_t culprits = 0;

	for (size_t i = 0; i < scene->qps; i++) {
		for (size_t name = 0; name < NAMES; name++) {
			culprits += play.rate[i][name] > 0;
			totals[name] += play.rate[i][name];
		}
	}
	check(&play, play.bisection.suspects.count == culprits &&
			     count_single_suspects(&play) == culprits);
	vec_for_each(suspects, &play.bisection.suspects)
		check(&play,
		      suspects->delta * totals[suspects->name] ==
			      play.rate[suspects->qps.at[0]][suspects->name] * suspects->total);
	clear_stage(&play);
	return largest_group;
}

TEST(up_to_35_culprits_among_20000_qps_are_found)
{
	static const size_t owners[] = { 1, 8, 130, 3000 }, peers[] = { 1, 17, 1000 };

	for (uint64_t seed = 0; seed < 24; seed++) {
		const struct scene scene = { 20000,
					     250,
					     owners[seed % 4],
					     peers[seed % 3],
					     seed < 12 ? 35 : seed - 11,
					     .gone_percent = seed % 5 };

		assert_in_range(expect_exact(&scene, seed), 1, SAFE_QPS);
	}
}

TEST(the_usual_32_counters_find_6_culprits_among_20000_qps)
{
	static const size_t owners[] = { 1, 8, 130, 3000 }, peers[] = { 1, 17, 1000 };

	for (uint64_t seed = 0; seed < 12; seed++)
		expect_exact(&(struct scene){ 20000, 32, owners[seed % 4], peers[seed % 3], 6 },
			     seed);
}

TEST(followed_qps_are_found_with_the_counters_that_are_left)
{
	for (uint64_t seed = 0; seed < 6; seed++)
		expect_exact(&(struct scene){ 20000, 170, 12 + 10 * seed, 64, 1 + seed,
					      .is_followed = true },
			     seed);
}

TEST(small_links_and_few_counters)
{
	for (uint64_t seed = 0; seed < 300; seed++) {
		expect_exact(
			&(struct scene){ 1 + seed, 250, 5, 4, seed % 9, .is_followed = seed % 2 },
			seed);
		expect_exact(&(struct scene){ 1 + seed, 7, 1 + seed % 4, 3, 1 }, seed);
	}
}

TEST(as_many_qps_as_counters_take_one_round)
{
	struct play play = play_out(&(struct scene){ 250, 250, 8, 8, 5 }, 1);

	assert_int_equal(play.bisection.rounds, 1);
	clear_stage(&play);
}

/* A culprit that has shown stays a suspect, however often it pauses. */
TEST(errors_that_pause_are_not_lost)
{
	size_t shown = 0, found = 0;

	for (uint64_t seed = 0; seed < 60; seed++) {
		const struct scene scene = { seed < 4 ? 20000 : 2000, 250, 8, 16, 1, 40 };
		struct play play = play_out(&scene, seed);
		uint64_t errors = 0;

		for (size_t i = 0; i < scene.qps; i++)
			errors += play.ever[i][0] + play.ever[i][1];
		check(&play, play.bisection.suspects.count == (errors > 0));
		shown += errors > 0;
		found += count_single_suspects(&play);
		clear_stage(&play);
	}
	assert_true(shown >= 20 && found >= shown * 3 / 4);
	for (uint64_t seed = 0; seed < 60; seed++) {
		const struct scene scene = { 1500, 40, 8, 16, 10, 50, 10, seed % 2 };
		struct play play = play_out(&scene, seed);

		clear_stage(&play);
	}
}

TEST(of_too_many_culprits_the_worst_is_found_and_the_rest_stay_in_groups)
{
	const struct scene scene = { 20000, 250, 8, 16, 3000 };
	struct play play = { &scene, 1, 1 };
	bool *is_covered = xcalloc(scene.qps * NAMES, sizeof(*is_covered));

	set_stage(&play);
	play.rate[12345][0] = 100000;
	while (bisection_is_open(&play.bisection))
		play_round(&play);
	vec_sort(&play.bisection.suspects, suspects_compare);
	assert_int_equal(play.bisection.suspects.at[0].qps.count, 1);
	assert_int_equal(play.bisection.suspects.at[0].qps.at[0], 12345);
	vec_for_each(suspects, &play.bisection.suspects)
		vec_for_each(place, &suspects->qps)
			is_covered[(size_t)*place * NAMES + suspects->name] = true;
	for (size_t i = 0; i < scene.qps * NAMES; i++)
		check(&play, is_covered[i] || !play.rate[i / NAMES][i % NAMES]);
	free(is_covered);
	clear_stage(&play);
}

static void note(struct bisection *bisection, uint32_t place, uint64_t delta, uint64_t total,
		 bool is_loose)
{
	bisection_add(bisection,
		      &(struct suspect_qps){ { &place, 1, 1 }, 0, delta, total, is_loose });
}

TEST(a_burst_outranks_the_trickle_that_had_a_later_round_to_itself)
{
	struct bisection bisection = { 0 };
	uint64_t total = 100;

	note(&bisection, 0, 80, 100, false);
	note(&bisection, 1, 12, 12, false);
	bisection_reconcile(&bisection, 0, 10, &total);
	vec_sort(&bisection.suspects, suspects_compare);
	assert_int_equal(bisection.suspects.at[0].delta, 80);
	assert_int_equal(bisection.suspects.at[0].total, 102);
	assert_int_equal(bisection.suspects.at[1].total, 102);
	assert_int_equal(total, 102);
	bisection_free(&bisection);
}

TEST(a_qp_is_not_charged_with_what_its_open_counter_saw_before)
{
	struct bisection bisection = { 0 };

	note(&bisection, 0, 1000, 1000, true);
	note(&bisection, 0, 3, 3, false);
	assert_int_equal(bisection.suspects.count, 1);
	assert_int_equal(bisection.suspects.at[0].delta, 3);
	bisection_free(&bisection);
}

TEST(a_counter_never_gets_more_qps_than_it_can_report)
{
	const struct scene scene = { 20000, 10, 1, 1 };
	struct play play = { &scene, 1, 1 };
	group_list groups = { 0 };

	set_stage(&play);
	assert_false(bisection_plan(&play.bisection,
				    &(struct counter_limits){ 9, SAFE_QPS, MOST_QPS }, &groups));
	assert_int_equal(groups.count, 0);
	play_round(&play);
	assert_int_equal(play.largest_group, MOST_QPS);
	clear_stage(&play);
}

TEST(the_first_round_tells_the_process_and_the_peer)
{
	const struct scene scene = { 20000, 250, 8, 12 };
	struct play play = { &scene, 1, 1 };
	group_list groups = { 0 };

	set_stage(&play);
	assert_true(bisection_plan(&play.bisection,
				   &(struct counter_limits){ 250, SAFE_QPS, MOST_QPS }, &groups));
	vec_for_each(group, &groups) {
		const struct candidate *first = &play.bisection.qps.at[group->at[0]];

		vec_for_each(place, group) {
			assert_int_equal(play.bisection.qps.at[*place].owner.pid, first->owner.pid);
			assert_string_equal(play.bisection.qps.at[*place].peer.text,
					    first->peer.text);
		}
	}
	groups_free(&groups);
	clear_stage(&play);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(up_to_35_culprits_among_20000_qps_are_found),
		cmocka_unit_test(the_usual_32_counters_find_6_culprits_among_20000_qps),
		cmocka_unit_test(followed_qps_are_found_with_the_counters_that_are_left),
		cmocka_unit_test(small_links_and_few_counters),
		cmocka_unit_test(as_many_qps_as_counters_take_one_round),
		cmocka_unit_test(errors_that_pause_are_not_lost),
		cmocka_unit_test(
			of_too_many_culprits_the_worst_is_found_and_the_rest_stay_in_groups),
		cmocka_unit_test(a_burst_outranks_the_trickle_that_had_a_later_round_to_itself),
		cmocka_unit_test(a_qp_is_not_charged_with_what_its_open_counter_saw_before),
		cmocka_unit_test(a_counter_never_gets_more_qps_than_it_can_report),
		cmocka_unit_test(the_first_round_tells_the_process_and_the_peer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
