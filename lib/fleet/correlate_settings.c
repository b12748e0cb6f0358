// SPDX-License-Identifier: GPL-2.0-or-later
/* Suspects by links that are set up, or used, unlike the same link of other hosts. */
#include <sys/param.h>

#include "fleet/passes.h"
#include "health/compare.h"

/* A setting that is a fault when it differs is meant if over one host in so many has it. */
#define MEANT_AMONG 4
/* A link is busy from this part of its speed on. */
#define BUSY_SHARE 0.01

/* One rule on all rails. */
struct comparison {
	struct correlation *corr;
	const struct rule *rule;
	fault_list odd;
	bool is_noted;
};

/* A rule that holds where a setting is wrong by itself, such as ACS, and gives "check" a note. */
static bool is_condition(const struct rule *rule)
{
	return rule->test == TEST_IS_SET && rule->level == HEALTH_OK && !rule->needs_symptom &&
	       fact_table[rule->fact].part == PART_CONFIG;
}

/* Links of one rail that differ in these may be for other work, as a storage NIC is. */
static int make_order(const void *a, const void *b)
{
	static const enum fact_id make[] = { FACT_BOARD, FACT_SPEED };
	const struct history *left = (*(struct compared_link *const *)a)->history;
	const struct history *right = (*(struct compared_link *const *)b)->history;
	int order = COMPARE(history_is_excused(left, EXCUSE_VIRTUAL),
			    history_is_excused(right, EXCUSE_VIRTUAL));

	for (size_t i = 0; !order && i < ARRAY_SIZE(make); i++)
		order = value_compare(left->facts[make[i]], right->facts[make[i]]);
	return order;
}

static bool takes_part(const struct rule *rule, const struct compared_link *compared)
{
	const struct history *link = compared->history;
	/* The hypervisor or the physical function's owner sets these, each in its own way. */
	const bool is_others_to_set =
		is_condition(rule) || (rule->test == TEST_MINORITY && rule->fact != FACT_GPUDIRECT);

	/* Each pod gets the next free GID. */
	if (rule->fact == FACT_GID_INDEX && is_in_pod(compared))
		return false;
	/* Metrics and JSON print nothing for ACS, both where it is off and where it is unknown. */
	if (rule->fact == FACT_ACS_REDIRECT && !value_is_known(link->facts[rule->fact]) &&
	    strstr(value_text(link->facts[FACT_CONFIG_UNSEEN]), "ACS"))
		return false;
	return !history_is_excused(link, rule->excuses | EXCUSE_DOWN |
						 (is_others_to_set ? EXCUSE_VIRTUAL : 0)) &&
	       link->facts[rule->fact].state != IS_UNKNOWN;
}

static void add_odd_link(struct comparison *comparison, struct compared_link *link,
			 struct value usual, size_t votes)
{
	const struct rule *rule = comparison->rule;
	struct finding finding = { rule, .history = link->history, .ongoing = true,
				   .found = link->history->facts[rule->fact], .expected = usual };
	struct sentence detail = finding_fill(&finding, rule->detail);
	struct fault fault = fault_of_difference(link, rule, usual, votes);

	finding.detail = detail.text;
	fault.is_oddity = true;
	if (is_condition(rule))
		fault.problem = sentence_of("%.500s, unlike on %zu host%s like it",
					    finding_problem(&finding).text, votes, plural(votes));
	fault.next = fleet_text(comparison->corr->fleet, finding_advice(&finding).text);
	vec_push(&comparison->odd, fault);
}

static bool is_odd(const struct rule *rule, const struct history *link, struct value usual,
		   size_t among)
{
	const struct value own = link->facts[rule->fact];

	if (is_condition(rule))
		return value_is_set(own);
	/* Among a few hosts, a newer version is the first of an upgrade. */
	return differs_from_usual(rule, link, usual) &&
	       (rule->fact != FACT_FIRMWARE || among >= ODD_AMONG ||
		strverscmp(value_text(own), value_text(usual)) < 0);
}

/* Where no side is the odd one, as between two hosts, a difference is still worth knowing. */
static void note_difference(struct comparison *comparison, const compared_links *alike)
{
	const struct rule *rule = comparison->rule;
	const enum fact_id id = rule->fact;
	const struct history *first = alike->at[0]->history;

	vec_for_each(each, alike) {
		const struct history *other = (*each)->history;

		if (comparison->is_noted || (!differs_from_usual(rule, first, other->facts[id]) &&
					     !differs_from_usual(rule, other, first->facts[id])))
			continue;
		add_note(comparison->corr, "if these hosts share jobs, set them up alike",
			 "%s differs between hosts: it is %.40s on %.60s " LINK_FMT
			 ", and %.40s on %.60s",
			 fact_table[id].words, fact_phrase(id, first->facts[id]).text,
			 alike->at[0]->host->host->name, LINK_ARG(&first->link),
			 fact_phrase(id, other->facts[id]).text, (*each)->host->host->name);
		comparison->is_noted = true;
	}
}

static void compare_alike(struct comparison *comparison, const compared_links *alike)
{
	const struct rule *rule = comparison->rule;
	const size_t among = rule->level == HEALTH_OK ? ODD_AMONG : MEANT_AMONG;
	history_list peers = { 0 };
	size_t votes = 0, odd = 0;
	struct value usual;

	/* Where other links carry RDMA and these never have, no job depends on their settings. */
	if (!vec_any(link, alike, (*link)->history->has_carried || !comparison->corr->has_carried))
		return;
	vec_for_each(link, alike)
		vec_push(&peers, (struct history *)(*link)->history);
	usual = usual_value(rule, &peers, &votes);
	vec_for_each(link, &peers)
		odd += is_odd(rule, *link, usual, peers.count);
	votes = is_condition(rule) ? peers.count - odd : votes;
	if (odd && votes >= 2 &&
	    (rule->test == TEST_BELOW_MOST || odd <= MAX(1, peers.count / among))) {
		vec_for_each(link, alike)
			if (is_odd(rule, (*link)->history, usual, peers.count))
				add_odd_link(comparison, *link, usual, votes);
	} else if (rule->fact != FACT_FIRMWARE && !is_condition(rule)) {
		note_difference(comparison, alike);
	}
	vec_free(&peers);
}

static int make_and_host_order(const void *a, const void *b)
{
	const int order = make_order(a, b);

	return order ? order
		     : COMPARE((*(struct compared_link *const *)a)->host,
			       (*(struct compared_link *const *)b)->host);
}

static void compare_rail(struct comparison *comparison, const struct rail *rail)
{
	compared_links alike = { 0 };

	vec_for_each(link, &rail->links) {
		if (takes_part(comparison->rule, *link))
			vec_push(&alike, *link);
		if (link < vec_last(&rail->links) && !make_order(link, link + 1))
			continue;
		compare_alike(comparison, &alike);
		alike.count = 0;
	}
	vec_free(&alike);
}

/* A link that is a suspect for what the setting brings about stays one suspect, with the cause. */
static void join_with_suspect(const struct rule *rule, const struct fault *fault)
{
	struct fleet_suspect *suspect = fault->link->suspect;

	if (!suspect || !suspect->host || suspect->tier == TIER_HARD_FAULT ||
	    suspect->has_setting ||
	    !(rule->explains & SIGNAL_MASK(suspect->address ? MEANS_TIMEOUT : suspect->signal)))
		return;
	/* A wrong GID or MAC address lets nothing through, so it is not why a busy link stopped. */
	if (suspect->address && fault->link->history->busy_ns)
		return;
	suspect->has_setting = true;
	suspect->rule = fault->rule;
	suspect->problem =
		sentence_of("%.300s, and %.300s", fault->problem.text, suspect->problem.text);
	suspect->cause = fault->cause;
	suspect->next = fault->next;
}

static void accuse_odd_links(struct correlation *corr, const struct rule *rule, fault_list *odd)
{
	vec_sort(odd, fault_order);
	vec_for_each(fault, odd)
		join_with_suspect(rule, fault);
	vec_for_each(fault, odd) {
		accuse(corr, fault->link->host, fault);
		if (fault->link->symptoms & rule->explains & LOSS_SYMPTOMS)
			explain(corr, fault->link->oddity, LOSS_SYMPTOMS, 0, RELATED_BY_RAIL);
	}
}

/* A setting that all hosts have may still be why one of them stands out. */
static void join_own_settings(const struct compared_host *host)
{
	vec_for_each(finding, &host->host->engine.findings) {
		struct compared_link *link = compared_link(host, finding->history);

		if (link && finding->setting)
			join_with_suspect(
				finding->setting,
				&(struct fault){ link, finding->setting->name, finding->level,
						 sentence_of("%s", finding->setting_problem),
						 finding_cause(finding), finding_next(finding) });
	}
}

void judge_settings(struct correlation *corr)
{
	vec_for_each(rail, &corr->rails)
		vec_sort(&(*rail)->links, make_and_host_order);
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++) {
		struct comparison comparison = { corr, rule };

		if ((!rule_compares(rule) && !is_condition(rule)) || rule->fact == FACT_SPEED)
			continue;
		vec_for_each(rail, &corr->rails)
			compare_rail(&comparison, *rail);
		accuse_odd_links(corr, rule, &comparison.odd);
		vec_free(&comparison.odd);
	}
	vec_for_each(host, &corr->hosts)
		join_own_settings(host);
}

static uint32_t job_of(const struct compared_link *link)
{
	return link->host->jobs.at[0];
}

static int job_and_traffic_order(const void *a, const void *b)
{
	const struct compared_link *left = *(struct compared_link *const *)a;
	const struct compared_link *right = *(struct compared_link *const *)b;

	return job_of(left) != job_of(right) ? COMPARE(job_of(left), job_of(right))
					     : COMPARE(left->traffic, right->traffic);
}

/*
 * A host with half of its rails idle or more may have been given fewer of the job's ranks, and one
 * that suffers may only be waiting for a peer.
 */
static bool works_otherwise(const struct compared_link *link, double usual)
{
	size_t busy = 0, idle = 0;

	vec_for_each(other, &link->host->links) {
		if (!other->rail || !history_is_sibling(other->history, link->history))
			continue;
		busy += 2 * other->traffic > usual;
		idle += FAR_MORE * other->traffic < usual;
	}
	return busy > idle && !link->suspect && !link->symptoms && !link->host->victim_of;
}

/* The links are those of one rail on the hosts of one job, the least busy first. */
static void accuse_idle(struct correlation *corr, struct compared_link **links, size_t count)
{
	const size_t few = MAX(1, count / ODD_AMONG);
	const struct compared_link *usual = links[MIN(few, count - 1)];
	const double speed = (double)usual->history->facts[FACT_SPEED].number;

	/* Traffic on a link without QPs of the job is another's, such as a file system's. */
	if (count < KIND_MIN || !usual->qps->jobs.count || 8 * usual->traffic <= BUSY_SHARE * speed)
		return;
	for (size_t i = 0; FAR_MORE * links[i]->traffic < usual->traffic; i++) {
		if (!works_otherwise(links[i], usual->traffic))
			continue;
		accuse(corr, links[i]->host,
		       &(struct fault){
			       links[i], NULL, HEALTH_WARNING,
			       sentence_of("the link carries %.1f Gb/s, and this rail %.1f Gb/s or "
					   "more on %zu other hosts of its job",
					   8e-9 * links[i]->traffic, 8e-9 * usual->traffic,
					   count - few),
			       "The job does not use the link on this host, and its collectives "
			       "wait for the links that carry more. That is no fault if it has "
			       "fewer ranks here.",
			       rule_by_id(RULE_QUIET_RAIL)->next, .is_oddity = true });
	}
}

/* Only a host with a single job tells whose its traffic is. */
void judge_idle_rails(struct correlation *corr)
{
	vec_for_each(rail, &corr->rails) {
		compared_links links = { 0 };

		vec_for_each(link, &(*rail)->links)
			if ((*link)->host->jobs.count == 1 && history_is_active((*link)->history) &&
			    !(*link)->is_unread && !(*link)->host->has_stopped &&
			    (*link)->history->bytes_ns)
				vec_push(&links, *link);
		vec_sort(&links, job_and_traffic_order);
		for (size_t first = 0, end = 1; end <= links.count; end++) {
			if (end < links.count && job_of(links.at[end]) == job_of(links.at[first]))
				continue;
			accuse_idle(corr, links.at + first, end - first);
			first = end;
		}
		vec_free(&links);
	}
}
