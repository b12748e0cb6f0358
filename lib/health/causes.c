// SPDX-License-Identifier: GPL-2.0-or-later
/* Joins each fault with the setting that explains it, and fits advice to the link. */
#include "health/judges.h"

/* What to add to the advice on a fault that no setting is known to explain. */
static const struct {
	enum counter_signal symptom;
	enum fact_id fact; /* it must be known */
	const char *text;
} own_values[] = {
	{ MEANS_BAD_LENGTH, FACT_RDMA_MTU,
	  "Here the MTU of {netdev} is {mtu}, which allows an RDMA MTU of {rdma_mtu}." },
	{ MEANS_TIMEOUT, FACT_GID_INDEX, "Here the routable GID has index {gid_index}." },
	{ MEANS_NO_BUFFER, FACT_RNR_TIMER, "Here min_rnr_timer is up to {rnr_timer_us}." },
	{ MEANS_FAILED_REQUEST, FACT_ACS_REDIRECT,
	  "If the job printed status 4, suspect ACS, which is on at {acs_redirect}." },
};

/* A connection's death counts as what led up to it. Few counters of lengths have a signal. */
static enum counter_signal symptom_of(const struct finding *fault)
{
	if (!finding_is_growth(fault) || !fault->level)
		return MEANS_NOTHING;
	if (strstr(fault->counter, "invalid_req") ||
	    (!fault->info->signal && strstr(fault->counter, "_len")))
		return MEANS_BAD_LENGTH;
	return finding_is_death(fault) && fault->found.number ? MEANS_TIMEOUT : fault->info->signal;
}

/* A change explains only what began after it. A condition may be seen one period late. */
static bool explains(const struct finding *setting, const struct finding *fault)
{
	const struct rule *rule = setting->rule;

	if (setting->history != fault->history ||
	    !(rule->explains & SIGNAL_MASK(symptom_of(fault))))
		return false;
	if (rule->test == TEST_CHANGED)
		return fault->from_ns >= setting->from_ns;
	return fault->to_ns + part_table[fact_table[rule->fact].part].period_ns >
		       setting->from_ns &&
	       fault->from_ns < setting->to_ns;
}

static void join_with_setting(struct engine *engine, struct finding *fault)
{
	struct finding *first = NULL;

	vec_for_each(setting, &engine->recent)
		if (explains(setting, fault) && (!first || setting->rule < first->rule))
			first = setting;
	if (!first)
		return;
	first->is_hidden = true;
	fault->setting = first->rule;
	finding_replace_text(&fault->setting_problem, finding_problem(first).text);
	finding_replace_text(&fault->hint, finding_next(first));
}

static void add_own_values(struct finding *fault)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_values); i++) {
		const char *next = finding_next(fault);
		struct sentence advice = { "" };

		if (own_values[i].symptom != symptom_of(fault) ||
		    !value_is_known(fault->history->facts[own_values[i].fact]))
			continue;
		sentence_add(&advice, "%s%s%s", next ? next : "", next ? " " : "",
			     finding_fill(fault, own_values[i].text).text);
		finding_replace_text(&fault->hint, advice.text);
	}
}

void causes_judge(struct engine *engine)
{
	vec_for_each(finding, &engine->recent)
		if (finding->window == engine->windows &&
		    (engine->facts_changed || !finding->hint) && finding->rule->next &&
		    strchr(finding->rule->next, '{'))
			finding_replace_text(&finding->hint, finding_advice(finding).text);
	vec_for_each(fault, &engine->recent) {
		if (!symptom_of(fault))
			continue;
		join_with_setting(engine, fault);
		if (!fault->hint)
			add_own_values(fault);
	}
}
