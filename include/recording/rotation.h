/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A recorder's folder: its lock, the names of new files, and which old ones must go. */
#ifndef ROTATION_H
#define ROTATION_H

#include <sys/types.h>

#include "model/reading.h"
#include "recording/folder.h"

struct rotation {
	const char *path;
	int64_t keep_ns;
	uint64_t max_size;
	int folder, lock; /* -1 while it is closed */

	/* private */
	file_list files; /* the last is being written */
	uint64_t serial; /* of that file, even if it has been deleted */
	int64_t skew_ns; /* between the two clocks, when that file began */
};

/* Makes the folder if it is missing, and locks it. */
int rotation_open(struct rotation *rotation, struct stat_error *err);
void rotation_close(struct rotation *rotation);
/* Whether the path still leads to the folder and the lock that it holds. */
bool rotation_is_in_place(const struct rotation *rotation);
/* Whether the tick belongs in a new file. The present one has `size` bytes. */
bool rotation_is_due(const struct rotation *rotation, const struct tick *tick, uint64_t size);
/* Makes the file that begins with this tick, and returns its descriptor. */
int rotation_create(struct rotation *rotation, const struct tick *tick, mode_t mode,
		    struct stat_error *err);
/* The size of the file before the present one, or 0 if there is none. */
uint64_t rotation_size_before(const struct rotation *rotation);
/* Removes the present file, which holds no sample. */
void rotation_discard(struct rotation *rotation);
/* Deletes what is too old, and what keeps the present file from growing to `size`. */
int rotation_prune(struct rotation *rotation, const struct tick *tick, uint64_t size,
		   struct stat_error *err);

#endif
