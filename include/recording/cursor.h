/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks the samples of a file, a pipe or a folder in their order, and notes what is lost. */
#ifndef CURSOR_H
#define CURSOR_H

#include "recording/decoder.h"
#include "recording/folder.h"
#include "recording/scanner.h"

enum ahead {
	AHEAD_SAMPLE,
	AHEAD_WAIT, /* a pipe or a recorder may give more */
	AHEAD_END,
};

struct cursor {
	/* Set these, and leave the rest 0. */
	const char *path; /* "-" is replaced by words for messages */
	error_list *problems;
	int64_t from_ns, to_ns; /* files and blocks that this range does not need are not read */
	bool follow;

	struct decoder decoder; /* the present sample */
	bool lost_before;	/* samples are missing between the one before it and it */
	/* Of what has been seen, when the recording begins, and the first time after the range. */
	int64_t first_ns, after_ns;
	struct scanner scanner;

	/* private */
	int folder, fd;
	file_list files;
	size_t next_file;
	uint64_t serial;     /* of the open file */
	char name[PATH_MAX]; /* of the open file, for messages */
	bool is_drained;     /* it has been read to its end since a later file appeared */
	/* The file before the open one in the folder's list, if it was read. */
	uint64_t serial_before, size_before;
	bool must_be_whole; /* the open file, as its blocks say */
	bool has_preview, is_over;
	int64_t next_wall_ns;
	struct stat_error loss; /* waits for the next sample, which says where it ends */
	struct stat_error dropped;
	struct origin last_origin;
	int64_t last_time_ns, last_wall_ns;
	bool jumped, told_of_other_host, told_of_overlap;
};

/* Adds a problem if it fails. The cursor is then at its end. */
void cursor_open(struct cursor *cursor);
/* Starts again, for the present range. False for a pipe. */
bool cursor_rewind(struct cursor *cursor);
/* Completes the present sample, and gives the time since 1970 of the next. */
enum ahead cursor_peek(struct cursor *cursor, int64_t *wall_ns);
/* Moves to the sample that was peeked at. False if that one cannot be used. */
bool cursor_advance(struct cursor *cursor);
void cursor_close(struct cursor *cursor);

#endif
