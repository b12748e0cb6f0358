/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The short paths and small files of /sys, /proc and /run. */
#ifndef FILES_H
#define FILES_H

#include <fcntl.h>

#include "base/util.h"

struct short_path {
	char text[512];
};

/* One that does not fit is empty, and so names no file. */
struct short_path short_path(const char *format, ...) PRINTF_LIKE(1, 2);
/* It lives until the end of the statement. */
#define PATH(...) (short_path(__VA_ARGS__).text)

/* These give a negative errno on failure, and pass one on that is given as the folder. */
int open_in(int folder, const char *path, int flags);
/* Makes one read, and ends the text with a 0. Returns its length. */
int read_in(int folder, const char *path, char *text, size_t size);

#endif
