// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic show */
#include <unistd.h>

#include "cmd/commands.h"
#include "kernel/device_info.h"
#include "kernel/netdevs.h"
#include "kernel/parallel.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"
#include "model/throughput.h"

/* What was read of one link. */
struct link_values {
	struct values driver, port, netdev, device;
	glob_list beyond; /* the patterns that choose among all but the driver's; borrowed */
	error_list failures;
};

/* One device's turn, when more than iproute2's counters are asked for. */
struct visit {
	struct host *host;
	const struct request *request;
	const glob_list *globs; /* the present link's `beyond` */
	int sysfs;
	struct device_traits traits;
	struct ethtool ethtool;
};

static bool wants_standard(const glob_list *globs)
{
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (globs_allow(globs, counter_role_name(role)))
			return true;
	return catalogue_may_match(FAMILY_PORT, globs);
}

static int read_standard(struct visit *visit, const struct link *link, struct values *values,
			 struct stat_error *err)
{
	int ret;

	if (!link_has_part(&visit->traits, link, PART_PORT) || !wants_standard(visit->globs))
		return 0;
	ret = port_files_read(visit->sysfs, link->port, visit->globs, values);
	return ret || !values->schema ? port_files_error(visit->host, link, visit->sysfs, ret, err)
				      : 0;
}

static int read_netdevs(struct visit *visit, const struct link *link, struct values *values,
			struct stat_error *err)
{
	struct netdev_cache cache = { 0 };
	struct port_state state = { 0 };
	struct netdev_set set;
	int ret;

	if (!link_has_part(&visit->traits, link, PART_NETDEV) ||
	    !catalogue_may_match(FAMILY_NETDEV, visit->globs))
		return 0;
	ret = port_state_ask(visit->host, link, &state);
	if (ret)
		return link_error(visit->host, link, ret, "find the netdev of", err);
	netdevs_find(visit->sysfs, &state, link_may_span(&visit->traits, link), &set);
	if (set.count)
		ret = netdevs_read(visit->host, &visit->ethtool, &set, &cache, visit->globs, values,
				   &state);
	netdev_cache_free(&cache);
	return port_netdev_error(visit->host, link, ret, err);
}

static int read_whole_device(const struct visit *visit, const struct link *link,
			     struct values *values, struct stat_error *err)
{
	const struct schema *schema;
	int ret = device_files_list(visit->sysfs, &schema);

	if (schema)
		ret = device_files_read(visit->sysfs, schema, visit->globs, values);
	return ret && visit->sysfs != -ENOENT
		       ? link_error(visit->host, link, ret, "read the device's counters of", err)
		       : 0;
}

/* A removed device fails every read, which is said once. */
static void add_failure(struct link_values *result, const struct stat_error *err)
{
	if (!result->failures.count || err->cause != ENODEV ||
	    vec_last(&result->failures)->cause != ENODEV)
		vec_push(&result->failures, *err);
}

/*
 * Without "all", a pattern that matches one of the driver's counters means only those, and costs no
 * other read. Returns whether anything else is wanted.
 */
static bool looks_beyond(const struct request *request, struct link_values *result)
{
	const bool all = request_has(request, KW_ALL_COUNTERS);

	vec_for_each(glob, &request->counters) {
		bool matches = false;

		for (size_t i = 0; !all && !matches && i < values_count(&result->driver); i++)
			matches = glob_match(*glob, result->driver.schema->name[i].text);
		if (!matches)
			vec_push(&result->beyond, *glob);
	}
	return all || result->beyond.count;
}

static void read_everything(struct visit *visit, const struct link *link, bool with_device,
			    struct link_values *result)
{
	const int ret = port_read(visit->host, link, visit->sysfs, &visit->request->counters,
				  &result->driver);
	struct stat_error err, no_statistics = { 0 };

	if (ret && port_error(visit->host, link, ret, &err) == -EOPNOTSUPP)
		no_statistics = err;
	else if (ret)
		add_failure(result, &err);
	if (!looks_beyond(visit->request, result))
		return;
	visit->globs = &result->beyond;
	if (read_standard(visit, link, &result->port, &err))
		add_failure(result, &err);
	if (read_netdevs(visit, link, &result->netdev, &err))
		add_failure(result, &err);
	if (with_device && read_whole_device(visit, link, &result->device, &err))
		add_failure(result, &err);
	if (no_statistics.cause && !result->port.schema && !result->netdev.schema &&
	    !result->device.schema)
		add_failure(result, &no_statistics);
}

static void read_device(const void *input, struct host *host, const struct link *links,
			size_t count, void *results)
{
	struct visit visit = { host, input, .sysfs = sysfs_open(host, links) };
	struct link_values *result = results;
	size_t owner = 0; /* of the whole device's counters */

	sysfs_enter(links, visit.sysfs);
	visit.traits = device_traits_read(host, visit.sysfs, links);
	while (owner < count && link_is_representor(&visit.traits, &links[owner]))
		owner++;
	for (size_t i = 0; i < count && !visit.traits.is_management; i++)
		read_everything(&visit, &links[i], i == owner % count, &result[i]);
	ethtool_close(&visit.ethtool);
	sysfs_leave();
	if (visit.sysfs >= 0)
		close(visit.sysfs);
}

static void read_drivers(const void *request, struct host *host, const struct link *links,
			 size_t count, void *results)
{
	struct link_values *result = results;

	(void)request;
	if (link_is_management(links))
		return;
	for (size_t i = 0; i < count; i++) {
		const int ret = port_read(host, &links[i], -1, NULL, &result[i].driver);
		struct stat_error err;

		if (ret) {
			port_error(host, &links[i], ret, &err);
			add_failure(&result[i], &err);
		}
	}
}

/* Without these words, the output is iproute2's. */
static bool wants_everything(const struct request *request)
{
	return request_has(request, KW_ALL_COUNTERS) || request->counters.count;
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

static void skip_unmatched(struct values *values, const glob_list *globs)
{
	const size_t count = values_count(values);

	if (count && !values->state)
		values->state = memset(xcalloc(count, 1), VALUE_KNOWN, count);
	for (size_t i = 0; i < count; i++)
		if (!globs_allow(globs, values->schema->name[i].text))
			values->state[i] = VALUE_SKIPPED;
}

static void show_link(struct cli *cli, const struct request *request, const struct link *link,
		      struct link_values *result)
{
	struct printer *printer = &cli->printer;
	struct values totals = { 0 };
	struct values *const sets[] = { &result->driver, &result->port, &totals, &result->netdev,
					&result->device };
	bool wanted = false;

	if ((request_has(request, KW_ALL_COUNTERS) || result->beyond.count) &&
	    (result->port.schema || result->driver.schema))
		sum_throughput(&printer->keys, &result->driver, &result->port, &totals);
	for (size_t i = 1; result->beyond.count && i < ARRAY_SIZE(sets); i++)
		skip_unmatched(sets[i], &result->beyond);
	vec_free(&result->beyond);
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
		     &(struct device_work){ wants_everything(request) ? read_device : read_drivers,
					    show_device, request, cli,
					    sizeof(struct link_values) });
	cli_check_counters(cli, &cli->printer.keys);
	vec_free(&links);
	return EXIT_SUCCESS;
}
