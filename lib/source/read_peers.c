// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel announces neither that a QP has connected nor that its number has gone to another. So
 * a peer is forgotten at any sign of that, and is asked for again before errors are charged to it.
 */
#include "base/clock.h"
#include "kernel/qps.h"
#include "source/peer_cache.h"

/* A peer is asked for this often. It is unknown once its QP has not been seen for twice as long. */
#define CONFIRM_NS (60 * NS_PER_S)
/* The least wait before a QP that has no known peer is asked about again. */
#define RETRY_MIN_NS (2 * NS_PER_S)
/* A QP's own query, and then its context. */
#define COMMANDS_PER_QP 2
/* The counters are read after the peers, and must not be late for their tick. */
#define TURN_NS (100 * NS_PER_MS)
#define SLICE_QPS 64

struct cached_peer {
	uint32_t lqpn;
	uint32_t tid; /* of the thread that the tables give it */
	uint64_t start;
	unsigned int parts; /* whose last tables had it */
	uint32_t rqpn;
	bool is_connected;
	struct peer peer;
	int64_t confirmed_ns, due_ns;
	struct retry retry;
};

struct error_sum {
	uint32_t id;
	uint64_t sum;
};

void peer_cache_set_list(struct peer_cache *cache, const struct link *link, const qp_list *qps)
{
	cache->listed.count = 0;
	vec_for_each(qp, qps)
		if (qp->port == link->port)
			vec_push(&cache->listed, *qp);
	vec_sort(&cache->listed, id_compare);
}

static void forget(struct cached_peer *entry)
{
	entry->peer = (struct peer){ "" };
	entry->due_ns = 0;
	entry->retry = (struct retry){ 0 };
}

static void set_confirmed(struct cached_peer *entry, int64_t now_ns)
{
	entry->confirmed_ns = now_ns;
	if (entry->peer.text[0]) {
		entry->due_ns = now_ns + CONFIRM_NS;
		entry->retry = (struct retry){ 0 };
	} else {
		retry_later(&entry->retry, now_ns);
		entry->due_ns = entry->retry.due_ns + RETRY_MIN_NS;
	}
}

/* In auto mode the type may be unknown, which reads as 0. */
static bool may_connect(const struct owned_qp *qp)
{
	return !is_management_qp(qp->lqpn) && (!qp->type || qp_type_connects(qp->type));
}

/* Keeps an entry for each QP of this table and of the other part's last, and for no other. */
static void update_entries(struct peer_cache *cache, enum part_id id, const struct qp_table *table)
{
	__typeof__(cache->entries) entries = { 0 };

	vec_for_each(qp, &table->qps) {
		const struct thread *thread = &table->threads.at[qp->thread];
		const struct cached_peer *old = vec_find(&cache->entries, &qp->lqpn, id_compare);
		struct cached_peer entry = { qp->lqpn, thread->tid, thread->owner.start };

		if (!may_connect(qp))
			continue;
		if (old && old->tid == entry.tid && old->start == entry.start)
			entry = *old;
		/* A QP that has just got a counter may be a new one under an old number. */
		if (id == PART_COUNTERS && !(entry.parts & PART_BIT(id)) &&
		    !qps_find(&cache->listed, qp->lqpn))
			forget(&entry);
		entry.parts |= PART_BIT(id);
		vec_push(&entries, entry);
	}
	vec_for_each(old, &cache->entries) {
		if (!(old->parts & ~PART_BIT(id)) || qp_table_find(table, old->lqpn))
			continue;
		if (old->parts & PART_BIT(id))
			forget(old);
		old->parts &= ~PART_BIT(id);
		vec_push(&entries, *old);
	}
	vec_sort(&entries, id_compare);
	vec_free(&cache->entries);
	cache->entries = entries;
}

static void compare_with_list(struct peer_cache *cache, int64_t now_ns)
{
	vec_for_each(qp, &cache->listed) {
		struct cached_peer *entry = vec_find(&cache->entries, &qp->lqpn, id_compare);

		if (!entry)
			continue;
		if (entry->rqpn != qp->rqpn || entry->is_connected != qp_is_connected(qp))
			forget(entry);
		entry->rqpn = qp->rqpn;
		entry->is_connected = qp_is_connected(qp);
		entry->confirmed_ns = now_ns;
		if (!entry->is_connected)
			set_confirmed(entry, now_ns);
	}
}

uint64_t values_sum(const struct values *values, enum counter_class least)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < values_count(values); i++)
		if (schema_info(values->schema)[i]->class >= least)
			sum += values->value[i];
	return sum;
}

static bool has_one_peer(const struct peer_cache *cache, const id_list *lqpns)
{
	const struct cached_peer *first = NULL;

	vec_for_each(lqpn, lqpns) {
		const struct cached_peer *entry = vec_find(&cache->entries, lqpn, id_compare);

		if (!entry || !entry->peer.text[0] ||
		    (first && peer_compare(&first->peer, &entry->peer) != 0))
			return false;
		first = entry;
	}
	return first;
}

/* The QPs whose peer is about to be blamed for new errors, and was last confirmed before them. */
static id_list find_blamed(struct peer_cache *cache, const struct part *part)
{
	__typeof__(cache->error_sums) error_sums = { 0 };
	id_list blamed = { 0 };

	vec_for_each(counter, &part->counters) {
		const struct error_sum *was =
			vec_find(&cache->error_sums, &counter->id, id_compare);
		const uint64_t sum = values_sum(&counter->values, CLASS_CONGESTION);

		vec_push(&error_sums, (struct error_sum){ counter->id, sum });
		if (was && sum != was->sum && has_one_peer(cache, &counter->lqpns))
			vec_for_each(lqpn, &counter->lqpns)
				vec_push(&blamed, *lqpn);
	}
	vec_free(&cache->error_sums);
	cache->error_sums = error_sums;
	vec_sort(&blamed, id_compare);
	return blamed;
}

/* Returns what it cost. A QP that fails to answer, or has another thread by now, gets no peer. */
static size_t ask(struct peer_cache *cache, const struct peer_turn *turn, const id_list *lqpns)
{
	const int64_t now_ns = monotonic_ns();
	qp_list qps = { 0 };
	id_list unlisted = { 0 };
	struct stat_error err;
	struct peer *peers;
	size_t cost;

	vec_for_each(lqpn, lqpns) {
		const struct qp *listed = qps_find(&cache->listed, *lqpn);

		if (listed)
			vec_push(&qps, *listed);
		else if (peer_search_may_find(&cache->search, *lqpn))
			vec_push(&unlisted, *lqpn);
	}
	qps_read_some(turn->host, turn->link, &unlisted, &qps, NULL, &err);
	cache->search.commands = 0;
	peers = peer_search_run(turn->host, turn->link, &cache->search, &qps);
	vec_for_each(lqpn, lqpns) {
		struct cached_peer *entry = vec_find(&cache->entries, lqpn, id_compare);
		const struct qp *qp = qps_find(&qps, *lqpn);

		if (!entry)
			continue;
		entry->peer = (struct peer){ "" };
		if (qp && thread_of(&turn->host->procs, &qp->creator).tid == entry->tid) {
			entry->peer = peers[qp - qps.at];
			entry->rqpn = qp->rqpn;
			entry->is_connected = qp_is_connected(qp);
		}
		set_confirmed(entry, now_ns);
	}
	cost = unlisted.count + cache->search.commands;
	free(peers);
	vec_free(&qps);
	vec_free(&unlisted);
	return cost;
}

/* The QPs that counters hold come first, and then those that have waited longest. */
static int urgency_compare(const void *a, const void *b)
{
	const struct cached_peer *left = a, *right = b;
	const int order = COMPARE(right->parts & PART_BIT(PART_COUNTERS),
				  left->parts & PART_BIT(PART_COUNTERS));

	return order ? order : COMPARE(left->due_ns, right->due_ns);
}

/* Of the part's QPs, at most a second's budget. */
static id_list find_due(const struct peer_cache *cache, const struct peer_turn *turn,
			enum part_id id, int64_t now_ns)
{
	const uint64_t most = turn->forced ? UINT64_MAX : turn->budget->rate / COMMANDS_PER_QP + 1;
	VEC(struct cached_peer) due = { 0 };
	id_list lqpns = { 0 };

	if (!turn->forced && !budget_allows(turn->budget, PART_QPS))
		return lqpns;
	vec_for_each(entry, &cache->entries)
		if ((entry->parts & PART_BIT(id)) && entry->due_ns <= now_ns)
			vec_push(&due, *entry);
	vec_sort(&due, urgency_compare);
	for (size_t i = 0; i < due.count && i < most; i++)
		vec_push(&lqpns, due.at[i].lqpn);
	vec_free(&due);
	return lqpns;
}

static const struct peer *peer_of(const struct peer_cache *cache, uint32_t lqpn, int64_t now_ns)
{
	const struct cached_peer *entry = vec_find(&cache->entries, &lqpn, id_compare);

	return entry && entry->peer.text[0] && now_ns - entry->confirmed_ns < 2 * CONFIRM_NS
		       ? &entry->peer
		       : NULL;
}

static void fill_table(const struct peer_cache *cache, struct qp_table *table, int64_t now_ns)
{
	table->peers.count = 0;
	vec_for_each(qp, &table->qps) {
		const struct peer *peer = peer_of(cache, qp->lqpn, now_ns);

		if (peer)
			vec_push(&table->peers, *peer);
	}
	vec_unique(&table->peers, peer_compare);
	vec_for_each(qp, &table->qps) {
		const struct peer *peer = peer_of(cache, qp->lqpn, now_ns);
		const struct peer *place =
			peer ? vec_find(&table->peers, peer, peer_compare) : NULL;

		qp->peer = place ? (uint32_t)(place - table->peers.at) + 1 : 0;
	}
}

/* Stops at the deadline, and returns what it cost. */
static size_t ask_in_slices(struct peer_cache *cache, const struct peer_turn *turn,
			    const id_list *lqpns, int64_t deadline_ns)
{
	size_t cost = 0;

	if (lqpns->count)
		peer_search_begin(turn->host, turn->link, &cache->search);
	for (size_t done = 0; done < lqpns->count; done += SLICE_QPS) {
		const size_t left = lqpns->count - done;

		cost += ask(cache, turn,
			    &(id_list){ &lqpns->at[done], left < SLICE_QPS ? left : SLICE_QPS });
		if (monotonic_ns() >= deadline_ns)
			break;
	}
	return cost;
}

/* PART_QPS is paid for by a budget of its own, so its bucket is free for the peers. */
void peer_cache_fill(struct peer_cache *cache, const struct peer_turn *turn, enum part_id id,
		     struct part *part)
{
	const int64_t now_ns = monotonic_ns();
	id_list lqpns;

	/* A device that has refused to give contexts may only have been in a reset. */
	if (now_ns >= cache->context_retry_ns) {
		cache->search.context_error = 0;
		cache->context_retry_ns = now_ns + CONFIRM_NS;
	}
	update_entries(cache, id, &part->qps);
	compare_with_list(cache, now_ns);
	if (id == PART_COUNTERS) {
		lqpns = find_blamed(cache, part);
		budget_spend(turn->budget, PART_COUNTERS,
			     ask_in_slices(cache, turn, &lqpns, INT64_MAX));
		vec_free(&lqpns);
	}
	lqpns = find_due(cache, turn, id, now_ns);
	budget_spend(
		turn->budget, PART_QPS,
		ask_in_slices(cache, turn, &lqpns, turn->forced ? INT64_MAX : now_ns + TURN_NS));
	vec_free(&lqpns);
	fill_table(cache, &part->qps, now_ns);
}

void peer_cache_free(struct peer_cache *cache)
{
	vec_free(&cache->entries);
	vec_free(&cache->error_sums);
	vec_free(&cache->listed);
	peer_search_free(&cache->search);
}
