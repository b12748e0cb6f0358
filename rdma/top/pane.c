// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines below the table, which say in full what the selected row has no room for. */
#include "screen.h"

#include <inttypes.h>

#include "output/advice.h"
#include "output/finding_text.h"
#include "wording.h"

/* A busy fabric that is healthy pauses too, for less of the time than this. */
#define PAUSE_PERCENT_MIN 1

enum style style_of_level(enum health level)
{
	if (level == HEALTH_OK)
		return STYLE_PLAIN;
	return level == HEALTH_CRITICAL ? STYLE_ERROR : STYLE_WARNING;
}

static struct phrase facts_of(const struct entry *entry)
{
	const struct value *link = entry->row.link->facts;
	struct phrase facts = { "" };

	if (entry->name) {
		if (entry->class)
			phrase_add(&facts, "%s", entry->class);
		if (entry->info && entry->info->unit != UNIT_NONE)
			phrase_add(&facts, "%s", counter_unit_name(entry->info->unit));
		if (entry->source)
			phrase_add(&facts, "%s", entry->source);
	} else if (entry->row.counter) {
		phrase_add(&facts, "lqpn %s", say_lqpn(entry).text);
	} else if (entry->row.cntns) {
		if (entry->row.cntns->count)
			phrase_add(&facts, "cntn %s", say_cntn(entry).text);
	} else if (value_is_known(link[FACT_STATE])) {
		phrase_add(&facts, "%s", port_state_name((uint8_t)link[FACT_STATE].number));
		phrase_add(&facts, "%s",
			   port_physical_state_name((uint8_t)link[FACT_PHYSICAL_STATE].number));
		if (entry->netdev[0])
			phrase_add(&facts, "netdev %s", entry->netdev);
	}
	return facts;
}

static void draw_title(struct area line, const struct entry *entry)
{
	const struct phrase facts = facts_of(entry);

	paint_rule(area_take_columns(&line, 2));
	paint_format(&line, STYLE_STRONG, " %s ",
		     entry->name ? entry->name : say_identity(entry).text);
	if (facts.text[0])
		paint_format(&line, STYLE_PLAIN, "(%s) ", facts.text);
	paint_rule(line);
}

static void draw_explanation(struct area *area, const char *meaning, const char *cause,
			     const char *next)
{
	paint_paragraph(area, STYLE_PLAIN, "Means: ", meaning);
	paint_paragraph(area, STYLE_PLAIN, "Cause: ", cause);
	paint_paragraph(area, STYLE_PLAIN, "Next:  ", next);
}

static void draw_owners(struct area *area, const struct row *row)
{
	if (row->cntns && row->uncounted) {
		paint_paragraph(area, STYLE_PLAIN, "", uncounted_phrase(row).text);
		paint_paragraph(area, STYLE_STRONG, "  ", counting_advice(row).text);
	}
	if (row->owner && row->owner->kind == OWNER_SHARED && row->sharers)
		paint_paragraph(area, STYLE_PLAIN, "Shared by: ", say_owners(row->sharers).text);
}

/* Whose the row is, beyond what its columns say. */
static void draw_belonging(struct area *area, const struct row *row)
{
	const struct workload *workload = row->workload;
	struct phrase facts = { "" };

	if (row->group && row->sharers && row->sharers->count)
		paint_paragraph(area, STYLE_PLAIN, "Of:    ", say_owners(row->sharers).text);
	if (!workload)
		return;
	if (workload->user[0])
		phrase_add(&facts, "user %s", workload->user);
	if (workload->job[0])
		phrase_add(&facts, "job %s", workload->job);
	if (workload->pod[0])
		phrase_add(&facts, "pod %s",
			   say_pod_of(workload->pod_namespace, workload->pod).text);
	if (workload->container[0])
		phrase_add(&facts, "container %.12s", workload->container);
	if (workload->cgroup[0])
		phrase_add(&facts, "cgroup %s", workload->cgroup);
	paint_paragraph(area, STYLE_PLAIN, "Of:    ", facts.text);
}

/* Whether retries or errors that QP counters have too grew of late, on a driver that has those. */
static bool can_be_located(const struct entry *entry)
{
	const struct counter_set *driver = row_set(&entry->row, PART_DRIVER);
	const enum counter_family family = driver ? schema_family(driver->schema) : FAMILY_UNKNOWN;

	if (entry->row.by == BY_LINK && family != FAMILY_MLX5 && family != FAMILY_IONIC)
		return false;
	return vec_any(trouble, &entry->troubles,
		       trouble->finding->of_qps && trouble->finding->info->class >= CLASS_RETRY);
}

static void draw_locate(struct area *area, const struct entry *entry)
{
	const struct link *link = &entry->row.link->link;
	const char *netns = link->netns.name;

	if (can_be_located(entry))
		paint_paragraph(area, STYLE_PLAIN, "Whose: ",
				phrase_of("rdmastat locate link " LINK_FMT "%s%s", LINK_ARG(link),
					  netns[0] ? ", run in the namespace " : "", netns)
					.text);
}

static struct phrase say_age(const struct trouble *trouble)
{
	return trouble->age_ns ? phrase_of("%s ago", duration_phrase(trouble->age_ns).text)
			       : phrase_of("now");
}

static void draw_finding(struct area *area, const struct trouble *trouble, bool with_age)
{
	const enum health level = trouble->finding->level;
	struct sentence problem = finding_problem(trouble->finding);

	if (problem.text[0] && with_age && trouble->age_ns)
		sentence_add(&problem, " (%s)", say_age(trouble).text);
	paint_paragraph(area, style_of_level(level), level ? "Found: " : "Note:  ", problem.text);
}

static void draw_troubles(struct area *area, const struct entry *entry)
{
	const struct finding *worst = entry->troubles.count ? entry->troubles.at->finding : NULL;
	struct phrase grown = { "" };

	vec_for_each(trouble, &entry->troubles)
		if (finding_is_growth(trouble->finding))
			phrase_add(&grown, "%s +%" PRIu64 " (%s)", trouble->finding->counter,
				   trouble->amount, say_age(trouble).text);
		else
			draw_finding(area, trouble, true);
	paint_paragraph(area, style_of_level(entry->level), "Grew:  ", grown.text);
	if (worst && finding_is_growth(worst))
		draw_finding(area, entry->troubles.at, false);
	if (worst)
		draw_explanation(area, finding_meaning(worst), finding_cause(worst),
				 finding_next(worst));
}

static void draw_failed(struct area *area, const struct row *row)
{
	struct phrase qps = { "" };

	for (size_t i = 0; row->failed && i < row->failed->count; i++)
		phrase_add(&qps, "QP %u%s%s", row->failed->at[i].lqpn,
			   row->failed->at[i].peer.text[0] ? " to " : "",
			   row->failed->at[i].peer.text);
	paint_paragraph(area, STYLE_WARNING, "Died:  ", qps.text);
}

static void draw_pause(struct area *area, const struct entry *entry)
{
	const struct value received = entry->figure[FIG_RX_PAUSE];
	const struct value sent = entry->figure[FIG_TX_PAUSE];

	if (received.real >= PAUSE_PERCENT_MIN || sent.real >= PAUSE_PERCENT_MIN)
		paint_paragraph(area, STYLE_PLAIN, "Pause: ",
				phrase_of("received %s%% of the time (a peer's doing), sent %s%% "
					  "(this host's)",
					  say_value(received, false).text,
					  say_value(sent, false).text)
					.text);
}

static const char *reassurance(const struct entry *entry)
{
	const enum value_certainty errors = entry->figure[FIG_ERROR_RATE].state;

	if (errors == IS_ABSENT)
		return "It has no known error counter, so it is not judged.";
	return errors == IS_KNOWN ? "No recent trouble seen."
				  : "Some errors are not known just now.";
}

/* A row of the detail view. */
static void draw_detail(struct area *area, const struct entry *entry)
{
	const struct counter_info *info = entry->info;

	if (info) {
		draw_explanation(area,
				 info->meaning ? info->meaning
					       : "The catalogue does not know this name.",
				 info->cause, info->next);
	} else if (entry->fact) {
		paint_paragraph(area, STYLE_STRONG, "Value: ", say_status(entry).text);
		draw_explanation(area, entry->fact->help ? entry->fact->help : entry->fact->words,
				 NULL, NULL);
	} else {
		draw_troubles(area, entry);
	}
}

void pane_draw(struct area area, const struct entry *entry, bool is_live)
{
	const struct row *row = &entry->row;
	const struct stat_error *problem = row->trouble ? row->trouble->error : NULL;

	draw_title(area_take_lines(&area, 1), entry);
	if (entry->name) {
		draw_detail(&area, entry);
		return;
	}
	if (problem) {
		paint_paragraph(&area, STYLE_WARNING, "", problem->what);
		paint_paragraph(&area, STYLE_PLAIN, "Hint:  ", problem->hint);
	}
	if (link_is_down(row->link) && !entry->level)
		paint_paragraph(&area, STYLE_PLAIN, "", "The link is not up.");
	draw_pause(&area, entry);
	draw_failed(&area, row);
	draw_owners(&area, row);
	if (row->age_ns)
		paint_paragraph(
			&area, STYLE_PLAIN, "",
			phrase_of("Some %s are %s old%s.", row->cntns ? "figures" : "counters",
				  duration_phrase(row->age_ns).text,
				  problem ? "" : ", to keep to the budget of firmware commands")
				.text);
	if (is_live)
		draw_locate(&area, entry);
	draw_troubles(&area, entry);
	vec_for_each(note, &entry->notes)
		draw_finding(&area, note, true);
	if (!entry->level && row->set_count && !problem)
		paint_paragraph(&area, STYLE_FAINT, "",
				phrase_of("%s Enter lists every counter%s.", reassurance(entry),
					  row->by == BY_LINK ? " and setting" : "")
					.text);
	draw_belonging(&area, row);
}
