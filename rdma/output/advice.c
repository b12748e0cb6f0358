// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/advice.h"

#include <ctype.h>

#include "model/counter_ids.h"

#define LABEL_COLUMNS 7
#define PLAIN_NAME_MAX 64

struct phrase shared_phrase(const struct row *row)
{
	return phrase_of("(%zu QP%s on shared counters)", row->shared_qps, plural(row->shared_qps));
}

struct phrase uncounted_phrase(const struct row *row)
{
	return phrase_of("%zu QP%s not counted:", row->uncounted, plural(row->uncounted));
}

/* Whether a name can go into a command as it is. */
static bool is_plain(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_-./:@", *c))
			return false;
	return name[0] && strlen(name) < PLAIN_NAME_MAX;
}

static bool is_of_kernel(const struct row *row)
{
	if (row->owner && row->owner->kind != OWNER_SHARED)
		return row->owner->kind == OWNER_KERNEL;
	return row->sharers && row->sharers->count && row->sharers->at[0].kind == OWNER_KERNEL;
}

/* The words after which "qp bind" takes the row's QPs. */
static struct phrase selection_of(const struct row *row)
{
	const struct group *group = row->group;
	const struct owner *owner = row->owner;

	if (owner && owner->kind == OWNER_PROCESS)
		return phrase_of("pid %u", owner->pid);
	if (owner && owner->kind == OWNER_KERNEL && is_plain(owner->name))
		return phrase_of("comm %s", owner->name);
	if (is_of_kernel(row))
		return phrase_of("kernel");
	if (group && group->by != BY_PEER && is_plain(group->name) &&
	    (!group->pod_namespace[0] || is_plain(group->pod_namespace)))
		return group_phrase(group);
	return phrase_of("all");
}

static bool has_no_counter_left(const struct sampled_link *link)
{
	return link->counters.count &&
	       counter_ids_used_up(link->counters.count, vec_last(&link->counters)->counter.id);
}

/* A command that binds QPs needs auto mode off, and must run in the link's network namespace. */
static struct phrase binding_command(const struct sampled_link *link, const char *command)
{
	const struct settings *settings = &link->settings;
	const char *netns = link->link.netns.name;
	const bool is_elsewhere = netns_is_foreign(&link->link.netns);
	const char *remark = is_elsewhere ? " # in the link's network namespace" : "";
	struct phrase whole = { "" };

	if (settings->has_mode && settings->mode.mode == RDMA_COUNTER_MODE_AUTO)
		phrase_add(&whole, "rdma statistic qp set link " LINK_FMT " auto off; %s%s",
			   LINK_ARG(&link->link), command, remark);
	else if (is_elsewhere && is_plain(netns) && netns[strspn(netns, "0123456789")])
		phrase_add(&whole, "ip netns exec %s %s", netns, command);
	else
		phrase_add(&whole, "%s%s", command, remark);
	return whole;
}

struct phrase counting_advice(const struct row *row)
{
	const struct sampled_link *link = row->link;
	struct phrase command = { "" };

	/* While the settings are unread, nothing speaks against trying. */
	if (link->status[PART_SETTINGS].read_ns && !link->settings.can_bind)
		return (struct phrase){ "its driver cannot count QPs" };
	if (row->uncounted && row->pending == row->uncounted)
		return (struct phrase){ "bound, but a QP counts only once it is ready to send" };
	if (has_no_counter_left(link))
		return (struct phrase){ "its device has no counter left until other jobs end" };
	/* A follower of every process leaves the kernel's QPs alone, and never counts by peer. */
	if (link->settings.is_followed && !is_of_kernel(row) &&
	    (row->by != BY_PEER || row->is_recorded))
		return (struct phrase){
			"the follower has not bound them yet; if that lasts, its log says why"
		};
	/* A recorded process may be long gone, and its pid another's. */
	if (row->is_recorded)
		phrase_add(&command, "rdmastat qp follow %s", is_of_kernel(row) ? "kernel" : "all");
	else
		phrase_add(&command, "rdma statistic qp bind link " LINK_FMT " %s%s",
			   LINK_ARG(&link->link), selection_of(row).text,
			   row->by == BY_PEER ? " by peer" : "");
	return binding_command(link, command.text);
}

/* "locate" can split the counters of "qp follow", but no others. */
static bool has_only_kept_counters(const struct sampled_link *link)
{
	return link->counters.count && !vec_any(counter, &link->counters, !counter->counter.kept);
}

struct phrase attribution_advice(const struct sampled_link *link, bool is_unowned, bool is_past)
{
	struct phrase command = { "" };

	if (!link->settings.can_bind || (is_past && (!is_unowned || link->settings.is_followed)) ||
	    (!is_unowned && !has_only_kept_counters(link)))
		return command;
	if (!is_past && has_no_counter_left(link))
		return counting_advice(&(struct row){ .link = link });
	if (is_past)
		phrase_add(&command, "rdmastat qp follow all");
	else
		phrase_add(&command, "rdmastat locate link " LINK_FMT, LINK_ARG(&link->link));
	return binding_command(link, command.text);
}

void out_paragraph(struct out *out, size_t indent, const char *label, const char *text)
{
	if (!text)
		return;
	out_format(out, "%*s%-*s", (int)indent, "", LABEL_COLUMNS, label);
	out_wrapped(out, text, indent + LABEL_COLUMNS);
}

void out_explanation(struct out *out, size_t indent, const char *meaning, const char *cause,
		     const char *next)
{
	out_paragraph(out, indent, "Means:", meaning);
	out_paragraph(out, indent, "Cause:", cause);
	out_paragraph(out, indent, "Next:", next);
}
