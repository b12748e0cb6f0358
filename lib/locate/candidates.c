// SPDX-License-Identifier: GPL-2.0-or-later
#include "locate/candidates.h"

#include "kernel/members.h"

struct indexed_qp {
	uint32_t lqpn, place;
};

static struct candidate *find(const struct candidates *candidates, uint32_t lqpn)
{
	const struct indexed_qp *entry = vec_find(&candidates->index, &lqpn, id_compare);

	return entry ? &candidates->bisection.qps.at[entry->place] : NULL;
}

static uint32_t place_of(const struct candidates *candidates, const struct candidate *candidate)
{
	return (uint32_t)(candidate - candidates->bisection.qps.at);
}

/* An owner's candidates share one workload. */
static uint32_t workload_place(struct candidates *candidates, const struct thread *thread)
{
	for (size_t i = candidates->bisection.qps.count; i--;)
		if (owner_compare(&candidates->bisection.qps.at[i].owner, &thread->owner) == 0)
			return candidates->bisection.qps.at[i].workload;
	vec_push(&candidates->workloads, thread_workload(thread));
	return (uint32_t)candidates->workloads.count - 1;
}

static struct candidate *append(struct candidates *candidates, const struct thread *thread)
{
	const struct candidate candidate = { .owner = thread->owner,
					     .workload = workload_place(candidates, thread) };

	vec_push(&candidates->bisection.qps, candidate);
	return vec_last(&candidates->bisection.qps);
}

/* A QP stops telling its thread when that ends, and may stop telling its peer when that does. */
static bool is_same_qp(const struct candidate *known, const struct qp *qp, const struct peer *peer)
{
	if (peer->text[0] && known->peer.text[0] && peer_compare(peer, &known->peer) != 0)
		return false;
	return !known->is_gone && known->qp.type == qp->type && known->qp.pdn == qp->pdn &&
	       (!qp->creator.tid || qp->creator.tid == known->qp.creator.tid) &&
	       qp_is_connected(&known->qp) == qp_is_connected(qp) && known->qp.rqpn == qp->rqpn;
}

/* Brings the candidates up to date with QPs that have just been read. */
static void update_candidates(struct host *host, const struct link *link,
			      struct candidates *candidates, const qp_list *qps)
{
	struct peer *peers = peer_search_run(host, link, &candidates->peers, qps);
	__typeof__(candidates->index) added = { 0 };

	vec_for_each(qp, qps) {
		struct indexed_qp *entry = vec_find(&candidates->index, &qp->lqpn, id_compare);
		struct candidate *candidate =
			entry ? &candidates->bisection.qps.at[entry->place] : NULL;
		const struct peer *peer = &peers[qp - qps->at];
		struct thread thread;

		if (entry && is_same_qp(candidate, qp, peer)) {
			candidate->qp.state = qp->state;
			if (peer->text[0])
				candidate->peer = *peer;
			continue;
		}
		if (is_management_qp(qp->lqpn))
			continue;
		thread = thread_of(&host->procs, &qp->creator);
		candidate = append(candidates, &thread);
		candidate->qp = *qp;
		candidate->peer = *peer;
		if (entry) {
			candidates->bisection.qps.at[entry->place].is_gone = true;
			entry->place = place_of(candidates, candidate);
		} else {
			vec_push(&added,
				 (struct indexed_qp){ qp->lqpn, place_of(candidates, candidate) });
		}
	}
	vec_for_each(entry, &added)
		vec_push(&candidates->index, *entry);
	vec_sort(&candidates->index, id_compare);
	vec_free(&added);
	free(peers);
}

void candidates_refresh(struct host *host, const struct link *link, struct candidates *candidates)
{
	procs_forget(&host->procs);
	peer_search_begin(host, link, &candidates->peers);
}

int candidates_list(struct host *host, const struct link *link, struct candidates *candidates,
		    struct stat_error *err)
{
	qp_list qps = { 0 };
	const int ret = qps_read(host, link, &qps, err);

	candidates_refresh(host, link, candidates);
	if (!ret)
		update_candidates(host, link, candidates, &qps);
	vec_free(&qps);
	return ret;
}

/*
 * Only a QP in RTS is bound. In other states the bind would not take effect, and UCX learns its
 * port's counter id from a QP in INIT.
 */
void candidates_place(struct candidates *candidates, const counter_list *counters, bool may_bind,
		      bool has_follower)
{
	holding_list holdings = { 0 };

	holdings_index(counters, &holdings);
	vec_for_each(candidate, &candidates->bisection.qps) {
		const struct holding *holding = holdings_find(&holdings, candidate->qp.lqpn);
		const struct qp_counter *counter =
			holding ? counters_find(counters, holding->cntn) : NULL;

		/* A module's followed counter has no anchor, and so no number but its id. */
		candidate->kept = counter ? counter->kept : 0;
		if (counter && counter->is_followed && !counter->kept)
			candidate->kept = (uint64_t)counter->id + 1;
		candidate->is_movable = may_bind && !candidate->is_gone &&
					candidate->qp.state == QP_STATE_RTS &&
					(!counter || (counter->is_followed && has_follower));
	}
	vec_free(&holdings);
}

/* Adds a stand-in for an owner's unseen QPs, unless the owner is accused already. */
static void accuse_owner(struct candidates *candidates, const struct thread *thread,
			 id_list *places)
{
	struct candidate *stand_in = NULL;

	vec_for_each(place, places)
		if (owner_compare(&candidates->bisection.qps.at[*place].owner, &thread->owner) == 0)
			return;
	vec_for_each(candidate, &candidates->bisection.qps)
		if (!candidate->qp.lqpn && owner_compare(&candidate->owner, &thread->owner) == 0)
			stand_in = candidate;
	if (!stand_in)
		stand_in = append(candidates, thread);
	stand_in->is_gone = true;
	vec_push(places, place_of(candidates, stand_in));
}

/* A number that has changed hands accuses both QPs, since either may have been on the counter. */
int candidates_accuse(struct host *host, const struct link *link, struct candidates *candidates,
		      const struct watched_counter *watched, const struct qp_table *kept,
		      id_list *places, struct stat_error *err)
{
	bool has_unseen = false, is_kept = false;
	qp_list qps = { 0 };
	int ret;

	vec_for_each(lqpn, &watched->lqpns) {
		const struct candidate *known = find(candidates, *lqpn);

		if (known && !known->is_gone)
			vec_push(places, place_of(candidates, known));
	}
	ret = qps_read_some(host, link, &watched->lqpns, &qps, NULL, err);
	if (!ret)
		update_candidates(host, link, candidates, &qps);
	for (size_t i = 0; !ret && i < watched->lqpns.count; i++) {
		const uint32_t lqpn = watched->lqpns.at[i];
		struct candidate *known = find(candidates, lqpn);

		has_unseen |= !known || known->is_gone;
		if (known && !qps_find(&qps, lqpn))
			known->is_gone = true;
		else if (known && !watched->has_ended && id_list_has(&watched->last.lqpns, lqpn))
			vec_push(places, place_of(candidates, known));
	}
	vec_for_each(owner, &kept->kept) {
		if (watched->is_own || watched->has_ended || owner->cntn != watched->last.id)
			continue;
		accuse_owner(candidates, &kept->threads.at[owner->thread], places);
		is_kept = true;
	}
	/* The unseen QP of a counter that is split off or kept is its anchor. */
	if (!places->count || (has_unseen && !watched->is_own && !is_kept))
		accuse_owner(candidates, &(struct thread){ .owner.kind = OWNER_UNKNOWN }, places);
	vec_unique(places, id_compare);
	vec_free(&qps);
	return ret;
}

void candidates_free(struct candidates *candidates)
{
	bisection_free(&candidates->bisection);
	vec_free(&candidates->workloads);
	vec_free(&candidates->index);
	peer_search_free(&candidates->peers);
}
