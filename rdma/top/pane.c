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
	} else if (entry->row.by == BY_PROCESS) {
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
	struct phrase names = { "" };

	if (row->by == BY_PROCESS && row->uncounted) {
		paint_paragraph(
			area, STYLE_PLAIN, "",
			say("%zu QP%s not counted:", row->uncounted, plural(row->uncounted)).text);
		paint_paragraph(area, STYLE_STRONG, "  ", counting_advice(row).text);
	}
	if (!row->sharers || row->owner->kind != OWNER_SHARED)
		return;
	vec_for_each(sharer, row->sharers)
		if (sharer->kind == OWNER_PROCESS)
			phrase_add(&names, "%s (pid %u)", sharer->name, sharer->pid);
		else
			phrase_add(&names, "[%s]", sharer->name[0] ? sharer->name : "unknown");
	paint_paragraph(area, STYLE_PLAIN, "Shared by: ", names.text);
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

void pane_draw(struct area area, const struct entry *entry)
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
				say("Some %s are %s old%s.",
				    row->by == BY_PROCESS ? "figures" : "counters",
				    say_duration(row->age_ns).text,
				    problem ? "" : ", to keep to the budget of firmware commands")
					.text);
	draw_troubles(&area, &entry->trail);
	if (!entry->concern && row->meter_count && !problem)
		paint_paragraph(&area, STYLE_FAINT, "", reassurance(entry));
}
