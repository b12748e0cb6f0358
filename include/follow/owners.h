/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes whose QPs are followed, and with which a kept counter is published. */
#ifndef FOLLOW_OWNERS_H
#define FOLLOW_OWNERS_H

#include "follow/followed.h"

/* Fills in an owner that the caller frees. Returns false if the thread has gone. */
bool owner_describe(const struct followed *device, uint32_t tid, struct kept_thread *owner);
/* Brings a thread's names up to date. Returns false if its process has ended. */
bool owner_refresh(const struct followed *device, struct thread *thread);
bool owner_is_selected(const struct followed *device, const struct kept_thread *owner);

/* Also brings the names of the process's other threads up to date. */
void entry_add_owner(struct followed *device, struct kept_entry *entry,
		     const struct kept_thread *owner);
bool entry_has_process(const struct kept_entry *entry, const struct owner *process);

#endif
