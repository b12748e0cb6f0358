/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Links: the ports of RDMA devices, and choosing among them. */
#ifndef LINKS_H
#define LINKS_H

#include "base/globs.h"
#include "kernel/host.h"

struct link_pattern {
	char *device;	/* a name or a glob */
	uint32_t port;	/* 0 for every port */
	bool is_netdev; /* the name is that of a netdev which has no link */
};

typedef VEC(struct link_pattern) link_patterns;

/* With nothing to include, it includes every link. */
struct link_selector {
	link_patterns include, exclude;
	glob_list netns; /* the words of "netns"; without any, the caller's own namespace */
	/* Without those words: whether to add pods' own devices, each with a netns label. */
	enum {
		PODS_NEVER,
		PODS_WITH_BROKER,
		PODS_ALWAYS
	} pods;
};

/* Appends "DEV[/PORT],...". As in NCCL_IB_HCA, ":" may stand for "/", and "=" may lead. */
int link_patterns_parse(const char *text, link_patterns *patterns, struct stat_error *err);
/* Whether it spells out every device that it can select. */
bool link_selector_names_each(const struct link_selector *selector);
void link_selector_free(struct link_selector *selector);

/*
 * Fills in the selected links. A pattern that selects nothing adds to `problems`, as does a
 * failure to list the devices; only that failure gives an error. From then on, the host's requests
 * about these links go to their network namespaces.
 */
int links_select(struct host *host, const struct link_selector *selector, link_list *links,
		 error_list *problems);
/* Whether links_select() would now add the devices that pods have to themselves. */
bool selector_adds_pods(struct host *host, const struct link_selector *selector);

/* Appends the links that the patterns select of a device in this namespace. */
void links_add_selected_in(const struct link_selector *selector, const struct device *device,
			   const struct netns_label *netns, link_list *links);
/* Makes another host's requests reach this link's device, in place of any others. */
void link_route(struct host *host, const struct link *link);

/* Each is one request, and gives its errno: -EINVAL if there is no such device. */
int link_ask(struct host *host, int command, uint32_t dev, uint32_t port, struct span *reply);
int device_ask(struct host *host, uint32_t index, struct device *device);
bool link_is_gone(struct host *host, const struct link *link);
/*
 * Explains a failed request as "cannot ACTION DEV/PORT: CAUSE" and returns its negative errno,
 * which is -ENODEV if the device has been removed.
 */
int link_error(struct host *host, const struct link *link, int ret, const char *action,
	       struct stat_error *err);

#endif
