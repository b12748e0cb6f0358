// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only the list of a port's counters shows which QPs are bound. It tells what others have bound and
 * unbound, which numbers have passed to new QPs unseen, and what a killed follower has left.
 */
#include "follow/audit.h"

#include "bind/leftovers.h"
#include "follow/counters.h"
#include "follow/failures.h"
#include "follow/owners.h"
#include "follow/table.h"
#include "kernel/counters.h"
#include "kernel/kept.h"

/*
 * The pause after an audit, for each command that it cost and at the least: while QPs come, go or
 * time out, while some are counted, and otherwise.
 */
static const struct pace {
	int64_t each_ns, least_ns;
} alert_pace = { 25 * NS_PER_MS, 0 }, counting_pace = { 125 * NS_PER_MS, NS_PER_S },
  idle_pace = { NS_PER_S, 10 * NS_PER_S };

/* The kernel walks all QPs for each counter, so the pause is at least this long for each pair. */
#define AUDIT_WALK_NS (NS_PER_MS / 50)
/* A QP that was refused is tried again after this long, doubled with each further refusal. */
#define REFUSED_PAUSE_NS (50 * NS_PER_MS)

struct audit {
	struct followed *device;
	struct followed_port *port;
	counter_list counters;
	holding_list holdings;
};

bool audit_is_due(const struct followed *device, const struct followed_port *port)
{
	const int64_t rested_ns = device->now_ns - port->audited_ns;
	const struct pace pace = port->has_changed || device->now_ns < port->alert_ns ? alert_pace
				 : port_counts_qps(port) ? counting_pace
							 : idle_pace;

	if (!port->audited_ns)
		return true;
	return rested_ns >= (int64_t)(port->counters.count * device->qps.count) * AUDIT_WALK_NS &&
	       rested_ns >= ((int64_t)port->audit_cost + 1) * pace.each_ns &&
	       rested_ns >= pace.least_ns &&
	       (port->counters.count ||
		vec_any(seen, &device->qps,
			seen->bind_state == QP_HELD && seen->qp.port == port->link.port));
}

static struct kept_counter *own_counter(const struct followed_port *port, uint32_t cntn)
{
	vec_for_each(counter, &port->counters)
		if ((*counter)->entry.cntn == cntn)
			return *counter;
	return NULL;
}

/* Ids are reused, so a counter is the same only with its anchor or, if it has none, with a QP. */
static bool is_lost(const struct audit *audit, const struct kept_counter *counter)
{
	const struct qp_counter *listed = counters_find(&audit->counters, counter->entry.cntn);

	if (!listed || listed->oversized)
		return !listed;
	if (counter->entry.anchor)
		return !id_list_has(&listed->lqpns, counter->entry.anchor);
	vec_for_each(lqpn, &listed->lqpns) {
		const struct seen_qp *seen = seen_find(audit->device, *lqpn);

		if (seen && seen->counter == counter)
			return false;
	}
	return true;
}

static const struct kept_entry *owners_of(const struct follow_state *state,
					  const struct kept_entry *entry)
{
	vec_for_each(parent, &state->entries)
		if (parent->kept == entry->parent)
			return parent;
	return entry;
}

/* An id is soon reused, so the counter is the orphan only if it has no QP of another process. */
static bool is_the_orphan(const struct audit *audit, const struct qp_counter *listed,
			  const struct kept_entry *owners)
{
	bool has_own = false;

	if (!listed || listed->automatic || own_counter(audit->port, listed->id))
		return false;
	seen_ask(audit->device, &listed->lqpns);
	vec_for_each(lqpn, &listed->lqpns) {
		const struct seen_qp *seen = seen_find(audit->device, *lqpn);
		const struct owner *owner =
			seen && seen->creator ? &seen->creator->owner.thread.owner : NULL;

		if (seen && (!owner || owner->kind == OWNER_KERNEL))
			return false;
		if (owner && owner->kind == OWNER_PROCESS && !entry_has_process(owners, owner))
			return false;
		has_own |= owner && entry_has_process(owners, owner);
	}
	/* The threads that made the QPs may have ended, and the kernel then names nobody. */
	for (size_t i = 0; !has_own && listed->lqpns.count && i < owners->owners.count; i++)
		has_own = owners->owners.at[i].thread.owner.kind == OWNER_PROCESS &&
			  owner_refresh(audit->device, &owners->owners.at[i].thread);
	return has_own;
}

/* A module's counter is the orphan if it has one of the listed QPs, and all are one module's. */
static const struct qp_creator *module_of_orphan(const struct audit *audit,
						 const struct qp_counter *listed,
						 const struct kept_entry *orphan)
{
	const struct qp_creator *module = NULL;

	if (!entry_lists_qps_of(orphan, listed) || own_counter(audit->port, listed->id))
		return NULL;
	vec_for_each(lqpn, &listed->lqpns) {
		const struct seen_qp *seen = seen_find(audit->device, *lqpn);

		if (!seen || !seen->creator || (module && module != seen->creator))
			return NULL;
		module = seen->creator;
	}
	return module && module->owner.thread.owner.kind == OWNER_KERNEL ? module : NULL;
}

/* What the orphan's entry carried is dropped, as readers have had to do without it since. */
static void take_over(const struct audit *audit, const struct follow_state *state,
		      const struct kept_entry *orphan)
{
	struct followed *device = audit->device;
	const struct qp_counter *listed = counters_find(&audit->counters, orphan->cntn);
	const struct kept_entry *owners = owners_of(state, orphan);
	const struct qp_creator *module =
		listed && !orphan->anchor ? module_of_orphan(audit, listed, orphan) : NULL;
	struct kept_counter blank = { .entry = { .kept = orphan->kept, .cntn = orphan->cntn },
				      .port = audit->port };
	struct stat_error err;

	if (listed &&
	    (listed->oversized ||
	     (orphan->anchor ? !vec_any(owner, &owners->owners, owner_is_selected(device, owner))
			     : !module)))
		return;
	if (module || is_the_orphan(audit, listed, owners)) {
		if (module)
			entry_add_owner(device, &blank.entry, &module->owner);
		for (size_t i = 0; !module && i < owners->owners.count; i++)
			entry_add_owner(device, &blank.entry, &owners->owners.at[i]);
		vec_for_each(failed, &orphan->failed)
			vec_push(&blank.entry.failed, *failed);
		blank.entry.owner_moved = orphan->owner_moved;
		blank.entry.is_partial = orphan->is_partial || orphan->carried.count;
		if (!counter_open(device, blank, &err)) {
			error_prefix(&err, "cannot take over counter %u", orphan->cntn);
			port_warn(device, audit->port, WARN_NO_COUNTER, &err);
			return;
		}
	}
	follow_states_strike(device_link(device)->dev, orphan->port, orphan->cntn);
}

/* What a killed "locate" has left cannot be taken over, since it mixes processes. */
static void take_over_orphans(const struct audit *audit)
{
	follow_states states;

	leftovers_remove(audit->device->host, &audit->port->link,
			 LEFTOVERS_SPARE_OWNED |
				 (audit->device->setup->is_unsafe ? LEFTOVERS_UNSAFE : 0));
	states = follow_states_read(audit->port->link.dev, false);
	vec_for_each(state, &states)
		vec_for_each(entry, &state->entries)
			if (entry->port == audit->port->link.port &&
			    (entry->anchor || !state->is_temporary))
				take_over(audit, state, entry);
	follow_states_free(&states);
}

static bool may_try_again(const struct audit *audit, const struct seen_qp *seen)
{
	return !counters_any_oversized(&audit->counters) &&
	       (seen->refusals <= 1 ||
		audit->device->now_ns - seen->asked_ns >= REFUSED_PAUSE_NS << seen->refusals);
}

static void audit_qp(const struct audit *audit, struct seen_qp *seen)
{
	struct followed *device = audit->device;
	const struct holding *holding = holdings_find(&audit->holdings, seen->qp.lqpn);
	struct kept_counter *own = holding ? own_counter(audit->port, holding->cntn) : NULL;
	const struct qp_counter *listed =
		seen->counter ? counters_find(&audit->counters, seen->counter->entry.cntn) : NULL;

	if ((own && own == seen->counter && seen->bind_state == QP_BOUND) ||
	    (listed && listed->oversized))
		return;
	if (own) {
		struct kept_entry *entry = own->parent ? &own->parent->entry : &own->entry;
		const struct owner *owner = &seen->creator->owner.thread.owner;

		if (owner->kind == OWNER_PROCESS && !entry_has_process(entry, owner))
			entry_add_owner(device, entry, &seen->creator->owner);
		seen_set(device, seen, QP_BOUND, own);
	} else if (holding) {
		if (seen->bind_state != QP_RELEASED && seen->bind_state != QP_WAITING)
			seen_set(device, seen, QP_HELD, NULL);
	} else if (seen->counter || (seen->bind_state == QP_HELD && may_try_again(audit, seen))) {
		seen_requeue(device, seen);
	}
}

static void audit_counter(const struct audit *audit, struct kept_counter *counter)
{
	const struct qp_counter *listed = counters_find(&audit->counters, counter->entry.cntn);
	id_list *lqpns = &counter->entry.lqpns;

	if (!listed || listed->oversized)
		return;
	if (counter->entry.anchor)
		failures_update(audit->device, counter, listed);
	if (!counter_lists_qps(audit->device, counter))
		return;
	audit->device->is_dirty |= vec_any(
		lqpn, &listed->lqpns, *lqpn != counter->entry.anchor && !id_list_has(lqpns, *lqpn));
	lqpns->count = 0;
	vec_for_each(lqpn, &listed->lqpns)
		if (*lqpn != counter->entry.anchor)
			vec_push(lqpns, *lqpn);
}

bool audit_port(struct followed *device, struct followed_port *port)
{
	struct audit audit = { device, port };
	struct stat_error ignored;
	const bool is_read =
		!counters_read_with_empty(device->host, &port->link, &audit.counters, &ignored);

	port->audited_ns = device->now_ns;
	port->audit_cost = counters_cost(&audit.counters);
	device->credit -= (double)port->audit_cost;
	if (is_read) {
		holdings_index(&audit.counters, &audit.holdings);
		/* Closing a counter closes its temporary ones too, which come after it. */
		for (size_t i = port->counters.count; i--;)
			if (is_lost(&audit, port->counters.at[i]))
				counter_close(device, port->counters.at[i]);
		if (!device->setup->is_temporary)
			take_over_orphans(&audit);
		port->has_changed = false;
		/* A QP in RESET has no port, and is bound only where the device has but one. */
		vec_for_each(seen, &device->qps)
			if (seen->creator && (seen->qp.port ? seen->qp.port == port->link.port
							    : port->link.ports == 1))
				audit_qp(&audit, seen);
		vec_for_each(counter, &port->counters)
			audit_counter(&audit, *counter);
	}
	counters_free(&audit.counters);
	vec_free(&audit.holdings);
	return is_read;
}
