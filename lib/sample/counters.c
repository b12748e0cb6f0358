// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/counters.h"

/* Longer than the windows that Prometheus takes rates over. */
#define GENERATION_NS (3600 * NS_PER_S)

/* One tick's pass over a link's counters. */
struct pass {
	struct sample *sample;
	struct sampled_link *link;
	const struct part *part;
	__typeof__(((struct sampled_link *)0)->counters) before; /* at the last reading */
};

void sampled_counter_free(struct sampled_counter *counter)
{
	qp_counter_free(&counter->counter);
	set_free(&counter->set);
	vec_free(&counter->owners);
	vec_free(&counter->former_owners);
	vec_free(&counter->failed);
}

int failed_qp_compare(const void *a, const void *b)
{
	const struct failed_qp *left = a, *right = b;
	const int order = COMPARE(left->lqpn, right->lqpn);

	return order ? order : peer_order(&left->peer, &right->peer);
}

static int counter_locate(const void *id, const void *counter)
{
	return COMPARE(*(const uint32_t *)id,
		       ((const struct sampled_counter *)counter)->counter.id);
}

const struct sampled_counter *link_counter(const struct sampled_link *link, uint32_t id)
{
	return vec_find(&link->counters, &id, counter_locate);
}

bool counter_has_ended(const struct sample *sample, const struct sampled_link *link, uint32_t id)
{
	const struct id_use *use = vec_find(&link->id_uses, &id, id_compare);

	return use && use->ended_ns == sample->time_ns;
}

static size_t ids_in_common(const id_list *a, const id_list *b)
{
	size_t common = 0;

	for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
		const int order = COMPARE(a->at[i], b->at[j]);

		common += !order;
		i += order <= 0;
		j += order >= 0;
	}
	return common;
}

static size_t owners_in_common(const owner_list *a, const owner_list *b)
{
	size_t common = 0;

	vec_for_each(owner, a)
		common += vec_find(b, owner, owner_compare) != NULL;
	return common;
}

/* The counter's workload becomes what all of its owners have in common. */
static void add_owner(const struct pass *pass, const struct thread *thread,
		      struct sampled_counter *counter)
{
	static const struct workload none;
	const struct workload *workload =
		thread->owner.kind == OWNER_PROCESS
			? &pass->link->workloads[thread - pass->part->qps.threads.at]
			: &none;

	if (vec_any(owner, &counter->owners, owner_compare(owner, &thread->owner) == 0))
		return;
	counter->workload =
		counter->owners.count ? workload_common(&counter->workload, workload) : *workload;
	vec_push(&counter->owners, thread->owner);
}

bool qp_is_selected(const struct qp_filter *filter, const struct qp_table *table,
		    const struct owned_qp *qp)
{
	return !filter ||
	       (qp_filter_passes(filter, qp->lqpn, qp->type, &table->threads.at[qp->thread]) &&
		qp_filter_allows_peer(filter, qp_table_peer(table, qp)));
}

/* Finds the owners, and whether the filter allows it. Returns how many of its QPs are known. */
static size_t find_owners(const struct pass *pass, const struct qp_counter *now,
			  struct sampled_counter *counter)
{
	static const struct thread unknown = { .owner.kind = OWNER_UNKNOWN };
	const struct qp_filter *filter = pass->sample->filter;
	const struct qp_table *members = &pass->part->qps;
	const struct thread *last = NULL;
	size_t known = 0;

	vec_for_each(lqpn, &now->lqpns) {
		const struct owned_qp *qp = qp_table_find(members, *lqpn);
		const struct thread *thread = qp ? &members->threads.at[qp->thread] : &unknown;

		known += qp != NULL;
		if (!counter->allowed && qp)
			counter->allowed = qp_is_selected(filter, members, qp);
		else if (!counter->allowed)
			counter->allowed = !filter || (!qp_filter_facts(filter) &&
						       ranges_allow(&filter->lqpn, *lqpn));
		if (thread != last)
			add_owner(pass, thread, counter);
		last = thread;
	}
	return known;
}

/*
 * A kept counter is theirs for whom it is kept, whatever a QP or /proc says while they exit. Only a
 * process that something else has bound to it is added. Returns false if they are not known.
 */
static bool find_kept_owners(const struct pass *pass, const struct sampled_counter *old,
			     const struct qp_counter *now, struct sampled_counter *counter)
{
	const struct qp_filter *filter = pass->sample->filter;
	const struct qp_table *members = &pass->part->qps;
	struct qp_filter by_owner = filter ? *filter : (struct qp_filter){ 0 };
	const struct qp_filter by_qp = { .lqpn = by_owner.lqpn,
					 .types = by_owner.types,
					 .peer = by_owner.peer,
					 .peers = by_owner.peers };
	bool has_qp = (!by_qp.lqpn.count && !by_qp.types.count && !by_qp.peer) ||
		      (old && old->counter.kept == now->kept && old->allowed);

	by_owner.lqpn.count = by_owner.types.count = 0;
	vec_for_each(owner, &members->kept) {
		const struct thread *thread = &members->threads.at[owner->thread];

		if (owner->cntn != now->id)
			continue;
		add_owner(pass, thread, counter);
		counter->allowed |= qp_filter_passes(&by_owner, 0, 0, thread);
	}
	if (!counter->owners.count)
		return false;
	vec_for_each(lqpn, &now->lqpns) {
		const struct owned_qp *qp = qp_table_find(members, *lqpn);
		const struct thread *thread = qp ? &members->threads.at[qp->thread] : NULL;

		if (thread && thread->owner.kind == OWNER_PROCESS && thread->owner.start)
			add_owner(pass, thread, counter);
		has_qp = has_qp || (qp && qp_is_selected(&by_qp, members, qp));
	}
	vec_for_each(qp, &members->failed)
		has_qp |= qp->cntn == now->id && !by_qp.types.count &&
			  ranges_allow(&by_qp.lqpn, qp->lqpn) &&
			  qp_filter_allows_peer(&by_qp, &qp->peer);
	counter->allowed &= has_qp;
	return true;
}

static void set_owners(const struct pass *pass, const struct sampled_counter *old,
		       const struct qp_counter *now, struct sampled_counter *counter)
{
	const struct qp_filter *filter = pass->sample->filter;
	const bool by_type_alone = now->automatic && now->has_type && !now->creator.tid;

	/* QPs that went before they could be asked about are still their last owner's. */
	if (!(now->kept && find_kept_owners(pass, old, now, counter)) &&
	    !find_owners(pass, now, counter) && pass->part->state == PART_READ) {
		counter->allowed = false;
		if (old && old->counter.kept == now->kept &&
		    ids_in_common(&old->counter.lqpns, &now->lqpns) == now->lqpns.count) {
			vec_free(&counter->owners);
			vec_copy(&counter->owners, &old->owners);
			counter->workload = old->last_workload;
			counter->allowed = old->allowed;
		}
	}
	vec_sort(&counter->owners, owner_compare);
	counter->allowed &= !filter || ranges_allow(&filter->cntn, now->id);
	counter->owner = (struct owner){ .kind = OWNER_SHARED };
	vec_for_each(owner, &counter->owners)
		if (counter->owners.count == 1 && !by_type_alone)
			counter->owner = *owner;
	if (by_type_alone)
		counter->workload = (struct workload){ 0 };
	counter->last_workload = counter->workload;
}

/* Where `values` has the name that `other` has at `i`; SIZE_MAX if it lacks that name. */
static inline size_t place_in(const struct values *values, const struct schema *other, size_t i)
{
	const struct schema *schema = values->schema;

	if (schema == other)
		return i;
	i = schema ? schema_find(schema, other->name[i].text) : 0;
	return schema && i < schema->count ? i : SIZE_MAX;
}

/* The worst change among its values. */
static enum change change_of(const struct counter_set *set, const struct values *values)
{
	enum change worst = CHANGE_GREW;
	uint64_t delta;

	for (size_t i = 0, count = set_size(set); i < count; i++) {
		const size_t at = place_in(values, set->schema, i);
		const enum change change =
			at == SIZE_MAX || values->value[at] >= set->at[i].value
				? CHANGE_GREW
				: counter_delta(set->at[i].value, values->value[at],
						set->info[i]->bits, &delta);

		worst = change > worst ? change : worst;
	}
	return worst;
}

enum likeness {
	SAME_COUNTER,
	OTHER_COUNTER,
	MAYBE_OTHER, /* its QPs were all replaced, or it was freed and its id reused */
};

/* The next job can get the QP numbers of one that has just ended, and its counter's id too. */
static enum likeness likeness_of(const struct sampled_counter *old, const struct qp_counter *now,
				 const owner_list *owners)
{
	const struct qp_counter *was = &old->counter;
	const bool keeps_an_owner = owners_in_common(&old->owners, owners);

	if (was->kept && now->kept)
		return was->kept == now->kept ? SAME_COUNTER : OTHER_COUNTER;
	/* A killed follower's counter lives on, but without what its state file carried. */
	if (was->kept && keeps_an_owner && ids_in_common(&was->lqpns, &now->lqpns))
		return SAME_COUNTER;
	if (was->automatic != now->automatic || was->has_type != now->has_type ||
	    was->type != now->type || (now->creator.tid && was->creator.tid != now->creator.tid))
		return OTHER_COUNTER;
	/* A set that QPs are attached to cannot be reset. */
	if (!sums_present_qps(now) && change_of(&old->set, &now->values) == CHANGE_RESET)
		return OTHER_COUNTER;
	if (keeps_an_owner && ids_in_common(&was->lqpns, &now->lqpns))
		return SAME_COUNTER;
	/* One that is kept, or made for a process, has never counted for any but its owners. */
	if (!keeps_an_owner && old->owner.kind == OWNER_PROCESS &&
	    (now->kept || (now->creator.tid && owners->count && owners->at->kind == OWNER_PROCESS)))
		return OTHER_COUNTER;
	return MAYBE_OTHER;
}

/* Starts from what an earlier counter may have left in it. */
static void start_above(struct counter_set *set, const struct counter_set *old,
			const struct values *now, struct moment since)
{
	uint64_t *base = xcalloc(now->schema->count, sizeof(*base));

	for (size_t i = 0; i < now->schema->count; i++) {
		const struct counter_stats *stats = set_find(old, now->schema->name[i].text);

		base[i] = stats && stats->value <= now->value[i] ? stats->value : 0;
	}
	set_start(set, now->schema, base, since);
	free(base);
}

static void name_new(const struct pass *pass, const struct sampled_counter *old, uint32_t id,
		     struct sampled_counter *counter)
{
	const struct id_use *use = vec_find(&pass->link->id_uses, &id, id_compare);

	counter->serial = ++pass->sample->serials;
	counter->generation = old ? old->generation + 1 : use ? use->generation + 1 : 0;
}

static void carry_on(struct sampled_counter *counter, struct sampled_counter *old,
		     const struct qp_counter *now)
{
	const size_t common = ids_in_common(&old->counter.lqpns, &now->lqpns);
	/* If its follower is killed, it falls by what the state file carried. Nothing is new. */
	const bool lost_carried = old->counter.kept && !sums_present_qps(now) &&
				  change_of(&old->set, &now->values) == CHANGE_RESET;

	counter->serial = old->serial;
	counter->generation = old->generation;
	counter->set = old->set;
	old->set = (struct counter_set){ 0 };
	old->serial = 0;
	if (lost_carried ||
	    (sums_present_qps(now) &&
	     (common < old->counter.lqpns.count || (common < now->lqpns.count && !now->automatic))))
		set_rebase(&counter->set, true);
}

/* A counter that sums its present QPs reads 0 while its query fails, so it too can dip. */
static void update(struct counter_set *set, const struct qp_counter *now, struct moment when)
{
	struct inclusion *dips =
		sums_present_qps(now) ? xcalloc(now->values.schema->count, sizeof(*dips)) : NULL;

	for (size_t i = 0; dips && i < now->values.schema->count; i++)
		dips[i].has_more = true;
	set->part = PART_COUNTERS;
	set_update(set, &now->values, when, dips);
	free(dips);
}

/* Its totals are shown under its owner's name, so under another owner they start again. */
static void change_hands(const struct pass *pass, const struct sampled_counter *old,
			 struct sampled_counter *counter)
{
	name_new(pass, old, old->counter.id, counter);
	for (size_t i = 0; i < set_size(&counter->set); i++) {
		struct counter_stats *stats = &counter->set.at[i];

		stats->rate_sum -= stats->sum - stats->delta;
		stats->total = stats->sum = stats->delta;
	}
}

static bool has_same_owners(const struct sampled_counter *a, const struct sampled_counter *b)
{
	return a->owners.count == b->owners.count &&
	       owners_in_common(&a->owners, &b->owners) == a->owners.count &&
	       memcmp(&a->last_workload, &b->last_workload, sizeof(a->last_workload)) == 0;
}

/*
 * A temporary counter is read as part of the kept one that its QPs came from. If the follower is
 * killed it appears by itself, with values that have been counted already. It cannot have the id
 * of that kept one.
 */
static bool may_be_split_off(const struct pass *pass, const struct qp_counter *now,
			     const owner_list *owners)
{
	return vec_any(old, &pass->before,
		       old->counter.kept && old->counter.id != now->id &&
			       owners_in_common(&old->owners, owners) &&
			       ids_in_common(&old->counter.lqpns, &now->lqpns));
}

/* `old` is NULL unless it is the same counter. What the first reading finds failed is no news. */
static void find_failures(const struct pass *pass, const struct sampled_counter *old, uint32_t id,
			  struct sampled_counter *counter)
{
	const struct qp_filter *filter = pass->sample->filter;

	vec_for_each(qp, &pass->part->qps.failed) {
		if (qp->cntn != id || (filter && !qp_filter_allows_peer(filter, &qp->peer)))
			continue;
		vec_push(&counter->failed, *qp);
		if (pass->link->counters_read.ns && counter->allowed &&
		    !(old && vec_find(&old->failed, qp, failed_qp_compare)))
			vec_push(&pass->link->failures, (struct qp_failure){ *qp });
	}
	vec_sort(&counter->failed, failed_qp_compare);
}

/* Auto mode binds a QP before it can do anything. `old` is NULL unless it is the same counter. */
static bool has_new_qps(const struct sampled_counter *old, const struct qp_counter *now)
{
	return !now->automatic &&
	       (!old || ids_in_common(&old->counter.lqpns, &now->lqpns) < now->lqpns.count);
}

/* Adds the peer of more QPs. Two that are known to differ are several, whatever the rest. */
static void merge_peer(struct counter_peer *all, const struct counter_peer *more)
{
	all->has_several |= more->has_several || (all->peer.text[0] && more->peer.text[0] &&
						  peer_order(&all->peer, &more->peer) != 0);
	if (!all->peer.text[0])
		all->peer = more->peer;
	all->has_unknown |= more->has_unknown;
}

static struct counter_peer peer_of_qps(const struct qp_counter *counter,
				       const struct qp_table *members)
{
	struct counter_peer all = { 0 };

	vec_for_each(lqpn, &counter->lqpns) {
		const struct owned_qp *qp = qp_table_find(members, *lqpn);
		const struct peer *peer = qp ? qp_table_peer(members, qp) : NULL;

		if (peer && peer->text[0])
			merge_peer(&all, &(struct counter_peer){ *peer });
		else
			all.has_unknown = true;
	}
	return all;
}

/* A delta is a peer's only if all QPs had that peer at both of its ends. `old` may be NULL. */
static void set_peer(const struct pass *pass, const struct sampled_counter *old, bool is_same,
		     const struct qp_counter *now, struct sampled_counter *counter)
{
	struct counter_peer both = { .has_unknown = true };

	if (pass->part->qps.peers.count && now->lqpns.count)
		both = peer_of_qps(now, &pass->part->qps);
	/* A kept counter outlives its QPs. */
	if (is_same && !now->lqpns.count)
		both = old->last_peer;
	counter->last_peer = both;
	/* One that only may be new lacks something, and may hold the old one's growth. */
	if (old && (is_same || set_is_lost(&counter->set)) && set_has_grown(&counter->set))
		merge_peer(&both, &old->last_peer);
	counter->has_several_peers = both.has_several;
	counter->peer = both.has_several || both.has_unknown ? (struct peer){ "" } : both.peer;
	/* A kept counter goes on for other peers after its QPs to the selected one have gone. */
	if (pass->sample->filter && counter->peer.text[0])
		counter->allowed &= qp_filter_allows_peer(pass->sample->filter, &counter->peer);
}

/* Takes over `now`, and what `old` knew if they are one counter. `old` may be NULL. */
static struct sampled_counter track(const struct pass *pass, struct sampled_counter *old,
				    struct qp_counter *now)
{
	const struct moment since = pass->link->counters_read;
	/* A counter that was not there at the last reading has counted from 0 since. */
	const bool born = since.ns && !pass->link->had_oversized &&
			  (now->automatic || !sums_present_qps(now));
	struct sampled_counter counter = { 0 };
	enum likeness likeness = OTHER_COUNTER;
	bool lost;

	set_owners(pass, old, now, &counter);
	if (old)
		likeness = likeness_of(old, now, &counter.owners);
	if (old && likeness != OTHER_COUNTER && !has_same_owners(old, &counter))
		vec_copy(&counter.former_owners, &old->owners);
	lost = likeness == MAYBE_OTHER;
	/* Auto mode keeps a counter alive while all of its QPs are replaced. */
	if (old && lost && now->automatic && change_of(&old->set, &now->values) == CHANGE_GREW)
		likeness = SAME_COUNTER;
	counter.has_new_qps = since.ns && has_new_qps(likeness == SAME_COUNTER ? old : NULL, now);
	find_failures(pass, likeness == SAME_COUNTER ? old : NULL, now->id, &counter);
	if (old && likeness == SAME_COUNTER) {
		carry_on(&counter, old, now);
	} else {
		name_new(pass, old, now->id, &counter);
		if (old && likeness == MAYBE_OTHER && !sums_present_qps(now))
			start_above(&counter.set, &old->set, &now->values, since);
		else if (born && likeness == OTHER_COUNTER &&
			 !may_be_split_off(pass, now, &counter.owners))
			set_start(&counter.set, now->values.schema, NULL, since);
		else if (pass->link->name_is_reused)
			set_zero_totals(&counter.set);
	}
	lost |= since.ns && !counter.set.schema;
	update(&counter.set, now, moment_of(pass->part));
	if (lost)
		set_mark_lost(&counter.set);
	/* A delta is an owner's only if the counter was that owner's alone at both of its ends. */
	if (old && counter.former_owners.count && set_has_grown(&counter.set)) {
		counter.owner = (struct owner){ .kind = OWNER_SHARED };
		counter.workload = workload_common(&counter.workload, &old->last_workload);
	}
	if (old && likeness == SAME_COUNTER && owner_compare(&old->owner, &counter.owner) != 0)
		change_hands(pass, old, &counter);
	set_peer(pass, old, old && likeness == SAME_COUNTER, now, &counter);
	values_free(&now->values);
	counter.counter = *now;
	*now = (struct qp_counter){ 0 };
	return counter;
}

/* What a counter saw after its last reading is in its port's totals alone. */
static void retire(const struct pass *pass, const struct sampled_counter *counter)
{
	const struct id_use ended = { counter->counter.id, counter->generation,
				      pass->sample->time_ns };
	struct sampled_link *link = pass->link;
	struct id_use *use = vec_find(&link->id_uses, &ended.id, id_compare);

	if (use)
		*use = ended;
	else
		vec_insert(&link->id_uses, id_compare, ended);
	if (!counter_is_final(counter))
		vec_for_each(owner, &counter->owners)
			vec_push(&link->cut_off, *owner);
}

/* Reading a cgroup's path is slow, and most threads are where they were at the last reading. */
static void update_workloads(struct sampled_link *link, const struct qp_table *members)
{
	const struct qp_table *last = &link->last_members;

	if (members->threads.count > last->threads.count)
		link->workloads = xreallocarray(link->workloads, members->threads.count,
						sizeof(*link->workloads));
	for (size_t i = 0; i < members->threads.count; i++) {
		const struct thread *now = &members->threads.at[i];
		const struct thread *was = i < last->threads.count ? &last->threads.at[i] : NULL;

		if (!was || !was->cgroups || !now->cgroups ||
		    strcmp(was->cgroups, now->cgroups) != 0 ||
		    memcmp(&was->names, &now->names, sizeof(now->names)) != 0)
			link->workloads[i] = thread_workload(now);
	}
}

void counters_update(struct sample *sample, struct sampled_link *link, struct part *part)
{
	const struct pass pass = { sample, link, part, link->counters };
	const bool has_oversized = counters_any_oversized(&part->counters);

	link->cut_off.count = 0;
	update_workloads(link, &part->qps);
	link->counters.at = xreallocarray(NULL, part->counters.count, sizeof(*link->counters.at));
	link->counters.count = 0;
	link->counters.room = part->counters.count;
	vec_for_each(now, &part->counters)
		if (!now->oversized)
			vec_push(&link->counters,
				 track(&pass, vec_find(&pass.before, &now->id, counter_locate),
				       now));
	vec_for_each(counter, &pass.before) {
		if (counter->serial)
			retire(&pass, counter);
		sampled_counter_free(counter);
	}
	free(pass.before.at);
	vec_unique(&link->cut_off, owner_compare);
	vec_for_each(failure, &link->failures)
		failure->counter = link_counter(link, failure->qp.cntn);
	vec_keep(use, &link->id_uses, sample->time_ns - use->ended_ns < GENERATION_NS);
	link->missed_a_counter = link->had_oversized || has_oversized;
	link->had_oversized = has_oversized;
	link->counters_read = moment_of(part);
}

/* `now` is the counter that has the id of `was`, or NULL. */
static void count_wraps(const struct qp_counter *was, const struct qp_counter *now,
			const struct schema *port, struct inclusion *included)
{
	uint64_t delta;

	if (!now || now->values.schema != was->values.schema ||
	    !(now->automatic || ids_in_common(&was->lqpns, &now->lqpns)))
		return;
	for (size_t i = 0, count = port->count; i < count; i++) {
		const size_t at = place_in(&was->values, port, i);

		if (at != SIZE_MAX && now->values.value[at] < was->values.value[at])
			included[i].wraps +=
				counter_delta(was->values.value[at], now->values.value[at],
					      schema_info(port)[i]->bits, &delta) == CHANGE_WRAPPED;
	}
}

/* Marks the values that depend on a QP which `counter` has and `other` (or NULL) lacks. */
static void mark_regrouped(const struct qp_counter *counter, const struct qp_counter *other,
			   const struct schema *port, struct inclusion *included)
{
	if (counter->oversized || !sums_present_qps(counter) ||
	    (other && ids_in_common(&counter->lqpns, &other->lqpns) == counter->lqpns.count))
		return;
	for (size_t i = 0, count = port->count; i < count; i++) {
		const size_t at = place_in(&counter->values, port, i);

		included[i].regrouped |= at != SIZE_MAX && counter->values.value[at];
	}
}

struct inclusion *counters_included(struct sampled_link *link, struct part *part)
{
	const struct schema *port = part->values.schema;
	struct inclusion *included;

	if (!(part->counters.count || link->included.count) ||
	    (part->counters_unchanged && link->sets[PART_DRIVER].quiet))
		return NULL;
	included = xcalloc(port->count, sizeof(*included));
	/* A source need not list them again while the port's values stay as they are. */
	if (!part->counters_unchanged) {
		vec_for_each(was, &link->included) {
			count_wraps(was, counters_find(&part->counters, was->id), port, included);
			mark_regrouped(was, counters_find(&part->counters, was->id), port,
				       included);
		}
		/* The QPs that auto mode binds are new, so they bring nothing with them. */
		vec_for_each(now, &part->counters)
			if (!now->automatic)
				mark_regrouped(now, counters_find(&link->included, now->id), port,
					       included);
		counters_free(&link->included);
		link->included = part->counters;
		part->counters = (counter_list){ 0 };
	}
	vec_for_each(counter, &link->included) {
		const bool hides_values = counter->oversized || sums_present_qps(counter);

		for (size_t i = 0, count = port->count; i < count; i++) {
			const size_t at = place_in(&counter->values, port, i);

			included[i].held += at == SIZE_MAX ? 0 : counter->values.value[at];
			included[i].has_more |= hides_values;
		}
	}
	return included;
}
