// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic watch and qp watch */
#include "base/stop.h"
#include "cmd/commands.h"
#include "cmd/kernel_note.h"
#include "output/moves.h"
#include "sample/totals.h"

/* What JSON says of a link's hardware, for "fleet". Both are cached. */
#define PARTS_OF_HARDWARE (PART_BIT(PART_IDENTITY) | PART_BIT(PART_PCIE))
/* A link's first answer may take this long before its missing rows are worth a note. */
#define UNANSWERED_NOTE_NS NS_PER_S

static unsigned int parts_to_watch(const struct cli *cli, enum grouping by)
{
	if (by == BY_LINK)
		return PARTS_OF_LINK | PART_BIT(PART_SPEED) |
		       (cli_option(cli, OPT_JSON) ? PARTS_OF_HARDWARE : 0);
	/* The settings decide the advice on uncounted QPs. */
	return rows_parts(by) | (by == BY_COUNTER ? 0 : PART_BIT(PART_SETTINGS));
}

static enum table table_to_watch(enum grouping by)
{
	static const enum table tables[] = { [BY_LINK] = TABLE_WATCHED_LINKS,
					     [BY_COUNTER] = TABLE_WATCHED_COUNTERS,
					     [BY_PROCESS] = TABLE_WATCHED_PROCESSES };

	return is_by_group(by) ? TABLE_WATCHED_GROUPS : tables[by];
}

struct watch {
	struct cli *cli;
	const struct request *request;
	enum grouping by;
	struct sample sample;
	change_log changes;
	row_list rows;
	bool merges; /* recorded ticks, into intervals of the length that was asked for */
	struct totals totals;
	uint64_t printed;
	int64_t printed_ns; /* the time that the printed intervals cover */
};

static bool is_shown(struct watch *watch, const struct row *row)
{
	struct printer *printer = &watch->cli->printer;
	const struct sampled_link *link = row->link;
	const bool has_changed = row->by == BY_LINK && change_log_find(&watch->changes, link);

	/* In a merged interval, a link may have counted something before it left. */
	if (link->presence != LINK_PRESENT)
		return watch->merges && row_has_moved(&printer->keys, row);
	if (link->is_new)
		return false;
	if (printer->nonzero)
		return has_changed || row_has_moved(&printer->keys, row) ||
		       row_is_in_doubt(&printer->keys, row);
	return row->by != BY_LINK || row->set_count || link->link.named || row->trouble ||
	       has_changed;
}

static void print_interval(struct watch *watch)
{
	struct printer *printer = &watch->cli->printer;
	const struct sample *sample = &watch->sample;
	struct sample merged = *sample;

	if (watch->merges)
		totals_rows(&watch->totals, sample, &watch->rows);
	else
		rows_group(sample, watch->by, &watch->rows);
	if (watch->merges)
		merged.interval_ns = watch->totals.interval_ns;
	print_begin_list(printer);
	vec_for_each(row, &watch->rows)
		if (is_shown(watch, row))
			printer->format->watched(printer, &merged, row);
	print_end_list(printer);
	watch->printed++;
	watch->printed_ns += merged.interval_ns;
	change_log_clear(&watch->changes);
	if (watch->merges)
		totals_restart(&watch->totals);
}

static void report_link(struct cli *cli, const struct sampled_link *link)
{
	if (link->presence != LINK_PRESENT) {
		cli_note(cli, "note: " LINK_FMT " was %s", LINK_ARG(&link->link),
			 presence_words(link->presence));
		return;
	}
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];

		if (!status->error_is_new)
			continue;
		if (view_part_is_extra(id))
			cli_note(cli, "note: %s", status->error->what);
		else
			cli_fail(cli, status->error);
	}
}

/* Returns whether "counters" leaves anything to watch. */
static bool check_names(struct cli *cli, const row_list *rows)
{
	struct key_cache *keys = &cli->printer.keys;

	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (globs_allow(keys->globs, counter_role_name(role)))
			return true;
	vec_for_each(row, rows) {
		/* A device that has not answered yet may have the names. */
		if (row->trouble && row->trouble->state == PART_LATE)
			return true;
		for (size_t i = 0; i < row->set_count; i++)
			if (row->sets[i]->schema)
				keys_for(keys, row->sets[i]->schema);
	}
	cli_check_counters(cli, keys);
	return !keys_all_refused(keys);
}

/* Reports on the first tick, which has no deltas to print. Returns whether to go on. */
static bool start(struct cli *cli, const struct sample *sample, enum grouping by,
		  const row_list *rows)
{
	error_list errors = view_selection_errors(sample);
	const bool has_nothing = errors.count && !sample->links.count;
	bool may_have_counters = false;

	cli_fail_all(cli, &errors);
	if (has_nothing || !check_names(cli, rows))
		return false;
	vec_for_each(link, &sample->links) {
		report_link(cli, *link);
		may_have_counters |= (*link)->counters.count ||
				     (*link)->status[PART_COUNTERS].state == PART_LATE;
	}
	if (!sample->links.count)
		cli_note(cli, "note: this host has no RDMA links yet");
	else if (by == BY_COUNTER && !may_have_counters && cli->printer.format->is_for_people)
		cli_note(cli, "note: there are no QP counters yet; \"rdma statistic qp bind "
			      "all\" makes them, and \"qp follow all\" also for QPs to come");
	return true;
}

static bool is_done(const struct watch *watch)
{
	const struct request *request = watch->request;
	/* Ticks jitter, and what little that leaves of the duration is not worth an interval. */
	const int64_t step_ns = watch->cli->printer.interval_ns;
	const int64_t slack_ns =
		(step_ns < request->duration_ns ? step_ns : request->duration_ns) / 10;

	return (request->count && watch->printed >= request->count) ||
	       (request->duration_ns && watch->printed_ns >= request->duration_ns - slack_ns);
}

/* Whether a merged interval is nearer to its length now than it would be after another tick. */
static bool is_whole(const struct watch *watch)
{
	const struct request *request = watch->request;
	const struct sample *sample = &watch->sample;
	const int64_t length_ns = watch->totals.interval_ns + sample->interval_ns / 2;

	return length_ns >= request->interval_ns ||
	       (request->duration_ns && watch->printed_ns + length_ns >= request->duration_ns);
}

/* Makes the next merged interval start at the sample's tick. */
static void start_merging(struct watch *watch)
{
	totals_add(&watch->totals, &watch->sample);
	totals_restart(&watch->totals);
}

static bool take_first(struct watch *watch, struct tick *tick)
{
	const int64_t interval_ns = watch->request->interval_ns;
	struct sample *sample = &watch->sample;

	sample_apply(sample, tick);
	change_log_take(&watch->changes, sample);
	watch->merges = sample->is_recorded && interval_ns;
	if (watch->merges) {
		/* A process whose QPs are replaced within an interval is to have one row. */
		sample->keep_ended_ns = 2 * (interval_ns + sample->recorded_interval_ns);
		start_merging(watch);
	} else if (sample->is_recorded && sample->recorded_interval_ns) {
		watch->cli->printer.interval_ns = sample->recorded_interval_ns;
	}
	rows_group(sample, watch->by, &watch->rows);
	return start(watch->cli, sample, watch->by, &watch->rows);
}

/* What grew across a gap belongs to no interval, so the tick after it only starts the next. */
static void take_gap(struct watch *watch, struct tick *tick)
{
	struct printer *printer = &watch->cli->printer;
	struct sample *sample = &watch->sample;
	const int64_t from_ns = sample->wall_ns;

	sample_apply(sample, tick);
	change_log_take(&watch->changes, sample);
	if (watch->merges)
		start_merging(watch);
	print_begin_list(printer);
	printer->format->gap(printer, sample, from_ns);
	print_end_list(printer);
}

static void take_interval(struct watch *watch, struct tick *tick)
{
	/* A link that leaves during a merged interval stays until the first tick of the next. */
	watch->sample.keep_gone = watch->totals.interval_ns;
	sample_apply(&watch->sample, tick);
	watch->sample.keep_gone = false;
	if (watch->merges)
		totals_add(&watch->totals, &watch->sample);
	change_log_take(&watch->changes, &watch->sample);
	if (!watch->merges || is_whole(watch))
		print_interval(watch);
}

static void note_unanswered(struct watch *watch, const struct sampled_link *link)
{
	const struct sample *sample = &watch->sample;
	const struct part_status *status = rows_unanswered(link, watch->by);
	const int64_t overdue_ns =
		status ? sample->time_ns - status->asked_ns - UNANSWERED_NOTE_NS : -1;

	if (overdue_ns >= 0 && overdue_ns < sample->interval_ns)
		cli_note(watch->cli,
			 "note: " LINK_FMT " has not answered yet, so its QPs are missing",
			 LINK_ARG(&link->link));
}

/* A link that never had rows must not pass for one without QPs. */
static void fail_unanswered(struct watch *watch)
{
	struct stat_error err;

	vec_for_each(link, &watch->sample.links) {
		if ((*link)->presence != LINK_PRESENT || !rows_unanswered(*link, watch->by))
			continue;
		error_set(&err, ETIMEDOUT,
			  "the QPs of " LINK_FMT " are missing: it had not answered by the end",
			  LINK_ARG(&(*link)->link));
		error_hint(&err,
			   "many QPs take long to read; if it has few, its firmware may be stuck");
		cli_fail(watch->cli, &err);
	}
}

static void report_tick(struct watch *watch)
{
	const struct sample *sample = &watch->sample;

	if (sample->list_error_is_new)
		cli_fail(watch->cli, &sample->list_error);
	vec_for_each(link, &sample->links) {
		if ((*link)->presence != LINK_PRESENT && (sample->rebooted || !(*link)->just_left))
			continue;
		report_link(watch->cli, *link);
		if ((*link)->presence == LINK_PRESENT && !is_done(watch))
			note_unanswered(watch, *link);
	}
}

/* The hardware only labels a row: its counters are not watched, and its failure is none. */
static void keep_only_labels(struct tick *tick)
{
	vec_for_each(device, &tick->readings) {
		vec_for_each(link, &device->links) {
			struct part *pcie = &link->part[PART_PCIE];

			values_free(&pcie->values);
			pcie->values = (struct values){ 0 };
			if (pcie->error)
				part_set(pcie, PART_DEFERRED, NULL);
			if (link->part[PART_IDENTITY].error)
				part_set(&link->part[PART_IDENTITY], PART_DEFERRED, NULL);
		}
	}
}

/* Returns whether to go on. */
static bool take(struct watch *watch, struct tick *tick)
{
	const struct sample *sample = &watch->sample;
	const bool is_gap = tick->after_gap || strcmp(tick->origin.boot, sample->origin.boot) != 0;
	bool is_written;

	keep_only_labels(tick);
	if (!sample->ticks)
		return take_first(watch, tick) && cli_flush(watch->cli);
	if (is_gap && watch->totals.interval_ns)
		print_interval(watch);
	if (is_done(watch)) {
		tick_free(tick);
		return false;
	}
	(is_gap ? take_gap : take_interval)(watch, tick);
	is_written = cli_flush(watch->cli);
	report_tick(watch);
	return is_written && !is_done(watch);
}

static int watch(struct cli *cli, const struct request *request, struct source *source,
		 enum grouping by)
{
	struct watch watch = { cli,
			       request,
			       by,
			       { .filter = &request->filter,
				 .skip_processes = by != BY_PROCESS,
				 .groupings = GROUPING_BIT(by) },
			       .totals.by = by };
	struct tick tick = { 0 };

	cli->printer.interval_ns = request->interval_ns ? request->interval_ns : NS_PER_S;
	cli->printer.changes = &watch.changes;
	source->demand = (struct demand){ parts_to_watch(cli, by), cli->printer.interval_ns,
					  request_replays(request) ? 0 : request->duration_ns };
	/* With one interval, no later one makes up for the QPs of a link that is slow to start. */
	if (by != BY_LINK && request->count == 1)
		source->demand.patience_ns = SUMMING_PATIENCE_NS;
	cli->printer.by = by;
	print_table(&cli->printer, table_to_watch(by));
	stop_catch();
	while (view_take(source, &tick) && take(&watch, &tick))
		source->demand.patience_ns = 0;
	if (watch.totals.interval_ns)
		print_interval(&watch);
	if (watch.printed)
		fail_unanswered(&watch);
	stop_release();
	cli->printer.changes = NULL;
	totals_free(&watch.totals);
	vec_free(&watch.changes);
	vec_free(&watch.rows);
	sample_free(&watch.sample);
	return EXIT_SUCCESS;
}

int watch_view(struct cli *cli, const struct request *request, struct source *source)
{
	return watch(cli, request, source, BY_LINK);
}

int qp_watch_view(struct cli *cli, const struct request *request, struct source *source)
{
	return watch(cli, request, source, request_has(request, KW_BY) ? request->by : BY_COUNTER);
}

int cmd_watch(struct cli *cli, const struct request *request)
{
	return view_run(cli, request, 0, watch_view);
}

int cmd_qp_watch(struct cli *cli, const struct request *request)
{
	if (!request_has(request, KW_BY))
		note_uncounted_kernel_qps(cli, request);
	return view_run(cli, request, 0, qp_watch_view);
}
