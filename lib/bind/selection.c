// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/selection.h"

#include "kernel/peers.h"

/* A peer costs a firmware command, so all other filters come first. */
void qps_select(struct host *host, const struct link *link, const struct qp_filter *filter,
		qp_list *qps, struct stat_error *unknown_peers)
{
	struct peer *peers;

	vec_keep(qp, qps, qp_filter_allows(filter, &host->procs, qp));
	if (!filter->peer)
		return;
	peers = peers_read(host, link, qps, unknown_peers);
	vec_keep(qp, qps, qp_filter_allows_peer(filter, &peers[qp - qps->at]));
	free(peers);
}

int bind_held_error(const struct link *link, uint32_t lqpn, uint32_t cntn, struct stat_error *err)
{
	error_set(err, EBUSY, "QP %u of %s is already bound to counter %u", lqpn, link->name, cntn);
	return error_hint(err, "to move it, first run \"rdma statistic qp unbind dev %s lqpn %u\"",
			  link->name, lqpn);
}

int counter_missing_error(struct host *host, const struct link *link, uint32_t cntn,
			  struct stat_error *err)
{
	struct qp_counter counter;
	const int ret = counter_ask(host, link, cntn, &counter);

	qp_counter_free(&counter);
	if (!ret && counter_has_leaked(host, link, cntn))
		return counters_leaked_error(
			link, &(counter_list){ &(struct qp_counter){ link->port, cntn }, 1, 1 },
			err);
	if (ret == -EAGAIN)
		error_set(err, ENOENT, "counter %u is on another port of %s, not on port %u", cntn,
			  link->name, link->port);
	else
		error_set(err, ENOENT, "%s has no counter %u", link->name, cntn);
	return error_hint(
		err,
		"\"rdma statistic qp show link %s\" lists its counters; each ends with its last QP",
		link->name);
}
