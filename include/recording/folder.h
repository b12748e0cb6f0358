/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of a folder of recordings. A recorder names its own by a serial number and a time. */
#ifndef FOLDER_H
#define FOLDER_H

#include <limits.h>

#include "recording/format.h"

#define FILE_NAME_SIZE (NAME_MAX + 1)

struct stored_file {
	struct start start;
	uint64_t serial; /* 0 unless a recorder named it */
	char name[FILE_NAME_SIZE];
	uint64_t size; /* for the caller to fill in */
};

typedef VEC(struct stored_file) file_list;

/* "00000042-20261224T030000Z.rdmastat" */
void file_name_of(uint64_t serial, int64_t wall_ns, char name[FILE_NAME_SIZE]);
/*
 * Replaces the list with the recorder's files, in the order of recording, and opens none. If there
 * are none and `or_others`, it lists any other recordings by their first times. Returns -errno.
 */
int folder_list(int folder, bool or_others, file_list *files);

#endif
