// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/advice.h"

#include <stdio.h>

#include "model/counter_ids.h"

#define LABEL_COLUMNS 7

struct phrase uncounted_phrase(const struct row *row)
{
	struct phrase phrase = { "" };

	phrase_add(&phrase, "%zu QP%s not counted:", row->uncounted, plural(row->uncounted));
	return phrase;
}

struct phrase counting_advice(const struct row *row)
{
	const struct settings *settings = &row->link->settings;
	const struct link *link = &row->link->link;
	struct phrase advice = { "its driver cannot count QPs" };
	char selection[24] = "all";
	int used = 0;

	/* While the settings are unread, nothing speaks against trying. */
	if (row->link->status[PART_SETTINGS].read_ns && !settings->can_bind)
		return advice;
	if (row->link->counters.count &&
	    counter_ids_used_up(row->link->counters.count,
				vec_last(&row->link->counters)->counter.id))
		return (struct phrase){ "its device has no counter left until other jobs end" };
	if (row->owner && row->owner->kind == OWNER_PROCESS)
		snprintf(selection, sizeof(selection), "pid %u", row->owner->pid);
	if (settings->has_mode && settings->mode.mode == RDMA_COUNTER_MODE_AUTO)
		used = snprintf(advice.text, sizeof(advice.text),
				"rdma statistic qp set link " LINK_FMT " auto off; ",
				LINK_ARG(link));
	snprintf(advice.text + used, sizeof(advice.text) - (size_t)used,
		 "rdma statistic qp bind link " LINK_FMT " %s", LINK_ARG(link), selection);
	return advice;
}

struct phrase attribution_advice(const struct finding *finding)
{
	const struct owner anyone = { .kind = OWNER_UNKNOWN };
	const struct sampled_link *link = finding->could_be_attributed ? finding->link->now : NULL;

	if (!link || !link->settings.can_bind)
		return (struct phrase){ "" };
	return counting_advice(&(struct row){ .link = link, .owner = &anyone });
}

const char *finding_advice(const struct finding *finding)
{
	return finding->problem.hint[0] ? finding->problem.hint : finding->next;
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
