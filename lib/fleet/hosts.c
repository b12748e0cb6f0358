// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists a fleet's hosts and links, with what their engines have found. */
#include <bsd/string.h>
#include <sys/param.h>

#include "base/hostlist.h"
#include "fleet/correlation.h"
#include "model/workload.h"

/* A host is idle below this part of the traffic of the fleet's busiest link. */
#define IDLE_HOST_SHARE 0.001

static int host_order(const void *a, const void *b)
{
	const struct compared_host *left = a, *right = b;

	return host_name_compare(left->host->name, right->host->name);
}

struct compared_host *compared_host(const struct correlation *corr, const struct fleet_host *host)
{
	return vec_find(&corr->hosts, &(struct compared_host){ .host = host }, host_order);
}

struct compared_link *compared_link(const struct compared_host *host, const struct history *history)
{
	vec_for_each(link, &host->links)
		if (link->history == history)
			return link;
	return NULL;
}

static bool is_the_job(const struct correlation *corr, uint32_t job)
{
	struct workload workload = { 0 };

	strlcpy(workload.job, corr->fleet->job_names.names.at[job], sizeof(workload.job));
	return workload_is_job(&workload, corr->verdict.job);
}

void list_hosts(struct correlation *corr)
{
	vec_for_each(host, &corr->fleet->hosts)
		vec_push(&corr->hosts,
			 (struct compared_host){ *host, .is_in_scope = !corr->verdict.job });
	vec_sort(&corr->hosts, host_order);
	vec_for_each(host, &corr->hosts) {
		vec_for_each(qps, &host->host->qps)
			vec_for_each(job, &(*qps)->jobs)
				vec_push(&host->jobs, *job);
		vec_unique(&host->jobs, id_compare);
		vec_for_each(job, &host->jobs)
			host->is_in_scope = host->is_in_scope || is_the_job(corr, *job);
	}
}

static void add_findings(struct compared_link *link)
{
	const struct counter_history *timeouts = link->loudest[MEANS_TIMEOUT];
	uint64_t most_timeouts = 0;

	vec_for_each(finding, &link->host->host->engine.findings) {
		const enum rule_id id = finding->rule->id;

		if (finding->history != link->history)
			continue;
		link->is_unread |= finding->level == HEALTH_UNKNOWN;
		link->has_moved |= id == RULE_MOVED || id == RULE_DOWN_SINCE_MOVE;
		if (!is_fault(finding) || !finding_is_growth(finding))
			continue;
		link->objected |= SIGNAL_MASK(finding->info->signal);
		link->of_setting |= finding->setting ? finding->setting->explains : 0;
		if (timeouts && finding->info->signal == MEANS_TIMEOUT &&
		    finding->amount > most_timeouts) {
			most_timeouts = finding->amount;
			link->onset_ns = MAX(finding->from_ns, timeouts->surge_ns);
		}
	}
}

static void add_link(struct compared_host *host, const struct history *history)
{
	static const struct link_qps none;
	struct compared_link link = { history, host, .qps = &none };

	for (enum counter_signal signal = MEANS_NOTHING + 1; signal < MEANS_COUNT; signal++)
		link.loudest[signal] = history_signal(history, signal);
	if (history->bytes_ns)
		link.traffic = (double)MAX(history->rx_bytes, history->tx_bytes) /
			       ns_to_seconds(history->bytes_ns);
	vec_for_each(qps, &host->host->qps)
		if ((*qps)->port == history->link.port &&
		    strcmp((*qps)->device, history->link.name) == 0)
			link.qps = *qps;
	add_findings(&link);
	vec_push(&host->links, link);
}

static bool is_vf(const struct compared_link *link)
{
	return value_is_set(link->history->facts[FACT_IS_VF]);
}

static int link_order(const void *a, const void *b)
{
	return is_vf(a) != is_vf(b) ? COMPARE(is_vf(a), is_vf(b)) : rail_compare(a, b);
}

/* VFs come and go with containers, so they are rails only on a host that has nothing else. */
static void find_rail_count(struct compared_host *host)
{
	size_t most = 0;

	vec_sort(&host->links, link_order);
	vec_for_each(link, &host->links)
		host->rail_count += is_vf(link) == is_vf(host->links.at);
	for (size_t i = 0; i < host->rail_count && 2 * most <= host->rail_count; i++) {
		const char *board = value_text(host->links.at[i].history->facts[FACT_BOARD]);
		size_t count = 0;

		for (size_t j = i; j < host->rail_count; j++)
			count += !strcmp(board,
					 value_text(host->links.at[j].history->facts[FACT_BOARD]));
		host->board = count > most ? board : host->board;
		most = MAX(most, count);
	}
}

static double traffic_of(const struct compared_host *host)
{
	double traffic = 0;

	vec_for_each(link, &host->links)
		traffic = MAX(traffic, link->traffic);
	return traffic;
}

void list_links(struct correlation *corr)
{
	double busiest = 0;

	vec_for_each(host, &corr->hosts) {
		vec_for_each(history, &host->host->engine.links)
			if (!host->is_stale && !facts_say_auxiliary((*history)->facts))
				add_link(host, *history);
		find_rail_count(host);
		busiest = MAX(busiest, traffic_of(host));
		corr->has_carried |= vec_any(link, &host->links, link->history->has_carried);
	}
	vec_for_each(host, &corr->hosts)
		host->is_idle = !host->jobs.count && traffic_of(host) < busiest * IDLE_HOST_SHARE;
}
