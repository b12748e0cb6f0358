// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp show */
#include "cmd/commands.h"

/* One row of "by pid". */
struct process_row {
	struct owner owner;
	owner_list sharers;
	id_list cntns;
	struct values sum;
};

typedef VEC(struct process_row) process_rows;

static int process_row_compare(const void *a, const void *b)
{
	const struct process_row *left = a, *right = b;
	const int order = owner_compare(&left->owner, &right->owner);

	return order ? order : COMPARE(left->cntns.at[0], right->cntns.at[0]);
}

static void credit(struct host *host, process_rows *rows, const struct qp_counter *counter,
		   const qp_list *members)
{
	struct process_row fresh = { 0 }, *row = NULL;

	members_owners(&host->procs, &counter->lqpns, members, &fresh.sharers);
	fresh.owner = owner_of_all(&fresh.sharers);
	/* If none of its QPs could be found, the counter has gone since it was read. */
	if (!fresh.sharers.count)
		return;
	vec_for_each(known, rows)
		if (fresh.owner.kind != OWNER_SHARED &&
		    owner_compare(&known->owner, &fresh.owner) == 0)
			row = known;
	if (row) {
		vec_free(&fresh.sharers);
	} else {
		vec_push(rows, fresh);
		row = vec_last(rows);
	}
	vec_push(&row->cntns, counter->id);
	values_add(&host->schemas, &row->sum, &counter->values);
}

static void print_processes(struct cli *cli, const struct link *link, process_rows *rows)
{
	vec_sort(rows, process_row_compare);
	vec_for_each(row, rows) {
		if (rows_want(&cli->rows, &row->sum)) {
			row_open(&cli->rows, link, link->port, true);
			row_owners(&cli->rows, &row->owner, &row->sharers);
			row_ids(&cli->rows, "cntn", &row->cntns);
			row_values(&cli->rows, &row->sum);
			row_close(&cli->rows);
		}
		vec_free(&row->sharers);
		vec_free(&row->cntns);
		values_free(&row->sum);
	}
	vec_free(rows);
}

/* Asking about a QP costs a firmware command, so counters that its number rules out go first. */
static counter_list preselect(const struct link *link, const counter_list *counters,
			      const range_list *lqpns)
{
	const struct qp_filter by_number = { .lqpn = *lqpns };
	counter_list chosen = { 0 };

	vec_for_each(counter, counters)
		if (counter->port == link->port &&
		    qp_filter_allows_counter(&by_number, NULL, counter, NULL))
			vec_push(&chosen, *counter);
	return chosen;
}

static void show_link(struct cli *cli, const struct request *request, const struct link *link,
		      const counter_list *counters)
{
	const bool by_pid = request_has(request, KW_BY);
	const unsigned int facts = qp_filter_facts(&request->filter) | (by_pid ? FACT_CREATOR : 0U);
	counter_list chosen = preselect(link, counters, &request->filter.lqpn);
	struct procs *procs = &cli->host.procs;
	process_rows processes = { 0 };
	qp_list members = { 0 };
	struct stat_error err;

	if (members_read(&cli->host, link, &chosen, facts, &members, &err)) {
		cli_fail_link(cli, link, &err);
		/* Some owners are unknown, so a shared counter could pass for one process's. */
		if (by_pid)
			chosen.count = 0;
	}
	vec_for_each(counter, &chosen) {
		if (facts && !qp_filter_allows_counter(&request->filter, procs, counter, &members))
			continue;
		if (by_pid)
			credit(&cli->host, &processes, counter, &members);
		else if (rows_want(&cli->rows, &counter->values))
			row_counter(&cli->rows, link, counter,
				    counter->creator.tid ? thread_name(procs, counter->creator.tid)
							 : "");
	}
	print_processes(cli, link, &processes);
	if (counters_oversized_error(link, counters, &err))
		cli_fail(cli, &err);
	vec_free(&chosen);
	vec_free(&members);
}

int cmd_qp_show(struct cli *cli, const struct request *request)
{
	const range_list *ids = &request->filter.cntn;
	link_list links = cli_links(cli, request);

	for (size_t i = 0, count; i < links.count; i += count) {
		const struct link *link = &links.at[i];
		const bool whole_device = !ids->count && links_of_device(&links, i) == link->ports;
		counter_list counters = { 0 };
		struct stat_error err;

		count = whole_device ? link->ports : 1;
		if (whole_device ? counters_read_device(&cli->host, link, &counters, &err)
				 : counters_read_some(&cli->host, link, ids, &counters, &err))
			cli_fail_link(cli, link, &err);
		for (size_t each = 0; each < count; each++)
			show_link(cli, request, link + each, &counters);
		counters_free(&counters);
	}
	cli_check_counters(cli, &cli->rows.keys);
	vec_free(&links);
	return EXIT_SUCCESS;
}
