// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows the links as they come and go, and runs each part of a tick. */
#include <sys/resource.h>

#include "sampler_parts.h"

/* Listing takes a system call for each device, so fast ticks share one list. */
#define LISTING_NS (200 * NS_PER_MS)
/* Descriptors left for everything but counter files. */
#define RESERVED_FDS 256

void sampled_link_fail(struct sampled_link *link, const struct stat_error *err)
{
	if (err->cause == ENODEV)
		link->gone = true;
	else if (!link->problem.cause)
		link->problem = *err;
}

int64_t sampler_cost_ns(const struct sampler *sampler, uint64_t commands)
{
	return (int64_t)(commands * NS_PER_S / (sampler->budget ? sampler->budget : SAMPLE_BUDGET));
}

static void link_free(struct sampler *sampler, struct sampled_link *link)
{
	vec_for_each(counter, &link->counters)
		sampled_counter_free(counter);
	vec_for_each(process, &link->processes)
		sampled_process_free(process);
	vec_free(&link->counters);
	vec_free(&link->processes);
	vec_free(&link->qps);
	vec_free(&link->oversized);
	vec_free(&link->netdev_counters.index);
	meter_free(&link->driver);
	meter_free(&link->port);
	meter_free(&link->netdev);
	port_files_close(&link->files, &sampler->spare_fds);
	free(link);
}

static void drop_gone(struct sampler *sampler)
{
	size_t kept = 0;

	vec_for_each(link, &sampler->links) {
		(*link)->is_new = false;
		if ((*link)->gone && !sampler->keep_gone)
			link_free(sampler, *link);
		else
			sampler->links.at[kept++] = *link;
	}
	sampler->links.count = kept;
}

static int sampled_link_compare(const void *a, const void *b)
{
	return link_compare(&(*(struct sampled_link *const *)a)->link,
			    &(*(struct sampled_link *const *)b)->link);
}

/* A device that returns has a new index, so it is a new link and starts with no deltas. */
static void follow_links(struct sampler *sampler, const link_list *now)
{
	bool *followed = xcalloc(now->count, sizeof(*followed));

	vec_for_each(link, &sampler->links) {
		const struct link *same = vec_find(now, &(*link)->link, link_compare);

		if (same) {
			(*link)->link = *same; /* it may have been renamed */
			(*link)->gone = false;
			followed[same - now->at] = true;
		} else if (!(*link)->gone) {
			/* A listing can skip a device while another goes. */
			(*link)->gone = link_is_gone(sampler->host, &(*link)->link);
		}
	}
	for (size_t i = 0; i < now->count; i++) {
		if (followed[i])
			continue;
		vec_push(&sampler->links, xcalloc(1, sizeof(struct sampled_link)));
		(*vec_last(&sampler->links))->link = now->at[i];
		(*vec_last(&sampler->links))->is_new = true;
	}
	array_sort(sampler->links.at, sampler->links.count, sizeof(struct sampled_link *),
		   sampled_link_compare);
	free(followed);
}

static int list_links(struct sampler *sampler, error_list *problems)
{
	error_list found = { 0 };
	link_list now = { 0 };
	const int ret = links_select(sampler->host, sampler->selector, &now, &found);

	if (!ret) {
		follow_links(sampler, &now);
		sampler->listed_ns = sampler->time_ns;
	}
	vec_for_each(problem, &found)
		if (problems && (ret || !sampler->ticks))
			vec_push(problems, *problem);
	vec_free(&found);
	vec_free(&now);
	return ret;
}

static void mark_gone(struct sampler *sampler, struct sampled_link *link)
{
	meter_fail(&link->driver);
	meter_fail(&link->port);
	meter_fail(&link->netdev);
	vec_for_each(counter, &link->counters)
		meter_fail(&counter->meter);
	vec_for_each(process, &link->processes)
		meter_fail(&process->meter);
	port_files_close(&link->files, &sampler->spare_fds);
	link->has_state = link->driver_deferred = false;
	link->problem.cause = 0;
}

static void sample_device(struct sampler *sampler, struct sampled_link *const *links, size_t count)
{
	const bool counters = sampler->parts & SAMPLE_COUNTERS;
	int *before = xcalloc(count, sizeof(*before));

	for (size_t i = 0; i < count; i++) {
		before[i] = links[i]->problem.cause;
		links[i]->problem.cause = 0;
		if (counters && !links[i]->gone)
			sample_counters(sampler, links[i]);
	}
	if ((sampler->parts & SAMPLE_UNCOUNTED) && !links[0]->gone)
		sample_qps(sampler, links, count);
	for (size_t i = 0; i < count; i++) {
		struct sampled_link *link = links[i];

		if (counters && !link->gone)
			sample_owners(sampler, link);
		if ((sampler->parts & SAMPLE_PROCESSES) && !link->gone)
			sample_processes(sampler, link);
		if (!link->gone)
			sample_totals(sampler, link);
		if (link->gone)
			mark_gone(sampler, link);
		link->problem_is_new = link->problem.cause && link->problem.cause != before[i];
	}
	free(before);
}

static size_t fds_to_spare(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur <= RESERVED_FDS)
		return 0;
	return (size_t)(limit.rlim_cur - RESERVED_FDS);
}

int sampler_tick(struct sampler *sampler, error_list *problems)
{
	const int64_t now_ns = monotonic_ns();
	int ret = 0;

	if (!sampler->ticks)
		sampler->spare_fds = fds_to_spare();
	sampler->interval_ns = sampler->ticks ? now_ns - sampler->time_ns : 0;
	sampler->time_ns = now_ns;
	sampler->wall_ns = realtime_ns();
	drop_gone(sampler);
	if (!sampler->listed_ns || now_ns - sampler->listed_ns >= LISTING_NS)
		ret = list_links(sampler, problems);
	for (size_t first = 0, end = 0; first < sampler->links.count; first = end) {
		while (end < sampler->links.count &&
		       sampler->links.at[end]->link.dev == sampler->links.at[first]->link.dev)
			end++;
		sample_device(sampler, &sampler->links.at[first], end - first);
	}
	procs_forget(&sampler->host->procs);
	sampler->ticks++;
	return ret;
}

void sampler_finish(struct sampler *sampler)
{
	sampler->forced = true;
	sampler_tick(sampler, NULL);
	vec_for_each(link, &sampler->links) {
		meter_since_start(&(*link)->driver);
		meter_since_start(&(*link)->port);
		meter_since_start(&(*link)->netdev);
		vec_for_each(counter, &(*link)->counters)
			meter_since_start(&counter->meter);
		vec_for_each(process, &(*link)->processes)
			meter_since_start(&process->meter);
	}
}

void sampler_free(struct sampler *sampler)
{
	vec_for_each(link, &sampler->links)
		link_free(sampler, *link);
	vec_free(&sampler->links);
	ethtool_close(&sampler->ethtool);
}
