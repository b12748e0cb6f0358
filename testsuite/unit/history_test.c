// SPDX-License-Identifier: GPL-2.0-or-later
/* The rows of every grouping never exceed the truth, and equal it unless they say otherwise. */
#include "history.h"

#include <inttypes.h>

#include "sample/totals.h"
#include "unit.h"

#define SEEDS 400
#define RATE_TOLERANCE 0.1

/* What has happened to whatever one row has stood for. */
struct tracked {
	uint64_t serial;
	const struct subject *subject;
	size_t tick; /* up to which */
	uint64_t events[NAME_COUNT];
	bool hidden;
};

/* One history's way through a sample. */
struct replay {
	struct history history;
	struct sample sample;
	size_t tick;
	VEC(struct tracked) tracked;
	size_t listed[TICKS]; /* for each device index, when its QP counters were last read */
};

static struct score deltas[BY_PROCESS + 1], sums[BY_PROCESS + 1], rates;

#define require(replay, condition)                                                          \
	do {                                                                                \
		if (!(condition))                                                           \
			fail_msg("seed %" PRIu64 ", tick %zu: not so that %s",              \
				 (replay)->history.truth.seed, (replay)->tick, #condition); \
	} while (0)

static const struct tracked *track(struct replay *replay, const struct row *row,
				   const struct subject *subject)
{
	struct tracked *tracked = NULL;

	vec_for_each(each, &replay->tracked)
		if (each->serial == row->serial)
			tracked = each;
	if (!tracked) {
		const size_t from = row->by == BY_LINK ? 0 : replay->listed[row->link->link.dev];

		vec_push(&replay->tracked, (struct tracked){ row->serial, subject, from });
		tracked = vec_last(&replay->tracked);
	}
	/* Only a counter can be mistaken for another. */
	require(replay, !tracked->subject || tracked->subject == subject ||
				tracked->subject->by == BY_COUNTER);
	for (enum name name = 0; name < NAME_COUNT; name++)
		tracked->events[name] += subject_events(subject, name, tracked->tick, replay->tick);
	tracked->hidden |= subject_is_hidden(subject, tracked->tick, replay->tick);
	tracked->subject = subject;
	tracked->tick = replay->tick;
	return tracked;
}

static void audit_rate(const struct replay *replay, const struct counter_stats *stats, bool exact)
{
	const double share = stats->rate / STEADY_RATE;

	rates.due++;
	if (!stats->has_delta || !stats->has_rate)
		return;
	require(replay, share <= 1 + RATE_TOLERANCE);
	require(replay, !exact || share >= 1 - RATE_TOLERANCE);
	rates.exact += exact;
}

static void audit_row(struct replay *replay, const struct row *row)
{
	const struct truth *truth = &replay->history.truth;
	struct subject *subject = truth_of_row(truth, row, replay->tick);
	const struct tracked *tracked = track(replay, row, subject);
	/* A shared account is due only a part of its counter's events. */
	const bool is_shared = row->by == BY_PROCESS && row->owner->kind == OWNER_SHARED;
	struct score unscored = { 0 };

	for (enum name name = 0; name < NAME_COUNT; name++) {
		const struct counter_stats *stats = row_stats(row, counter_names[name]);
		bool exact;

		if (!stats)
			continue;
		exact = !is_shared && !tracked->hidden && !stats_are_incomplete(stats);
		audit(truth, subject, name, replay->tick, stats->sum, tracked->events[name], exact,
		      is_shared ? &unscored : &sums[row->by]);
		if (!is_shared && (stats->has_delta || stats->delta))
			audit_delta(truth, subject, name, replay->tick, stats->delta,
				    stats->has_delta && !stats->partial, &deltas[row->by]);
		if (name == RECEIVED_DATA)
			audit_rate(replay, stats, exact);
		require(replay, !stats_are_incomplete(stats) || row_is_incomplete(row) ||
					(row->by != BY_LINK && name == CNP_SENT));
	}
}

static bool was_read(const struct row *row)
{
	return row->link->presence == LINK_PRESENT &&
	       (row->by == BY_LINK || row->link->status[PART_COUNTERS].state == PART_READ);
}

static bool look_alike(const struct row *a, const struct row *b)
{
	if (a->link->presence != LINK_PRESENT || b->link->presence != LINK_PRESENT ||
	    strcmp(a->link->link.name, b->link->link.name) != 0 || a->by != b->by)
		return false;
	if (a->by != BY_PROCESS)
		return a->by == BY_LINK || a->counter->id == b->counter->id;
	return a->generation == b->generation && a->owner->pid == b->owner->pid &&
	       a->shared_cntn == b->shared_cntn &&
	       strcmp(a->workload->slurm_job, b->workload->slurm_job) == 0;
}

static uint64_t delta_of(const struct row *row, enum name name)
{
	const struct counter_stats *stats = row_stats(row, counter_names[name]);

	return stats ? stats->delta : 0;
}

static void audit_tick(struct replay *replay)
{
	row_list all = { 0 }, rows = { 0 };
	uint64_t moved[BY_PROCESS + 1] = { 0 };

	for (enum grouping by = BY_LINK; by <= BY_PROCESS; by++) {
		rows_group(&replay->sample, by, &rows);
		vec_for_each(row, &rows) {
			vec_for_each(other, &all)
				require(replay,
					row->serial != other->serial && !look_alike(row, other));
			vec_push(&all, *row);
			moved[by] += delta_of(row, OUT_OF_BUFFER);
			if (was_read(row))
				audit_row(replay, row);
			else
				require(replay,
					row_is_incomplete(row) && !delta_of(row, OUT_OF_BUFFER));
		}
	}
	/* Whatever a counter saw is in exactly one account. */
	require(replay, moved[BY_PROCESS] == moved[BY_COUNTER]);
	vec_for_each(link, &replay->sample.links)
		if ((*link)->status[PART_COUNTERS].state == PART_READ)
			replay->listed[(*link)->link.dev] = replay->tick;
	vec_free(&all);
	vec_free(&rows);
}

static void play(uint64_t seed)
{
	struct replay replay = { history_make(seed),
				 { .keep_gone = seed & 1,
				   .keep_ended_ns = seed & 2 ? 5 * NS_PER_S : 0,
				   .groupings = GROUPING_BIT(BY_PROCESS) } };
	struct source *source = &replay.history.script->source;
	struct tick tick;

	source->demand.parts = PART_BIT(PART_COUNT) - 1;
	for (; source_next(source, -1, &tick) == SOURCE_TICK; replay.tick++) {
		sample_apply(&replay.sample, &tick);
		audit_tick(&replay);
	}
	assert_int_equal(replay.tick, TICKS);
	vec_free(&replay.tracked);
	sample_free(&replay.sample);
	history_free(&replay.history);
}

TEST(rows_keep_to_the_truth)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
		play(seed);
	assert_score("deltas of links", &deltas[BY_LINK], 75);
	assert_score("deltas of counters", &deltas[BY_COUNTER], 80);
	assert_score("deltas of processes", &deltas[BY_PROCESS], 45);
	assert_score("sums of links", &sums[BY_LINK], 30);
	assert_score("sums of counters", &sums[BY_COUNTER], 70);
	assert_score("sums of processes", &sums[BY_PROCESS], 15);
	assert_score("rates", &rates, 30);
}

static void audit_totals(const struct truth *truth, struct totals *totals,
			 const struct sample *sample, struct score *score)
{
	const size_t tick = sample->ticks - 1;
	row_list rows = { 0 };

	totals_rows(totals, sample, &rows);
	vec_for_each(row, &rows) {
		const struct subject *subject =
			was_read(row) ? truth_of_row(truth, row, tick) : NULL;

		for (enum name name = 0; subject && subject->by == row->by && name < NAME_COUNT;
		     name++) {
			const struct counter_stats *stats = row_stats(row, counter_names[name]);

			if (stats)
				audit(truth, subject, name, tick, stats->delta,
				      subject_events(subject, name, 0, tick),
				      !stats_are_incomplete(stats) &&
					      !subject_is_hidden(subject, 0, tick),
				      score);
		}
	}
	vec_free(&rows);
}

TEST(totals_keep_to_the_truth)
{
	struct score scores[BY_PROCESS + 1] = { 0 };

	for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
		struct history history = seed & 1 ? history_make(seed) : history_make_calm(seed);
		struct sample sample = { .keep_ended_ns = INT64_MAX,
					 .keep_gone = true,
					 .groupings = GROUPING_BIT(BY_PROCESS) };
		struct totals links = { BY_LINK }, processes = { BY_PROCESS };
		struct tick tick;

		history.script->source.demand.parts = PART_BIT(PART_COUNT) - 1;
		while (source_next(&history.script->source, -1, &tick) == SOURCE_TICK) {
			sample_apply(&sample, &tick);
			totals_add(&links, &sample);
			totals_add(&processes, &sample);
			audit_totals(&history.truth, &links, &sample, &scores[BY_LINK]);
			audit_totals(&history.truth, &processes, &sample, &scores[BY_PROCESS]);
		}
		totals_free(&links);
		totals_free(&processes);
		sample_free(&sample);
		history_free(&history);
	}
	assert_score("totals of links", &scores[BY_LINK], 30);
	assert_score("totals of processes", &scores[BY_PROCESS], 5);
}

TEST(every_kind_of_incident_occurs)
{
	size_t incidents[INCIDENT_COUNT] = { 0 };

	for (uint64_t seed = 0; seed < 40; seed++) {
		struct history history = history_make(seed);

		for (enum incident kind = 0; kind < INCIDENT_COUNT; kind++)
			incidents[kind] += history.incidents[kind];
		history_free(&history);
	}
	for (enum incident kind = 0; kind < INCIDENT_COUNT; kind++)
		if (incidents[kind] < 10)
			fail_msg("incident %d occurred %zu times", kind, incidents[kind]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_incident_occurs),
		cmocka_unit_test(rows_keep_to_the_truth),
		cmocka_unit_test(totals_keep_to_the_truth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
