/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Single files of /proc. One that is gone or hidden reads as empty. */
#ifndef PROC_FILES_H
#define PROC_FILES_H

#include "model/objects.h"

struct proc_stat {
	char name[OWNER_NAME_SIZE];
	uint32_t parent;
	uint64_t start; /* 0 if the thread is gone or hidden */
	bool exiting;
};

/* Each makes one read, and ends the text with a 0. Returns its length. */
size_t file_read(const char *path, char *text, size_t size);
size_t proc_read(uint32_t tid, const char *file, char *text, size_t size);

/* The whole of /proc/TID/cgroup, which the caller frees. */
char *proc_cgroups(uint32_t tid);
/* The first number of a line of /proc/TID/status, such as "Uid". False if it is unknown. */
bool proc_status_number(uint32_t tid, const char *key, uint32_t *number);
struct proc_stat proc_stat_read(uint32_t tid);

#endif
