// SPDX-License-Identifier: GPL-2.0-or-later
/* Suspects by counters that grow far faster on one link, or one rail, than on the others. */
#include <sys/param.h>

#include "fleet/passes.h"

/* No link is paused for more than all of the time, so less is far more there. */
#define FAR_MORE_PAUSE 4

/* All zeros for a link that has no rail, or too few others to compare it with. */
static struct spread spread_at(const struct compared_link *link, enum counter_signal signal)
{
	return link->rail ? link->rail->spread[signal] : (struct spread){ 0 };
}

static bool is_accusing(const struct compared_link *link, enum counter_signal signal)
{
	const struct signal_rule *rule = &signal_rules[signal];

	return !link->suspect && (level_reaches(link, signal, rule->accusing) ||
				  (rule->steady && (link->objected & SIGNAL_MASK(signal)) &&
				   link->loudest[signal]->total >= rule->steady));
}

static struct fault fault_of(struct compared_link *link, enum counter_signal signal)
{
	const struct signal_rule *rule = &signal_rules[signal];
	const struct spread spread = spread_at(link, signal);
	struct phrase others = { "" };

	if (spread.count)
		phrase_add(&others, "; the median of this rail on %zu hosts is %.40s", spread.count,
			   signal_phrase(signal, spread.median).text);
	return (struct fault){ link,
			       NULL,
			       HEALTH_WARNING,
			       sentence_of("%s: %s%s",
					   rule->causes == HELD_BACK_SYMPTOMS ? "it sends pause"
									      : "it is noisy",
					   level_phrase(link->loudest[signal]).text, others.text),
			       rule->cause,
			       rule->next,
			       .signal = signal,
			       .strength = rate_of(link, signal) / rule->accusing };
}

typedef bool link_test(const struct compared_link *link, enum counter_signal signal);

/* What is within the limits, and brings about nothing beyond them, is a fabric at work. */
static bool does_harm(const struct correlation *corr, const struct compared_link *link,
		      enum counter_signal signal)
{
	return (link->objected & SIGNAL_MASK(signal)) ||
	       (corr->objected & signal_rules[signal].causes);
}

/* The links that pass the test, which may be NULL, the loudest first. The caller frees the list. */
static fault_list find_loud(const struct correlation *corr, enum counter_signal signal,
			    link_test *test)
{
	fault_list loud = { 0 };

	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			if (is_accusing(link, signal) && does_harm(corr, link, signal) &&
			    (!test || test(link, signal)))
				vec_push(&loud, fault_of(link, signal));
	vec_sort(&loud, fault_order);
	return loud;
}

/*
 * Many that send alike are under load. Each of them is a source only at half of the time, or if its
 * host's other links carry the same load without it.
 */
static bool is_pause_source(const struct compared_link *link, enum counter_signal signal)
{
	const struct spread spread = spread_at(link, signal);
	const double rate = rate_of(link, signal);
	const enum counter_signal received =
		signal == MEANS_PAUSE_SENT ? MEANS_PAUSE_RECEIVED : MEANS_PAUSE_FRAMES_RECEIVED;
	const double factor = signal == MEANS_PAUSE_SENT ? FAR_MORE_PAUSE : FAR_MORE;

	if (signal == MEANS_PAUSE_FRAMES_SENT && rate_of(link, MEANS_PAUSE_SENT) > 0)
		return false;
	/* With none like it, only this tells a source from a host under load. */
	if (!spread.count)
		return rate >= factor * rate_of(link, received);
	if (rate >= signal_rules[signal].loud || is_above_siblings(link, signal))
		return rate >= factor * spread.median;
	return rate >= factor * spread.past_few;
}

static void accuse_pause_sources(struct correlation *corr, enum counter_signal signal)
{
	const struct signal_rule *rule = &signal_rules[signal];
	fault_list loud = find_loud(corr, signal, is_pause_source);

	vec_for_each(fault, &loud) {
		const struct compared_link *link = fault->link;
		const struct fleet_suspect would_be = { .host = link->host->host };
		struct fleet_suspect *suspect;

		/* Pause that reaches no other host must be far worse to matter. */
		if (!count_victims(corr, &would_be, rule->causes, RELATED_ANYHOW) &&
		    (!spread_at(link, signal).count ||
		     rate_of(link, signal) < MIN(rule->loud, FAR_MORE * rule->accusing)))
			continue;
		suspect = accuse(corr, link->host, fault);
		if (suspect)
			explain(corr, suspect, rule->causes, OUTAGE_SYMPTOMS, RELATED_ANYHOW);
	}
	vec_free(&loud);
}

void judge_pause_sources(struct correlation *corr)
{
	accuse_pause_sources(corr, MEANS_PAUSE_SENT);
	accuse_pause_sources(corr, MEANS_PAUSE_FRAMES_SENT);
}

/* Load drives these up on all the hosts of a job, so a link must stand out from nearly all. */
static bool is_above_all_but_few(const struct compared_link *link, enum counter_signal signal)
{
	const struct spread spread = spread_at(link, signal);

	return spread.count && rate_of(link, signal) >= FAR_MORE * spread.past_few;
}

/* Frees the list. */
static void accuse_each(struct correlation *corr, fault_list *loud)
{
	vec_sort(loud, fault_order);
	vec_for_each(fault, loud) {
		struct fleet_suspect *suspect = accuse(corr, fault->link->host, fault);
		const uint64_t causes = signal_rules[fault->signal].causes;

		if (suspect)
			explain(corr, suspect, causes, causes & LOSS_SYMPTOMS ? OUTAGE_SYMPTOMS : 0,
				RELATED_BY_RAIL);
		if (SIGNAL_MASK(fault->signal) & ALL_SYMPTOMS)
			fault->link->symptoms = 0;
	}
	vec_free(loud);
}

static void accuse_noisy(struct correlation *corr, enum counter_signal signal, link_test *test)
{
	fault_list loud = find_loud(corr, signal, test);

	accuse_each(corr, &loud);
}

/* No load damages packets, so it makes a suspect whatever the other hosts have. */
static void accuse_damaged(struct correlation *corr, enum counter_signal signal)
{
	fault_list damaged = find_loud(corr, signal, NULL);

	accuse_switches(corr, &damaged, OUTAGE_SYMPTOMS);
	accuse_fleet(corr, &damaged, OUTAGE_SYMPTOMS);
	accuse_each(corr, &damaged);
}

void judge_local_noise(struct correlation *corr)
{
	accuse_damaged(corr, MEANS_DAMAGED);
	accuse_damaged(corr, MEANS_SYMBOL_ERRORS);
	accuse_noisy(corr, MEANS_DISCARDS, is_above_all_but_few);
	accuse_noisy(corr, MEANS_NO_BUFFER, is_above_all_but_few);
	accuse_noisy(corr, MEANS_CONGESTED, is_above_all_but_few);
}

/* Only the host's other rails tell a bad switch from a job that works one rail hard. */
static bool suffers_on_one_rail(const struct compared_link *link, enum counter_signal signal)
{
	/* Under load, hosts send pause as well as receive it. */
	if (signal == MEANS_PAUSE_RECEIVED &&
	    FAR_MORE_PAUSE * rate_of(link, MEANS_PAUSE_SENT) > rate_of(link, signal))
		return false;
	return (link->symptoms & SIGNAL_MASK(signal)) && is_above_siblings(link, signal);
}

static void accuse_rails(struct correlation *corr, enum counter_signal signal)
{
	fault_list loud = find_loud(corr, signal, suffers_on_one_rail);

	accuse_switches(corr, &loud, ALL_SYMPTOMS);
	vec_free(&loud);
}

/* A symptom accuses only a link that is alone with it: each of its peers sees just a share. */
static bool suffers_alone(const struct compared_link *link, enum counter_signal signal)
{
	const struct spread spread = spread_at(link, signal);

	return (link->symptoms & SIGNAL_MASK(signal)) && spread.count &&
	       rate_of(link, signal) >= FAR_MORE * spread.second;
}

void judge_lossy_rails(struct correlation *corr)
{
	accuse_noisy(corr, MEANS_LOSS_IN, suffers_alone);
	accuse_noisy(corr, MEANS_LOSS_OUT, suffers_alone);
	accuse_rails(corr, MEANS_LOSS_IN);
	accuse_rails(corr, MEANS_LOSS_OUT);
}

/* Whether it sends twice as much pause as any other link of its host, and its rail is paused. */
static bool pauses_its_rail(const struct compared_link *link, enum counter_signal signal)
{
	size_t paused = 0;

	if (vec_any(other, &link->host->links,
		    other != link && 2 * rate_of(other, signal) > rate_of(link, signal)))
		return false;
	for (size_t i = 0; link->rail && i < link->rail->links.count && paused < KIND_MIN; i++)
		paused += is_accusing(link->rail->links.at[i], MEANS_PAUSE_RECEIVED) &&
			  suffers_on_one_rail(link->rail->links.at[i], MEANS_PAUSE_RECEIVED);
	return paused == KIND_MIN;
}

/* One clear source, though congested jobs send as much pause, is likelier than the switch. */
void judge_hidden_pause_source(struct correlation *corr)
{
	fault_list loud = find_loud(corr, MEANS_PAUSE_SENT, pauses_its_rail);
	const bool is_clear =
		loud.count == 1 || (loud.count && loud.at[0].strength >= 2 * loud.at[1].strength);
	struct fleet_suspect *suspect =
		is_clear ? accuse(corr, loud.at->link->host, loud.at) : NULL;

	if (suspect)
		explain(corr, suspect, HELD_BACK_SYMPTOMS, 0, RELATED_ANYHOW);
	vec_free(&loud);
}

/* What is left once no host explains it: first a noisy link on the same rail, and then a switch. */
void judge_stalled_rails(struct correlation *corr)
{
	vec_for_each(suspect, &corr->verdict.suspects)
		if ((*suspect)->host && signal_rules[(*suspect)->signal].causes == LOSS_SYMPTOMS)
			explain(corr, *suspect, OUTAGE_SYMPTOMS, 0, RELATED_BY_RAIL);
	accuse_rails(corr, MEANS_TIMEOUT);
	accuse_rails(corr, MEANS_PAUSE_RECEIVED);
}

void judge_lone_symptoms(struct correlation *corr)
{
	accuse_noisy(corr, MEANS_TIMEOUT, suffers_alone);
	accuse_noisy(corr, MEANS_PAUSE_RECEIVED, suffers_alone);
}
