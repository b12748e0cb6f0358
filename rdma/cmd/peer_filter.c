// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/peer_filter.h"

#include "kernel/peers.h"

void peers_select(const struct qp_filter *filter, const struct link *link, qp_list *qps,
		  struct peer *peers, int context_error, struct peer_doubts *doubts)
{
	size_t kept = 0, unknown = 0;
	struct stat_error err;

	if (!filter->peer)
		return;
	for (size_t i = 0; i < qps->count; i++) {
		unknown += qp_is_connected(&qps->at[i]) && !peers[i].text[0];
		if (!qp_filter_allows_peer(filter, &peers[i]))
			continue;
		peers[kept] = peers[i];
		qps->at[kept++] = qps->at[i];
	}
	qps->count = kept;
	doubts->has_match |= kept > 0;
	if (unknown) {
		peers_unknown_error(link, unknown, context_error, &err);
		vec_push(&doubts->unknown, err);
	}
}

void peer_doubts_add(struct peer_doubts *doubts, const struct sample *sample)
{
	struct stat_error err;

	vec_for_each(link, &sample->links) {
		const size_t count = (*link)->unknown_peers;

		if (!count)
			continue;
		error_set(&err, ENODATA, "the peer of %zu QP%s of " LINK_FMT " is unknown: %s",
			  count, plural(count), LINK_ARG(&(*link)->link),
			  sample->is_recorded ? "the recording does not hold it"
					      : "rdma_cm does not tell it, and only mlx5 can be "
						"asked, with CAP_NET_ADMIN");
		vec_push(&doubts->unknown, err);
	}
}

void peer_doubts_report(struct cli *cli, struct peer_doubts *doubts)
{
	vec_for_each(err, &doubts->unknown) {
		error_prefix(err, "the list may lack some");
		if (doubts->has_match)
			cli_warn(cli, err);
		else
			cli_fail(cli, err);
	}
	vec_free(&doubts->unknown);
}
