// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts that describe a link: its state, speed, identity, settings and PCIe links. */
#include "base/clock.h"
#include "kernel/fact_readers.h"
#include "kernel/follow_state.h"
#include "kernel/modes.h"
#include "kernel/pcie.h"
#include "kernel/sysfs.h"
#include "source/link_reader.h"

bool part_is_due(const struct read_context *context, const struct link_reader *reader,
		 size_t bucket)
{
	const int64_t max_age_ns = context->options->max_age_ns;
	const size_t id = bucket == BUCKET_THROUGHPUT ? PART_PORT : bucket;

	return context->forced || budget_allows(&reader->budget, bucket) ||
	       (max_age_ns && monotonic_ns() - reader->history[id].read_ns >= max_age_ns);
}

enum part_state read_failed(const struct read_context *context, const struct link_reader *reader,
			    int ret, const char *action, struct stat_error *err)
{
	link_error(context->host, &reader->link, ret, action, err);
	return PART_FAILED;
}

static int read_facts(const struct read_context *context, const struct link_reader *reader,
		      enum part_id id, struct part *part)
{
	const struct fact_source source = { context->sysfs, &reader->link, &context->traits,
					    &reader->state, &reader->netdevs };

	return facts_read(&source, id, part);
}

static bool ask_state(const struct read_context *context, struct link_reader *reader,
		      struct stat_error *err)
{
	const uint8_t former = reader->state.state;
	const int ret = port_state_ask(context->host, &reader->link, &reader->state);

	budget_spend(&reader->budget, PART_STATE, PORT_QUERY_COMMANDS);
	reader->state_is_fresh = !ret;
	if (ret)
		read_failed(context, reader, ret, "read the state of", err);
	else if (reader->state.state != former)
		reader->changed_ns = monotonic_ns();
	return !ret;
}

enum part_state read_state(const struct read_context *context, struct link_reader *reader,
			   struct part *part, struct stat_error *err)
{
	if (!ask_state(context, reader, err))
		return PART_FAILED;
	part->port_state = reader->state;
	read_facts(context, reader, PART_STATE, part);
	return PART_READ;
}

bool find_netdevs(const struct read_context *context, struct link_reader *reader,
		  struct stat_error *err)
{
	if (!reader->state_is_fresh && !ask_state(context, reader, err))
		return false;
	if (!reader->netdevs_are_fresh)
		netdevs_find(context->sysfs, &reader->link, &context->traits, &reader->state,
			     &reader->netdevs);
	reader->netdevs_are_fresh = true;
	return true;
}

enum part_state read_speed(const struct read_context *context, struct link_reader *reader,
			   struct part *part, struct stat_error *err)
{
	if (!find_netdevs(context, reader, err))
		return PART_FAILED;
	read_facts(context, reader, PART_SPEED, part);
	if (part_fact(part, FACT_MTU).number != reader->mtu)
		reader->changed_ns = part->began_ns;
	reader->mtu = part_fact(part, FACT_MTU).number;
	budget_spend(&reader->budget, PART_SPEED, PORT_QUERY_COMMANDS * (1 + part->members.count));
	return PART_READ;
}

enum part_state read_identity(const struct read_context *context, struct link_reader *reader,
			      struct part *part, struct stat_error *err)
{
	const int ret = read_facts(context, reader, PART_IDENTITY, part);

	return ret ? read_failed(context, reader, ret, "read the sysfs folder of", err) : PART_READ;
}

enum part_state read_pcie(const struct read_context *context, struct link_reader *reader,
			  struct part *part, struct stat_error *err)
{
	const int ret = pcie_read(context->sysfs, &part->hops, &part->values);

	if (ret)
		return read_failed(context, reader, ret, "read the PCIe links of", err);
	return part->hops.count || part->values.schema ? PART_READ : PART_UNSUPPORTED;
}

/* Only trying would prove it. Of the known drivers few can; a new one might. */
static bool can_bind(const statistic_list *statistics)
{
	const enum counter_family family = statistics_family(statistics);

	return family == FAMILY_MLX5 || family == FAMILY_IONIC || family == FAMILY_UNKNOWN;
}

enum part_state read_settings(const struct read_context *context, struct link_reader *reader,
			      struct part *part, struct stat_error *err)
{
	struct settings *settings = &part->settings;
	struct host *host = context->host;
	const int ret = mode_read(host, &reader->link, &settings->mode, err);

	/* Those two say that the kernel or the driver has no modes. */
	if (ret && ret != -EINVAL && ret != -EOPNOTSUPP)
		return PART_FAILED;
	settings->has_mode = !ret;
	settings->is_followed = link_is_followed(&reader->link);
	settings->has_lifespan =
		!sysfs_port_number(context->sysfs, reader->link.port, "hw_counters", "lifespan",
				   &settings->lifespan_ms);
	settings->can_bind =
		!statistics_names(host, &reader->link, context->sysfs, &settings->statistics) &&
		can_bind(&settings->statistics);
	return PART_READ;
}
