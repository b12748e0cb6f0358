// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/findings.h"

#include <stdio.h>
#include <sys/param.h>

/* Of a finding that has been put away, of which there can be thousands. */
#define SHARES_KEPT 16
#define FAILED_QPS_KEPT 16
#define PHYSICAL_STATE_DISABLED 3

static void finding_free(struct finding *finding)
{
	shares_free(&finding->shares);
	vec_free(&finding->failed);
	free(finding->detail);
	free(finding->hint);
	free(finding->setting_problem);
}

struct finding *findings_find(const struct engine *engine, const struct finding_kind *kind)
{
	for (size_t i = engine->recent.count; i--;) {
		struct finding *finding = &engine->recent.at[i];

		if (finding->rule == kind->rule && finding->history == kind->link &&
		    finding->key == kind->key &&
		    (!kind->counter || strcmp(finding->counter, kind->counter) == 0))
			return finding;
	}
	return NULL;
}

/* InfiniBand says "Disabled" of a port that an admin has shut, and of some whose cable is out. */
static bool is_in_use(const struct history *link)
{
	const bool may_be_shut =
		link->facts[FACT_PHYSICAL_STATE].number == PHYSICAL_STATE_DISABLED &&
		!value_is_known(link->facts[FACT_IS_SHUT]);

	return !value_is_set(link->facts[FACT_IS_SHUT]) &&
	       (link->was_active || (link->has_carried && !may_be_shut));
}

enum health findings_level(const struct engine *engine, const struct rule *rule,
			   const struct history *link, bool ongoing)
{
	return rule->level_if_needed && (engine->settings.links_named ||
					 (ongoing && link && is_in_use(link)))
		       ? rule->level_if_needed
		       : rule->level;
}

struct finding *findings_open(struct engine *engine, const struct finding_kind *kind)
{
	vec_push(&engine->recent,
		 (struct finding){
			 .rule = kind->rule,
			 .level = findings_level(engine, kind->rule, kind->link, false),
			 .host = engine->host,
			 .history = kind->link,
			 .link = kind->link ? kind->link->link : (struct link){ 0 },
			 .from_ns = engine->before_ns,
			 .to_ns = engine->to_ns,
			 .times = 1,
			 .is_news = true,
			 .in_gap = kind->link && engine->after_gap,
			 .counter = kind->counter,
			 .window = engine->windows,
			 .key = kind->key,
		 });
	return vec_last(&engine->recent);
}

static void extend(const struct engine *engine, struct finding *finding)
{
	finding->from_ns = MIN(finding->from_ns, engine->before_ns);
	finding->to_ns = MAX(finding->to_ns, engine->to_ns);
	finding->window = engine->windows;
}

struct finding *findings_event(struct engine *engine, const struct finding_kind *kind)
{
	struct finding *finding = findings_find(engine, kind);

	if (!finding || finding->ongoing)
		return findings_open(engine, kind);
	finding->times += finding->window != engine->windows;
	finding->is_news = true;
	extend(engine, finding);
	return finding;
}

void findings_prolong(const struct engine *engine, struct finding *finding)
{
	if (finding->window != engine->windows)
		finding->lasted_ns += engine->to_ns - engine->before_ns;
	extend(engine, finding);
	finding->ongoing = true;
	if (finding->history)
		finding->link = finding->history->link;
}

struct finding *findings_show(struct engine *engine, const struct finding_kind *kind)
{
	struct finding *finding = findings_find(engine, kind);

	if (!finding || !finding->ongoing)
		finding = findings_open(engine, kind);
	findings_prolong(engine, finding);
	finding->level = findings_level(engine, kind->rule, kind->link, true);
	return finding;
}

struct finding *findings_conclude(struct engine *engine, enum rule_id id,
				  const struct history *link)
{
	struct finding *finding = findings_open(engine, KIND(id, link));

	finding->from_ns = MIN(engine->from_ns, engine->to_ns);
	finding->in_gap = false;
	/* Each says something else, so none may be merged with another. */
	finding->key = (unsigned int)engine->recent.count;
	return finding;
}

void findings_remove(struct engine *engine, struct finding *finding)
{
	finding_free(finding);
	memmove(finding, finding + 1,
		(size_t)(vec_last(&engine->recent) - finding) * sizeof(*finding));
	engine->recent.count--;
}

void finding_replace_text(char **text, const char *with)
{
	free(*text);
	*text = xstrdup(with);
}

void finding_set_detail(struct finding *finding, const char *format, ...)
{
	struct sentence detail;

	if (finding->detail)
		return;
	FORMAT_INTO(detail.text, format);
	finding_replace_text(&finding->detail, detail.text);
}

void finding_set_error(struct finding *finding, const struct stat_error *err)
{
	if (!finding->detail && err->hint[0])
		finding_replace_text(&finding->hint, err->hint);
	finding_set_detail(finding, "%s", err->what);
}

/* A link and its QP counters are read at different moments, so either may be ahead. */
void finding_add_growth(struct finding *finding, uint64_t link_amount, const struct shares *shares)
{
	finding->link_amount += link_amount;
	shares_merge(&finding->shares, shares);
	shares_trim(&finding->shares, SIZE_MAX);
	finding->amount = MAX(finding->link_amount, shares_sum(&finding->shares));
}

void finding_add_failed(struct finding *finding, const failed_qp_list *failed)
{
	for (size_t i = 0; i < failed->count && finding->failed.count < FAILED_QPS_KEPT; i++)
		vec_push(&finding->failed, failed->at[i]);
}

/* Takes over what `later` holds. */
static void merge(struct finding *finding, struct finding *later)
{
	const bool lowest_counts = finding->rule->test == TEST_FELL;

	if (health_severity(later->level) > health_severity(finding->level))
		finding->level = later->level;
	/* A link and its QP counters can show one burst at different times. */
	finding->times +=
		later->times - (finding_is_growth(later) && later->from_ns < finding->to_ns);
	finding->from_ns = MIN(finding->from_ns, later->from_ns);
	finding->to_ns = MAX(finding->to_ns, later->to_ns);
	finding->lasted_ns += later->lasted_ns;
	finding->ongoing |= later->ongoing;
	finding->is_news |= later->is_news;
	finding->has_recovered = later->has_recovered;
	finding->in_gap |= later->in_gap;
	finding->at_least |= later->at_least;
	finding->parts |= later->parts;
	finding->is_hidden &= later->is_hidden;
	if (later->setting && !finding->setting) {
		finding->setting = later->setting;
		finding_replace_text(&finding->setting_problem, later->setting_problem);
		finding_replace_text(&finding->hint, later->hint);
	}
	if ((value_compare(later->found, finding->found) < 0) == lowest_counts) {
		finding->found = later->found;
		finding->expected = later->expected;
	}
	finding->flushes += later->flushes;
	finding->rate = MAX(finding->rate, later->rate);
	finding->peak_rate = MAX(finding->peak_rate, later->peak_rate);
	if (finding->link_amount || finding_is_growth(finding))
		finding_add_growth(finding, later->link_amount, &later->shares);
	finding_add_failed(finding, &later->failed);
	finding_free(later);
}

static int kind_and_start_compare(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;
	int order = finding_kind_compare(left, right);

	order = order ? order : COMPARE(left->from_ns, right->from_ns);
	return order ? order : COMPARE(left->window, right->window);
}

/* Returns how many kinds there are. */
static size_t merge_close(finding_list *list, int64_t close_ns)
{
	size_t kept = 0, kinds = 0;

	vec_sort(list, kind_and_start_compare);
	vec_for_each(finding, list) {
		struct finding *last = kept ? &list->at[kept - 1] : NULL;
		const bool is_same_kind = last && !finding_kind_compare(last, finding);

		kinds += !is_same_kind;
		if (is_same_kind && finding->from_ns - last->to_ns <= close_ns)
			merge(last, finding);
		else
			list->at[kept++] = *finding;
	}
	list->count = kept;
	return kinds;
}

/* Findings of different kinds never merge, so with very many kinds the list has to be longer. */
static void make_room(struct engine *engine)
{
	const size_t kinds = merge_close(&engine->findings, engine->close_ns);

	engine->room = MAX(engine->room, 2 * kinds);
	while (engine->findings.count > engine->room / 4 * 3 && engine->close_ns <= INT64_MAX / 2) {
		engine->close_ns *= 2;
		merge_close(&engine->findings, engine->close_ns);
	}
	vec_for_each(finding, &engine->findings)
		shares_trim(&finding->shares, SHARES_KEPT);
}

static void end_condition(const struct engine *engine, struct finding *finding)
{
	const struct history *link = finding->history;

	finding->ongoing = false;
	finding->lasted_ns += engine->to_ns - engine->before_ns;
	finding->to_ns = MAX(finding->to_ns, engine->to_ns);
	finding->has_recovered = link && !engine->rebooted &&
				 (link->presence == LINK_PRESENT ||
				  (link->has_successor && link->left_window != engine->windows));
	if (finding->rule->level_if_needed)
		finding->level = findings_level(engine, finding->rule, link, false);
}

/* Of the first `count` recent findings, one that is over and of the same kind; or NULL. */
static struct finding *earlier_one(const struct engine *engine, size_t count,
				   const struct finding *finding)
{
	for (size_t i = 0; i < count; i++)
		if (!engine->recent.at[i].ongoing &&
		    !finding_kind_compare(&engine->recent.at[i], finding))
			return &engine->recent.at[i];
	return NULL;
}

static void put_away(struct engine *engine, struct finding *finding)
{
	if (finding->is_hidden)
		finding_free(finding);
	else
		vec_push(&engine->findings, *finding);
}

void findings_end_window(struct engine *engine)
{
	size_t kept = 0;

	vec_for_each(finding, &engine->recent) {
		const bool ends = finding->ongoing && finding->window != engine->windows;
		struct finding *earlier = ends ? earlier_one(engine, kept, finding) : NULL;

		if (ends)
			end_condition(engine, finding);
		if (ends && finding->is_provisional) {
			finding_free(finding);
		} else if (earlier) {
			merge(earlier, finding);
		} else if (finding->window == engine->windows ||
			   llabs(engine->to_ns - finding->to_ns) <= FINDINGS_CLOSE_NS) {
			if (finding != &engine->recent.at[kept++])
				engine->recent.at[kept - 1] = *finding;
		} else {
			shares_trim(&finding->shares, SHARES_KEPT);
			put_away(engine, finding);
		}
	}
	engine->recent.count = kept;
	if (engine->findings.count >= engine->room)
		make_room(engine);
}

static int start_compare(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;
	const int order = COMPARE(left->from_ns, right->from_ns);

	return order ? order : finding_kind_compare(left, right);
}

void findings_finish(struct engine *engine)
{
	vec_for_each(finding, &engine->recent)
		put_away(engine, finding);
	vec_free(&engine->recent);
	vec_drop(finding, &engine->findings,
		 finding->history && !engine_concerns(engine, finding->history),
		 finding_free(finding));
	merge_close(&engine->findings, engine->close_ns);
	vec_sort(&engine->findings, start_compare);
}

void findings_free(struct engine *engine)
{
	vec_for_each(finding, &engine->findings)
		finding_free(finding);
	vec_for_each(finding, &engine->recent)
		finding_free(finding);
	vec_free(&engine->findings);
	vec_free(&engine->recent);
}
