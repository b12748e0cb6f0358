// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which link owns each address, and which addresses a link's timeouts may be about.
 *
 * A LID is unique only on its fabric, and nothing that a host knows tells fabrics apart for sure.
 * If no LID has two owners, there is taken to be one fabric. Otherwise the links of one device name
 * are taken for one, so a peer on another rail has no owner, and is named by its LID.
 */
#include <stdio.h>
#include <sys/param.h>

#include "fleet/correlation.h"
#include "model/peer.h"

struct address_book {
	struct correlation *corr;
	struct name_table keys; /* numbered as the correlation's addresses are */
	bool lids_by_device;
	bool lids_clash; /* a LID has two owners, also if it is kept by device */
};

static uint32_t address_number(struct address_book *book, const char *name, const char *device)
{
	char key[sizeof(struct peer) + DEVICE_NAME_SIZE];
	uint32_t number;

	if (book->lids_by_device && starts_with(name, PEER_LID_PREFIX)) {
		snprintf(key, sizeof(key), "%s %s", name, device);
		name = key;
	}
	number = name_table_add(&book->keys, name);
	if (number == book->corr->addresses.count)
		vec_push(&book->corr->addresses, (struct fleet_address){ 0 });
	return number;
}

static void add_own_addresses(struct address_book *book, struct compared_link *link)
{
	const char *list = value_text(link->history->facts[FACT_ADDRESSES]);
	char *copy = xstrndup(list, strlen(list));

	for (char *rest = copy, *name; (name = strsep(&rest, ",")) && name[0];) {
		const uint32_t number = address_number(book, name, link->history->link.name);
		struct fleet_address *address = &book->corr->addresses.at[number];

		book->lids_clash |= address->link && starts_with(name, PEER_LID_PREFIX);
		address->is_ambiguous |= address->link && address->link->host != link->host;
		address->link = link;
		link->host->address_count++;
	}
	free(copy);
}

static void find_owners(struct address_book *book)
{
	book->lids_clash = false;
	book->corr->addresses.count = 0;
	name_table_free(&book->keys);
	vec_for_each(host, &book->corr->hosts) {
		host->address_count = 0;
		vec_for_each(link, &host->links)
			add_own_addresses(book, link);
	}
}

/* QPs that failed, or else counters of single peers, rule the other peers out. */
static void add_peers(struct address_book *book, struct compared_link *link)
{
	struct correlation *corr = book->corr;
	bool has_failed = false;
	float most = 0;

	vec_for_each(peer, &link->qps->peers) {
		most = MAX(most, peer->timeouts);
		has_failed |= peer->failed_lqpn != 0;
	}
	vec_for_each(peer, &link->qps->peers) {
		const char *name = corr->fleet->address_names.names.at[peer->address];
		const uint32_t number = address_number(book, name, link->qps->device);
		struct fleet_address *address = &corr->addresses.at[number];

		address->name = name;
		address->users += !corr->fleet->peer_users.count;
		if (!link->times_out ||
		    (has_failed ? !peer->failed_lqpn : 4 * peer->timeouts < most))
			continue;
		vec_push(&link->peers,
			 (struct fleet_peer){ number, peer->timeouts, peer->failed_lqpn });
		link->has_unknown_peer |= !address->link || address->is_ambiguous;
	}
}

void find_addresses(struct correlation *corr)
{
	struct address_book book = { corr };

	find_owners(&book);
	if (book.lids_clash) {
		book.lids_by_device = true;
		find_owners(&book);
	}
	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			add_peers(&book, link);
	vec_for_each(users, &corr->fleet->peer_users) {
		const uint32_t number = address_number(&book, users->address, users->device);

		corr->addresses.at[number].users += users->count;
	}
	if (book.lids_clash && corr->fleet->address_names.names.count)
		add_note(corr, "judge one cluster at a time",
			 "shared-peer was not judged for LIDs that several hosts have on one rail");
	name_table_free(&book.keys);
}
