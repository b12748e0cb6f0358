// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/link_names.h"

#include <glob.h>
#include <limits.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <unistd.h>

#include "kernel/device_info.h"
#include "kernel/netdevs.h"
#include "kernel/ports.h"

#define DEVICES "/sys/class/infiniband/"
#define NETDEVS "/sys/class/net/"
/* A bridge may have many ports, but this keeps a walk of them finite. */
#define STACK_MAX 1024

struct path {
	char text[PATH_MAX];
};

static struct path netdev_path(const char *netdev, const char *file, const char *more)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), NETDEVS "%s/%s%s", netdev, file, more);
	return path;
}

/* Adds the netdevs that one is built on: a bond's members, or a VLAN's parent. */
static void add_lower(const char *netdev, const char *folder, glob_list *names)
{
	glob_t found = { 0 };

	glob(netdev_path(netdev, folder, "lower_*").text, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		vec_push(names,
			 xstrndup(strrchr(found.gl_pathv[i], '/') + strlen("/lower_"), IFNAMSIZ));
	globfree(&found);
}

/* The netdev's PCI address without its function, which the ports of one NIC share. */
static struct path card_of(const char *netdev)
{
	struct path card = { "" };
	char *dot;

	if (readlink(netdev_path(netdev, "device", "").text, card.text, sizeof(card.text) - 1) >
		    0 &&
	    (dot = strrchr(card.text, '.')))
		*dot = '\0';
	return card;
}

/* Asking for a port's netdev is a firmware query, so sysfs first rules out what it can. */
static bool link_has_netdev(struct host *host, const struct link *link, const char *netdev)
{
	const bool has_devices = !access(netdev_path(netdev, "device/infiniband", "").text, F_OK);
	struct port_state state;

	if (has_devices && access(netdev_path(netdev, "device/infiniband/", link->name).text, F_OK))
		return false;
	/* A port does not report its IPoIB netdevs. */
	if (netdev_number(netdev, "type") == ARPHRD_INFINIBAND)
		return has_devices && netdev_number(netdev, "dev_port") + 1 == link->port;
	return !port_state_ask(host, link, &state) && strcmp(state.netdev, netdev) == 0;
}

struct search {
	struct host *host;
	const link_list *links;
	uint32_t port; /* 0 for any */
	link_patterns *found;
};

static bool find_own(const struct search *search, const char *netdev)
{
	const size_t before = search->found->count;

	vec_for_each(link, search->links)
		if ((!search->port || search->port == link->port) &&
		    link_has_netdev(search->host, link, netdev))
			vec_push(search->found,
				 (struct link_pattern){ xstrndup(link->name, sizeof(link->name)),
							link->port });
	return search->found->count > before;
}

static bool find_netdev(const struct search *search, const char *netdev)
{
	glob_list stack = { 0 }, peers = { 0 };
	bool found = false;

	vec_push(&stack, xstrndup(netdev, IFNAMSIZ));
	for (size_t i = 0; i < stack.count && i < STACK_MAX; i++) {
		if (find_own(search, stack.at[i]))
			found = true;
		else
			add_lower(stack.at[i], "", &stack);
	}
	/* Two ports of a NIC that are bonded have one link, which reports only one of them. */
	if (!found && !access(netdev_path(netdev, "master/bonding", "").text, F_OK))
		add_lower(netdev, "master/", &peers);
	for (size_t i = 0; !found && i < peers.count; i++)
		found = strcmp(card_of(netdev).text, card_of(peers.at[i]).text) == 0 &&
			find_own(search, peers.at[i]);
	globs_free(&stack);
	globs_free(&peers);
	return found;
}

/* Appends the netdev's links and returns true, or else marks the pattern if it names a netdev. */
static bool resolve_netdev(struct host *host, struct link_pattern *pattern, link_patterns *found)
{
	error_list problems = { 0 };
	link_list links = { 0 };
	char netdev[IFNAMSIZ];
	bool resolved;

	if (!if_indextoname(if_nametoindex(pattern->device), netdev))
		return false;
	pattern->is_netdev = !links_select(host, &(struct link_selector){ 0 }, &links, &problems);
	vec_for_each(link, &links)
		pattern->is_netdev &= strcmp(link->name, pattern->device) != 0;
	resolved = pattern->is_netdev &&
		   find_netdev(&(struct search){ host, &links, pattern->port, found }, netdev);
	vec_free(&links);
	vec_free(&problems);
	return resolved;
}

/* "mlx5" and "mlx5_" mean "mlx5_*". A missing mlx5_1 must not pass for mlx5_10, as in NCCL. */
static void resolve_prefix(struct link_pattern *pattern)
{
	const char *name = pattern->device;
	glob_t found = { 0 };
	struct path path;

	snprintf(path.text, sizeof(path.text), DEVICES "%.*s%s*", DEVICE_NAME_SIZE, name,
		 name[strlen(name) - 1] == '_' ? "" : "_");
	if (!glob(path.text, 0, NULL, &found)) {
		free(pattern->device);
		pattern->device = xstrndup(path.text + strlen(DEVICES), sizeof(path.text));
	}
	globfree(&found);
}

static bool needs_resolving(const char *name)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), DEVICES "%s", name);
	return glob_is_literal(name) && access(path.text, F_OK);
}

/* Appends what a name means among the links of several namespaces, unless it is a device's own. */
static bool resolve_among(struct host *host, const link_list *links,
			  const struct link_pattern *pattern, link_patterns *found)
{
	const char *name = pattern->device;
	const size_t before = found->count;
	char prefix[DEVICE_NAME_SIZE + sizeof("_*")];
	bool is_prefix = false;

	snprintf(prefix, sizeof(prefix), "%.*s%s*", DEVICE_NAME_SIZE, name,
		 name[strlen(name) - 1] == '_' ? "" : "_");
	vec_for_each(link, links) {
		if (strcmp(link->name, name) == 0)
			return false;
		is_prefix |= glob_match(prefix, link->name);
	}
	if (is_prefix) {
		vec_push(found,
			 (struct link_pattern){ xstrndup(prefix, sizeof(prefix)), pattern->port });
		return true;
	}
	vec_for_each(link, links) {
		struct port_state state;

		if ((!pattern->port || pattern->port == link->port) && !link_is_management(link) &&
		    !port_state_ask(host, link, &state) && strcmp(state.netdev, name) == 0)
			vec_push(found,
				 (struct link_pattern){ xstrndup(link->name, sizeof(link->name)),
							link->port });
	}
	return found->count > before;
}

static void resolve_in_namespaces(struct host *host, const glob_list *netns,
				  link_patterns *patterns)
{
	link_patterns resolved = { 0 };
	error_list problems = { 0 };
	link_list links = { 0 };

	if (patterns->count)
		links_select(host, &(struct link_selector){ .netns = *netns }, &links, &problems);
	vec_for_each(pattern, patterns) {
		if (glob_is_literal(pattern->device) &&
		    resolve_among(host, &links, pattern, &resolved))
			free(pattern->device);
		else
			vec_push(&resolved, *pattern);
	}
	nl_leave(&host->nl);
	vec_free(&links);
	vec_free(&problems);
	vec_free(patterns);
	*patterns = resolved;
}

static void resolve(struct host *host, link_patterns *patterns)
{
	link_patterns resolved = { 0 };

	vec_for_each(pattern, patterns) {
		const bool is_other = needs_resolving(pattern->device);

		if (is_other && resolve_netdev(host, pattern, &resolved)) {
			free(pattern->device);
			continue;
		}
		if (is_other && !pattern->is_netdev)
			resolve_prefix(pattern);
		vec_push(&resolved, *pattern);
	}
	vec_free(patterns);
	*patterns = resolved;
}

void link_names_resolve(struct host *host, struct link_selector *selector)
{
	if (selector->netns.count) {
		resolve_in_namespaces(host, &selector->netns, &selector->include);
		resolve_in_namespaces(host, &selector->netns, &selector->exclude);
		return;
	}
	resolve(host, &selector->include);
	resolve(host, &selector->exclude);
}
