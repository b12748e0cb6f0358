// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/link_names.h"

#include <glob.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <unistd.h>

#include "base/files.h"
#include "kernel/device_info.h"
#include "kernel/netdevs.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"

#define NETDEVS "/sys/class/net/"
/* A bridge may have many ports, but this keeps a walk of them finite. */
#define STACK_MAX 1024

/* Adds the netdevs that one is built on: a bond's members, or a VLAN's parent. */
static void add_lower(const char *netdev, const char *folder, glob_list *names)
{
	glob_t found = { 0 };

	glob(PATH(NETDEVS "%s/%slower_*", netdev, folder), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		vec_push(names,
			 xstrndup(strrchr(found.gl_pathv[i], '/') + strlen("/lower_"), IFNAMSIZ));
	globfree(&found);
}

/* The netdev's PCI address without its function, which the ports of one NIC share. */
static struct short_path card_of(const char *netdev)
{
	struct short_path card = { "" };
	char *dot;

	if (readlink(PATH(NETDEVS "%s/device", netdev), card.text, sizeof(card.text) - 1) > 0 &&
	    (dot = strrchr(card.text, '.')))
		*dot = '\0';
	return card;
}

static bool reports_netdev(struct host *host, const struct link *link, const char *netdev)
{
	struct port_state state;

	return !port_state_ask(host, link, &state) && strcmp(state.netdev, netdev) == 0;
}

/* Asking for a port's netdev is a firmware query, so sysfs first rules out what it can. */
static bool link_has_netdev(struct host *host, const struct link *link, const char *netdev)
{
	const bool has_devices = !access(PATH(NETDEVS "%s/device/infiniband", netdev), F_OK);

	if (has_devices &&
	    access(PATH(NETDEVS "%s/device/infiniband/%s", netdev, link->name), F_OK))
		return false;
	/* A port does not report its IPoIB netdevs. */
	if (netdev_number(netdev, "type") == ARPHRD_INFINIBAND)
		return has_devices && netdev_number(netdev, "dev_port") + 1 == link->port;
	return reports_netdev(host, link, netdev);
}

struct search {
	struct host *host;
	const link_list *links;
	bool is_own;   /* they are those of the caller's network namespace, whose sysfs it has */
	uint32_t port; /* 0 for any */
	link_patterns *found;
};

static bool find_own(const struct search *search, const char *netdev)
{
	const size_t before = search->found->count;

	vec_for_each(link, search->links)
		if ((!search->port || search->port == link->port) &&
		    (search->is_own ? link_has_netdev(search->host, link, netdev)
				    : !link_is_management(link) &&
					      reports_netdev(search->host, link, netdev)))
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
	if (!found && !access(PATH(NETDEVS "%s/master/bonding", netdev), F_OK))
		add_lower(netdev, "master/", &peers);
	for (size_t i = 0; !found && i < peers.count; i++)
		found = strcmp(card_of(netdev).text, card_of(peers.at[i]).text) == 0 &&
			find_own(search, peers.at[i]);
	words_free(&stack);
	words_free(&peers);
	return found;
}

/* Appends what a name means, unless it is a device's own. It marks a pattern that is a netdev's. */
static bool find_name(const struct search *search, struct link_pattern *pattern)
{
	const char *name = pattern->device;
	/* "mlx5" and "mlx5_" mean "mlx5_*". Unlike in NCCL, mlx5_1 never means mlx5_10. */
	struct short_path prefix =
		short_path("%s%s*", name, name[strlen(name) - 1] == '_' ? "" : "_");
	char netdev[IFNAMSIZ];

	if (vec_any(link, search->links, strcmp(link->name, name) == 0))
		return false;
	pattern->is_netdev = search->is_own && if_indextoname(if_nametoindex(name), netdev);
	if (pattern->is_netdev)
		return find_netdev(search, netdev);
	if (!vec_any(link, search->links, glob_match(prefix.text, link->name)))
		return !search->is_own && find_own(search, name);
	vec_push(search->found, (struct link_pattern){ xstrndup(prefix.text, sizeof(prefix.text)),
						       pattern->port });
	return true;
}

static void resolve(struct host *host, const glob_list *netns, link_patterns *patterns)
{
	link_patterns resolved = { 0 };
	error_list problems = { 0 };
	link_list links = { 0 };

	vec_for_each(pattern, patterns) {
		const struct search search = { host, &links, !netns->count, pattern->port,
					       &resolved };
		const bool may_be_other =
			glob_is_literal(pattern->device) &&
			(netns->count || access(PATH(SYSFS_DEVICES "%s", pattern->device), F_OK));

		if (may_be_other && !links.count)
			links_select(host, &(struct link_selector){ .netns = *netns }, &links,
				     &problems);
		if (may_be_other && find_name(&search, pattern))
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

void link_names_resolve(struct host *host, struct link_selector *selector)
{
	resolve(host, &selector->netns, &selector->include);
	resolve(host, &selector->netns, &selector->exclude);
}
