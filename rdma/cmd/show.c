// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic show */
#include <unistd.h>

#include "cmd/commands.h"
#include "kernel/parallel.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"
#include "model/throughput.h"

/* What was read of one link. */
struct link_values {
	struct values driver, port;
	error_list failures;
};

static void read_device(const void *input, struct host *host, const struct link *links,
			size_t count, void *results)
{
	const struct request *request = input;
	const bool all = request_has(request, KW_ALL_COUNTERS);
	const int device = all || request->counters.count ? sysfs_open(host, links) : -1;
	struct link_values *result = results;
	struct stat_error err;

	for (const struct link *link = links; link < links + count; link++, result++) {
		const int ret = port_read(host, link, device, &request->counters, &result->driver);

		if (all)
			port_files_read(device, link->port, &request->counters, &result->port);
		if (ret &&
		    (port_error(host, link, ret, &err) != -EOPNOTSUPP || !result->port.schema))
			vec_push(&result->failures, err);
	}
	if (device >= 0)
		close(device);
}

/* The totals under their common names, but not where the driver prints such a name itself. */
static void sum_throughput(struct key_cache *keys, const struct values *driver,
			   const struct values *port, struct values *totals)
{
	values_reset(totals, keys_of_totals(keys)->schema, VALUE_SKIPPED);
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
		      struct link_values *result)
{
	struct printer *printer = &cli->printer;
	struct values totals = { 0 };
	struct values *const sets[] = { &result->driver, &result->port, &totals };
	bool wanted = false;

	if (request_has(request, KW_ALL_COUNTERS) && (result->port.schema || result->driver.schema))
		sum_throughput(&printer->keys, &result->driver, &result->port, &totals);
	cli_fail_link_all(cli, link, &result->failures);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		wanted |= printer_wants(printer, sets[i]);
	if (wanted) {
		printer->format->open(printer, link, link->port, false);
		for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
			printer->format->values(printer, sets[i]);
		printer->format->close(printer);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		values_free(sets[i]);
}

static void show_device(const void *request, void *cli, const struct link *links, size_t count,
			void *results)
{
	struct link_values *result = results;

	for (size_t i = 0; i < count; i++)
		show_link(cli, request, &links[i], &result[i]);
}

int cmd_show(struct cli *cli, const struct request *request)
{
	link_list links;

	print_table(&cli->printer, TABLE_LINKS);
	links = cli_links(cli, request);
	devices_read(&cli->host, &links,
		     &(struct device_work){ read_device, show_device, request, cli,
					    sizeof(struct link_values) });
	cli_check_counters(cli, &cli->printer.keys);
	vec_free(&links);
	return EXIT_SUCCESS;
}
