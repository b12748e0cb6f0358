// SPDX-License-Identifier: GPL-2.0-or-later
/* Applies the fleet's rules, and ranks what they find. */
#include "fleet/correlation.h"

/* A symptom is explained by the first rule that can, so those with the best evidence go first. */
static const struct pass rules[] = {
	{ "hard-fault", judge_hard_faults },	 { "pause-source", judge_pause_sources },
	{ "noisy-link", judge_local_noise },	 { "noisy-link", judge_lossy_rails },
	{ "went-silent", judge_silent_hosts },	 { "hard-fault", judge_idle_faults },
	{ "went-silent", judge_absent_hosts },	 { "shared-peer", judge_shared_peers },
	{ "quiet-host", judge_quiet_hosts },	 { "slow-link", judge_slow_links },
	{ "bad-rail", judge_stalled_rails },	 { "noisy-link", judge_lone_symptoms },
	{ "missing-link", judge_missing_links }, { "odd-firmware", judge_odd_firmware },
};

const char unexplained_cause[] =
	"Its packets are lost or go unanswered, and no host or rail stands out as the cause. "
	"That may be a switch between them, or a peer that is not in the input.";
const char unexplained_next[] = "Run \"rdmastat locate\" on one of them to find the peers.";

static void count_scope(struct correlation *corr)
{
	struct fleet_verdict *verdict = &corr->verdict;
	struct stat_error err;

	vec_for_each(host, &corr->hosts) {
		verdict->hosts += host->is_in_scope && host->host->covered_ns;
		verdict->links += host->is_in_scope ? host->links.count : 0;
	}
	if (verdict->hosts || verdict->problems.count)
		return;
	if (!corr->job || !corr->verdict.to_ns) {
		error_set(&err, ENODATA, "no host has samples%s",
			  corr->fleet->from_ns || corr->fleet->to_ns ? " in the range" : "");
	} else if (corr->fleet->job_names.names.count) {
		error_set(&err, ESRCH, "no host has QPs of job %.80s", corr->job);
	} else {
		error_set(&err, ESRCH, "the input names no jobs, so not job %.80s", corr->job);
		error_hint(&err, "rdmastat-fleet(8) says how each input comes by jobs");
	}
	vec_push(&verdict->problems, err);
}

static void free_suspect(struct fleet_suspect *suspect)
{
	vec_free(&suspect->members);
	vec_free(&suspect->victims);
	free(suspect);
}

/* A host that is no part of the job matters only if it hurts one that is. */
static void drop_bystanders(struct correlation *corr)
{
	struct fleet_verdict *verdict = &corr->verdict;
	size_t kept = 0;

	vec_for_each(each, &verdict->suspects) {
		struct fleet_suspect *suspect = *each;
		struct compared_host *host =
			suspect->host ? compared_host(corr, suspect->host) : NULL;

		if (suspect->explained || (host && host->is_in_scope) || !corr->job) {
			verdict->suspects.at[kept++] = suspect;
			continue;
		}
		if (host && host->suspect == suspect)
			host->suspect = NULL;
		free_suspect(suspect);
	}
	verdict->suspects.count = kept;
	kept = 0;
	vec_for_each(silence, &verdict->silent) {
		const struct compared_host *host = compared_host(corr, silence->host);

		/* Whether a host that said nothing has the job is unknown too. */
		if ((host->is_in_scope || !host->host->covered_ns) &&
		    !(host->suspect && strcmp(host->suspect->rule, "went-silent") == 0))
			verdict->silent.at[kept++] = *silence;
	}
	verdict->silent.count = kept;
}

/* Loss that is the same everywhere comes with load; timeouts at that rate never do. */
static void add_if_unexplained(struct correlation *corr, const struct compared_host *host)
{
	struct fleet_victim worst = { 0 };

	for (enum fleet_signal signal = SIGNAL_TIMEOUTS; !worst.link && signal <= SIGNAL_LOSS_OUT;
	     signal++)
		vec_for_each(link, &host->links) {
			const double rate = link->link->level[signal].value;
			const double usual = link->rail && signal != SIGNAL_TIMEOUTS
						     ? link->rail->spread[signal].low
						     : 0;

			if ((link->symptoms & SIGNAL_BIT(signal)) && rate >= signals[signal].loud &&
			    rate >= FAR_MORE * usual &&
			    (!worst.link || rate > worst.link->level[signal].value))
				worst = (struct fleet_victim){ host->host, link->link, signal };
		}
	if (worst.link)
		vec_push(&corr->verdict.unexplained, worst);
}

static void gather_victims(struct correlation *corr)
{
	vec_for_each(host, &corr->hosts) {
		/* What is merely odd about a host does not keep it from being another's victim. */
		const bool is_cause = host->suspect && (host->suspect->explained ||
							host->suspect->health == HEALTH_CRITICAL);

		if (!host->is_in_scope || is_cause)
			continue;
		if (host->victim_of)
			vec_push(&host->victim_of->victims, host->victim);
		else
			add_if_unexplained(corr, host);
	}
}

/*
 * Hard faults come first. But a large fleet always has some that hurt no one, so a link that has
 * long been down, or that went down once and came back, yields to a better explanation.
 */
static void find_tiers(struct fleet_verdict *verdict)
{
	bool has_better = false;

	vec_for_each(each, &verdict->suspects)
		has_better |= (*each)->explained &&
			      ((*each)->tier != TIER_HARD_FAULT || (*each)->is_confirmed);
	vec_for_each(each, &verdict->suspects) {
		struct fleet_suspect *suspect = *each;
		const bool yields = !suspect->time_ns || (suspect->has_recovered && has_better);

		if (suspect->explained && suspect->health == HEALTH_WARNING &&
		    !suspect->members.count)
			suspect->health = HEALTH_CRITICAL;
		if (suspect->tier != TIER_HARD_FAULT)
			suspect->tier = suspect->explained ? TIER_HAS_VICTIMS : TIER_ALONE;
		else if (!suspect->explained && yields)
			suspect->tier = TIER_ALONE;
	}
}

static int suspect_order(const void *a, const void *b)
{
	const struct fleet_suspect *left = *(struct fleet_suspect *const *)a;
	const struct fleet_suspect *right = *(struct fleet_suspect *const *)b;

	if (left->tier != right->tier)
		return COMPARE(left->tier, right->tier);
	if (left->tier == TIER_HAS_VICTIMS && left->explained != right->explained)
		return COMPARE(right->explained, left->explained);
	if (left->health != right->health)
		return COMPARE(right->health, left->health);
	if (left->by != right->by)
		return COMPARE(left->by, right->by);
	if (left->time_ns != right->time_ns)
		return COMPARE(left->time_ns, right->time_ns);
	if (left->strength != right->strength)
		return COMPARE(right->strength, left->strength);
	return COMPARE(left->serial, right->serial);
}

static enum health health_of(const struct correlation *corr)
{
	const struct fleet_verdict *verdict = &corr->verdict;
	enum health health = verdict->unexplained.count ? HEALTH_WARNING : HEALTH_OK;

	if (corr->fleet->is_partial)
		return HEALTH_UNKNOWN;
	vec_for_each(suspect, &verdict->suspects)
		health = (*suspect)->health > health ? (*suspect)->health : health;
	return !health && (verdict->silent.count || verdict->problems.count) ? HEALTH_UNKNOWN
									     : health;
}

static void correlation_free(struct correlation *corr)
{
	vec_for_each(host, &corr->hosts) {
		vec_free(&host->links);
		vec_free(&host->jobs);
	}
	vec_for_each(rail, &corr->rails) {
		vec_free(&(*rail)->links);
		free(*rail);
	}
	vec_free(&corr->hosts);
	vec_free(&corr->by_kind);
	vec_free(&corr->kinds);
	vec_free(&corr->rails);
	vec_free(&corr->symptomatic);
}

struct fleet_verdict fleet_correlate(const struct fleet *fleet, const char *job)
{
	struct correlation corr = { fleet, job };

	vec_for_each(problem, &fleet->problems)
		vec_push(&corr.verdict.problems, *problem);
	vec_for_each(note, &fleet->notes)
		vec_push(&corr.verdict.notes, *note);
	sort_hosts(&corr);
	judge_coverage(&corr);
	count_scope(&corr);
	find_kinds(&corr);
	find_all_symptoms(&corr);
	for (corr.rule = rules; corr.rule < rules + ARRAY_SIZE(rules); corr.rule++)
		corr.rule->judge(&corr);
	note_unjudged(&corr);
	drop_bystanders(&corr);
	gather_victims(&corr);
	find_tiers(&corr.verdict);
	vec_sort(&corr.verdict.suspects, suspect_order);
	corr.verdict.health = health_of(&corr);
	correlation_free(&corr);
	return corr.verdict;
}

void fleet_verdict_free(struct fleet_verdict *verdict)
{
	vec_for_each(suspect, &verdict->suspects)
		free_suspect(*suspect);
	vec_free(&verdict->suspects);
	vec_free(&verdict->unexplained);
	vec_free(&verdict->silent);
	vec_free(&verdict->problems);
	vec_free(&verdict->notes);
}
