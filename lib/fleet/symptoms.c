// SPDX-License-Identifier: GPL-2.0-or-later
/* Which links suffer, as measured against their rail and their host's other links. */
#include <sys/param.h>

#include "fleet/correlation.h"

#define PERCENT 1e4 /* microseconds a second */
#define SEVERAL 10
/* A QP gives up after this many retries, of which NCCL makes one in 4.3 s. */
#define RETRIES 7
/* Timeouts a second. Any large fleet has some links below this. */
#define TIMEOUTS_BEYOND_DOUBT 1

#define WHY_PAUSE                                                                                \
	.causes = HELD_BACK_SYMPTOMS,                                                            \
	.cause = "The host takes packets off its NIC more slowly than they arrive, through its " \
		 "PCIe, memory or NIC, or because many send to it at once. Switches pass the "   \
		 "pause on to others.",                                                          \
	.next = "Run \"rdmastat check\" there, and look at its PCIe link and memory load."
#define WHY_DAMAGED                                                                     \
	.causes = LOSS_SYMPTOMS,                                                        \
	.cause = "Packets arrive damaged: a cable or transceiver is dirty or failing.", \
	.next = "Clean, reseat or replace the cable, and read the switch port's counters."

/* clang-format off */
const struct signal_rule signal_rules[MEANS_COUNT] = {
	/* These accuse the link that has them. */
	[MEANS_PAUSE_SENT] = { SEVERAL, .accusing = 3 * PERCENT, .loud = 50 * PERCENT, WHY_PAUSE },
	[MEANS_PAUSE_FRAMES_SENT] = { SEVERAL, .accusing = 100, .loud = 100000, WHY_PAUSE },
	[MEANS_DAMAGED] = { SEVERAL, .accusing = 1, .steady = 3, WHY_DAMAGED },
	[MEANS_SYMBOL_ERRORS] = { SEVERAL, .accusing = 1, .steady = 60, WHY_DAMAGED },
	[MEANS_DISCARDS] = { SEVERAL, .accusing = 10, .causes = LOSS_SYMPTOMS,
		.cause = "The port drops packets, as when its buffers fill and flow control is off "
			 "or set differently from the switch's.",
		.next = "Compare its PFC and buffer settings with another host's." },
	[MEANS_NO_BUFFER] = { SEVERAL, .accusing = 10, .causes = SIGNAL_MASK(MEANS_PEER_NO_BUFFER),
		.is_flow_control = true,
		.cause = "A process there posts receive buffers more slowly than messages arrive.",
		.next = "Run \"rdmastat locate\" there to find the process." },
	[MEANS_CONGESTED] = { SEVERAL, .accusing = 10000, .causes = SIGNAL_MASK(MEANS_SLOWED),
		.is_flow_control = true,
		.cause = "The way to this link is congested: many send to it at once, or its "
			 "switch port is slow.",
		.next = "Look at who sends to it, and at its switch port's queues." },

	/* These are symptoms, and accuse only a link that is alone with them. */
	[MEANS_TIMEOUT] = { RETRIES, .least = 0.05, .loud = 10, .accusing = 5,
		.cause = "Only this host's requests go unanswered: its own path loses them, or a "
			 "peer that only it talks to has stopped.",
		.next = "Run \"rdmastat locate\" there to find the peers." },
	[MEANS_LOSS_IN] = { SEVERAL, .least = 1, .loud = 100, .accusing = 10,
		.causes = SIGNAL_MASK(MEANS_LOSS_OUT),
		.cause = "Packets are lost or reordered on the way to this link.",
		.next = "Look for discards and errors on its switch port." },
	[MEANS_LOSS_OUT] = { SEVERAL, .least = 1, .loud = 100, .accusing = 10,
		.causes = SIGNAL_MASK(MEANS_LOSS_IN),
		.cause = "Packets are lost or reordered on the way from this link.",
		.next = "Look for CRC errors and discards on its switch port." },
	[MEANS_PAUSE_RECEIVED] = { SEVERAL, .least = 1 * PERCENT, .loud = 3 * PERCENT,
		.accusing = 10 * PERCENT,
		.cause = "Its switch port holds it back, and no host that was seen sends the pause.",
		.next = "Look at that port's queues, and at where this host sends." },
	[MEANS_PAUSE_FRAMES_RECEIVED] = { SEVERAL, .least = 10, .loud = 100 },
	[MEANS_PEER_NO_BUFFER] = { SEVERAL, .least = 1, .loud = 100 },
	[MEANS_SLOWED] = { SEVERAL, .least = 1000, .loud = 100000 },
};
/* clang-format on */

/* The one that says most about a victim comes first. */
static const enum counter_signal symptoms[] = {
	MEANS_TIMEOUT,
	MEANS_LOSS_IN,
	MEANS_LOSS_OUT,
	MEANS_PAUSE_RECEIVED,
	MEANS_PAUSE_FRAMES_RECEIVED,
	MEANS_PEER_NO_BUFFER,
	MEANS_SLOWED,
};

bool symptom_is_worse(const struct counter_history *a, const struct counter_history *b)
{
	if (!a || !b)
		return a;
	if (a->info->signal == b->info->signal)
		return a->level > b->level;
	for (size_t i = 0; i < ARRAY_SIZE(symptoms) && symptoms[i] != b->info->signal; i++)
		if (symptoms[i] == a->info->signal)
			return true;
	return false;
}

const struct counter_history *worst_symptom(const struct compared_link *link, uint64_t among)
{
	for (size_t i = 0; i < ARRAY_SIZE(symptoms); i++)
		if (link->symptoms & among & SIGNAL_MASK(symptoms[i]))
			return link->loudest[symptoms[i]];
	return NULL;
}

bool level_reaches(const struct compared_link *link, enum counter_signal signal, double least)
{
	const struct counter_history *counter = link->loudest[signal];

	return counter && counter->level >= least && counter->total >= signal_rules[signal].events;
}

bool has_lost_a_connection(const struct compared_link *link)
{
	return link->loudest[MEANS_CONNECTION_DIED] || link->loudest[MEANS_FAILED_REQUEST];
}

bool times_out_beyond_doubt(const struct compared_link *link)
{
	return rate_of(link, MEANS_TIMEOUT) >= TIMEOUTS_BEYOND_DOUBT || has_lost_a_connection(link);
}

bool is_above_siblings(const struct compared_link *link, enum counter_signal signal)
{
	size_t count = 0, quieter = 0;

	vec_for_each(other, &link->host->links) {
		if (other == link || !other->rail || other->is_unread ||
		    !history_is_sibling(other->history, link->history) ||
		    4 * other->traffic < link->traffic)
			continue;
		count++;
		quieter += FAR_MORE * rate_of(other, signal) <= rate_of(link, signal);
	}
	return link->rail && 2 * quieter > count;
}

/*
 * True if the link stands out from its host's other links, timed out until a connection died, or
 * times out ten times as often as the rail's quietest.
 */
static bool is_more_than_load(const struct compared_link *link, enum counter_signal symptom)
{
	const double accusing = signal_rules[symptom].accusing;

	if (accusing > 0 && level_reaches(link, symptom, accusing) &&
	    is_above_siblings(link, symptom))
		return true;
	if (symptom != MEANS_TIMEOUT)
		return false;
	if (has_lost_a_connection(link))
		return level_reaches(link, symptom, signal_rules[symptom].least);
	/* Where all talk to all, every host but the cause times out. */
	return link->rail && level_reaches(link, symptom,
					   MAX(TIMEOUTS_BEYOND_DOUBT,
					       FAR_MORE * link->rail->spread[symptom].lowest));
}

static bool shows(const struct compared_link *link, enum counter_signal symptom)
{
	const struct signal_rule *rule = &signal_rules[symptom];
	const double usual = link->rail ? link->rail->spread[symptom].low : 0;

	/* Frames say nothing of how long a pause was, so the time counts where there is one. */
	if (symptom == MEANS_PAUSE_FRAMES_RECEIVED && link->loudest[MEANS_PAUSE_RECEIVED])
		return false;
	return level_reaches(link, symptom, MIN(rule->loud, MAX(rule->least, FAR_MORE * usual))) ||
	       is_more_than_load(link, symptom);
}

void find_symptoms(struct correlation *corr)
{
	vec_for_each(host, &corr->hosts) {
		vec_for_each(link, &host->links) {
			for (size_t i = 0; i < ARRAY_SIZE(symptoms); i++)
				if (shows(link, symptoms[i]))
					link->symptoms |= SIGNAL_MASK(symptoms[i]);
			link->times_out = link->symptoms & TIMEOUT_SYMPTOM;
			if (!link->symptoms || !host->is_in_scope)
				continue;
			vec_push(&corr->symptomatic, link);
			corr->objected |= link->symptoms & link->objected;
		}
	}
}
