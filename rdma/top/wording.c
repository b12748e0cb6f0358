// SPDX-License-Identifier: GPL-2.0-or-later
#include "wording.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "output/units.h"

#define WHOLE_MAX 999999

struct phrase say(const char *format, ...)
{
	struct phrase phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	return phrase;
}

struct phrase say_duration(int64_t ns)
{
	const double seconds = ns_to_seconds(ns);

	if (seconds < 0.95)
		return say("%.1gs", seconds);
	if (seconds < 120)
		return say("%.0fs", seconds);
	return seconds < 7200 ? say("%.0fm", seconds / 60) : say("%.0fh", seconds / 3600);
}

struct phrase say_figure(const struct figure *figure, bool whole)
{
	const char *more = figure->certainty == FIGURE_AT_LEAST ? "+" : "";

	if (!figure_has_value(figure))
		return say("%s", figure->certainty == FIGURE_UNKNOWN ? "?" : "-");
	if (whole && figure->value <= WHOLE_MAX)
		return say("%.0f%s", figure->value, more);
	if (figure->value > 0 && figure->value < 0.01)
		return say("<0.01");
	return say("%s%s", amount_count(figure->value).text, more);
}

struct phrase say_link(const struct row *row)
{
	return say(LINK_FMT, LINK_ARG(&row->link->link));
}

struct phrase say_netdev(const struct row *row)
{
	const struct sampled_link *link = row->link;

	return say("%s", link->has_state && link->state.netdev[0] ? link->state.netdev : "-");
}

struct phrase say_pid(const struct row *row)
{
	const struct figure *pid = &row->figure[FIG_PID];

	return figure_has_value(pid) ? say("%.0f", pid->value) : say("-");
}

struct phrase say_command(const struct row *row)
{
	const owner_list *sharers;
	const struct owner *owner = row_whose(row, &sharers);

	if (!owner)
		return say("-");
	if (owner->kind == OWNER_KERNEL)
		return say("[%s]", owner->name);
	if (owner->kind == OWNER_PROCESS)
		return say("%s", owner->name[0] ? owner->name : "?");
	return say("(%s)", owner_kind_name(owner->kind));
}

struct phrase say_cntn(const struct row *row)
{
	if (row->counter)
		return say("%u", row->counter->counter.id);
	return row->process && row->process->cntns.count ? phrase_of_ids(&row->process->cntns)
							 : say("-");
}

struct phrase say_lqpn(const struct row *row)
{
	return row->counter ? phrase_of_ids(&row->counter->counter.lqpns) : say("-");
}

struct phrase say_qp_type(const struct row *row)
{
	const bool has_type = row->counter && row->counter->counter.has_type;

	return say("%s", has_type ? qp_type_name(row->counter->counter.type) : "-");
}

struct phrase say_status(const struct row *row)
{
	const struct trouble *trouble = row->trail.troubles.count ? row->trail.troubles.at : NULL;
	struct phrase status = { "" };

	if (row->condition)
		phrase_add(&status, "%s", row->condition);
	if (row->stale_ns)
		phrase_add(&status, "%s old", say_duration(row->stale_ns).text);
	if (trouble && trouble->growing)
		phrase_add(&status, "%s", trouble->name);
	else if (trouble)
		phrase_add(&status, "%s %s ago", trouble->name, say_duration(trouble->age_ns).text);
	if (row->trail.troubles.count > 1)
		phrase_add(&status, "%zu more", row->trail.troubles.count - 1);
	if (row->tally.rate > 0)
		phrase_add(&status, "growing");
	else if (row->trouble)
		phrase_add(&status, "%s ago", say_duration(row->trouble->age_ns).text);
	return status;
}

struct phrase say_identity(const struct row *row)
{
	struct phrase owner = say_command(row);

	if (figure_has_value(&row->figure[FIG_PID]))
		owner = say("%s (pid %s)", owner.text, say_pid(row).text);
	if (row->counter)
		return say("QP counter %s of %s on %s", say_cntn(row).text, owner.text,
			   say_link(row).text);
	return row->process ? say("%s on %s", owner.text, say_link(row).text) : say_link(row);
}

struct phrase say_name(const struct row *row)
{
	return say("%s", row->name ? row->name : "-");
}

struct phrase say_source(const struct row *row)
{
	return say("%s", row->source ? row->source : "-");
}

struct phrase say_class(const struct row *row)
{
	if (!row->info || !row->info->meaning)
		return say("-");
	return say("%s",
		   row->info->kind == KIND_GAUGE ? "gauge" : counter_class_name(row->info->class));
}

/* A figure is a double, which would round these. */
static struct phrase say_exactly(const struct figure *figure, uint64_t value)
{
	return figure_has_value(figure) ? say("%" PRIu64, value) : say_figure(figure, true);
}

struct phrase say_total(const struct row *row)
{
	return say_exactly(&row->figure[FIG_TOTAL], row->tally.total);
}

struct phrase say_growth(const struct row *row)
{
	return say_exactly(&row->figure[FIG_GROWTH], row->tally.sum);
}
