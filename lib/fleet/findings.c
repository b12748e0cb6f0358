// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Accounts for every finding of every host in scope. The comparison never excuses one: it is a
 * suspect's or a victim's, and then the suspect is at least as grave, or it is listed as it is.
 */
#include <sys/param.h>

#include "fleet/passes.h"

const char unexplained_cause[] =
	"Its packets are lost or go unanswered, and no host or rail stands out as the cause. "
	"That may be a switch between them, or a peer that is not in the input.";
const char unexplained_next[] = "Run \"rdmastat locate\" on one of them to find the peers.";

typedef VEC(struct host_finding) host_findings;

/* Loss that is the same everywhere comes with load; timeouts at that rate never do. */
static struct fleet_victim *add_if_unexplained(struct correlation *corr,
					       const struct compared_host *host)
{
	struct fleet_victim worst = { 0 };

	vec_for_each(link, &host->links) {
		for (enum counter_signal signal = 0; signal < MEANS_COUNT; signal++) {
			const double usual = link->rail && signal != MEANS_TIMEOUT
						     ? link->rail->spread[signal].low
						     : 0;

			if ((link->symptoms & ~link->of_setting & OUTAGE_SYMPTOMS &
			     SIGNAL_MASK(signal)) &&
			    rate_of(link, signal) >=
				    MAX(signal_rules[signal].loud, FAR_MORE * usual) &&
			    symptom_is_worse(link->loudest[signal], worst.symptom))
				worst = (struct fleet_victim){ host->host, &link->history->link,
							       link->loudest[signal],
							       HEALTH_WARNING };
		}
	}
	if (!worst.link)
		return NULL;
	vec_push(&corr->verdict.unexplained, worst);
	return vec_last(&corr->verdict.unexplained);
}

static bool is_symptom(const struct finding *finding)
{
	const uint64_t signals = ALL_SYMPTOMS | SIGNAL_MASK(MEANS_FAILED_REQUEST);

	return finding_is_growth(finding) && ((signals & SIGNAL_MASK(finding->info->signal)) ||
					      finding_suspect(finding) == SUSPECT_PEER);
}

/* What is merely odd about a host does not keep it from being another's victim. */
static bool is_grave(const struct fleet_suspect *suspect)
{
	return suspect->explained || suspect->level == HEALTH_CRITICAL;
}

/* The suspect that says enough about a finding of this link, which may be NULL; or NULL. */
static struct fleet_suspect *suspect_for(const struct compared_link *link,
					 const struct finding *finding, bool is_victim)
{
	const struct rule *rule = finding->setting ? finding->setting : finding->rule;
	struct fleet_suspect *suspect = link ? link->suspect : NULL;
	const uint64_t causes = suspect ? signal_rules[suspect->signal].causes : 0;

	if (link && (link->oddity || suspect) && suspect_of(link->host, rule->name))
		return suspect_of(link->host, rule->name);
	if (suspect && is_symptom(finding))
		return is_grave(suspect) || suspect->signal || !is_victim ? suspect : NULL;
	return causes && finding_is_growth(finding) &&
			       signal_rules[finding->info->signal].causes == causes
		       ? suspect
		       : NULL;
}

/* Whether the finding is what a suspect's own line says. */
static bool is_headline(const struct compared_host *host, const struct finding *finding)
{
	const struct sentence problem = finding_sentence(finding);

	return suspect_of(host, finding->rule->name) ||
	       vec_any(own, &host->suspects,
		       strcmp((*own)->problem.text, problem.text) == 0 &&
			       (!finding->history || (*own)->link == &finding->history->link));
}

/* `of_symptoms` is the level of what explains the host's symptoms, or NULL. */
static void add_findings(const struct compared_host *host, enum health *of_symptoms,
			 host_findings *rest)
{
	vec_for_each(finding, &host->host->engine.findings) {
		struct fleet_suspect *suspect =
			suspect_for(compared_link(host, finding->history), finding, of_symptoms);
		enum health *level = suspect		   ? &suspect->level
				     : is_symptom(finding) ? of_symptoms
							   : NULL;
		const bool is_left = is_fault(finding) && !makes_suspect(host, finding);

		if (is_left && level)
			*level = MAX(*level, finding->level);
		/* Only the finding says which QPs failed. Of the peer, all is told. */
		if ((is_left && (!level || finding->failed.count)) ||
		    (host->is_peer && finding->level != HEALTH_UNKNOWN &&
		     !is_headline(host, finding)))
			vec_push(rest, (struct host_finding){ host->host, finding });
	}
}

static void add_host(struct correlation *corr, struct compared_host *host, host_findings *rest)
{
	struct fleet_victim *unexplained;

	vec_for_each(own, &host->suspects) {
		if (is_grave(*own)) {
			add_findings(host, &(*own)->level, rest);
			return;
		}
	}
	if (host->victim_of) {
		vec_push(&host->victim_of->victims, host->victim);
		add_findings(host, &host->victim_of->level, rest);
	} else {
		unexplained = add_if_unexplained(corr, host);
		add_findings(host, unexplained ? &unexplained->level : NULL, rest);
	}
}

static bool is_worse(const struct finding *a, const struct finding *b)
{
	if (a->level != b->level)
		return a->level > b->level;
	return !a->failed.count != !b->failed.count ? a->failed.count > 0 : a->amount > b->amount;
}

static bool is_of_group(const struct finding *finding, const struct finding_group *group)
{
	const struct finding *other = group->worst.finding;

	return other->rule == finding->rule && other->setting == finding->setting &&
	       other->fact == finding->fact &&
	       (!finding_is_growth(finding) || strcmp(other->counter, finding->counter) == 0);
}

/* The findings of one host follow each other. */
static void add_to_group(struct fleet_verdict *verdict, const struct host_finding *new)
{
	const struct finding *finding = new->finding;
	struct finding_group *group = NULL;

	vec_for_each(known, &verdict->groups)
		if (is_of_group(finding, known))
			group = known;
	if (!group) {
		vec_push(&verdict->groups, (struct finding_group){ .worst = *new });
		group = vec_last(&verdict->groups);
	}
	if (is_worse(finding, group->worst.finding))
		group->worst = *new;
	if (!group->hosts.count || vec_last(&group->hosts)->host != new->host)
		vec_push(&group->hosts, *new);
	else if (is_worse(finding, vec_last(&group->hosts)->finding))
		*vec_last(&group->hosts) = *new;
}

static void describe_group(const struct correlation *corr, struct finding_group *group,
			   const host_findings *rest)
{
	history_list links = { 0 };

	group->is_fleet_wide = is_fleet_wide(corr, group->hosts.count);
	if (!group->is_fleet_wide)
		return;
	vec_for_each(each, rest)
		if (each->finding->history && is_of_group(each->finding, group))
			vec_push(&links, (struct history *)each->finding->history);
	group->common = common_phrase(&links);
	vec_free(&links);
}

static int group_order(const void *a, const void *b)
{
	const struct finding *left = ((const struct finding_group *)a)->worst.finding;
	const struct finding *right = ((const struct finding_group *)b)->worst.finding;

	if (left->level != right->level)
		return COMPARE(right->level, left->level);
	if (left->rule != right->rule)
		return COMPARE(left->rule, right->rule);
	if (left->setting != right->setting || left->fact != right->fact)
		return left->fact != right->fact ? COMPARE(left->fact, right->fact)
						 : COMPARE(left->setting, right->setting);
	return finding_is_growth(left) ? strcmp(left->counter, right->counter) : 0;
}

/* Another host's finding concerns the peer if a QP to it failed. */
static bool concerns_peer(const struct correlation *corr, const struct host_finding *each)
{
	return !corr->peers->count || compared_host(corr, each->host)->is_peer ||
	       vec_any(qp, &each->finding->failed, vec_find(corr->peers, &qp->peer, peer_compare));
}

void list_victims_and_findings(struct correlation *corr)
{
	host_findings rest = { 0 };

	vec_for_each(host, &corr->hosts)
		if (host->is_in_scope && !host->is_stale)
			add_host(corr, host, &rest);
	vec_keep(each, &rest, concerns_peer(corr, each));
	vec_for_each(each, &rest)
		add_to_group(&corr->verdict, each);
	vec_for_each(group, &corr->verdict.groups)
		describe_group(corr, group, &rest);
	vec_sort(&corr->verdict.groups, group_order);
	vec_free(&rest);
}
