// SPDX-License-Identifier: GPL-2.0-or-later
/* Suspects by links that are down, slow or missing. */
#include <sys/param.h>

#include "fleet/passes.h"
#include "health/compare.h"

#define HARD_FAULT "hard-fault"
#define SLOW_LINK "slow-link"
/* Among hosts with fewer links, one that lacks some is as likely of another make. */
#define MISSING_AMONG_MIN 4

/* What no switch can cause is kept apart, and so is a link that has long been down. */
struct faults {
	fault_list fresh, old, of_device;
};

static bool is_named(const struct rule *rule, const char *fleet_name)
{
	return rule->fleet_name && strcmp(rule->fleet_name, fleet_name) == 0;
}

bool makes_suspect(const struct compared_host *host, const struct finding *finding)
{
	const struct rule *rule = finding->rule;

	if (!is_fault(finding))
		return false;
	if (rule->id == RULE_NO_USABLE_LINK)
		return host->links.count;
	return (is_named(rule, HARD_FAULT) || is_named(rule, SLOW_LINK)) &&
	       compared_link(host, finding->history);
}

static struct fault fault_of(struct compared_link *link, const struct finding *finding)
{
	return (struct fault){ link,
			       finding->rule->fleet_name,
			       finding->level,
			       finding_sentence(finding),
			       finding_cause(finding),
			       finding_next(finding) };
}

/* Accuses what many hosts share, and returns the rest, which the caller frees. */
static fault_list accuse_shared(struct correlation *corr, struct faults *faults, uint64_t symptoms)
{
	fault_list *const lists[] = { &faults->fresh, &faults->old, &faults->of_device };
	fault_list rest = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (lists[i] != &faults->of_device)
			accuse_switches(corr, lists[i], symptoms);
		accuse_fleet(corr, lists[i], symptoms);
		vec_for_each(fault, lists[i])
			vec_push(&rest, *fault);
		vec_free(lists[i]);
	}
	vec_sort(&rest, fault_order);
	return rest;
}

/* Uncabled ports are common, so one that was never up counts only if others of its rail are. */
static bool stays_down(const struct compared_link *link)
{
	const struct rail *rail = link->rail;
	size_t active_siblings = 0;

	if (!rail || !link->history->has_state || link->history->presence != LINK_PRESENT ||
	    history_is_active(link->history) || link->has_moved)
		return false;
	/* A link that pods take is down while none has it. */
	if (rail->active_in_pods && !is_in_pod(link))
		return false;
	if (2 * rail->active >= rail->links.count)
		return true;
	vec_for_each(other, &link->host->links)
		active_siblings += other->rail && history_is_active(other->history);
	return rail->active >= 2 && 10 * rail->active >= rail->links.count &&
	       2 * active_siblings > link->host->rail_count;
}

/* A link has one hard fault, in the words of its gravest finding and from the time of its first. */
static void add_hard_fault(struct compared_link *link, struct faults *faults)
{
	const struct finding *gravest = NULL;
	struct fault fault = { link, NULL, HEALTH_CRITICAL };
	int64_t time_ns = 0;
	uint64_t times = 0;

	vec_for_each(finding, &link->host->host->engine.findings) {
		const bool is_old = finding->ongoing && !link->history->was_active;

		if (!is_fault(finding) || !is_named(finding->rule, HARD_FAULT) ||
		    (finding->history && finding->history != link->history))
			continue;
		fault.level = gravest ? MAX(fault.level, finding->level) : finding->level;
		/* That no link is up says less than what happened to this one. */
		if (!gravest || !gravest->history ||
		    (finding->history &&
		     (finding->level != gravest->level ? finding->level > gravest->level
						       : finding->rule < gravest->rule)))
			gravest = finding;
		if (finding->history && !is_old)
			time_ns = earlier_time(time_ns, finding->from_ns);
		times += MAX(finding->times, 1) + (finding->rule->id == RULE_FLAPPING);
	}
	if (gravest && (time_ns || !stays_down(link))) {
		const enum health level = time_ns ? HEALTH_CRITICAL : fault.level;

		fault = fault_of(link, gravest);
		fault.level = level;
	} else if (stays_down(link)) {
		fault.level = HEALTH_CRITICAL;
		fault.problem =
			sentence_of("the link is %s, and this rail is up on %zu host%s like it",
				    fact_phrase(FACT_STATE, link->history->facts[FACT_STATE]).text,
				    link->rail->active, plural(link->rail->active));
		fault.cause = rule_by_id(RULE_DOWN)->cause;
		fault.next = rule_by_id(RULE_DOWN)->next;
	} else {
		return;
	}
	fault.time_ns = time_ns;
	if (gravest && finding_suspect(gravest) == SUSPECT_HOST) {
		fault.signal = MEANS_DEVICE_FAULT;
		vec_push(&faults->of_device, fault);
		return;
	}
	fault.has_recovered = times == 1 && history_is_active(link->history);
	vec_push(time_ns ? &faults->fresh : &faults->old, fault);
}

void judge_hard_faults(struct correlation *corr)
{
	struct faults faults = { 0 };
	fault_list rest;

	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			add_hard_fault(link, &faults);
	rest = accuse_shared(corr, &faults, OUTAGE_SYMPTOMS);
	vec_for_each(fault, &rest) {
		struct compared_host *host = fault->link->host;
		struct fleet_suspect *suspect = accuse(corr, host, fault);

		if (!suspect)
			continue;
		suspect->tier = TIER_HARD_FAULT;
		/* A NIC that stalls sends pause until it gives up. */
		explain(corr, suspect, OUTAGE_SYMPTOMS | (fault->signal ? HELD_BACK_SYMPTOMS : 0),
			0,
			fault->time_ns	? RELATED_AS_PEER
			: host->is_idle ? RELATED_SURELY
					: RELATED_BY_RAIL);
	}
	vec_free(&rest);
}

/*
 * A link that has long been down on an idle host is usually being repaired. But a host also looks
 * idle once its job hangs, so such a link explains the timeouts that nothing better has.
 */
void judge_idle_faults(struct correlation *corr)
{
	vec_for_each(suspect, &corr->verdict.suspects)
		if ((*suspect)->level == HEALTH_CRITICAL && (*suspect)->link &&
		    !(*suspect)->time_ns)
			explain(corr, *suspect, TIMEOUT_SYMPTOM, OUTAGE_SYMPTOMS, RELATED_LOUDLY);
}

static void add_slower_links(const struct rail *rail, fault_list *slow)
{
	const struct rule *rule = rule_by_id(RULE_SLOWER_THAN_PEERS);
	history_list peers = { 0 };
	struct value usual;
	size_t votes;

	vec_for_each(link, &rail->links)
		vec_push(&peers, (struct history *)(*link)->history);
	usual = usual_value(rule, &peers, &votes);
	vec_for_each(link, &rail->links)
		if (differs_from_usual(rule, (*link)->history, usual))
			vec_push(slow, fault_of_difference(*link, rule, usual, votes));
	vec_free(&peers);
}

static void compare_speeds(const struct kind *kind, fault_list *faults)
{
	fault_list slow = { 0 };
	size_t whole_hosts = 0;

	for (size_t i = 0; i < kind->hosts[0]->rail_count; i++)
		add_slower_links(kind->hosts[0]->links.at[i].rail, &slow);
	for (size_t i = 0; i < kind->count; i++)
		vec_for_each(link, &kind->hosts[i]->links)
			link->host->usual_links += link->rail && history_is_active(link->history);
	vec_for_each(fault, &slow)
		whole_hosts += history_is_active(fault->link->history) &&
			       !--fault->link->host->usual_links;
	/* Several hosts that are slower on every link were built or cabled that way. */
	vec_for_each(fault, &slow)
		if (whole_hosts < KIND_MIN || fault->link->host->usual_links)
			vec_push(faults, *fault);
	vec_free(&slow);
}

void judge_slow_links(struct correlation *corr)
{
	struct faults faults = { 0 };
	fault_list rest;

	vec_for_each(host, &corr->hosts) {
		vec_for_each(finding, &host->host->engine.findings) {
			struct compared_link *link = compared_link(host, finding->history);
			fault_list *list = finding->rule->suspect == SUSPECT_HOST
						   ? &faults.of_device
						   : &faults.old;

			if (link && is_fault(finding) && is_named(finding->rule, SLOW_LINK))
				vec_push(list, fault_of(link, finding));
		}
	}
	vec_for_each(kind, &corr->kinds)
		compare_speeds(kind, &faults.old);
	rest = accuse_shared(corr, &faults, 0);
	vec_for_each(fault, &rest) {
		struct fleet_suspect *suspect = accuse(corr, fault->link->host, fault);

		if (suspect)
			explain(corr, suspect, HELD_BACK_SYMPTOMS, 0, RELATED_BY_RAIL);
	}
	vec_free(&rest);
}

/* Whether the host has the other's board, and some of its links but not all. */
static bool lacks_links(const struct compared_host *host, const struct compared_host *whole)
{
	size_t same = 0;

	if (host->rail_count >= whole->rail_count || strcmp(host->board, whole->board) != 0)
		return false;
	for (size_t i = 0; i < whole->rail_count && same < host->rail_count; i++)
		same += is_alike(&whole->links.at[i], &host->links.at[same]);
	return same == host->rail_count;
}

/* Whether a host with fewer links is more likely one of the usual kind than of another make. */
static bool belongs_to(const struct compared_host *host, const struct kind *usual)
{
	const struct compared_host *whole = usual->hosts[0];
	const size_t count = host->links.at[0].rail->kind->count;
	const size_t factor = whole->rail_count < MISSING_AMONG_MIN ? ODD_AMONG
			      : usual->count < KIND_MIN		    ? 1
								    : KIND_MIN;

	if (count <= KIND_MIN && count < usual->count &&
	    !compare_without_digits(host->host->name, whole->host->name))
		return true;
	return factor * count <= usual->count && 2 * host->rail_count >= whole->rail_count;
}

/* Devices are numbered as they are found, so the name that is missing says little. */
static void accuse_of_lack(struct correlation *corr, struct compared_host *host,
			   const struct kind *usual)
{
	if (host->host->failure || host->host->engine.has_hidden_links || !belongs_to(host, usual))
		return;
	accuse(corr, host,
	       &(struct fault){
		       .level = HEALTH_WARNING,
		       .problem = sentence_of(
			       "it has %zu link%s, and %zu host%s otherwise like it %zu",
			       host->rail_count, plural(host->rail_count), usual->count,
			       plural(usual->count), usual->hosts[0]->rail_count),
		       .cause = "A device has failed or its driver did not start, unless the host "
				"was built that way.",
		       .next = "Look for the device with lspci there, and read the kernel log." });
}

void judge_missing_links(struct correlation *corr)
{
	if (corr->fleet->is_partial || corr->fleet->omits_idle_links)
		return;
	vec_for_each(rare, &corr->kinds)
		vec_for_each(usual, &corr->kinds)
			for (size_t i = 0;
			     i < rare->count && lacks_links(rare->hosts[0], usual->hosts[0]); i++)
				accuse_of_lack(corr, rare->hosts[i], usual);
}
