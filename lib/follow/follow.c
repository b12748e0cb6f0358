// SPDX-License-Identifier: GPL-2.0-or-later
/* A follower's step on one device: look without the change lock, and take it only to act. */
#include <bsd/string.h>

#include "follow/state.h"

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

void follow_rename(struct followed *device, const char *name)
{
	vec_for_each(port, &device->ports)
		strlcpy(port->link.name, name, sizeof(port->link.name));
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
	return place_is_due(device) || loans_are_due(device);
}

static void act(struct followed *device)
{
	struct stat_error err;

	vec_for_each(port, &device->ports)
		if (audit_is_due(device, port))
			audit_port(device, port);
	loans_take_back(device, &err);
	place_qps(device);
	vec_for_each(port, &device->ports)
		for (size_t i = port->counters.count; i--;)
			if (counter_has_expired(device, port->counters.at[i]))
				counter_close(device, port->counters.at[i]);
}

static bool look(struct followed *device)
{
	earn(device);
	creators_refresh(device);
	return search_qps(device);
}

bool follow_step(struct followed *device)
{
	struct stat_error err;

	if (!look(device))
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
		if (port->has_held)
			port->audited_ns = 0;
	for (int round = 0; round < CATCH_UP_ROUNDS; round++) {
		device->counted_ns = 0;
		if (!look(device))
			break;
		act(device);
	}
	state_flush(device, &err);
}

size_t follow_close(struct followed *device)
{
	size_t stuck = 0;

	vec_for_each(port, &device->ports) {
		/* A temporary counter is younger than its parent, so it goes first. */
		while (port->counters.count) {
			stuck += counter_vacate(device, *vec_last(&port->counters));
			counter_close(device, *vec_last(&port->counters));
		}
	}
	vec_for_each(port, &device->ports)
		vec_free(&port->counters);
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
	return stuck;
}
