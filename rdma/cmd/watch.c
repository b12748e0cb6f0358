// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic watch and qp watch */
#include "base/stop.h"
#include "cmd/commands.h"
#include "output/moves.h"

/* How the three kinds of watching differ. */
static const struct {
	unsigned int parts;
	enum table table;
} kinds[] = {
	[BY_LINK] = { PARTS_OF_LINK, TABLE_WATCHED_LINKS },
	[BY_COUNTER] = { PART_BIT(PART_COUNTERS), TABLE_WATCHED_COUNTERS },
	[BY_PROCESS] = { PART_BIT(PART_COUNTERS) | PART_BIT(PART_QPS) | PART_BIT(PART_SETTINGS),
			 TABLE_WATCHED_PROCESSES },
};

static bool is_shown(struct printer *printer, const struct row *row)
{
	const struct sampled_link *link = row->link;
	const bool is_late = row->trouble && row->trouble->state == PART_LATE;

	if (link->is_new || link->presence != LINK_PRESENT)
		return false;
	if (printer->nonzero)
		return row_has_moved(&printer->keys, row);
	return row->by != BY_LINK || row->meter_count || link->link.named || is_late;
}

static void print_tick(struct printer *printer, const struct sample *sample, const row_list *rows)
{
	print_begin_list(printer);
	vec_for_each(row, rows)
		if (is_shown(printer, row))
			printer->format->watched(printer, sample, row);
	print_end_list(printer);
}

static void report_link(struct cli *cli, const struct sampled_link *link)
{
	if (link->presence != LINK_PRESENT) {
		cli_note(cli, "note: " LINK_FMT " was %s", LINK_ARG(&link->link),
			 link->presence == LINK_REMOVED ? "removed" : "renamed");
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
		for (size_t i = 0; i < row->meter_count; i++)
			if (row->meters[i]->schema)
				keys_for(keys, row->meters[i]->schema);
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
			      "all\" makes them");
	return true;
}

static int watch(struct cli *cli, const struct request *request, struct source *source,
		 enum grouping by)
{
	struct sample sample = { .filter = &request->filter, .skip_processes = by != BY_PROCESS };
	row_list rows = { 0 };
	bool going = true;

	cli->printer.interval_ns = request->interval_ns ? request->interval_ns : NS_PER_S;
	source->demand = (struct demand){ kinds[by].parts, cli->printer.interval_ns };
	print_table(&cli->printer, kinds[by].table);
	stop_catch();
	while (going && (!request->count || sample.ticks <= request->count) &&
	       view_next(source, &sample)) {
		rows_group(&sample, by, &rows);
		if (sample.ticks == 1) {
			going = start(cli, &sample, by, &rows) && cli_flush(cli);
			continue;
		}
		print_tick(&cli->printer, &sample, &rows);
		going = cli_flush(cli);
		if (sample.list_error_is_new)
			cli_fail(cli, &sample.list_error);
		vec_for_each(link, &sample.links)
			report_link(cli, *link);
	}
	stop_release();
	vec_free(&rows);
	sample_free(&sample);
	return EXIT_SUCCESS;
}

int watch_view(struct cli *cli, const struct request *request, struct source *source)
{
	return watch(cli, request, source, BY_LINK);
}

int qp_watch_view(struct cli *cli, const struct request *request, struct source *source)
{
	return watch(cli, request, source, request_has(request, KW_BY) ? BY_PROCESS : BY_COUNTER);
}

int cmd_watch(struct cli *cli, const struct request *request)
{
	return view_run(cli, request, 0, watch_view);
}

int cmd_qp_watch(struct cli *cli, const struct request *request)
{
	return view_run(cli, request, 0, qp_watch_view);
}
