/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns ticks into the bytes of a recording: checked records, in compressed blocks. It does no I/O.
 */
#ifndef WRITER_H
#define WRITER_H

#include "model/reading.h"
#include "recording/format.h"
#include "recording/items.h"

struct writer;

/* See encoder_new() for `exact`. */
struct writer *writer_new(bool exact);
void writer_free(struct writer *writer);
/* Call it before a file's first tick. */
void writer_set_file(struct writer *writer, struct file_facts file);

/*
 * Appends all that a reader needs to get this tick, whose `recorded_interval_ns` is the interval,
 * or 0 for a second. Fails, and appends nothing, if the tick exceeds the format's limits.
 */
int writer_add(struct writer *writer, const struct tick *tick, byte_list *out,
	       struct stat_error *err);
/* Appends what finishes a file. Further ticks belong in a new one. */
void writer_end(struct writer *writer, byte_list *out);
/* Takes back the last writer_add(), whose bytes could not be stored. */
void writer_undo(struct writer *writer);

#endif
