// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic show */
#include "cmd/commands.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"
#include "model/throughput.h"

/* The totals under their common names, but not where the driver prints such a name itself. */
static void sum_throughput(struct host *host, const struct values *driver,
			   const struct values *port, struct values *totals)
{
	const char *names[ROLE_END];

	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		names[role - ROLE_FIRST] = counter_role_name(role);
	values_reset(totals,
		     schema_intern(&host->schemas, FAMILY_UNKNOWN, names, ROLE_END - ROLE_FIRST),
		     VALUE_SKIPPED);
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++) {
		const struct schema *source = throughput_source(driver->schema, port->schema, role);
		const size_t i = role - ROLE_FIRST;

		if (!source || schema_roles(driver->schema, ROLES_NAMED) >> role & 1)
			continue;
		totals->state[i] = throughput_total(source == driver->schema ? driver : port, role,
						    &totals->value[i])
					   ? VALUE_KNOWN
					   : VALUE_UNKNOWN;
	}
}

static void show_link(struct cli *cli, const struct request *request, const struct link *link,
		      const struct port_reading *driver)
{
	struct values port = { 0 }, totals = { 0 };
	struct stat_error err;
	bool wanted;

	if (request_has(request, KW_ALL_COUNTERS)) {
		struct port_files files = { 0 };
		size_t spare_fds = 0;

		port_files_read(&cli->host, link, &files, &request->counters, &spare_fds, &port);
		port_files_close(&files, &spare_fds);
		if (port.schema || driver->values.schema)
			sum_throughput(&cli->host, &driver->values, &port, &totals);
	}
	if (driver->error &&
	    (port_error(&cli->host, link, driver->error, &err) != -EOPNOTSUPP || !port.schema))
		cli_fail_link(cli, link, &err);
	wanted = rows_want(&cli->rows, &driver->values);
	wanted |= rows_want(&cli->rows, &port);
	wanted |= rows_want(&cli->rows, &totals);
	if (wanted) {
		row_open(&cli->rows, link, link->port, false);
		row_values(&cli->rows, &driver->values);
		row_values(&cli->rows, &port);
		row_values(&cli->rows, &totals);
		row_close(&cli->rows);
	}
	values_free(&port);
	values_free(&totals);
}

int cmd_show(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);
	struct port_reading *readings = xcalloc(links.count, sizeof(*readings));

	if (!request->counters.count)
		ports_read(&cli->host, links.at, links.count, readings);
	for (size_t i = 0; i < links.count; i++) {
		if (request->counters.count)
			port_read_some(&cli->host, &links.at[i], &request->counters, &readings[i]);
		show_link(cli, request, &links.at[i], &readings[i]);
		values_free(&readings[i].values);
	}
	cli_check_counters(cli, &cli->rows.keys);
	free(readings);
	vec_free(&links);
	return EXIT_SUCCESS;
}
