// SPDX-License-Identifier: GPL-2.0-or-later
/* How a suspect comes by its victims. */
#include "fleet/suspects.h"

/* Timeouts follow their cause within this time, if the retries and the clocks are allowed for. */
#define FOLLOWS_NS (240 * NS_PER_S)

static bool share_a_job(const id_list *a, const id_list *b)
{
	return !a->count || !b->count || vec_any(job, a, id_list_has(b, *job));
}

enum tie {
	TIE_NONE,
	TIE_POSSIBLE,
	TIE_CONFIRMED,
};

/* What a link's QPs and jobs say of whether it talks to the suspect. */
static enum tie tie_of(const struct correlation *corr, const struct compared_link *link,
		       const struct fleet_suspect *suspect, const struct compared_host *host)
{
	vec_for_each(peer, &link->peers) {
		const struct fleet_address *address = &corr->addresses.at[*peer];

		if (address == suspect->address ||
		    (address->link && address->link->host == host && !address->is_ambiguous))
			return TIE_CONFIRMED;
	}
	if (!host)
		return suspect->peer ? TIE_NONE : TIE_POSSIBLE;
	if (!link->peers.count)
		return share_a_job(&host->jobs, &link->host->jobs) ? TIE_POSSIBLE : TIE_NONE;
	/* A link that is down has no addresses to tell. */
	return link->has_unknown_peer && (host->address_count < host->rail_count ||
					  !host->address_count || suspect->tier == TIER_HARD_FAULT)
		       ? TIE_POSSIBLE
		       : TIE_NONE;
}

static bool is_enough(enum tie tie, enum relation relation, const struct compared_link *link)
{
	if (tie != TIE_POSSIBLE)
		return tie == TIE_CONFIRMED;
	if (relation == RELATED_LOUDLY)
		return (!link->peers.count || link->has_unknown_peer) &&
		       times_out_beyond_doubt(link);
	return relation != RELATED_SURELY;
}

/* Timeouts that were there from the start say nothing, since they may be the usual few. */
static bool is_timely(const struct correlation *corr, const struct compared_link *link,
		      const struct fleet_suspect *suspect, bool is_old)
{
	const int64_t step_ns = corr->fleet->step_ns, within_ns = FOLLOWS_NS + step_ns;

	if (!link->times_out ||
	    link->onset_ns - link->host->host->first_ns < LEVEL_WINDOW_NS + step_ns)
		return true;
	if (!suspect->time_ns)
		return !is_old;
	return link->onset_ns >= suspect->time_ns - within_ns &&
	       (!suspect->has_recovered || link->onset_ns <= suspect->time_ns + within_ns);
}

static bool is_on_rail(const struct compared_link *link, const struct fleet_suspect *suspect)
{
	if (link->rail && suspect->rail && link->rail->kind == suspect->rail->kind)
		return link->rail == suspect->rail;
	return !suspect->link || link_same_name(&link->history->link, suspect->link);
}

/* The caller frees the list, in which a host's links are next to each other. */
static compared_links find_victims(const struct correlation *corr,
				   const struct fleet_suspect *suspect, uint64_t symptoms,
				   enum relation relation, bool *is_confirmed)
{
	const struct compared_host *host =
		suspect->host ? compared_host(corr, suspect->host) : NULL;
	const bool is_switch = !suspect->host && !suspect->peer;
	/* It has been so since before the range, and cannot be why something began later. */
	const bool is_old = suspect->tier == TIER_HARD_FAULT || relation == RELATED_LOUDLY ||
			    (host && host->has_stopped);
	bool reaches = relation != RELATED_BY_RAIL && relation != RELATED_LOUDLY;
	compared_links found = { 0 };

	vec_for_each(each, &corr->symptomatic) {
		struct compared_link *link = *each;
		enum tie tie = TIE_POSSIBLE;

		if (!(link->symptoms & symptoms) || link->host == host ||
		    (is_switch && !is_on_rail(link, suspect)))
			continue;
		if (relation != RELATED_ANYHOW)
			tie = tie_of(corr, link, suspect, host);
		if (!is_enough(tie, relation, link) || !is_timely(corr, link, suspect, is_old))
			continue;
		*is_confirmed |= tie == TIE_CONFIRMED;
		reaches |= tie == TIE_CONFIRMED || is_on_rail(link, suspect);
		vec_push(&found, link);
	}
	if (!reaches)
		found.count = 0;
	return found;
}

size_t count_victims(const struct correlation *corr, const struct fleet_suspect *suspect,
		     uint64_t symptoms, enum relation relation)
{
	bool is_confirmed = false;
	compared_links found = find_victims(corr, suspect, symptoms, relation, &is_confirmed);
	size_t hosts = 0;

	vec_for_each(link, &found)
		hosts += link == found.at || link[-1]->host != (*link)->host;
	vec_free(&found);
	return hosts;
}

void add_victim(struct fleet_suspect *suspect, const struct compared_link *link, uint64_t symptoms)
{
	const struct counter_history *symptom = worst_symptom(link, symptoms);
	struct compared_host *host = link->host;

	suspect->explained += host->is_in_scope;
	if (host->victim_of &&
	    (host->victim_of != suspect || !symptom_is_worse(symptom, host->victim.symptom)))
		return;
	host->victim_of = suspect;
	host->victim =
		(struct fleet_victim){ host->host, &link->history->link, symptom, HEALTH_WARNING };
}

void explain(struct correlation *corr, struct fleet_suspect *suspect, uint64_t symptoms,
	     uint64_t also, enum relation relation)
{
	compared_links found =
		find_victims(corr, suspect, symptoms, relation, &suspect->is_confirmed);

	vec_for_each(link, &found) {
		add_victim(suspect, *link, symptoms);
		(*link)->symptoms &= ~(symptoms | also);
	}
	vec_free(&found);
	if (suspect->host)
		vec_for_each(own, &compared_host(corr, suspect->host)->links)
			if (!suspect->link || own->suspect || own->oddity == suspect)
				own->symptoms &= ~(symptoms | also);
}
