// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/owners.h"

#include <bsd/string.h>

/* Beyond this, a counter forgets the ended processes that add nothing to what its owners share. */
#define OWNERS_MAX 256

static char *copy_of(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

/* The lineage is read last, so that the process's start vouches for all before it. */
bool owner_describe(const struct followed *device, uint32_t tid, struct kept_thread *owner)
{
	*owner = (struct kept_thread){ thread_of(&device->host->procs,
						 &(struct creator){ .tid = tid }) };
	owner->thread.cgroups = copy_of(owner->thread.cgroups);
	if (lineage_read(&owner->thread.owner, &owner->ancestors))
		return true;
	kept_thread_free(owner);
	return false;
}

bool owner_refresh(const struct followed *device, struct thread *thread)
{
	struct owner owner;

	if (!thread_refresh(&device->host->procs, thread))
		return false;
	owner = owner_of(&device->host->procs, &(struct creator){ .tid = thread->owner.pid });
	if (owner_compare(&owner, &thread->owner) == 0)
		thread->owner = owner;
	if (thread->tid == thread->owner.pid)
		strlcpy(thread->name, thread->owner.name, sizeof(thread->name));
	return true;
}

bool owner_is_selected(const struct followed *device, const struct kept_thread *owner)
{
	const struct follow_setup *setup = device->setup;
	const struct thread *thread = &owner->thread;
	follow_states states;
	bool makes_anchors;

	if (setup->tree ? !process_tree_has(setup->tree, &thread->owner, &owner->ancestors)
			: !qp_filter_passes(setup->filter, 0, 0, thread))
		return false;
	states = follow_states_read(device_link(device)->dev, true);
	makes_anchors = thread->tid &&
			vec_any(state, &states,
				state->pid_ns == device->state.pid_ns && state->tid == thread->tid);
	follow_states_free(&states);
	return !makes_anchors;
}

bool entry_has_process(const struct kept_entry *entry, const struct owner *process)
{
	return vec_any(owner, &entry->owners, owner_compare(&owner->thread.owner, process) == 0);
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
		    owner_refresh(device, &owner->thread))
			continue;
		kept_thread_free(owner);
		memmove(owner, owner + 1, (--entry->owners.count - i) * sizeof(*owner));
		return;
	}
}

static void set_names(struct thread *thread, const struct thread *from)
{
	free(thread->cgroups);
	thread->cgroups = copy_of(from->cgroups);
	thread->owner = from->owner;
	thread->names = from->names;
}

static bool has_moved(const struct thread *was, const struct thread *now)
{
	struct workload from = thread_workload(was), to = thread_workload(now);

	return from.cgroup[0] && to.cgroup[0] && strcmp(from.cgroup, to.cgroup) != 0;
}

void entry_add_owner(struct followed *device, struct kept_entry *entry,
		     const struct kept_thread *owner)
{
	struct kept_thread *same = NULL;

	vec_for_each(each, &entry->owners) {
		if (owner_compare(&each->thread.owner, &owner->thread.owner) != 0)
			continue;
		entry->owner_moved |= has_moved(&each->thread, &owner->thread);
		set_names(&each->thread, &owner->thread);
		same = each->thread.tid == owner->thread.tid ? each : same;
	}
	if (!same) {
		if (entry->owners.count >= OWNERS_MAX)
			forget_an_owner(device, entry);
		vec_push(&entry->owners, (struct kept_thread){ .thread.tid = owner->thread.tid });
		same = vec_last(&entry->owners);
		set_names(&same->thread, &owner->thread);
		vec_copy(&same->ancestors, &owner->ancestors);
	}
	memcpy(same->thread.name, owner->thread.name, sizeof(same->thread.name));
	device->is_dirty = true;
}
