// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/metrics.h"

#include <stdio.h>

#include "kernel/modes.h"
#include "output/moves.h"

#define KEEP_ENDED_NS (300 * NS_PER_S)
/* Firmware can be replaced under a running driver. */
#define DESCRIPTION_NS (60 * NS_PER_S)
/* Longer than the windows that rates are taken over. */
#define GENERATION_NS (3600 * NS_PER_S)

int metrics_init(struct metrics *metrics, struct cli *cli, const struct request *request,
		 struct stat_error *err)
{
	*metrics = (struct metrics){
		.parts = request->parts ? request->parts : PARTS_ALL,
		.max_series = request_has(request, KW_MAX_SERIES) ? request->max_series
								  : METRICS_MAX_SERIES,
		.sampler = sampler_for(cli, request, 0),
	};
	metrics->sampler.keep_ended_ns = KEEP_ENDED_NS;
	if (!cli_option(cli, OPT_JSON))
		return 0;
	error_set(err, EINVAL, "export prints the Prometheus text format, so -json does not apply");
	return error_hint(err, "\"rdma -j statistic show all\" gives the counters as JSON");
}

static unsigned int sampler_parts(unsigned int parts)
{
	return (parts & (PART_STATE | PART_INFO) ? SAMPLE_STATE : 0) |
	       (parts & PART_PORT ? SAMPLE_PORT : 0) | (parts & PART_DRIVER ? SAMPLE_DRIVER : 0) |
	       (parts & PART_NETDEV ? SAMPLE_NETDEV : 0) | (parts & PART_QP ? SAMPLE_COUNTERS : 0) |
	       (parts & PART_PROCESS ? SAMPLE_COUNTERS | SAMPLE_PROCESSES | SAMPLE_UNCOUNTED : 0);
}

static void link_free(struct exported_link *link)
{
	free(link->problem);
	vec_free(&link->statistics);
	vec_free(&link->generations);
}

/* One listing can hold a device that is going and the one that takes its name. */
static bool is_replaced(const struct sampler *sampler, size_t i)
{
	const struct link *link = &sampler->links.at[i]->link;

	while (++i < sampler->links.count) {
		const struct sampled_link *later = sampler->links.at[i];

		if (later->link.port == link->port && !later->gone &&
		    strcmp(later->link.name, link->name) == 0)
			return true;
	}
	return false;
}

/* Both lists are in the order of link_compare(). */
static void follow_links(struct metrics *metrics)
{
	const struct sampler *sampler = &metrics->sampler;
	__typeof__(metrics->links) before = metrics->links;
	size_t old = 0;

	metrics->links.at = xcalloc(sampler->links.count, sizeof(*metrics->links.at));
	metrics->links.room = sampler->links.count;
	metrics->links.count = 0;
	for (size_t i = 0; i < sampler->links.count; i++) {
		const struct sampled_link *sample = sampler->links.at[i];
		struct exported_link *link = &metrics->links.at[metrics->links.count];

		if (sample->gone || is_replaced(sampler, i))
			continue;
		while (old < before.count && link_compare(&before.at[old].link, &sample->link) < 0)
			link_free(&before.at[old++]);
		if (old < before.count && link_compare(&before.at[old].link, &sample->link) == 0)
			*link = before.at[old++];
		link->sample = sample;
		link->link = sample->link;
		metrics->links.count++;
	}
	while (old < before.count)
		link_free(&before.at[old++]);
	vec_free(&before);
}

static void read_settings(struct host *host, struct exported_link *link)
{
	struct stat_error err;

	vec_free(&link->statistics);
	if (statistics_ask(host, &link->link, &link->statistics))
		vec_free(&link->statistics);
	link->has_mode = !mode_read(host, &link->link, &link->mode, &err);
	link->has_lifespan =
		!sysfs_port_number(&link->link, "hw_counters", "lifespan", &link->lifespan_ms);
}

static void read_rest(struct metrics *metrics, struct exported_link *link, unsigned int parts)
{
	const int64_t now_ns = metrics->sampler.time_ns;

	if (parts & (PART_STATE | PART_INFO))
		link_rate_read(&link->link, &link->rate);
	if ((parts & PART_INFO) && now_ns >= link->describe_ns) {
		device_info_read(&link->link, &link->device);
		/* The files are missed if the device has just been renamed. */
		if (link->device.link_layer[0])
			link->describe_ns = now_ns + DESCRIPTION_NS;
	}
	if (parts & PART_MODES)
		read_settings(metrics->sampler.host, link);
}

/* When a counter was first read, and what it read then, stay the same for as long as it lives. */
static struct counter_generation birth_of(const struct sampled_counter *counter)
{
	struct counter_generation birth = { .id = counter->counter.id };

	for (size_t i = 0; i < meter_count(&counter->meter); i++) {
		const struct tally *tally = &counter->meter.at[i];

		if (!birth.first_ns)
			birth.first_ns = tally->first_ns;
		birth.first_reading += tally->total - tally->sum;
	}
	return birth;
}

static void follow_generations(struct exported_link *link, int64_t now_ns)
{
	size_t kept = 0;

	vec_for_each(counter, &link->sample->counters) {
		struct counter_generation now = birth_of(counter);
		struct counter_generation *known =
			vec_find(&link->generations, &now.id, id_compare);

		now.seen_ns = now_ns;
		if (known) {
			now.number = known->number + (known->first_ns != now.first_ns ||
						      known->first_reading != now.first_reading);
			*known = now;
		} else {
			vec_push(&link->generations, now);
			vec_sort(&link->generations, id_compare);
		}
	}
	vec_for_each(generation, &link->generations)
		if (now_ns - generation->seen_ns < GENERATION_NS)
			link->generations.at[kept++] = *generation;
	link->generations.count = kept;
}

static bool lost_a_value(const struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		if (meter->at[i].has_total && !meter->at[i].has_value)
			return true;
	return false;
}

/* A port with no performance agent has the files too, but they say so instead of failing. */
static bool port_failed(const struct sampled_link *sample)
{
	char file[300], text[32];

	if (lost_a_value(&sample->port))
		return true;
	if (!meter_count(&sample->port) || metrics_table_count(METRICS_OF_LINK, &sample->port))
		return false;
	snprintf(file, sizeof(file), "counters/%s", sample->port.schema->name[0].text);
	return sysfs_port_text(&sample->link, file, text, sizeof(text)) != 0;
}

/* The sampler only marks these two kinds of counters unknown; to an exporter that is an error. */
static int find_problem(const struct sampled_link *sample, unsigned int parts,
			struct stat_error *err)
{
	const char *failed = NULL;

	if (sample->problem.cause) {
		*err = sample->problem;
		return -err->cause;
	}
	if ((parts & PART_PORT) && port_failed(sample))
		failed = "standard";
	else if ((parts & PART_NETDEV) && sample->state.netdev[0] && lost_a_value(&sample->netdev))
		failed = "netdev's";
	return failed ? error_set(err, EIO, "cannot read the %s counters of " LINK_FMT, failed,
				  LINK_ARG(&sample->link))
		      : 0;
}

/* A sample of fewer parts cannot tell that a failure is over. */
static void note_problem(struct exported_link *link, unsigned int parts, bool whole,
			 error_list *problems)
{
	struct stat_error err;

	if (find_problem(link->sample, parts, &err)) {
		link->errors++;
		if (!link->problem || strcmp(link->problem->what, err.what) != 0)
			vec_push(problems, err);
		if (!link->problem)
			link->problem = xcalloc(1, sizeof(err));
		*link->problem = err;
	} else if (whole) {
		free(link->problem);
		link->problem = NULL;
	}
}

void metrics_sample(struct metrics *metrics, unsigned int parts, error_list *problems)
{
	struct sampler *sampler = &metrics->sampler;
	const bool failed_before = sampler->ticks && !metrics->listed;

	parts &= metrics->parts;
	sampler->parts = sampler_parts(parts);
	metrics->listed = !sampler_tick(sampler, failed_before ? NULL : problems);
	follow_links(metrics);
	vec_for_each(link, &metrics->links) {
		read_rest(metrics, link, parts);
		if (parts & PART_QP)
			follow_generations(link, sampler->time_ns);
		note_problem(link, parts, parts == metrics->parts, problems);
	}
}

void metrics_free(struct metrics *metrics)
{
	vec_for_each(link, &metrics->links)
		link_free(link);
	vec_free(&metrics->links);
	metrics_table_free(&metrics->table);
	sampler_free(&metrics->sampler);
}
