// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes the passes over a fleet, and ranks what they find. */
#include <sys/param.h>

#include "fleet/passes.h"

/* A symptom is explained by the first pass that can, so those with the best evidence go first. */
/* clang-format off */
static const struct pass passes[] = {
	{ "hard-fault", judge_hard_faults },
	{ "pause-source", judge_pause_sources },
	{ "noisy-link", judge_local_noise },
	{ "noisy-link", judge_lossy_rails },
	{ "went-silent", judge_silent_hosts },
	{ "hard-fault", judge_idle_faults },
	{ "went-silent", judge_absent_hosts },
	{ "shared-peer", judge_shared_peers },
	{ "quiet-host", judge_quiet_hosts },
	{ "slow-link", judge_slow_links },
	{ "pause-source", judge_hidden_pause_source },
	{ "bad-rail", judge_stalled_rails },
	{ "noisy-link", judge_lone_symptoms },
	{ "missing-link", judge_missing_links },
	{ NULL, judge_settings },
	{ "quiet-rail", judge_idle_rails },
};
/* clang-format on */

static void find_peer(struct correlation *corr)
{
	struct stat_error err;

	vec_for_each(peer, corr->peers)
		find_owners(corr, peer->text, &corr->verdict.owners);
	vec_for_each(owner, &corr->verdict.owners) {
		struct compared_host *host = compared_host(corr, owner->host);

		host->is_peer = host->is_in_scope = true;
	}
	if (!corr->peers->count || corr->verdict.owners.count || corr->verdict.problems.count)
		return;
	error_set(&err, ESRCH, "no host that answered has the address %s", corr->peers->at->text);
	error_hint(&err, "if it is a management address, give the peer's GID or RDMA address; if "
			 "its host is down, choose an earlier range");
	vec_push(&corr->verdict.problems, err);
}

static void count_scope(struct correlation *corr)
{
	struct fleet_verdict *verdict = &corr->verdict;
	struct stat_error err;

	vec_for_each(host, &corr->hosts) {
		verdict->hosts += host->is_in_scope && host->host->covered_ns && !host->is_stale;
		verdict->links += host->is_in_scope ? host->links.count : 0;
	}
	if (verdict->hosts || verdict->problems.count)
		return;
	if (!corr->verdict.job || !corr->verdict.to_ns) {
		error_set(&err, ENODATA, "no host has samples%s",
			  corr->fleet->from_ns || corr->fleet->to_ns ? " in the range" : "");
	} else if (corr->fleet->job_names.names.count) {
		error_set(&err, ESRCH, "no host has QPs of job %.80s", corr->verdict.job);
	} else {
		error_set(&err, ESRCH, "the input names no jobs, so not job %.80s",
			  corr->verdict.job);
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
static bool concerns_job(const struct correlation *corr, const struct fleet_suspect *suspect)
{
	return !corr->verdict.job || suspect->explained || suspect->has_member_in_scope ||
	       (suspect->host && compared_host(corr, suspect->host)->is_in_scope);
}

static bool is_peer(const struct correlation *corr, const struct fleet_host *host)
{
	return host && compared_host(corr, host)->is_peer;
}

static bool concerns_peer(const struct correlation *corr, const struct fleet_suspect *suspect)
{
	/* A host that is down tells no address, so this may be its. */
	if (!corr->verdict.owners.count && suspect->host && !suspect->host->covered_ns)
		return true;
	return is_peer(corr, suspect->host) ||
	       vec_any(member, &suspect->members, is_peer(corr, *member)) ||
	       vec_any(owner, &corr->verdict.owners,
		       compared_host(corr, owner->host)->victim_of == suspect) ||
	       vec_any(peer, corr->peers, suspect->peer && !strcmp(suspect->peer, peer->text));
}

static void keep_suspects(struct correlation *corr,
			  bool (*test)(const struct correlation *corr,
				       const struct fleet_suspect *suspect))
{
	vec_for_each(each, &corr->verdict.suspects) {
		if (test(corr, *each))
			continue;
		if ((*each)->host)
			vec_keep(own, &compared_host(corr, (*each)->host)->suspects, *own != *each);
		free_suspect(*each);
		*each = NULL;
	}
	vec_keep(each, &corr->verdict.suspects, *each);
}

/* Whether a host that did not tell all has the job, or the address, is unknown too. */
static bool is_silence_told(const struct correlation *corr, const struct compared_host *host)
{
	if (suspect_of(host, "went-silent"))
		return false;
	if (corr->verdict.owners.count)
		return host->is_peer;
	return host->is_in_scope || !host->host->covered_ns || host->is_stale ||
	       host->host->failure;
}

/* All hosts are compared first, since it may be only the others that show the peer's fault. */
static void narrow_to_peer(struct correlation *corr)
{
	if (!corr->peers->count)
		return;
	keep_suspects(corr, concerns_peer);
	vec_keep(victim, &corr->verdict.unexplained, is_peer(corr, victim->host));
}

/*
 * Hard faults come first. But a large fleet always has some that hurt no one, so a link that has
 * long been down, or that went down once and came back, yields to a better explanation.
 */
static void find_tiers(struct fleet_verdict *verdict)
{
	const bool has_better = vec_any(
		each, &verdict->suspects,
		(*each)->explained && ((*each)->tier != TIER_HARD_FAULT || (*each)->is_confirmed));

	vec_for_each(each, &verdict->suspects) {
		struct fleet_suspect *suspect = *each;
		const bool yields = !suspect->time_ns || (suspect->has_recovered && has_better);

		if (suspect->explained && suspect->level == HEALTH_WARNING &&
		    !suspect->members.count && !signal_rules[suspect->signal].is_flow_control)
			suspect->level = HEALTH_CRITICAL;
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
	if (left->level != right->level)
		return COMPARE(right->level, left->level);
	if (left->by != right->by)
		return COMPARE(left->by, right->by);
	if (left->time_ns != right->time_ns)
		return COMPARE(left->time_ns, right->time_ns);
	if (left->strength != right->strength)
		return COMPARE(right->strength, left->strength);
	return COMPARE(left->serial, right->serial);
}

static enum health level_of(const struct correlation *corr)
{
	const struct fleet_verdict *verdict = &corr->verdict;
	enum health level =
		verdict->groups.count ? verdict->groups.at[0].worst.finding->level : HEALTH_OK;

	if (corr->fleet->is_partial)
		return HEALTH_UNKNOWN;
	vec_for_each(suspect, &verdict->suspects)
		level = MAX(level, (*suspect)->level);
	vec_for_each(victim, &verdict->unexplained)
		level = MAX(level, victim->level);
	return !level && (verdict->silent.count || verdict->problems.count) ? HEALTH_UNKNOWN
									    : level;
}

static void correlation_free(struct correlation *corr)
{
	vec_for_each(host, &corr->hosts) {
		vec_for_each(link, &host->links)
			vec_free(&link->peers);
		vec_free(&host->links);
		vec_free(&host->jobs);
		vec_free(&host->suspects);
	}
	vec_for_each(rail, &corr->rails) {
		vec_free(&(*rail)->links);
		free(*rail);
	}
	vec_free(&corr->hosts);
	vec_free(&corr->by_kind);
	vec_free(&corr->kinds);
	vec_free(&corr->addresses);
	vec_free(&corr->rails);
	vec_free(&corr->symptomatic);
}

struct fleet_verdict fleet_correlate(struct fleet *fleet, const struct qp_filter *filter)
{
	struct correlation corr = { fleet, &filter->peers, .verdict.job = filter->job };

	fleet_finish(fleet);
	vec_copy(&corr.verdict.problems, &fleet->problems);
	vec_copy(&corr.verdict.notes, &fleet->notes);
	list_hosts(&corr);
	find_range(&corr);
	list_links(&corr);
	find_kinds(&corr);
	judge_coverage(&corr);
	count_scope(&corr);
	find_peer(&corr);
	find_symptoms(&corr);
	find_addresses(&corr);
	for (corr.pass = passes; corr.pass < passes + ARRAY_SIZE(passes); corr.pass++)
		corr.pass->make(&corr);
	note_unjudged(&corr);
	keep_suspects(&corr, concerns_job);
	vec_keep(silence, &corr.verdict.silent,
		 is_silence_told(&corr, compared_host(&corr, silence->host)));
	list_victims_and_findings(&corr);
	find_tiers(&corr.verdict);
	narrow_to_peer(&corr);
	vec_sort(&corr.verdict.suspects, suspect_order);
	corr.verdict.level = level_of(&corr);
	correlation_free(&corr);
	return corr.verdict;
}

void fleet_verdict_free(struct fleet_verdict *verdict)
{
	vec_for_each(suspect, &verdict->suspects)
		free_suspect(*suspect);
	vec_for_each(group, &verdict->groups)
		vec_free(&group->hosts);
	vec_free(&verdict->groups);
	vec_free(&verdict->owners);
	vec_free(&verdict->suspects);
	vec_free(&verdict->unexplained);
	vec_free(&verdict->silent);
	vec_free(&verdict->problems);
	vec_free(&verdict->notes);
}
