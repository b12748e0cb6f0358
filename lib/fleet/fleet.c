// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/fleet.h"

#define PROBLEMS_MAX 10

const char *fleet_text(struct fleet *fleet, const char *text)
{
	const uint32_t number = name_table_add(&fleet->texts, text ? text : "");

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
	const struct fleet_host host = { .name = fleet->host_names.names.at[number] };

	if (number == fleet->hosts.count)
		vec_push(&fleet->hosts, xmemdup(&host, sizeof(host)));
	return fleet->hosts.at[number];
}

void fleet_fail_host(struct fleet *fleet, struct fleet_host *host, const char *why)
{
	if (!host->failure)
		host->failure = fleet_text(fleet, why);
}

struct fleet_link *fleet_link(struct fleet *fleet, struct fleet_host *host, const char *netns,
			      const char *ifname, uint32_t port)
{
	struct fleet_link *link;

	netns = fleet_text(fleet, netns);
	ifname = fleet_text(fleet, ifname);
	vec_for_each(known, &host->links)
		if ((*known)->ifname == ifname && (*known)->port == port &&
		    (*known)->netns == netns)
			return *known;
	if (host->links.count == FLEET_LINKS_MAX) {
		fleet_fail_host(fleet, host, "it has too many links");
		return NULL;
	}
	link = xcalloc(1, sizeof(*link));
	link->ifname = ifname;
	link->netns = netns;
	link->port = port;
	link->board = link->firmware = link->link_layer = fleet_text(fleet, "");
	vec_push(&host->links, link);
	return link;
}

static void add_id(id_list *ids, uint32_t id)
{
	if (id_list_has(ids, id))
		return;
	vec_push(ids, id);
	vec_sort(ids, id_compare);
}

void fleet_add_job(struct fleet *fleet, struct fleet_link *link, const char *job)
{
	if (job[0])
		add_id(&link->jobs, name_table_add(&fleet->job_names, job));
}

struct fleet_address *fleet_address(struct fleet *fleet, const char *address)
{
	const uint32_t number = name_table_add(&fleet->address_names, address);

	if (number == fleet->addresses.count)
		vec_push(&fleet->addresses, (struct fleet_address){ 0 });
	return &fleet->addresses.at[number];
}

void fleet_add_own_address(struct fleet *fleet, struct fleet_host *host,
			   const struct fleet_link *link, const char *address)
{
	struct fleet_address *own;

	if (!address[0])
		return;
	own = fleet_address(fleet, address);
	own->is_ambiguous |= own->host && own->host != host;
	own->host = host;
	own->link = link;
	add_id(&host->addresses, (uint32_t)(own - fleet->addresses.at));
}

/* Where the peer is among the link's, or where it belongs. */
static size_t place_of_peer(const struct fleet_link *link, uint32_t address)
{
	size_t low = 0, high = link->peers.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (link->peers.at[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct fleet_peer *fleet_find_peer(const struct fleet_link *link, uint32_t address)
{
	const size_t place = place_of_peer(link, address);

	return place < link->peers.count && link->peers.at[place].address == address
		       ? &link->peers.at[place]
		       : NULL;
}

void fleet_add_peer(struct fleet *fleet, struct fleet_link *link, const char *address,
		    double timeouts)
{
	struct fleet_address *known;
	struct fleet_peer peer = { 0 };
	size_t place;

	if (!address[0])
		return;
	known = fleet_address(fleet, address);
	peer.address = (uint32_t)(known - fleet->addresses.at);
	place = place_of_peer(link, peer.address);
	if (place == link->peers.count || link->peers.at[place].address != peer.address) {
		known->users++;
		vec_push(&link->peers, peer);
		memmove(link->peers.at + place + 1, link->peers.at + place,
			(link->peers.count - 1 - place) * sizeof(peer));
		link->peers.at[place] = peer;
	}
	link->peers.at[place].timeouts += (float)timeouts;
}

void fleet_forget_hosts(struct fleet *fleet)
{
	vec_for_each(host, &fleet->hosts) {
		vec_for_each(link, &(*host)->links) {
			vec_free(&(*link)->jobs);
			vec_free(&(*link)->peers);
			vec_free(&(*link)->growth);
			free(*link);
		}
		vec_free(&(*host)->links);
		vec_free(&(*host)->addresses);
		free(*host);
	}
	vec_free(&fleet->hosts);
	vec_free(&fleet->addresses);
	name_table_free(&fleet->host_names);
	name_table_free(&fleet->address_names);
	name_table_free(&fleet->job_names);
}

void fleet_free(struct fleet *fleet)
{
	fleet_forget_hosts(fleet);
	vec_free(&fleet->problems);
	vec_free(&fleet->notes);
	vec_free(&fleet->counter_signals);
	name_table_free(&fleet->texts);
	name_table_free(&fleet->counter_names);
}
