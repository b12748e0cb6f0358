// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/fleet.h"

#define OF_ROW(member) MEMBER(struct fleet_row, member)

static struct value get_status(const void *subject)
{
	return text_value(health_name(((const struct fleet_row *)subject)->level));
}

static struct value get_ifname(const void *subject)
{
	const struct fleet_row *row = subject;

	return row->link ? text_value(row->link->name) : ABSENT_VALUE;
}

static struct value get_port(const void *subject)
{
	const struct fleet_row *row = subject;

	return row->link ? number_value(row->link->port) : ABSENT_VALUE;
}

static struct value get_netns(const void *subject)
{
	const struct fleet_row *row = subject;

	return text_or_absent(row->host && row->link ? row->link->netns.name : NULL);
}

static struct value get_time(const void *subject)
{
	const struct fleet_row *row = subject;

	return row->time_ns > 0 ? real_value(ns_to_seconds(row->time_ns), 3) : ABSENT_VALUE;
}

static bool is_suspect(const void *subject)
{
	return ((const struct fleet_row *)subject)->rank;
}

const struct field fleet_fields[] = {
	{ "role", OF_ROW(role) },
	{ "status", .get = get_status },
	{ "host", OF_ROW(host) },
	{ "ifname", .get = get_ifname },
	{ "port", .get = get_port },
	{ "netns", FIELD_OPTIONAL, .get = get_netns },
	{ "rule", OF_ROW(rule) },
	{ "problem", OF_ROW(problem) },
	{ "cause", OF_ROW(cause) },
	{ "next", OF_ROW(next) },
	{ "time", FIELD_OPTIONAL, .get = get_time },
	{ "rank", .when = is_suspect, OF_ROW(rank) },
	{ "job", .when = is_suspect, OF_ROW(job) },
	{ "victims", .when = is_suspect, OF_ROW(victims) },
	{ "more_links", FIELD_OPTIONAL, OF_ROW(more_links) },
	{ "peer", FIELD_OPTIONAL, OF_ROW(peer) },
	{ "hosts", FIELD_OPTIONAL, OF_ROW(hosts) },
	{ "suspect_rank", FIELD_OPTIONAL, OF_ROW(suspect_rank) },
	{ "counter", FIELD_OPTIONAL, OF_ROW(counter) },
	{ "amount", FIELD_OPTIONAL, OF_ROW(amount) },
	{ "fleet_wide", FIELD_OPTIONAL, OF_ROW(is_fleet_wide) },
	{ "common", FIELD_OPTIONAL, OF_ROW(common) },
	{ 0 },
};

struct fleet_row fleet_row_of_problem(const struct stat_error *problem)
{
	return (struct fleet_row){ "silent", HEALTH_UNKNOWN, .rule = "input", problem->what,
				   .next = problem->hint };
}

static void write_problem(struct writer *writer, const void *err)
{
	const struct fleet_row row = fleet_row_of_problem(err);

	write_record(writer, fleet_fields, &row);
}

int refuse_fleet(struct cli *cli, const struct stat_error *err)
{
	static const struct printout printout = { NULL, write_problem, fleet_fields };
	struct writer writer;

	if (!cli_option(cli, OPT_JSON) && !cli_option(cli, OPT_CSV))
		return refuse_check(cli, err);
	cli_fail(cli, err);
	writer = cli_writer(cli, &cli->out);
	write_result(&writer, &printout, err);
	writer_close(&writer);
	cli_flush(cli);
	return HEALTH_UNKNOWN;
}
