/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The filter "peer" in the commands that list QPs or their counters. */
#ifndef PEER_FILTER_H
#define PEER_FILTER_H

#include "cli/cli.h"

/* What a command has learnt on all its links. All zeros at first. */
struct peer_doubts {
	bool has_match;
	error_list unknown; /* for each link that has QPs whose peer is unknown */
};

/* Drops the QPs that "peer" rules out, along with their entries in `peers`. */
void peers_select(const struct qp_filter *filter, const struct link *link, qp_list *qps,
		  struct peer *peers, int context_error, struct peer_doubts *doubts);
/* For a sample, which has applied the filter itself. */
void peer_doubts_add(struct peer_doubts *doubts, const struct sample *sample);
/* Unknown peers are a note beside a list, and a failure in place of an empty one. */
void peer_doubts_report(struct cli *cli, struct peer_doubts *doubts);

#endif
