// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps the time, finds each piece of evidence its link's history, and calls the rules' code. */
#include "health/engine.h"

#include <sys/param.h>

#include "base/globs.h"
#include "health/judges.h"

/* The time of day may drift from the steady clock by this much in one window, and by 0.1 %. */
#define CLOCK_STEP_NS (2 * NS_PER_S)

const struct history *engine_link(const struct engine *engine, const struct link *link)
{
	const struct history *found = NULL;

	vec_for_each(each, &engine->links)
		if (link_same_name(&(*each)->link, link) &&
		    (!found || found->presence != LINK_PRESENT))
			found = *each;
	return found;
}

/* Links are usually in the same order from window to window, so the search starts at `hint`. */
static struct history *find_link(const struct engine *engine, const struct evidence *evidence,
				 size_t hint)
{
	for (size_t i = 0; i < engine->links.count; i++) {
		struct history *link = engine->links.at[(hint + i) % engine->links.count];

		if (evidence->serial
			    ? link->serial == evidence->serial
			    : link_same_name(&link->link, evidence->link) && !link->has_successor)
			return link;
	}
	return NULL;
}

/*
 * The history of a link that had left, if this is the same one. Another device can get the name of
 * one that was removed, and must not get its past, so only a reboot lets the name alone tell.
 */
static struct history *find_former(const struct engine *engine, const struct evidence *evidence)
{
	const struct value address = evidence->facts[FACT_PCI_ADDRESS];
	struct history *at_address = NULL;

	vec_for_each(each, &engine->links) {
		struct history *link = *each;
		const struct value former = link->facts[FACT_PCI_ADDRESS];
		const bool has_addresses = value_is_known(address) && value_is_known(former);

		if (link->presence == LINK_PRESENT || link->host != engine->host ||
		    link->link.port != evidence->link->port)
			continue;
		/* A device that was renamed or moved out of sight keeps its index. */
		if (link->presence != LINK_REMOVED && link->left_ns >= engine->boot_ns &&
		    link->link.dev == evidence->link->dev)
			return link;
		if (has_addresses ? values_differ(address, former)
				  : !link->left_at_reboot || link->has_successor)
			continue;
		if (link_same_name(&link->link, evidence->link))
			return link;
		/* A boot may name a device anew, but subfunctions share their parent's address. */
		if (has_addresses && link->left_at_reboot)
			at_address = link;
	}
	return at_address;
}

static void note_appearance(struct engine *engine, const struct history *link,
			    const struct evidence *evidence)
{
	struct finding *finding;

	if (engine->judged_windows == 1) {
		if (!engine->rebooted)
			findings_open(engine, KIND(RULE_NEW_SINCE_LAST_RUN, link));
		return;
	}
	finding = findings_open(engine, KIND(RULE_APPEARED, link));
	/* VFs come and go with their users, and devices with the namespaces that are not read. */
	if (value_is_set(evidence->facts[FACT_IS_VF]) || facts_say_auxiliary(evidence->facts) ||
	    engine->hides_links)
		finding->level = HEALTH_OK;
}

static struct history *add_link(struct engine *engine, const struct evidence *evidence,
				bool may_have_been_there)
{
	struct history *link = xcalloc(1, sizeof(*link));

	*link = (struct history){ .link = *evidence->link,
				  .first_ns = engine->to_ns,
				  .number = engine->links.count + 1,
				  .is_blind = true,
				  .start_ns = engine->boot_ns };
	vec_for_each(other, &engine->links)
		if ((*other)->presence == LINK_REMOVED &&
		    link_same_name(&(*other)->link, evidence->link))
			may_have_been_there = (*other)->has_successor = true;
	vec_for_each(named, &engine->settings.named_ports)
		link->port_is_named |= named->port == link->link.port &&
				       glob_match(named->device, link->link.name);
	vec_push(&engine->links, link);
	if (engine->windows > 1 && !engine->is_baseline && !may_have_been_there)
		note_appearance(engine, link, evidence);
	return link;
}

static void add_evidence(struct engine *engine, struct history *link,
			 const struct evidence *evidence)
{
	const bool is_new = link->serial != evidence->serial;

	if (strcmp(link->link.netns.name, evidence->link->netns.name) != 0) {
		growth_end_bursts(engine, link);
		link->netns_ns = engine->to_ns;
	}
	engine->facts_changed |= link->presence != LINK_PRESENT;
	link->host = engine->host;
	link->serial = evidence->serial;
	link->last_ns = engine->to_ns;
	link->has_successor = false;
	if (engine->is_baseline)
		link->selection = (struct selection_evidence){ 0 };
	link_state_add(engine, link, evidence);
	engine->facts_changed |= history_update(
		link, evidence, is_new || engine->is_baseline ? 0 : engine->length_ns);
	coverage_add(engine, link, evidence);
	growth_add(engine, link, evidence);
	link_state_excuse_drop(engine, link);
	if (!engine->is_baseline)
		traffic_add(engine, link, evidence);
}

static void add_links(struct engine *engine, const struct window *window)
{
	/* Those that left come first, since one that arrives may continue the history of one. */
	vec_for_each(evidence, &window->links) {
		struct history *link =
			evidence->presence == LINK_PRESENT ? NULL : find_link(engine, evidence, 0);

		if (!link || link->presence != LINK_PRESENT)
			continue;
		growth_end_bursts(engine, link);
		link_state_leave(engine, link, evidence);
		if (link->presence == LINK_REMOVED)
			coverage_forget(link);
		engine->facts_changed = true;
	}
	vec_for_each(evidence, &window->links) {
		struct history *link;

		if (evidence->presence != LINK_PRESENT)
			continue;
		link = find_link(engine, evidence, (size_t)(evidence - window->links.at));
		link = link ? link : find_former(engine, evidence);
		add_evidence(engine, link ? link : add_link(engine, evidence, window->omits_links),
			     evidence);
	}
}

/* Returns by how much the clock was set during the window. */
static int64_t advance(struct engine *engine, const struct window *window)
{
	const bool is_baseline = engine->settings.resumes && window->is_recorded;
	const bool follows_baseline = engine->is_baseline && !is_baseline;
	int64_t step_ns = window->to_ns - engine->to_ns - window->length_ns;

	if (!engine->windows++ || window->rebooted ||
	    llabs(step_ns) <= CLOCK_STEP_NS + window->length_ns / 1000)
		step_ns = 0;
	engine->before_ns =
		engine->windows == 1 || step_ns ? window->to_ns - window->length_ns : engine->to_ns;
	engine->before_ns = MIN(engine->before_ns, window->to_ns);
	engine->to_ns = window->to_ns;
	engine->length_ns = window->rebooted ? 0 : MAX(window->length_ns, 0);
	engine->rebooted = window->rebooted;
	engine->after_gap = window->after_gap && !engine->settings.resumes;
	engine->was_unwatched = engine->is_baseline || window->after_gap || window->rebooted;
	engine->is_baseline = is_baseline;
	if (engine->windows == 1 || is_baseline || (follows_baseline && window->rebooted))
		engine->from_ns = engine->settings.resumes && (is_baseline || window->rebooted)
					  ? engine->to_ns
					  : engine->before_ns;
	/* A check that resumes may come long after the reboot. */
	if (window->rebooted)
		engine->boot_ns =
			window->to_ns - (engine->settings.resumes ? window->uptime_ns : 0);
	if (!is_baseline) {
		engine->judged_windows++;
		engine->clock_ns += engine->length_ns;
		engine->watched_ns += engine->after_gap ? 0 : engine->length_ns;
	}
	return step_ns;
}

/* The time since a start or a drop does not change when the clock is set. */
static void follow_step(struct engine *engine, int64_t step_ns)
{
	engine->boot_ns += engine->boot_ns ? step_ns : 0;
	vec_for_each(link, &engine->links) {
		(*link)->start_ns += (*link)->start_ns ? step_ns : 0;
		(*link)->drops.to_ns += (*link)->drops.to_ns ? step_ns : 0;
	}
}

static void begin_window(struct engine *engine, const struct window *window)
{
	const char *host = window->host ? window->host : "";
	int64_t step_ns;

	if (!engine->windows) {
		engine->room = FINDINGS_MAX;
		engine->close_ns = FINDINGS_CLOSE_NS;
	}
	vec_for_each(finding, &engine->recent)
		finding->is_news = false;
	vec_for_each(link, &engine->links) {
		if (window->after_gap || window->rebooted)
			growth_end_bursts(engine, *link);
		if (engine->is_baseline && !window->is_recorded)
			link_state_end_baseline(*link);
	}
	if (!engine->host || strcmp(engine->host, host) != 0) {
		const uint32_t number = name_table_add(&engine->hosts, host);

		engine->host = engine->hosts.names.at[number];
	}
	step_ns = advance(engine, window);
	follow_step(engine, step_ns);
	engine->leeway_ns = engine->is_baseline ? 0 : window->leeway_ns;
	engine->has_past |= window->is_recorded;
	engine->has_hidden_links |= window->hides_links && !engine->is_baseline;
	engine->hides_links = window->hides_links || engine->settings.picks_namespaces;
	engine->list_failed = window->list_error;
	engine->facts_changed = engine->judged_windows == 1;
	if (!engine->is_baseline)
		coverage_add_window(engine, window, step_ns);
}

void engine_add(struct engine *engine, const struct window *window)
{
	begin_window(engine, window);
	add_links(engine, window);
	if (!engine->is_baseline) {
		vec_for_each(link, &engine->links) {
			link_state_judge(engine, *link);
			growth_judge(engine, *link);
		}
		link_facts_judge(engine);
		causes_judge(engine);
		findings_end_window(engine);
	}
	for (size_t i = 0; engine->facts_changed && i < engine->links.count; i++)
		history_keep_facts(engine->links.at[i]);
}

void engine_add_sample(struct engine *engine, const struct sample *sample)
{
	const threshold_list *thresholds = engine->settings.thresholds;

	window_of_sample(&engine->of_sample, sample,
			 &(struct evidence_options){ engine->settings.by,
						     thresholds && thresholds->count,
						     engine->settings.selection });
	engine_add(engine, &engine->of_sample);
}

void engine_add_error(struct engine *engine, enum rule_id id, enum health level,
		      const struct stat_error *err)
{
	struct finding *finding;

	engine->host = engine->host ? engine->host : "";
	finding = findings_conclude(engine, id, NULL);
	finding->level = level;
	finding->from_ns = finding->to_ns = 0;
	finding_set_error(finding, err);
}

void engine_finish(struct engine *engine)
{
	if (engine->judged_windows) {
		vec_for_each(link, &engine->links)
			growth_finish(engine, *link);
		traffic_finish(engine);
		link_facts_finish(engine);
		causes_judge(engine);
		coverage_finish(engine);
		if (engine->settings.selection)
			selection_finish(engine);
	}
	findings_finish(engine);
	window_free(&engine->of_sample);
}

enum health engine_verdict(const struct engine *engine)
{
	enum health verdict = HEALTH_OK;

	vec_for_each(finding, &engine->findings)
		if (health_severity(finding->level) > health_severity(verdict))
			verdict = finding->level;
	return verdict;
}

void engine_free(struct engine *engine)
{
	findings_free(engine);
	vec_for_each(link, &engine->links)
		history_delete(*link);
	vec_free(&engine->links);
	vec_free(&engine->unmatched);
	vec_free(&engine->settings.named_ports);
	window_free(&engine->of_sample);
	name_table_free(&engine->hosts);
}
