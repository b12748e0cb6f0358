// SPDX-License-Identifier: GPL-2.0-or-later
/* What top derives from a sample. Its screen and its keys are tested in the lab. */
#include "unit.h"

#include "script.h"
#include "top/entry.h"

/* A tick of one link, whose driver has one error counter. */
struct step {
	enum part_state state;
	uint64_t errors;
	int64_t read_ms; /* how long the read took */
};

static void apply(struct sample *sample, struct step step)
{
	static const char *const names[] = { "out_of_buffer", "rx_write_requests", "np_cnp_sent",
					     "req_cqe_error" };
	const int64_t now_ns = sample->time_ns + NS_PER_S;
	struct link_reading link = { .link = { .port = 1, .ports = 1, .name = "dev" } };
	struct part *driver = &link.part[PART_DRIVER];
	struct tick tick = { .time_ns = now_ns };
	struct reading reading = { 0 };
	const struct stat_error err = { .cause = EIO };

	part_set(driver, step.state,
		 step.state == PART_LATE || step.state == PART_FAILED ? &err : NULL);
	if (step.state == PART_READ) {
		driver->began_ns = now_ns;
		driver->ended_ns = now_ns + step.read_ms * NS_PER_MS;
		values_reset(&driver->values,
			     schema_intern(FAMILY_UNKNOWN, names, ARRAY_SIZE(names)), VALUE_KNOWN);
		driver->values.value[0] = step.errors;
	}
	vec_push(&reading.links, link);
	vec_push(&tick.readings, reading);
	sample_apply(sample, &tick);
}

TEST(a_link_shows_what_its_second_tick_brought)
{
	/* clang-format off */
	static const struct {
		const char *name;
		struct step second;
		struct figure errors;
		enum concern concern;
		const char *condition;
		int64_t age_ns;
	} cases[] = {
		{ "old errors", { PART_READ, 100 }, { FIGURE_EXACT, 0 }, CONCERN_NONE, "" },
		{ "new errors", { PART_READ, 103 }, { FIGURE_EXACT, 3 }, CONCERN_ERROR, "" },
		{ "at an unknown rate", { PART_READ, 103, 900 }, { FIGURE_EXACT, 3 }, CONCERN_ERROR, "" },
		{ "a reset", { PART_READ, 0 }, { FIGURE_UNKNOWN }, CONCERN_NONE, "" },
		{ "deferred", { PART_DEFERRED }, { FIGURE_EXACT, 0 }, CONCERN_NONE, "", NS_PER_S },
		{ "late", { PART_LATE }, { FIGURE_UNKNOWN }, CONCERN_WARNING, "slow", NS_PER_S },
		{ "failed", { PART_FAILED }, { FIGURE_UNKNOWN }, CONCERN_WARNING, "read failed" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sample sample = { 0 };
		entry_list entries = { 0 };
		const struct entry *entry;

		apply(&sample, (struct step){ PART_READ, 100 });
		entries_follow(&entries, &sample, BY_LINK, true);
		apply(&sample, cases[i].second);
		entries_follow(&entries, &sample, BY_LINK, true);
		assert_int_equal(entries.count, 1);
		entry = entries.at;
		if (entry->figure[FIG_ERRORS].certainty != cases[i].errors.certainty ||
		    entry->figure[FIG_ERRORS].value != cases[i].errors.value ||
		    entry->concern != cases[i].concern ||
		    strcmp(entry->condition ? entry->condition : "", cases[i].condition) != 0 ||
		    (cases[i].age_ns && entry->row.age_ns != cases[i].age_ns))
			fail_msg("%s", cases[i].name);
		entries_free(&entries);
		sample_free(&sample);
	}
}

TEST(an_error_stays_in_sight_for_a_minute)
{
	struct sample sample = { 0 };
	entry_list entries = { 0 };

	apply(&sample, (struct step){ PART_READ, 0 });
	for (int second = 0; second <= 60; second++) {
		apply(&sample, (struct step){ PART_READ, 3 });
		entries_follow(&entries, &sample, BY_LINK, true);
		assert_int_equal(entries.at->concern, second < 60 ? CONCERN_ERROR : CONCERN_NONE);
	}
	entries_free(&entries);
	sample_free(&sample);
}

static const struct entry *first_after_tick(struct script *script, struct sample *sample,
					    entry_list *entries)
{
	script_play(script, sample);
	entries_follow(entries, sample, BY_LINK, true);
	return entries->at;
}

TEST(a_slow_link_and_a_past_drop_are_marked)
{
	struct script *script = script_new();
	struct script_link *links[] = { script_plug(script, "a"), script_plug(script, "b"),
					script_plug(script, "c") };
	const uint64_t full = links[0]->rate.bits_per_second;
	struct sample sample = { 0 };
	entry_list entries = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		strcpy(links[i]->identity.board, "MT_0000000359");
	links[0]->rate.bits_per_second = full / 2;
	assert_string_equal(first_after_tick(script, &sample, &entries)->condition, "slow rail");
	links[0]->rate.bits_per_second = full;
	assert_int_equal(first_after_tick(script, &sample, &entries)->concern, CONCERN_NONE);
	links[0]->rate.bits_per_second = full / 4;
	assert_string_equal(first_after_tick(script, &sample, &entries)->condition, "speed fell");
	links[0]->rate.bits_per_second = full;
	links[0]->state.state = 1;
	assert_string_equal(first_after_tick(script, &sample, &entries)->condition, "DOWN");
	links[0]->state.state = PORT_STATE_ACTIVE;
	for (int second = 0; second <= 60; second++)
		assert_int_equal(first_after_tick(script, &sample, &entries)->concern,
				 second < 60 ? CONCERN_WARNING : CONCERN_NONE);
	entries_free(&entries);
	sample_free(&sample);
	script_free(script);
}

TEST(pause_is_the_worst_priority_in_each_direction)
{
	struct script *script = script_new();
	struct script_link *link = script_plug(script, "a");
	struct sample sample = { 0 };
	entry_list entries = { 0 };
	const struct figure *figure;

	script_names(&link->netdev, FAMILY_NETDEV,
		     NAMES("rx_prio3_pause_duration", "rx_prio4_pause_duration",
			   "tx_prio3_pause_duration"));
	figure = first_after_tick(script, &sample, &entries)->figure;
	assert_int_equal(figure[FIG_RX_PAUSE].certainty, FIGURE_UNKNOWN);
	script_add(link, "rx_prio3_pause_duration", 200000);
	script_add(link, "rx_prio4_pause_duration", 300000);
	script_add(link, "tx_prio3_pause_duration", 10000);
	figure = first_after_tick(script, &sample, &entries)->figure;
	assert_float_equal(figure[FIG_RX_PAUSE].value, 30, 0.01);
	assert_float_equal(figure[FIG_TX_PAUSE].value, 1, 0.01);
	entries_free(&entries);
	sample_free(&sample);
	script_free(script);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_link_shows_what_its_second_tick_brought),
		cmocka_unit_test(an_error_stays_in_sight_for_a_minute),
		cmocka_unit_test(a_slow_link_and_a_past_drop_are_marked),
		cmocka_unit_test(pause_is_the_worst_priority_in_each_direction),
	};
	const int failed = cmocka_run_group_tests(tests, NULL, NULL);

	schemas_free();
	return failed;
}
