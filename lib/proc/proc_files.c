// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/proc_files.h"

#include <bsd/string.h>
#include <limits.h>
#include <stdio.h>

#include "base/files.h"

/* Fields of /proc/TID/stat, counted as proc(5) does, and the kernel's PF_EXITING. */
#define STAT_PARENT 4
#define STAT_FLAGS 9
#define STAT_START 22
#define FLAG_EXITING 4

/* A line for each hierarchy of version 1, each with a path of the greatest length. */
#define CGROUPS_MAX ((size_t)20 * PATH_MAX)

size_t file_read(const char *path, char *text, size_t size)
{
	const int length = read_in(AT_FDCWD, path, text, size);

	return length < 0 ? 0 : (size_t)length;
}

size_t proc_read(uint32_t tid, const char *file, char *text, size_t size)
{
	return file_read(PATH("/proc/%u/%s", tid, file), text, size);
}

char *proc_cgroups(uint32_t tid)
{
	char *text = xreallocarray(NULL, CGROUPS_MAX, 1);

	return xreallocarray(text, proc_read(tid, "cgroup", text, CGROUPS_MAX) + 1, 1);
}

bool proc_status_number(uint32_t tid, const char *key, uint32_t *number)
{
	char status[512], start[16];
	const char *field;

	proc_read(tid, "status", status, sizeof(status));
	/* The kernel escapes newlines in the name, which comes first, so it cannot forge this. */
	snprintf(start, sizeof(start), "\n%s:", key);
	field = strstr(status, start);
	if (field)
		*number = (uint32_t)strtoul(field + strlen(start), NULL, 10);
	return field;
}

/* The file reads "TID (NAME) STATE ...", and the name may hold any byte, a bracket too. */
struct proc_stat proc_stat_read(uint32_t tid)
{
	struct proc_stat stat = { 0 };
	char text[1024], *name, *rest;

	proc_read(tid, "stat", text, sizeof(text));
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest)
		return stat;
	*rest++ = '\0';
	strlcpy(stat.name, name + 1, sizeof(stat.name));
	for (int field = 2; rest && field <= STAT_START; field++) {
		const char *value = strsep(&rest, " ");

		if (field == STAT_PARENT)
			stat.parent = (uint32_t)strtoul(value, NULL, 10);
		else if (field == STAT_FLAGS)
			stat.exiting = strtoul(value, NULL, 10) & FLAG_EXITING;
		else if (field == STAT_START)
			stat.start = strtoull(value, NULL, 10);
	}
	return stat;
}
