// SPDX-License-Identifier: GPL-2.0-or-later
/* A follower's step on one device: look without the change lock, and take it only to act. */
#include "follow/follow.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "bind/change_lock.h"
#include "bind/followers.h"
#include "follow/audit.h"
#include "follow/counters.h"
#include "follow/discover.h"
#include "follow/place.h"
#include "follow/requests.h"
#include "follow/table.h"

/* How often a client's first request looks and binds, so that it need not wait for long. */
#define CATCH_UP_ROUNDS 2
/* Taking down goes ahead without the change lock after this long: only binds can leak a counter. */
#define CLOSE_PATIENCE_NS (5 * NS_PER_S)

struct followed *follow_open(const struct follow_setup *setup, uint64_t id, struct host *host,
			     const link_list *links)
{
	const struct qp_filter *filter = setup->filter;
	struct followed *device = xcalloc(1, sizeof(*device));
	struct stat_error err;

	*device = (struct followed){
		setup, host,
		.state = { id, pid_namespace(), (uint32_t)syscall(SYS_gettid), FOLLOW_PROTOCOL,
			   .is_temporary = setup->is_temporary, .is_live = true },
		.unknown.owner.thread.owner.kind = OWNER_UNKNOWN, .is_dirty = true
	};
	vec_for_each(link, links) {
		vec_push(&device->ports, (struct followed_port){ .link = *link });
		if (filter && !filter->kernel_only && !qp_filter_asks_for_process(filter))
			vec_push(&device->state.ports, link->port);
	}
	follow_states_strike(links->at->dev, 0, 0);
	if (!state_flush(device, &err))
		device_warn(device, &err);
	return device;
}

void follow_rename(struct followed *device, const struct link *latest)
{
	vec_for_each(port, &device->ports) {
		memcpy(port->link.name, latest->name, sizeof(port->link.name));
		port->link.netns = latest->netns;
	}
}

/* It can save up a second's commands, so that a job's first few hundred QPs need not wait. */
static void earn(struct followed *device)
{
	const int64_t now_ns = monotonic_ns();
	const double budget = (double)device->setup->budget;

	device->credit += device->now_ns ? ns_to_seconds(now_ns - device->now_ns) * budget : budget;
	if (device->credit > budget)
		device->credit = budget;
	device->now_ns = now_ns;
}

static bool has_work(struct followed *device)
{
	vec_for_each(port, &device->ports)
		if (audit_is_due(device, port) ||
		    vec_any(counter, &port->counters, counter_has_expired(device, *counter)))
			return true;
	return place_is_due(device) || splits_are_due(device);
}

static void act(struct followed *device)
{
	vec_for_each(port, &device->ports)
		if (audit_is_due(device, port))
			audit_port(device, port);
	splits_rejoin(device);
	place_qps(device);
	vec_for_each(port, &device->ports)
		for (size_t i = port->counters.count; i--;)
			if (counter_has_expired(device, port->counters.at[i]))
				counter_close(device, port->counters.at[i]);
}

static bool look_for_qps(struct followed *device)
{
	earn(device);
	creators_refresh(device);
	return discover_qps(device);
}

void follow_step(struct followed *device)
{
	struct change_lock lock;
	struct stat_error err;

	if (!look_for_qps(device))
		return;
	if (has_work(device)) {
		if (change_lock_take(&lock, *device_link(device), 0, false))
			act(device);
		change_lock_close(&lock);
	}
	state_flush(device, &err);
}

void follow_catch_up(struct followed *device)
{
	struct stat_error err;

	/* What others held may be free by now. */
	vec_for_each(port, &device->ports)
		port->audited_ns = 0;
	for (int round = 0; round < CATCH_UP_ROUNDS; round++) {
		device->counted_ns = 0;
		if (!look_for_qps(device))
			break;
		act(device);
	}
	state_flush(device, &err);
}

static int take_down(struct followed *device, struct stat_error *err)
{
	const bool has_counters = vec_any(port, &device->ports, port->counters.count);
	struct change_lock lock;
	struct stat_error own;
	int ret = 0;

	change_lock_take(&lock, *device_link(device), has_counters ? CLOSE_PATIENCE_NS : 0, false);
	discover_gone(device);
	vec_for_each(port, &device->ports) {
		if (port_clear(device, port, &own) && (!ret || ret == -EBUSY)) {
			*err = own;
			ret = -own.cause;
		}
	}
	state_flush(device, &own);
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			counter_abandon(device, *counter);
	if (ret)
		follow_state_abandon(&device->state_locks);
	else
		follow_state_withdraw(device_link(device)->dev, device->state.id,
				      &device->state_locks);
	change_lock_close(&lock);
	return ret;
}

int follow_close(struct followed *device, struct stat_error *err)
{
	const int ret = take_down(device, err);

	vec_for_each(port, &device->ports)
		vec_free(&port->counters);
	vec_for_each(creator, &device->creators) {
		kept_thread_free(&(*creator)->owner);
		free(*creator);
	}
	follow_state_free(&device->state);
	vec_free(&device->creators);
	vec_free(&device->ports);
	vec_free(&device->qps);
	vec_free(&device->freed);
	vec_free(&device->listed);
	free(device);
	return ret;
}
