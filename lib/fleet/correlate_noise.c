// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on counters that grow far faster on one link, or one rail, than on the others. */
#include <sys/param.h>

#include "fleet/correlation.h"

/* No link is paused for more than all of the time, so less is far more there. */
#define FAR_MORE_PAUSE 4

static double rate_of(const struct compared_link *link, enum fleet_signal signal)
{
	return link->link->level[signal].value;
}

/* All zeros for a link that has no rail, or too few others to compare it with. */
static struct spread spread_at(const struct compared_link *link, enum fleet_signal signal)
{
	return link->rail ? link->rail->spread[signal] : (struct spread){ 0 };
}

static bool is_accusing(const struct compared_link *link, enum fleet_signal signal)
{
	return !link->is_accused && level_reaches(link->link, signal, signals[signal].accusing);
}

struct ranked_link {
	struct compared_link *link;
	double rate;
};

static int loudness_order(const void *a, const void *b)
{
	const struct ranked_link *left = a, *right = b;

	if (left->link->host->is_in_scope != right->link->host->is_in_scope)
		return left->link->host->is_in_scope ? -1 : 1;
	if (left->rate != right->rate)
		return COMPARE(right->rate, left->rate);
	return left->link->host != right->link->host ? COMPARE(left->link->host, right->link->host)
						     : COMPARE(left->link, right->link);
}

/* The links that pass the test, the loudest first. The caller frees the list. */
static compared_links find_loud(const struct correlation *corr, enum fleet_signal signal,
				bool (*test)(const struct compared_link *link,
					     enum fleet_signal signal))
{
	VEC(struct ranked_link) ranked = { 0 };
	compared_links loud = { 0 };

	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			if (is_accusing(link, signal) && test(link, signal))
				vec_push(&ranked,
					 (struct ranked_link){ link, rate_of(link, signal) });
	vec_sort(&ranked, loudness_order);
	vec_for_each(each, &ranked)
		vec_push(&loud, each->link);
	vec_free(&ranked);
	return loud;
}

static struct fleet_suspect *accuse_loud(struct correlation *corr, struct compared_link *link,
					 enum fleet_signal signal, const char *what)
{
	const struct spread spread = spread_at(link, signal);
	const double usual =
		signal_is_pause_time(signal) ? pause_percent(spread.median) : spread.median;
	struct phrase others = { "" };
	struct fleet_suspect *suspect;

	if (spread.count)
		phrase_add(&others, "; the median of this rail on %zu hosts is %.*f%s",
			   spread.count, usual >= 10 || usual < 0.05 ? 0 : 1, usual,
			   signal_is_pause_time(signal) ? "%" : "/s");
	suspect = accuse(corr, link->host, link, HEALTH_WARNING, "%s: %s%s", what,
			 fleet_level_phrase(link->link, signal).text, others.text);
	if (suspect) {
		suspect->cause = signals[signal].cause;
		suspect->next = signals[signal].next;
		suspect->strength = rate_of(link, signal) / signals[signal].accusing;
	}
	return suspect;
}

/*
 * Many that send alike are under load. Each of them is a source only at half of the time, or if its
 * host's other links carry the same load without it.
 */
static bool is_pause_source(const struct compared_link *link, enum fleet_signal signal)
{
	const struct spread spread = spread_at(link, signal);
	const double rate = rate_of(link, signal);
	const enum fleet_signal received =
		signal == SIGNAL_PAUSE_SENT ? SIGNAL_PAUSE_RECEIVED : SIGNAL_PAUSE_FRAMES_RECEIVED;
	const double factor = signal == SIGNAL_PAUSE_SENT ? FAR_MORE_PAUSE : FAR_MORE;

	if (signal == SIGNAL_PAUSE_FRAMES_SENT && rate_of(link, SIGNAL_PAUSE_SENT) > 0)
		return false;
	/* With none like it, only this tells a source from a host under load. */
	if (!spread.count)
		return rate >= factor * rate_of(link, received);
	if (rate >= signals[signal].loud || is_above_siblings(link, signal))
		return rate >= factor * spread.median;
	return rate >= factor * spread.past_few;
}

void judge_pause_sources(struct correlation *corr)
{
	for (enum fleet_signal signal = SIGNAL_PAUSE_SENT; signal <= SIGNAL_PAUSE_FRAMES_SENT;
	     signal++) {
		const unsigned int causes = signals[signal].causes;
		compared_links loud = find_loud(corr, signal, is_pause_source);

		vec_for_each(each, &loud) {
			struct compared_link *link = *each;
			const struct fleet_suspect would_be = { .host = link->host->host };
			const double alone =
				MIN(signals[signal].loud, FAR_MORE * signals[signal].accusing);
			struct fleet_suspect *suspect;

			/* Pause that reaches no other host must be far worse to matter. */
			if (!count_victims(corr, &would_be, causes, RELATED_ANYHOW) &&
			    (!spread_at(link, signal).count || rate_of(link, signal) < alone))
				continue;
			suspect = accuse_loud(corr, link, signal, "it sends pause");
			if (suspect)
				explain(corr, suspect, causes, OUTAGE_SYMPTOMS, RELATED_ANYHOW);
		}
		vec_free(&loud);
	}
}

static bool is_above_most(const struct compared_link *link, enum fleet_signal signal)
{
	const struct spread spread = spread_at(link, signal);

	return spread.count && rate_of(link, signal) >= FAR_MORE * spread.median;
}

static bool is_above_either(const struct compared_link *link, enum fleet_signal signal)
{
	return is_above_most(link, signal) || is_above_siblings(link, signal);
}

/* Load drives these up on all the hosts of a job, so a link must stand out from nearly all. */
static bool is_above_all_but_few(const struct compared_link *link, enum fleet_signal signal)
{
	const struct spread spread = spread_at(link, signal);

	return spread.count && rate_of(link, signal) >= FAR_MORE * spread.past_few;
}

static void accuse_noisy(struct correlation *corr, enum fleet_signal signal,
			 bool (*test)(const struct compared_link *link, enum fleet_signal signal))
{
	compared_links loud = find_loud(corr, signal, test);

	vec_for_each(link, &loud) {
		struct fleet_suspect *suspect = accuse_loud(corr, *link, signal, "it is noisy");
		const unsigned int causes = signals[signal].causes;

		if (suspect)
			explain(corr, suspect, causes, causes & LOSS_SYMPTOMS ? OUTAGE_SYMPTOMS : 0,
				RELATED_BY_RAIL);
		if (signal >= SIGNAL_FIRST_SYMPTOM)
			(*link)->symptoms = 0;
	}
	vec_free(&loud);
}

void judge_local_noise(struct correlation *corr)
{
	compared_links damaged = find_loud(corr, SIGNAL_LINK_ERRORS, is_above_either);

	accuse_switches(corr, &damaged, HEALTH_WARNING, "gets damaged packets", OUTAGE_SYMPTOMS);
	vec_free(&damaged);
	accuse_noisy(corr, SIGNAL_LINK_ERRORS, is_above_most);
	for (enum fleet_signal signal = SIGNAL_DISCARDS; signal < SIGNAL_FIRST_SYMPTOM; signal++)
		accuse_noisy(corr, signal, is_above_all_but_few);
}

/* Only the host's other rails tell a bad switch from a job that works one rail hard. */
static bool suffers_on_one_rail(const struct compared_link *link, enum fleet_signal signal)
{
	/* Under load, hosts send pause as well as receive it. */
	if (signal == SIGNAL_PAUSE_RECEIVED &&
	    FAR_MORE_PAUSE * rate_of(link, SIGNAL_PAUSE_SENT) > rate_of(link, signal))
		return false;
	return (link->symptoms & SIGNAL_BIT(signal)) && is_above_siblings(link, signal);
}

static void accuse_rails(struct correlation *corr, enum fleet_signal signal, const char *what)
{
	compared_links loud = find_loud(corr, signal, suffers_on_one_rail);

	accuse_switches(corr, &loud, HEALTH_WARNING, what, ALL_SYMPTOMS);
	vec_free(&loud);
}

/* A symptom accuses only a link that is alone with it: each of its peers sees just a share. */
static bool suffers_alone(const struct compared_link *link, enum fleet_signal signal)
{
	const struct spread spread = spread_at(link, signal);

	return (link->symptoms & SIGNAL_BIT(signal)) && spread.count &&
	       rate_of(link, signal) >= FAR_MORE * spread.second;
}

void judge_lossy_rails(struct correlation *corr)
{
	accuse_noisy(corr, SIGNAL_LOSS_IN, suffers_alone);
	accuse_noisy(corr, SIGNAL_LOSS_OUT, suffers_alone);
	accuse_rails(corr, SIGNAL_LOSS_IN, "misses incoming packets");
	accuse_rails(corr, SIGNAL_LOSS_OUT, "loses outgoing packets");
}

/* What is left once no host explains it: first a noisy link on the same rail, and then a switch. */
void judge_stalled_rails(struct correlation *corr)
{
	vec_for_each(suspect, &corr->verdict.suspects)
		if ((*suspect)->cause == signals[SIGNAL_LINK_ERRORS].cause ||
		    (*suspect)->cause == signals[SIGNAL_DISCARDS].cause)
			explain(corr, *suspect, OUTAGE_SYMPTOMS, 0, RELATED_BY_RAIL);
	accuse_rails(corr, SIGNAL_TIMEOUTS, "times out");
	accuse_rails(corr, SIGNAL_PAUSE_RECEIVED, "is paused from outside");
}

void judge_lone_symptoms(struct correlation *corr)
{
	accuse_noisy(corr, SIGNAL_TIMEOUTS, suffers_alone);
	accuse_noisy(corr, SIGNAL_PAUSE_RECEIVED, suffers_alone);
}
