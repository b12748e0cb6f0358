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

/* Long names of pods and cgroups differ at their ends, so that is the part to keep. */
static struct phrase say_end_of(const char *text)
{
	const size_t room = sizeof(struct phrase) - 1, length = strlen(text);

	return say("%s", length > room ? text + length - room : text);
}

struct phrase say_pod_of(const char *space, const char *name)
{
	char both[sizeof(struct group)];

	snprintf(both, sizeof(both), "%s%s%s", space, space[0] ? "/" : "", name);
	return say_end_of(both);
}

struct phrase say_owners(const owner_list *owners)
{
	struct phrase names = { "" };

	vec_for_each(owner, owners)
		if (owner->kind == OWNER_PROCESS)
			phrase_add(&names, "%s (pid %u)", owner->name, owner->pid);
		else
			phrase_add(&names, "[%s]", owner->name[0] ? owner->name : "unknown");
	return names;
}

struct phrase say_link(const struct entry *entry)
{
	return say(LINK_FMT, LINK_ARG(&entry->row.link->link));
}

struct phrase say_netns(const struct entry *entry)
{
	const char *name = entry->row.link->link.netns.name;

	return say("%s", name[0] ? name : "-");
}

struct phrase say_netdev(const struct entry *entry)
{
	const struct sampled_link *link = entry->row.link;

	return say("%s", link->has_state && link->state.netdev[0] ? link->state.netdev : "-");
}

struct phrase say_pid(const struct entry *entry)
{
	const struct figure *pid = &entry->figure[FIG_PID];

	return figure_has_value(pid) ? say("%.0f", pid->value) : say("-");
}

struct phrase say_command(const struct entry *entry)
{
	const struct owner *owner = entry->row.owner;

	if (!owner)
		return say("-");
	if (owner->kind == OWNER_KERNEL)
		return say("[%s]", owner->name);
	if (owner->kind == OWNER_PROCESS)
		return say("%s", owner->name[0] ? owner->name : "?");
	return say("(%s)", owner_kind_name(owner->kind));
}

struct phrase say_job(const struct entry *entry)
{
	const struct workload *workload = entry->row.workload;

	return say("%s", workload && workload->job[0] ? workload->job : "-");
}

/* A link's pod is the one that has its namespace. */
struct phrase say_pod(const struct entry *entry)
{
	const struct netns_label *netns = &entry->row.link->link.netns;
	const struct workload *workload = entry->row.workload;

	if (workload && workload->pod[0])
		return say_pod_of(workload->pod_namespace, workload->pod);
	return !workload && netns->pod[0] ? say_pod_of(netns->pod_namespace, netns->pod) : say("-");
}

struct phrase say_group(const struct entry *entry)
{
	const struct group *group = entry->row.group;

	if (!group)
		return say("-");
	return group->kind == GROUP_NAMED ? say_pod_of(group->pod_namespace, group->name)
					  : say("(%s)", group_kind_name(group->kind));
}

struct phrase say_cntn(const struct entry *entry)
{
	const struct row *row = &entry->row;

	if (row->counter)
		return say("%u", row->counter->id);
	return row->cntns && row->cntns->count ? phrase_of_ids(row->cntns) : say("-");
}

struct phrase say_lqpn(const struct entry *entry)
{
	return entry->row.counter ? phrase_of_ids(&entry->row.counter->lqpns) : say("-");
}

struct phrase say_qp_type(const struct entry *entry)
{
	const bool has_type = entry->row.counter && entry->row.counter->has_type;

	return say("%s", has_type ? qp_type_name(entry->row.counter->type) : "-");
}

struct phrase say_status(const struct entry *entry)
{
	const struct trouble *trouble =
		entry->trail.troubles.count ? entry->trail.troubles.at : NULL;
	struct phrase status = { "" };

	if (entry->condition)
		phrase_add(&status, "%s", entry->condition);
	if (entry->trail.former_state && !link_is_down(entry->row.link))
		phrase_add(&status, "was %s %s ago", port_state_name(entry->trail.former_state),
			   say_duration(entry->trail.up_age_ns).text);
	if (entry->row.age_ns && !entry->info)
		phrase_add(&status, "%s old", say_duration(entry->row.age_ns).text);
	if (trouble && trouble->growing)
		phrase_add(&status, "%s", trouble->name);
	else if (trouble)
		phrase_add(&status, "%s %s ago", trouble->name, say_duration(trouble->age_ns).text);
	if (entry->trail.troubles.count > 1)
		phrase_add(&status, "%zu more", entry->trail.troubles.count - 1);
	if (entry->stats.rate > 0)
		phrase_add(&status, "growing");
	else if (entry->trouble)
		phrase_add(&status, "%s ago", say_duration(entry->trouble->age_ns).text);
	return status;
}

struct phrase say_identity(const struct entry *entry)
{
	const struct row *row = &entry->row;
	struct phrase owner = row->group ? group_phrase(row->group) : say_command(entry);
	struct phrase link = say_link(entry);

	if (row->link->link.netns.name[0])
		link = say("%s in %s", link.text, say_netns(entry).text);
	if (figure_has_value(&entry->figure[FIG_PID]))
		owner = say("%s (pid %s)", owner.text, say_pid(entry).text);
	if (row->counter)
		return say("QP counter %s of %s on %s", say_cntn(entry).text, owner.text,
			   link.text);
	return row->cntns ? say("%s on %s", owner.text, link.text) : link;
}

struct phrase say_name(const struct entry *entry)
{
	return say("%s", entry->name ? entry->name : "-");
}

struct phrase say_source(const struct entry *entry)
{
	return say("%s", entry->source ? entry->source : "-");
}

struct phrase say_class(const struct entry *entry)
{
	if (!entry->info || !entry->info->meaning)
		return say("-");
	return say("%s", entry->info->kind == KIND_GAUGE ? "gauge"
							 : counter_class_name(entry->info->class));
}

/* A figure is a double, which would round these. */
static struct phrase say_exactly(const struct figure *figure, uint64_t value)
{
	return figure_has_value(figure) ? say("%" PRIu64, value) : say_figure(figure, true);
}

struct phrase say_total(const struct entry *entry)
{
	return say_exactly(&entry->figure[FIG_TOTAL], entry->stats.total);
}

struct phrase say_growth(const struct entry *entry)
{
	return say_exactly(&entry->figure[FIG_GROWTH], entry->stats.sum);
}
