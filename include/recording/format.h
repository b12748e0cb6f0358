/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the writer and the reader of recordings agree on. rdmastat-recording(5) has the format.
 * Every later release must read what this one writes.
 */
#ifndef FORMAT_H
#define FORMAT_H

#include "base/util.h"

#define FORMAT_VERSION 1

/* The samples of a block, and of a folder's file, are from less than this after its first. */
#define BLOCK_SPAN_NS (1200 * NS_PER_S)
#define FILE_SPAN_NS (3600 * NS_PER_S)

/* Times are counted in a block's unit. A sample begins on a multiple of this many. */
#define UNITS_PER_STEP 100

/* Every reader knows the first so many parts. Only these have short moves, or count for them. */
#define SHORT_MOVE_PARTS 11

/* A reader takes anything beyond these limits for damage. */
#define RECORD_BYTES_MAX (16U << 20)
#define DECODED_BYTES_MAX (128U << 20) /* of one sample, in memory */
#define WINDOW_LOG_MAX 23
#define NESTING_MAX 16
#define LINKS_MAX 4096
#define PORTS_MAX 1024
#define PARTS_MAX 64
#define NAMES_MAX 65536 /* in one list */
#define NAME_BYTES_MAX 255
#define SCHEMAS_MAX 4096 /* different lists of names */
#define TIME_MAX_NS (INT64_C(1) << 62)
#define OFFSET_MAX_NS (INT64_C(1) << 55) /* an interval, or a part's distance from its sample */

/* The skippable zstd frame that leads each block, and that ends a finished file. */
#define MARKER_SIZE 36
#define MARKER_SIGNATURE "\x52\x2a\x4d\x18\x1c\0\0\0rdmastat"
#define SIGNATURE_SIZE (sizeof(MARKER_SIGNATURE) - 1)

struct marker {
	uint32_t version;
	int64_t wall_ns; /* of the block's first sample; 0 if no block follows */
	uint32_t back;	 /* how many bytes earlier the previous marker starts; 0 if unknown */
	uint32_t check;	 /* of the above. The checks of the block's records continue it. */
};

/* Sets the check too. */
void marker_put(struct marker *marker, uint8_t bytes[MARKER_SIZE]);
/* False unless the bytes are an intact marker. */
bool marker_get(const uint8_t bytes[MARKER_SIZE], struct marker *marker);
/* The check of a record, from the check before it. */
uint32_t check_next(uint32_t check, const uint8_t *body, size_t size);

/* What a file's blocks say of it, by which a reader can tell that something was cut off. */
struct file_facts {
	bool is_whole;	      /* it is written in one go, so it must end with a marker */
	uint64_t size_before; /* of the folder's file with the serial number before; 0 if unknown */
};

/* Where a file or a block begins. */
struct start {
	int64_t wall_ns;
	int64_t span_ns; /* its samples are from less than this later */
};

/*
 * Whether it may hold a sample of the range, or the last one before the range. `next` is what was
 * recorded after it, or NULL.
 */
bool start_is_wanted(const struct start *start, const struct start *next, int64_t from_ns,
		     int64_t to_ns);

#endif
