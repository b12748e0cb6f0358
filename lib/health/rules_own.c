// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules for a check with a filter: without counts of their own, the selected QPs get no OK. */
#include "health/rules.h"

#define FOLLOW_ADVICE "Run \"rdmastat qp follow all\", which counts each process's QPs apart."
#define KERNEL_ADVICE "Run \"rdmastat qp bind kernel\", since \"qp follow\" leaves those alone."

void judge_selection(struct health_check *check)
{
	if (!check->sample->filter)
		return;
	vec_for_each(link, &check->look.links)
		if ((*link)->own.had_qps || !(*link)->own.was_listed)
			return;
	finding_add(check, NULL, HEALTH_UNKNOWN, "no QP matches %s",
		    qp_filter_phrase(check->sample->filter).text)
		->next = "List the QPs and their owners with \"rdmastat qp map\".";
}

/* The counters that can show a fault, and whose growth may in part be the selected QPs'. */
static struct phrase undecided_names(const struct link_history *link, bool on_shared_counters)
{
	struct phrase names = { "" };

	vec_for_each(growth, &link->growth[PART_DRIVER].counters)
		if (counter_is_judged(growth->name, growth->info) &&
		    (on_shared_counters ? growth->shared_total > 0
					: growth->link_total > growth->own_total))
			phrase_add(&names, "%s", growth->name);
	return names;
}

static bool has_uncounted_kernel_qps(const struct sampled_link *link)
{
	for (size_t i = 0; link && i < link->processes.count; i++)
		if (link->processes.at[i].uncounted &&
		    link->processes.at[i].owner.kind == OWNER_KERNEL)
			return true;
	return false;
}

void judge_own_coverage(struct health_check *check, const struct link_history *link)
{
	const struct own_coverage *own = &link->own;
	const struct phrase shared = undecided_names(link, true);
	const struct phrase others = undecided_names(link, false);
	struct finding *finding;
	struct phrase whose;

	if (!check->sample->filter)
		return;
	whose = qp_filter_phrase(check->sample->filter);
	if (!own->was_listed) {
		finding = finding_add(check, link, HEALTH_UNKNOWN,
				      "not all QPs and counters could be listed, so some of %s may "
				      "not be counted",
				      whose.text);
		if (link->coverage[PART_QPS].error)
			error_hint(&finding->problem, "%s", link->coverage[PART_QPS].error->what);
		return;
	}
	if (own->uncounted.count) {
		finding = finding_add(check, link, HEALTH_UNKNOWN, "%zu QP%s of %s %s not counted",
				      own->most_uncounted, plural(own->most_uncounted), whose.text,
				      own->most_uncounted == 1 ? "was" : "were");
		finding_date(finding, &own->uncounted);
	} else if (shared.text[0]) {
		finding = finding_add(check, link, HEALTH_UNKNOWN,
				      "%s shares a counter with others, in which %s grew",
				      whose.text, shared.text);
	} else if (own->lost && others.text[0]) {
		finding = finding_add(check, link, HEALTH_UNKNOWN,
				      "%s was not counted to the end, and %s grew on the link",
				      whose.text, others.text);
	} else {
		return;
	}
	if (link->now && link->now->status[PART_SETTINGS].read_ns && !link->now->settings.can_bind)
		finding->cause = "The link's driver cannot count QPs.";
	else
		finding->next = has_uncounted_kernel_qps(link->now) ? KERNEL_ADVICE : FOLLOW_ADVICE;
}

/* QP counters are read apart from their port, so a small remainder means nothing. */
void judge_unowned_growth(struct health_check *check, const struct link_history *link)
{
	struct phrase names = { "" };
	struct finding *finding;

	if (!check->sample->filter || link->own.uncounted.count || link->own.lost)
		return;
	vec_for_each(growth, &link->growth[PART_DRIVER].counters)
		if (growth->info->class >= CLASS_RETRY &&
		    counter_is_judged(growth->name, growth->info) &&
		    growth->link_total > 2 * growth->counted_total)
			phrase_add(&names, "%s", growth->name);
	if (!names.text[0] || !link->own.had_qps)
		return;
	finding = finding_add(check, link, HEALTH_OK,
			      "%s grew on the link, mostly in no QP counter", names.text);
	finding->cause = "Others' QPs have no counter, or anyone's are of a kind that the kernel "
			 "does not list, as those of UCX are.";
	finding->next = "Run the check without a filter.";
}
