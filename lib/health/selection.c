// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules for a check with a filter: without counts of their own, the selected QPs get no OK. */
#include "health/judges.h"

static const char *const remedies[] = {
	[REMEDY_FOLLOW] = "Run \"rdmastat qp follow all\", which counts each process's QPs apart.",
	[REMEDY_FOLLOW_KERNEL] =
		"Run \"rdmastat qp follow kernel\", since \"all\" leaves those alone.",
	[REMEDY_ASK_FOLLOWER] = "\"journalctl -u rdmastat-follow\" says why they have no counter.",
	[REMEDY_WAIT] = "A QP that is bound is counted once it reaches RTS.",
	[REMEDY_NONE] = "The link's driver cannot count QPs, so run the check without a filter.",
};

/* The counters that can show a fault, and whose growth may in part be the selected QPs'. */
static struct phrase undecided_names(const struct history *link, bool on_shared_counters)
{
	struct phrase names = { "" };

	vec_for_each(counter, &link->counters)
		if (counter->rule->id != RULE_THRESHOLD &&
		    (on_shared_counters ? counter->shared_total > 0
					: counter->link_total > counter->total))
			phrase_add(&names, "%s", counter->name);
	return names;
}

static void judge_counting(struct engine *engine, const struct history *link, const char *whose)
{
	const struct selection_evidence *selection = &link->selection;
	const struct phrase shared = undecided_names(link, true);
	const struct phrase others = undecided_names(link, false);
	struct sentence what = { "" };
	struct finding *finding;

	if (!selection->is_listed)
		sentence_add(&what,
			     "not all QPs and counters could be listed, so some of %s may not be "
			     "counted",
			     whose);
	else if (selection->uncounted)
		sentence_add(&what, "%zu QP%s of %s %s not counted", selection->uncounted,
			     plural(selection->uncounted), whose,
			     selection->uncounted == 1 ? "was" : "were");
	else if (shared.text[0])
		sentence_add(&what, "%s shares a counter with others, in which %s grew", whose,
			     shared.text);
	else if (selection->is_lost && others.text[0])
		sentence_add(&what, "%s was not counted all the time, and %s grew on the link",
			     whose, others.text);
	else
		return;
	finding = findings_conclude(engine, RULE_NOT_COUNTED, link);
	finding_set_detail(finding, "%s", what.text);
	if (selection->is_listed && engine->settings.selection->peer && !selection->uncounted &&
	    shared.text[0])
		finding_replace_text(&finding->hint, "Run \"rdmastat qp bind pid PID by peer\", "
						     "which counts each peer's QPs apart.");
	else if (selection->is_listed)
		finding_replace_text(&finding->hint, remedies[selection->remedy]);
}

/*
 * Growth that no QP counter saw may be that of selected QPs which the kernel does not list. QP
 * counters are read apart from their port, so a small remainder means nothing.
 */
static void judge_unowned_growth(struct engine *engine, const struct history *link)
{
	struct phrase names = { "" };
	bool may_be_a_fault = false;
	struct finding *finding;

	if (!link->selection.has_qps || link->selection.uncounted || link->selection.is_lost)
		return;
	vec_for_each(counter, &link->counters) {
		if (counter->info->class < CLASS_RETRY || counter->rule->id == RULE_THRESHOLD ||
		    counter->link_total <= 2 * counter->counted_total)
			continue;
		phrase_add(&names, "%s", counter->name);
		may_be_a_fault |=
			thresholds_judge(engine->settings.thresholds, counter->name, counter->info,
					 (double)(counter->link_total - counter->counted_total) /
						 ns_to_seconds(LIMIT_WINDOW_NS));
	}
	if (!names.text[0])
		return;
	finding = findings_conclude(engine, RULE_UNOWNED_GROWTH, link);
	finding_set_detail(finding, "%s", names.text);
	if (!may_be_a_fault)
		finding->level = HEALTH_OK;
}

void selection_finish(struct engine *engine)
{
	const struct phrase whose = qp_filter_phrase(engine->settings.selection);
	bool may_have_qps = false;

	vec_for_each(link, &engine->links) {
		const struct selection_evidence *selection = &(*link)->selection;

		may_have_qps |=
			selection->has_qps || selection->unknown_peers || !selection->is_listed;
		if (selection->unknown_peers &&
		    (!selection->has_qps || undecided_names(*link, false).text[0]))
			findings_conclude(engine, RULE_UNKNOWN_PEERS, *link)->amount =
				selection->unknown_peers;
		judge_counting(engine, *link, whose.text);
		judge_unowned_growth(engine, *link);
	}
	if (!may_have_qps)
		finding_set_detail(findings_conclude(engine, RULE_NO_SUCH_QP, NULL), "%s",
				   whose.text);
}
