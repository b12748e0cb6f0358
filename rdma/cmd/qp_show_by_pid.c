// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp show by pid, and by job, pod, user, cgroup or peer */
#include "cmd/commands.h"
#include "output/advice.h"

/* Like the other forms of "qp show", it waits for a slow device. */
#define PATIENCE_NS (3600 * NS_PER_S)

static struct values totals_of(const struct counter_set *set)
{
	struct values totals = { 0 };

	values_reset(&totals, set->schema, VALUE_UNKNOWN);
	for (size_t i = 0; i < set->schema->count; i++) {
		totals.value[i] = set->at[i].total;
		if (set->at[i].has_total)
			totals.state[i] = VALUE_KNOWN;
	}
	return totals;
}

static void print_uncounted(struct printer *printer, const struct row *row)
{
	const struct format *format = printer->format;

	if (format->is_for_people) {
		format->flag(printer, shared_phrase(row).text, row->shared_qps);
		if (row->uncounted)
			format->string(printer, uncounted_phrase(row).text,
				       counting_advice(row).text);
		return;
	}
	format->flag(printer, "counted", row->cntns->count);
	if (row->link->knows_uncounted)
		format->number(printer, "uncounted_qps", row->uncounted);
	else
		format->absent(printer, "uncounted_qps", NULL);
	if (row->group)
		format->number(printer, "shared_qps", row->shared_qps);
	if (row->uncounted)
		format->string(printer, "hint", counting_advice(row).text);
}

static void print_row(struct printer *printer, const struct row *row)
{
	/* "by pid" lists the QPs only for the kernel's sake, so it says nothing of others'. */
	const bool tells_uncounted = row->group || row->owner->kind == OWNER_KERNEL;
	struct values totals = { 0 };

	if (row->cntns->count && row->set_count)
		totals = totals_of(row->sets[0]);
	if ((tells_uncounted && row->uncounted) || row->shared_qps ||
	    printer_wants(printer, &totals)) {
		print_labels(printer, row);
		printer->format->values(printer, &totals);
		if (row->group || (tells_uncounted && row->uncounted))
			print_uncounted(printer, row);
		printer->format->close(printer);
	}
	values_free(&totals);
}

static void show_link(struct cli *cli, const struct sampled_link *link, const row_list *rows)
{
	const struct stat_error *error = link->status[PART_COUNTERS].error;
	struct stat_error removal;

	if (!error)
		error = link->status[PART_QPS].error;
	vec_for_each(row, rows)
		if (row->link == link)
			print_row(&cli->printer, row);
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
	const enum grouping by = request->by;
	struct sample sample = { .filter = &request->filter,
				 .skip_processes = by != BY_PROCESS,
				 .groupings = GROUPING_BIT(by) };
	row_list rows = { 0 };
	error_list errors;

	source->demand = (struct demand){ .parts = PART_BIT(PART_COUNTERS),
					  .patience_ns = PATIENCE_NS,
					  .last = true };
	/* Listing the QPs that have no counter costs a firmware command for each. */
	if (is_by_group(by) || filter_names_kernel_qps(&request->filter))
		source->demand.parts |= rows_parts(by) | PART_BIT(PART_SETTINGS);
	cli->printer.by = by;
	print_table(&cli->printer, is_by_group(by) ? TABLE_GROUPS : TABLE_PROCESSES);
	view_next(source, &sample);
	errors = view_selection_errors(&sample);
	cli_fail_all(cli, &errors);
	rows_group(&sample, by, &rows);
	vec_for_each(link, &sample.links)
		show_link(cli, *link, &rows);
	cli_check_counters(cli, &cli->printer.keys);
	vec_free(&rows);
	sample_free(&sample);
	return EXIT_SUCCESS;
}
