// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp map */
#include "cmd/commands.h"
#include "cmd/qp_notes.h"
#include "kernel/addresses.h"
#include "kernel/members.h"
#include "kernel/peers.h"
#include "source/devices_read.h"

struct map_output {
	struct cli *cli;
	peer_names names;
};

/* Some links of one device, and what was read of them. */
struct qp_listing {
	const struct link *links;
	size_t count;
	qp_list qps;
	struct peer *peers; /* one for each QP */
	struct stat_error unknown_peers;
	counter_list counters;
	holding_list holdings;
	error_list failures;
	bool counters_failed;
};

static bool could_be_hidden(const struct qp_listing *listing, const struct qp *qp)
{
	return listing->counters_failed || vec_any(counter, &listing->counters,
						   counter->oversized && counter->port == qp->port);
}

struct mapped_qp {
	struct link link; /* with the QP's port */
	uint32_t lqpn;
	struct value rqpn, cntn, peer;
	const char *type, *state, *peer_name;
	bool with_names;
	struct owner owner;
	struct workload workload;
};

static bool has_rqpn(const void *qp)
{
	return value_is_known(((const struct mapped_qp *)qp)->rqpn);
}

static bool has_names(const void *qp)
{
	return ((const struct mapped_qp *)qp)->with_names;
}

/* Text says "none" and JSON "unknown", since their usual spellings do not tell the two apart. */
static void write_cntn(struct writer *writer, const char *key, const void *qp)
{
	const struct value cntn = ((const struct mapped_qp *)qp)->cntn;

	if (writer->format == AS_TEXT && cntn.state == IS_ABSENT)
		write_text(writer, key, "none");
	else if (writer->format == AS_JSON && cntn.state == IS_UNKNOWN)
		write_text(writer, key, "unknown");
	else
		write_value(writer, key, cntn);
}

static struct value get_status(const void *qp)
{
	return text_value(((const struct mapped_qp *)qp)->cntn.state == IS_UNKNOWN ? "unknown"
										   : "ok");
}

static const struct field map_fields[] = {
	{ PART(struct mapped_qp, link, indexed_link_fields) },
	{ "lqpn", MEMBER(struct mapped_qp, lqpn) },
	{ "rqpn", .when = has_rqpn, MEMBER(struct mapped_qp, rqpn) },
	{ "type", MEMBER(struct mapped_qp, type) },
	{ "state", MEMBER(struct mapped_qp, state) },
	{ PART(struct mapped_qp, owner, owner_fields) },
	{ "cntn", .write = write_cntn },
	{ "status", FIELD_CSV_ONLY, .get = get_status },
	{ "peer", MEMBER(struct mapped_qp, peer) },
	{ "peer_name", .when = has_names, MEMBER(struct mapped_qp, peer_name) },
	{ PART(struct mapped_qp, workload, workload_fields) },
	{ 0 },
};

static void print_qp(struct map_output *output, const struct qp_listing *listing,
		     const struct qp *qp)
{
	struct cli *cli = output->cli;
	const struct holding *holding = holdings_find(&listing->holdings, qp->lqpn);
	const struct thread thread = thread_of(&cli->host.procs, &qp->creator);
	const struct peer *peer =
		qp_is_connected(qp) ? &listing->peers[qp - listing->qps.at] : NULL;
	struct mapped_qp mapped = {
		.link = *listing->links,
		.lqpn = qp->lqpn,
		.rqpn = qp->has_rqpn ? number_value(qp->rqpn) : ABSENT_VALUE,
		.cntn = could_be_hidden(listing, qp) ? UNKNOWN_VALUE : ABSENT_VALUE,
		.peer = peer_value(peer),
		.type = qp_type_name(qp->type),
		.state = qp_state_name(qp->state),
		.with_names = cli_option(cli, OPT_RESOLVE),
		.owner = thread.owner,
		.workload = thread_workload(&thread),
	};

	mapped.link.port = qp->port;
	if (holding)
		mapped.cntn = number_value(holding->cntn);
	if (mapped.with_names && peer && peer->text[0])
		mapped.peer_name = peer_name(&output->names, peer);
	write_record(&cli->writer, map_fields, &mapped);
}

static void read_counters(struct host *host, const struct qp_filter *filter,
			  struct qp_listing *listing)
{
	const struct link *link = listing->links;
	struct stat_error err;

	if (listing->count > 1
		    ? counters_read_device(host, link, &listing->counters, &err)
		    : counters_read_some(host, link, &filter->cntn, &listing->counters, &err)) {
		vec_push(&listing->failures, err);
		listing->counters_failed = true;
	}
	holdings_index(&listing->counters, &listing->holdings);
}

/* Each QP read costs a firmware command, so where their numbers are known, only those are. */
static int read_qps(struct host *host, const struct qp_filter *filter, struct qp_listing *listing,
		    struct stat_error *err)
{
	const struct link *link = listing->links;
	const bool whole_device = listing->count == link->ports;
	const bool few_named = filter->lqpn.count && ranges_size(&filter->lqpn) <= 1024;
	id_list lqpns = { 0 }, elsewhere = { 0 };
	int ret = 0;

	if (few_named)
		ranges_expand(&filter->lqpn, &lqpns);
	vec_for_each(holding, &listing->holdings)
		if (!few_named && filter->cntn.count && ranges_have(&filter->cntn, holding->cntn))
			vec_push(&lqpns, holding->lqpn);
	for (size_t i = 0; !ret && i < listing->count; i++)
		ret = qps_read_some(host, link + i, &lqpns, &listing->qps, &elsewhere, err);
	/* Management QPs and those with no port are found only in a whole list. */
	if (!ret && ((!few_named && !filter->cntn.count) ||
		     (filter->lqpn.count && is_management_qp(filter->lqpn.at[0].first)) ||
		     (whole_device && elsewhere.count > listing->qps.count * (listing->count - 1))))
		ret = whole_device ? qps_read_device(host, link, &listing->qps, err)
				   : qps_read(host, link, &listing->qps, err);
	vec_free(&lqpns);
	vec_free(&elsewhere);
	return ret;
}

static bool is_wanted(struct host *host, const struct qp_filter *filter,
		      const struct qp_listing *listing, const struct qp *qp)
{
	const struct holding *holding = holdings_find(&listing->holdings, qp->lqpn);

	return (!filter->cntn.count || (holding && ranges_have(&filter->cntn, holding->cntn))) &&
	       (!filter->rqpn.count ||
		(qp_is_connected(qp) && qp->has_rqpn && ranges_have(&filter->rqpn, qp->rqpn))) &&
	       qp_filter_allows(filter, &host->procs, qp);
}

/* A device is listed at once if all of its links are selected, and else link by link. */
static void read_device(const void *input, struct host *host, const struct link *links,
			size_t count, void *results)
{
	const struct qp_filter *filter = input;
	const size_t together = count == links->ports ? count : 1;
	struct stat_error err;

	for (size_t i = 0; i < count; i += together) {
		struct qp_listing *listing = (struct qp_listing *)results + i;

		*listing = (struct qp_listing){ .links = &links[i], .count = together };
		read_counters(host, filter, listing);
		if (read_qps(host, filter, listing, &err))
			vec_push(&listing->failures, err);
		/* A peer costs a firmware command, so all other filters come first. */
		vec_keep(qp, &listing->qps, is_wanted(host, filter, listing, qp));
		listing->peers =
			peers_read(host, &links[i], &listing->qps, &listing->unknown_peers);
	}
}

static void map_links(struct map_output *output, const struct qp_filter *filter,
		      struct qp_listing *listing)
{
	struct cli *cli = output->cli;
	struct stat_error err;

	cli_fail_link_all(cli, listing->links, &listing->failures);
	note_filtered_peers(cli, filter, &listing->unknown_peers);
	vec_for_each(qp, &listing->qps)
		if (qp_filter_allows_peer(filter, &listing->peers[qp - listing->qps.at]))
			print_qp(output, listing, qp);
	for (size_t i = 0; i < listing->count; i++)
		if (counters_oversized_error(&listing->links[i], &listing->counters, &err))
			cli_fail(cli, &err);
	free(listing->peers);
	vec_free(&listing->qps);
	vec_free(&listing->holdings);
	counters_free(&listing->counters);
}

static void map_device(const void *filter, void *output, const struct link *links, size_t count,
		       void *results)
{
	struct qp_listing *listings = results;

	(void)links;
	for (size_t i = 0; i < count; i += listings[i].count)
		map_links(output, filter, &listings[i]);
}

int cmd_qp_map(struct cli *cli, const struct request *request)
{
	struct map_output output = { .cli = cli };
	link_list links;

	write_header(&cli->writer, map_fields, NULL);
	links = cli_links(cli, request);
	devices_read(&cli->host, &links,
		     &(struct device_work){ read_device, map_device, &request->filter, &output,
					    sizeof(struct qp_listing) });
	vec_free(&links);
	vec_free(&output.names);
	return EXIT_SUCCESS;
}
