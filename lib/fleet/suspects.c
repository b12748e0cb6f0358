// SPDX-License-Identifier: GPL-2.0-or-later
/* How the rules accuse a host or a switch, and how a suspect comes by its victims. */
#include <stdarg.h>
#include <stdio.h>

#include "fleet/correlation.h"

/* Timeouts follow their cause within this time, if the retries and the clocks are allowed for. */
#define FOLLOWS_NS (180 * NS_PER_S)
/* By chance, a rail may be bad on this many times as many hosts as the others are. */
#define RAIL_FACTOR 3

struct phrase fleet_level_phrase(const struct fleet_link *link, enum fleet_signal signal)
{
	const struct fleet_level *level = &link->level[signal];
	const double value =
		signal_is_pause_time(signal) ? pause_percent(level->value) : level->value;
	struct phrase phrase = { "" };

	phrase_add(&phrase, "%.60s %.*f%s", level->counter ? level->counter : "",
		   value >= 10 ? 0 : 1, value,
		   signal_is_pause_time(signal) ? "% of the time" : "/s");
	return phrase;
}

void add_note(struct correlation *corr, const char *hint, const char *format, ...)
{
	struct stat_error note = { ENODATA };
	va_list args;

	va_start(args, format);
	vsnprintf(note.what, sizeof(note.what), format, args);
	va_end(args);
	error_hint(&note, "%s", hint);
	vec_push(&corr->verdict.notes, note);
}

/* The job that was asked for if the host has it, or else the last that the link or the host got. */
static const char *job_of(const struct correlation *corr, const struct compared_host *host,
			  const struct compared_link *link)
{
	const id_list *jobs = link && link->link->jobs.count ? &link->link->jobs : &host->jobs;

	if (corr->job && host->is_in_scope)
		return corr->job;
	return jobs->count ? corr->fleet->job_names.names.at[*vec_last(jobs)] : NULL;
}

struct fleet_suspect *accuse(struct correlation *corr, struct compared_host *host,
			     struct compared_link *link, enum health health, const char *format,
			     ...)
{
	struct fleet_suspect *suspect;
	va_list args;

	if (host && host->suspect && strcmp(host->suspect->rule, corr->rule->name) == 0) {
		host->suspect->more_links += link && !link->is_accused;
		if (link)
			link->is_accused = true;
		return NULL;
	}
	suspect = xcalloc(1, sizeof(*suspect));
	*suspect = (struct fleet_suspect){ corr->rule->name, health, .by = corr->rule,
					   .serial = corr->verdict.suspects.count,
					   .tier = TIER_ALONE };
	va_start(args, format);
	vsnprintf(suspect->problem.text, sizeof(suspect->problem.text), format, args);
	va_end(args);
	if (link) {
		suspect->link = link->link;
		suspect->rail = link->rail;
		link->is_accused = true;
	}
	if (host) {
		suspect->host = host->host;
		suspect->job = job_of(corr, host, link);
		host->suspect = suspect;
	}
	vec_push(&corr->verdict.suspects, suspect);
	return suspect;
}

static bool share_a_job(const id_list *a, const id_list *b)
{
	vec_for_each(job, a)
		if (id_list_has(b, *job))
			return true;
	return !a->count || !b->count;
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
	vec_for_each(peer, &link->link->peers)
		if (suspect->peer == corr->fleet->address_names.names.at[peer->address] &&
		    may_time_out_on(link, peer))
			return TIE_CONFIRMED;
	if (!host)
		return suspect->peer ? TIE_NONE : TIE_POSSIBLE;
	if (!link->link->peers.count || !link->times_out)
		return share_a_job(&host->jobs, &link->host->jobs) ? TIE_POSSIBLE : TIE_NONE;
	vec_for_each(address, &host->host->addresses) {
		const struct fleet_peer *peer = fleet_find_peer(link->link, *address);

		if (peer && may_time_out_on(link, peer))
			return TIE_CONFIRMED;
	}
	/* A link that is down has no addresses to tell. */
	return link->has_unknown_peer && (host->host->addresses.count < host->rail_count ||
					  !host->host->addresses.count ||
					  (suspect->link && !suspect->link->is_active))
		       ? TIE_POSSIBLE
		       : TIE_NONE;
}

static bool is_enough(enum tie tie, enum relation relation, const struct compared_link *link)
{
	if (tie != TIE_POSSIBLE)
		return tie == TIE_CONFIRMED;
	if (relation == RELATED_LOUDLY)
		return (!link->link->peers.count || link->has_unknown_peer) &&
		       link->link->level[SIGNAL_TIMEOUTS].value >= TIMEOUTS_BEYOND_DOUBT;
	return relation != RELATED_SURELY;
}

/* Timeouts that were there from the start say nothing, since they may be the usual few. */
static bool is_timely(const struct correlation *corr, const struct compared_link *link,
		      const struct fleet_suspect *suspect, bool is_old)
{
	const int64_t onset_ns = link->link->level[SIGNAL_TIMEOUTS].first_ns;
	const int64_t within_ns = FOLLOWS_NS + link->link->stretch_ns;

	if (!link->times_out ||
	    onset_ns - link->host->host->first_ns <= link->link->stretch_ns + corr->fleet->step_ns)
		return true;
	if (!suspect->time_ns)
		return !is_old;
	return onset_ns >= suspect->time_ns - within_ns &&
	       (!suspect->has_recovered || onset_ns <= suspect->time_ns + within_ns);
}

static bool is_on_rail(const struct compared_link *link, const struct fleet_suspect *suspect)
{
	if (link->rail && suspect->rail && link->rail->kind == suspect->rail->kind)
		return link->rail == suspect->rail;
	return !suspect->link || (link->link->ifname == suspect->link->ifname &&
				  link->link->port == suspect->link->port);
}

/* The caller frees the list, in which a host's links are next to each other. */
static compared_links find_victims(const struct correlation *corr,
				   const struct fleet_suspect *suspect, unsigned int symptoms,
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
		     unsigned int symptoms, enum relation relation)
{
	bool is_confirmed = false;
	compared_links found = find_victims(corr, suspect, symptoms, relation, &is_confirmed);
	size_t hosts = 0;

	vec_for_each(link, &found)
		hosts += link == found.at || link[-1]->host != (*link)->host;
	vec_free(&found);
	return hosts;
}

/* A host is the victim of the first suspect that explains something of it. */
static void add_victim(struct fleet_suspect *suspect, const struct compared_link *link,
		       unsigned int symptoms)
{
	struct fleet_victim *victim = &link->host->victim;
	enum fleet_signal symptom = SIGNAL_FIRST_SYMPTOM;

	while (symptom < SIGNAL_COUNT && !(link->symptoms & symptoms & SIGNAL_BIT(symptom)))
		symptom++;
	suspect->explained += link->host->is_in_scope;
	if (link->host->victim_of &&
	    (link->host->victim_of != suspect || symptom > victim->symptom ||
	     symptom == SIGNAL_COUNT ||
	     (symptom == victim->symptom &&
	      link->link->level[symptom].value <= victim->link->level[symptom].value)))
		return;
	link->host->victim_of = suspect;
	*victim = (struct fleet_victim){ link->host->host, link->link, symptom };
}

void explain(struct correlation *corr, struct fleet_suspect *suspect, unsigned int symptoms,
	     unsigned int also, enum relation relation)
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
			if (!suspect->link || own->is_accused)
				own->symptoms &= ~(symptoms | also);
}

int64_t first_fall(const struct fleet_link *link)
{
	return earlier_time(link->level[SIGNAL_LINK_DOWNS].first_ns, link->drops.first_ns);
}

static void accuse_switch(struct correlation *corr, const struct rail *rail,
			  const compared_links *bad, enum health health, const char *what,
			  unsigned int symptoms)
{
	static const char cause[] =
		"One rail is bad on many hosts, so what they share is more likely at fault than "
		"each of them: a switch, its uplinks or its settings.";
	struct fleet_suspect *suspect =
		accuse(corr, NULL, NULL, health, "this rail %s on %zu of %zu hosts", what,
		       rail->bad, rail->kind->count);
	bool is_in_use = false;

	suspect->rail = rail;
	suspect->rule = "bad-rail";
	suspect->cause = cause;
	suspect->next =
		"Find the switch that these hosts' links go to, and read its log and counters.";
	suspect->strength = (double)rail->bad;
	vec_for_each(each, bad) {
		struct compared_link *link = *each;
		const int64_t fall_ns = health == HEALTH_CRITICAL ? first_fall(link->link) : 0;

		if (link->rail != rail)
			continue;
		link->is_accused = true;
		if (!suspect->link)
			suspect->link = link->link;
		vec_push(&suspect->members, link->host->host);
		suspect->time_ns = earlier_time(suspect->time_ns, fall_ns);
		is_in_use |= !link->host->is_idle || fall_ns || health != HEALTH_CRITICAL;
	}
	if (suspect->time_ns)
		suspect->tier = TIER_HARD_FAULT;
	if (!is_in_use)
		return;
	vec_for_each(link, bad)
		if ((*link)->rail == rail && (*link)->host->is_in_scope)
			add_victim(suspect, *link, symptoms);
	explain(corr, suspect, symptoms, 0, RELATED_ANYHOW);
}

void accuse_switches(struct correlation *corr, compared_links *bad, enum health health,
		     const char *what, unsigned int symptoms)
{
	compared_links rest = { 0 };

	vec_for_each(link, bad)
		if ((*link)->rail)
			(*link)->rail->bad++;
	vec_for_each(each, &corr->rails) {
		struct rail *rail = *each;
		const struct compared_host *host = rail->kind->hosts[0];
		size_t on_others = 0, by_chance;

		for (size_t i = 0; rail->bad && i < host->rail_count; i++)
			on_others +=
				host->links.at[i].rail == rail ? 0 : host->links.at[i].rail->bad;
		by_chance =
			host->rail_count > 1 ? RAIL_FACTOR * on_others / (host->rail_count - 1) : 0;
		rail->is_bad = rail->bad > by_chance && is_many(rail->bad - by_chance, rail->kind);
		if (rail->is_bad)
			accuse_switch(corr, rail, bad, health, what, symptoms);
	}
	vec_for_each(link, bad)
		if (!(*link)->rail || !(*link)->rail->is_bad)
			vec_push(&rest, *link);
	vec_for_each(rail, &corr->rails)
		(*rail)->bad = 0;
	vec_free(bad);
	*bad = rest;
}
