// SPDX-License-Identifier: GPL-2.0-or-later
/* The errno of a verb seldom says why a link cannot count flows, so this finds out. */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "kernel/sysfs.h"
#include "tap.h"

#define UVERBS_CLASS "/sys/class/infiniband_verbs/"

static int blame(struct obstacle *obstacle, const char *cause, const char *what, const char *hint)
{
	obstacle->cause = cause;
	error_set(&obstacle->err, EOPNOTSUPP, "%s", what);
	return error_hint(&obstacle->err, "%s", hint);
}

int obstacle_check_link_layer(const struct link *link, struct obstacle *obstacle)
{
	struct host host = { 0 };
	const int device = sysfs_open(&host, link);
	char layer[32];
	const int ret = sysfs_port_text(device, link->port, "link_layer", layer, sizeof(layer));

	host_close(&host);
	if (device >= 0)
		close(device);
	/* Where sysfs is hidden, the verbs will tell. */
	if (ret || strcmp(layer, "Ethernet") == 0)
		return 0;
	obstacle->cause = "link-layer";
	return error_set(&obstacle->err, EOPNOTSUPP,
			 "its link layer is %s, and flows match Ethernet frames", layer);
}

/* The device's file below /dev, or "" if the kernel has none for it. */
static struct phrase find_node(const struct link *link)
{
	struct phrase node = { "" };
	glob_t found = { 0 };

	glob(UVERBS_CLASS "uverbs*/ibdev", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !node.text[0]; i++) {
		const char *name = found.gl_pathv[i] + strlen(UVERBS_CLASS);
		char device[DEVICE_NAME_SIZE + 1];

		sysfs_device_text(AT_FDCWD, found.gl_pathv[i], device, sizeof(device));
		if (strcmp(device, link->name) == 0)
			phrase_add(&node, "/dev/infiniband/%.*s", (int)strcspn(name, "/"), name);
	}
	globfree(&found);
	return node;
}

static int check_node(const struct link *link, struct obstacle *obstacle)
{
	const struct phrase node = find_node(link);
	int fd;

	if (!node.text[0])
		return blame(obstacle, "uverbs", "it has no uverbs device",
			     "load the module: modprobe ib_uverbs");
	/* access() would miss a device cgroup's refusal. */
	fd = open(node.text, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		close(fd);
		return 0;
	}
	obstacle->cause = "uverbs";
	error_system(&obstacle->err, errno, "no access to the uverbs device %s", node.text);
	return error_hint(&obstacle->err, "run it as root; a container must be given that device");
}

int obstacle_of_absence(const struct link *link, struct obstacle *obstacle)
{
	if (check_node(link, obstacle))
		return -obstacle->err.cause;
	return blame(obstacle, "provider", "libibverbs has no provider for it",
		     "install ibverbs-providers (Fedora: libibverbs)");
}

int obstacle_of_verb(const struct link *link, enum verb verb, int cause, struct obstacle *obstacle)
{
	static const char *const actions[] = {
		[VERB_OPEN] = "open the device",
		[VERB_COUNTERS] = "create a counters object",
		[VERB_QUEUE] = "create a raw packet QP",
		[VERB_PROBE] = "create a flow",
	};

	if (verb == VERB_OPEN && check_node(link, obstacle))
		return -obstacle->err.cause;
	if (verb == VERB_COUNTERS &&
	    (cause == EOPNOTSUPP || cause == EPROTONOSUPPORT || cause == ENOSYS))
		return blame(obstacle, "provider", "its provider has no flow counters",
			     "they need a ConnectX NIC with the mlx5 driver");
	if (verb >= VERB_QUEUE && cause == EPERM)
		return blame(obstacle, "cap-net-raw", "this needs CAP_NET_RAW",
			     "run it as root, outside any user namespace");
	if (verb == VERB_PROBE && cause == EOPNOTSUPP)
		return blame(obstacle, "dont-trap",
			     "the device refuses the don't-trap flag, and a flow without it would "
			     "take the traffic away from its owner",
			     "");
	/* mlx5 gives EINVAL for a command that the firmware does not know. */
	if (verb == VERB_PROBE && cause == EINVAL)
		return blame(obstacle, "firmware",
			     "the firmware refuses a flow that counts, so it is probably too old",
			     "update the NIC's firmware");
	obstacle->cause = "error";
	error_system(&obstacle->err, cause, "cannot %s", actions[verb]);
	if (verb == VERB_QUEUE && cause == ENOMEM)
		error_hint(&obstacle->err, "its queues need locked memory; see \"ulimit -l\"");
	return -cause;
}

void obstacle_check_removal(struct host *host, const struct link *link, struct obstacle *obstacle)
{
	if (!link_is_gone(host, link))
		return;
	obstacle->cause = "removed";
	error_set(&obstacle->err, ENODEV, "the device was removed");
}
