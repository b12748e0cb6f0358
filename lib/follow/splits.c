// SPDX-License-Identifier: GPL-2.0-or-later
/* Moves QPs to temporary counters for a client, and back with what they counted there. */
#include <bsd/string.h>

#include "follow/state.h"

#define RETURN_PAUSE_NS (10 * NS_PER_S)

static struct kept_counter *parent_find(const struct followed *device, uint64_t kept)
{
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			if ((*counter)->entry.kept == kept && !(*counter)->parent)
				return *counter;
	return NULL;
}

/*
 * The kernel has no request that moves a QP, so between these two its events go to the port alone.
 * Returns an errno only if the QP is still where it was.
 */
static int move_qp(struct followed *device, struct seen_qp *seen, struct kept_counter *to)
{
	const int ret = device->ops->unbind(device->context, &to->port->link, seen->qp.lqpn,
					    seen->counter->entry.cntn);

	device->credit--;
	if (ret && ret != -ENOENT && ret != -EINVAL)
		return ret;
	if (ret)
		seen_set(device, seen, QP_WAITING, NULL);
	else
		place_on(device, seen, to);
	return 0;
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
	vec_for_each(seen, &device->qps) {
		const int ret = seen->counter == split ? move_qp(device, seen, split->parent) : 0;

		if (ret)
			return error_system(err, -ret,
					    "cannot move QP %u of " LINK_FMT " back to counter %u",
					    seen->qp.lqpn, LINK_ARG(&split->port->link),
					    split->parent->entry.cntn);
	}
	return 0;
}

/* With only the anchor left the values are final. One state both carries them and says so. */
static int take_back(struct followed *device, struct kept_counter *split, struct stat_error *err)
{
	struct qp_counter last;
	int ret = empty_out(device, split, err);

	if (ret)
		return ret;
	if (!split->entry.is_spent) {
		ret = device->ops->ask_counter(device->context, &split->port->link,
					       split->entry.cntn, &last);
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
	return counter->parent && !counter->client && device->now_ns >= counter->return_due_ns;
}

bool loans_are_due(const struct followed *device)
{
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			if (is_due(device, *counter))
				return true;
	return false;
}

int loans_take_back(struct followed *device, struct stat_error *err)
{
	int ret = 0;

	vec_for_each(port, &device->ports) {
		for (size_t i = port->counters.count; i--;) {
			struct kept_counter *split = port->counters.at[i];

			if (!is_due(device, split))
				continue;
			split->return_due_ns = device->now_ns + RETURN_PAUSE_NS;
			if (take_back(device, split, err)) {
				port_warn(device, port, WARN_REFUSED, err);
				ret = -err->cause;
			}
		}
	}
	return ret;
}

void follow_end_loan(struct followed *device, uint64_t client)
{
	vec_for_each(port, &device->ports)
		vec_for_each(counter, &port->counters)
			if ((*counter)->client == client)
				(*counter)->client = 0;
}

int follow_take_back(struct followed *device, uint64_t client, struct stat_error *err)
{
	device->now_ns = device->ops->now(device->context);
	follow_end_loan(device, client);
	return loans_take_back(device, err);
}

void follow_expect_unbind(struct followed *device)
{
	struct stat_error err;

	device->now_ns = device->ops->now(device->context);
	vec_for_each(port, &device->ports) {
		port->expects_unbind = true;
		vec_for_each(counter, &port->counters)
			(*counter)->client = 0;
	}
	loans_take_back(device, &err);
}

int follow_split(struct followed *device, uint64_t client, uint64_t kept, const id_list *lqpns,
		 uint32_t *cntn, struct stat_error *err)
{
	struct kept_counter *parent = parent_find(device, kept), *split;
	int ret = 0;

	if (!parent)
		return error_set(err, ESRCH, "the counter is no longer followed");
	device->now_ns = device->ops->now(device->context);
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

		ret = seen && seen->counter == parent ? move_qp(device, seen, split) : 0;
		if (ret)
			error_system(err, -ret, "cannot move QP %u of " LINK_FMT, lqpns->at[i],
				     LINK_ARG(&parent->port->link));
	}
	*cntn = split->entry.cntn;
	if (!ret && !split->qps)
		ret = error_set(err, ENOENT, "the QPs have left counter %u", parent->entry.cntn);
	if (ret) {
		struct stat_error ignored;

		split->client = 0;
		loans_take_back(device, &ignored);
	}
	return ret;
}
