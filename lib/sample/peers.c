// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/peers.h"

#include "sample/counters.h"

/* Takes in the peer of more QPs. Two that are known to differ are several, whatever the rest. */
static void merge(struct counter_peer *all, const struct counter_peer *more)
{
	if (more->has_several ||
	    (all->peer.text[0] && more->peer.text[0] && peer_order(&all->peer, &more->peer) != 0))
		all->has_several = true;
	if (!all->peer.text[0])
		all->peer = more->peer;
	all->has_unknown |= more->has_unknown;
}

static struct counter_peer peer_of_qps(const struct qp_counter *counter,
				       const struct qp_table *members)
{
	struct counter_peer all = { counter->id };

	vec_for_each(lqpn, &counter->lqpns) {
		const struct owned_qp *qp = qp_table_find(members, *lqpn);
		const struct peer *peer = qp ? qp_table_peer(members, qp) : NULL;
		struct counter_peer one = { .has_unknown = !peer || !peer->text[0] };

		if (peer)
			one.peer = *peer;
		merge(&all, &one);
	}
	return all;
}

void peers_update(const struct sample *sample, struct sampled_link *link,
		  const struct qp_table *members)
{
	__typeof__(link->counter_peers) before = link->counter_peers;

	link->counter_peers = (__typeof__(before)){ 0 };
	vec_for_each(counter, &link->counters) {
		const uint32_t id = counter->counter.id;
		const struct counter_peer *old = vec_find(&before, &id, id_compare);
		struct counter_peer now = { id, .has_unknown = true };
		const bool is_new = counter_has_ended(sample, link, id);

		/* One that only may be new, and so lacks something, may also hold the old one's
		 * growth. */
		if (is_new && !set_is_lost(&counter->set))
			old = NULL;
		if (members->peers.count && counter->counter.lqpns.count)
			now = peer_of_qps(&counter->counter, members);
		/* A kept counter outlives its QPs. */
		if (old && !is_new && !counter->counter.lqpns.count)
			now = *old;
		vec_push(&link->counter_peers, now);
		if (old && set_has_grown(&counter->set))
			merge(&now, old);
		counter->has_several_peers = now.has_several;
		counter->peer = now.has_several || now.has_unknown ? (struct peer){ "" } : now.peer;
	}
	vec_free(&before);
}
