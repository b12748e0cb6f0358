// SPDX-License-Identifier: GPL-2.0-or-later
#include "follower.h"

#include <unistd.h>

#include "anchors.h"
#include "base/stop.h"
#include "bind/binding.h"
#include "kernel/follow_state.h"
#include "kernel/sysfs.h"
#include "source/live.h"

#define USUAL_LINGER_NS (30 * NS_PER_S)
#define USUAL_MAX_COUNTERS 32
#define LIST_INTERVAL_NS (250 * NS_PER_MS)
/* A follower that has just been killed or stopped needs a moment to go. */
#define PREDECESSOR_PATIENCE_NS (2 * NS_PER_S)
/* A step spends at most a second's budget, and a client's request seldom more. */
#define SLOW_NS (5 * NS_PER_S)

struct follow_setup follow_setup_of(const struct request *request)
{
	return (struct follow_setup){
		.links = &request->links,
		.linger_ns = request_has(request, KW_LINGER) ? request->linger_ns : USUAL_LINGER_NS,
		.max_counters = request->max_counters ? request->max_counters : USUAL_MAX_COUNTERS,
		.budget = request->budget ? request->budget : LIVE_BUDGET,
		.is_temporary = request_has(request, KW_BIND),
		.is_unsafe = request_has(request, KW_UNSAFE),
		.create_anchor = anchor_create,
		.destroy_anchor = anchor_destroy,
	};
}

/* Where the worker's links begin in the list, if they are the same ports in the same namespace. */
static const struct link *find_again(const struct follow_worker *worker, const link_list *links)
{
	const struct link *first = vec_find(links, worker->links.at, link_compare);
	const size_t at = first ? (size_t)(first - links->at) : 0;

	if (!first || (at && first[-1].dev == first->dev) ||
	    first->netns.id != worker->latest.netns.id ||
	    links_of_device(links, at) != worker->links.count)
		return NULL;
	for (size_t i = 0; i < worker->links.count; i++)
		if (first[i].port != worker->links.at[i].port)
			return NULL;
	return first;
}

/* A list can skip a device while another goes, and to drop one would free its counters. */
static bool was_skipped(struct follower *follower, const struct link *link, const link_list *links)
{
	link_list own = { 0 };
	struct device now;
	bool is_selected;

	link_route(&follower->host, link);
	if (vec_find(links, link, link_compare) || device_ask(&follower->host, link->dev, &now))
		return false;
	links_add_selected_in(follower->setup->links, &now, &link->netns, &own);
	is_selected = vec_find(&own, link, link_compare);
	vec_free(&own);
	return is_selected;
}

static void join_stopped(struct follower *follower)
{
	struct stat_error err;
	size_t left = 0;

	vec_for_each(worker, &follower->workers) {
		if (!(*worker)->is_stopping || !(*worker)->has_ended)
			follower->workers.at[left++] = *worker;
		else if (worker_join(*worker, &err))
			follow_warn(follower->setup, &err);
	}
	follower->workers.count = left;
}

static void set_devices(struct follower *follower, const link_list *links)
{
	struct stat_error err;

	vec_for_each(worker, &follower->workers) {
		const struct link *again = find_again(*worker, links);

		if (again)
			worker_rename(*worker, again);
		else if (!was_skipped(follower, &(*worker)->latest, links))
			worker_stop(*worker);
	}
	for (size_t i = 0, count; i < links->count; i += count) {
		struct follow_worker *worker;

		count = links_of_device(links, i);
		if (vec_any(each, &follower->workers, (*each)->latest.dev == links->at[i].dev))
			continue;
		worker = worker_start(follower->setup, follower->id, follower->core,
				      &(link_list){ &links->at[i], count, count }, &err);
		if (worker)
			vec_push(&follower->workers, worker);
		else if (!follower->lacks_threads)
			follow_warn(follower->setup, &err);
		follower->lacks_threads |= !worker;
	}
}

/* A socket keeps ib_core loaded, and opening one loads it, so none is open between two lists. */
static void list_devices(struct follower *follower)
{
	const uint64_t core = sysfs_core_instance();
	error_list problems = { 0 };
	link_list links = { 0 };

	for (size_t i = 0; core != follower->core && i < follower->workers.count; i++)
		worker_stop(follower->workers.at[i]);
	follower->core = core;
	join_stopped(follower);
	if (core && !links_select(&follower->host, follower->setup->links, &links, &problems))
		set_devices(follower, &links);
	nl_close(&follower->host.nl);
	procs_forget(&follower->host.procs);
	vec_free(&problems);
	vec_free(&links);
}

/* A device is reported again only after a list at which its worker was idle. */
static void report_slow(struct follower *follower)
{
	struct stat_error err;

	vec_for_each(each, &follower->workers) {
		struct follow_worker *worker = *each;
		const int64_t busy_ns = worker->busy_ns;

		worker->is_slow &= busy_ns != 0;
		if (worker->is_slow || !busy_ns || monotonic_ns() - busy_ns < SLOW_NS)
			continue;
		worker->is_slow = true;
		error_set(&err, ETIMEDOUT,
			  "%s is slow: it has kept the follower waiting for %d s, and its new QPs "
			  "are not counted meanwhile",
			  worker->latest.name, (int)(SLOW_NS / NS_PER_S));
		error_hint(&err, "other devices are followed as usual; look for firmware errors in "
				 "the kernel's log");
		follow_warn(follower->setup, &err);
	}
}

static int check_rights(struct host *host, const link_list *links, struct stat_error *err)
{
	if (geteuid()) {
		error_set(err, EPERM, "only root can follow QPs");
		return error_hint(err, "where root runs \"qp follow all\", everyone can read its "
				       "counters, and plain \"run\" tells a command's own");
	}
	if (links->count && !binding_is_permitted(host, links->at))
		return link_error(host, links->at, -EPERM, "bind QPs on", err);
	return follow_state_folder_make(NULL, err);
}

/* Two that follow the same QPs would split each process's counts, and double the counters. */
static int check_alone(const struct follower *follower, const struct link *link,
		       struct stat_error *err)
{
	const int64_t deadline_ns = (int64_t)follower->id + PREDECESSOR_PATIENCE_NS;

	while (link_is_taken(follower->setup, link)) {
		if (monotonic_ns() >= deadline_ns) {
			error_set(err, EEXIST,
				  "another \"qp follow\" counts every process on " LINK_FMT
				  " already",
				  LINK_ARG(link));
			return error_hint(err, "\"rdma statistic qp show by pid\" has its counts");
		}
		stop_poll(NULL, 0, monotonic_ns() + FOLLOW_POLL_NS, false);
	}
	return 0;
}

/*
 * A link that was named must work, and so must at least one of those that could. A command's QPs
 * have counters in auto mode too, so for it that is only a warning. A slow device would hold up
 * driver_error(), so that is asked only where the answer decides.
 */
static void check_links(struct follower *follower, const link_list *links, error_list *problems)
{
	const bool is_standing = !follower->setup->is_temporary;
	struct host *host = &follower->host;
	link_list unhindered = { 0 };
	error_list passing = { 0 };
	struct stat_error err;
	bool has_usable;

	vec_for_each(link, links) {
		int ret = link->named ? driver_error(host, link, &err) : 0;

		if (!ret)
			ret = auto_mode_error(host, link, &err);
		if (!ret && is_standing)
			ret = check_alone(follower, link, &err);
		if (!ret)
			vec_push(&unhindered, *link);
		else if (link->named && (is_standing || ret != -EBUSY))
			vec_push(problems, err);
		else if (!driver_error(host, link, &(struct stat_error){ 0 }))
			vec_push(&passing, err);
	}
	has_usable = passing.count && vec_any(link, &unhindered, !driver_error(host, link, &err));
	vec_for_each(each, &passing) {
		if (!has_usable && is_standing)
			vec_push(problems, *each);
		else if (!problems->count)
			follow_warn(follower->setup, each);
	}
	vec_free(&unhindered);
	vec_free(&passing);
}

/* "run bind" must not start its command before the first look, or the QPs would pass for old. */
static void await_workers(struct follower *follower)
{
	bool has_usable = false;
	struct stat_error err;

	vec_for_each(worker, &follower->workers) {
		while (!(*worker)->has_begun && !(*worker)->is_slow && !stop_requested()) {
			stop_poll(NULL, 0, monotonic_ns() + 2 * NS_PER_MS, false);
			report_slow(follower);
		}
		has_usable |= (*worker)->is_following || !(*worker)->has_begun ||
			      link_is_followed((*worker)->links.at);
	}
	if (has_usable)
		return;
	error_set(&err, ENODEV, "no link can bind QPs to counters%s",
		  follower->setup->is_temporary ? "" : "; waiting for one to appear");
	follow_warn(follower->setup, &err);
}

bool follower_start(struct follower *follower, const struct follow_setup *setup,
		    error_list *problems)
{
	link_list links = { 0 };
	struct stat_error err;

	*follower =
		(struct follower){ setup, (uint64_t)monotonic_ns(), .core = sysfs_core_instance() };
	if (follower->core || setup->links->include.count)
		links_select(&follower->host, follower->setup->links, &links, problems);
	/* A namespace that cannot be entered now may be later, unless the admin asked for it. */
	if (!setup->links->include.count && !setup->links->netns.count && links.count)
		problems->count = 0;
	if (check_rights(&follower->host, &links, &err))
		vec_push(problems, err);
	if (!problems->count)
		check_links(follower, &links, problems);
	host_close(&follower->host);
	vec_free(&links);
	if (problems->count)
		return false;
	list_devices(follower);
	await_workers(follower);
	return true;
}

void follower_run(struct follower *follower, int stop_fd, error_list *problems)
{
	struct pollfd stop = { stop_fd, POLLIN };
	struct stat_error err;

	for (;;) {
		stop_poll(&stop, 1, monotonic_ns() + LIST_INTERVAL_NS, stop_fd < 0);
		if (stop_fd < 0 ? stop_requested() : stop.revents != 0)
			break;
		list_devices(follower);
		report_slow(follower);
	}
	vec_for_each(worker, &follower->workers)
		worker_stop(*worker);
	vec_for_each(worker, &follower->workers) {
		const int ret = worker_join(*worker, &err);

		if (ret == -EBUSY)
			follow_warn(follower->setup, &err);
		else if (ret)
			vec_push(problems, err);
	}
	vec_free(&follower->workers);
	host_close(&follower->host);
}
