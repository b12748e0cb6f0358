// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules on whether links are as good as they were, as their siblings are, and as expected. */
#include <inttypes.h>
#include <sys/param.h>

#include "health/compare.h"
#include "health/judges.h"

static bool holds(const struct rule *rule, struct value now, struct value best)
{
	if (!value_is_known(now))
		return false;
	if (rule->test == TEST_IS)
		return strcmp(fact_phrase(rule->fact, now).text, rule->value) == 0;
	if (rule->test == TEST_ABOVE)
		return (now.type == TYPE_REAL ? now.real : (double)now.number) > rule->bound;
	if (rule->test == TEST_FELL)
		return value_compare(now, best) < 0;
	return rule->test == TEST_IS_SET && value_is_set(now);
}

static void judge_condition(struct engine *engine, const struct history *link,
			    const struct rule *rule)
{
	const struct value now = link->facts[rule->fact], best = link->best[rule->fact];
	const struct pcie_hop *hop = &link->slow_hop;
	struct finding *finding;

	if (!holds(rule, now, best))
		return;
	finding = findings_show(engine,
				&(struct finding_kind){ rule, rule->is_of_host ? NULL : link });
	finding->expected = best;
	if (rule->test != TEST_FELL || !value_is_known(finding->found) ||
	    value_compare(now, finding->found) < 0)
		finding->found = now;
	if (rule->fact == FACT_PCIE_DOWNGRADED && hop->speed)
		finding_set_detail(
			finding, ": %s to %s at %.1f GT/s x%u, and both ends can do %.1f GT/s x%u",
			hop->address, hop->upstream, hop->speed / 1e3, hop->width,
			hop->max_speed / 1e3, hop->max_width);
	if (rule->detail)
		finding_replace_text(
			&finding->detail,
			finding_fill(&(struct finding){ rule, .history = link }, rule->detail)
				.text);
}

/* Each pair of values has its own finding, so that a change and its undoing are not joined. */
static void add_change(struct engine *engine, const struct history *link, const struct rule *rule,
		       enum fact_id id)
{
	const struct phrase from = fact_phrase(id, link->former[id]);
	const struct phrase to = fact_phrase(id, link->facts[id]);
	const int64_t since_ns = link->coverage[fact_table[id].part].former_read_ns;
	uint32_t key = hash_bytes(HASH_START, &id, sizeof(id));
	struct finding *finding;

	if (!(fact_table[id].flags & FACT_VARIES))
		key = hash_bytes(hash_bytes(key, from.text, strlen(from.text) + 1), to.text,
				 strlen(to.text));
	finding = findings_event(engine, &(struct finding_kind){ rule, link, .key = key });
	finding->fact = id;
	finding->found = link->facts[id];
	finding->expected = link->former[id];
	if (since_ns && rule->test == TEST_CHANGED)
		finding->from_ns = MIN(finding->from_ns, since_ns);
	if (rule->detail)
		finding_replace_text(&finding->detail, finding_fill(finding, rule->detail).text);
}

/* Whether it is a setting that has no row of its own, and does not follow from others. */
static bool is_plain_setting(enum fact_id id)
{
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++)
		if (rule->fact == id && (rule->test == TEST_CHANGED || rule->test == TEST_IS_SET))
			return false;
	return (fact_table[id].flags & (FACT_DETAIL | FACT_VARIES)) == FACT_DETAIL &&
	       id != FACT_RDMA_MTU && id != FACT_SHARED_SUBNET;
}

static void judge_changes(struct engine *engine, const struct history *link,
			  const struct rule *rule)
{
	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const struct value now = link->facts[id];

		/* The time of a line in the log falls to 0 at a reboot. */
		if (values_differ(now, link->former[id]) &&
		    (rule->fact ? id == rule->fact : is_plain_setting(id)) &&
		    (value_is_set(now) || !(fact_table[id].flags & FACT_VARIES)))
			add_change(engine, link, rule, id);
	}
}

static void judge_rise(struct engine *engine, const struct history *link, const struct rule *rule)
{
	const struct value now = link->facts[rule->fact], best = link->best[rule->fact];
	struct finding *finding;

	if (!values_differ(now, best) || value_compare(now, best) < 0)
		return;
	finding = findings_event(engine, &(struct finding_kind){ rule, link });
	finding->found = now;
	if (!value_is_known(finding->expected))
		finding->expected = best;
}

/* A storage link may have the same board as the rails, but seldom all of this too. */
static bool has_like_work(const struct history *a, const struct history *b)
{
	return !values_differ(a->facts[FACT_SPEED], b->facts[FACT_SPEED]) &&
	       value_is_known(a->facts[FACT_GPU]) == value_is_known(b->facts[FACT_GPU]) &&
	       a->has_carried >= b->has_carried;
}

/* It may if another link differs alike, or if none of the usual ones does the same work. */
static bool may_differ_by_design(const struct history *link, enum fact_id id,
				 const history_list *siblings, struct value usual)
{
	return vec_any(each, siblings,
		       *each != link && !value_compare((*each)->facts[id], link->facts[id])) ||
	       !vec_any(each, siblings,
			!value_compare((*each)->facts[id], usual) && has_like_work(link, *each));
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
	if (rule->fact != FACT_SPEED && may_differ_by_design(link, rule->fact, siblings, usual))
		finding->level = HEALTH_OK;
	finding_set_detail(finding, "siblings");
}

static void judge_link(struct engine *engine, const struct history *link, history_list *siblings)
{
	history_siblings(link, &engine->links, siblings);
	if (history_lacks_member(link) && history_is_for_jobs(link))
		finding_set_detail(findings_show(engine, KIND(RULE_BOND, link)), "%s%s",
				   link->lost_member.name[0] ? "its member " : "a member",
				   link->lost_member.name);
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++) {
		if (history_is_excused(link, rule->excuses))
			continue;
		if (rule_compares(rule))
			compare_with_siblings(engine, link, rule, siblings);
		else if (rule->test == TEST_CHANGED)
			judge_changes(engine, link, rule);
		else if (rule->test == TEST_ROSE)
			judge_rise(engine, link, rule);
		else if (rule->test != TEST_WAS_SET)
			judge_condition(engine, link, rule);
		else if (value_is_set(link->facts[rule->fact]) &&
			 !value_is_known(link->former[rule->fact]))
			add_change(engine, link, rule, rule->fact);
	}
}

void link_facts_judge(struct engine *engine)
{
	history_list siblings = { 0 };

	/* Facts seldom change, and comparing them takes the square of the number of links. */
	if (!engine->facts_changed) {
		vec_for_each(finding, &engine->recent)
			if (finding->ongoing &&
			    (finding->rule->test != TEST_CUSTOM || finding->rule->id == RULE_BOND))
				findings_prolong(engine, finding);
		return;
	}
	vec_for_each(link, &engine->links)
		if ((*link)->presence == LINK_PRESENT)
			judge_link(engine, *link, &siblings);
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
		const char *reason =
			history_is_active(link) ? "" : value_text(link->facts[FACT_DOWN_REASON]);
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
			what = history_is_active(link)
				       ? phrase_of("runs at %s", speed_phrase(speed).text)
				       : phrase_of("is %s", port_state_name(link->state));
		}
		phrase_add(&census.others, reason[0] ? LINK_FMT " %s (%s)" : LINK_FMT " %s%s",
			   LINK_ARG(&link->link), what.text, reason);
	}
	return census;
}

/* Whether links that are missing or down now may yet turn out to be fine. */
static bool may_lack_links(const struct engine *engine)
{
	return vec_any(err, &engine->unmatched, err->cause == EXDEV) || engine->hides_links ||
	       engine->list_failed || is_booting(engine);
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
	judge_expectations(engine);
	judge_usable_links(engine);
}
