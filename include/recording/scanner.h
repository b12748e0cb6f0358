/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the blocks of one file or pipe, and gives their records once each has passed its check. */
#ifndef SCANNER_H
#define SCANNER_H

#include <zstd.h>

#include "recording/format.h"
#include "recording/items.h"

enum scan {
	SCAN_RECORD,
	SCAN_STARVED, /* a pipe has no more bytes yet */
	SCAN_END,     /* a file may still grow, and can then be scanned further */
	SCAN_DAMAGE,  /* scanning goes on at the next block */
	SCAN_NEWER,   /* the block is of a later version; scanning goes on at the next */
	SCAN_ERROR,   /* `error` says why reading failed */
};

struct record {
	const uint8_t *body; /* good until the next call */
	size_t size;
	int64_t block_wall_ns; /* its marker's time if it is a block's first; otherwise 0 */
};

/* All zeros is a scanner that has no file. */
struct scanner {
	int fd;
	bool is_file;	   /* and no pipe */
	bool found_marker; /* so this is a recording */
	int error;
	int64_t block_offset; /* where the block begins that was last met */

	/* private */
	enum {
		AT_MARKER,
		IN_FRAME,
		AFTER_FRAME,
		SEARCHING
	} state;
	int64_t offset, stop; /* of the next byte to read, and of the first that is not wanted */
	byte_list packed, plain;
	size_t packed_used, plain_used;
	ZSTD_DCtx *zstd;
	bool has_output; /* zstd holds more than there was room for */
	struct marker marker;
	bool is_first;
};

/* The descriptor stays the caller's. */
void scanner_start(struct scanner *scanner, int fd);
/*
 * Narrows a file that has just been started to the blocks that a range needs, without decoding any.
 * Returns when the first block after the range begins, or 0. `first_ns` gets that of the very
 * first.
 */
int64_t scanner_narrow(struct scanner *scanner, int64_t from_ns, int64_t to_ns, int64_t *first_ns);
enum scan scanner_next(struct scanner *scanner, struct record *record);
/* After SCAN_END: whether the bytes ran out before the marker that ends a finished file. */
bool scanner_is_unfinished(const struct scanner *scanner);
/* Gives up the rest of the block. */
void scanner_skip_block(struct scanner *scanner);
void scanner_free(struct scanner *scanner);

#endif
