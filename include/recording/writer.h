/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns ticks into the bytes of a recording: checked records, in compressed blocks. No I/O. */
#ifndef RECORDING_WRITER_H
#define RECORDING_WRITER_H

#include <zstd.h>

#include "recording/encoder.h"

struct recording_writer {
	struct encoder encoder; /* set what it asks for, and leave the rest 0 */

	/* private */
	ZSTD_CCtx *zstd;
	struct {
		bool in_frame;
		size_t since_marker; /* in bytes of the file */
	} now, before;
	size_t plain_bytes, plain_limit; /* of the block */
	uint32_t check;
	byte_list body, record;
};

void recording_writer_free(struct recording_writer *writer);

/*
 * Appends all that a reader needs to get this tick, whose `recorded_interval_ns` is the interval,
 * or 0 for a second. Fails, and appends nothing, if the tick exceeds the format's limits.
 */
int recording_writer_add(struct recording_writer *writer, const struct tick *tick, byte_list *out,
			 struct stat_error *err);
/* Appends what finishes a file. Further ticks belong in a new one. */
void recording_writer_end(struct recording_writer *writer, byte_list *out);
/* Takes back the last recording_writer_add(), whose bytes could not be stored. */
void recording_writer_undo(struct recording_writer *writer);

#endif
