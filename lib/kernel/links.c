// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/links.h"

#include <ctype.h>

#include "base/numbers.h"
#include "kernel/decode.h"
#include "proc/broker.h"
#include "proc/namespaces.h"

/* A dump skips a device when an earlier one goes meanwhile, so a miss is looked for again. */
#define LISTING_TRIES 3

/* A colon starts a port only if a number follows, since globs such as [[:digit:]] have colons. */
static size_t name_length(const char *text)
{
	const char *colon = strchr(text, '/') ? NULL : strrchr(text, ':');

	return colon && isdigit((unsigned char)colon[1]) ? (size_t)(colon - text)
							 : strcspn(text, "/");
}

static int pattern_parse(const char *text, struct link_pattern *pattern, struct stat_error *err)
{
	const size_t length = name_length(text);
	const char *port = text + length + 1;
	uint64_t number = 0;

	if (!length)
		return error_set(err, EINVAL, "\"%.80s\" names no device", text);
	if (text[length] && strcmp(port, "*") != 0 &&
	    number_parse(port, strlen(port), 1, UINT16_MAX, &number, err))
		return error_prefix(err, "the port in \"%.80s\"", text);
	*pattern = (struct link_pattern){ xstrndup(text, length), (uint32_t)number };
	return 0;
}

int link_patterns_parse(const char *text, link_patterns *patterns, struct stat_error *err)
{
	glob_list parts = { 0 };
	int ret = globs_parse(text + (text[0] == '='), &parts, err);

	for (size_t i = 0; !ret && i < parts.count; i++) {
		struct link_pattern pattern = { 0 };

		ret = pattern_parse(parts.at[i], &pattern, err);
		if (!ret)
			vec_push(patterns, pattern);
	}
	words_free(&parts);
	return ret;
}

static void patterns_free(link_patterns *patterns)
{
	vec_for_each(pattern, patterns)
		free(pattern->device);
	vec_free(patterns);
}

bool link_selector_names_each(const struct link_selector *selector)
{
	return selector->include.count &&
	       !vec_any(pattern, &selector->include, !glob_is_literal(pattern->device));
}

void link_selector_free(struct link_selector *selector)
{
	patterns_free(&selector->include);
	patterns_free(&selector->exclude);
	words_free(&selector->netns);
}

int link_ask(struct host *host, int command, uint32_t dev, uint32_t port, struct span *reply)
{
	struct nl_request request;

	return span_ask(&host->nl, request_for(&request, command, dev, port), reply);
}

int device_ask(struct host *host, uint32_t index, struct device *device)
{
	struct span reply;
	const int ret = link_ask(host, RDMA_NLDEV_CMD_GET, index, 0, &reply);

	return ret ? ret : decode_device(reply, device);
}

static bool pattern_matches(const struct link_pattern *pattern, const char *device, uint32_t port)
{
	return (!pattern->port || pattern->port == port) && glob_match(pattern->device, device);
}

/* The first device that the pattern's name matches, preferring one that has its port. */
static const struct device *pattern_device(const struct link_pattern *pattern,
					   const device_list *devices)
{
	const struct device *found = NULL;

	vec_for_each(device, devices) {
		if (!glob_match(pattern->device, device->name))
			continue;
		if (device->ports && pattern->port <= device->ports)
			return device;
		found = device;
	}
	return found;
}

static int devices_list(struct host *host, const link_patterns *include, device_list *devices)
{
	for (int tries = 0; tries < LISTING_TRIES; tries++) {
		int ret;

		devices->count = 0;
		ret = devices_dump(&host->nl, devices);
		if (ret)
			return ret;
		if (!vec_any(pattern, include, !pattern_device(pattern, devices)))
			break;
	}
	vec_unique(devices, id_compare); /* the index comes first in a device */
	return 0;
}

static int pattern_check(const struct link_pattern *pattern, const device_list *devices,
			 const char *where, struct stat_error *err)
{
	const struct device *found = pattern_device(pattern, devices);
	struct phrase names = { "" };

	if (found && !found->ports)
		return error_set(err, ENODEV, "%s is a switch, which has no links", found->name);
	if (found && pattern->port > found->ports) {
		error_set(err, ENODEV, "%s has no port %u", found->name, pattern->port);
		return found->ports == 1 ? error_hint(err, "its only port is 1")
					 : error_hint(err, "its ports are 1 to %u", found->ports);
	}
	if (found)
		return 0;
	if (pattern->is_netdev)
		error_set(err, ENODEV, "the netdev \"%s\" has no RDMA link", pattern->device);
	else
		error_set(err, ENODEV, "no RDMA device %s \"%s\"",
			  glob_is_literal(pattern->device) ? "is named" : "matches",
			  pattern->device);
	vec_for_each(device, devices)
		phrase_add(&names, "%s", device->name);
	return devices->count ? error_hint(err, "%s has %s", where, names.text)
			      : error_hint(err, "%s has none; is the NIC's driver loaded?", where);
}

static void select_port(const struct link_selector *selector, const struct device *device,
			uint32_t port, const struct netns_label *netns, link_list *links)
{
	struct link link = {
		.dev = device->index, .port = port, .ports = device->ports, .netns = *netns
	};
	bool included = !selector->include.count;

	if (vec_any(pattern, &selector->exclude, pattern_matches(pattern, device->name, port)))
		return;
	vec_for_each(pattern, &selector->include) {
		if (pattern_matches(pattern, device->name, port)) {
			included = true;
			link.named |= glob_is_literal(pattern->device);
		}
	}
	if (included) {
		memcpy(link.name, device->name, sizeof(link.name));
		vec_push(links, link);
	}
}

void links_add_selected_in(const struct link_selector *selector, const struct device *device,
			   const struct netns_label *netns, link_list *links)
{
	for (uint32_t port = 1; port <= device->ports; port++)
		select_port(selector, device, port, netns, links);
}

void link_route(struct host *host, const struct link *link)
{
	nl_clear_routes(&host->nl);
	nl_add_route(&host->nl, link->dev, &link->netns);
}

bool selector_adds_pods(struct host *host, const struct link_selector *selector)
{
	return selector->pods && !selector->netns.count && devices_are_exclusive(&host->nl) &&
	       caller_is_host() && (selector->pods == PODS_ALWAYS || broker_answers());
}

static void list_with_pods(struct host *host, device_list *devices, error_list *problems)
{
	static char every_netns[] = NETNS_ALL;
	const uint64_t own = netns_of_process(0);
	char *words[] = { every_netns };

	netns_map_update(&host->netns_map, &host->nl, &(glob_list){ words, 1, 1 }, devices,
			 problems);
	vec_keep(route, &host->nl.routes, route->netns.id != own);
}

int links_select(struct host *host, const struct link_selector *selector, link_list *links,
		 error_list *problems)
{
	const char *where = selector->netns.count ? "what \"netns\" selects" : "this host";
	device_list devices = { 0 };
	struct stat_error err;
	bool with_pods;
	int ret;

	nl_clear_routes(&host->nl);
	ret = nl_open(&host->nl, &err);
	with_pods = !ret && selector_adds_pods(host, selector);
	if (!with_pods && !selector->netns.count)
		netns_map_free(&host->netns_map);
	if (with_pods)
		list_with_pods(host, &devices, problems);
	else if (!ret && selector->netns.count)
		netns_map_update(&host->netns_map, &host->nl, &selector->netns, &devices, problems);
	else if (!ret && (ret = devices_list(host, &selector->include, &devices)) != 0)
		error_system(&err, -ret, "cannot list the RDMA devices");
	if (ret) {
		vec_push(problems, err);
		vec_free(&devices);
		return ret;
	}
	vec_for_each(pattern, &selector->include)
		if (pattern_check(pattern, &devices, where, &err))
			vec_push(problems, err);
	vec_for_each(device, &devices)
		links_add_selected_in(selector, device, nl_route(&host->nl, device->index), links);
	vec_free(&devices);
	return 0;
}

bool link_is_gone(struct host *host, const struct link *link)
{
	struct device device;

	return device_ask(host, link->dev, &device) == -EINVAL;
}

int link_error(struct host *host, const struct link *link, int ret, const char *action,
	       struct stat_error *err)
{
	if (link_is_gone(host, link))
		return error_set(err, ENODEV, "cannot %s " LINK_FMT ": the device was removed%s",
				 action, LINK_ARG(link),
				 link->netns.id ? " from its network namespace" : "");
	if (ret == -EPERM) {
		error_set(err, EPERM, "cannot %s " LINK_FMT ": this needs CAP_NET_ADMIN", action,
			  LINK_ARG(link));
		return error_hint(err, "run it as root, outside any user namespace");
	}
	error_system(err, -ret, "cannot %s " LINK_FMT, action, LINK_ARG(link));
	/* Callers take ENODEV to mean removed, which this device is not. */
	if (ret == -ENODEV)
		err->cause = EIO;
	return -err->cause;
}
