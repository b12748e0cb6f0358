// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/accounts.h"

#include "sample/counters.h"

/* A command's QPs have no counter until they are connected, which may take this long. */
#define CONNECTING_NS NS_PER_S

typedef VEC(const struct owned_qp *) qp_refs;

/* One tick's pass over a link's accounts of one grouping. */
struct pass {
	struct sample *sample;
	struct sampled_link *link;
	const struct qp_table *members;
	enum grouping by;
};

void account_free(struct account *account)
{
	vec_free(&account->members);
	vec_free(&account->peers);
	vec_free(&account->cntns);
	vec_free(&account->failed);
	vec_free(&account->shared_cntns);
	vec_free(&account->open_cntns);
	set_free(&account->set);
}

static int account_compare(const void *a, const void *b)
{
	const struct account *left = a, *right = b;
	int order;

	if (is_by_group(left->group.by))
		return group_compare(&left->group, &right->group);
	order = owner_compare(&left->owner, &right->owner);
	order = order ? order : COMPARE(left->shared_cntn, right->shared_cntn);
	order = order ? order : COMPARE(left->shared_serial, right->shared_serial);
	return order ? order : memcmp(&left->workload, &right->workload, sizeof(left->workload));
}

/* Whether nothing that a user sees tells the accounts of two processes apart. */
static bool look_alike(const struct account *a, const struct account *b)
{
	return a->owner.kind == b->owner.kind && a->owner.pid == b->owner.pid &&
	       a->shared_cntn == b->shared_cntn && strcmp(a->owner.name, b->owner.name) == 0 &&
	       memcmp(&a->workload, &b->workload, sizeof(a->workload)) == 0;
}

/* Finds the account that `key` describes, or opens it. Opening one moves the others. */
static struct account *account_for(const struct pass *pass, const struct account *key)
{
	account_vec *accounts = &pass->link->accounts[pass->by];
	struct account *account = vec_find(accounts, key, account_compare);
	uint32_t generation = 0;

	if (account)
		return account;
	vec_for_each(other, accounts)
		if (pass->by == BY_PROCESS && other->generation >= generation &&
		    look_alike(other, key))
			generation = other->generation + 1;
	account = vec_insert(accounts, account_compare, *key);
	account->serial = ++pass->sample->serials;
	account->generation = generation;
	return account;
}

/* GROUP_NAMED if the owner descends from the command of "run", and GROUP_NONE if it does not. */
static enum group_kind descent_of(const struct sample *sample, const struct owner *owner)
{
	if (vec_find(&sample->descendants, owner, owner_compare))
		return GROUP_NAMED;
	return vec_find(&sample->unrelated, owner, owner_compare) ? GROUP_NONE : GROUP_UNKNOWN;
}

static enum group_kind descent_of_counter(const struct sample *sample,
					  const struct sampled_counter *counter)
{
	unsigned int kinds = 0;

	vec_for_each(owner, &counter->owners)
		kinds |= 1U << descent_of(sample, owner);
	vec_for_each(owner, &counter->former_owners)
		kinds |= 1U << descent_of(sample, owner);
	if (kinds == 1U << GROUP_NONE)
		return GROUP_NONE;
	/* Auto mode by type alone may have put anyone's QP on it between two readings. */
	if (kinds == 1U << GROUP_NAMED &&
	    !(counter->counter.automatic && !counter->counter.creator.tid))
		return GROUP_NAMED;
	return GROUP_UNKNOWN;
}

struct group group_of_counter(enum grouping by, const struct sampled_counter *counter)
{
	if (by != BY_PEER)
		return group_of_owner(by, &counter->owner, &counter->workload);
	return counter->has_several_peers ? (struct group){ by, GROUP_SHARED }
					  : group_of_peer(&counter->peer);
}

/* Describes the account that gets the counter's delta of this tick. */
static struct account key_of_counter(const struct pass *pass, const struct sampled_counter *counter)
{
	const bool is_shared = counter->owner.kind == OWNER_SHARED;

	if (pass->by == BY_COMMAND)
		return (struct account){ .group = { BY_COMMAND,
						    descent_of_counter(pass->sample, counter) } };
	if (pass->by != BY_PROCESS)
		return (struct account){ .group = group_of_counter(pass->by, counter) };
	return (struct account){ .owner = counter->owner,
				 .workload = counter->workload,
				 .shared_cntn = is_shared ? counter->counter.id : 0,
				 .shared_serial = is_shared ? counter->serial : 0 };
}

/* Describes the account of a thread's QP. `peer` is NULL if it is unknown. */
static struct account key_of_thread(const struct pass *pass, const struct thread *thread,
				    const struct peer *peer)
{
	struct workload workload;

	if (pass->by == BY_PEER)
		return (struct account){ .group = group_of_peer(peer) };
	if (pass->by == BY_COMMAND)
		return (struct account){ .group = { BY_COMMAND,
						    descent_of(pass->sample, &thread->owner) } };
	workload = thread_workload(thread);
	if (pass->by == BY_PROCESS)
		return (struct account){ .owner = thread->owner, .workload = workload };
	return (struct account){ .group = group_of_owner(pass->by, &thread->owner, &workload) };
}

static struct account key_of_qp(const struct pass *pass, const struct qp_table *table,
				const struct owned_qp *qp)
{
	return key_of_thread(pass, &table->threads.at[qp->thread], qp_table_peer(table, qp));
}

/* Whether two QPs are sure to have one account, which saves finding it again. `a` may be NULL. */
static bool are_alike(const struct pass *pass, const struct owned_qp *a, const struct owned_qp *b)
{
	return a && a->thread == b->thread && (pass->by != BY_PEER || a->peer == b->peer);
}

/* An account that has ended keeps its last members, so the first of a tick replaces them. */
static void add_member(struct account *account, const struct owner *owner)
{
	/* A process is no member of its own account. */
	if (!is_by_group(account->group.by) && account->owner.kind != OWNER_SHARED)
		return;
	if (!account->has_new_members)
		account->members.count = 0;
	account->has_new_members = true;
	vec_push(&account->members, *owner);
}

/* An account that has ended keeps its last peers, so the first of a tick replaces them. */
static void add_peer(struct account *account, const struct qp_table *table,
		     const struct owned_qp *qp)
{
	const struct peer *peer = qp ? qp_table_peer(table, qp) : NULL;

	if (!peer || !peer->text[0] || is_by_group(account->group.by))
		return;
	if (!account->has_new_peers)
		account->peers.count = 0;
	account->has_new_peers = true;
	if (!account->peers.count || strcmp(vec_last(&account->peers)->text, peer->text) != 0)
		vec_push(&account->peers, *peer);
}

/* Tells each account that has QPs on a counter, or had some, that another gets its delta. */
static void add_sharers(const struct pass *pass, const struct sampled_counter *counter,
			const struct account *charged)
{
	const struct qp_table *members = pass->members;
	const struct owned_qp *last = NULL;
	struct account *account = NULL;
	struct account key;

	vec_for_each(lqpn, &counter->counter.lqpns) {
		const struct owned_qp *qp = qp_table_find(members, *lqpn);

		if (!qp || !qp_is_selected(pass->sample->filter, members, qp))
			continue;
		if (!are_alike(pass, last, qp)) {
			key = key_of_qp(pass, members, qp);
			account = account_compare(&key, charged) ? account_for(pass, &key) : NULL;
			if (account) {
				add_member(account, &members->threads.at[qp->thread].owner);
				vec_push(&account->shared_cntns, counter->counter.id);
			}
		}
		last = qp;
		if (account)
			account->shared++;
	}
	/* An owner that came and went between two readings shows only in its kept counter. */
	vec_for_each(kept, &members->kept) {
		if (kept->cntn != counter->counter.id || pass->by == BY_PEER ||
		    !set_may_have_grown(&counter->set))
			continue;
		key = key_of_thread(pass, &members->threads.at[kept->thread], NULL);
		account = vec_find(&pass->link->accounts[pass->by], &key, account_compare);
		if (account && account_compare(&key, charged))
			account->lost = true;
	}
}

static void add_counter(const struct pass *pass, const struct sampled_counter *counter)
{
	const struct account key = key_of_counter(pass, counter);
	const id_list *lqpns = &counter->counter.lqpns;
	struct account *account = account_for(pass, &key);

	vec_push(&account->cntns, counter->counter.id);
	account->lacks_past |= counter->counter.is_partial;
	if (counter->has_new_qps)
		account->joining.to_ns = pass->sample->time_ns;
	if (counter->has_new_qps && !account->joining.from_ns)
		account->joining.from_ns = pass->link->counters_tick_ns;
	vec_for_each(qp, &counter->failed)
		vec_push(&account->failed, *qp);
	vec_for_each(owner, &counter->owners)
		add_member(account, owner);
	if (pass->by == BY_PROCESS && set_may_have_grown(&counter->set))
		vec_for_each(owner, &counter->former_owners)
			add_member(account, owner);
	vec_for_each(lqpn, lqpns) {
		const struct owned_qp *qp = qp_table_find(pass->members, *lqpn);

		if (qp && qp->is_pending)
			account->pending++;
		else
			account->qps++;
		add_peer(account, pass->members, qp);
	}
}

bool filter_names_kernel_qps(const struct qp_filter *filter)
{
	return filter && (filter->kernel_only || filter->comm);
}

/* Each port's management QPs, SMI and GSI, interest only those who name their module. */
static bool is_of_interest(const struct qp_filter *filter, const struct owned_qp *qp,
			   const struct thread *thread)
{
	return thread->owner.kind != OWNER_KERNEL ||
	       (filter_names_kernel_qps(filter) && (filter->comm || qp->type >= QP_TYPE_RC));
}

size_t count_unknown_peers(const struct qp_filter *filter, const struct qp_table *table)
{
	size_t count = 0;

	vec_for_each(qp, &table->qps) {
		const struct thread *thread = &table->threads.at[qp->thread];
		const struct peer *peer = qp_table_peer(table, qp);

		count += !(peer && peer->text[0]) && is_of_interest(filter, qp, thread) &&
			 (qp->type == QP_TYPE_RC || qp->type == QP_TYPE_UC ||
			  qp->type == QP_TYPE_XRC_INI || qp->type == QP_TYPE_XRC_TGT) &&
			 qp_filter_passes(filter, qp->lqpn, qp->type, thread);
	}
	return count;
}

/* The QPs of `link->qps` that are selected and have no counter. The caller frees the list. */
static qp_refs uncounted_qps(const struct qp_filter *filter, const struct sampled_link *link)
{
	qp_refs uncounted = { 0 };
	id_list held = { 0 };

	if (!link->knows_uncounted)
		return uncounted;
	vec_for_each(counter, &link->counters)
		vec_for_each(lqpn, &counter->counter.lqpns)
			vec_push(&held, *lqpn);
	vec_sort(&held, id_compare);
	vec_for_each(qp, &link->qps.qps) {
		const struct thread *thread = &link->qps.threads.at[qp->thread];

		if (is_of_interest(filter, qp, thread) && !id_list_has(&held, qp->lqpn) &&
		    !id_list_has(&link->followed_qps, qp->lqpn) &&
		    qp_is_selected(filter, &link->qps, qp))
			vec_push(&uncounted, qp);
	}
	vec_free(&held);
	return uncounted;
}

static void add_uncounted(const struct pass *pass, const qp_refs *uncounted)
{
	const struct qp_table *table = &pass->link->qps;
	const struct owned_qp *last = NULL;
	struct account *account = NULL;

	vec_for_each(qp, uncounted) {
		if (!account || !are_alike(pass, last, *qp)) {
			const struct account key = key_of_qp(pass, table, *qp);

			account = account_for(pass, &key);
			add_member(account, &table->threads.at[(*qp)->thread].owner);
		}
		last = *qp;
		account->uncounted++;
		add_peer(account, table, *qp);
	}
}

static void excuse_connecting(const struct pass *pass, struct account *account)
{
	const int64_t now_ns = pass->link->counters_read.ns;

	if (!account->uncounted)
		account->uncounted_ns = 0;
	else if (!account->uncounted_ns)
		account->uncounted_ns = now_ns;
	if (now_ns - account->uncounted_ns < CONNECTING_NS)
		account->uncounted = account->pending = 0;
}

/* The retries and errors of this tick that a QP counter can count. */
static uint64_t qp_faults(const struct counter_set *set)
{
	uint64_t faults = 0;

	for (size_t i = set_next_moved(set, 0); i < set_size(set); i = set_next_moved(set, i + 1))
		if (set->info[i]->class >= CLASS_RETRY &&
		    !(set->info[i]->flags & (COUNTER_PORT_ONLY | COUNTER_ROUTINE)))
			faults += set_faults(set, i);
	return faults;
}

void find_unowned_faults(const struct sample *sample, struct sampled_link *link,
			 enum part_state driver)
{
	const struct counter_set *totals = &link->sets[PART_DRIVER];
	bool is_behind = !totals->schema,
	     is_unknown = driver == PART_SKIPPED || driver == PART_FAILED;

	vec_for_each(counter, &link->counters)
		link->owned_faults += qp_faults(&counter->set);
	for (size_t i = 0; !set_is_zero(totals) && i < set_size(totals); i++) {
		if (totals->info[i]->class < CLASS_RETRY || !totals->at[i].sampled)
			continue;
		is_behind |= totals->at[i].behind;
		is_unknown |= totals->at[i].partial;
	}
	if (is_unknown || qp_faults(totals) > link->owned_faults)
		link->unowned = (struct time_span){ link->driver_tick_ns, sample->time_ns };
	if (is_unknown || !is_behind) {
		link->driver_tick_ns = sample->time_ns;
		link->owned_faults = 0;
	}
}

/*
 * A QP works for a time before it is bound. Faults that the port had around then, and no QP counter
 * did, may be its own. The port may be read ticks after the counters.
 */
static bool may_have_early_faults(const struct sampled_link *link, struct account *account)
{
	const struct time_span joining = account->joining;
	const bool overlaps = joining.to_ns && link->unowned.to_ns >= joining.from_ns &&
			      link->unowned.from_ns < joining.to_ns;

	if (overlaps || link->driver_tick_ns >= joining.to_ns)
		account->joining = (struct time_span){ 0 };
	return overlaps;
}

/* Whether the account's QPs may have seen something in this tick that its counters lack. */
static bool has_missed(const struct pass *pass, const struct account *account)
{
	const struct sampled_link *link = pass->link;

	vec_for_each(id, &account->open_cntns) {
		const struct sampled_counter *counter = link_counter(link, *id);

		if (!counter || counter_has_ended(pass->sample, link, *id) ||
		    (!id_list_has(&account->cntns, *id) && set_may_have_grown(&counter->set)))
			return true;
	}
	vec_for_each(id, &account->shared_cntns)
		if (set_may_have_grown(&link_counter(link, *id)->set))
			return true;
	/* A process may have moved to this account before its counter ended under another. */
	vec_for_each(owner, &link->cut_off)
		if (is_by_group(pass->by)
			    ? pass->by != BY_PEER && account->has_new_members &&
				      vec_find(&account->members, owner, owner_compare)
			    : owner_compare(owner, &account->owner) == 0)
			return true;
	return account->uncounted || link->missed_a_counter;
}

/* Notes which counters can still grow. An account that has lost all of its QPs stays as it was. */
static void update_open_counters(const struct sampled_link *link, struct account *account)
{
	account->open_cntns.count = 0;
	vec_for_each(id, &account->cntns)
		if (!counter_is_final(link_counter(link, *id)))
			vec_push(&account->open_cntns, *id);
	vec_for_each(id, &account->shared_cntns)
		vec_push(&account->open_cntns, *id);
	if (account->cntns.count || account->uncounted || account->shared)
		account->is_final = !account->uncounted && !account->open_cntns.count;
}

static void sum_counters(const struct sampled_link *link, struct account *account, bool inherit)
{
	VEC(const struct counter_set *) sets = { 0 };

	vec_for_each(id, &account->cntns)
		vec_push(&sets, &link_counter(link, *id)->set);
	if (sets.count || !account->is_final)
		set_combine(&account->set, sets.at, sets.count, inherit);
	else
		set_stand_still(&account->set);
	vec_free(&sets);
}

/* A process whose QPs are all on shared counters is shown only as a sharer of those. */
static void update_end(const struct pass *pass, struct account *account)
{
	const struct sample *sample = pass->sample;
	const bool has_qps =
		account->qps || account->uncounted || (pass->by != BY_PROCESS && account->shared);

	if (has_qps)
		account->ended_ns = 0;
	else if (!account->ended_ns)
		account->ended_ns = sample->time_ns;
	account->has_row =
		has_qps || account->cntns.count ||
		(account->has_row && sample->time_ns - account->ended_ns < sample->keep_ended_ns);
}

static void update_account(const struct pass *pass, struct account *account, bool inherit)
{
	account->uncounted += account->pending;
	if (pass->by == BY_COMMAND)
		excuse_connecting(pass, account);
	vec_unique(&account->members, owner_compare);
	vec_unique(&account->shared_cntns, id_compare);
	if (account->has_new_peers)
		vec_unique(&account->peers, peer_order);
	else if (account->qps || account->uncounted)
		account->peers.count = 0;
	vec_unique(&account->failed, failed_qp_compare);
	account->lost |= has_missed(pass, account);
	update_open_counters(pass->link, account);
	sum_counters(pass->link, account, inherit);
	if (account->lost)
		set_mark_lost(&account->set);
	if (may_have_early_faults(pass->link, account))
		set_mark_faults_lost(&account->set);
	account->lost &= !account->set.schema;
	update_end(pass, account);
}

/* One that never had a row may get one later, which must then say that counts were missed. */
static bool is_worth_keeping(const struct sample *sample, const struct account *account)
{
	return account->has_row || account->shared || account->uncounted_ns ||
	       (account->lost && sample->time_ns - account->ended_ns < sample->keep_ended_ns);
}

static void update_grouping(const struct pass *pass, const qp_refs *uncounted, bool inherit)
{
	account_vec *accounts = &pass->link->accounts[pass->by];

	vec_for_each(account, accounts) {
		account->cntns.count = account->shared_cntns.count = 0;
		account->qps = account->uncounted = account->shared = account->pending = 0;
		account->failed.count = 0;
		account->has_new_members = account->has_new_peers = false;
	}
	vec_for_each(counter, &pass->link->counters)
		if (counter->allowed)
			add_counter(pass, counter);
	add_uncounted(pass, uncounted);
	vec_for_each(counter, &pass->link->counters) {
		const struct account charged = key_of_counter(pass, counter);

		if (counter->allowed &&
		    (charged.owner.kind == OWNER_SHARED || charged.group.kind >= GROUP_SHARED))
			add_sharers(pass, counter, &charged);
	}
	vec_for_each(account, accounts)
		update_account(pass, account, inherit);
	vec_drop(account, accounts, !is_worth_keeping(pass->sample, account),
		 account_free(account));
}

void accounts_update(struct sample *sample, struct sampled_link *link,
		     const struct qp_table *members, bool inherit)
{
	qp_refs uncounted;

	if (sample->groupings < GROUPING_BIT(BY_PROCESS))
		return;
	uncounted = uncounted_qps(sample->filter, link);
	for (enum grouping by = BY_PROCESS; by < GROUPING_COUNT; by++)
		if (sample->groupings & GROUPING_BIT(by))
			update_grouping(&(struct pass){ sample, link, members, by }, &uncounted,
					inherit);
	vec_free(&uncounted);
}
