/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes that a kept counter is published with. */
#ifndef FOLLOW_OWNERS_H
#define FOLLOW_OWNERS_H

#include "follow/followed.h"

/* Also brings the names of the process's other threads up to date. */
void entry_add_owner(struct followed *device, struct kept_entry *entry,
		     const struct kept_thread *owner);
bool entry_has_process(const struct kept_entry *entry, const struct owner *process);

#endif
