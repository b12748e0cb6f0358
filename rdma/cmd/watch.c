// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic watch and qp watch */
#include "base/stop.h"
#include "cmd/commands.h"
#include "cmd/qp_notes.h"
#include "output/units.h"
#include "output/watch_text.h"
#include "sample/totals.h"

/* What JSON says of a link's hardware and settings, for "fleet". All are cached. */
#define PARTS_OF_HARDWARE (PART_BIT(PART_IDENTITY) | PART_BIT(PART_PCIE) | PARTS_OF_CAUSES)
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

struct watch {
	struct cli *cli;
	const struct request *request;
	enum grouping by;
	struct sample sample;
	int64_t interval_ns;
	row_list rows;
	bool merges; /* recorded ticks, into intervals of the length that was asked for */
	struct totals totals;
	uint64_t printed;
	int64_t printed_ns; /* the time that the printed intervals cover */
	bool has_noted_peers;
};

static bool is_shown(struct watch *watch, const struct row *row)
{
	struct counter_filter *filter = &watch->cli->counters;
	const struct sampled_link *link = row->link;
	const bool has_changed = row->by == BY_LINK && (row->changes.states || row->changes.speeds);

	/* JSON says that a link has left. In a merged interval it may have counted first. */
	if (link->presence != LINK_PRESENT)
		return (row->by == BY_LINK && watch->cli->writer.format == AS_JSON) ||
		       (watch->merges && row_has_moved(filter, row));
	if (link->is_new)
		return false;
	if (filter->nonzero)
		return has_changed || row_has_moved(filter, row) || row_is_in_doubt(filter, row);
	return row->by != BY_LINK || row->set_count || link->link.named || row->trouble ||
	       has_changed;
}

/*
 * The hardware's errors are read only once a minute, so a row has them only if they have grown. A
 * link that has just left has no counts at all.
 */
static void drop_unread_sets(const struct watch *watch, struct row *row)
{
	size_t kept = 0;

	for (size_t i = 0; i < row->set_count; i++)
		if (PARTS_OF_HARDWARE & PART_BIT(row->sets[i]->part)
			    ? set_has_grown(row->sets[i])
			    : row->link->presence == LINK_PRESENT || watch->merges)
			row->sets[kept++] = row->sets[i];
	row->set_count = kept;
}

static void print_interval(struct watch *watch)
{
	const struct sample *sample = &watch->sample;
	row_list shown = { 0 };

	if (watch->merges)
		totals_rows(&watch->totals, sample, &watch->rows);
	else
		rows_group(sample, watch->by, &watch->rows);
	vec_for_each(row, &watch->rows) {
		drop_unread_sets(watch, row);
		if (is_shown(watch, row))
			vec_push(&shown, *row);
	}
	write_watch(&watch->cli->writer,
		    &(struct watched){ &shown, &watch->cli->counters, watch->interval_ns,
				       sample->is_recorded });
	vec_free(&shown);
	watch->printed++;
	watch->printed_ns += watch->merges ? watch->totals.interval_ns : sample->interval_ns;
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
	struct counter_filter *filter = &cli->counters;

	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (globs_allow(filter->globs, counter_role_name(role)))
			return true;
	vec_for_each(row, rows) {
		/* A device that has not answered yet may have the names. */
		if (row->trouble && row->trouble->state == PART_LATE)
			return true;
		for (size_t i = 0; i < row->set_count; i++)
			if (row->sets[i]->schema)
				counter_filter_matches(filter, row->sets[i]->schema);
	}
	return cli_check_counter_names(cli);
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
	else if (by == BY_COUNTER && !may_have_counters && cli->writer.format == AS_TEXT)
		cli_note(cli, "note: there are no QP counters yet; \"rdma statistic qp bind "
			      "all\" makes them, and \"qp follow all\" also for QPs to come");
	return true;
}

static bool is_done(const struct watch *watch)
{
	const struct request *request = watch->request;
	/* Ticks jitter, and what little that leaves of the duration is not worth an interval. */
	const int64_t step_ns = watch->interval_ns;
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

static bool start_with(struct watch *watch, struct tick *tick)
{
	const int64_t interval_ns = watch->request->interval_ns;
	struct sample *sample = &watch->sample;

	sample_apply(sample, tick);
	watch->merges = sample->is_recorded && interval_ns;
	if (watch->merges) {
		/* A process whose QPs are replaced within an interval is to have one row. */
		sample->keep_ended_ns = 2 * (interval_ns + sample->recorded_interval_ns);
		start_merging(watch);
	} else if (sample->is_recorded && sample->recorded_interval_ns) {
		watch->interval_ns = sample->recorded_interval_ns;
	}
	rows_group(sample, watch->by, &watch->rows);
	return start(watch->cli, sample, watch->by, &watch->rows);
}

/* What grew across a gap belongs to no interval, so the tick after it only starts the next. */
static void add_gap(struct watch *watch, struct tick *tick)
{
	struct sample *sample = &watch->sample;
	const int64_t from_ns = sample->wall_ns;

	sample_apply(sample, tick);
	if (watch->merges)
		start_merging(watch);
	write_gap(&watch->cli->writer, sample, from_ns, watch->interval_ns);
}

static void add_interval(struct watch *watch, struct tick *tick)
{
	/* A link that leaves during a merged interval stays until the first tick of the next. */
	watch->sample.keep_gone = watch->totals.interval_ns;
	sample_apply(&watch->sample, tick);
	watch->sample.keep_gone = false;
	if (watch->merges)
		totals_add(&watch->totals, &watch->sample);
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

/* The hardware is read only for the sake of "fleet", so its failure is none. */
static void forgive_hardware(struct tick *tick)
{
	vec_for_each(device, &tick->readings)
		vec_for_each(link, &device->links)
			for (enum part_id id = 0; id < PART_COUNT; id++)
				if ((PARTS_OF_HARDWARE & PART_BIT(id)) && link->part[id].error)
					part_set(&link->part[id], PART_DEFERRED, NULL);
}

/* Returns whether to go on. */
static bool add_tick(struct watch *watch, struct tick *tick)
{
	const struct sample *sample = &watch->sample;
	const bool is_gap = tick->after_gap || strcmp(tick->origin.boot, sample->origin.boot) != 0;
	bool is_written;

	forgive_hardware(tick);
	if (!sample->ticks)
		return start_with(watch, tick) && cli_flush(watch->cli);
	if (is_gap && watch->totals.interval_ns)
		print_interval(watch);
	if (is_done(watch)) {
		tick_free(tick);
		return false;
	}
	(is_gap ? add_gap : add_interval)(watch, tick);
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
			       { .filter = &request->filter, .groupings = GROUPING_BIT(by) },
			       .totals.by = by };
	struct tick tick = { 0 };

	watch.interval_ns = request->interval_ns ? request->interval_ns : NS_PER_S;
	source->demand = (struct demand){ parts_to_watch(cli, by), watch.interval_ns,
					  request_replays(request) ? 0 : request->duration_ns,
					  .with_peers = request_needs_peers(request) };
	/*
	 * With one interval, no later one makes up for the QPs of a link that is slow to start, or
	 * for hardware that is read only once a minute.
	 */
	if ((by != BY_LINK || cli_option(cli, OPT_JSON)) && request->count == 1 &&
	    !request_replays(request)) {
		source->demand.patience_ns = SUMMING_PATIENCE_NS;
		source->demand.interval_ns = 0; /* so that the second tick is the last */
		if (!request->duration_ns || request->duration_ns > watch.interval_ns)
			source->demand.duration_ns = watch.interval_ns;
	}
	write_watch_header(&cli->writer, by);
	stop_catch();
	while (view_take(source, &tick) && add_tick(&watch, &tick))
		if (!watch.has_noted_peers)
			watch.has_noted_peers = note_unknown_peers(cli, &watch.sample);
	if (watch.totals.interval_ns)
		print_interval(&watch);
	if (watch.printed)
		fail_unanswered(&watch);
	stop_release();
	totals_free(&watch.totals);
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
