// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/roster.h"

#include "kernel/members.h"

struct enrolled {
	uint32_t lqpn, place;
};

static struct candidate *find(const struct roster *roster, uint32_t lqpn)
{
	const struct enrolled *entry = vec_find(&roster->index, &lqpn, id_compare);

	return entry ? &roster->narrowing.candidates.at[entry->place] : NULL;
}

static uint32_t place_of(const struct roster *roster, const struct candidate *candidate)
{
	return (uint32_t)(candidate - roster->narrowing.candidates.at);
}

/* An owner's candidates share one workload. */
static uint32_t workload_place(struct roster *roster, const struct thread *thread)
{
	for (size_t i = roster->narrowing.candidates.count; i--;)
		if (owner_compare(&roster->narrowing.candidates.at[i].owner, &thread->owner) == 0)
			return roster->narrowing.candidates.at[i].workload;
	vec_push(&roster->workloads, thread_workload(thread));
	return (uint32_t)roster->workloads.count - 1;
}

static struct candidate *append(struct roster *roster, const struct thread *thread)
{
	const struct candidate candidate = { .owner = thread->owner,
					     .workload = workload_place(roster, thread) };

	vec_push(&roster->narrowing.candidates, candidate);
	return vec_last(&roster->narrowing.candidates);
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
static void enroll(struct host *host, const struct link *link, struct roster *roster,
		   const qp_list *qps)
{
	struct peer *peers = peer_search_run(host, link, &roster->peers, qps);
	__typeof__(roster->index) added = { 0 };

	vec_for_each(qp, qps) {
		struct enrolled *entry = vec_find(&roster->index, &qp->lqpn, id_compare);
		struct candidate *candidate =
			entry ? &roster->narrowing.candidates.at[entry->place] : NULL;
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
		candidate = append(roster, &thread);
		candidate->qp = *qp;
		candidate->peer = *peer;
		if (entry) {
			roster->narrowing.candidates.at[entry->place].is_gone = true;
			entry->place = place_of(roster, candidate);
		} else {
			vec_push(&added,
				 (struct enrolled){ qp->lqpn, place_of(roster, candidate) });
		}
	}
	vec_for_each(entry, &added)
		vec_push(&roster->index, *entry);
	vec_sort(&roster->index, id_compare);
	vec_free(&added);
	free(peers);
}

void roster_refresh(struct host *host, const struct link *link, struct roster *roster)
{
	procs_forget(&host->procs);
	peer_search_begin(host, link, &roster->peers);
}

int roster_list(struct host *host, const struct link *link, struct roster *roster,
		struct stat_error *err)
{
	qp_list qps = { 0 };
	const int ret = qps_read(host, link, &qps, err);

	roster_refresh(host, link, roster);
	if (!ret)
		enroll(host, link, roster, &qps);
	vec_free(&qps);
	return ret;
}

/*
 * Only a QP in RTS is bound. In other states the bind would not take effect, and UCX learns its
 * port's counter id from a QP in INIT.
 */
void roster_place(struct roster *roster, const counter_list *counters, bool may_bind,
		  bool may_borrow)
{
	holding_list holdings = { 0 };

	holdings_index(counters, &holdings);
	vec_for_each(candidate, &roster->narrowing.candidates) {
		const struct holding *holding = holdings_find(&holdings, candidate->qp.lqpn);
		const struct qp_counter *counter =
			holding ? counters_find(counters, holding->cntn) : NULL;

		candidate->kept = counter ? counter->kept : 0;
		candidate->is_movable = may_bind && !candidate->is_gone &&
					candidate->qp.state == QP_STATE_RTS &&
					(!counter || (counter->kept && may_borrow));
	}
	vec_free(&holdings);
}

/* Adds a stand-in for an owner's unseen QPs, unless the owner is accused already. */
static void accuse_owner(struct roster *roster, const struct thread *thread, id_list *places)
{
	struct candidate *stand_in = NULL;

	vec_for_each(place, places)
		if (owner_compare(&roster->narrowing.candidates.at[*place].owner, &thread->owner) ==
		    0)
			return;
	vec_for_each(candidate, &roster->narrowing.candidates)
		if (!candidate->qp.lqpn && owner_compare(&candidate->owner, &thread->owner) == 0)
			stand_in = candidate;
	if (!stand_in)
		stand_in = append(roster, thread);
	stand_in->is_gone = true;
	vec_push(places, place_of(roster, stand_in));
}

/* A number that has changed hands accuses both QPs, since either may have been on the counter. */
int roster_accuse(struct host *host, const struct link *link, struct roster *roster,
		  const struct watched_counter *watched, const struct qp_table *kept,
		  id_list *places, struct stat_error *err)
{
	bool has_unseen = false, is_kept = false;
	qp_list qps = { 0 };
	int ret;

	vec_for_each(lqpn, &watched->lqpns) {
		const struct candidate *known = find(roster, *lqpn);

		if (known && !known->is_gone)
			vec_push(places, place_of(roster, known));
	}
	ret = qps_read_some(host, link, &watched->lqpns, &qps, NULL, err);
	if (!ret)
		enroll(host, link, roster, &qps);
	for (size_t i = 0; !ret && i < watched->lqpns.count; i++) {
		const uint32_t lqpn = watched->lqpns.at[i];
		struct candidate *known = find(roster, lqpn);

		has_unseen |= !known || known->is_gone;
		if (known && !qps_find(&qps, lqpn))
			known->is_gone = true;
		else if (known && !watched->has_ended && id_list_has(&watched->last.lqpns, lqpn))
			vec_push(places, place_of(roster, known));
	}
	vec_for_each(owner, &kept->kept) {
		if (watched->is_own || watched->has_ended || owner->cntn != watched->last.id)
			continue;
		accuse_owner(roster, &kept->threads.at[owner->thread], places);
		is_kept = true;
	}
	/* The unseen QP of a counter that is borrowed or kept is its anchor. */
	if (!places->count || (has_unseen && !watched->is_own && !is_kept))
		accuse_owner(roster, &(struct thread){ .owner.kind = OWNER_UNKNOWN }, places);
	vec_unique(places, id_compare);
	vec_free(&qps);
	return ret;
}

void roster_free(struct roster *roster)
{
	narrowing_free(&roster->narrowing);
	vec_free(&roster->workloads);
	vec_free(&roster->index);
	peer_search_free(&roster->peers);
}
