// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/proc_files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* A line for each hierarchy of version 1, each with a path of the greatest length. */
#define CGROUPS_MAX ((size_t)20 * PATH_MAX)

size_t file_read(const char *path, char *text, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = 0;

	if (fd >= 0) {
		length = read(fd, text, size - 1);
		close(fd);
	}
	length = length > 0 ? length : 0;
	text[length] = '\0';
	return (size_t)length;
}

size_t proc_read(uint32_t tid, const char *file, char *text, size_t size)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%u/%s", tid, file);
	return file_read(path, text, size);
}

char *proc_cgroups(uint32_t tid)
{
	char *text = xreallocarray(NULL, CGROUPS_MAX, 1);

	return xreallocarray(text, proc_read(tid, "cgroup", text, CGROUPS_MAX) + 1, 1);
}

bool proc_uid(uint32_t tid, uint32_t *uid)
{
	const char *field;
	char status[512];

	proc_read(tid, "status", status, sizeof(status));
	/* The kernel escapes newlines in the name, which comes first, so it cannot forge this. */
	field = strstr(status, "\nUid:");
	if (field)
		*uid = (uint32_t)strtoul(field + strlen("\nUid:"), NULL, 10);
	return field;
}
