// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/netns_map.h"

#include <bsd/string.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "kernel/decode.h"
#include "proc/namespaces.h"
#include "proc/proc_files.h"
#include "proc/procs.h"

/* A device that moves causes a uevent. A namespace that gets a name or a pod does not. */
#define SCAN_MAX_AGE_NS (10 * NS_PER_S)
/* How many of a namespace's processes are asked for their pod. */
#define POD_PROCESSES_ASKED 4

static int add_device(void *context, const struct nlmsghdr *message)
{
	struct device device;
	const int ret = decode_device(span_of_message(message), &device);

	if (!ret)
		vec_push((device_list *)context, device);
	return ret;
}

int devices_dump(struct nl *nl, device_list *devices)
{
	struct nl_request request;

	return nl_dump(nl, request_begin(&request, RDMA_NLDEV_CMD_GET), add_device, devices);
}

bool devices_are_exclusive(struct nl *nl)
{
	struct nl_request request;
	struct span reply;
	uint64_t is_shared;

	return !span_ask(nl, request_begin(&request, RDMA_NLDEV_CMD_SYS_GET), &reply) &&
	       span_number(reply, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, &is_shared) && !is_shared;
}

static uint64_t host_id(void)
{
	const uint64_t id = netns_of_process(1);

	return id ? id : netns_of_process(0);
}

bool caller_is_host(void)
{
	return host_id() == netns_of_process(0);
}

void netns_partial_note(struct stat_error *note)
{
	error_set(note, EXDEV,
		  "RDMA devices are exclusive to their network namespaces here, so this may not "
		  "see everything");
	error_hint(note, "add \"netns all\", as root");
}

static bool has_word(const glob_list *words, const char *wanted)
{
	return vec_any(word, words, strcmp(*word, wanted) == 0);
}

bool netns_scope_note(struct nl *nl, const glob_list *words, struct stat_error *note)
{
	if (!words->count) {
		netns_partial_note(note);
		return devices_are_exclusive(nl) && caller_is_host();
	}
	error_set(note, EXDEV,
		  "RDMA devices are shared between network namespaces here, so each has all of the "
		  "host's");
	error_hint(note, "\"link\" selects devices, and \"pod\" a pod's QPs");
	return !has_word(words, NETNS_ALL) && !has_word(words, NETNS_HOST) &&
	       !devices_are_exclusive(nl);
}

/* A process can be a visitor, as a CNI plugin is, so processes that disagree name no pod. */
static void find_pod(struct procs *procs, const struct netns_holder *holders, size_t count,
		     struct netns_label *label)
{
	struct workload found = { 0 };

	for (size_t i = 0, asked = 0; i < count && asked < POD_PROCESSES_ASKED; i++) {
		struct workload workload;

		if (!holders[i].pid)
			continue;
		asked++;
		workload = pod_of_process(procs, holders[i].pid);
		if (!workload.pod_uid[0])
			continue;
		if (found.pod_uid[0] && strcmp(found.pod_uid, workload.pod_uid) != 0)
			return;
		found = workload;
	}
	strlcpy(label->pod, found.pod, sizeof(label->pod));
	strlcpy(label->pod_namespace, found.pod_namespace, sizeof(label->pod_namespace));
}

static bool can_be_label(const char *name)
{
	return name && strlen(name) < sizeof(((struct netns_label *)0)->name) &&
	       strcmp(name, NETNS_HOST) != 0 && strcmp(name, NETNS_ALL) != 0;
}

/* What one scan needs. */
struct scan {
	const glob_list *words;
	bool *is_matched; /* for each word */
	uint64_t host;
	struct procs procs;
};

/* From all its holders. A word may also be any other of its names, or its number. */
static struct mapped_netns describe(struct scan *scan, const struct netns_holder *holders,
				    size_t count)
{
	struct mapped_netns netns = { .label.id = holders->id };
	struct netns_label *label = &netns.label;
	const char *name = holders->id == scan->host ? NETNS_HOST : NULL;
	char number[24];

	snprintf(number, sizeof(number), "%" PRIu64, holders->id);
	for (size_t i = 0; i < count && !label->pid; i++) {
		if (!name && can_be_label(holders[i].name))
			name = holders[i].name;
		label->pid = holders[i].pid;
	}
	strlcpy(label->name, name ? name : number, sizeof(label->name));
	if (holders->id != scan->host)
		find_pod(&scan->procs, holders, count, label);
	for (size_t w = 0; w < scan->words->count; w++) {
		const char *word = scan->words->at[w];
		bool matches = netns_matches(word, label) || strcmp(word, number) == 0;

		for (size_t i = 0; !matches && i < count && holders[i].name; i++)
			matches =
				strcmp(word, NETNS_HOST) != 0 && glob_match(word, holders[i].name);
		scan->is_matched[w] |= matches;
		netns.is_selected |= matches;
	}
	return netns;
}

static void explain_unmatched(const struct netns_map *map, const char *word, struct stat_error *err)
{
	struct phrase names = { "" };

	vec_for_each(netns, &map->namespaces)
		phrase_add(&names, "%s", netns->label.name);
	error_set(err, ENOENT, "no network namespace %s \"%.80s\"",
		  glob_is_literal(word) ? "is named" : "matches", word);
	error_hint(err, "this host has %s", names.text);
}

/* Holders that cannot be seen matter only if a word could mean their namespace. */
static void find_namespaces(struct netns_map *map, const glob_list *words, error_list *problems)
{
	struct scan scan = { words, xcalloc(words->count, sizeof(bool)), host_id() };
	holder_list holders = { 0 };
	struct stat_error hidden, err;
	const bool any_hidden = netns_holders_list(&holders, &hidden);
	bool is_complete = !has_word(words, NETNS_ALL);

	for (size_t first = 0, end = 0; first < holders.count; first = end) {
		while (end < holders.count && holders.at[end].id == holders.at[first].id)
			end++;
		vec_push(&map->namespaces, describe(&scan, &holders.at[first], end - first));
	}
	for (size_t w = 0; w < words->count; w++) {
		is_complete &= scan.is_matched[w] && glob_is_literal(words->at[w]);
		if (scan.is_matched[w])
			continue;
		explain_unmatched(map, words->at[w], &err);
		vec_push(problems, err);
	}
	hidden.cause = EXDEV;
	if (any_hidden && !is_complete)
		vec_push(problems, hidden);
	netns_holders_free(&holders);
	procs_forget(&scan.procs);
	free(scan.is_matched);
}

/* Where devices are shared, every namespace sees all of them, and the host's has their counters. */
static void select_host_instead(struct netns_map *map)
{
	const bool any_selected = vec_any(netns, &map->namespaces, netns->is_selected);

	vec_for_each(netns, &map->namespaces)
		netns->is_selected = any_selected && strcmp(netns->label.name, NETNS_HOST) == 0;
}

/* Gives -EINVAL if the namespace has ended. */
static int list_devices(struct nl *nl, struct mapped_netns *netns)
{
	int ret;

	netns->devices.count = 0;
	nl_enter(nl, &netns->label);
	ret = devices_dump(nl, &netns->devices);
	nl_leave(nl);
	return ret;
}

/*
 * A device's folder shows only in its own namespace, but the link count of the folder above it
 * includes it in all. The count is too low where devices are on another bus, which does no harm.
 */
static size_t count_all_devices(void)
{
	static const char *const parents[] = { "/sys/devices/virtual/infiniband",
					       "/sys/bus/pci/devices/*/infiniband",
					       "/sys/bus/auxiliary/devices/*/infiniband" };
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(parents); i++) {
		glob_t found = { 0 };
		struct stat folder;

		glob(parents[i], GLOB_NOSORT, NULL, &found);
		for (size_t j = 0; j < found.gl_pathc; j++)
			if (!stat(found.gl_pathv[j], &folder) && folder.st_nlink > 2)
				count += folder.st_nlink - 2;
		globfree(&found);
	}
	return count;
}

/* Rises with each uevent in any namespace. 0 if it cannot be read. */
static uint64_t count_uevents(void)
{
	char text[32];

	file_read("/sys/kernel/uevent_seqnum", text, sizeof(text));
	return strtoull(text, NULL, 10);
}

static void forget_namespaces(struct netns_map *map)
{
	vec_for_each(netns, &map->namespaces)
		vec_free(&netns->devices);
	map->namespaces.count = 0;
}

/* Returns whether devices are exclusive. */
static bool scan_afresh(struct netns_map *map, struct nl *nl, const glob_list *words,
			error_list *problems)
{
	const bool is_exclusive = devices_are_exclusive(nl), lists_all = map->lists_all;

	forget_namespaces(map);
	map->listed_all = lists_all;
	map->unfound = 0;
	map->uevents = count_uevents();
	map->scanned_ns = monotonic_ns();
	find_namespaces(map, words, problems);
	if (!is_exclusive)
		select_host_instead(map);
	vec_for_each(netns, &map->namespaces) {
		const bool is_wanted = netns->is_selected || (lists_all && is_exclusive);
		const int ret = is_wanted ? list_devices(nl, netns) : 0;
		struct stat_error err;

		if (!ret || ret == -EINVAL || !netns->is_selected)
			continue;
		error_system(&err, -ret, "cannot list the RDMA devices of network namespace %s",
			     netns->label.name);
		err.cause = EXDEV;
		vec_push(problems, err);
	}
	return is_exclusive;
}

/* While nothing happens, /proc is not read again, nor a namespace that had no device. */
static bool still_holds(struct netns_map *map, struct nl *nl)
{
	if (!map->uevents || map->uevents != count_uevents() ||
	    monotonic_ns() - map->scanned_ns >= SCAN_MAX_AGE_NS ||
	    (map->lists_all && !map->listed_all))
		return false;
	vec_for_each(netns, &map->namespaces) {
		const size_t count = netns->devices.count;

		if (count && netns->is_selected &&
		    (list_devices(nl, netns) || netns->devices.count != count))
			return false;
	}
	return true;
}

struct placed_device {
	const struct device *device;
	const struct mapped_netns *netns;
};

static int placed_compare(const void *a, const void *b)
{
	const struct placed_device *left = a, *right = b;

	if (left->device->index != right->device->index)
		return COMPARE(left->device->index, right->device->index);
	return COMPARE(right->netns, left->netns);
}

/* A device that moved meanwhile can be in two lists. The later one is right. */
static void gather(const struct netns_map *map, struct nl *nl, device_list *devices)
{
	VEC(struct placed_device) all = { 0 };

	vec_for_each(netns, &map->namespaces)
		vec_for_each(device, &netns->devices)
			vec_push(&all, (struct placed_device){ device, netns });
	vec_sort(&all, placed_compare);
	vec_for_each(placed, &all) {
		if (!placed->netns->is_selected ||
		    (placed > all.at && placed[-1].device->index == placed->device->index))
			continue;
		vec_push(devices, *placed->device);
		nl_add_route(nl, placed->device->index, &placed->netns->label);
	}
	vec_free(&all);
}

void netns_map_update(struct netns_map *map, struct nl *nl, const glob_list *words,
		      device_list *devices, error_list *problems)
{
	const size_t problems_before = problems->count;
	const bool must_count =
		still_holds(map, nl) ? map->unfound > 0 : scan_afresh(map, nl, words, problems);

	gather(map, nl, devices);
	if (problems->count > problems_before) {
		map->uevents = 0;
	} else if (must_count && has_word(words, NETNS_ALL)) {
		const size_t count = count_all_devices();

		map->unfound = count > devices->count ? count - devices->count : 0;
	}
}

const struct mapped_netns *netns_map_find(const struct netns_map *map, uint32_t dev)
{
	const struct mapped_netns *found = NULL;

	vec_for_each(netns, &map->namespaces)
		vec_for_each(device, &netns->devices)
			found = device->index == dev ? netns : found;
	return found;
}

void netns_map_unfound_error(const struct netns_map *map, struct stat_error *err)
{
	error_set(err, EXDEV,
		  "cannot read %zu RDMA device%s: no network namespace with a name or a process "
		  "has %s",
		  map->unfound, plural(map->unfound), map->unfound == 1 ? "it" : "them");
	error_hint(err, "an open socket or a mount may be keeping a dead pod's namespace alive; in "
			"a container, this needs the host's PID namespace");
}

void netns_map_free(struct netns_map *map)
{
	forget_namespaces(map);
	vec_free(&map->namespaces);
	*map = (struct netns_map){ 0 };
}
