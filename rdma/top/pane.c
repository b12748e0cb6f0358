// SPDX-License-Identifier: GPL-2.0-or-later
#include "pane.h"

#include <inttypes.h>

#include "output/advice.h"
#include "output/units.h"
#include "wording.h"

/* A busy fabric that is healthy pauses too, for less of the time than this. */
#define PAUSE_PERCENT_MIN 1

enum style style_of_concern(enum concern concern)
{
	if (concern == CONCERN_NONE)
		return STYLE_PLAIN;
	return concern == CONCERN_ERROR ? STYLE_ERROR : STYLE_WARNING;
}

static struct phrase facts_of(const struct entry *entry)
{
	const struct sampled_link *link = entry->row.link;
	struct phrase facts = { "" };

	if (entry->info) {
		if (entry->info->meaning)
			phrase_add(&facts, "%s", say_class(entry).text);
		if (entry->info->unit != UNIT_NONE)
			phrase_add(&facts, "%s", counter_unit_name(entry->info->unit));
		phrase_add(&facts, "%s", entry->source);
	} else if (entry->row.counter) {
		phrase_add(&facts, "lqpn %s", say_lqpn(entry).text);
	} else if (entry->row.cntns) {
		if (entry->row.cntns->count)
			phrase_add(&facts, "cntn %s", say_cntn(entry).text);
	} else if (link->has_state) {
		phrase_add(&facts, "%s", port_state_name(link->state.state));
		phrase_add(&facts, "%s", port_physical_state_name(link->state.physical_state));
		if (link->state.netdev[0])
			phrase_add(&facts, "netdev %s", link->state.netdev);
	}
	return facts;
}

static void draw_title(struct area line, const struct entry *entry)
{
	const struct phrase facts = facts_of(entry);

	paint_rule(area_take_columns(&line, 2));
	paint_format(&line, STYLE_STRONG, " %s ",
		     entry->info ? entry->name : say_identity(entry).text);
	if (facts.text[0])
		paint_format(&line, STYLE_PLAIN, "(%s) ", facts.text);
	paint_rule(line);
}

static void draw_explanation(struct area *area, const struct counter_info *info)
{
	paint_paragraph(area, STYLE_PLAIN, "Means: ",
			info->meaning ? info->meaning : "The catalogue does not know this name.");
	paint_paragraph(area, STYLE_PLAIN, "Cause: ", info->cause);
	paint_paragraph(area, STYLE_PLAIN, "Next:  ", info->next);
}

static void draw_owners(struct area *area, const struct row *row)
{
	if (row->cntns && row->uncounted) {
		paint_paragraph(
			area, STYLE_PLAIN, "",
			say("%zu QP%s not counted:", row->uncounted, plural(row->uncounted)).text);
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

/* Whether a counter that QP counters keep too grew of late, on a driver that can count QPs. */
static bool can_be_located(const struct entry *entry)
{
	const struct sampled_link *link = entry->row.link;
	const enum counter_family family = link->sets[PART_DRIVER].schema
						   ? schema_family(link->sets[PART_DRIVER].schema)
						   : FAMILY_UNKNOWN;

	if (entry->row.by == BY_LINK && family != FAMILY_MLX5 && family != FAMILY_IONIC)
		return false;
	vec_for_each(trouble, &entry->trail.troubles)
		if ((trouble->info->class == CLASS_ERROR || trouble->info->class == CLASS_RETRY) &&
		    !(trouble->info->flags & COUNTER_PORT_ONLY) &&
		    (entry->row.by != BY_LINK || set_find(&link->sets[PART_DRIVER], trouble->name)))
			return true;
	return false;
}

static void draw_locate(struct area *area, const struct entry *entry)
{
	const struct link *link = &entry->row.link->link;
	const char *netns = link->netns.name;

	if (can_be_located(entry))
		paint_paragraph(area, STYLE_PLAIN, "Whose: ",
				say("rdmastat locate link " LINK_FMT "%s%s", LINK_ARG(link),
				    netns[0] ? ", run in the namespace " : "", netns)
					.text);
}

static void draw_troubles(struct area *area, const struct trail *trail)
{
	struct phrase list = { "" };

	if (!trail->troubles.count)
		return;
	vec_for_each(trouble, &trail->troubles)
		phrase_add(&list, "%s +%" PRIu64 " (%s)", trouble->name, trouble->growth,
			   trouble->growing
				   ? "now"
				   : say("%s ago", say_duration(trouble->age_ns).text).text);
	paint_paragraph(area, style_of_concern(trail->troubles.at[0].concern),
			"Grew:  ", list.text);
	draw_explanation(area, trail->troubles.at[0].info);
}

static void draw_link(struct area *area, const struct entry *entry)
{
	const struct figure *received = &entry->figure[FIG_RX_PAUSE];
	const struct figure *sent = &entry->figure[FIG_TX_PAUSE];

	if (entry->usual_speed)
		paint_paragraph(
			area, STYLE_WARNING, "",
			say("It runs at %s, and %s %s. Check the cable and the switch port.",
			    amount_bit_rate(entry->figure[FIG_SPEED].value / 8).text,
			    entry->usual_speed == entry->trail.best_speed ? "ran at"
									  : "its siblings at",
			    amount_bit_rate((double)entry->usual_speed / 8).text)
				.text);
	if (received->value >= PAUSE_PERCENT_MIN || sent->value >= PAUSE_PERCENT_MIN)
		paint_paragraph(
			area, STYLE_PLAIN, "Pause: ",
			say("received %s%% of the time (a peer's doing), sent %s%% (this host's)",
			    say_figure(received, false).text, say_figure(sent, false).text)
				.text);
}

static const char *reassurance(const struct entry *entry)
{
	const enum certainty errors = entry->figure[FIG_ERROR_RATE].certainty;

	if (errors == FIGURE_ABSENT)
		return "It has no known error counter, so it is not judged. Enter lists every "
		       "counter.";
	if (errors != FIGURE_EXACT)
		return "Some errors are not known just now. Enter lists every counter.";
	return "No recent trouble seen. Enter lists every counter.";
}

void pane_draw(struct area area, const struct entry *entry, bool is_live)
{
	const struct row *row = &entry->row;
	const struct stat_error *problem = row->trouble ? row->trouble->error : NULL;

	draw_title(area_take_lines(&area, 1), entry);
	if (entry->info) {
		draw_explanation(&area, entry->info);
		return;
	}
	if (problem) {
		paint_paragraph(&area, STYLE_WARNING, "", problem->what);
		paint_paragraph(&area, STYLE_PLAIN, "Hint:  ", problem->hint);
	}
	if (link_is_down(row->link))
		paint_paragraph(
			&area, STYLE_WARNING, "",
			"The link is not up. Check the cable, the switch port and the netdev.");
	draw_link(&area, entry);
	draw_owners(&area, row);
	if (row->age_ns)
		paint_paragraph(&area, STYLE_PLAIN, "",
				say("Some %s are %s old%s.", row->cntns ? "figures" : "counters",
				    say_duration(row->age_ns).text,
				    problem ? "" : ", to keep to the budget of firmware commands")
					.text);
	if (is_live)
		draw_locate(&area, entry);
	draw_troubles(&area, &entry->trail);
	if (!entry->concern && row->set_count && !problem)
		paint_paragraph(&area, STYLE_FAINT, "", reassurance(entry));
	draw_belonging(&area, row);
}
