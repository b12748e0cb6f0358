// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/selection.h"

#include "kernel/sysfs.h"

void selection_drop(struct selection *selection, struct selected_device *device)
{
	if (device->reader)
		workers_drop(selection->workers, &device->reader->job);
	device->reader = NULL;
	vec_free(&device->links);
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
	struct device device;

	links->count = 0;
	if (device_ask(&selection->host, index, &device))
		return false;
	links_add_selected(selection->selector, &device, links);
	return true;
}

/* A listing is no snapshot: it can have a name twice, when devices swap names or replace another.
 */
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

/* A device that is not in the new list was removed, renamed, or skipped while another went. */
static void look_for_missing(struct selection *selection, struct selected_device *old,
			     selected_devices *devices)
{
	struct selected_device device = { 0 };

	if (!select_again(selection, old->links.at[0].dev, &device.links)) {
		vec_free(&device.links);
		return;
	}
	device.renamed_away = !device.links.count;
	if (device.renamed_away) {
		vec_free(&device.links);
		vec_copy(&device.links, &old->links);
	}
	vec_push(devices, device);
	vec_sort(devices, device_compare);
}

static void follow_devices(struct selection *selection, const link_list *links)
{
	selected_devices devices = devices_of(selection, links);

	vec_for_each(old, &selection->devices) {
		struct selected_device *same;

		if (!vec_find(&devices, old, device_compare))
			look_for_missing(selection, old, &devices);
		same = vec_find(&devices, old, device_compare);
		if (same && !same->renamed_away && same_ports(&same->links, &old->links)) {
			same->reader = old->reader;
			old->reader = NULL;
		}
		selection_drop(selection, old);
	}
	vec_for_each(device, &devices)
		if (!device->reader && !device->renamed_away)
			device->reader = device_reader_new(selection->options, device->links.at,
							   device->links.count);
	vec_free(&selection->devices);
	selection->devices = devices;
}

void selection_update(struct selection *selection)
{
	uint64_t core = sysfs_core_instance();
	link_list links = { 0 };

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
	if (!selection->list_error.cause)
		follow_devices(selection, &links);
	selection->was_listed = true;
	vec_free(&links);
}
