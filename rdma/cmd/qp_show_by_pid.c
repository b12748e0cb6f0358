// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp show by pid */
#include "cmd/commands.h"

/* Like the other forms of "qp show", it waits for a slow device. */
#define PATIENCE_NS (3600 * NS_PER_S)

static void print_process(struct printer *printer, const struct row *row)
{
	const struct meter *meter = row->meter_count ? row->meters[0] : NULL;
	struct values totals = { 0 };

	if (!row->cntns->count || !meter || !meter->schema)
		return;
	values_reset(&totals, meter->schema, VALUE_UNKNOWN);
	for (size_t i = 0; i < meter->schema->count; i++) {
		totals.value[i] = meter->at[i].total;
		if (meter->at[i].has_total)
			totals.state[i] = VALUE_KNOWN;
	}
	if (printer_wants(printer, &totals)) {
		print_labels(printer, row);
		printer->format->values(printer, &totals);
		printer->format->close(printer);
	}
	values_free(&totals);
}

static void show_link(struct cli *cli, const struct sampled_link *link, const row_list *rows)
{
	const struct stat_error *error = link->status[PART_COUNTERS].error;
	struct stat_error removal;

	vec_for_each(row, rows)
		if (row->link == link)
			print_process(&cli->printer, row);
	if (link->presence != LINK_PRESENT) {
		error_set(&removal, ENODEV, LINK_FMT " was removed meanwhile",
			  LINK_ARG(&link->link));
		error = &removal;
	}
	if (error)
		cli_fail_link(cli, &link->link, error);
}

int qp_show_by_pid_view(struct cli *cli, const struct request *request, struct source *source)
{
	struct sample sample = { .filter = &request->filter };
	row_list rows = { 0 };
	error_list errors;

	source->demand = (struct demand){ .parts = PART_BIT(PART_COUNTERS),
					  .patience_ns = PATIENCE_NS,
					  .last = true };
	print_table(&cli->printer, TABLE_PROCESSES);
	view_next(source, &sample);
	errors = view_selection_errors(&sample);
	cli_fail_all(cli, &errors);
	rows_group(&sample, BY_PROCESS, &rows);
	vec_for_each(link, &sample.links)
		show_link(cli, *link, &rows);
	cli_check_counters(cli, &cli->printer.keys);
	vec_free(&rows);
	sample_free(&sample);
	return EXIT_SUCCESS;
}
