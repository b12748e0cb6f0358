// SPDX-License-Identifier: GPL-2.0-or-later
/* Applies the fleet's rules, and ranks what they find. */
#include "health/fleet_rules.h"

/* A symptom is explained by the first rule that can, so those with the best evidence go first. */
static const struct fleet_rule rules[] = {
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

static void count_scope(struct trial *trial)
{
	struct fleet_verdict *verdict = &trial->verdict;
	struct stat_error err;

	vec_for_each(host, &trial->hosts) {
		verdict->hosts += host->is_in_scope && host->host->covered_ns;
		verdict->links += host->is_in_scope ? host->links.count : 0;
	}
	if (verdict->hosts || verdict->problems.count)
		return;
	if (!trial->job || !trial->verdict.to_ns) {
		error_set(&err, ENODATA, "no host has samples%s",
			  trial->fleet->from_ns || trial->fleet->to_ns ? " in the range" : "");
	} else if (trial->fleet->job_names.names.count) {
		error_set(&err, ESRCH, "no host has QPs of job %.80s", trial->job);
	} else {
		error_set(&err, ESRCH, "the input names no jobs, so not job %.80s", trial->job);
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
static void drop_bystanders(struct trial *trial)
{
	struct fleet_verdict *verdict = &trial->verdict;
	size_t kept = 0;

	vec_for_each(each, &verdict->suspects) {
		struct fleet_suspect *suspect = *each;
		struct judged_host *host = suspect->host ? trial_host(trial, suspect->host) : NULL;

		if (suspect->explained || (host && host->is_in_scope) || !trial->job) {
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
		const struct judged_host *host = trial_host(trial, silence->host);

		/* Whether a host that said nothing has the job is unknown too. */
		if ((host->is_in_scope || !host->host->covered_ns) &&
		    !(host->suspect && strcmp(host->suspect->rule, "went-silent") == 0))
			verdict->silent.at[kept++] = *silence;
	}
	verdict->silent.count = kept;
}

/* Loss that is the same everywhere comes with load; timeouts at that rate never do. */
static void add_if_unexplained(struct trial *trial, const struct judged_host *host)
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
		vec_push(&trial->verdict.unexplained, worst);
}

static void gather_victims(struct trial *trial)
{
	vec_for_each(host, &trial->hosts) {
		/* What is merely odd about a host does not keep it from being another's victim. */
		const bool is_cause = host->suspect && (host->suspect->explained ||
							host->suspect->health == HEALTH_CRITICAL);

		if (!host->is_in_scope || is_cause)
			continue;
		if (host->victim_of)
			vec_push(&host->victim_of->victims, host->victim);
		else
			add_if_unexplained(trial, host);
	}
}

/*
 * Hard faults come first. But a large fleet always has some that hurt no one, so a link that has
 * long been down, or that went down once and came back, yields to a better explanation.
 */
static void find_standings(struct fleet_verdict *verdict)
{
	bool has_better = false;

	vec_for_each(each, &verdict->suspects)
		has_better |= (*each)->explained &&
			      ((*each)->standing != STANDING_HARD_FAULT || (*each)->is_confirmed);
	vec_for_each(each, &verdict->suspects) {
		struct fleet_suspect *suspect = *each;
		const bool yields = !suspect->time_ns || (suspect->has_recovered && has_better);

		if (suspect->explained && suspect->health == HEALTH_WARNING &&
		    !suspect->members.count)
			suspect->health = HEALTH_CRITICAL;
		if (suspect->standing != STANDING_HARD_FAULT)
			suspect->standing =
				suspect->explained ? STANDING_HAS_VICTIMS : STANDING_ALONE;
		else if (!suspect->explained && yields)
			suspect->standing = STANDING_ALONE;
	}
}

static int suspect_order(const void *a, const void *b)
{
	const struct fleet_suspect *left = *(struct fleet_suspect *const *)a;
	const struct fleet_suspect *right = *(struct fleet_suspect *const *)b;

	if (left->standing != right->standing)
		return COMPARE(left->standing, right->standing);
	if (left->standing == STANDING_HAS_VICTIMS && left->explained != right->explained)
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

static enum health health_of(const struct trial *trial)
{
	const struct fleet_verdict *verdict = &trial->verdict;
	enum health health = verdict->unexplained.count ? HEALTH_WARNING : HEALTH_OK;

	if (trial->fleet->is_partial)
		return HEALTH_UNKNOWN;
	vec_for_each(suspect, &verdict->suspects)
		health = (*suspect)->health > health ? (*suspect)->health : health;
	return !health && (verdict->silent.count || verdict->problems.count) ? HEALTH_UNKNOWN
									     : health;
}

static void trial_free(struct trial *trial)
{
	vec_for_each(host, &trial->hosts) {
		vec_free(&host->links);
		vec_free(&host->jobs);
	}
	vec_for_each(rail, &trial->rails) {
		vec_free(&(*rail)->links);
		free(*rail);
	}
	vec_free(&trial->hosts);
	vec_free(&trial->by_kind);
	vec_free(&trial->kinds);
	vec_free(&trial->rails);
	vec_free(&trial->sufferers);
}

struct fleet_verdict fleet_judge(const struct fleet *fleet, const char *job)
{
	struct trial trial = { fleet, job };

	vec_for_each(problem, &fleet->problems)
		vec_push(&trial.verdict.problems, *problem);
	vec_for_each(note, &fleet->notes)
		vec_push(&trial.verdict.notes, *note);
	trial_sort_hosts(&trial);
	judge_coverage(&trial);
	count_scope(&trial);
	trial_find_kinds(&trial);
	trial_find_symptoms(&trial);
	for (trial.rule = rules; trial.rule < rules + ARRAY_SIZE(rules); trial.rule++)
		trial.rule->judge(&trial);
	note_unjudged(&trial);
	drop_bystanders(&trial);
	gather_victims(&trial);
	find_standings(&trial.verdict);
	vec_sort(&trial.verdict.suspects, suspect_order);
	trial.verdict.health = health_of(&trial);
	trial_free(&trial);
	return trial.verdict;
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
