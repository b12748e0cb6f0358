// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which link owns each address, and which addresses a link's timeouts may be about.
 *
 * A LID is unique only on its fabric, and nothing that a host knows tells fabrics apart for sure.
 * So the links of one device name are taken for one fabric, and a peer on another rail has no
 * owner.
 */
#include <stdio.h>
#include <sys/param.h>

#include "fleet/passes.h"
#include "model/peer.h"

/* Finds the address, or else adds it. `keys` are numbered as the correlation's addresses are. */
static uint32_t address_number(struct correlation *corr, struct name_table *keys, const char *name,
			       const char *device)
{
	char key[sizeof(struct peer) + DEVICE_NAME_SIZE];
	uint32_t number;

	snprintf(key, sizeof(key), "%s %s", name, starts_with(name, PEER_LID_PREFIX) ? device : "");
	number = name_table_add(keys, key);
	if (number == corr->addresses.count)
		vec_push(&corr->addresses, (struct fleet_address){ 0 });
	return number;
}

static void add_own_addresses(struct correlation *corr, struct name_table *keys,
			      struct compared_link *link)
{
	const char *list = value_text(link->history->facts[FACT_ADDRESSES]);

	for (struct peer own; list_next(&list, own.text, sizeof(own.text));) {
		const uint32_t number =
			address_number(corr, keys, own.text, link->history->link.name);
		struct fleet_address *address = &corr->addresses.at[number];

		address->is_ambiguous |= address->link && address->link->host != link->host;
		address->link = link;
		link->host->address_count++;
	}
}

/* QPs that failed, or else counters of single peers, rule the other peers out. */
static void add_peers(struct correlation *corr, struct name_table *keys, struct compared_link *link)
{
	bool has_failed = false;
	float most = 0;

	vec_for_each(peer, &link->qps->peers) {
		most = MAX(most, peer->timeouts);
		has_failed |= peer->has_failed;
	}
	vec_for_each(peer, &link->qps->peers) {
		const char *name = corr->fleet->address_names.names.at[peer->address];
		const uint32_t number = address_number(corr, keys, name, link->qps->device);
		struct fleet_address *address = &corr->addresses.at[number];

		address->name = name;
		address->users += !corr->fleet->peer_users.count;
		if (!link->times_out ||
		    (has_failed ? !peer->has_failed : 4 * peer->timeouts < most))
			continue;
		vec_push(&link->peers, number);
		link->has_unknown_peer |= !address->link || address->is_ambiguous;
	}
}

void find_addresses(struct correlation *corr)
{
	struct name_table keys = { 0 };
	const char *ambiguous = NULL;

	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			add_own_addresses(corr, &keys, link);
	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			add_peers(corr, &keys, link);
	vec_for_each(users, &corr->fleet->peer_users) {
		const uint32_t number = address_number(corr, &keys, users->address, users->device);

		corr->addresses.at[number].users += users->count;
	}
	vec_for_each(address, &corr->addresses)
		ambiguous = address->is_ambiguous && address->name ? address->name : ambiguous;
	if (ambiguous)
		add_note(corr, "judge one cluster at a time",
			 "shared-peer was not judged for addresses that several hosts have, such "
			 "as %.60s",
			 ambiguous);
	name_table_free(&keys);
}

void find_owners(const struct correlation *corr, const char *address, owner_places *owners)
{
	const size_t before = owners->count;

	vec_for_each(host, &corr->hosts) {
		vec_for_each(link, &host->links) {
			const char *list = value_text(link->history->facts[FACT_ADDRESSES]);

			for (struct peer own; list_next(&list, own.text, sizeof(own.text));)
				if (strcmp(own.text, address) == 0)
					vec_push(owners,
						 (struct owner_place){ address, host->host,
								       &link->history->link });
		}
	}
	/* NCCL names a peer by the address of its socket, which is often no RDMA link's. */
	if (owners->count > before)
		return;
	vec_for_each(host, &corr->hosts)
		if (strcmp(host->host->address ? host->host->address : host->host->name, address) ==
		    0)
			vec_push(owners, (struct owner_place){ address, host->host });
}

struct phrase owners_phrase(const owner_places *owners)
{
	struct phrase phrase = { "" };

	vec_for_each(owner, owners)
		if (owner->link)
			phrase_add(&phrase, "%.60s " LINK_FMT, owner->host->name,
				   LINK_ARG(owner->link));
		else
			phrase_add(&phrase, "%.60s", owner->host->name);
	return phrase;
}
