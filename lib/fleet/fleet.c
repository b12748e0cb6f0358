// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/fleet.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/hostlist.h"

#define PROBLEMS_MAX 10

const char *fleet_text(struct fleet *fleet, const char *text)
{
	const uint32_t number = name_table_add(&fleet->texts, text);

	return fleet->texts.names.at[number];
}

void fleet_add_problem(struct fleet *fleet, const struct stat_error *err)
{
	struct stat_error more;

	error_set(&more, err->cause, "the input has further problems");
	if (fleet->problems.count <= PROBLEMS_MAX)
		vec_push(&fleet->problems, fleet->problems.count < PROBLEMS_MAX ? *err : more);
}

struct fleet_host *fleet_host(struct fleet *fleet, const char *name)
{
	const uint32_t number = name_table_add(&fleet->host_names, name);

	if (number == fleet->hosts.count) {
		struct fleet_host *host = xcalloc(1, sizeof(*host));

		host->name = fleet->host_names.names.at[number];
		host->engine.settings.expected_links = fleet->expected_links;
		host->engine.settings.expected_speed = fleet->expected_speed;
		vec_push(&fleet->hosts, host);
	}
	return fleet->hosts.at[number];
}

void fleet_fail_host(struct fleet *fleet, struct fleet_host *host, const char *why)
{
	if (!host->failure)
		host->failure = fleet_text(fleet, why);
}

/* Adds the name up to its first dot. The result is its number. */
static uint32_t add_short_name(struct name_table *names, const char *name)
{
	char text[HOST_NAME_LENGTH_MAX + 1];

	snprintf(text, sizeof(text), "%.*s", (int)strcspn(name, "."), name);
	return name_table_add(names, text);
}

void fleet_expect_hosts(struct fleet *fleet, const word_list *names)
{
	struct name_table whole = { 0 }, shortened = { 0 };
	size_t whole_count, short_count;

	vec_for_each(host, &fleet->hosts) {
		name_table_add(&whole, (*host)->name);
		add_short_name(&shortened, (*host)->name);
	}
	whole_count = whole.names.count;
	short_count = shortened.names.count;
	vec_for_each(name, names)
		if (name_table_add(&whole, *name) >= whole_count &&
		    name_table_add(&shortened, *name) >= short_count &&
		    add_short_name(&whole, *name) >= whole_count)
			fleet_fail_host(fleet, fleet_host(fleet, *name),
					"it is expected, and the input has nothing of it");
	name_table_free(&whole);
	name_table_free(&shortened);
}

void fleet_cover(struct fleet_host *host, int64_t end_ns, int64_t length_ns)
{
	const bool went_back = end_ns < host->last_ns;

	if (host->last_ns && !host->gap_ns && end_ns - host->last_ns > 3 * length_ns)
		host->gap_ns = host->last_ns;
	host->clock_went_back |= went_back;
	host->first_ns = earlier_time(host->first_ns, end_ns - length_ns);
	host->covered_ns += went_back ? length_ns : MIN(length_ns, end_ns - host->last_ns);
	host->interval_ns = MAX(host->interval_ns, length_ns);
	host->last_ns = end_ns;
}

struct link_qps *fleet_qps(struct fleet *fleet, struct fleet_host *host, const struct link *link)
{
	const struct link_qps qps = { fleet_text(fleet, link->name), link->port };

	vec_for_each(known, &host->qps)
		if ((*known)->device == qps.device && (*known)->port == qps.port)
			return *known;
	if (host->qps.count == FLEET_LINKS_MAX) {
		fleet_fail_host(fleet, host, "it has too many links");
		return NULL;
	}
	vec_push(&host->qps, xmemdup(&qps, sizeof(qps)));
	return *vec_last(&host->qps);
}

void fleet_add_job(struct fleet *fleet, struct link_qps *qps, const char *job)
{
	uint32_t number;

	if (!qps || !job[0])
		return;
	number = name_table_add(&fleet->job_names, job);
	if (!id_list_has(&qps->jobs, number))
		vec_insert(&qps->jobs, id_compare, number);
}

static int address_order(const void *a, const void *b)
{
	return id_compare(&((const struct fleet_peer *)a)->address,
			  &((const struct fleet_peer *)b)->address);
}

static struct fleet_peer *peer_of(struct fleet *fleet, struct link_qps *qps, const char *address)
{
	const struct fleet_peer peer = { name_table_add(&fleet->address_names, address) };
	struct fleet_peer *place = vec_find(&qps->peers, &peer, address_order);

	return place ? place : vec_insert(&qps->peers, address_order, peer);
}

void fleet_add_peer(struct fleet *fleet, struct link_qps *qps, const char *address, double timeouts)
{
	if (qps && address[0])
		peer_of(fleet, qps, address)->timeouts += (float)timeouts;
}

static void mark_failed_qps(struct fleet *fleet, struct fleet_host *host,
			    const struct finding *finding)
{
	vec_for_each(qp, &finding->failed) {
		struct link_qps *qps = fleet_qps(fleet, host, &finding->history->link);

		if (qps && qp->peer.text[0])
			peer_of(fleet, qps, qp->peer.text)->has_failed = true;
	}
}

void fleet_finish(struct fleet *fleet)
{
	vec_for_each(host, &fleet->hosts) {
		if ((*host)->engine.links.count)
			engine_finish(&(*host)->engine);
		vec_for_each(finding, &(*host)->engine.findings)
			mark_failed_qps(fleet, *host, finding);
	}
}

void fleet_free(struct fleet *fleet)
{
	vec_for_each(host, &fleet->hosts) {
		vec_for_each(qps, &(*host)->qps) {
			vec_free(&(*qps)->jobs);
			vec_free(&(*qps)->peers);
			free(*qps);
		}
		vec_free(&(*host)->qps);
		engine_free(&(*host)->engine);
		free(*host);
	}
	vec_free(&fleet->hosts);
	vec_free(&fleet->peer_users);
	name_table_free(&fleet->host_names);
	name_table_free(&fleet->address_names);
	name_table_free(&fleet->job_names);
	vec_free(&fleet->problems);
	vec_free(&fleet->notes);
	name_table_free(&fleet->texts);
}
