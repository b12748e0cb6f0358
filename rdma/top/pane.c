// SPDX-License-Identifier: GPL-2.0-or-later
#include "pane.h"

#include <inttypes.h>

#include "wording.h"

enum style style_of_concern(enum concern concern)
{
	if (concern == CONCERN_NONE)
		return STYLE_PLAIN;
	return concern == CONCERN_ERROR ? STYLE_ERROR : STYLE_WARNING;
}

static struct phrase facts_of(const struct row *row)
{
	const struct sampled_link *link = row->link;
	struct phrase facts = { "" };

	if (row->info) {
		if (row->info->meaning)
			phrase_add(&facts, "%s", say_class(row).text);
		if (row->info->unit != UNIT_NONE)
			phrase_add(&facts, "%s", counter_unit_name(row->info->unit));
		phrase_add(&facts, "%s", row->source);
	} else if (row->counter) {
		phrase_add(&facts, "lqpn %s", say_lqpn(row).text);
	} else if (row->process) {
		if (row->process->cntns.count)
			phrase_add(&facts, "cntn %s", say_cntn(row).text);
	} else if (link->has_state) {
		phrase_add(&facts, "%s", port_state_name(link->state.state));
		phrase_add(&facts, "%s", port_physical_state_name(link->state.physical_state));
		if (link->state.netdev[0])
			phrase_add(&facts, "netdev %s", link->state.netdev);
	}
	return facts;
}

static void draw_title(struct area line, const struct row *row)
{
	const struct phrase facts = facts_of(row);

	paint_rule(area_take_columns(&line, 2));
	paint_format(&line, STYLE_STRONG, " %s ", row->info ? row->name : say_identity(row).text);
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
	const struct sampled_process *process = row->process;
	const owner_list *sharers;
	const struct owner *owner = row_whose(row, &sharers);
	struct phrase names = { "" };

	if (process && process->uncounted) {
		paint_paragraph(
			area, STYLE_PLAIN, "",
			say("%zu QP%s not counted:", process->uncounted, plural(process->uncounted))
				.text);
		paint_paragraph(area, STYLE_STRONG, "  ", counting_advice(row->link, process).text);
	}
	if (!owner || owner->kind != OWNER_SHARED)
		return;
	vec_for_each(sharer, sharers)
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

void pane_draw(struct area area, const struct row *row)
{
	const struct stat_error *problem = &row->link->problem;

	draw_title(area_take_lines(&area, 1), row);
	if (row->info) {
		draw_explanation(&area, row->info);
		return;
	}
	if (problem->cause) {
		paint_paragraph(&area, STYLE_WARNING, "", problem->what);
		paint_paragraph(&area, STYLE_PLAIN, "Hint:  ", problem->hint);
	}
	if (link_is_down(row->link))
		paint_paragraph(
			&area, STYLE_WARNING, "",
			"The link is not up. Check the cable, the switch port and the netdev.");
	draw_owners(&area, row);
	if (row->stale_ns)
		paint_paragraph(
			&area, STYLE_PLAIN, "",
			say("%s %s old, to keep to the budget of firmware commands.",
			    row->process ? "The list of QPs is" : "The driver's counters are",
			    say_duration(row->stale_ns).text)
				.text);
	draw_troubles(&area, &row->trail);
	if (!row->concern && row_moves(row).count)
		paint_paragraph(&area, STYLE_FAINT, "",
				"No recent trouble seen. Enter lists every counter.");
}
