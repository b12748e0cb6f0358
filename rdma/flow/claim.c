// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps two runs out of each other's steering tables. A claim on a priority is the name of an
 * abstract unix socket: it ends with its process, however that ends, and leaves no file. Such
 * names are seen within one network namespace only.
 */
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tap.h"

#define NAME_PREFIX "rdmastat/flow/"
#define FIND_HOLDERS "\"ss -xap | grep " NAME_PREFIX "\" lists the runs"

/* The device's index survives a rename, and is unique where node GUIDs are not: a VF's may be 0. */
static int claim_priority(struct flow_claim *claim, const struct link *link, unsigned int priority)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const int length = snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1,
				    NAME_PREFIX "%u/%u/%u", link->dev, link->port, priority);
	const size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length;
	const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	if (bind(fd, (const struct sockaddr *)&address, (socklen_t)size)) {
		const int cause = errno;

		close(fd);
		return -cause;
	}
	claim->priority[claim->count] = priority;
	claim->fd[claim->count++] = fd;
	return 0;
}

int flow_claim_take(struct flow_claim *claim, const struct link *link, int first,
		    unsigned int count, struct stat_error *err)
{
	for (unsigned int priority = first < 0 ? 0 : (unsigned int)first;
	     priority < FLOW_PRIORITIES && claim->count < count; priority++) {
		const int ret = claim_priority(claim, link, priority);

		if (ret && ret != -EADDRINUSE)
			return error_system(err, -ret, "cannot claim priority %u", priority);
		if (ret && first != FLOW_ANY_PRIORITY) {
			error_set(err, EBUSY, "another run holds priority %u", priority);
			return error_hint(
				err, "leave out \"priority\" to take what is free; " FIND_HOLDERS);
		}
	}
	if (claim->count == count)
		return 0;
	error_set(err, EBUSY,
		  "other runs leave %u of the %d priorities free, and this one needs %u",
		  claim->count, FLOW_PRIORITIES, count);
	return error_hint(err, FIND_HOLDERS);
}

void flow_claim_release(struct flow_claim *claim)
{
	while (claim->count)
		close(claim->fd[--claim->count]);
}
