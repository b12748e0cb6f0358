// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp show by pid, and by job, pod, user, cgroup or peer */
#include "cmd/commands.h"
#include "output/row_fields.h"

/* Like the other forms of "qp show", it waits for a slow device. */
#define PATIENCE_NS (3600 * NS_PER_S)

static void show_link(struct cli *cli, const struct sampled_link *link, const row_list *rows)
{
	const struct stat_error *error = link->status[PART_COUNTERS].error;
	struct stat_error removal;

	if (!error)
		error = link->status[PART_QPS].error;
	vec_for_each(row, rows)
		if (row->link == link)
			write_account(&cli->writer, &cli->counters, row);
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
	struct sample sample = { .filter = &request->filter, .groupings = GROUPING_BIT(by) };
	row_list rows = { 0 };
	error_list errors;

	source->demand = (struct demand){ .parts = PART_BIT(PART_COUNTERS),
					  .patience_ns = PATIENCE_NS,
					  .last = true,
					  .with_peers = by == BY_PEER };
	/* Listing the QPs that have no counter costs a firmware command for each. */
	if (is_by_group(by) || filter_names_kernel_qps(&request->filter))
		source->demand.parts |= rows_parts(by) | PART_BIT(PART_SETTINGS);
	write_account_header(&cli->writer, by);
	view_next(source, &sample);
	errors = view_selection_errors(&sample);
	cli_fail_all(cli, &errors);
	rows_group(&sample, by, &rows);
	vec_for_each(link, &sample.links)
		show_link(cli, *link, &rows);
	cli_check_counter_names(cli);
	vec_free(&rows);
	sample_free(&sample);
	return EXIT_SUCCESS;
}
