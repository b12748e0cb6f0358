// SPDX-License-Identifier: GPL-2.0-or-later
/* A link's own counters, state and speed. */
#include "kernel/modes.h"
#include "kernel/ports.h"
#include "sampler_parts.h"

/* What mlx5 spends on a port's statistics before it turns to the QP counters. */
#define PORT_COMMANDS 3
/* Counting the QP counters costs a command for each, so it may add a twentieth to the reads. */
#define RECOUNT_RATIO 20

static void count_bound_counters(struct sampler *sampler, struct sampled_link *link)
{
	counter_list counters = { 0 };
	struct stat_error err;
	struct qp_mode mode;

	if ((sampler->parts & SAMPLE_COUNTERS) &&
	    !(sampler->filter && sampler->filter->cntn.count)) {
		link->bound_counters = link->counters.count + link->oversized.count;
	} else if (mode_peek(sampler->host, &link->link, &mode) ||
		   mode.mode == RDMA_COUNTER_MODE_NONE) {
		link->bound_counters = 0;
	} else if (link->spent_since_count >= link->bound_counters * RECOUNT_RATIO) {
		counters_read(sampler->host, &link->link, &counters, &err);
		link->bound_counters = counters.count;
		link->spent_since_count = 0;
		counters_free(&counters);
	}
}

static size_t names_read(const struct values *values)
{
	size_t count = 0;

	for (size_t i = 0; i < values_count(values); i++)
		count += values_state(values, i) != VALUE_SKIPPED;
	return count;
}

static bool driver_is_due(const struct sampler *sampler, const struct sampled_link *link)
{
	return sampler->forced || monotonic_ns() >= link->driver_due_ns ||
	       (sampler->max_age_ns &&
		sampler->time_ns - link->driver.read_ns >= sampler->max_age_ns);
}

static void sample_driver(struct sampler *sampler, struct sampled_link *link)
{
	struct port_reading reading;
	struct stat_error err;
	uint64_t commands = 0;
	int64_t now_ns;

	link->driver_deferred = !driver_is_due(sampler, link);
	if (link->driver_deferred) {
		meter_idle(&link->driver);
		return;
	}
	now_ns = monotonic_ns();
	port_read_some(sampler->host, &link->link, sampler->globs, &reading);
	if (reading.error) {
		meter_fail(&link->driver);
		link->no_statistics =
			port_error(sampler->host, &link->link, reading.error, &err) == -EOPNOTSUPP;
		if (!link->no_statistics)
			sampled_link_fail(link, &err);
		return;
	}
	meter_update(&link->driver, &reading.values, 0, now_ns);
	if (names_read(&reading.values)) {
		count_bound_counters(sampler, link);
		commands = PORT_COMMANDS + names_read(&reading.values) * link->bound_counters;
	}
	link->spent_since_count += commands;
	link->driver_due_ns =
		now_ns + sampler_cost_ns(sampler, commands + commands / RECOUNT_RATIO);
	values_free(&reading.values);
}

static void take_reading(struct meter *meter, struct values *values, int64_t now_ns)
{
	if (values->schema)
		meter_update(meter, values, 0, now_ns);
	else
		meter_fail(meter);
	values_free(values);
}

static void sample_state(struct sampler *sampler, struct sampled_link *link)
{
	const int ret = port_state_ask(sampler->host, &link->link, &link->state);
	struct stat_error err;

	link->has_state = !ret;
	if (ret && link_error(sampler->host, &link->link, ret, "read the state of", &err))
		sampled_link_fail(link, &err);
}

void sample_totals(struct sampler *sampler, struct sampled_link *link)
{
	struct values values = { 0 };
	int64_t now_ns;
	char rate[64];

	if (sampler->parts & (SAMPLE_STATE | SAMPLE_NETDEV))
		sample_state(sampler, link);
	if (sampler->parts & SAMPLE_SPEED)
		link->speed = sysfs_port_text(&link->link, "rate", rate, sizeof(rate))
				      ? 0
				      : sysfs_parse_rate(rate);
	if ((sampler->parts & SAMPLE_DRIVER) && !link->no_statistics)
		sample_driver(sampler, link);
	if (sampler->parts & SAMPLE_PORT) {
		now_ns = monotonic_ns();
		port_files_read(sampler->host, &link->link, &link->files, sampler->globs,
				&sampler->spare_fds, &values);
		take_reading(&link->port, &values, now_ns);
	}
	if (sampler->parts & SAMPLE_NETDEV) {
		now_ns = monotonic_ns();
		if (link->has_state && link->state.netdev[0])
			ethtool_read(sampler->host, &sampler->ethtool, link->state.netdev,
				     &link->netdev_counters, sampler->globs, &values);
		take_reading(&link->netdev, &values, now_ns);
	}
}
