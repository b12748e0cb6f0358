// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/counters.h"

#include "base/clock.h"
#include "bind/binding.h"
#include "follow/owners.h"
#include "follow/table.h"
#include "kernel/counters.h"

/* Creating an anchor, taking it to INIT, making a counter and reading it. */
#define OPEN_COMMANDS 4
/* By then the recorder and the exporter have read an ended job's last values several times. */
#define VALUES_SAFE_NS (15 * NS_PER_S)

bool state_flush(struct followed *device, struct stat_error *err)
{
	struct follow_state state = device->state;

	if (!device->is_dirty)
		return true;
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			vec_push(&state.entries, (*counter)->entry);
	device->is_dirty =
		follow_state_publish(device_link(device)->dev, &state, &device->state_locks, err);
	vec_free(&state.entries);
	return !device->is_dirty;
}

void device_warn(const struct followed *device, const struct stat_error *err)
{
	if (!link_is_gone(device->host, device_link(device)))
		follow_warn(device->setup, err);
}

void port_warn(struct followed *device, struct followed_port *port, enum warning warning,
	       const struct stat_error *err)
{
	if (!(port->warned & 1U << warning))
		device_warn(device, err);
	port->warned |= 1U << warning;
}

bool counter_lists_qps(const struct followed *device, const struct kept_counter *counter)
{
	return !counter->entry.anchor || device->setup->is_temporary;
}

void counter_abandon(struct followed *device, struct kept_counter *counter)
{
	if (counter->entry.anchor)
		device->setup->destroy_anchor(&device->anchors, counter->entry.anchor);
	kept_entry_free(&counter->entry);
	set_free(&counter->failures.values);
	free(counter);
}

static void counter_withdraw(struct followed *device, struct kept_counter *counter)
{
	struct seen_qp *anchor = seen_find(device, counter->entry.anchor);
	struct stat_error err;

	vec_keep(each, &counter->port->counters, *each != counter);
	device->is_dirty = true;
	state_flush(device, &err);
	counter_abandon(device, counter);
	if (anchor)
		seen_set(device, anchor, QP_GONE, NULL);
	device->is_unsettled = true;
}

static int unbind_qps(struct followed *device, const struct kept_counter *counter, id_list *lqpns,
		      id_list *unbound, struct stat_error *err)
{
	device->credit -= 2 * (double)lqpns->count;
	return qps_unbind(device->host, &counter->port->link, counter->entry.cntn, lqpns,
			  device->setup->is_unsafe ? UNBIND_ANY_STATE : UNBIND_SPARE_COUNTING,
			  unbound, err);
}

int counter_unbind(struct followed *device, const struct seen_qp *seen, struct stat_error *err)
{
	uint32_t lqpn = seen->qp.lqpn;
	id_list unbound = { 0 };
	int ret = unbind_qps(device, seen->counter, &(id_list){ &lqpn, 1, 1 }, &unbound, err);

	if (!ret && !unbound.count)
		ret = -ENOENT;
	vec_free(&unbound);
	return ret;
}

/* Takes its QPs off it. They wait to be bound again. */
static int counter_vacate(struct followed *device, struct kept_counter *counter,
			  struct stat_error *err)
{
	id_list bound = { 0 };
	int ret;

	vec_for_each(seen, &device->qps)
		if (seen->counter == counter && seen->bind_state == QP_BOUND)
			vec_push(&bound, seen->qp.lqpn);
	ret = unbind_qps(device, counter, &bound, NULL, err);
	vec_for_each(seen, &device->qps)
		if (seen->counter == counter && !id_list_has(&bound, seen->qp.lqpn))
			seen_requeue(device, seen);
	vec_free(&bound);
	return ret;
}

static void close_one(struct followed *device, struct kept_counter *counter)
{
	for (size_t i = 0; counter->qps && i < device->qps.count; i++)
		if (device->qps.at[i].counter == counter)
			seen_set(device, &device->qps.at[i], QP_HELD, NULL);
	if (counter->entry.anchor)
		qp_unbind(device->host, &counter->port->link, counter->entry.cntn,
			  counter->entry.anchor);
	counter_withdraw(device, counter);
}

void counter_close(struct followed *device, struct kept_counter *counter)
{
	struct followed_port *port = counter->port;
	struct stat_error ignored;

	for (size_t i = port->counters.count; i--;) {
		if (port->counters.at[i]->parent != counter)
			continue;
		counter_vacate(device, port->counters.at[i], &ignored);
		close_one(device, port->counters.at[i]);
	}
	close_one(device, counter);
	vec_for_each(creator, &device->creators)
		(*creator)->place_due_ns = 0;
}

int new_counter_error(const struct link *link, int ret, struct stat_error *err)
{
	if (ret != -ENOMEM && ret != -EOPNOTSUPP)
		return error_system(err, -ret, "cannot make a QP counter on " LINK_FMT,
				    LINK_ARG(link));
	error_set(err, ENOSPC,
		  LINK_FMT " gave no new QP counter: its counter ids are used up, or its driver or "
			   "firmware cannot bind QPs",
		  LINK_ARG(link));
	return error_hint(err, "\"rdma statistic qp show link %s\" lists its counters", link->name);
}

/* The kernel gives out only a free id, so a counter that is believed to have it is gone. */
static void close_namesake(struct followed *device, const struct kept_counter *counter)
{
	vec_for_each(each, &counter->port->counters) {
		if (*each != counter && *each != counter->parent &&
		    (*each)->entry.cntn == counter->entry.cntn) {
			counter_close(device, *each);
			return;
		}
	}
}

/* One follower at a time has the change lock, so the clock gives numbers that are unique. */
static struct kept_counter *counter_add(struct followed *device, struct kept_counter blank)
{
	if (!blank.entry.kept) {
		const uint64_t now = (uint64_t)monotonic_ns();

		blank.entry.kept = device->last_kept =
			now > device->last_kept ? now : device->last_kept + 1;
	}
	blank.entry.port = blank.port->link.port;
	blank.idle_ns = device->now_ns;
	vec_push(&blank.port->counters, xmemdup(&blank, sizeof(blank)));
	device->is_dirty = true;
	return *vec_last(&blank.port->counters);
}

static struct kept_counter *open_anchored(struct followed *device, struct kept_counter blank,
					  struct stat_error *err)
{
	const struct link *link = &blank.port->link;
	struct kept_counter *counter;
	struct qp_counter first;
	int ret;

	if (auto_mode_error(device->host, link, err) ||
	    device->setup->create_anchor(&device->anchors, link, &blank.entry.anchor, err)) {
		kept_entry_free(&blank.entry);
		return NULL;
	}
	seen_add_anchor(device, blank.entry.anchor);
	device->credit -= OPEN_COMMANDS;
	counter = counter_add(device, blank);
	if (!state_flush(device, err)) {
		counter_withdraw(device, counter);
		return NULL;
	}
	ret = qp_bind(device->host, link, counter->entry.anchor, &counter->entry.cntn);
	if (ret) {
		new_counter_error(link, ret, err);
		counter_withdraw(device, counter);
		return NULL;
	}
	if (!counter->parent && !counter_ask(device->host, link, counter->entry.cntn, &first)) {
		counter->ends_with_qps = sums_present_qps(&first);
		qp_counter_free(&first);
	}
	/* A successor finds the counter by its id, so that is published before a QP joins. */
	device->is_dirty = true;
	return counter;
}

/* The kernel keeps its own QPs and those of processes on separate counters. */
struct kept_counter *counter_open(struct followed *device, struct kept_counter blank,
				  struct stat_error *err)
{
	struct kept_counter *counter;

	blank.ends_with_qps = blank.entry.owners.count &&
			      blank.entry.owners.at->thread.owner.kind == OWNER_KERNEL;
	counter = blank.ends_with_qps ? counter_add(device, blank)
				      : open_anchored(device, blank, err);
	if (counter)
		close_namesake(device, counter);
	return counter;
}

static bool share_a_process(const struct kept_counter *a, const struct kept_counter *b)
{
	return vec_any(owner, &a->entry.owners,
		       owner->thread.owner.kind == OWNER_PROCESS &&
			       entry_has_process(&b->entry, &owner->thread.owner));
}

/* A process's counters end together, or else its sum would fall while it runs. */
static bool lingers(const struct kept_counter *counter)
{
	return !counter->qps && !counter->parent &&
	       !vec_any(each, &counter->port->counters,
			(*each)->parent == counter ||
				((*each)->qps && share_a_process(counter, *each)));
}

bool counter_has_expired(const struct followed *device, struct kept_counter *counter)
{
	if (counter->qps || counter->parent)
		return false;
	if (!counter->has_counted || counter->ends_with_qps)
		return true;
	if (device->now_ns - counter->idle_ns < device->setup->linger_ns || !lingers(counter))
		return false;
	vec_for_each(each, &counter->port->counters)
		if ((*each)->idle_ns > counter->idle_ns && share_a_process(counter, *each))
			counter->idle_ns = (*each)->idle_ns;
	return device->now_ns - counter->idle_ns >= device->setup->linger_ns;
}

bool port_counts_qps(const struct followed_port *port)
{
	return vec_any(counter, &port->counters, (*counter)->qps);
}

static bool is_blank(struct followed *device, const struct kept_counter *counter)
{
	struct qp_counter now = { 0 };
	bool is_zero = !counter->entry.carried.count &&
		       !counter_ask(device->host, &counter->port->link, counter->entry.cntn, &now);

	device->credit--;
	for (size_t i = 0; i < values_count(&now.values); i++)
		is_zero &= !now.values.value[i];
	qp_counter_free(&now);
	return is_zero;
}

/* A blank counter still tells readers that its job had no errors, so it goes only if need be. */
bool port_make_room(struct followed *device, struct followed_port *port, bool is_urgent)
{
	vec_for_each(each, &port->counters) {
		struct kept_counter *counter = *each;

		if (!lingers(counter) || (device->now_ns - counter->idle_ns < VALUES_SAFE_NS &&
					  !(is_urgent && is_blank(device, counter))))
			continue;
		vec_for_each(other, &port->counters)
			(*other)->entry.is_partial |= share_a_process(counter, *other);
		counter_close(device, counter);
		return true;
	}
	return false;
}

int port_clear(struct followed *device, struct followed_port *port, struct stat_error *err)
{
	/* A device that has gone took its QPs with it, so no request will reach one. */
	const bool may_unbind = !port_counts_qps(port) || device->setup->is_unsafe ||
				link_is_gone(device->host, &port->link) || unbind_is_safe();
	int ret = 0;

	if (!may_unbind) {
		error_set(err, EBUSY, "QPs of " LINK_FMT " stay bound until they end: " UNBIND_RISK,
			  LINK_ARG(&port->link));
		ret = error_hint(
			err,
			"once no \"qp follow\" runs, \"rdma statistic qp unbind link " LINK_FMT
			" all\" takes that risk; the next \"qp follow\" takes the counters over",
			LINK_ARG(&port->link));
	}
	/* A temporary counter is younger than its parent, so it goes first. */
	for (size_t i = port->counters.count; i--;) {
		struct kept_counter *counter = port->counters.at[i];

		if (may_unbind && counter_vacate(device, counter, err))
			ret = -err->cause;
		if (!counter->qps)
			counter_close(device, counter);
	}
	return ret;
}
