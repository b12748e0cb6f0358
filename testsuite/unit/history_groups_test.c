// SPDX-License-Identifier: GPL-2.0-or-later
/* A group never gets more than its QPs saw, gets all unless it says so, and no count is dropped. */
#include "history.h"

#include <inttypes.h>

#include "jobs.h"
#include "unit.h"

#define SEEDS 100
#define NAME "out_of_buffer"
#define JOBS 4	/* of which 0 is none */
#define PEERS 4 /* of which 0 is unknown */
#define PROCESSES 6
#define CNTNS 12
#define ALL_GROUPINGS (GROUPING_BIT(GROUPING_END) - GROUPING_BIT(BY_PROCESS))

#define require(condition)                                                                        \
	do {                                                                                      \
		if (!(condition))                                                                 \
			fail_msg("seed %" PRIu64 ", tick %" PRIu64 ": not so that %s", run->seed, \
				 run->sample.ticks, #condition);                                  \
	} while (0)

/* What has happened to a group's QPs since just before its row came. */
struct tracked {
	uint64_t serial, events, total;
};

struct event {
	uint32_t lqpn;
	const struct thread *thread;
	uint64_t amount;
};

struct run {
	uint64_t seed, random;
	struct script *script;
	struct sample sample;
	VEC(struct tracked) tracked;

	struct script_link *link;
	const struct thread *processes[PROCESSES];
	uint32_t made, made_before; /* QPs in all, and up to the last tick */
	VEC(struct event) events;   /* since the last tick */
};

static uint64_t delta_of(const struct row *row)
{
	const struct counter_stats *stats = row_stats(row, NAME);

	return stats ? stats->delta : 0;
}

static struct tracked *tracked_of(struct run *run, const struct row *row)
{
	vec_for_each(tracked, &run->tracked)
		if (tracked->serial == row->serial)
			return tracked;
	vec_push(&run->tracked, (struct tracked){ row->serial });
	return vec_last(&run->tracked);
}

/* The sums of the deltas, of the QPs on counters, and of those with none. */
struct sums {
	uint64_t delta, qps, uncounted;
};

static struct sums audit_rows(struct run *run, enum grouping by)
{
	struct sums sums = { 0 };
	row_list rows = { 0 };

	rows_group(&run->sample, by, &rows);
	vec_for_each(row, &rows) {
		const struct counter_stats *stats = row_stats(row, NAME);

		sums.delta += delta_of(row);
		sums.qps += row->qps;
		sums.uncounted += row->uncounted;
		if (!row->group || !stats)
			continue;
		/* A link that takes another's name starts its totals again. */
		require(stats->total >= tracked_of(run, row)->total || row->link->name_is_reused);
		tracked_of(run, row)->total = stats->total;
	}
	vec_free(&rows);
	return sums;
}

static uint64_t audit_all_groupings(struct run *run)
{
	const struct sums processes = audit_rows(run, BY_PROCESS);

	for (enum grouping by = BY_JOB; by < GROUPING_END; by++) {
		const struct sums groups = audit_rows(run, by);

		require(groups.delta == processes.delta);
		require(groups.qps == processes.qps);
		require(groups.uncounted == processes.uncounted);
	}
	return processes.delta;
}

TEST(groups_drop_nothing_on_a_troubled_host)
{
	uint64_t seen = 0;

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct history history = history_make(seed);
		struct run run = { seed, .sample.groupings = ALL_GROUPINGS };
		struct tick tick = { 0 };

		history.script->source.demand.parts = rows_parts(BY_PEER);
		run.sample.keep_ended_ns = (int64_t)(seed % 3) * 5 * NS_PER_S;
		while (source_next(&history.script->source, -1, &tick) == SOURCE_TICK) {
			sample_apply(&run.sample, &tick);
			seen += audit_all_groupings(&run);
		}
		vec_free(&run.tracked);
		sample_free(&run.sample);
		history_free(&history);
	}
	assert_true(seen > 0);
}

static uint32_t pick(struct run *run, size_t below)
{
	return (uint32_t)(draw(&run->random) % below);
}

/* A QP mostly joins a counter of its process, and otherwise gets any or none. */
static void make_qp(struct run *run)
{
	const uint32_t place = pick(run, PROCESSES), way = pick(run, 12);
	const uint32_t peer = way == 2 ? pick(run, PEERS) : place % PEERS;
	const uint32_t cntn = way == 1 ? pick(run, CNTNS) : place + (way % 2 ? PROCESSES : 0);
	const uint32_t lqpn = peer * QPS_PER_PEER + ++run->made;
	const struct thread *thread = run->processes[place];
	const bool is_new = !script_counter(run->link, cntn);

	if (!way) {
		script_create_qp(run->link, lqpn, thread);
		return;
	}
	script_bind(run->link, lqpn, thread, cntn, BIND_MANUAL);
	if (is_new && run->seed % 2)
		script_bind(run->link, FIRST_ANCHOR + run->made, thread, cntn, BIND_MANUAL);
}

static bool is_alone(const struct run *run, const struct script_qp *anchor)
{
	vec_for_each(qp, &run->link->qps)
		if (qp->cntn == anchor->cntn && qp != anchor)
			return false;
	return true;
}

/* No reading can tell of a QP that came and went between two, so each lives to see one. */
static void work(struct run *run, bool only_anchors)
{
	const struct script_qp *qp =
		run->link->qps.count ? &run->link->qps.at[pick(run, run->link->qps.count)] : NULL;
	const uint32_t what = pick(run, 10);

	if (only_anchors) {
		if (qp && qp->lqpn >= FIRST_ANCHOR && is_alone(run, qp))
			script_destroy_qp(run->link, qp->lqpn);
	} else if (!qp || what < 1) {
		make_qp(run);
	} else if (qp->lqpn >= FIRST_ANCHOR) {
		return;
	} else if (what < 3 && qp->lqpn % QPS_PER_PEER <= run->made_before) {
		script_destroy_qp(run->link, qp->lqpn);
	} else {
		const struct event event = { qp->lqpn, qp->thread, 1 + pick(run, 100) };

		script_qp_add(run->link, qp->lqpn, NAME, event.amount);
		vec_push(&run->events, event);
	}
}

/* Says it in its own words, and not with the functions under test. */
static bool is_of_group(const struct event *event, const struct group *group)
{
	const struct thread *thread = event->thread;
	const char *job = strstr(thread->cgroups, "job_");
	char name[64] = "";

	if (group->by == BY_PEER)
		snprintf(name, sizeof(name), "%s", peer_of_lqpn(event->lqpn).text);
	else if (group->by == BY_JOB && job)
		snprintf(name, sizeof(name), "%c", job[4]);
	else if (group->by == BY_POD || group->by == BY_USER)
		snprintf(name, sizeof(name), "%.60s",
			 group->by == BY_POD ? thread->names.pod : thread->names.user);
	else if (group->by == BY_CGROUP)
		snprintf(name, sizeof(name), "%.*s", (int)strlen(thread->cgroups) - 4,
			 thread->cgroups + 3);
	return strcmp(name, group->name) == 0;
}

static void audit_truth(struct run *run, enum grouping by, struct score *score)
{
	row_list rows = { 0 };

	rows_group(&run->sample, by, &rows);
	vec_for_each(row, &rows) {
		struct tracked *tracked = tracked_of(run, row);
		const struct counter_stats *stats = row_stats(row, NAME);
		uint64_t events = 0;

		if (row->group->kind >= GROUP_SHARED)
			continue;
		vec_for_each(event, &run->events)
			events += is_of_group(event, row->group) ? event->amount : 0;
		tracked->events += events;
		require(delta_of(row) <= events);
		require(row_is_incomplete(row) || (stats && stats->sum == tracked->events));
		score->due += events > 0;
		score->exact += events && delta_of(row) == events;
	}
	vec_free(&rows);
}

static void play(uint64_t seed, struct score *scores)
{
	struct run run = { seed,
			   seed,
			   script_new(),
			   { .keep_ended_ns = 3 * NS_PER_S, .groupings = ALL_GROUPINGS } };

	run.link = script_plug(run.script, "mlx5_0");
	run.script->source.demand.parts = rows_parts(BY_PEER);
	for (uint32_t i = 0; i < PROCESSES; i++)
		run.processes[i] = spawn_in_job(run.script, 100 + i, pick(&run, JOBS));
	for (size_t ticks = 0; ticks < TICKS; ticks++) {
		struct tick tick = { 0 };

		jobs_tick(run.script);
		assert_int_equal(source_next(&run.script->source, -1, &tick), SOURCE_TICK);
		sample_apply(&run.sample, &tick);
		audit_all_groupings(&run);
		for (enum grouping by = BY_JOB; by < GROUPING_END; by++)
			audit_truth(&run, by, &scores[by]);
		run.events.count = 0;
		run.made_before = run.made;
		for (size_t step = 0; step < 14; step++)
			work(&run, step < 2);
	}
	vec_free(&run.events);
	vec_free(&run.tracked);
	sample_free(&run.sample);
	script_free(run.script);
}

TEST(groups_keep_to_the_truth)
{
	struct score scores[GROUPING_END] = { 0 };

	for (uint64_t seed = 0; seed < 2 * SEEDS; seed++)
		play(seed, scores);
	for (enum grouping by = BY_JOB; by < GROUPING_END; by++)
		assert_score(grouping_name(by), &scores[by], 55);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(groups_drop_nothing_on_a_troubled_host),
		cmocka_unit_test(groups_keep_to_the_truth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
