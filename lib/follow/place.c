// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/place.h"

#include "bind/binding.h"
#include "follow/audit.h"
#include "follow/counters.h"
#include "follow/owners.h"
#include "follow/table.h"
#include "kernel/counters.h"

/* A counter with more QPs than about 2,500 cannot be read at all. */
#define COUNTER_QPS_MOST 2000
/* How many QPs one creator gets bound before the next has its turn. */
#define TURN_QPS 32
#define NO_COUNTER_PAUSE_NS NS_PER_S
#define NO_COUNTER_PAUSE_MAX_NS (64 * NS_PER_S)
#define REFUSALS_MAX 16
/* A QP that waits longer than this for its counter makes that counter's values a minimum. */
#define LATE_NS NS_PER_S

/* Where no scheduler or container names a job, one user's processes in one cgroup are one. */
static bool is_same_job(const struct workload *a, const struct workload *b)
{
	if (a->job[0] || b->job[0])
		return strcmp(a->job, b->job) == 0;
	if (a->pod_uid[0] || b->pod_uid[0])
		return strcmp(a->pod_uid, b->pod_uid) == 0;
	return a->cgroup[0] && strcmp(a->cgroup, b->cgroup) == 0 && strcmp(a->uid, b->uid) == 0;
}

static bool is_for_job(const struct kept_counter *counter, const struct workload *job)
{
	vec_for_each(owner, &counter->entry.owners) {
		const struct workload workload = thread_workload(&owner->thread);

		if (!is_same_job(&workload, job))
			return false;
	}
	return true;
}

static bool is_for_creator(const struct kept_counter *counter, const struct qp_creator *creator)
{
	return entry_has_process(&counter->entry, &creator->owner.thread.owner) &&
	       (creator->tid || counter->pdn == creator->pdn);
}

static bool is_shared(const struct kept_counter *counter)
{
	return vec_any(
		owner, &counter->entry.owners,
		owner_compare(&owner->thread.owner, &counter->entry.owners.at->thread.owner));
}

/* Without the temporary ones. */
static size_t counters_used(const struct followed_port *port)
{
	size_t used = 0;

	vec_for_each(counter, &port->counters)
		used += !(*counter)->parent;
	return used;
}

static bool has_room(const struct kept_counter *counter)
{
	return !counter->parent && counter->qps < COUNTER_QPS_MOST;
}

static struct kept_counter *emptiest_own(const struct followed_port *port,
					 const struct qp_creator *creator)
{
	struct kept_counter *best = NULL;

	vec_for_each(each, &port->counters)
		if (has_room(*each) && (!best || (*each)->qps < best->qps) &&
		    is_for_creator(*each, creator))
			best = *each;
	return best;
}

/* A counter that is shared already costs no further process its own figures. */
static struct kept_counter *counter_to_share(const struct followed_port *port,
					     const struct qp_creator *creator)
{
	const struct workload job = thread_workload(&creator->owner.thread);
	struct kept_counter *best = NULL;

	vec_for_each(each, &port->counters)
		if (has_room(*each) && is_for_job(*each, &job) &&
		    (!best || is_shared(*each) || !is_shared(best)))
			best = *each;
	return best;
}

static struct kept_counter blank_for(struct followed *device, struct followed_port *port,
				     const struct qp_creator *creator, uint32_t cntn)
{
	struct kept_counter blank = { .entry.cntn = cntn, .port = port, .pdn = creator->pdn };

	entry_add_owner(device, &blank.entry, &creator->owner);
	return blank;
}

/* Asking for the mode is free, while every other try costs an anchor. */
static void pause_port(struct followed *device, struct followed_port *port,
		       const struct stat_error *err)
{
	if (!port->pause_ns || err->cause == EBUSY)
		port->pause_ns = NO_COUNTER_PAUSE_NS;
	else if (port->pause_ns < NO_COUNTER_PAUSE_MAX_NS)
		port->pause_ns *= 2;
	port->retry_ns = device->now_ns + port->pause_ns;
	port_warn(device, port, err->cause == EBUSY ? WARN_MODE : WARN_NO_COUNTER, err);
}

static struct kept_counter *open_for(struct followed *device, struct followed_port *port,
				     const struct qp_creator *creator)
{
	struct stat_error err;
	struct kept_counter *counter =
		counter_open(device, blank_for(device, port, creator, CNTN_NEW), &err);

	if (!counter) {
		pause_port(device, port, &err);
		return NULL;
	}
	port->pause_ns = 0;
	port->warned &= ~(1U << WARN_MODE | 1U << WARN_NO_COUNTER);
	if (counters_used(port) <= device->setup->max_counters / 2)
		port->warned &= ~(1U << WARN_LIMIT);
	return counter;
}

static void warn_of_limit(struct followed *device, struct followed_port *port,
			  const struct qp_creator *creator)
{
	struct stat_error err;

	error_set(&err, ENOSPC,
		  "the limit of %zu counter%s on " LINK_FMT " is reached, so QPs of pid %u and "
		  "perhaps others are not counted until one is free",
		  device->setup->max_counters, plural(device->setup->max_counters),
		  LINK_ARG(&port->link), creator->owner.thread.owner.pid);
	error_hint(&err, "raise \"max-counters\", or shorten \"linger\"");
	port_warn(device, port, WARN_LIMIT, &err);
}

struct choice {
	bool wants_new;
	struct kept_counter *existing; /* to use if there is no new one; may be NULL */
	bool is_own;		       /* `existing` is the process's already */
};

/*
 * While half of the limit is free, a counter stays small enough for iproute2 to list. The last
 * quarter is for jobs that have no counter yet, so that one large job does not shut out the next.
 */
static struct choice choose(struct followed *device, struct followed_port *port,
			    const struct qp_creator *creator)
{
	const size_t limit = device->setup->max_counters;
	size_t used = counters_used(port);
	struct kept_counter *own = emptiest_own(port, creator);
	struct choice choice = { .existing = own, .is_own = own };
	struct stat_error err;

	if (own && (own->qps + 1 < COUNTER_QPS_SAFE || used >= limit / 2))
		return choice;
	for (; !own; used--) {
		choice.existing = counter_to_share(port, creator);
		if (used < (choice.existing ? limit - limit / 4 : limit) ||
		    !port_make_room(device, port, !choice.existing))
			break;
	}
	if (!choice.existing && used >= limit)
		warn_of_limit(device, port, creator);
	if (used >= (choice.existing ? limit - limit / 4 : limit) ||
	    device->now_ns < port->retry_ns)
		return choice;
	choice.wants_new = !auto_mode_error(device->host, &port->link, &err);
	if (!choice.wants_new)
		pause_port(device, port, &err);
	return choice;
}

static void set_refused(struct followed *device, struct seen_qp *seen, struct followed_port *port,
			int ret)
{
	struct stat_error err;

	seen->refusals += seen->refusals < REFUSALS_MAX;
	seen_set(device, seen, seen->qp.port ? QP_HELD : QP_WAITING, NULL);
	port->has_changed = true;
	/* At first these mean that the QP or the counter has gone, or another has bound the QP. */
	if (!seen->qp.port || ret == -EINVAL || (ret == -ENOENT && seen->refusals < 3))
		return;
	error_system(&err, -ret, "cannot bind QP %u on " LINK_FMT, seen->qp.lqpn,
		     LINK_ARG(&port->link));
	if (ret == -ENOENT)
		error_hint(&err, "a raw packet QP needs CAP_NET_RAW");
	else if (ret == -EOPNOTSUPP)
		error_hint(&err,
			   "old firmware cannot change the counter of a QP that has left RESET");
	port_warn(device, port, WARN_REFUSED, &err);
}

static void set_bound(struct followed *device, struct seen_qp *seen, struct kept_counter *counter)
{
	if (seen->bind_state == QP_READY && !counter->entry.is_partial &&
	    (seen->was_uncounted || device->now_ns - seen->ready_ns > LATE_NS))
		counter->entry.is_partial = device->is_dirty = true;
	if (counter_lists_qps(device, counter) && !counter->entry.lqpns.count) {
		vec_push(&counter->entry.lqpns, seen->qp.lqpn);
		device->is_dirty = true;
	}
	seen_set(device, seen, QP_BOUND, counter);
}

bool place_on(struct followed *device, struct seen_qp *seen, struct kept_counter *counter)
{
	const int ret =
		qp_bind(device->host, &counter->port->link, seen->qp.lqpn, &counter->entry.cntn);

	device->credit--;
	if (ret)
		set_refused(device, seen, counter->port, ret);
	else
		set_bound(device, seen, counter);
	return !ret;
}

/* The kernel lets a QP in RESET have a new counter but not join one, so here the anchor joins. */
static void place_portless(struct followed *device, struct followed_port *port, uint32_t lqpn)
{
	const size_t limit = device->setup->max_counters;
	struct seen_qp *seen = seen_find(device, lqpn);
	struct kept_counter *counter;
	uint32_t cntn = CNTN_NEW;
	struct stat_error err;

	if (!seen)
		return;
	if (counters_used(port) >= limit - limit / 4 ||
	    auto_mode_error(device->host, &port->link, &err) ||
	    qp_bind(device->host, &port->link, lqpn, &cntn)) {
		set_refused(device, seen, port, -EINVAL);
		return;
	}
	counter = counter_open(device, blank_for(device, port, seen->creator, cntn), &err);
	seen = seen_find(device, lqpn);
	if (!counter)
		qp_unbind(device->host, &port->link, cntn, lqpn);
	if (seen && counter)
		set_bound(device, seen, counter);
	else if (seen)
		set_refused(device, seen, port, -EINVAL);
}

/* A module's counter has no anchor, so its first QP makes it. */
static bool place_first_of_module(struct followed *device, struct followed_port *port,
				  struct seen_qp *seen)
{
	uint32_t cntn = CNTN_NEW;
	const int ret = qp_bind(device->host, &port->link, seen->qp.lqpn, &cntn);
	struct kept_counter *counter;
	struct stat_error err;

	device->credit -= 2;
	if (ret == -ENOENT) {
		set_refused(device, seen, port, ret);
		return true;
	}
	if (ret) {
		new_counter_error(&port->link, ret, &err);
		pause_port(device, port, &err);
		return false;
	}
	counter = counter_open(device, blank_for(device, port, seen->creator, cntn), &err);
	if (counter)
		set_bound(device, seen, counter);
	return true;
}

static bool has_thread(const struct kept_entry *entry, const struct thread *thread)
{
	return vec_any(owner, &entry->owners,
		       owner->thread.tid == thread->tid &&
			       owner_compare(&owner->thread.owner, &thread->owner) == 0);
}

static struct seen_qp *ready_qp(const struct followed *device, const struct qp_creator *creator,
				uint32_t lqpn)
{
	struct seen_qp *seen = seen_find(device, lqpn);

	return seen && seen->creator == creator && seen->bind_state == QP_READY ? seen : NULL;
}

/* Returns false if there is no counter for the QP. */
static bool place(struct followed *device, struct qp_creator *creator, uint32_t lqpn,
		  uint32_t qp_port)
{
	const bool is_module = creator->owner.thread.owner.kind == OWNER_KERNEL;
	struct followed_port *port = qp_port ? port_find(device, qp_port) : device->ports.at;
	struct choice choice = choose(device, port, creator);
	struct kept_counter *counter;
	struct stat_error err;
	struct seen_qp *seen;

	if (!choice.wants_new && !choice.existing)
		return false;
	/*
	 * A process becomes no counter's owner for a QP that is on another's already. A module's
	 * counter may have ended, and its id passed on.
	 */
	if ((!choice.is_own || !qp_port || is_module) && port->audited_ns != device->now_ns) {
		if (!audit_port(device, port))
			return false;
		choice = choose(device, port, creator);
	}
	/* Its number may have passed to another's QP while it was waiting for its turn. */
	seen = ready_qp(device, creator, lqpn);
	if (seen && seen->asked_ns != device->now_ns)
		seen_ask(device, &(id_list){ &lqpn, 1, 1 });
	seen = ready_qp(device, creator, lqpn);
	if (!seen || seen->qp.port != qp_port)
		return !seen;
	if (!qp_port) {
		place_portless(device, port, lqpn);
		return true;
	}
	if (is_module && choice.wants_new)
		return place_first_of_module(device, port, seen);
	counter = choice.wants_new ? open_for(device, port, creator) : choice.existing;
	if (!counter)
		counter = choose(device, port, creator).existing;
	if (counter && !has_thread(&counter->entry, &creator->owner.thread))
		entry_add_owner(device, &counter->entry, &creator->owner);
	if (!counter || !state_flush(device, &err))
		return false;
	seen = ready_qp(device, creator, lqpn);
	if (seen)
		place_on(device, seen, counter);
	return true;
}

static bool creator_is_due(const struct followed *device, const struct qp_creator *creator)
{
	return creator->is_selected && creator->has_ready &&
	       device->now_ns >= creator->place_due_ns;
}

bool place_is_due(struct followed *device)
{
	return device->credit > 0 &&
	       vec_any(creator, &device->creators, creator_is_due(device, *creator));
}

/* A port that has no counter for the creator does not hold up its QPs on the others. */
static void take_turn(struct followed *device, struct qp_creator *creator)
{
	id_list ready = creator_qps(device, creator, QP_READY);
	uint32_t full_port = UINT32_MAX;
	size_t tries = 0;

	creator->has_ready = ready.count;
	for (size_t i = 0; i < ready.count && tries < TURN_QPS && device->credit > 0; i++) {
		const struct seen_qp *seen = ready_qp(device, creator, ready.at[i]);
		const uint32_t port = seen ? seen->qp.port : full_port;

		tries += port != full_port;
		if (port != full_port && !place(device, creator, ready.at[i], port)) {
			full_port = port;
			creator->place_due_ns = device->now_ns + NO_COUNTER_PAUSE_NS;
		}
	}
	vec_free(&ready);
}

void place_qps(struct followed *device)
{
	while (place_is_due(device))
		for (size_t i = 0; i < device->creators.count; i++)
			if (creator_is_due(device, device->creators.at[i]))
				take_turn(device, device->creators.at[i]);
}
