// SPDX-License-Identifier: GPL-2.0-or-later
#include "device.h"

#include <bsd/string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/stop.h"
#include "bind/bind.h"
#include "kernel/members.h"
#include "kernel/modes.h"
#include "kernel/sysfs.h"

/* Taking down goes ahead without the change lock after this long: only binds can leak a counter. */
#define CLOSE_PATIENCE_NS (5 * NS_PER_S)

static int64_t now(void *context)
{
	(void)context;
	return monotonic_ns();
}

static void warn(void *context, const struct stat_error *err)
{
	const struct live_device *device = context;

	if (!link_is_gone(device->host, device->links.at))
		device->setup->warn(device->setup->context, err);
}

static void unlock(void *context)
{
	change_lock_close(&((struct live_device *)context)->lock);
}

static bool lock(void *context)
{
	struct live_device *device = context;

	device->lock = change_lock_open();
	if (!change_lock_try(&device->lock, &device->links))
		return true;
	unlock(device);
	return false;
}

static int count_qps(void *context, uint64_t *total)
{
	const struct live_device *device = context;

	return qps_total(device->host, device->links.at, total);
}

/*
 * Every read of a QP is a firmware command. But a request to take one off a counter that cannot
 * exist changes nothing, never reaches the driver, and gives ENOENT if there is no such QP.
 */
static void find_missing(void *context, const id_list *lqpns, id_list *missing)
{
	const struct live_device *device = context;
	int *errors = bindings_send(device->host, device->links.at, CNTN_NEW, lqpns->at,
				    lqpns->count, request_unbind);

	for (size_t i = 0; i < lqpns->count; i++)
		if (errors[i] == -ENOENT)
			vec_push(missing, lqpns->at[i]);
	free(errors);
}

static int auto_mode_error(struct host *host, const struct link *link, struct stat_error *err)
{
	struct qp_mode mode;
	const int ret = mode_read(host, link, &mode, err);

	if (ret || mode.mode != RDMA_COUNTER_MODE_AUTO)
		return ret;
	error_set(err, EBUSY,
		  "cannot follow " LINK_FMT ": it is in auto mode, in which the kernel refuses to "
		  "bind QPs",
		  LINK_ARG(link));
	return error_hint(err,
			  "\"rdma statistic qp set link " LINK_FMT
			  " auto off\" allows it, and running jobs keep their counters",
			  LINK_ARG(link));
}

static int check_mode(void *context, const struct link *link, struct stat_error *err)
{
	return auto_mode_error(((struct live_device *)context)->host, link, err);
}

/* "comm" selects a module's QPs elsewhere, but those cannot share a counter with an anchor. */
static void warn_of_module(struct live_device *device, const qp_list *qps)
{
	const struct qp_filter *filter = device->setup->filter;
	struct stat_error err;

	vec_for_each(qp, qps) {
		if (device->warned_of_module || !filter || !filter->comm ||
		    !qp->creator.module[0] || !qp_filter_allows(filter, &device->host->procs, qp))
			continue;
		error_set(&err, EOPNOTSUPP, "the kernel's own QPs on %s are not followed",
			  device->links.at->name);
		error_hint(&err, "\"rdma statistic qp bind comm %s\" counts those that exist",
			   qp->creator.module);
		warn(device, &err);
		device->warned_of_module = true;
	}
}

static int list_qps(void *context, qp_list *qps, struct stat_error *err)
{
	struct live_device *device = context;
	const int ret = qps_read_raw(device->host, device->links.at, qps, err);

	warn_of_module(device, qps);
	return ret;
}

static void ask_qps(void *context, const id_list *lqpns, qp_list *qps)
{
	const struct live_device *device = context;
	id_list left = { 0 };

	vec_copy(&left, lqpns);
	vec_for_each(link, &device->links) {
		id_list asked = left;

		left = (id_list){ 0 };
		qps_ask_raw(device->host, link, &asked, qps, &left);
		vec_free(&asked);
	}
	/* A device that has gone refuses every request, which must not pass for QPs without end. */
	if (left.count && !link_is_gone(device->host, device->links.at))
		vec_for_each(lqpn, &left)
			vec_push(qps, (struct qp){ .lqpn = *lqpn });
	vec_sort(qps, id_compare);
	vec_free(&left);
}

static int list_counters(void *context, const struct link *link, counter_list *counters)
{
	struct stat_error err;

	return counters_read_with_empty(((struct live_device *)context)->host, link, counters,
					&err);
}

static int ask_counter(void *context, const struct link *link, uint32_t cntn,
		       struct qp_counter *counter)
{
	return counter_ask(((struct live_device *)context)->host, link, cntn, counter);
}

static int bind_qp(void *context, const struct link *link, uint32_t lqpn, uint32_t *cntn)
{
	const struct live_device *device = context;
	const struct nlmsghdr *reply;
	struct nl_request request;
	const int ret = nl_ask(&device->host->nl,
			       request_bind(&request, link->dev, link->port, lqpn, *cntn), &reply);

	return ret ? ret : decode_cntn(span_of_message(reply), cntn);
}

static int unbind_qp(void *context, const struct link *link, uint32_t lqpn, uint32_t cntn)
{
	const struct live_device *device = context;
	struct nl_request request;

	return nl_ask(&device->host->nl,
		      request_unbind(&request, link->dev, link->port, lqpn, cntn), NULL);
}

static int create_anchor(void *context, const struct link *link, uint32_t *lqpn,
			 struct stat_error *err)
{
	return anchor_create(&((struct live_device *)context)->anchors, link, lqpn, err);
}

static void destroy_anchor(void *context, uint32_t lqpn)
{
	anchor_destroy(&((struct live_device *)context)->anchors, lqpn);
}

static int publish(void *context, const kept_entries *entries, struct stat_error *err)
{
	struct live_device *device = context;
	struct follow_state state = device->state;

	state.entries = *entries;
	return follow_state_publish(device->links.at->dev, &state, &device->state_fd, err);
}

static follow_states read_orphans(void *context)
{
	return follow_states_read(((struct live_device *)context)->links.at->dev, false);
}

static void strike_orphan(void *context, uint32_t port, uint32_t cntn)
{
	follow_states_strike(((struct live_device *)context)->links.at->dev, port, cntn);
}

static bool describe(void *context, uint32_t tid, struct kept_thread *owner)
{
	const struct live_device *device = context;
	struct thread thread = thread_of(&device->host->procs, &(struct creator){ .tid = tid });
	id_list ancestors = { 0 };

	/* The lineage is read last, so that the process's start vouches for all before it. */
	if (!lineage_read(&thread.owner, &ancestors)) {
		vec_free(&ancestors);
		return false;
	}
	thread.cgroups = thread.cgroups ? xstrndup(thread.cgroups, strlen(thread.cgroups)) : NULL;
	*owner = (struct kept_thread){ thread, ancestors };
	return true;
}

static bool refresh(void *context, struct thread *thread)
{
	struct procs *procs = &((struct live_device *)context)->host->procs;
	struct owner owner;

	if (!thread_refresh(procs, thread))
		return false;
	owner = owner_of(procs, &(struct creator){ .tid = thread->owner.pid });
	if (owner_compare(&owner, &thread->owner) == 0)
		thread->owner = owner;
	if (thread->tid == thread->owner.pid)
		strlcpy(thread->name, thread->owner.name, sizeof(thread->name));
	return true;
}

static bool selects(void *context, const struct kept_thread *owner)
{
	const struct live_device *device = context;
	const struct follow_setup *setup = device->setup;
	follow_states states;
	bool is_selected =
		setup->family ? family_has(setup->family, &owner->thread.owner, &owner->ancestors)
			      : qp_filter_passes(setup->filter, 0, 0, &owner->thread);

	/* The QPs of other followers are anchors. */
	states = is_selected ? follow_states_read(device->links.at->dev, true)
			     : (follow_states){ 0 };
	vec_for_each(state, &states)
		is_selected &=
			state->pid_ns != device->state.pid_ns || state->tid != owner->thread.tid;
	follow_states_free(&states);
	return is_selected;
}

static const struct follow_ops live_ops = {
	.now = now,
	.warn = warn,
	.lock = lock,
	.unlock = unlock,
	.count_qps = count_qps,
	.find_missing = find_missing,
	.check_mode = check_mode,
	.list_qps = list_qps,
	.ask_qps = ask_qps,
	.list_counters = list_counters,
	.ask_counter = ask_counter,
	.bind = bind_qp,
	.unbind = unbind_qp,
	.create_anchor = create_anchor,
	.destroy_anchor = destroy_anchor,
	.publish = publish,
	.read_orphans = read_orphans,
	.strike_orphan = strike_orphan,
	.describe = describe,
	.refresh = refresh,
	.selects = selects,
};

int link_obstacle(struct host *host, const struct link *link, struct stat_error *err)
{
	const int sysfs = sysfs_open(host, link);
	statistic_list statistics = { 0 };
	const bool has_names = !statistics_names(host, link, sysfs, &statistics);
	const enum counter_family family = statistics_family(&statistics);

	vec_free(&statistics);
	if (sysfs >= 0)
		close(sysfs);
	/* Of the known drivers few can bind; a new one might. */
	if (has_names ? family == FAMILY_MLX5 || family == FAMILY_IONIC || family == FAMILY_UNKNOWN
		      : port_has_statistics(host, link))
		return auto_mode_error(host, link, err);
	error_set(err, EOPNOTSUPP,
		  "cannot follow " LINK_FMT ": its driver cannot bind QPs to counters",
		  LINK_ARG(link));
	return error_hint(err,
			  "mlx5 and ionic can; \"rdma statistic show link " LINK_FMT
			  "\" has the port's totals",
			  LINK_ARG(link));
}

struct live_device *live_device_open(const struct follow_setup *setup, struct host *host,
				     uint64_t follower, const struct link *links, size_t count)
{
	struct live_device *device = xcalloc(1, sizeof(*device));
	struct stat_error err;

	*device = (struct live_device){
		setup,
		host,
		.state = { follower, pid_namespace(), (uint32_t)syscall(SYS_gettid),
			   .is_live = true },
		.state_fd = -1,
	};
	for (const struct link *link = links; link < links + count; link++) {
		vec_push(&device->selected, *link);
		/* A standing follower keeps a command's last values for every reader. */
		if (link_obstacle(host, link, &err) == -EOPNOTSUPP ||
		    (setup->family && link_is_followed(link)))
			continue;
		vec_push(&device->links, *link);
		if (setup->filter && !qp_filter_asks_for_process(setup->filter))
			vec_push(&device->state.ports, link->port);
	}
	if (!device->links.count)
		return device;
	follow_states_strike(links->dev, 0, 0);
	if (publish(device, &(kept_entries){ 0 }, &err))
		warn(device, &err);
	device->followed = follow_open(&live_ops, device, &setup->limits, device->links.at,
				       device->links.count);
	return device;
}

static size_t take_down(struct live_device *device)
{
	const int64_t deadline_ns = monotonic_ns() + CLOSE_PATIENCE_NS;
	bool has_lock = false;
	size_t stuck;

	while (device->anchors.qps.count && !(has_lock = lock(device)) &&
	       monotonic_ns() < deadline_ns)
		stop_poll(NULL, 0, monotonic_ns() + FOLLOW_POLL_NS, false);
	stuck = follow_close(device->followed);
	follow_state_withdraw(device->links.at->dev, device->state.id, &device->state_fd);
	if (has_lock)
		unlock(device);
	return stuck;
}

int live_device_close(struct live_device *device, struct stat_error *err)
{
	const size_t stuck = device->followed ? take_down(device) : 0;

	if (stuck) {
		error_set(err, EIO, "%zu QP%s of %s could not be unbound", stuck, plural(stuck),
			  device->links.at->name);
		error_hint(err, "\"rdma statistic qp unbind dev %s all\" tries again, and says why",
			   device->links.at->name);
	}
	follow_state_free(&device->state);
	vec_free(&device->selected);
	vec_free(&device->links);
	free(device);
	return stuck ? -EIO : 0;
}
