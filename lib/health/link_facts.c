// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules on whether links are as good as they were, as their siblings are, and as expected. */
#include <inttypes.h>
#include <sys/param.h>

#include "health/compare.h"
#include "health/judges.h"

/* A sibling is busy above this part of its speed, and carries far more above this multiple. */
#define BUSY_SHARE 0.1
#define FAR_MORE 10

static void describe_hop(struct finding *finding, const struct pcie_hop *hop)
{
	if (hop->speed)
		finding_set_detail(
			finding,
			": %s to %s at %u.%u GT/s x%u, and both ends can do %u.%u GT/s x%u",
			hop->address, hop->upstream, hop->speed / 1000, hop->speed % 1000 / 100,
			hop->width, hop->max_speed / 1000, hop->max_speed % 1000 / 100,
			hop->max_width);
}

static void judge_fact(struct engine *engine, const struct history *link, const struct rule *rule)
{
	const struct value now = link->facts[rule->fact], best = link->best[rule->fact];
	const struct finding_kind kind = { rule, link };
	const int order = values_differ(now, best) ? value_compare(now, best) : 0;
	struct finding *finding;

	if (rule->test == TEST_IS_SET && value_is_set(now)) {
		finding = findings_show(engine, &kind);
		if (rule->fact == FACT_PCIE_DOWNGRADED)
			describe_hop(finding, &link->slow_hop);
	} else if (rule->test == TEST_FELL && order < 0) {
		finding = findings_show(engine, &kind);
		finding->expected = best;
		if (!value_is_known(finding->found) || value_compare(now, finding->found) < 0)
			finding->found = now;
	} else if (rule->test == TEST_ROSE && order > 0) {
		finding = findings_event(engine, &kind);
		finding->found = now;
		if (!value_is_known(finding->expected))
			finding->expected = best;
	}
}

static void compare_with_siblings(struct engine *engine, const struct history *link,
				  const struct rule *rule, const history_list *siblings)
{
	size_t votes;
	const struct value usual = usual_value(rule, siblings, &votes);
	struct finding *finding;

	if (!differs_from_usual(rule, link, usual))
		return;
	finding = findings_show(engine, &(struct finding_kind){ rule, link });
	finding->found = link->facts[rule->fact];
	finding->expected = usual;
	finding->amount = votes;
	finding_set_detail(finding, "siblings");
}

static void list_siblings(const struct engine *engine, const struct history *link,
			  history_list *siblings)
{
	siblings->count = 0;
	vec_for_each(other, &engine->links)
		if (history_is_sibling(link, *other))
			vec_push(siblings, *other);
}

static void judge_link(struct engine *engine, const struct history *link, history_list *siblings)
{
	list_siblings(engine, link, siblings);
	if (history_lacks_member(link) && history_is_for_jobs(link))
		finding_set_detail(findings_show(engine, KIND(RULE_BOND, link)), "%s%s",
				   link->lost_member.name[0] ? "its member " : "a member",
				   link->lost_member.name);
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++)
		if (rule_compares(rule))
			compare_with_siblings(engine, link, rule, siblings);
		else if (!history_is_excused(link, rule->excuses))
			judge_fact(engine, link, rule);
}

void link_facts_judge(struct engine *engine)
{
	history_list siblings = { 0 };

	/* Facts seldom change, and comparing them takes the square of the number of links. */
	if (!engine->facts_changed) {
		vec_for_each(finding, &engine->recent)
			if (finding->ongoing &&
			    (finding->rule->test != TEST_CUSTOM || finding->rule->id == RULE_BOND))
				findings_show(engine, &(struct finding_kind){ finding->rule,
									      finding->history });
		return;
	}
	vec_for_each(link, &engine->links)
		if ((*link)->presence == LINK_PRESENT)
			judge_link(engine, *link, &siblings);
	vec_free(&siblings);
}

/* In bits a second, in the busier direction; negative if unknown. */
static double load_of(const struct history *link)
{
	return link->bytes_ns > 0 ? 8 * (double)MAX(link->rx_bytes, link->tx_bytes) /
					    ns_to_seconds(link->bytes_ns)
				  : -1;
}

static void judge_traffic(struct engine *engine, const struct history *link)
{
	const double own = load_of(link);
	history_list siblings = { 0 };
	size_t busier = 0;

	list_siblings(engine, link, &siblings);
	vec_for_each(other, &siblings) {
		const double speed = (double)(*other)->facts[FACT_SPEED].number;

		busier += speed > 0 && load_of(*other) > MAX(speed * BUSY_SHARE, own * FAR_MORE);
	}
	if (own >= 0 && busier * 2 > siblings.count)
		findings_conclude(engine, RULE_QUIET_RAIL, link)->amount = busier;
	vec_free(&siblings);
}

/* A VF whose physical function is here shares that function's cable. */
static bool is_rail(const struct history *link)
{
	return history_is_for_jobs(link) && !link->has_successor &&
	       (link->link.named || !value_is_known(link->facts[FACT_PF_DEVICE]));
}

struct census {
	uint64_t good;	   /* active, and at least as fast as expected */
	uint64_t doubtful; /* their state or their speed is unknown */
	struct phrase others;
};

static struct census take_census(const struct engine *engine)
{
	struct census census = { 0 };

	vec_for_each(each, &engine->links) {
		const struct history *link = *each;
		const uint64_t speed = link->facts[FACT_SPEED].number;
		struct phrase what = { "is unknown" };

		if (!is_rail(link))
			continue;
		if (link->presence != LINK_PRESENT) {
			what = (struct phrase){ "is gone" };
		} else if (history_is_usable(link) && speed >= engine->settings.expected_speed) {
			census.good++;
			continue;
		} else if (!link->has_state || (history_is_active(link) && !speed)) {
			census.doubtful++;
		} else {
			what.text[0] = '\0';
			phrase_add(&what, "%s %s", history_is_active(link) ? "runs at" : "is",
				   history_is_active(link) ? speed_phrase(speed).text
							   : port_state_name(link->state));
		}
		phrase_add(&census.others, LINK_FMT " %s", LINK_ARG(&link->link), what.text);
	}
	return census;
}

/* Whether links that are missing or down now may yet turn out to be fine. */
static bool may_lack_links(const struct engine *engine)
{
	vec_for_each(err, &engine->unmatched)
		if (err->cause == EXDEV)
			return true;
	return engine->hides_links || engine->list_failed ||
	       (engine->boot_ns && engine->to_ns - engine->boot_ns < BOOT_NS);
}

static void judge_expected_speed(struct engine *engine, const struct history *link)
{
	const struct value speed = link->facts[FACT_SPEED];
	struct finding *finding;

	if (!is_rail(link) || !history_is_usable(link) ||
	    speed.number >= engine->settings.expected_speed)
		return;
	finding = findings_conclude(engine, speed.number ? RULE_EXPECTED_SPEED : RULE_SPEED_UNKNOWN,
				    link);
	finding->found = speed;
	finding->expected = number_value(engine->settings.expected_speed);
}

static void judge_expectations(struct engine *engine)
{
	const uint64_t links = engine->settings.expected_links;
	const uint64_t speed = engine->settings.expected_speed;
	const struct census census = take_census(engine);
	const bool may_be_enough = census.good + census.doubtful >= links || may_lack_links(engine);
	struct finding *finding;

	/* Once enough links are fast, a slower one is for storage or management. */
	if (links && census.good >= links)
		return;
	vec_for_each(link, &engine->links)
		judge_expected_speed(engine, *link);
	if (!links)
		return;
	finding = findings_conclude(engine, RULE_EXPECTED_LINKS, NULL);
	finding->level = may_be_enough ? HEALTH_UNKNOWN : finding->level;
	finding_set_detail(finding,
			   "%" PRIu64 " of the %" PRIu64 " expected links %s %sactive%s%s%s%s",
			   census.good, links, census.good == 1 ? "is" : "are",
			   may_be_enough ? "known to be " : "", speed ? " at " : "",
			   speed ? speed_phrase(speed).text : "", census.others.text[0] ? ": " : "",
			   census.others.text);
}

static void judge_usable_links(struct engine *engine)
{
	struct finding *finding;

	/* Each named link that is down is critical by itself. */
	if (engine->settings.links_named || !engine->links.count)
		return;
	vec_for_each(link, &engine->links)
		if (history_is_usable(*link) || (*link)->presence == LINK_MOVED_AWAY ||
		    ((*link)->presence == LINK_PRESENT && !(*link)->has_state))
			return;
	finding = findings_conclude(engine, RULE_NO_USABLE_LINK, NULL);
	finding->from_ns = finding->to_ns;
	finding->level = may_lack_links(engine) ? HEALTH_UNKNOWN : finding->level;
	finding_set_detail(finding, engine->hides_links ? " in this network namespace"
							: ", so no RDMA traffic can flow");
}

void link_facts_finish(struct engine *engine)
{
	vec_for_each(link, &engine->links)
		judge_traffic(engine, *link);
	judge_expectations(engine);
	judge_usable_links(engine);
}
