// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct short_path short_path(const char *format, ...)
{
	struct short_path path;
	va_list args;

	va_start(args, format);
	if (vsnprintf(path.text, sizeof(path.text), format, args) >= (int)sizeof(path.text))
		path.text[0] = '\0';
	va_end(args);
	return path;
}

int open_in(int folder, const char *path, int flags)
{
	int fd;

	if (folder < 0 && folder != AT_FDCWD)
		return folder;
	fd = openat(folder, path, flags | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int read_in(int folder, const char *path, char *text, size_t size)
{
	const int fd = open_in(folder, path, O_RDONLY);
	int length = fd;

	if (fd >= 0) {
		length = (int)read(fd, text, size - 1);
		length = length < 0 ? -errno : length;
		close(fd);
	}
	text[length < 0 ? 0 : length] = '\0';
	return length;
}
