// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/selection.h"

#include <unistd.h>

#include "base/clock.h"

/* A dying namespace gives its devices back one by one, and each takes mlx5 about a second. */
#define MOVE_MAX_NS (10 * NS_PER_S)

void selection_drop(struct selection *selection, struct selected_device *device)
{
	if (device->reader)
		workers_drop(selection->workers, &device->reader->job);
	device->reader = NULL;
	vec_free(&device->links);
}

void selection_add_last_reading(struct selection *selection, const struct selected_device *device)
{
	struct reading reading;

	if (device->reader && device_reader_last_errors(device->reader, device->links.at, &reading))
		vec_push(&selection->last_readings, reading);
}

static int device_compare(const void *a, const void *b)
{
	return COMPARE(((const struct selected_device *)a)->links.at[0].dev,
		       ((const struct selected_device *)b)->links.at[0].dev);
}

static bool same_ports(const link_list *a, const link_list *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (a->at[i].port != b->at[i].port)
			return false;
	return a->count == b->count;
}

/* Gives the links that are selected under the device's present name. False if it is gone. */
static bool select_again(struct selection *selection, uint32_t index, link_list *links)
{
	const struct netns_label *netns = nl_route(&selection->host.nl, index);
	struct device device;

	links->count = 0;
	if ((selection->selector->netns.count && !netns->id) ||
	    device_ask(&selection->host, index, &device))
		return false;
	links_add_selected_in(selection->selector, &device, netns, links);
	return true;
}

/* A listing is no snapshot: it can have a name twice, if devices swap names or replace another. */
static selected_devices devices_of(struct selection *selection, const link_list *links)
{
	selected_devices devices = { 0 };

	for (size_t first = 0, count; first < links->count; first += count) {
		const link_list own = { &links->at[first], count = links_of_device(links, first) };
		struct selected_device device = { 0 };
		bool has_twin = false;

		for (size_t i = first + count; i < links->count && !has_twin; i++)
			has_twin = strcmp(links->at[i].name, own.at[0].name) == 0;
		if (has_twin)
			select_again(selection, own.at[0].dev, &device.links);
		else
			vec_copy(&device.links, &own);
		if (device.links.count)
			vec_push(&devices, device);
		else
			vec_free(&device.links);
	}
	return devices;
}

/* Marks a device that cannot be asked as moved away or lost. False if it is gone. */
static bool mark_moved(struct selection *selection, const struct selected_device *old,
		       struct selected_device *device)
{
	const struct link *link = old->links.at;
	const struct mapped_netns *netns = netns_map_find(&selection->host.netns_map, link->dev);
	const enum device_place place = device_reader_place(old->reader, link);

	if (!netns && place == DEVICE_GONE)
		return false;
	if (selection->selector->netns.count ? netns && !netns->is_selected
					     : place == DEVICE_ELSEWHERE)
		device->renamed_away = device->moved_away = true;
	else
		device->lost_ns = old->lost_ns ? old->lost_ns : monotonic_ns();
	return true;
}

/* A device that the new list lacks was removed, renamed, moved, or skipped while another went. */
static void look_for_missing(struct selection *selection, struct selected_device *old,
			     selected_devices *devices)
{
	struct selected_device device = { .renamed_away = old->renamed_away,
					  .moved_away = old->moved_away };

	if (!old->renamed_away) {
		if (select_again(selection, old->links.at[0].dev, &device.links))
			device.renamed_away = !device.links.count;
		else if (!selection->may_move || !mark_moved(selection, old, &device))
			return;
	}
	if (!device.links.count) {
		vec_free(&device.links);
		vec_copy(&device.links, &old->links);
	}
	vec_insert(devices, device_compare, device);
}

static void update_devices(struct selection *selection, const link_list *links)
{
	selected_devices devices = devices_of(selection, links);

	vec_for_each(old, &selection->devices) {
		struct selected_device *same;

		if (!vec_find(&devices, old, device_compare))
			look_for_missing(selection, old, &devices);
		same = vec_find(&devices, old, device_compare);
		if (!same)
			selection_add_last_reading(selection, old);
		if (same && !same->renamed_away && same_ports(&same->links, &old->links)) {
			same->reader = old->reader;
			same->unread = !same->lost_ns && (old->unread || old->lost_ns);
			old->reader = NULL;
		}
		selection_drop(selection, old);
	}
	vec_for_each(device, &devices) {
		if (device->reader || device->renamed_away)
			continue;
		device->reader = device_reader_new(selection->options, device->links.at,
						   device->links.count);
		device->unread = true;
	}
	vec_free(&selection->devices);
	selection->devices = devices;
}

static size_t count_lost(const struct selection *selection)
{
	size_t count = 0;

	vec_for_each(device, &selection->devices)
		count += device->lost_ns != 0;
	return count;
}

static void update_losses(struct selection *selection)
{
	vec_for_each(device, &selection->devices)
		if (selection->may_move && device->reader &&
		    !workers_have(selection->workers, &device->reader->job) &&
		    device_reader_take_loss(device->reader) && !device->lost_ns)
			device->lost_ns = monotonic_ns();
}

static void ask_mode(struct selection *selection)
{
	const bool may_move = devices_are_exclusive(&selection->host.nl);

	selection->origin.is_partial = may_move && !selection->selector->netns.count &&
				       !selection->host.netns_map.namespaces.count &&
				       caller_is_host();
	selection->may_move = may_move;
}

/* A device that a pattern lacks may only be on its way, which is no proof that it is missing. */
static void update_unfound(struct selection *selection)
{
	const size_t lost = count_lost(selection);
	const bool is_complete =
		!selection->unmatched.count && link_selector_names_each(selection->selector);

	if (is_complete || selection->host.netns_map.unfound <= lost)
		selection->unfound_ns = 0;
	else if (!selection->unfound_ns)
		selection->unfound_ns = monotonic_ns();
	if (lost || selection->unfound_ns)
		vec_keep(problem, &selection->unmatched, problem->cause != ENODEV);
}

void selection_update(struct selection *selection)
{
	uint64_t core = sysfs_core_instance();
	link_list links = { 0 };

	/* DHCP or cloud-init may name the host after a service has started. */
	gethostname(selection->origin.host, sizeof(selection->origin.host) - 1);
	update_losses(selection);
	selection->host.netns_map.lists_all = count_lost(selection);
	selection->list_error.cause = 0;
	selection->unmatched.count = 0;
	/* Opening the socket would load ib_core again, in the middle of whatever unloaded it. */
	if (!core && selection->was_listed) {
		nl_absent_error(&selection->list_error);
	} else if (links_select(&selection->host, selection->selector, &links,
				&selection->unmatched)) {
		selection->list_error = selection->unmatched.at[--selection->unmatched.count];
	}
	core = core || selection->was_listed ? core : sysfs_core_instance();
	if (core != selection->origin.core) {
		vec_for_each(device, &selection->devices)
			selection_drop(selection, device);
		selection->devices.count = 0;
		selection->origin.core = core;
	}
	if (!selection->list_error.cause) {
		ask_mode(selection);
		update_devices(selection, &links);
	}
	update_unfound(selection);
	nl_leave(&selection->host.nl);
	selection->was_listed = true;
	vec_free(&links);
}

enum netns_state selection_netns_state(const struct selected_device *device)
{
	if (!device->lost_ns)
		return NETNS_KNOWN;
	return monotonic_ns() - device->lost_ns < MOVE_MAX_NS ? NETNS_SOUGHT : NETNS_UNKNOWN;
}

bool selection_seeks(struct selection *selection)
{
	update_losses(selection);
	return vec_any(device, &selection->devices,
		       selection_netns_state(device) == NETNS_SOUGHT) ||
	       (selection->unfound_ns && monotonic_ns() - selection->unfound_ns < UNFOUND_WAIT_NS);
}

void selection_problems(const struct selection *selection, bool insist, error_list *problems)
{
	struct stat_error err;

	vec_for_each(problem, &selection->unmatched)
		vec_push(problems, *problem);
	if (selection->unfound_ns &&
	    (insist || monotonic_ns() - selection->unfound_ns >= MOVE_MAX_NS)) {
		netns_map_unfound_error(&selection->host.netns_map, &err);
		vec_push(problems, err);
	}
}
