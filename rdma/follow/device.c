// SPDX-License-Identifier: GPL-2.0-or-later
#include "device.h"

#include <bsd/string.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/stop.h"
#include "bind/binding.h"
#include "bind/followers.h"
#include "bind/leftovers.h"
#include "kernel/members.h"
#include "kernel/modes.h"
#include "kernel/peers.h"
#include "kernel/sysfs.h"

/* Taking down goes ahead without the change lock after this long: only binds can leak a counter. */
#define CLOSE_PATIENCE_NS (5 * NS_PER_S)

static int64_t now(void *context)
{
	(void)context;
	return monotonic_ns();
}

void follow_warn(const struct follow_setup *setup, const struct stat_error *err)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	setup->warn(setup->context, err);
	pthread_mutex_unlock(&mutex);
}

static void warn(void *context, const struct stat_error *err)
{
	struct live_device *device = context;

	if (!link_is_gone(&device->host, device->links.at))
		follow_warn(device->setup, err);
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

static int count_qps(void *context, uint64_t *total, uint64_t *others)
{
	struct live_device *device = context;
	struct resource_counts counts;
	const int ret = resources_count(&device->host, device->links.at, &counts);

	if (!ret) {
		*total = counts.qps;
		*others = counts.all - counts.qps;
	}
	return ret;
}

static void find_missing(void *context, const id_list *lqpns, id_list *missing)
{
	struct live_device *device = context;

	qps_find_missing(&device->host, device->links.at, lqpns, missing);
}

int auto_mode_error(struct host *host, const struct link *link, struct stat_error *err)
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
	return auto_mode_error(&((struct live_device *)context)->host, link, err);
}

static int list_qps(void *context, qp_list *qps, struct stat_error *err)
{
	struct live_device *device = context;
	const int ret = qps_update(&device->host, device->links.at, &device->listed, err);

	vec_for_each(qp, &device->listed)
		vec_push(qps, *qp);
	return ret;
}

static void ask_qps(void *context, const id_list *lqpns, qp_list *qps)
{
	struct live_device *device = context;
	id_list left = { 0 };

	vec_copy(&left, lqpns);
	vec_for_each(link, &device->links) {
		id_list asked = left;

		left = (id_list){ 0 };
		qps_ask_raw(&device->host, link, &asked, qps, &left);
		vec_free(&asked);
	}
	/* A device that has gone refuses every request, which must not pass for QPs without end. */
	if (left.count && !link_is_gone(&device->host, device->links.at))
		vec_for_each(lqpn, &left)
			vec_push(qps, (struct qp){ .lqpn = *lqpn });
	vec_sort(qps, id_compare);
	vec_free(&left);
}

static struct peer find_peer(void *context, const struct link *link, const struct qp *qp)
{
	struct qp copy = *qp;
	int context_error;
	struct peer *peers = peers_read(&((struct live_device *)context)->host, link,
					&(qp_list){ &copy, 1, 1 }, &context_error);
	const struct peer peer = peers[0];

	free(peers);
	return peer;
}

static int list_counters(void *context, const struct link *link, counter_list *counters)
{
	struct stat_error err;

	return counters_read_with_empty(&((struct live_device *)context)->host, link, counters,
					&err);
}

static int ask_counter(void *context, const struct link *link, uint32_t cntn,
		       struct qp_counter *counter)
{
	return counter_ask(&((struct live_device *)context)->host, link, cntn, counter);
}

static int bind_qp(void *context, const struct link *link, uint32_t lqpn, uint32_t *cntn)
{
	return qp_bind(&((struct live_device *)context)->host, link, lqpn, cntn);
}

static int unbind_qp(void *context, const struct link *link, uint32_t lqpn, uint32_t cntn,
		     bool spares_counting)
{
	struct live_device *device = context;

	return qp_unbind(&device->host, link, cntn, lqpn,
			 spares_counting && !device->setup->is_unsafe ? UNBIND_SPARE_COUNTING
								      : UNBIND_ANY_STATE);
}

/* A device that has gone took its QPs with it, so no request will reach one. */
static bool may_unbind(void *context)
{
	struct live_device *device = context;

	return device->setup->is_unsafe || link_is_gone(&device->host, device->links.at) ||
	       unbind_is_safe();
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
	device->has_counters = entries->count;
	return follow_state_publish(device->links.at->dev, &state, &device->state_locks, err);
}

/* What a killed "locate" has left cannot be taken over, since it mixes processes. */
static follow_states read_orphans(void *context, const struct link *link)
{
	struct live_device *device = context;

	leftovers_remove(&device->host, link,
			 LEFTOVERS_SPARE_OWNED | (device->setup->is_unsafe ? LEFTOVERS_UNSAFE : 0));
	return follow_states_read(link->dev, false);
}

static void strike_orphan(void *context, uint32_t port, uint32_t cntn)
{
	follow_states_strike(((struct live_device *)context)->links.at->dev, port, cntn);
}

static bool describe(void *context, uint32_t tid, struct kept_thread *owner)
{
	struct live_device *device = context;
	struct thread thread = thread_of(&device->host.procs, &(struct creator){ .tid = tid });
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
	struct procs *procs = &((struct live_device *)context)->host.procs;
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
	bool is_selected =
		setup->tree ? process_tree_has(setup->tree, &owner->thread.owner, &owner->ancestors)
			    : qp_filter_passes(setup->filter, 0, 0, &owner->thread);
	follow_states states = { 0 };

	/* The QPs of other followers are anchors. */
	if (is_selected && owner->thread.tid)
		states = follow_states_read(device->links.at->dev, true);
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
	.find_peer = find_peer,
	.list_counters = list_counters,
	.ask_counter = ask_counter,
	.bind = bind_qp,
	.unbind = unbind_qp,
	.may_unbind = may_unbind,
	.create_anchor = create_anchor,
	.destroy_anchor = destroy_anchor,
	.publish = publish,
	.read_orphans = read_orphans,
	.strike_orphan = strike_orphan,
	.describe = describe,
	.refresh = refresh,
	.selects = selects,
};

int driver_error(struct host *host, const struct link *link, struct stat_error *err)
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
		return 0;
	error_set(err, EOPNOTSUPP,
		  "cannot follow " LINK_FMT ": its driver cannot bind QPs to counters",
		  LINK_ARG(link));
	return error_hint(err,
			  "mlx5 and ionic can; \"rdma statistic show link " LINK_FMT
			  "\" has the port's totals",
			  LINK_ARG(link));
}

bool link_is_taken(const struct follow_setup *setup, const struct link *link)
{
	return !(setup->filter && setup->filter->kernel_only) && link_is_followed(link);
}

void live_device_open(struct live_device *device, const struct follow_setup *setup,
		      uint64_t follower, const link_list *links)
{
	struct stat_error err;

	*device = (struct live_device){
		setup,
		.state = { follower, pid_namespace(), (uint32_t)syscall(SYS_gettid),
			   FOLLOW_PROTOCOL, .is_temporary = setup->limits.is_temporary,
			   .is_live = true },
	};
	link_route(&device->host, links->at);
	vec_for_each(link, links) {
		if (link_is_taken(setup, link) || driver_error(&device->host, link, &err))
			continue;
		vec_push(&device->links, *link);
		if (setup->filter && !setup->filter->kernel_only &&
		    !qp_filter_asks_for_process(setup->filter))
			vec_push(&device->state.ports, link->port);
	}
	if (!device->links.count)
		return;
	follow_states_strike(links->at->dev, 0, 0);
	if (publish(device, &(kept_entries){ 0 }, &err))
		warn(device, &err);
	device->followed = follow_open(&live_ops, device, &setup->limits, device->links.at,
				       device->links.count);
}

void live_device_rest(struct live_device *device)
{
	host_close(&device->host);
	link_route(&device->host, device->links.at);
}

void live_device_rename(struct live_device *device, const struct link *latest)
{
	vec_for_each(link, &device->links) {
		memcpy(link->name, latest->name, sizeof(link->name));
		link->netns = latest->netns;
	}
	follow_rename(device->followed, latest);
}

static int take_down(struct live_device *device, struct stat_error *err)
{
	const int64_t deadline_ns = monotonic_ns() + CLOSE_PATIENCE_NS;
	bool has_lock = false;
	int ret;

	while (device->has_counters && !(has_lock = lock(device)) && monotonic_ns() < deadline_ns)
		stop_poll(NULL, 0, monotonic_ns() + FOLLOW_POLL_NS, false);
	ret = follow_close(device->followed, err);
	if (ret)
		follow_state_abandon(&device->state_locks);
	else
		follow_state_withdraw(device->links.at->dev, device->state.id,
				      &device->state_locks);
	if (has_lock)
		unlock(device);
	return ret;
}

int live_device_close(struct live_device *device, struct stat_error *err)
{
	const int ret = device->followed ? take_down(device, err) : 0;

	follow_state_free(&device->state);
	vec_free(&device->listed);
	vec_free(&device->links);
	host_close(&device->host);
	return ret;
}
