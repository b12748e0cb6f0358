// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp map */
#include "cmd/commands.h"
#include "cmd/peer_field.h"
#include "kernel/members.h"
#include "kernel/parallel.h"
#include "kernel/peers.h"

/* What is asked for. */
struct mapping {
	const struct qp_filter *filter;
	peer_list peers; /* that "peer" means */
};

struct map_output {
	struct cli *cli;
	peer_names names;
};

/* Some links of one device, and what was read of them. */
struct survey {
	const struct link *links;
	size_t count;
	qp_list qps;
	struct peer *peers; /* one for each QP */
	int context_error;
	counter_list counters;
	holding_list holdings;
	error_list failures;
	bool counters_failed;
};

static bool could_be_hidden(const struct survey *survey, const struct qp *qp)
{
	vec_for_each(counter, &survey->counters)
		if (counter->oversized && counter->port == qp->port)
			return true;
	return survey->counters_failed;
}

static void print_qp(struct map_output *output, const struct survey *survey, const struct qp *qp)
{
	struct cli *cli = output->cli;
	const struct holding *holding = holdings_find(&survey->holdings, qp->lqpn);
	const struct thread thread = thread_of(&cli->host.procs, &qp->creator);
	const struct workload workload = thread_workload(&thread);
	struct printer *printer = &cli->printer;

	printer->format->open(printer, survey->links, qp->port, true);
	printer->format->number(printer, "lqpn", qp->lqpn);
	if (qp->has_rqpn)
		printer->format->number(printer, "rqpn", qp->rqpn);
	printer->format->string(printer, "type", qp_type_name(qp->type));
	printer->format->string(printer, "state", qp_state_name(qp->state));
	print_owner(printer, &thread.owner);
	if (holding)
		printer->format->number(printer, "cntn", holding->cntn);
	else if (could_be_hidden(survey, qp))
		printer->format->unknown(printer, "cntn");
	else
		printer->format->absent(printer, "cntn", "none");
	print_peer(cli, printer, &output->names,
		   qp_is_connected(qp) ? &survey->peers[qp - survey->qps.at] : NULL);
	print_workload(printer, &workload);
	printer->format->close(printer);
}

static void read_counters(struct host *host, const struct qp_filter *filter, struct survey *survey)
{
	const struct link *link = survey->links;
	struct stat_error err;

	if (survey->count > 1
		    ? counters_read_device(host, link, &survey->counters, &err)
		    : counters_read_some(host, link, &filter->cntn, &survey->counters, &err)) {
		vec_push(&survey->failures, err);
		survey->counters_failed = true;
	}
	holdings_index(&survey->counters, &survey->holdings);
}

/* Each QP read costs a firmware command, so where their numbers are known, only those are. */
static int read_qps(struct host *host, const struct qp_filter *filter, struct survey *survey,
		    struct stat_error *err)
{
	const struct link *link = survey->links;
	const bool whole_device = survey->count == link->ports;
	const bool few_named = filter->lqpn.count && ranges_size(&filter->lqpn) <= 1024;
	id_list lqpns = { 0 }, elsewhere = { 0 };
	int ret = 0;

	if (few_named)
		ranges_expand(&filter->lqpn, &lqpns);
	vec_for_each(holding, &survey->holdings)
		if (!few_named && filter->cntn.count && ranges_have(&filter->cntn, holding->cntn))
			vec_push(&lqpns, holding->lqpn);
	for (size_t i = 0; !ret && i < survey->count; i++)
		ret = qps_read_some(host, link + i, &lqpns, &survey->qps, &elsewhere, err);
	/* Management QPs and those with no port are found only in a whole list. */
	if (!ret && ((!few_named && !filter->cntn.count) ||
		     (filter->lqpn.count && is_management_qp(filter->lqpn.at[0].first)) ||
		     (whole_device && elsewhere.count > survey->qps.count * (survey->count - 1))))
		ret = whole_device ? qps_read_device(host, link, &survey->qps, err)
				   : qps_read(host, link, &survey->qps, err);
	vec_free(&lqpns);
	vec_free(&elsewhere);
	return ret;
}

/* A peer costs a firmware command, so all other filters come first. */
static void drop_unwanted(struct host *host, const struct qp_filter *filter, struct survey *survey)
{
	size_t kept = 0;

	vec_for_each(qp, &survey->qps) {
		const struct holding *holding = holdings_find(&survey->holdings, qp->lqpn);

		if ((!filter->cntn.count ||
		     (holding && ranges_have(&filter->cntn, holding->cntn))) &&
		    (!filter->rqpn.count || (qp_is_connected(qp) && qp->has_rqpn &&
					     ranges_have(&filter->rqpn, qp->rqpn))) &&
		    qp_filter_allows(filter, &host->procs, qp))
			survey->qps.at[kept++] = *qp;
	}
	survey->qps.count = kept;
}

/* A device is surveyed at once if all of its links are selected, and else link by link. */
static void read_device(const void *input, struct host *host, const struct link *links,
			size_t count, void *results)
{
	const struct qp_filter *filter = ((const struct mapping *)input)->filter;
	const size_t together = count == links->ports ? count : 1;
	struct stat_error err;

	for (size_t i = 0; i < count; i += together) {
		struct survey *survey = (struct survey *)results + i;

		*survey = (struct survey){ .links = &links[i], .count = together };
		read_counters(host, filter, survey);
		if (read_qps(host, filter, survey, &err))
			vec_push(&survey->failures, err);
		drop_unwanted(host, filter, survey);
		survey->peers = peers_read(host, &links[i], &survey->qps, &survey->context_error);
	}
}

static void map_links(struct map_output *output, const struct mapping *mapping,
		      struct survey *survey)
{
	struct cli *cli = output->cli;
	struct stat_error err;
	size_t unknown = 0;

	cli_fail_link_all(cli, survey->links, &survey->failures);
	vec_for_each(qp, &survey->qps) {
		const struct peer *peer = &survey->peers[qp - survey->qps.at];

		if (!mapping->peers.count || vec_find(&mapping->peers, peer, peer_compare))
			print_qp(output, survey, qp);
		else
			unknown += qp_is_connected(qp) && !peer->text[0];
	}
	if (unknown) {
		peers_unknown_error(survey->links, unknown, survey->context_error, &err);
		error_prefix(&err, "the list may lack some");
		cli_warn(cli, &err);
	}
	for (size_t i = 0; i < survey->count; i++)
		if (counters_oversized_error(&survey->links[i], &survey->counters, &err))
			cli_fail(cli, &err);
	free(survey->peers);
	vec_free(&survey->qps);
	vec_free(&survey->holdings);
	counters_free(&survey->counters);
}

static void map_device(const void *mapping, void *output, const struct link *links, size_t count,
		       void *results)
{
	struct survey *surveys = results;

	(void)links;
	for (size_t i = 0; i < count; i += surveys[i].count)
		map_links(output, mapping, &surveys[i]);
}

int cmd_qp_map(struct cli *cli, const struct request *request)
{
	struct mapping mapping = { .filter = &request->filter };
	struct map_output output = { .cli = cli };
	struct stat_error err;
	link_list links;

	print_table(&cli->printer, TABLE_QPS);
	if (request->filter.peer &&
	    peers_parse(request->filter.peer, cli_option(cli, OPT_RESOLVE), &mapping.peers, &err))
		return cli_fail(cli, &err);
	links = cli_links(cli, request);
	devices_read(&cli->host, &links,
		     &(struct device_work){ read_device, map_device, &mapping, &output,
					    sizeof(struct survey) });
	vec_free(&links);
	vec_free(&mapping.peers);
	vec_free(&output.names);
	return EXIT_SUCCESS;
}
