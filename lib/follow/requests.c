// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/requests.h"

#include <bsd/string.h>

#include "base/clock.h"
#include "follow/counters.h"
#include "follow/discover.h"
#include "follow/place.h"
#include "follow/table.h"
#include "kernel/counters.h"

#define REJOIN_PAUSE_NS (10 * NS_PER_S)

static struct kept_counter *parent_find(const struct followed *device, uint64_t kept)
{
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			if ((*counter)->entry.kept == kept && !(*counter)->parent)
				return *counter;
	return NULL;
}

/*
 * The kernel has no request that moves a QP, so between the unbind and the bind its events go to
 * the port alone. Fails only if the QP is still where it was.
 */
static int move_qp(struct followed *device, struct seen_qp *seen, struct kept_counter *to,
		   struct stat_error *err)
{
	const int ret = counter_unbind(device, seen, err);

	if (!ret)
		place_on(device, seen, to);
	else if (ret == -ENOENT)
		seen_requeue(device, seen);
	return ret == -ENOENT ? 0 : ret;
}

static void carry(struct kept_entry *entry, const char *name, uint64_t value)
{
	struct carried new = { .value = value };

	vec_for_each(carried, &entry->carried) {
		if (strcmp(carried->name, name) == 0) {
			carried->value += value;
			return;
		}
	}
	if (strlcpy(new.name, name, sizeof(new.name)) < sizeof(new.name))
		vec_push(&entry->carried, new);
}

static int empty_out(struct followed *device, struct kept_counter *split, struct stat_error *err)
{
	int ret = 0;

	vec_for_each(seen, &device->qps)
		if (seen->counter == split && move_qp(device, seen, split->parent, err))
			ret = -err->cause;
	return ret;
}

/* With only the anchor left the values are final. One file both carries them and says so. */
static int rejoin(struct followed *device, struct kept_counter *split, struct stat_error *err)
{
	struct qp_counter last;
	int ret = empty_out(device, split, err);

	if (ret)
		return ret;
	if (!split->entry.is_spent) {
		ret = counter_ask(device->host, &split->port->link, split->entry.cntn, &last);
		if (ret)
			return error_system(err, -ret, "cannot read counter %u of " LINK_FMT,
					    split->entry.cntn, LINK_ARG(&split->port->link));
		for (size_t i = 0; i < values_count(&last.values); i++)
			if (last.values.value[i])
				carry(&split->parent->entry, last.values.schema->name[i].text,
				      last.values.value[i]);
		qp_counter_free(&last);
		split->entry.is_spent = device->is_dirty = true;
	}
	if (!state_flush(device, err))
		return -err->cause;
	counter_close(device, split);
	return 0;
}

static bool is_due(const struct followed *device, const struct kept_counter *counter)
{
	return counter->parent && !counter->client && device->now_ns >= counter->rejoin_due_ns;
}

bool splits_are_due(const struct followed *device)
{
	return vec_any(port, &device->ports,
		       vec_any(counter, &port->counters, is_due(device, *counter)));
}

void splits_rejoin(struct followed *device)
{
	struct stat_error err;

	vec_for_each(port, &device->ports) {
		for (size_t i = port->counters.count; i--;) {
			struct kept_counter *split = port->counters.at[i];

			if (!is_due(device, split))
				continue;
			split->rejoin_due_ns = device->now_ns + REJOIN_PAUSE_NS;
			if (rejoin(device, split, &err))
				port_warn(device, port, WARN_REFUSED, &err);
		}
	}
}

void follow_drop_client(struct followed *device, uint64_t client)
{
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			if ((*counter)->client == client)
				(*counter)->client = 0;
}

int follow_split(struct followed *device, uint64_t client, uint64_t kept, const id_list *lqpns,
		 uint32_t *cntn, struct stat_error *err)
{
	struct kept_counter *parent = parent_find(device, kept), *split;
	int ret = 0;

	if (!parent)
		return error_set(err, ESRCH, "the counter is no longer followed");
	device->now_ns = monotonic_ns();
	split = counter_open(device,
			     (struct kept_counter){ .entry = { .parent = kept, .cntn = CNTN_NEW },
						    .port = parent->port,
						    .parent = parent,
						    .client = client },
			     err);
	if (!split)
		return -err->cause;
	if (!state_flush(device, err))
		ret = -err->cause;
	for (size_t i = 0; !ret && i < lqpns->count; i++) {
		struct seen_qp *seen = seen_find(device, lqpns->at[i]);

		if (seen && seen->counter == parent && seen->bind_state == QP_BOUND)
			ret = move_qp(device, seen, split, err);
		/* A QP that has left RTS stays where it is. */
		if (ret == -EBUSY)
			ret = 0;
	}
	*cntn = split->entry.cntn;
	if (!ret && !split->qps)
		ret = error_set(err, ENOENT, "the QPs have left counter %u", parent->entry.cntn);
	if (ret) {
		split->client = 0;
		splits_rejoin(device);
	}
	return ret;
}

static int release_qp(struct followed *device, struct seen_qp *seen, struct stat_error *err)
{
	struct kept_counter *counter =
		seen->counter->parent ? seen->counter->parent : seen->counter;
	const int ret = counter_unbind(device, seen, err);

	if (ret && ret != -ENOENT)
		return ret;
	if (counter->entry.anchor) {
		seen_set(device, seen, QP_RELEASED, counter);
		return 0;
	}
	seen_set(device, seen, QP_HELD, NULL);
	if (!counter->qps)
		counter_close(device, counter);
	return 0;
}

int follow_release(struct followed *device, const id_list *lqpns, struct stat_error *err)
{
	device->now_ns = monotonic_ns();
	vec_for_each(lqpn, lqpns) {
		struct seen_qp *seen = seen_find(device, *lqpn);

		if (seen && seen->bind_state == QP_BOUND && release_qp(device, seen, err))
			return -err->cause;
	}
	return 0;
}

int follow_vacate(struct followed *device, uint32_t port, struct stat_error *err)
{
	struct followed_port *followed = port_find(device, port);

	device->now_ns = monotonic_ns();
	discover_gone(device);
	return followed ? port_clear(device, followed, err) : 0;
}
