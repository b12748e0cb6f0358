// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp show */
#include "cmd/commands.h"
#include "cmd/qp_notes.h"
#include "kernel/kept.h"
#include "kernel/members.h"
#include "kernel/peers.h"
#include "output/row_fields.h"
#include "source/devices_read.h"

/* Like the other forms, "qp show by" waits for a slow device. */
#define PATIENCE_NS (3600 * NS_PER_S)

/* What was read of one link. */
struct link_counters {
	counter_list all;    /* one request may give a whole device's; its first link holds them */
	counter_list chosen; /* shallow copies of this link's */
	qp_list members;
	struct stat_error unknown_peers;
	error_list failures;  /* reported before the counters */
	error_list oversized; /* reported after them */
};

/* Only a QP's own entry tells whether it is connected, whatever its counter says of it. */
static int choose_by_peer(struct host *host, const struct qp_filter *filter,
			  const struct link *link, struct link_counters *result,
			  struct stat_error *err)
{
	id_list lqpns = { 0 };
	struct peer *peers;
	int ret;

	vec_for_each(counter, &result->chosen)
		vec_for_each(lqpn, &counter->lqpns)
			vec_push(&lqpns, *lqpn);
	vec_sort(&lqpns, id_compare);
	ret = members_look_up(host, link, &lqpns, &result->members, err);
	peers = peers_read(host, link, &result->members, &result->unknown_peers);
	vec_keep(qp, &result->members,
		 qp_filter_allows_peer(filter, &peers[qp - result->members.at]));
	free(peers);
	vec_free(&lqpns);
	return ret;
}

/* Asking about a QP costs a firmware command, so counters that its number rules out go first. */
static void choose(struct host *host, const struct qp_filter *filter, const struct link *link,
		   const counter_list *all, struct link_counters *result)
{
	const struct qp_filter by_number = { .lqpn = filter->lqpn };
	struct stat_error err;

	vec_for_each(counter, all)
		if (counter->port == link->port &&
		    (!filter->lqpn.count ||
		     qp_filter_allows_counter(&by_number, NULL, counter, NULL)))
			vec_push(&result->chosen, *counter);
	if (filter->peer ? choose_by_peer(host, filter, link, result, &err)
			 : members_read(host, link, &result->chosen, qp_filter_facts(filter),
					&result->members, &err))
		vec_push(&result->failures, err);
	if (counters_oversized_error(link, all, &err))
		vec_push(&result->oversized, err);
}

static void read_device(const void *input, struct host *host, const struct link *links,
			size_t count, void *results)
{
	const struct qp_filter *filter = &((const struct request *)input)->filter;
	const bool whole = !filter->cntn.count && count == links->ports;
	struct link_counters *result = results;
	struct stat_error err;

	for (size_t i = 0; i < count; i++) {
		counter_list *all = &result[whole ? 0 : i].all;

		if ((!whole || !i) &&
		    counters_read_with_leaked(host, &links[i], whole ? NULL : &filter->cntn, all,
					      &err))
			vec_push(&result[i].failures, err);
		choose(host, filter, &links[i], all, &result[i]);
	}
}

/* A kept counter's QPs may be gone. Of their peers, only those of the failed ones are known. */
static bool allows_kept(const struct qp_filter *filter, const follow_states *states,
			const struct qp_table *kept, const struct qp_counter *counter)
{
	const bool has_peer =
		!filter->peer ||
		vec_any(qp, &kept->failed,
			qp->cntn == counter->id && qp_filter_allows_peer(filter, &qp->peer));

	return has_peer && states->count &&
	       kept_is_selected(states, pid_namespace(), counter->kept, filter);
}

static void show_link(struct cli *cli, const struct qp_filter *filter, const struct link *link,
		      struct link_counters *result)
{
	struct qp_table kept = { 0 };
	follow_states states = qp_filter_facts(filter) ? follow_states_read(link->dev, true)
						       : (follow_states){ 0 };
	struct procs *procs = &cli->host.procs;
	struct stat_error leak;

	cli_fail_link_all(cli, link, &result->failures);
	note_filtered_peers(cli, filter, &result->unknown_peers);
	if (filter->peer)
		kept_add_owners(&states, pid_namespace(), &result->chosen, &kept);
	vec_for_each(counter, &result->chosen) {
		const uint32_t tid = counter->creator.tid;

		if ((!qp_filter_facts(filter) ||
		     qp_filter_allows_counter(filter, procs, counter, &result->members) ||
		     allows_kept(filter, &states, &kept, counter)) &&
		    has_shown_values(&(struct shown_values){ &cli->counters, &counter->values, 1 }))
			write_qp_counter(&cli->writer, &cli->counters, link, counter,
					 tid ? thread_name(procs, tid) : "");
	}
	if (!qp_filter_facts(filter) && counters_leaked_error(link, &result->chosen, &leak))
		cli_warn(cli, &leak);
	cli_fail_all(cli, &result->oversized);
	vec_free(&result->chosen);
	vec_free(&result->members);
	qp_table_free(&kept);
	follow_states_free(&states);
}

static void show_device(const void *input, void *cli, const struct link *links, size_t count,
			void *results)
{
	const struct request *request = input;
	struct link_counters *result = results;

	for (size_t i = 0; i < count; i++)
		show_link(cli, &request->filter, &links[i], &result[i]);
	for (size_t i = 0; i < count; i++)
		counters_free(&result[i].all);
}

static void show_accounts(struct cli *cli, const struct sampled_link *link, const row_list *rows)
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
					  .with_peers = request_needs_peers(request) };
	/* Listing the QPs that have no counter costs a firmware command for each. */
	if (is_by_group(by) || filter_names_kernel_qps(&request->filter))
		source->demand.parts |= rows_parts(by) | PART_BIT(PART_SETTINGS);
	write_account_header(&cli->writer, by);
	view_next(source, &sample);
	errors = view_selection_errors(&sample);
	cli_fail_all(cli, &errors);
	rows_group(&sample, by, &rows);
	vec_for_each(link, &sample.links)
		show_accounts(cli, *link, &rows);
	cli_check_counter_names(cli);
	note_unknown_peers(cli, &sample);
	vec_free(&rows);
	sample_free(&sample);
	return EXIT_SUCCESS;
}

int cmd_qp_show(struct cli *cli, const struct request *request)
{
	link_list links;

	if (request_has(request, KW_BY))
		return view_run(cli, request, 0, qp_show_by_pid_view);
	write_qp_counter_header(&cli->writer);
	links = cli_links(cli, request);
	devices_read(&cli->host, &links,
		     &(struct device_work){ read_device, show_device, request, cli,
					    sizeof(struct link_counters) });
	cli_check_counter_names(cli);
	note_uncounted_kernel_qps(cli, request);
	vec_free(&links);
	return EXIT_SUCCESS;
}
