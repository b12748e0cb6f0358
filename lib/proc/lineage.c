// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/lineage.h"

#include <time.h>
#include <unistd.h>

#include "proc/proc_files.h"

#define DEPTH_MAX 256
/* If an ancestor ends while the line is read, its children have another parent by the next try. */
#define READ_TRIES 3

bool lineage_read(const struct owner *process, id_list *ancestors)
{
	const size_t first = ancestors->count;
	bool is_whole = false;

	for (int tries = 0; !is_whole && tries < READ_TRIES; tries++) {
		struct proc_stat stat = proc_stat_read(process->pid);

		ancestors->count = first;
		if (!stat.start || stat.start != process->start)
			return false;
		while (stat.parent && ancestors->count - first < DEPTH_MAX) {
			vec_push(ancestors, stat.parent);
			stat = proc_stat_read(stat.parent);
		}
		is_whole = stat.start;
	}
	return true;
}

struct process_tree process_tree_from_now(void)
{
	const uint64_t ticks = (uint64_t)sysconf(_SC_CLK_TCK);
	struct timespec now = { 0 };

	clock_gettime(CLOCK_BOOTTIME, &now);
	return (struct process_tree){ (uint32_t)getpid(),
				      (uint64_t)now.tv_sec * ticks +
					      (uint64_t)now.tv_nsec * ticks / NS_PER_S };
}

bool process_tree_has(const struct process_tree *tree, const struct owner *process,
		      const id_list *ancestors)
{
	return process->kind == OWNER_PROCESS && process->start >= tree->since &&
	       vec_any(pid, ancestors, *pid == tree->root);
}
