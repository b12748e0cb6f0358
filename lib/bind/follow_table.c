// SPDX-License-Identifier: GPL-2.0-or-later
/* The QPs that a follower knows of, and who made them. */
#include "bind/follow_private.h"

#define REFRESH_NS NS_PER_S
#define FREED_MAX 1024

struct seen_qp *seen_find(const struct followed *device, uint32_t lqpn)
{
	struct seen_qp *seen = vec_find(&device->qps, &lqpn, id_compare);

	return seen && seen->standing != QP_GONE ? seen : NULL;
}

struct followed_port *port_find(const struct followed *device, uint32_t port)
{
	vec_for_each(each, &device->ports)
		if (each->link.port == port)
			return each;
	return NULL;
}

void maker_free(struct maker *maker)
{
	free(maker->owner.thread.cgroups);
	vec_free(&maker->owner.ancestors);
	vec_free(&maker->waiting);
	vec_free(&maker->ready);
}

/* A thread's id can pass to another process, so each step that meets it looks it up again. */
static struct maker *maker_of(struct followed *device, const struct qp *qp)
{
	struct maker new = { .tid = qp->creator.tid,
			     .pdn = qp->creator.tid ? 0 : qp->pdn,
			     .owner.thread.owner.kind = OWNER_UNKNOWN,
			     .described_ns = device->now_ns };
	struct maker *known = NULL;

	for (size_t i = device->makers.count; !known && i--;)
		if (device->makers.at[i]->tid == new.tid && device->makers.at[i]->pdn == new.pdn)
			known = device->makers.at[i];
	if (known && (!new.tid || known->described_ns == device->now_ns))
		return known;
	if (new.tid && !device->ops->describe(device->context, new.tid, &new.owner))
		return &device->unknown;
	if (known && owner_compare(&known->owner.thread.owner, &new.owner.thread.owner) == 0) {
		known->described_ns = device->now_ns;
		maker_free(&new);
		return known;
	}
	new.is_selected = device->ops->selects(device->context, &new.owner);
	vec_push(&device->makers, xmemdup(&new, sizeof(new)));
	return *vec_last(&device->makers);
}

static void count_qp(const struct followed *device, struct kept_counter *counter, bool joins)
{
	for (; counter; counter = counter->home) {
		counter->qps = joins ? counter->qps + 1 : counter->qps - 1;
		counter->has_counted = true;
		counter->idle_ns = device->now_ns;
	}
}

void seen_set(struct followed *device, struct seen_qp *seen, enum standing standing,
	      struct kept_counter *counter)
{
	struct followed_port *port = port_find(device, seen->qp.port);
	struct maker *maker = seen->maker;

	count_qp(device, seen->counter, false);
	count_qp(device, counter, true);
	seen->counter = counter;
	if (maker && standing == QP_WAITING && seen->standing != QP_WAITING) {
		/* Of those that came in this step, the first is asked about first. */
		if (maker->moved_ns != device->now_ns)
			maker->turn = maker->waiting.count;
		vec_push(&maker->waiting, seen->qp.lqpn);
		maker->moved_ns = device->now_ns;
		maker->ask_due_ns = device->now_ns + 1;
	}
	if (maker && standing == QP_READY && seen->standing != QP_READY)
		vec_push(&maker->ready, seen->qp.lqpn);
	if (port && standing == QP_HELD)
		port->has_held = true;
	if (maker && standing == QP_GONE) {
		maker->qps--;
		seen->maker = NULL;
	}
	seen->standing = standing;
}

static struct seen_qp *seen_insert(struct followed *device, uint32_t lqpn)
{
	struct seen_qp *seen = vec_find(&device->qps, &lqpn, id_compare);

	if (!seen) {
		vec_push(&device->qps, (struct seen_qp){ 0 });
		for (seen = vec_last(&device->qps);
		     seen > device->qps.at && seen[-1].qp.lqpn > lqpn; seen--)
			*seen = seen[-1];
	} else if (seen->standing != QP_GONE) {
		seen_set(device, seen, QP_GONE, NULL);
	}
	*seen = (struct seen_qp){ .qp.lqpn = lqpn, .standing = QP_IGNORED };
	return seen;
}

void seen_add_anchor(struct followed *device, uint32_t lqpn)
{
	seen_insert(device, lqpn)->standing = QP_ANCHOR;
	device->total++;
}

/*
 * UCX takes a throw-away QP to INIT to learn the port's own counter, so a QP is bound only in RTS.
 * A raw packet QP may never get there, but takes a bind that was made in RESET along to INIT.
 */
static bool can_be_bound(const struct followed *device, const struct seen_qp *seen)
{
	const struct qp *qp = &seen->qp;

	if (qp->port)
		return qp->state == QP_STATE_RTS;
	return qp->type == QP_TYPE_RAW_PACKET && qp->state == QP_STATE_RESET && !seen->refusals &&
	       device->ports.at[0].link.ports == 1;
}

/* The kernel stops naming a thread once it has ended, so a creator that is lost is no change. */
static bool is_another(const struct followed *device, const struct seen_qp *seen,
		       const struct qp *qp)
{
	return !seen->maker || seen->maker == &device->unknown || seen->qp.type != qp->type ||
	       seen->qp.pdn != qp->pdn ||
	       (qp->creator.tid && qp->creator.tid != seen->maker->tid) || seen->maker->has_ended;
}

bool seen_update(struct followed *device, const struct qp *qp)
{
	struct seen_qp *seen = seen_find(device, qp->lqpn);
	const bool is_news = !seen || (qp_is_described(qp) &&
				       (seen->qp.state != qp->state || seen->qp.port != qp->port));
	const bool is_ignored = qp->creator.module[0] || (qp->port && !port_find(device, qp->port));

	if (seen && seen->standing == QP_ANCHOR)
		return false;
	if (seen && !qp_is_described(qp)) {
		if (seen->standing == QP_READY && seen->qp.port)
			seen_set(device, seen, QP_WAITING, NULL);
		return false;
	}
	if (!seen || is_ignored || is_another(device, seen, qp)) {
		struct maker *maker = is_ignored	    ? NULL
				      : qp_is_described(qp) ? maker_of(device, qp)
							    : &device->unknown;
		struct followed_port *port = port_find(device, qp->port);

		if (!seen || seen->maker != maker)
			seen = seen_insert(device, qp->lqpn);
		if (maker && seen->maker != maker)
			maker->qps++;
		if (port)
			port->has_changed = true;
		seen->maker = maker;
	}
	seen->qp = *qp;
	seen->asked_ns = device->now_ns;
	if (seen->maker && seen->standing <= QP_READY)
		seen_set(device, seen,
			 seen->maker != &device->unknown && can_be_bound(device, seen) ? QP_READY
										       : QP_WAITING,
			 NULL);
	return is_news;
}

static void seen_drop(struct followed *device, struct seen_qp *seen)
{
	struct followed_port *port = port_find(device, seen->qp.port);

	if (device->freed.count == FREED_MAX) {
		device->freed.count = FREED_MAX / 2;
		memmove(device->freed.at, device->freed.at + FREED_MAX / 2,
			FREED_MAX / 2 * sizeof(*device->freed.at));
	}
	vec_push(&device->freed, seen->qp.lqpn);
	if (port)
		port->has_changed = true;
	device->is_unsettled = true;
	seen_set(device, seen, QP_GONE, NULL);
}

size_t seen_ask(struct followed *device, const id_list *lqpns)
{
	qp_list found = { 0 };
	size_t news = 0;

	if (lqpns->count)
		device->ops->ask_qps(device->context, lqpns, &found);
	vec_for_each(qp, &found) {
		device->credit -= qp_is_described(qp);
		news += seen_update(device, qp);
	}
	vec_for_each(lqpn, lqpns) {
		struct seen_qp *seen =
			vec_find(&found, lqpn, id_compare) ? NULL : seen_find(device, *lqpn);

		if (seen) {
			seen_drop(device, seen);
			news++;
		}
	}
	vec_free(&found);
	return news;
}

void seen_compact(struct followed *device)
{
	size_t left = 0;

	for (size_t i = 0; i < device->qps.count; i++)
		if (device->qps.at[i].standing != QP_GONE && left++ != i)
			device->qps.at[left - 1] = device->qps.at[i];
	device->qps.count = left;
}

void maker_prune(const struct followed *device, const struct maker *maker, id_list *lqpns,
		 enum standing standing)
{
	size_t left = 0;

	vec_for_each(lqpn, lqpns) {
		const struct seen_qp *seen = seen_find(device, *lqpn);

		if (seen && seen->maker == maker && seen->standing == standing)
			lqpns->at[left++] = *lqpn;
	}
	lqpns->count = left;
}

static bool look_alike(const struct thread *a, const struct thread *b)
{
	const struct workload left = thread_workload(a), right = thread_workload(b);

	return strcmp(a->owner.name, b->owner.name) == 0 && strcmp(a->name, b->name) == 0 &&
	       memcmp(&left, &right, sizeof(left)) == 0;
}

/* A process can take another name, or move to another cgroup, after it has made its QPs. */
static void maker_refresh(struct followed *device, struct maker *maker)
{
	struct thread *thread = &maker->owner.thread;
	struct thread was = *thread;

	was.cgroups = was.cgroups ? xstrndup(was.cgroups, strlen(was.cgroups)) : NULL;
	maker->has_ended = !device->ops->refresh(device->context, thread);
	device->is_unsettled |= maker->has_ended;
	if (!maker->has_ended && !look_alike(&was, thread)) {
		maker->is_selected = device->ops->selects(device->context, &maker->owner);
		vec_for_each(port, &device->ports)
			vec_for_each(counter, &port->counters)
				if (entry_has_process(&(*counter)->entry, &thread->owner))
					entry_add_owner(device, &(*counter)->entry, &maker->owner);
	}
	free(was.cgroups);
}

/* The next process may have been given the numbers of one that has ended. */
static void ask_about_ended(struct followed *device)
{
	id_list lqpns = { 0 };

	vec_for_each(seen, &device->qps)
		if (seen->maker && seen->maker->has_ended && seen->qp.creator.tid)
			vec_push(&lqpns, seen->qp.lqpn);
	seen_ask(device, &lqpns);
	vec_free(&lqpns);
}

void makers_refresh(struct followed *device)
{
	bool has_ended = false;
	size_t left = 0;

	if (device->now_ns - device->refreshed_ns < REFRESH_NS)
		return;
	device->refreshed_ns = device->now_ns;
	vec_for_each(each, &device->makers) {
		struct maker *maker = *each;

		if (!maker->qps) {
			maker_free(maker);
			free(maker);
			continue;
		}
		device->makers.at[left++] = maker;
		/* Nothing else works off the lists of one that is not selected, or gets no counter.
		 */
		if (maker->waiting.count + maker->ready.count > 2 * maker->qps) {
			maker_prune(device, maker, &maker->waiting, QP_WAITING);
			maker_prune(device, maker, &maker->ready, QP_READY);
		}
		if (maker->tid && !maker->has_ended) {
			maker_refresh(device, maker);
			has_ended |= maker->has_ended;
		}
	}
	device->makers.count = left;
	if (has_ended)
		ask_about_ended(device);
}
