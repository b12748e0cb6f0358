// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp map */
#include "cmd/commands.h"
#include "kernel/members.h"
#include "kernel/parallel.h"

/* Some links of one device, and what was read of them. */
struct survey {
	const struct link *links;
	size_t count;
	qp_list qps;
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

static void print_qp(struct cli *cli, const struct survey *survey, const struct qp *qp,
		     const struct holding *holding)
{
	const struct owner owner = owner_of(&cli->host.procs, &qp->creator);
	struct printer *printer = &cli->printer;

	printer->format->open(printer, survey->links, qp->port, true);
	printer->format->number(printer, "lqpn", qp->lqpn);
	if (qp->has_rqpn)
		printer->format->number(printer, "rqpn", qp->rqpn);
	printer->format->string(printer, "type", qp_type_name(qp->type));
	printer->format->string(printer, "state", qp_state_name(qp->state));
	print_owner(printer, &owner);
	if (holding)
		printer->format->number(printer, "cntn", holding->cntn);
	else if (could_be_hidden(survey, qp))
		printer->format->unknown(printer, "cntn");
	else
		printer->format->absent(printer, "cntn", "none");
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
		     (filter->lqpn.count && filter->lqpn.at[0].first <= 1) ||
		     (whole_device && elsewhere.count > survey->qps.count * (survey->count - 1))))
		ret = whole_device ? qps_read_device(host, link, &survey->qps, err)
				   : qps_read(host, link, &survey->qps, err);
	vec_free(&lqpns);
	vec_free(&elsewhere);
	return ret;
}

/* A device is surveyed at once if all of its links are selected, and else link by link. */
static void read_device(const void *filter, struct host *host, const struct link *links,
			size_t count, void *results)
{
	const size_t together = count == links->ports ? count : 1;
	struct stat_error err;

	for (size_t i = 0; i < count; i += together) {
		struct survey *survey = (struct survey *)results + i;

		*survey = (struct survey){ .links = &links[i], .count = together };
		read_counters(host, filter, survey);
		if (read_qps(host, filter, survey, &err))
			vec_push(&survey->failures, err);
	}
}

static void map_links(struct cli *cli, const struct qp_filter *filter, struct survey *survey)
{
	struct stat_error err;

	cli_fail_link_all(cli, survey->links, &survey->failures);
	vec_for_each(qp, &survey->qps) {
		const struct holding *holding = holdings_find(&survey->holdings, qp->lqpn);

		if ((!filter->cntn.count ||
		     (holding && ranges_have(&filter->cntn, holding->cntn))) &&
		    qp_filter_allows(filter, &cli->host.procs, qp))
			print_qp(cli, survey, qp, holding);
	}
	for (size_t i = 0; i < survey->count; i++)
		if (counters_oversized_error(&survey->links[i], &survey->counters, &err))
			cli_fail(cli, &err);
	vec_free(&survey->qps);
	vec_free(&survey->holdings);
	counters_free(&survey->counters);
}

static void map_device(const void *filter, void *cli, const struct link *links, size_t count,
		       void *results)
{
	struct survey *surveys = results;

	(void)links;
	for (size_t i = 0; i < count; i += surveys[i].count)
		map_links(cli, filter, &surveys[i]);
}

int cmd_qp_map(struct cli *cli, const struct request *request)
{
	link_list links;

	print_table(&cli->printer, TABLE_QPS);
	links = cli_links(cli, request);
	devices_read(&cli->host, &links,
		     &(struct device_work){ read_device, map_device, &request->filter, cli,
					    sizeof(struct survey) });
	vec_free(&links);
	return EXIT_SUCCESS;
}
