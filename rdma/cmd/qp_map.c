// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp map */
#include "cmd/commands.h"

/* Some links of one device, and what was read of them. */
struct survey {
	const struct link *links;
	size_t count;
	qp_list qps;
	counter_list counters;
	holding_list holdings;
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
	struct rows *rows = &cli->rows;

	row_open(rows, survey->links, qp->port, true);
	row_number(rows, "lqpn", qp->lqpn);
	if (qp->has_rqpn)
		row_number(rows, "rqpn", qp->rqpn);
	row_string(rows, "type", qp_type_name(qp->type));
	row_string(rows, "state", qp_state_name(qp->state));
	row_owner(rows, &owner);
	if (holding)
		row_number(rows, "cntn", holding->cntn);
	else if (could_be_hidden(survey, qp))
		row_string(rows, "cntn", "unknown");
	else
		row_absent(rows, "cntn", "none");
	row_close(rows);
}

static void read_counters(struct cli *cli, const struct qp_filter *filter, struct survey *survey)
{
	const struct link *link = survey->links;
	struct stat_error err;

	if (survey->count > 1 ? counters_read_device(&cli->host, link, &survey->counters, &err)
			      : counters_read_some(&cli->host, link, &filter->cntn,
						   &survey->counters, &err)) {
		cli_fail_link(cli, link, &err);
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

static void map_links(struct cli *cli, const struct qp_filter *filter, struct survey *survey)
{
	struct stat_error err;

	read_counters(cli, filter, survey);
	if (read_qps(&cli->host, filter, survey, &err))
		cli_fail_link(cli, survey->links, &err);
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

int cmd_qp_map(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);

	for (size_t i = 0, count; i < links.count; i += count) {
		count = links_of_device(&links, i) == links.at[i].ports ? links.at[i].ports : 1;
		map_links(cli, &request->filter,
			  &(struct survey){ .links = &links.at[i], .count = count });
	}
	vec_free(&links);
	return EXIT_SUCCESS;
}
