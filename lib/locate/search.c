// SPDX-License-Identifier: GPL-2.0-or-later
#include "locate/search.h"

#include "base/stop.h"
#include "bind/binding.h"
#include "bind/change_lock.h"
#include "bind/leftovers.h"
#include "kernel/modes.h"

/* Each adds 31 firmware commands to a read of the port, which other readers must wait for. */
#define USUAL_COUNTERS 32
/* About as many ids as mlx5's drivers leave of their 256. */
#define DEVICE_COUNTERS 250
/* Left to "qp follow", for the jobs that start meanwhile. */
#define FOLLOWER_SPARE 16
/* The most that "qp follow" moves at once, and well within what the kernel can report. */
#define GROUP_QPS_MAX 2000

#define LOCK_WAIT_NS (60 * NS_PER_S)
/* Taking counters down does not wait long for another command, since it harms none. */
#define RELEASE_WAIT_NS (5 * NS_PER_S)

int search_open(struct host *host, struct search *search, struct stat_error *err)
{
	const int ret = port_watch_open(host, &search->watch, err);

	search->growths = xcalloc(search->watch.names.count, sizeof(*search->growths));
	return ret;
}

static const struct candidate *candidate_at(const struct search *search, uint32_t place)
{
	return &search->candidates.bisection.qps.at[place];
}

static void add_lqpns(const struct search *search, const id_list *group, id_list *lqpns)
{
	vec_for_each(place, group)
		vec_push(lqpns, candidate_at(search, *place)->qp.lqpn);
	vec_sort(lqpns, id_compare);
}

static int split_group(struct search *search, uint64_t kept, const id_list *lqpns, id_list *own,
		       struct stat_error *err)
{
	uint32_t cntn = CNTN_NEW;
	int ret;

	if (stop_requested())
		return error_set(err, EINTR, "interrupted");
	ret = followers_split(&search->followers, kept, lqpns, &cntn, err);
	if (!ret)
		vec_push(own, cntn);
	return ret == -ENOENT ? 0 : ret;
}

/* A follower splits only its counters that have an anchor. The kernel's QPs it gives up. */
static bool is_split_by_follower(const struct candidate *candidate)
{
	return candidate->kept && candidate->owner.kind != OWNER_KERNEL;
}

/* Adds the new counters' ids to `own`, also if it then runs out of ids. */
static int bind_groups(struct host *host, struct search *search, const group_list *groups,
		       id_list *own, struct stat_error *err)
{
	id_list lqpns = { 0 };
	int ret = 0;

	search->groups = groups->count;
	search->qps = 0;
	vec_for_each(group, groups)
		if (!is_split_by_follower(candidate_at(search, *group->at)))
			add_lqpns(search, group, &lqpns);
	own_counters_publish(&search->watch.link, &search->own, &lqpns);
	for (size_t i = 0; !ret && i < groups->count; i++) {
		const struct candidate *first = candidate_at(search, *groups->at[i].at);

		lqpns.count = 0;
		add_lqpns(search, &groups->at[i], &lqpns);
		search->qps += lqpns.count;
		ret = is_split_by_follower(first)
			      ? split_group(search, first->kept, &lqpns, own, err)
			      : own_counters_add(host, &search->watch.link, &search->own, &lqpns,
						 first->kept, err);
	}
	vec_free(&lqpns);
	own_counters_publish(&search->watch.link, &search->own, NULL);
	vec_for_each(binding, &search->own.bindings)
		vec_push(own, binding->cntn);
	vec_sort(own, id_compare);
	if (ret || !search->own.refused || own->count || search->followers.sockets.count)
		return ret;
	*err = search->own.refusal;
	return -err->cause;
}

static size_t most_counters(const struct search *search)
{
	return search->max_counters ? search->max_counters : USUAL_COUNTERS;
}

static int count_free_ids(struct host *host, const struct search *search, size_t *count,
			  struct stat_error *err)
{
	counter_list counters = { 0 };
	const int ret = counters_read_device(host, &search->watch.link, &counters, err);
	size_t ids = DEVICE_COUNTERS;

	/* Where ids have more than 8 bits, the others' counters are not in the way. */
	if (counters.count && vec_last(&counters)->id <= CNTN_8_BITS)
		ids -= counters.count < ids ? counters.count : ids;
	if (search->followers.sockets.count)
		ids -= ids / 2 < FOLLOWER_SPARE ? ids / 2 : FOLLOWER_SPARE;
	ids /= search->sharers;
	*count = most_counters(search) < ids ? most_counters(search) : ids;
	counters_free(&counters);
	return ret;
}

/* Needs the lock. The followers take back what was borrowed, and bind what is their own. */
static int meet_followers(struct search *search, struct stat_error *err)
{
	const struct link *link = &search->watch.link;
	const bool has_borrowed = search->followers.sockets.count;

	followers_close(&search->followers);
	if ((has_borrowed && followers_tell(link, FOLLOW_REJOIN, NULL, err)) ||
	    followers_tell(link, FOLLOW_CATCH_UP, NULL, err))
		return -err->cause;
	return followers_open(&search->followers, link, err);
}

/* The kernel does not tell how many ids are free, so a plan that runs out is made again. */
static int plan_and_bind(struct host *host, struct search *search, id_list *own,
			 struct stat_error *err)
{
	struct counter_limits limits = { 0, COUNTER_QPS_SAFE, GROUP_QPS_MAX };
	int ret = count_free_ids(host, search, &limits.counters, err);

	while (!ret) {
		group_list groups = { 0 };

		if (!bisection_plan(&search->candidates.bisection, &limits, &groups)) {
			error_set(err, ENOSPC, "%zu counter%s cannot hold the QPs of " LINK_FMT,
				  limits.counters, plural(limits.counters),
				  LINK_ARG(&search->watch.link));
			return error_hint(err,
					  limits.counters == most_counters(search)
						  ? "raise \"max-counters\""
						  : "\"rdma statistic qp show\" lists the counters "
						    "that use up the device's ids");
		}
		ret = bind_groups(host, search, &groups, own, err);
		groups_free(&groups);
		if (ret != -ENOSPC || own->count >= limits.counters)
			break;
		limits.counters = own->count;
		own->count = 0;
		ret = own_counters_release(host, &search->watch, &search->own, err);
		if (!ret)
			ret = meet_followers(search, err);
	}
	return ret;
}

static void count_left_out(struct search *search)
{
	search->refused = search->own.refused;
	search->not_ready = 0;
	vec_for_each(candidate, &search->candidates.bisection.qps)
		search->not_ready += !candidate->is_gone && candidate->qp.state != QP_STATE_RTS &&
				     !candidate->kept;
}

/* Needs the lock. What is unbound once the followers have caught up is free. */
static int set_up(struct host *host, struct search *search, id_list *own, struct stat_error *err)
{
	const struct link *link = &search->watch.link;
	counter_list counters = { 0 };
	struct qp_mode mode;
	int ret = mode_read(host, link, &mode, err);

	if (!ret && mode.mode == RDMA_COUNTER_MODE_AUTO)
		search->obstacle = OBSTACLE_AUTO_MODE;
	else
		search->obstacle =
			search->is_unsafe || unbind_is_safe() ? OBSTACLE_NONE : OBSTACLE_KERNEL;
	if (!ret && !search->obstacle)
		leftovers_remove(host, link, LEFTOVERS_UNSAFE);
	if (!ret)
		ret = meet_followers(search, err);
	search->is_set_up = !ret;
	if (!ret)
		ret = counters_read(host, link, &counters, err);
	if (!ret)
		ret = counters_oversized_error(link, &counters, err);
	if (!ret) {
		candidates_place(&search->candidates, &counters, !search->obstacle,
				 search->followers.sockets.count);
		ret = plan_and_bind(host, search, own, err);
		if (!search->candidates.bisection.rounds)
			count_left_out(search);
	}
	counters_free(&counters);
	return ret;
}

int search_begin(struct host *host, struct search *search, bool is_read_only,
		 struct stat_error *err)
{
	struct change_lock lock;
	id_list own = { 0 };
	int ret = 0;

	search->is_read_only = is_read_only;
	if (!is_read_only && !search->candidates.bisection.rounds)
		ret = candidates_list(host, &search->watch.link, &search->candidates, err);
	if (!is_read_only && !ret) {
		if (change_lock_take(&lock, search->watch.link, LOCK_WAIT_NS, true))
			ret = set_up(host, search, &own, err);
		else
			ret = error_set(err, stop_requested() ? EINTR : EBUSY,
					"another rdmastat has been changing %s for a minute",
					search->watch.link.name);
		change_lock_close(&lock);
	}
	if (!ret)
		ret = port_watch_begin(host, &search->watch, &own, err);
	search->began_ns = monotonic_ns();
	vec_free(&own);
	return ret;
}

int search_measure(struct host *host, struct search *search, struct stat_error *err)
{
	const int ret = port_watch_measure(host, &search->watch, err);

	search->measured_ns = monotonic_ns();
	return ret;
}

static bool is_port_only(const struct port_watch *watch, size_t name)
{
	return watch->names.at[name].info->flags & COUNTER_PORT_ONLY;
}

static bool has_grown(const struct port_watch *watch, const struct watched_counter *watched)
{
	for (size_t i = 0; i < watch->names.count; i++)
		if (watched->growth[i].outer)
			return true;
	return false;
}

/* A read-only pass cannot clear a link whose totals are unknown. */
bool search_has_news(const struct search *search)
{
	const struct port_watch *watch = &search->watch;

	for (size_t i = 0; !search->candidates.bisection.rounds && i < watch->names.count; i++)
		if (!is_port_only(watch, i) &&
		    (port_watch_total(watch, i) ||
		     (search->is_read_only && !watch->names.at[i].is_known)))
			return true;
	return vec_any(watched, &watch->counters, watched->is_own && has_grown(watch, watched));
}

static void balance(struct search *search)
{
	const struct port_watch *watch = &search->watch;

	for (size_t i = 0; i < watch->names.count; i++) {
		struct name_growth *growth = &search->growths[i];

		if (watch->names.at[i].is_dropped)
			continue;
		growth->watched_ns += search->measured_ns - search->began_ns;
		growth->grown += port_watch_total(watch, i);
		if (is_port_only(watch, i)) {
			growth->is_balanced |= watch->names.at[i].is_known;
			growth->first_total = growth->unexplained = growth->grown;
		} else if (!search->is_read_only && !search->candidates.bisection.rounds) {
			growth->is_balanced = watch->names.at[i].is_known;
			growth->first_total = port_watch_total(watch, i);
			growth->unexplained = port_watch_unexplained(watch, i);
		}
	}
}

static int add_suspects(struct host *host, struct search *search,
			const struct watched_counter *watched, const struct qp_table *kept,
			struct stat_error *err)
{
	struct suspect_qps suspects = { .is_loose = !watched->is_own };
	const int ret = candidates_accuse(host, &search->watch.link, &search->candidates, watched,
					  kept, &suspects.qps, err);

	for (; !ret && suspects.name < search->watch.names.count; suspects.name++) {
		suspects.delta = port_watch_charged(&search->watch, watched, suspects.name);
		if (!suspects.delta)
			continue;
		suspects.total = port_watch_total(&search->watch, suspects.name);
		bisection_add(&search->candidates.bisection, &suspects);
	}
	vec_free(&suspects.qps);
	return ret;
}

/* The QPs of this round's own counters will be free again, or back on those that they came from. */
static void place_as_released(struct search *search, counter_list *counters)
{
	vec_for_each(binding, &search->own.bindings)
		vec_for_each(counter, counters)
			if (counter->id == binding->cntn && !counter->is_followed)
				counter->lqpns.count = 0;
	candidates_place(&search->candidates, counters, !search->obstacle,
			 search->followers.sockets.count);
}

int search_conclude(struct host *host, struct search *search, struct stat_error *err)
{
	const struct port_watch *watch = &search->watch;
	counter_list counters = { 0 };
	struct qp_table kept = { 0 };
	int ret = counters_read_with_owners(host, &watch->link, &(range_list){ 0 }, &counters,
					    &kept, err);

	candidates_refresh(host, &watch->link, &search->candidates);
	balance(search);
	vec_for_each(watched, &watch->counters) {
		const struct qp_counter *now = counters_find(&counters, watched->last.id);

		if (ret || !has_grown(watch, watched))
			continue;
		ret = add_suspects(host, search, watched, &kept, err);
		if (!watched->is_own && !watched->has_ended && now && !now->is_followed &&
		    now->lqpns.count > 1)
			vec_push(&search->foreign, now->id);
	}
	vec_unique(&search->foreign, id_compare);
	place_as_released(search, &counters);
	for (size_t i = 0; !search->is_read_only && i < watch->names.count; i++)
		if (!search->growths[i].grown || is_port_only(watch, i))
			port_watch_drop(&search->watch, i);
	search->candidates.bisection.rounds += !search->is_read_only;
	counters_free(&counters);
	qp_table_free(&kept);
	return ret;
}

int search_release(struct host *host, struct search *search, struct stat_error *err)
{
	struct change_lock lock;
	struct stat_error ignored;
	bool is_locked;
	int ret;

	if (!search->is_set_up)
		return 0;
	is_locked = change_lock_take(&lock, search->watch.link, RELEASE_WAIT_NS, false);
	ret = own_counters_release(host, &search->watch, &search->own, err);
	/* A follower, also a new one, would take its QPs back by itself, only later. */
	if (is_locked)
		meet_followers(search, &ignored);
	followers_close(&search->followers);
	change_lock_close(&lock);
	search->is_set_up = false;
	port_watch_end(&search->watch);
	return ret;
}

void search_finish(struct search *search)
{
	for (size_t i = 0; i < search->watch.names.count; i++)
		bisection_reconcile(&search->candidates.bisection, i,
				    search->growths[i].unexplained,
				    &search->growths[i].first_total);
	vec_sort(&search->candidates.bisection.suspects, suspects_compare);
}

void search_free(struct search *search)
{
	port_watch_free(&search->watch);
	candidates_free(&search->candidates);
	vec_free(&search->foreign);
	free(search->growths);
}
