// SPDX-License-Identifier: GPL-2.0-or-later
/* The life of a kept counter, in the order that kernel/follow_state.h promises its readers. */
#include "follow/state.h"

/* Creating an anchor, taking it to INIT, making a counter and reading it. */
#define OPEN_COMMANDS 4

bool state_flush(struct followed *device, struct stat_error *err)
{
	kept_entries entries = { 0 };

	if (!device->is_dirty)
		return true;
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			vec_push(&entries, (*counter)->entry);
	device->is_dirty = device->ops->publish(device->context, &entries, err) != 0;
	vec_free(&entries);
	return !device->is_dirty;
}

void port_warn(struct followed *device, struct followed_port *port, enum warning warning,
	       const struct stat_error *err)
{
	if (!(port->warned & 1U << warning))
		device->ops->warn(device->context, err);
	port->warned |= 1U << warning;
}

static void counter_withdraw(struct followed *device, struct kept_counter *counter)
{
	struct followed_port *port = counter->port;
	struct seen_qp *anchor = seen_find(device, counter->entry.anchor);
	struct stat_error err;
	size_t left = 0;

	vec_for_each(each, &port->counters)
		if (*each != counter)
			port->counters.at[left++] = *each;
	port->counters.count = left;
	device->is_dirty = true;
	state_flush(device, &err);
	device->ops->destroy_anchor(device->context, counter->entry.anchor);
	if (anchor)
		seen_set(device, anchor, QP_GONE, NULL);
	device->is_unsettled = true;
	kept_entry_free(&counter->entry);
	free(counter);
}

void counter_close(struct followed *device, struct kept_counter *counter)
{
	struct followed_port *port = counter->port;

	for (size_t i = 0; counter->qps && i < device->qps.count; i++)
		if (device->qps.at[i].counter == counter)
			seen_set(device, &device->qps.at[i], QP_HELD, NULL);
	for (size_t i = port->counters.count; i--;) {
		struct kept_counter *split = port->counters.at[i];

		if (split->parent != counter)
			continue;
		counter_vacate(device, split);
		vec_for_each(seen, &device->qps)
			if (seen->counter == split)
				seen_set(device, seen, QP_HELD, NULL);
		device->ops->unbind(device->context, &port->link, split->entry.anchor,
				    split->entry.cntn);
		counter_withdraw(device, split);
	}
	device->ops->unbind(device->context, &port->link, counter->entry.anchor,
			    counter->entry.cntn);
	counter_withdraw(device, counter);
	vec_for_each(creator, &device->creators)
		(*creator)->place_due_ns = 0;
}

size_t counter_vacate(struct followed *device, struct kept_counter *counter)
{
	size_t stuck = 0;

	for (size_t i = 0; counter->qps && i < device->qps.count; i++) {
		struct seen_qp *seen = &device->qps.at[i];
		int ret;

		if (seen->counter != counter)
			continue;
		ret = device->ops->unbind(device->context, &counter->port->link, seen->qp.lqpn,
					  counter->entry.cntn);
		/* Those two say that the QP is gone, or is no longer on that counter. */
		if (ret && ret != -ENOENT && ret != -EINVAL)
			stuck++;
		else
			seen_set(device, seen, QP_WAITING, NULL);
	}
	return stuck;
}

static int anchor_error(const struct link *link, int ret, struct stat_error *err)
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

/* The kernel gives out only an id that is free, so a counter that is believed to have it is gone.
 */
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

struct kept_counter *counter_open(struct followed *device, struct kept_counter blank,
				  struct stat_error *err)
{
	const struct link *link = &blank.port->link;
	struct kept_counter *counter;
	struct qp_counter first;
	int ret;

	if (device->ops->check_mode(device->context, link, err) ||
	    device->ops->create_anchor(device->context, link, &blank.entry.anchor, err)) {
		kept_entry_free(&blank.entry);
		return NULL;
	}
	seen_add_anchor(device, blank.entry.anchor);
	device->credit -= OPEN_COMMANDS;
	/* One follower at a time has the change lock, so the clock gives numbers that are unique.
	 */
	if (!blank.entry.kept) {
		const uint64_t now = (uint64_t)device->ops->now(device->context);

		blank.entry.kept = device->last_kept =
			now > device->last_kept ? now : device->last_kept + 1;
	}
	blank.entry.port = link->port;
	blank.idle_ns = device->now_ns;
	counter = xmemdup(&blank, sizeof(blank));
	vec_push(&counter->port->counters, counter);
	device->is_dirty = true;
	if (!state_flush(device, err)) {
		counter_withdraw(device, counter);
		return NULL;
	}
	ret = device->ops->bind(device->context, link, counter->entry.anchor, &counter->entry.cntn);
	if (ret) {
		anchor_error(link, ret, err);
		counter_withdraw(device, counter);
		return NULL;
	}
	close_namesake(device, counter);
	if (!counter->parent &&
	    !device->ops->ask_counter(device->context, link, counter->entry.cntn, &first)) {
		counter->sums_qps = sums_present_qps(&first);
		qp_counter_free(&first);
	}
	/* A successor finds the counter by its id, so that is published before a QP joins. */
	device->is_dirty = true;
	return counter;
}

static bool share_a_process(const struct kept_counter *a, const struct kept_counter *b)
{
	vec_for_each(owner, &a->entry.owners)
		if (owner->thread.owner.kind == OWNER_PROCESS &&
		    entry_has_process(&b->entry, &owner->thread.owner))
			return true;
	return false;
}

/* A process's counters end together, or else its sum would fall while it runs. */
bool counter_has_expired(const struct followed *device, struct kept_counter *counter)
{
	if (counter->qps || counter->parent)
		return false;
	if (!counter->has_counted || counter->sums_qps)
		return true;
	if (device->now_ns - counter->idle_ns < device->limits.linger_ns)
		return false;
	vec_for_each(each, &counter->port->counters) {
		const int64_t idle_ns = (*each)->qps ? device->now_ns : (*each)->idle_ns;

		if ((*each)->parent == counter || ((*each)->qps && share_a_process(counter, *each)))
			return false;
		if (idle_ns > counter->idle_ns && share_a_process(counter, *each))
			counter->idle_ns = idle_ns;
	}
	return device->now_ns - counter->idle_ns >= device->limits.linger_ns;
}
