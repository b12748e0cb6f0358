// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/owners.h"

/* Beyond this, a counter forgets the ended processes that add nothing to what its owners share. */
#define OWNERS_MAX 256

bool entry_has_process(const struct kept_entry *entry, const struct owner *process)
{
	vec_for_each(owner, &entry->owners)
		if (owner_compare(&owner->thread.owner, process) == 0)
			return true;
	return false;
}

/* The first and the last owner stay, so a counter that was shared always shows as shared. */
static void forget_an_owner(struct followed *device, struct kept_entry *entry)
{
	for (size_t i = 1; i + 1 < entry->owners.count; i++) {
		struct kept_thread *owner = &entry->owners.at[i];
		const struct workload own = thread_workload(&owner->thread);
		const struct workload next = thread_workload(&owner[1].thread);

		if (memcmp(&own, &next, sizeof(own)) != 0 ||
		    owner_compare(&owner[1].thread.owner, &entry->owners.at[0].thread.owner) == 0 ||
		    device->ops->refresh(device->context, &owner->thread))
			continue;
		kept_thread_free(owner);
		memmove(owner, owner + 1, (--entry->owners.count - i) * sizeof(*owner));
		return;
	}
}

static void set_names(struct thread *thread, const struct thread *from)
{
	free(thread->cgroups);
	thread->cgroups = from->cgroups ? xstrndup(from->cgroups, strlen(from->cgroups)) : NULL;
	thread->owner = from->owner;
	thread->names = from->names;
}

void entry_add_owner(struct followed *device, struct kept_entry *entry,
		     const struct kept_thread *owner)
{
	struct kept_thread *same = NULL;

	vec_for_each(each, &entry->owners) {
		if (owner_compare(&each->thread.owner, &owner->thread.owner) != 0)
			continue;
		set_names(&each->thread, &owner->thread);
		same = each->thread.tid == owner->thread.tid ? each : same;
	}
	if (!same) {
		if (entry->owners.count >= OWNERS_MAX)
			forget_an_owner(device, entry);
		vec_push(&entry->owners, (struct kept_thread){ .thread.tid = owner->thread.tid });
		same = vec_last(&entry->owners);
		set_names(&same->thread, &owner->thread);
		if (owner->ancestors.count)
			vec_copy(&same->ancestors, &owner->ancestors);
	}
	memcpy(same->thread.name, owner->thread.name, sizeof(same->thread.name));
	device->is_dirty = true;
}
