/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lets one command at a time change a device. The kernel does not: two binds of one QP can both
 * succeed, and then leak a counter.
 */
#ifndef CHANGE_LOCK_H
#define CHANGE_LOCK_H

#include "model/objects.h"

#define LOCK_FILES 2

struct change_lock {
	int fd[LOCK_FILES]; /* -1 where the file cannot be had */
};

/* Only root can open the files. For anyone else the lock is empty, and is always taken. */
struct change_lock change_lock_open(void);
/* Takes the links' devices without waiting. Returns a link of one that another holds, or NULL. */
const struct link *change_lock_try(const struct change_lock *lock, const link_list *links);
/* Opens it, and waits this long for the link's device. The caller closes it even on failure. */
bool change_lock_take(struct change_lock *lock, struct link link, int64_t wait_ns, bool heed_stop);
void change_lock_close(struct change_lock *lock);

#endif
