// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/lineage.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted as proc(5) does. */
#define STAT_PARENT 4
#define STAT_START 22
#define DEPTH_MAX 256
/* If an ancestor ends while the line is read, its children have another parent by the next try. */
#define READ_TRIES 3

struct birth {
	uint32_t parent;
	uint64_t start; /* 0 if the process is gone or hidden */
};

static struct birth birth_read(uint32_t pid)
{
	struct birth birth = { 0 };
	char path[32], text[1024] = "", *rest;
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/stat", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return birth;
	rest = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	close(fd);
	for (int field = 2; rest && field <= STAT_START; field++) {
		const char *value = strsep(&rest, " ");

		if (field == STAT_PARENT)
			birth.parent = (uint32_t)strtoul(value, NULL, 10);
		else if (field == STAT_START)
			birth.start = strtoull(value, NULL, 10);
	}
	return birth;
}

bool lineage_read(const struct owner *process, id_list *ancestors)
{
	const size_t first = ancestors->count;
	bool is_whole = false;

	for (int tries = 0; !is_whole && tries < READ_TRIES; tries++) {
		struct birth birth = birth_read(process->pid);

		ancestors->count = first;
		if (!birth.start || birth.start != process->start)
			return false;
		while (birth.parent && ancestors->count - first < DEPTH_MAX) {
			vec_push(ancestors, birth.parent);
			birth = birth_read(birth.parent);
		}
		is_whole = birth.start;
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
	vec_for_each(pid, ancestors)
		if (*pid == tree->root)
			return process->kind == OWNER_PROCESS && process->start >= tree->since;
	return false;
}
