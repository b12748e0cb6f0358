// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only the list of a port's counters shows which QPs are bound. It tells what others have bound and
 * unbound, which numbers have passed to new QPs unseen, and what a killed follower has left.
 */
#include "follow/state.h"
#include "kernel/counters.h"

/* The pause after an audit, for each command that it cost: while QPs come and go, and else. */
#define AUDIT_CHANGED_NS (25 * NS_PER_MS)
#define AUDIT_IDLE_NS NS_PER_S
#define AUDIT_IDLE_MIN_NS (10 * NS_PER_S)
/* The kernel walks all QPs for each counter, so the pause is at least this long for each pair. */
#define AUDIT_WALK_NS (NS_PER_MS / 50)
/* A QP that was refused is tried again after this long, doubled with each further refusal. */
#define REFUSED_PAUSE_NS (50 * NS_PER_MS)

struct audit {
	struct followed *device;
	struct followed_port *port;
	counter_list counters;
	holding_list holdings;
	bool has_oversized;
};

bool audit_is_due(const struct followed *device, const struct followed_port *port)
{
	const int64_t rested_ns = device->now_ns - port->audited_ns;
	const int64_t cost = (int64_t)port->audit_cost + 1;

	if (!port->audited_ns || port->expects_unbind)
		return true;
	if ((!port->counters.count && !port->has_held) ||
	    rested_ns < (int64_t)(port->counters.count * device->qps.count) * AUDIT_WALK_NS)
		return false;
	return port->has_changed
		       ? rested_ns >= cost * AUDIT_CHANGED_NS
		       : rested_ns >= cost * AUDIT_IDLE_NS && rested_ns >= AUDIT_IDLE_MIN_NS;
}

static struct kept_counter *own_counter(const struct followed_port *port, uint32_t cntn)
{
	vec_for_each(counter, &port->counters)
		if ((*counter)->entry.cntn == cntn)
			return *counter;
	return NULL;
}

/* Whatever holds its id after it has lost its anchor is not known to be the same counter. */
static void close_unanchored(const struct audit *audit)
{
	struct followed_port *port = audit->port;

	for (size_t i = port->counters.count; i--;) {
		struct kept_counter *counter =
			i < port->counters.count ? port->counters.at[i] : NULL;
		const struct qp_counter *listed =
			counter ? counters_find(&audit->counters, counter->entry.cntn) : NULL;

		if (!counter || (listed && (listed->oversized ||
					    id_list_has(&listed->lqpns, counter->entry.anchor))))
			continue;
		vec_for_each(seen, &audit->device->qps)
			if (seen->counter == counter && port->expects_unbind)
				seen_set(audit->device, seen, QP_RELEASED, NULL);
		counter_close(audit->device, counter);
	}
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

		if (seen && !owner)
			return false;
		if (owner && owner->kind == OWNER_PROCESS && !entry_has_process(owners, owner))
			return false;
		has_own |= owner && entry_has_process(owners, owner);
	}
	/* The threads that made the QPs may have ended, and the kernel then names nobody. */
	for (size_t i = 0; !has_own && listed->lqpns.count && i < owners->owners.count; i++)
		has_own = owners->owners.at[i].thread.owner.kind == OWNER_PROCESS &&
			  audit->device->ops->refresh(audit->device->context,
						      &owners->owners.at[i].thread);
	return has_own;
}

static bool selects_any(const struct followed *device, const struct kept_entry *entry)
{
	vec_for_each(owner, &entry->owners)
		if (device->ops->selects(device->context, owner))
			return true;
	return false;
}

/* What the orphan's state carried is dropped, as readers have had to do without it since. */
static void take_over(const struct audit *audit, const struct follow_state *state,
		      const struct kept_entry *orphan)
{
	struct followed *device = audit->device;
	const struct qp_counter *listed = counters_find(&audit->counters, orphan->cntn);
	const struct kept_entry *owners = owners_of(state, orphan);
	struct kept_counter blank = { .entry = { .kept = orphan->kept, .cntn = orphan->cntn },
				      .port = audit->port };
	struct stat_error err;

	if (listed && (listed->oversized || !selects_any(device, owners)))
		return;
	if (is_the_orphan(audit, listed, owners)) {
		vec_for_each(owner, &owners->owners)
			entry_add_owner(device, &blank.entry, owner);
		if (!counter_open(device, blank, &err)) {
			error_prefix(&err, "cannot take over counter %u", orphan->cntn);
			port_warn(device, audit->port, WARN_NO_COUNTER, &err);
			return;
		}
	}
	device->ops->strike_orphan(device->context, orphan->port, orphan->cntn);
}

static void take_over_orphans(const struct audit *audit)
{
	follow_states states = audit->device->ops->read_orphans(audit->device->context);

	vec_for_each(state, &states)
		vec_for_each(entry, &state->entries)
			if (entry->port == audit->port->link.port)
				take_over(audit, state, entry);
	follow_states_free(&states);
}

static bool may_try_again(const struct audit *audit, const struct seen_qp *seen)
{
	return !audit->has_oversized &&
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

	if ((own && own == seen->counter) || (listed && listed->oversized))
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
	} else if (seen->bind_state == QP_BOUND) {
		seen_set(device, seen, audit->port->expects_unbind ? QP_RELEASED : QP_WAITING,
			 NULL);
	} else if (seen->bind_state == QP_HELD) {
		seen_set(device, seen, may_try_again(audit, seen) ? QP_WAITING : QP_HELD, NULL);
	}
}

bool audit_port(struct followed *device, struct followed_port *port)
{
	struct audit audit = { device, port };
	const bool is_read =
		!device->ops->list_counters(device->context, &port->link, &audit.counters);

	port->audited_ns = device->now_ns;
	port->audit_cost = counters_cost(&audit.counters);
	device->credit -= (double)port->audit_cost;
	if (is_read) {
		audit.has_oversized = counters_any_oversized(&audit.counters);
		holdings_index(&audit.counters, &audit.holdings);
		close_unanchored(&audit);
		if (device->limits.takes_over)
			take_over_orphans(&audit);
		port->has_changed = port->has_held = false;
		/* A QP in RESET has no port, and is bound only where the device has but one. */
		vec_for_each(seen, &device->qps)
			if (seen->creator && (seen->qp.port ? seen->qp.port == port->link.port
							    : port->link.ports == 1))
				audit_qp(&audit, seen);
	}
	port->expects_unbind = false;
	counters_free(&audit.counters);
	vec_free(&audit.holdings);
	return is_read;
}
