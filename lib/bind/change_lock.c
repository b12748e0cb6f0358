// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/change_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/stop.h"

#define RETRY_NS (10 * NS_PER_MS)

/* Whoever else could open the file could hold a lock on it for ever. */
static int open_if_private(const char *path, int flags)
{
	const int fd = open(path, flags | O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
	struct stat file;

	if (fd < 0 || (!fstat(fd, &file) && !file.st_uid && !(file.st_mode & 077)))
		return fd;
	close(fd);
	return -1;
}

/*
 * The file in /run is common to a mount namespace. The one in sysfs, which is never written, is
 * common to a network namespace however often sysfs is mounted. Sharing either one is enough.
 */
struct change_lock change_lock_open(void)
{
	return (struct change_lock){ { open_if_private("/run/rdmastat.lock",
						       geteuid() ? 0 : O_CREAT),
				       open_if_private("/sys/module/ib_core/uevent", 0) } };
}

/* A device is the byte at its index. All take them in one order, so none can wait in a circle. */
const struct link *change_lock_try(const struct change_lock *lock, const link_list *links)
{
	for (size_t i = 0; i < LOCK_FILES; i++) {
		vec_for_each(link, links) {
			struct flock byte = { .l_type = F_WRLCK, .l_start = link->dev, .l_len = 1 };

			if (lock->fd[i] >= 0 && fcntl(lock->fd[i], F_OFD_SETLK, &byte) &&
			    (errno == EAGAIN || errno == EACCES))
				return link;
		}
	}
	return NULL;
}

bool change_lock_take(struct change_lock *lock, struct link link, int64_t wait_ns, bool heed_stop)
{
	const int64_t deadline_ns = monotonic_ns() + wait_ns;

	*lock = change_lock_open();
	while (change_lock_try(lock, &(link_list){ &link, 1, 1 })) {
		if (monotonic_ns() >= deadline_ns || (heed_stop && stop_requested()))
			return false;
		stop_poll(NULL, 0, monotonic_ns() + RETRY_NS, heed_stop);
	}
	return true;
}

void change_lock_close(struct change_lock *lock)
{
	for (size_t i = 0; i < LOCK_FILES; i++) {
		if (lock->fd[i] >= 0)
			close(lock->fd[i]);
		lock->fd[i] = -1;
	}
}
