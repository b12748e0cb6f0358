// SPDX-License-Identifier: GPL-2.0-or-later
#include "follower.h"

#include <unistd.h>

#include "base/stop.h"
#include "kernel/nldev.h"
#include "kernel/sysfs.h"
#include "source/live.h"

#define USUAL_LINGER_NS (30 * NS_PER_S)
#define USUAL_MAX_COUNTERS 32
#define LIST_INTERVAL_NS (250 * NS_PER_MS)
/* A follower that has just been killed or stopped needs a moment to go. */
#define PREDECESSOR_PATIENCE_NS (2 * NS_PER_S)

struct follow_limits follow_limits_of(const struct request *request)
{
	return (struct follow_limits){
		.linger_ns = request_has(request, KW_LINGER) ? request->linger_ns : USUAL_LINGER_NS,
		.max_counters = request->max_counters ? request->max_counters : USUAL_MAX_COUNTERS,
		.budget = request->budget ? request->budget : LIVE_BUDGET,
	};
}

static void warn(const struct follower *follower, const struct stat_error *err)
{
	follower->setup->warn(follower->setup->context, err);
}

/* Where the device's links begin in the list, if they are still the same ports; else NULL. */
static const struct link *find_again(const struct live_device *device, const link_list *links)
{
	const struct link *first = vec_find(links, device->selected.at, link_compare);
	const size_t at = first ? (size_t)(first - links->at) : 0;

	if (!first || (at && first[-1].dev == first->dev) ||
	    links_of_device(links, at) != device->selected.count)
		return NULL;
	for (size_t i = 0; i < device->selected.count; i++)
		if (first[i].port != device->selected.at[i].port)
			return NULL;
	return first;
}

static bool has_device(const struct follower *follower, uint32_t index)
{
	vec_for_each(device, &follower->devices)
		if ((*device)->selected.at->dev == index)
			return true;
	return false;
}

static void set_devices(struct follower *follower, const link_list *links)
{
	struct stat_error err;
	size_t left = 0;

	vec_for_each(each, &follower->devices) {
		struct live_device *device = *each;
		const struct link *again = find_again(device, links);

		if (!again) {
			if (live_device_close(device, &err))
				warn(follower, &err);
			continue;
		}
		vec_for_each(link, &device->links)
			memcpy(link->name, again->name, sizeof(link->name));
		if (device->followed)
			follow_rename(device->followed, again->name);
		follower->devices.at[left++] = device;
	}
	follower->devices.count = left;
	for (size_t i = 0, count; i < links->count; i += count) {
		count = links_of_device(links, i);
		if (!has_device(follower, links->at[i].dev))
			vec_push(&follower->devices,
				 live_device_open(follower->setup, &follower->host, follower->id,
						  &links->at[i], count));
	}
}

/* A list can skip a device while another goes, and to drop one would free its counters. */
static bool lacks_a_device(struct follower *follower, const link_list *links)
{
	vec_for_each(device, &follower->devices) {
		const struct link *first = (*device)->selected.at;
		link_list own = { 0 };
		struct device now;
		bool is_selected;

		if (vec_find(links, first, link_compare) ||
		    device_ask(&follower->host, first->dev, &now))
			continue;
		links_add_selected(follower->setup->links, &now, &own);
		is_selected = vec_find(&own, first, link_compare);
		vec_free(&own);
		if (is_selected)
			return true;
	}
	return false;
}

static void list_devices(struct follower *follower)
{
	error_list problems = { 0 };
	link_list links = { 0 };

	follower->list_ns = monotonic_ns() + LIST_INTERVAL_NS;
	if (!links_select(&follower->host, follower->setup->links, &links, &problems) &&
	    !lacks_a_device(follower, &links))
		set_devices(follower, &links);
	vec_free(&problems);
	vec_free(&links);
}

/* A socket keeps ib_core loaded, and opening one loads it, so none is open between two steps. */
static void step(struct follower *follower)
{
	const uint64_t core = sysfs_core_instance();

	if (core != follower->core)
		set_devices(follower, &(link_list){ 0 });
	follower->core = core;
	if (core && monotonic_ns() >= follower->list_ns)
		list_devices(follower);
	vec_for_each(device, &follower->devices)
		if ((*device)->followed && !follow_step((*device)->followed))
			follower->list_ns = 0;
}

static int check_rights(struct host *host, const link_list *links, struct stat_error *err)
{
	struct nl_request request;

	if (geteuid()) {
		error_set(err, EPERM, "only root can follow QPs");
		return error_hint(err, "where root runs \"qp follow all\", everyone can read its "
				       "counters, and plain \"run\" tells a command's own");
	}
	if (links->count &&
	    nl_ask(&host->nl,
		   request_unbind(&request, links->at->dev, links->at->port, 0, CNTN_NEW),
		   NULL) == -EPERM)
		return link_error(host, links->at, -EPERM, "bind QPs on", err);
	return 0;
}

/* Two that follow the same QPs would split each process's counts, and double the counters. */
static int check_alone(const struct follower *follower, const struct link *link,
		       struct stat_error *err)
{
	const int64_t deadline_ns = (int64_t)follower->id + PREDECESSOR_PATIENCE_NS;

	while (link_is_followed(link)) {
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
 * have counters in auto mode too, so for it that is only a warning.
 */
static void check_links(struct follower *follower, const link_list *links, error_list *problems)
{
	const bool is_standing = !follower->setup->family;
	error_list passing = { 0 };
	struct stat_error err;
	size_t usable = 0;

	vec_for_each(link, links) {
		int ret = link_obstacle(&follower->host, link, &err);

		if (!ret && is_standing)
			ret = check_alone(follower, link, &err);
		usable += !ret;
		if (ret && link->named && (is_standing || ret != -EBUSY))
			vec_push(problems, err);
		else if (ret && ret != -EOPNOTSUPP)
			vec_push(&passing, err);
	}
	vec_for_each(each, &passing) {
		if (!usable && is_standing)
			vec_push(problems, *each);
		else if (!problems->count)
			warn(follower, each);
	}
	if (!usable && !passing.count && !problems->count) {
		error_set(&err, ENODEV, "no link can bind QPs to counters%s",
			  is_standing ? "; waiting for one to appear" : "");
		warn(follower, &err);
	}
	vec_free(&passing);
}

bool follower_start(struct follower *follower, const struct follow_setup *setup, int stop_fd,
		    error_list *problems)
{
	link_list links = { 0 };
	struct stat_error err;

	*follower =
		(struct follower){ setup, (uint64_t)monotonic_ns(), .core = sysfs_core_instance() };
	if (follower->core || setup->links->include.count)
		links_select(&follower->host, setup->links, &links, problems);
	if (check_rights(&follower->host, &links, &err))
		vec_push(problems, err);
	if (!problems->count)
		check_links(follower, &links, problems);
	if (!problems->count && lending_open(&follower->lending, follower->id, stop_fd, &err))
		vec_push(problems, err);
	if (!problems->count)
		step(follower);
	host_close(&follower->host);
	vec_free(&links);
	return !problems->count;
}

void follower_run(struct follower *follower, error_list *problems)
{
	struct lending *lending = &follower->lending;
	const bool heeds_stop = lending->fds.at[0].fd < 0;
	int64_t due_ns = monotonic_ns() + FOLLOW_POLL_NS;
	struct stat_error err;

	while (!heeds_stop || !stop_requested()) {
		if (stop_poll(lending->fds.at, lending->fds.count, due_ns, heeds_stop) &&
		    !lending_serve(lending, &follower->devices))
			break;
		if (monotonic_ns() >= due_ns) {
			const int64_t began_ns = monotonic_ns();

			step(follower);
			due_ns = began_ns + FOLLOW_POLL_NS;
		}
		host_close(&follower->host);
	}
	lending_close(lending);
	vec_for_each(device, &follower->devices)
		if (live_device_close(*device, &err))
			vec_push(problems, err);
	vec_free(&follower->devices);
	host_close(&follower->host);
}
