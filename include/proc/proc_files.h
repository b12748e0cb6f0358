/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Single files of /proc. One that is gone or hidden reads as empty. */
#ifndef PROC_FILES_H
#define PROC_FILES_H

#include "base/util.h"

/* Each makes one read, and ends the text with a 0. Returns its length. */
size_t file_read(const char *path, char *text, size_t size);
size_t proc_read(uint32_t tid, const char *file, char *text, size_t size);

/* The whole of /proc/TID/cgroup, which the caller frees. */
char *proc_cgroups(uint32_t tid);
/* The real user. Returns false if that is unknown. */
bool proc_uid(uint32_t tid, uint32_t *uid);

#endif
