// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules on whether everything was seen, the whole time. Without that, there is no OK. */
#include <sys/param.h>

#include "health/judges.h"

/*
 * A slow reply hides no growth, since the next reading holds all that was counted meanwhile. But
 * while the state is unread for this long, a link may go down and come back unseen.
 */
#define SILENCE_NS NS_PER_S
/* Weeks of pods that come and go could leave thousands. */
#define UNMATCHED_MAX 20

static void add_gap(struct engine *engine, int64_t from_ns, int64_t to_ns, const char *where)
{
	struct finding *finding = findings_conclude(engine, RULE_GAP, NULL);

	finding->from_ns = from_ns;
	finding->to_ns = to_ns;
	finding->lasted_ns = to_ns - from_ns;
	finding_set_detail(finding, "the recording %s: ", where);
}

/* Steps are not added up: a finding has the largest, and the two directions have their own. */
static void add_clock_step(struct engine *engine, int64_t step_ns)
{
	struct finding *finding = findings_event(engine, KIND(RULE_CLOCK_STEP, .key = step_ns < 0));

	finding->found = time_value(MAX(finding->found.ns, llabs(step_ns)));
	finding_set_detail(finding, step_ns < 0 ? "back" : "forward");
}

static bool has_error(const error_list *errors, const struct stat_error *err)
{
	return errors && vec_any(each, errors, strcmp(each->what, err->what) == 0);
}

static void add_unmatched(struct engine *engine, const struct stat_error *err)
{
	struct finding *finding = findings_conclude(engine, RULE_NO_SUCH_DEVICE, NULL);

	/* Where other network namespaces go unread, a pod may have the device. */
	if (err->cause != ENODEV || engine->hides_links)
		finding->level = HEALTH_UNKNOWN;
	finding->key = hash_bytes(HASH_START, err->what, strlen(err->what));
	finding_set_error(finding, err);
}

/* Keeps the patterns that have matched nothing so far, and the namespaces that went unread. */
static void update_unmatched(struct engine *engine, const error_list *now)
{
	vec_drop(err, &engine->unmatched, err->cause != EXDEV && !has_error(now, err),
		 add_unmatched(engine, err));
	for (size_t i = 0; now && i < now->count; i++)
		if ((engine->judged_windows == 1 ||
		     (now->at[i].cause == EXDEV && engine->unmatched.count < UNMATCHED_MAX)) &&
		    !has_error(&engine->unmatched, &now->at[i]))
			vec_push(&engine->unmatched, now->at[i]);
}

void coverage_add_window(struct engine *engine, const struct window *window, int64_t step_ns)
{
	const int64_t from_ns = engine->settings.from_ns;

	if (engine->windows == 1 && from_ns && engine->from_ns - from_ns > engine->leeway_ns)
		add_gap(engine, from_ns, engine->from_ns, "starts late");
	if (engine->rebooted || engine->after_gap) {
		struct finding *finding =
			findings_event(engine, KIND(engine->rebooted ? RULE_REBOOT : RULE_GAP));

		finding->lasted_ns += engine->to_ns - engine->before_ns;
		/* A check that resumes after a reboot starts afresh, as its first run did. */
		if (engine->settings.resumes)
			finding->level = HEALTH_OK;
	}
	if (step_ns)
		add_clock_step(engine, step_ns);
	if (window->list_error)
		finding_set_error(findings_show(engine, KIND(RULE_UNLISTED)), window->list_error);
	update_unmatched(engine, window->unmatched);
}

/* Parts that went unread for the same reason, as when a device does not answer, share a finding. */
static void add_unread(struct engine *engine, const struct history *link, enum part_id id,
		       const struct stat_error *err, int64_t since_ns, bool goes_on)
{
	const struct finding_kind *kind = KIND(err ? RULE_UNREAD : RULE_PUT_OFF, link,
					       .key = err ? (unsigned int)err->cause : 0);
	struct finding *finding = findings_find(engine, kind);

	if (goes_on)
		finding = findings_show(engine, kind);
	else if (!finding)
		finding = findings_open(engine, kind);
	finding->from_ns = MIN(finding->from_ns, since_ns);
	finding->parts |= PART_BIT(id);
	if (err)
		finding_set_error(finding, err);
}

static void add_late(struct engine *engine, struct history *link, enum part_id id,
		     const struct stat_error *err)
{
	struct coverage *coverage = &link->coverage[id];

	coverage->late_ns = coverage->late_ns ? coverage->late_ns : engine->to_ns;
	if (err && !coverage->late_error)
		coverage->late_error = xmemdup(err, sizeof(*err));
	if (engine->to_ns - coverage->late_ns < SILENCE_NS)
		return;
	if (id == PART_STATE)
		add_unread(engine, link, id, err, coverage->late_ns, true);
	else if (!link->coverage[PART_STATE].late_ns)
		findings_show(engine, KIND(RULE_SLOW_DEVICE, link));
}

static void add_reading(struct engine *engine, struct history *link, enum part_id id)
{
	struct coverage *coverage = &link->coverage[id];

	if (!coverage->readings++ && part_table[id].needed_throughout && !coverage->was_absent &&
	    ((coverage->lacks_baseline && part_table[id].has_values) ||
	     (coverage->unread_ns && engine->to_ns - coverage->unread_ns > engine->leeway_ns)))
		add_unread(engine, link, id, coverage->late_error, link->first_ns, false);
	coverage->doubted = NULL;
}

static void add_part(struct engine *engine, struct history *link, enum part_id id,
		     const struct part_evidence *part)
{
	struct coverage *coverage = &link->coverage[id];
	const enum part_state state = part->is_oversized ? PART_READ : part->state;

	if (state == PART_READ) {
		coverage->former_read_ns = coverage->read_ns;
		coverage->read_ns = engine->to_ns;
	}
	/* No verdict depends on the parts that tell causes, so what they lack is a note. */
	if (PART_BIT(id) & PARTS_OF_CAUSES) {
		if (!engine->is_baseline && state == PART_FAILED && part->error)
			finding_set_error(
				findings_event(engine, KIND(RULE_CAUSES_UNREAD, link, .key = id)),
				part->error);
		return;
	}
	if (engine->is_baseline) {
		coverage->readings += state == PART_READ;
		coverage->lacks_baseline = state != PART_READ && state != PART_UNSUPPORTED;
		return;
	}
	/* An oversized counter hides a process, but the port's totals still include it. */
	if (part->is_oversized && id == PART_COUNTERS)
		finding_set_error(findings_show(engine, KIND(RULE_OVERSIZED, link)), part->error);
	if (state == PART_READ)
		add_reading(engine, link, id);
	else if (state == PART_FAILED)
		add_unread(engine, link, id, part->error, engine->before_ns, true);
	else if (state == PART_LATE)
		add_late(engine, link, id, part->error);
	coverage->was_absent |= state == PART_UNSUPPORTED;
	if (state != PART_LATE)
		coverage->late_ns = 0;
	if (state == PART_LATE || state == PART_DEFERRED) {
		coverage->unread_ns = coverage->unread_ns ? coverage->unread_ns : engine->to_ns;
	} else {
		coverage->unread_ns = 0;
		free(coverage->late_error);
		coverage->late_error = NULL;
	}
}

void coverage_add(struct engine *engine, struct history *link, const struct evidence *evidence)
{
	/* No rule rests on the settings. */
	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (id != PART_SETTINGS && evidence->parts[id].state != PART_SKIPPED)
			add_part(engine, link, id, &evidence->parts[id]);
	vec_for_each(growth, &evidence->counters) {
		const char **doubted = &link->coverage[growth->part].doubted;

		if (!growth->doubt || engine->is_baseline ||
		    !counter_is_judged(growth->name, growth->info))
			continue;
		if (growth->doubt == DOUBT_FOR_GOOD)
			finding_set_detail(findings_event(engine, KIND(RULE_GROWTH_UNKNOWN, link)),
					   "%s", growth->name);
		else if (!*doubted)
			*doubted = growth->name;
	}
}

void coverage_forget(struct history *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		free(link->coverage[id].late_error);
		link->coverage[id] = (struct coverage){ 0 };
	}
}

/* Whether a part that did not fail was still not read at the end. */
static bool has_open_end(const struct engine *engine, const struct coverage *coverage,
			 enum part_id id)
{
	if (!part_table[id].needed_throughout)
		return coverage->late_ns &&
		       (!coverage->readings ||
			engine->to_ns - coverage->late_ns >= engine->leeway_ns);
	return coverage->unread_ns &&
	       (coverage->readings < 2 || engine->to_ns - coverage->unread_ns >= engine->leeway_ns);
}

static void judge_end(struct engine *engine, const struct history *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct coverage *coverage = &link->coverage[id];
		struct finding *slow;

		if (coverage->doubted)
			finding_set_detail(findings_event(engine, KIND(RULE_GROWTH_UNKNOWN, link)),
					   "%s", coverage->doubted);
		if (!has_open_end(engine, coverage, id))
			continue;
		add_unread(engine, link, id, coverage->late_error, coverage->unread_ns, false);
		slow = findings_find(engine, KIND(RULE_SLOW_DEVICE, link));
		if (slow && slow->ongoing)
			findings_remove(engine, slow);
	}
}

static void judge_blindness(struct engine *engine)
{
	struct phrase names = { "" };
	bool all_are_blind = true;

	vec_for_each(link, &engine->links) {
		if (!history_is_usable(*link))
			continue;
		all_are_blind &= (*link)->is_blind;
		if ((*link)->is_blind) {
			findings_conclude(engine, RULE_BLIND_LINK, *link);
			phrase_add(&names, LINK_FMT, LINK_ARG(&(*link)->link));
		}
	}
	if (names.text[0] && all_are_blind)
		finding_set_detail(findings_conclude(engine, RULE_BLIND_HOST, NULL), "%s",
				   names.text);
}

static void judge_privileges(struct engine *engine)
{
	struct phrase unseen = { "" };

	vec_for_each(link, &engine->links)
		history_list_unseen(*link, &unseen);
	if (unseen.text[0])
		finding_set_detail(findings_conclude(engine, RULE_NOT_LOOKED_AT, NULL), "%s",
				   unseen.text);
}

void coverage_finish(struct engine *engine)
{
	const int64_t to_ns = engine->settings.to_ns;

	vec_for_each(link, &engine->links)
		if ((*link)->presence == LINK_PRESENT)
			judge_end(engine, *link);
	judge_blindness(engine);
	judge_privileges(engine);
	vec_for_each(err, &engine->unmatched)
		add_unmatched(engine, err);
	if (!engine->links.count && !engine->unmatched.count && !engine->list_failed)
		findings_conclude(engine, RULE_NO_LINKS, NULL);
	if (engine->has_hidden_links)
		findings_conclude(engine, RULE_OTHER_NAMESPACES, NULL);
	if (to_ns && to_ns - engine->to_ns > engine->leeway_ns)
		add_gap(engine, engine->to_ns, to_ns, "ends early");
	else if (engine->leeway_ns && !engine->clock_ns)
		findings_conclude(engine, RULE_TOO_SHORT, NULL);
}
