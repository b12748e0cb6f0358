// SPDX-License-Identifier: GPL-2.0-or-later
/* Which links suffer, as measured against their rail and their host's other links. */
#include <sys/param.h>

#include "fleet/correlation.h"

bool most_siblings(const struct compared_link *link, enum fleet_signal signal,
		   bool (*is_better)(const struct fleet_link *sibling,
				     const struct fleet_link *link, enum fleet_signal signal))
{
	const struct fleet_link *own = link->link;
	size_t count = 0, better = 0;

	vec_for_each(each, &link->host->links) {
		const struct fleet_link *sibling = each->link;

		if (each == link || !each->rail || sibling->board != own->board ||
		    sibling->link_layer != own->link_layer || !sibling->is_active ||
		    sibling->is_unread ||
		    4 * sibling->level[SIGNAL_TRAFFIC].value < own->level[SIGNAL_TRAFFIC].value)
			continue;
		count++;
		better += is_better(sibling, own, signal);
	}
	return 2 * better > count;
}

bool level_reaches(const struct fleet_link *link, enum fleet_signal signal, double least)
{
	const double rate = link->level[signal].value;

	return rate >= least && rate * ns_to_seconds(link->stretch_ns) > SIGNAL_EVENTS_MIN - 0.5;
}

static bool is_far_quieter(const struct fleet_link *sibling, const struct fleet_link *link,
			   enum fleet_signal signal)
{
	return FAR_MORE * sibling->level[signal].value <= link->level[signal].value;
}

bool is_above_siblings(const struct compared_link *link, enum fleet_signal signal)
{
	return link->rail && most_siblings(link, signal, is_far_quieter);
}

/* Whether a symptom that most of the rail has is still not one that load brings everywhere. */
static bool is_not_everywhere(const struct compared_link *link, enum fleet_signal symptom)
{
	const double accusing = signals[symptom].accusing;

	if (accusing > 0 && level_reaches(link->link, symptom, accusing) &&
	    is_above_siblings(link, symptom))
		return true;
	/* Where all talk to all, every host but the cause times out. */
	return symptom == SIGNAL_TIMEOUTS && link->rail &&
	       level_reaches(
		       link->link, symptom,
		       MAX(TIMEOUTS_BEYOND_DOUBT, FAR_MORE * link->rail->spread[symptom].lowest));
}

static bool shows(const struct compared_link *link, enum fleet_signal symptom)
{
	const double usual = link->rail ? link->rail->spread[symptom].low : 0;

	/* Frames say nothing of how long a pause was, so the time counts where there is one. */
	if (symptom == SIGNAL_PAUSE_FRAMES_RECEIVED &&
	    link->link->level[SIGNAL_PAUSE_RECEIVED].value > 0)
		return false;
	return level_reaches(
		       link->link, symptom,
		       MIN(signals[symptom].loud, MAX(signals[symptom].least, FAR_MORE * usual))) ||
	       is_not_everywhere(link, symptom);
}

bool may_time_out_on(const struct compared_link *link, const struct fleet_peer *peer)
{
	return 4 * (double)peer->timeouts >= link->peer_timeouts;
}

static void find_symptoms(struct correlation *corr, struct compared_link *link)
{
	for (enum fleet_signal symptom = SIGNAL_FIRST_SYMPTOM; symptom < SIGNAL_TRAFFIC; symptom++)
		link->symptoms |= shows(link, symptom) ? SIGNAL_BIT(symptom) : 0;
	link->times_out = link->symptoms & SIGNAL_BIT(SIGNAL_TIMEOUTS);
	vec_for_each(peer, &link->link->peers)
		link->peer_timeouts = MAX(link->peer_timeouts, peer->timeouts);
	vec_for_each(peer, &link->link->peers)
		link->has_unknown_peer |= !corr->fleet->addresses.at[peer->address].host &&
					  may_time_out_on(link, peer);
	if (link->symptoms && link->host->is_in_scope)
		vec_push(&corr->symptomatic, link);
}

void find_all_symptoms(struct correlation *corr)
{
	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			find_symptoms(corr, link);
}
