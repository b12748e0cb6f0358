/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stores ticks in a file, a pipe or a folder:
 *
 *	recorder = recorder_open(&(struct recorder_options){ .output = path }, &err);
 *	recorder_add(recorder, script_tick(script), &err);
 *	recorder_close(recorder, &err);
 */
#ifndef RECORDER_H
#define RECORDER_H

#include <sys/types.h>

#include "model/reading.h"

#define KEEP_NS (NS_PER_S * 14 * 86400)
#define MAX_SIZE (UINT64_C(1) << 30)
#define MAX_SIZE_MIN (UINT64_C(1) << 16)
/* A live sample is on the disk at most this long after it was taken. */
#define SYNC_NS (5 * NS_PER_S)

/* The names must outlive the recorder. */
struct recorder_options {
	const char *output;    /* a file that does not exist yet, or "-" for standard output */
	const char *directory; /* or else a folder, which is made if it is missing */
	int64_t keep_ns;       /* 0 for KEEP_NS */
	uint64_t max_size;     /* 0 for MAX_SIZE */
	bool is_piece; /* of another recording: its times stay exact, and it is whole or damaged */
	/* Only the owner may read the files, and `group` if they can be given to it. */
	bool is_private;
	gid_t group;
};

struct recorder;

/* NULL on failure. */
struct recorder *recorder_open(const struct recorder_options *options, struct stat_error *err);
/*
 * The tick stays the caller's. Its `recorded_interval_ns` is the interval, or 0 for a second. After
 * a failure the tick is lost, and all before it is intact.
 */
int recorder_add(struct recorder *recorder, const struct tick *tick, struct stat_error *err);
/* Whether the last recorder_add() found its file or folder deleted, and began anew. */
bool recorder_has_restarted(const struct recorder *recorder);
/* Whether a later tick may still be stored, after a failure. */
bool recorder_can_resume(const struct recorder *recorder);
/* Finishes the file and frees the recorder. A file that got no tick is removed. */
int recorder_close(struct recorder *recorder, struct stat_error *err);

#endif
