// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/table.h"

#include "follow/owners.h"
#include "kernel/qps.h"

#define REFRESH_NS NS_PER_S
#define FREED_MAX 1024

struct seen_qp *seen_find(const struct followed *device, uint32_t lqpn)
{
	struct seen_qp *seen = vec_find(&device->qps, &lqpn, id_compare);

	return seen && seen->bind_state != QP_GONE ? seen : NULL;
}

struct followed_port *port_find(const struct followed *device, uint32_t port)
{
	vec_for_each(each, &device->ports)
		if (each->link.port == port)
			return each;
	return NULL;
}

/* NULL unless the module is selected. */
static struct qp_creator *module_of(struct followed *device, const struct qp *qp)
{
	struct qp_creator new = { .owner.thread.owner.kind = OWNER_KERNEL, .is_selected = true };
	struct owner *module = &new.owner.thread.owner;

	memcpy(module->name, qp->creator.module, sizeof(module->name));
	vec_for_each(known, &device->creators)
		if (owner_compare(&(*known)->owner.thread.owner, module) == 0)
			return *known;
	if (!owner_is_selected(device, &new.owner))
		return NULL;
	vec_push(&device->creators, xmemdup(&new, sizeof(new)));
	return *vec_last(&device->creators);
}

/* A thread's id can pass to another process, so each step that meets it looks it up again. */
static struct qp_creator *thread_creator_of(struct followed *device, const struct qp *qp)
{
	struct qp_creator new = { .tid = qp->creator.tid,
				  .pdn = qp->creator.tid ? 0 : qp->pdn,
				  .owner.thread.owner.kind = OWNER_UNKNOWN,
				  .described_ns = device->now_ns };
	struct qp_creator *known = NULL;

	for (size_t i = device->creators.count; !known && i--;)
		if (device->creators.at[i]->owner.thread.owner.kind != OWNER_KERNEL &&
		    device->creators.at[i]->tid == new.tid &&
		    device->creators.at[i]->pdn == new.pdn)
			known = device->creators.at[i];
	if (known && (!new.tid || known->described_ns == device->now_ns))
		return known;
	if (new.tid && !owner_describe(device, new.tid, &new.owner))
		return &device->unknown;
	if (known && owner_compare(&known->owner.thread.owner, &new.owner.thread.owner) == 0) {
		known->described_ns = device->now_ns;
		kept_thread_free(&new.owner);
		return known;
	}
	new.is_selected = owner_is_selected(device, &new.owner);
	vec_push(&device->creators, xmemdup(&new, sizeof(new)));
	return *vec_last(&device->creators);
}

/* NULL if the QP is to be ignored. The kernel's management and memory QPs have types below RC. */
static struct qp_creator *creator_of(struct followed *device, const struct qp *qp)
{
	if (qp->port && !port_find(device, qp->port))
		return NULL;
	if (qp->creator.module[0])
		return qp->type >= QP_TYPE_RC ? module_of(device, qp) : NULL;
	return qp_is_described(qp) ? thread_creator_of(device, qp) : &device->unknown;
}

static void count_qp(const struct followed *device, struct kept_counter *counter, bool joins)
{
	for (; counter; counter = counter->parent) {
		counter->qps = joins ? counter->qps + 1 : counter->qps - 1;
		counter->has_counted = true;
		counter->idle_ns = device->now_ns;
	}
}

void seen_set(struct followed *device, struct seen_qp *seen, enum bind_state bind_state,
	      struct kept_counter *counter)
{
	struct qp_creator *creator = seen->creator;

	/* What it counted for the client ends with the client's counter. */
	if (seen->bind_state == QP_RELEASED)
		seen->counter->entry.is_partial = device->is_dirty = true;
	count_qp(device, seen->counter, false);
	count_qp(device, counter, true);
	seen->counter = counter;
	if (creator && bind_state == QP_WAITING && seen->bind_state != QP_WAITING) {
		/* Of those that came in this step, the first is asked about first. */
		if (creator->moved_ns != device->now_ns)
			creator->turn = seen->qp.lqpn;
		creator->has_waiting = true;
		creator->moved_ns = device->now_ns;
		creator->ask_due_ns = device->now_ns + 1;
	}
	if (creator && bind_state == QP_READY && seen->bind_state != QP_READY) {
		creator->has_ready = true;
		seen->ready_ns = device->now_ns;
	}
	if (creator && bind_state == QP_GONE) {
		creator->qps--;
		seen->creator = NULL;
	}
	seen->bind_state = bind_state;
}

static struct seen_qp *seen_insert(struct followed *device, uint32_t lqpn)
{
	struct seen_qp *seen = vec_find(&device->qps, &lqpn, id_compare);

	if (!seen)
		seen = vec_insert(&device->qps, id_compare, (struct seen_qp){ .qp.lqpn = lqpn });
	else if (seen->bind_state != QP_GONE)
		seen_set(device, seen, QP_GONE, NULL);
	*seen = (struct seen_qp){ .qp.lqpn = lqpn, .bind_state = QP_IGNORED };
	return seen;
}

void seen_add_anchor(struct followed *device, uint32_t lqpn)
{
	seen_insert(device, lqpn)->bind_state = QP_ANCHOR;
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
	       device_link(device)->ports == 1;
}

/* It is asked about again before it is bound. */
void seen_requeue(struct followed *device, struct seen_qp *seen)
{
	seen->was_uncounted = true;
	seen_set(device, seen, can_be_bound(device, seen) ? QP_READY : QP_WAITING, NULL);
}

/* The kernel stops naming a thread once it has ended, so a creator that is lost is no change. */
static bool is_another(const struct followed *device, const struct seen_qp *seen,
		       const struct qp *qp)
{
	return !seen->creator || seen->creator == &device->unknown || seen->qp.type != qp->type ||
	       seen->qp.pdn != qp->pdn || seen->qp.port != qp->port ||
	       strcmp(seen->qp.creator.module, qp->creator.module) != 0 ||
	       (qp->creator.tid && qp->creator.tid != seen->creator->tid) ||
	       seen->creator->has_ended;
}

bool seen_update(struct followed *device, const struct qp *qp)
{
	struct seen_qp *seen = seen_find(device, qp->lqpn);
	const bool is_news = !seen || (qp_is_described(qp) &&
				       (seen->qp.state != qp->state || seen->qp.port != qp->port));

	if (seen && seen->bind_state == QP_ANCHOR)
		return false;
	if (seen && !qp_is_described(qp)) {
		if (seen->bind_state == QP_READY && seen->qp.port)
			seen_set(device, seen, QP_WAITING, NULL);
		return false;
	}
	if (!seen || is_another(device, seen, qp)) {
		struct qp_creator *creator = creator_of(device, qp);
		struct followed_port *port = port_find(device, qp->port);

		if (!seen || seen->creator != creator)
			seen = seen_insert(device, qp->lqpn);
		if (creator && seen->creator != creator)
			creator->qps++;
		if (port)
			port->has_changed = true;
		seen->creator = creator;
	}
	if (qp->state == QP_STATE_ERROR && seen->qp.state != QP_STATE_ERROR)
		seen->error_ns = device->now_ns;
	seen->was_uncounted |= !device->listed_ns && qp->state >= QP_STATE_RTR;
	seen->qp = *qp;
	seen->asked_ns = device->now_ns;
	if (seen->creator && seen->bind_state <= QP_READY)
		seen_set(device, seen,
			 seen->creator != &device->unknown && can_be_bound(device, seen)
				 ? QP_READY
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

/* A QP that exists, but cannot be described on a followed port, has nothing but its number. */
static qp_list ask(const struct followed *device, const id_list *lqpns)
{
	id_list undescribed = { 0 };
	qp_list qps = { 0 };

	vec_for_each(port, &device->ports)
		qps_ask_raw(device->host, &port->link, lqpns, &qps, &undescribed);
	vec_sort(&qps, id_compare);
	vec_unique(&undescribed, id_compare);
	vec_keep(lqpn, &undescribed, !qps_find(&qps, *lqpn));
	/* A device that has gone refuses every request, which must not pass for QPs without end. */
	if (undescribed.count && !link_is_gone(device->host, device_link(device)))
		vec_for_each(lqpn, &undescribed)
			vec_push(&qps, (struct qp){ .lqpn = *lqpn });
	vec_sort(&qps, id_compare);
	vec_free(&undescribed);
	return qps;
}

size_t seen_ask(struct followed *device, const id_list *lqpns)
{
	qp_list found = ask(device, lqpns);
	size_t news = 0;

	vec_for_each(qp, &found) {
		device->credit -= qp_is_described(qp);
		news += seen_update(device, qp);
	}
	vec_for_each(lqpn, lqpns) {
		struct seen_qp *seen = qps_find(&found, *lqpn) ? NULL : seen_find(device, *lqpn);

		if (seen) {
			seen_drop(device, seen);
			news++;
		}
	}
	vec_free(&found);
	return news;
}

id_list creator_qps(const struct followed *device, const struct qp_creator *creator,
		    enum bind_state bind_state)
{
	id_list lqpns = { 0 };

	vec_for_each(seen, &device->qps)
		if (seen->creator == creator && seen->bind_state == bind_state)
			vec_push(&lqpns, seen->qp.lqpn);
	return lqpns;
}

/* A process can take another name, or move to another cgroup, after it has made its QPs. */
static void creator_refresh(struct followed *device, struct qp_creator *creator)
{
	struct thread *thread = &creator->owner.thread;
	const struct thread was = *thread;
	struct workload before = thread_workload(thread), now;

	creator->has_ended = !owner_refresh(device, thread);
	device->is_unsettled |= creator->has_ended;
	now = thread_workload(thread);
	if (creator->has_ended ||
	    (strcmp(was.owner.name, thread->owner.name) == 0 &&
	     strcmp(was.name, thread->name) == 0 && memcmp(&before, &now, sizeof(now)) == 0))
		return;
	creator->is_selected = owner_is_selected(device, &creator->owner);
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			if (entry_has_process(&(*counter)->entry, &thread->owner))
				entry_add_owner(device, &(*counter)->entry, &creator->owner);
}

void creators_refresh(struct followed *device)
{
	id_list orphaned = { 0 };
	bool has_ended = false;

	if (device->now_ns - device->refreshed_ns < REFRESH_NS)
		return;
	device->refreshed_ns = device->now_ns;
	vec_for_each(creator, &device->creators) {
		if (!(*creator)->qps) {
			kept_thread_free(&(*creator)->owner);
			free(*creator);
			*creator = NULL;
		} else if ((*creator)->tid && !(*creator)->has_ended) {
			creator_refresh(device, *creator);
			has_ended |= (*creator)->has_ended;
		}
	}
	vec_keep(creator, &device->creators, *creator);
	/* The next process may have been given the numbers of one that has ended. */
	vec_for_each(seen, &device->qps)
		if (has_ended && seen->creator && seen->creator->has_ended && seen->qp.creator.tid)
			vec_push(&orphaned, seen->qp.lqpn);
	seen_ask(device, &orphaned);
	vec_free(&orphaned);
}
