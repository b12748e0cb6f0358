// SPDX-License-Identifier: GPL-2.0-or-later
/* What the views print never exceeds the truth, and equals it unless they say otherwise. */
#include "history.h"

#include <inttypes.h>
#include <stdio.h>

#include "cmd/commands.h"
#include "cmd/exporter.h"
#include "cmd/run_totals.h"
#include "unit.h"

#define SEEDS 80
#define COLUMNS_MAX 32

typedef int view_function(struct cli *cli, const struct request *request, struct source *source);

/* What the view prints for the whole history; to be freed. */
static char *output_of(view_function *view, enum option_id format, uint64_t given,
		       struct history *history)
{
	static const struct command command = { .flags = COMMAND_OWN_OUTPUT };
	const struct request request = { .command = &command,
					 .given = given,
					 .by = given ? BY_PROCESS : BY_LINK };
	struct cli cli;
	char *text;

	cli_init(&cli, "rdmastat");
	cli.out.fd = cli.errors.fd = OUT_MEMORY;
	cli.options.times[format] = 1;
	cli_begin(&cli, &request);
	cli_end(&cli, &request, view(&cli, &request, &history->script->source));
	text = xstrndup(cli.out.at, cli.out.used);
	cli_free(&cli);
	return text;
}

/* No name in a generated history needs quotes, and none holds a bracket. */
struct line {
	const char *cell[COLUMNS_MAX];
};

static struct line split(char *text)
{
	struct line line = { 0 };

	text[strcspn(text, "\r")] = '\0';
	for (size_t i = 0; text && i < COLUMNS_MAX; i++)
		line.cell[i] = strsep(&text, ",");
	return line;
}

static const char *cell(const struct line *header, const struct line *line, const char *column)
{
	for (size_t i = 0; i < COLUMNS_MAX && header->cell[i]; i++)
		if (strcmp(header->cell[i], column) == 0)
			return line->cell[i];
	fail_msg("there is no column %s", column);
	return "";
}

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, 10);
}

static void audit_line(const struct truth *truth, enum grouping by, const struct line *header,
		       const struct line *line, struct score *score)
{
	const size_t tick = number(cell(header, line, "time")) - SCRIPT_EPOCH_S - 1;
	const enum name name = name_of(cell(header, line, "counter"));
	const char *delta = cell(header, line, "delta"), *status = cell(header, line, "status");
	const char *id =
		by == BY_LINK ? "0" : cell(header, line, by == BY_COUNTER ? "cntn" : "pid");
	uint32_t dev;

	/* A shared account has no pid; the rows' own test covers it. */
	if (name == NAME_COUNT || !*delta || !*id)
		return;
	dev = truth_link_named(truth, cell(header, line, "ifname"), tick)->dev;
	audit_delta(truth, truth_find(truth, by, dev, (uint32_t)number(id), tick), name, tick,
		    number(delta), strcmp(status, "ok") == 0 || strcmp(status, "no-rate") == 0,
		    score);
}

TEST(watch_keeps_to_the_truth)
{
	static const struct {
		const char *command;
		view_function *view;
		uint64_t given;
		size_t percent;
	} rows[] = {
		[BY_LINK] = { "watch", watch_view, 0, 75 },
		[BY_COUNTER] = { "qp watch", qp_watch_view, 0, 80 },
		[BY_PROCESS] = { "qp watch by pid", qp_watch_view, UINT64_C(1) << KW_BY, 45 },
	};

	for (enum grouping by = BY_LINK; by <= BY_PROCESS; by++) {
		struct score score = { 0 };

		for (uint64_t seed = 0; seed < SEEDS; seed++) {
			struct history history = history_make(seed);
			char *text = output_of(rows[by].view, OPT_CSV, rows[by].given, &history);
			char *rest = text;
			const struct line header = split(strsep(&rest, "\n"));

			while (rest && *rest) {
				const struct line line = split(strsep(&rest, "\n"));

				audit_line(&history.truth, by, &header, &line, &score);
			}
			free(text);
			history_free(&history);
		}
		assert_score(rows[by].command, &score, rows[by].percent);
	}
}

/* What follows `key` and `joint` in the text; NULL if they are not there. */
static const char *after(const char *text, const char *key, const char *joint)
{
	char both[64];

	snprintf(both, sizeof(both), "%s%s", key, joint);
	text = text ? strstr(text, both) : NULL;
	return text ? text + strlen(both) : NULL;
}

static uint64_t json_number(const char *text, const char *key)
{
	text = after(text, key, "\":");
	return text ? number(text) : 0;
}

/* Cuts off the next record, each of which begins with `opening`. NULL after the last. */
static char *next_record(char **rest, const char *opening)
{
	char *record = *rest ? strstr(*rest, opening) : NULL;

	*rest = record ? strstr(record + 1, opening) : NULL;
	if (*rest)
		(*rest)[-1] = '\0';
	return record;
}

/* A whole history is never without trouble, so the command runs for a few ticks only. */
static size_t run_ticks;

static int run_view(struct cli *cli, const struct request *request, struct source *source)
{
	struct run_totals run;
	struct tick tick;
	int status;

	run_totals_init(&run, source);
	while (run.sample.ticks < run_ticks) {
		assert_true(view_take(source, &tick));
		run_totals_add(&run, &tick);
	}
	status = run_totals_report(&run, cli, (struct run_report){ &request->words, NS_PER_S },
				   &cli->out);
	run_totals_free(&run);
	return status;
}

static bool was_present(const struct subject *subject, size_t last)
{
	return memchr(subject->present, true, last + 1);
}

TEST(run_keeps_to_the_truth)
{
	struct score score = { 0 };

	for (uint64_t seed = 0; seed < 2 * SEEDS; seed++) {
		struct history history = history_make(seed);
		char *text, *rest;

		run_ticks = 1 + seed % 10;
		text = rest = output_of(run_view, OPT_JSON, 0, &history);
		vec_for_each(each, &history.truth.subjects) {
			const char *record;
			bool exact;

			if ((*each)->by != BY_LINK || !was_present(*each, run_ticks))
				continue;
			record = next_record(&rest, "{\"ifname\"");
			assert_non_null(record);
			exact = !after(record, "incomplete", "\":true") &&
				!subject_is_hidden(*each, 0, run_ticks);
			for (enum name name = 0; name < NAME_COUNT; name++)
				audit(&history.truth, *each, name, run_ticks,
				      json_number(record, counter_names[name]),
				      subject_events(*each, name, 0, run_ticks), exact, &score);
		}
		assert_null(rest);
		free(text);
		history_free(&history);
	}
	assert_score("run", &score, 10);
}

static uint32_t last_name(const struct subject *link)
{
	size_t tick = TICKS - 1;

	while (tick && !link->present[tick])
		tick--;
	return link->name[tick];
}

/* A finding names a link or a pid, which several may have had in turn: this is the most of any. */
static uint64_t most_events(const struct truth *truth, uint64_t link_name, enum grouping by,
			    uint64_t id, enum name name)
{
	uint64_t most = 0;

	vec_for_each(link, &truth->subjects) {
		if ((*link)->by != BY_LINK || last_name(*link) != link_name)
			continue;
		vec_for_each(each, &truth->subjects)
			if ((*each)->by == by && (*each)->dev == (*link)->dev &&
			    (*each)->id == id && subject_events(*each, name, 0, TICKS - 1) > most)
				most = subject_events(*each, name, 0, TICKS - 1);
	}
	return most;
}

/* A finding does not claim to be complete, so it is scored by whether it happens to be. */
static void audit_finding(const struct truth *truth, const char *record, struct score *score)
{
	const char *counter = after(record, "counter", "\":\"");
	char text[32];
	uint64_t link, real;
	enum name name;

	if (!counter)
		return;
	snprintf(text, sizeof(text), "%.*s", (int)strcspn(counter, "\""), counter);
	name = name_of(text);
	link = number(after(record, "ifname", "\":\"mlx5_"));
	real = most_events(truth, link, BY_LINK, 0, name);
	audit(truth, NULL, name, TICKS, json_number(record, "delta"), real,
	      json_number(record, "delta") == real, score);
	while ((record = after(record, "\"pid", "\":"))) {
		/* A shared account has no pid. */
		if (!number(record))
			continue;
		real = most_events(truth, link, BY_PROCESS, number(record), name);
		audit(truth, NULL, name, TICKS, json_number(record, "delta"), real,
		      json_number(record, "delta") == real, score);
	}
}

TEST(check_keeps_below_the_truth)
{
	struct score score = { 0 };

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct history history = history_make(seed);
		char *text = output_of(check_view, OPT_JSON, 0, &history), *rest = text;

		for (const char *record; (record = next_record(&rest, "{\"status\""));)
			audit_finding(&history.truth, record, &score);
		free(text);
		history_free(&history);
	}
	assert_score("check", &score, 40);
}

TEST(check_finds_one_timeout_in_four_seconds)
{
	struct score score = { 0 };

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct history history = history_make_calm(seed);
		char *text = output_of(check_view, OPT_JSON, 0, &history), *rest = text;

		if (!after(text, "\"counter\":\"", counter_names[TIMEOUTS]))
			fail_msg("seed %" PRIu64 ": no finding names the timeouts", seed);
		for (const char *record; (record = next_record(&rest, "{\"status\""));)
			audit_finding(&history.truth, record, &score);
		free(text);
		history_free(&history);
	}
	assert_score("timeouts", &score, 40);
}

/* One of the exporter's series, as Prometheus would follow it. */
struct series {
	char name[200]; /* with its labels */
	uint64_t value;
	size_t tick;
};

struct scraper {
	struct history history;
	struct exporter exporter;
	size_t tick;
	VEC(struct series) series; /* sorted */
	struct score *score;
};

static int series_compare(const void *a, const void *b)
{
	return strcmp(((const struct series *)a)->name, ((const struct series *)b)->name);
}

static uint64_t label(const char *series, const char *key)
{
	const char *value = after(series, key, "=\"");

	return value ? number(value) : 0;
}

static bool is_row_of(const struct row *row, const char *series)
{
	if (row->link->presence != LINK_PRESENT || !after(series, row->link->link.name, "\""))
		return false;
	if (row->by == BY_LINK || row->generation != label(series, "generation"))
		return row->by == BY_LINK;
	if (row->by == BY_COUNTER)
		return row->counter->id == label(series, "cntn");
	return row->owner->pid == label(series, "pid") &&
	       row->shared_cntn == label(series, "cntn") &&
	       number(row->workload->slurm_job) == label(series, "slurm_job_id");
}

static bool was_restarted(const struct subject *link, size_t from, size_t to)
{
	return memchr(&link->restarted[from + 1], true, to - from);
}

/* The row tells which counter or process the labels stand for, but the figure is the text's. */
static void audit_series(struct scraper *scraper, struct series now, const struct row *row,
			 enum name name)
{
	const struct truth *truth = &scraper->history.truth;
	const struct subject *link = truth_link_named(truth, row->link->link.name, now.tick);
	struct series *was = vec_find(&scraper->series, &now, series_compare);
	const bool is_fresh =
		row->by == BY_LINK || row->link->status[PART_COUNTERS].state == PART_READ;
	struct subject *subject = is_fresh ? truth_of_row(truth, row, now.tick) : NULL;
	const size_t from = subject ? subject->audited[name] : 0;
	const uint64_t real = subject_events(subject, name, from, now.tick);
	const struct counter_stats *stats = row_stats(row, counter_names[name]);
	uint64_t growth;

	if (subject && stats && !stats->behind && row->by == subject->by)
		subject->audited[name] = now.tick;
	if (!was) {
		vec_push(&scraper->series, now);
		vec_sort(&scraper->series, series_compare);
		return;
	}
	/* Only under another device or netdev may it start again, and then all of it is growth. */
	if (was->tick == now.tick ||
	    (now.value < was->value && !was_restarted(link, was->tick, now.tick)))
		fail_msg("seed %" PRIu64 ", tick %zu: %s fell or came twice", truth->seed, now.tick,
			 now.name);
	growth = now.value < was->value ? now.value : now.value - was->value;
	if (was_restarted(link, was->tick, now.tick))
		audit(truth, subject, name, now.tick, growth,
		      subject_events(subject ? subject : link, name, 0, now.tick), false,
		      &(struct score){ 0 });
	else if (was->tick + 1 == now.tick)
		audit(truth, subject, name, now.tick, growth, real, growth == real, scraper->score);
	else
		audit(truth, subject, name, now.tick, growth,
		      subject_events(subject, name, from < was->tick ? from : was->tick, now.tick),
		      false, scraper->score);
	*was = now;
}

static void audit_metric(struct scraper *scraper, const char *line, const row_list *rows)
{
	const enum grouping by = strstr(line, "rdma_qp_") == line	 ? BY_COUNTER
				 : strstr(line, "rdma_process_") == line ? BY_PROCESS
									 : BY_LINK;
	const char *value = after(line, "}", " ");
	struct series now = { .tick = scraper->tick };
	enum name name = 0;

	if (line[0] == '#' || !value)
		return;
	while (name < NAME_COUNT && !after(line, counter_names[name], "_total{"))
		name++;
	if (name == NAME_COUNT)
		return;
	snprintf(now.name, sizeof(now.name), "%.*s", (int)(value - line), line);
	now.value = number(value);
	vec_for_each(row, &rows[by]) {
		if (is_row_of(row, now.name)) {
			audit_series(scraper, now, row, name);
			return;
		}
	}
	fail_msg("%s is of no row", line);
}

static void audit_scrape(struct scraper *scraper)
{
	row_list rows[BY_PROCESS + 1] = { 0 };
	struct out out = { .fd = OUT_MEMORY };
	error_list problems = { 0 };

	assert_true(exporter_scrape(&scraper->exporter, &scraper->history.script->source, &out,
				    &problems));
	out_char(&out, '\0');
	for (enum grouping by = BY_LINK; by <= BY_PROCESS; by++)
		rows_group(&scraper->exporter.sample, by, &rows[by]);
	for (char *rest = out.at; rest;)
		audit_metric(scraper, strsep(&rest, "\n"), rows);
	for (enum grouping by = BY_LINK; by <= BY_PROCESS; by++)
		vec_free(&rows[by]);
	vec_free(&problems);
	out_free(&out);
}

TEST(exported_totals_never_fall_nor_outgrow_the_truth)
{
	struct score score = { 0 };

	for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
		struct scraper scraper = { history_make(seed), .score = &score };

		exporter_init(&scraper.exporter, &(struct request){ 0 });
		for (; scraper.tick < TICKS; scraper.tick++)
			audit_scrape(&scraper);
		exporter_free(&scraper.exporter);
		vec_free(&scraper.series);
		history_free(&scraper.history);
	}
	assert_score("export", &score, 70);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(watch_keeps_to_the_truth),
		cmocka_unit_test(run_keeps_to_the_truth),
		cmocka_unit_test(check_keeps_below_the_truth),
		cmocka_unit_test(check_finds_one_timeout_in_four_seconds),
		cmocka_unit_test(exported_totals_never_fall_nor_outgrow_the_truth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
