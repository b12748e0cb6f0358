// SPDX-License-Identifier: GPL-2.0-or-later
#include "wording.h"

#include <inttypes.h>
#include <stdio.h>

#include "output/units.h"

#define WHOLE_MAX 999999

struct phrase say_value(struct value value, bool exact)
{
	const char *more = value.state == IS_AT_LEAST ? "+" : "";

	if (!value_is_known(value))
		return phrase_of("%s", value.state == IS_UNKNOWN ? "?" : "-");
	if (value.type == TYPE_TEXT)
		return phrase_of("%s", value.text);
	if (value.type == TYPE_NUMBER && (exact || value.number <= WHOLE_MAX))
		return phrase_of("%" PRIu64 "%s", value.number, more);
	if (real_of(value) > 0 && real_of(value) < 0.01)
		return phrase_of("<0.01");
	return phrase_of("%s%s", amount_count(real_of(value)).text, more);
}

const char *trouble_name(const struct trouble *trouble)
{
	const struct finding *finding = trouble->finding;

	return finding_is_growth(finding) ? finding->counter : finding->rule->name;
}

/* Long names of pods and cgroups differ at their ends, so that is the part to keep. */
static struct phrase say_end_of(const char *text)
{
	const size_t room = sizeof(struct phrase) - 2, length = strlen(text);

	return phrase_of("%s", length > room ? text + length - room : text);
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
	return phrase_of(LINK_FMT, LINK_ARG(&entry->row.link->link));
}

struct phrase say_command(const struct entry *entry)
{
	const struct owner *owner = entry->row.owner;

	if (!owner)
		return phrase_of("-");
	if (owner->kind == OWNER_KERNEL)
		return phrase_of("[%s]", owner->name);
	if (owner->kind == OWNER_PROCESS)
		return phrase_of("%s", owner->name[0] ? owner->name : "?");
	return phrase_of("(%s)", owner_kind_name(owner->kind));
}

/* A link's pod is the one that has its namespace. */
struct phrase say_pod(const struct entry *entry)
{
	const struct netns_label *netns = &entry->row.link->link.netns;
	const struct workload *workload = entry->row.workload;

	if (workload && workload->pod[0])
		return say_pod_of(workload->pod_namespace, workload->pod);
	return !workload && netns->pod[0] ? say_pod_of(netns->pod_namespace, netns->pod)
					  : phrase_of("-");
}

struct phrase say_group(const struct entry *entry)
{
	const struct group *group = entry->row.group;

	if (!group)
		return phrase_of("-");
	return group->kind == GROUP_NAMED ? say_pod_of(group->pod_namespace, group->name)
					  : phrase_of("(%s)", group_kind_name(group->kind));
}

struct phrase say_cntn(const struct entry *entry)
{
	const struct row *row = &entry->row;

	if (row->counter)
		return phrase_of("%u", row->counter->id);
	return row->cntns && row->cntns->count ? phrase_of_ids(row->cntns) : phrase_of("-");
}

struct phrase say_lqpn(const struct entry *entry)
{
	return entry->row.counter ? phrase_of_ids(&entry->row.counter->lqpns) : phrase_of("-");
}

struct phrase say_status(const struct entry *entry)
{
	const struct trouble *worst = entry->troubles.count ? entry->troubles.at : NULL;
	struct phrase status = { "" };

	if (entry->fact)
		return fact_phrase((enum fact_id)(entry->fact - fact_table),
				   entry->row.link->facts[entry->fact - fact_table]);
	if (entry->condition)
		phrase_add(&status, "%s", entry->condition);
	if (entry->row.age_ns && !entry->name)
		phrase_add(&status, "%s old", duration_phrase(entry->row.age_ns).text);
	if (entry->is_moving)
		phrase_add(&status, "growing");
	else if (worst && worst->age_ns)
		phrase_add(&status, "%s%s%s ago", entry->name ? "" : trouble_name(worst),
			   entry->name ? "" : " ", duration_phrase(worst->age_ns).text);
	else if (worst && !entry->name && worst->finding->rule->id != RULE_DOWN)
		phrase_add(&status, "%s", trouble_name(worst));
	if (entry->troubles.count > 1 && !entry->name)
		phrase_add(&status, "%zu more", entry->troubles.count - 1);
	return status;
}

struct phrase say_identity(const struct entry *entry)
{
	const struct row *row = &entry->row;
	struct phrase owner = row->group ? group_phrase(row->group) : say_command(entry);
	struct phrase link = say_link(entry);

	if (row->link->link.netns.name[0])
		link = phrase_of("%s in %s", link.text, entry->netns);
	if (row->owner && row->owner->kind == OWNER_PROCESS)
		owner = phrase_of("%s (pid %u)", owner.text, row->owner->pid);
	if (row->counter)
		return phrase_of("QP counter %s of %s on %s", say_cntn(entry).text, owner.text,
				 link.text);
	return row->cntns ? phrase_of("%s on %s", owner.text, link.text) : link;
}
