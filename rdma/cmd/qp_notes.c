// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/qp_notes.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/view.h"
#include "kernel/peers.h"
#include "output/advice.h"
#include "source/live.h"

#define MAY_LACK "the list may lack some"

/* Listing QPs costs a firmware command for each, which the name of a process should not. */
static bool names_a_module(const char *comm)
{
	char path[PATH_MAX];

	comm += comm[0] == '[';
	snprintf(path, sizeof(path), "/sys/module/%.*s", (int)strcspn(comm, "]"), comm);
	for (char *c = path; (c = strchr(c, '-'));)
		*c = '_';
	return comm[0] && !access(path, F_OK);
}

static void note_from(struct cli *cli, const struct request *request, struct source *source)
{
	struct sample sample = { .filter = &request->filter,
				 .groupings = GROUPING_BIT(BY_PROCESS) };
	row_list rows = { 0 };

	view_next(source, &sample);
	rows_group(&sample, BY_PROCESS, &rows);
	vec_for_each(row, &rows)
		if (row->owner->kind == OWNER_KERNEL && row->uncounted)
			cli_note(cli, "note: link %s comm [%s] %s %s",
				 link_phrase(&row->link->link).text, row->owner->name,
				 uncounted_phrase(row).text, counting_advice(row).text);
	vec_for_each(link, &sample.links)
		if ((*link)->status[PART_QPS].error)
			cli_note(cli, "note: QPs without a counter may be missing: %s",
				 (*link)->status[PART_QPS].error->what);
	vec_free(&rows);
	sample_free(&sample);
}

void note_uncounted_kernel_qps(struct cli *cli, const struct request *request)
{
	const struct qp_filter *filter = &request->filter;
	const struct live_options options = { .selector = &request->links,
					      .globs = &request->counters,
					      .filter = filter,
					      .budget = request->budget };
	const struct demand demand = { .parts = rows_parts(BY_PROCESS) | PART_BIT(PART_SETTINGS),
				       .patience_ns = SUMMING_PATIENCE_NS,
				       .last = true };
	struct source *source;

	if (request_replays(request)) {
		if (filter->kernel_only)
			cli_note(cli, "note: \"by pid\" also shows the QPs that were not counted");
		return;
	}
	if (!filter->kernel_only && !(filter->comm && names_a_module(filter->comm)))
		return;
	source = live_open(&options, demand);
	note_from(cli, request, source);
	source->close(source);
}

bool note_unknown_peers(struct cli *cli, const struct sample *sample)
{
	vec_for_each(link, &sample->links)
		if ((*link)->unknown_peers)
			cli_note(cli,
				 "note: " MAY_LACK ": the peer of %zu QP%s of " LINK_FMT
				 " is unknown: %s",
				 (*link)->unknown_peers, plural((*link)->unknown_peers),
				 LINK_ARG(&(*link)->link),
				 sample->is_recorded ? "the recording does not hold it"
						     : "rdma_cm does not tell it, and only mlx5 "
						       "can be asked, with CAP_NET_ADMIN");
	return vec_any(link, &sample->links, (*link)->unknown_peers);
}

void note_filtered_peers(struct cli *cli, const struct qp_filter *filter,
			 struct stat_error *unknown_peers)
{
	if (!filter->peer || !unknown_peers->cause)
		return;
	error_prefix(unknown_peers, MAY_LACK);
	cli_warn(cli, unknown_peers);
}
