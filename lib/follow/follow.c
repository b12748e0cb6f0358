// SPDX-License-Identifier: GPL-2.0-or-later
/* A follower's step on one device: look without the change lock, and take it only to act. */
#include "follow/follow.h"

#include "follow/audit.h"
#include "follow/counters.h"
#include "follow/discover.h"
#include "follow/place.h"
#include "follow/requests.h"
#include "follow/table.h"

/* How often a client's first request looks and binds, so that it need not wait for long. */
#define CATCH_UP_ROUNDS 2

struct followed *follow_open(const struct follow_ops *ops, void *context,
			     const struct follow_limits *limits, const struct link *links,
			     size_t count)
{
	struct followed *device = xcalloc(1, sizeof(*device));

	*device = (struct followed){ ops, context, *limits,
				     .unknown.owner.thread.owner.kind = OWNER_UNKNOWN };
	for (size_t i = 0; i < count; i++)
		vec_push(&device->ports, (struct followed_port){ .link = links[i] });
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
	const int64_t now_ns = device->ops->now(device->context);
	const double budget = (double)device->limits.budget;

	device->credit += device->now_ns ? ns_to_seconds(now_ns - device->now_ns) * budget : budget;
	if (device->credit > budget)
		device->credit = budget;
	device->now_ns = now_ns;
}

static bool has_work(struct followed *device)
{
	vec_for_each(port, &device->ports) {
		if (audit_is_due(device, port))
			return true;
		vec_for_each(counter, &port->counters)
			if (counter_has_expired(device, *counter))
				return true;
	}
	return place_is_due(device) || splits_are_due(device);
}

static void act(struct followed *device)
{
	struct stat_error err;

	vec_for_each(port, &device->ports)
		if (audit_is_due(device, port))
			audit_port(device, port);
	splits_rejoin(device, &err);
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

bool follow_step(struct followed *device)
{
	struct stat_error err;

	if (!look_for_qps(device))
		return false;
	if (has_work(device) && device->ops->lock(device->context)) {
		act(device);
		device->ops->unlock(device->context);
	}
	state_flush(device, &err);
	return true;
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

int follow_close(struct followed *device, struct stat_error *err)
{
	struct stat_error ignored;
	int ret = 0;

	discover_gone(device);
	vec_for_each(port, &device->ports) {
		struct stat_error own;

		if (port_clear(device, port, &own) && (!ret || ret == -EBUSY)) {
			*err = own;
			ret = -own.cause;
		}
	}
	state_flush(device, &ignored);
	vec_for_each(port, &device->ports) {
		vec_for_each(counter, &port->counters)
			counter_abandon(device, *counter);
		vec_free(&port->counters);
	}
	vec_for_each(creator, &device->creators) {
		creator_free(*creator);
		free(*creator);
	}
	creator_free(&device->unknown);
	vec_free(&device->creators);
	vec_free(&device->ports);
	vec_free(&device->qps);
	vec_free(&device->freed);
	free(device);
	return ret;
}
