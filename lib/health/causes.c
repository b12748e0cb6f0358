// SPDX-License-Identifier: GPL-2.0-or-later
/* Joins each fault with the setting that explains it, and fits advice to the link. */
#include "health/judges.h"

#define JUST_BEFORE_NS (30 * NS_PER_S)

/* What to add to the advice on a fault that no setting is known to explain. */
static const struct {
	enum counter_signal symptom;
	enum fact_id fact; /* it must be known */
	const char *text;
} own_values[] = {
	{ MEANS_BAD_LENGTH, FACT_RDMA_MTU,
	  "Here the MTU of {netdev} is {mtu}, which allows an RDMA MTU of {rdma_mtu}." },
	{ MEANS_TIMEOUT, FACT_GID_INDEX, "Here the routable GID has index {gid_index}." },
	{ MEANS_NO_BUFFER, FACT_RNR_TIMER, "Here QPs have a min_rnr_timer of {rnr_timer_us}." },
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

static bool explains(const struct finding *setting, const struct finding *fault)
{
	const struct rule *rule = setting->rule;

	/* A link that got only a note for differing may be meant to differ. */
	if (setting->history != fault->history || setting->level < rule->level ||
	    !(rule->explains & SIGNAL_MASK(symptom_of(fault))))
		return false;
	if (rule->test == TEST_CHANGED)
		return fault->from_ns >= setting->from_ns;
	/* A wrong GID or MAC address lets nothing through, so it stops no job that was running. */
	if (symptom_of(fault) == MEANS_TIMEOUT &&
	    fault->history->busy_ns > fault->from_ns - JUST_BEFORE_NS)
		return false;
	/* A setting may be read one period after it was made. */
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
	/* A setting that is much older than the fault, or outlasts it, is also told by itself. */
	first->is_hidden |= fault->from_ns - first->from_ns <= FINDINGS_CLOSE_NS;
	if (fault->setting == first->rule && !engine->facts_changed)
		return;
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
	vec_for_each(finding, &engine->recent) {
		const char *next = finding->rule->next;

		if (finding->window != engine->windows)
			continue;
		finding->is_hidden = finding->rule->needs_symptom;
		/* A host that boots sets its links up one by one. */
		if (finding->rule->explains && finding->rule->suspect == SUSPECT_HOST)
			finding->is_provisional = is_booting(engine);
		if ((engine->facts_changed || !finding->hint) && next && strchr(next, '{'))
			finding_replace_text(&finding->hint, finding_advice(finding).text);
	}
	vec_for_each(fault, &engine->recent) {
		if (!symptom_of(fault))
			continue;
		join_with_setting(engine, fault);
		if (!fault->hint)
			add_own_values(fault);
	}
}
