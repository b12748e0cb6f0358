// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic show */
#include <unistd.h>

#include "cmd/commands.h"
#include "kernel/device_info.h"
#include "kernel/netdevs.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"
#include "model/throughput.h"
#include "source/devices_read.h"
#include "source/live.h"

/* What was read of one link. */
struct link_values {
	struct values driver, port, netdev, device;
	glob_list beyond; /* the patterns that choose among all but the driver's; borrowed */
	error_list failures;
};

/* One device's turn, when more than iproute2's counters are asked for. */
struct read_context {
	struct host *host;
	const struct request *request;
	const glob_list *globs; /* the present link's `beyond` */
	int sysfs;
	struct device_traits traits;
};

static bool wants_standard(const glob_list *globs)
{
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (globs_allow(globs, counter_role_name(role)))
			return true;
	return catalogue_may_match(FAMILY_PORT, globs);
}

static int read_standard(struct read_context *context, const struct link *link,
			 struct values *values, struct stat_error *err)
{
	int ret;

	if (!link_has_part(&context->traits, link, PART_PORT) || !wants_standard(context->globs))
		return 0;
	ret = port_files_read(context->sysfs, link->port, context->globs, values);
	return ret || !values->schema
		       ? port_files_error(context->host, link, context->sysfs, ret, err)
		       : 0;
}

static int ask_netdevs(const struct read_context *context, const struct link *link,
		       struct netdev_cache *cache, struct values *values, struct stat_error *err)
{
	struct port_state state = { 0 };
	struct netdev_set set;
	int ret = port_state_ask(context->host, link, &state);

	if (ret)
		return link_error(context->host, link, ret, "find the netdev of", err);
	netdevs_find(context->sysfs, link, &context->traits, &state, &set);
	if (set.count)
		ret = netdevs_read(&context->host->nl, &set, cache, values, &state);
	return port_netdev_error(context->host, link, ret, err);
}

static int read_netdevs(const struct read_context *context, const struct link *link,
			struct link_values *result, struct stat_error *err)
{
	struct netdev_cache cache;
	int ret = 0;

	netdev_cache_init(&cache, context->globs, result->driver.schema, false);
	if (link_has_part(&context->traits, link, PART_NETDEV) && netdev_cache_wants_any(&cache))
		ret = ask_netdevs(context, link, &cache, &result->netdev, err);
	netdev_cache_free(&cache);
	return ret;
}

static int read_whole_device(const struct read_context *context, const struct link *link,
			     struct values *values, struct stat_error *err)
{
	const struct schema *schema;
	int ret = device_files_list(context->sysfs, &schema);

	if (schema)
		ret = device_files_read(context->sysfs, schema, context->globs, values);
	return ret && context->sysfs != -ENOENT
		       ? link_error(context->host, link, ret, "read the device's counters of", err)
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

static void read_everything(struct read_context *context, const struct link *link, bool with_device,
			    struct link_values *result)
{
	const int ret = port_read(context->host, link, context->sysfs, &context->request->counters,
				  &result->driver);
	struct stat_error err, no_statistics = { 0 };

	if (ret && port_error(context->host, link, ret, &err) == -EOPNOTSUPP)
		no_statistics = err;
	else if (ret)
		add_failure(result, &err);
	if (!looks_beyond(context->request, result))
		return;
	context->globs = &result->beyond;
	if (read_standard(context, link, &result->port, &err))
		add_failure(result, &err);
	if (read_netdevs(context, link, result, &err))
		add_failure(result, &err);
	if (with_device && read_whole_device(context, link, &result->device, &err))
		add_failure(result, &err);
	if (no_statistics.cause && !result->port.schema && !result->netdev.schema &&
	    !result->device.schema)
		add_failure(result, &no_statistics);
}

static void read_device(const void *input, struct host *host, const struct link *links,
			size_t count, void *results)
{
	struct read_context context = { host, input, .sysfs = sysfs_open(host, links) };
	struct link_values *result = results;
	size_t owner = 0; /* of the whole device's counters */

	sysfs_enter(links, context.sysfs);
	context.traits = device_traits_read(host, context.sysfs, links);
	while (owner < count && link_is_representor(&context.traits, &links[owner]))
		owner++;
	for (size_t i = 0; i < count && !context.traits.is_management; i++)
		read_everything(&context, &links[i], i == owner % count, &result[i]);
	sysfs_leave();
	if (context.sysfs >= 0)
		close(context.sysfs);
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
static void sum_throughput(const struct values *driver, const struct values *port,
			   struct values *totals)
{
	values_reset(totals, throughput_schema(), VALUE_SKIPPED);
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

struct shown_link {
	const struct link *link;
	struct shown_values values;
	const struct value *facts; /* NULL without -d */
};

struct show_output {
	struct cli *cli;
	struct sample sample; /* for -d; else it has no links */
};

static const struct field show_fields[] = {
	{ PART_AT(struct shown_link, link, link_fields) },
	{ PART(struct shown_link, values, value_fields) },
	{ PART_AT(struct shown_link, facts, link_facts_fields) },
	{ 0 },
};

/* Facts come as they do for "check" and a recording, so all three agree. */
static void read_facts(const struct request *request, struct sample *sample)
{
	struct demand demand = { .patience_ns = SUMMING_PATIENCE_NS, .last = true };
	struct source *source;

	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (!(fact_table[id].flags & FACT_FROM_SAMPLE))
			demand.parts |= PART_BIT(fact_table[id].part);
	source = live_open(&(struct live_options){ &request->links, &(glob_list){ 0 } }, demand);
	view_next(source, sample);
	source->close(source);
}

/* Notes the parts that could not be read. NULL if the sample lacks the link. */
static const struct sampled_link *sampled_of(const struct show_output *output,
					     const struct link *link)
{
	vec_for_each(sampled, &output->sample.links) {
		if (link_compare(&(*sampled)->link, link) != 0)
			continue;
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if ((*sampled)->status[id].error)
				cli_warn(output->cli, (*sampled)->status[id].error);
		return *sampled;
	}
	return NULL;
}

/* The counters that are read with the facts, and not without -d. */
static struct values counts_of(const struct sampled_link *sampled, enum part_id part)
{
	struct values values = { 0 };

	if (sampled && set_size(&sampled->sets[part]))
		values_reset(&values, sampled->sets[part].schema, VALUE_KNOWN);
	for (size_t i = 0; sampled && i < values_count(&values); i++)
		values.value[i] = sampled->sets[part].at[i].value;
	return values;
}

static void show_link(const struct show_output *output, const struct request *request,
		      const struct link *link, struct link_values *result)
{
	const struct sampled_link *sampled = sampled_of(output, link);
	struct cli *cli = output->cli;
	enum {
		THROUGHPUT = 2
	};
	struct values sets[] = { result->driver,
				 result->port,
				 [THROUGHPUT] = { 0 },
				 result->netdev,
				 result->device,
				 counts_of(sampled, PART_OPTICS),
				 counts_of(sampled, PART_HEALTH) };
	const struct shown_link shown = { link,
					  { &cli->counters, sets, ARRAY_SIZE(sets) },
					  sampled ? sampled->facts : NULL };

	if ((request_has(request, KW_ALL_COUNTERS) || result->beyond.count) &&
	    (result->port.schema || result->driver.schema))
		sum_throughput(&result->driver, &result->port, &sets[THROUGHPUT]);
	for (size_t i = 1; result->beyond.count && i < ARRAY_SIZE(sets); i++)
		skip_unmatched(&sets[i], &result->beyond);
	vec_free(&result->beyond);
	cli_fail_link_all(cli, link, &result->failures);
	if (shown.facts || has_shown_values(&shown.values))
		write_record(&cli->writer, show_fields, &shown);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		values_free(&sets[i]);
}

static void show_device(const void *request, void *output, const struct link *links, size_t count,
			void *results)
{
	struct link_values *result = results;

	for (size_t i = 0; i < count; i++)
		show_link(output, request, &links[i], &result[i]);
}

int cmd_show(struct cli *cli, const struct request *request)
{
	struct show_output output = { cli };
	link_list links;

	write_header(&cli->writer, show_fields, "ifname,port," VALUE_COLUMNS);
	links = cli_links(cli, request);
	if (links.count && cli_option(cli, OPT_DETAILS) && request_has(request, KW_ALL_COUNTERS) &&
	    cli->writer.format != AS_CSV)
		read_facts(request, &output.sample);
	devices_read(&cli->host, &links,
		     &(struct device_work){ wants_everything(request) ? read_device : read_drivers,
					    show_device, request, &output,
					    sizeof(struct link_values) });
	cli_check_counter_names(cli);
	sample_free(&output.sample);
	vec_free(&links);
	return EXIT_SUCCESS;
}
