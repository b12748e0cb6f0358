// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/scanner.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK 65536
/* Searching an endless stream for a marker must end somewhere. */
#define SEARCH_MAX (4 * (int64_t)RECORD_BYTES_MAX)
#define CHECK_BYTES_MAX 5

struct block {
	struct start start;
	int64_t offset;
};

typedef VEC(struct block) block_list;

void scanner_start(struct scanner *scanner, int fd)
{
	struct stat status;

	*scanner = (struct scanner){ .fd = fd,
				     .is_file = !fstat(fd, &status) && S_ISREG(status.st_mode),
				     .stop = INT64_MAX,
				     .packed = scanner->packed,
				     .plain = scanner->plain,
				     .zstd = scanner->zstd ? scanner->zstd : ZSTD_createDCtx() };
	scanner->packed.count = scanner->plain.count = 0;
	bytes_reserve(&scanner->packed, CHUNK);
	bytes_reserve(&scanner->plain, CHUNK);
	if (scanner->zstd)
		ZSTD_DCtx_setParameter(scanner->zstd, ZSTD_d_windowLogMax, WINDOW_LOG_MAX);
}

void scanner_free(struct scanner *scanner)
{
	ZSTD_freeDCtx(scanner->zstd);
	vec_free(&scanner->packed);
	vec_free(&scanner->plain);
}

/* The offset of the last intact marker that starts before `end`, or -1. */
static int64_t search_back(struct scanner *scanner, int64_t end, struct marker *marker)
{
	uint8_t *bytes = bytes_reserve(&scanner->packed, CHUNK + MARKER_SIZE);

	for (int64_t size = MARKER_SIZE; end > 0; end -= size, size = CHUNK) {
		const int64_t begin = end > size ? end - size : 0;
		const ssize_t got =
			pread(scanner->fd, bytes, (size_t)(end - begin) + MARKER_SIZE - 1, begin);
		const uint8_t *at = bytes + (got >= MARKER_SIZE ? got - MARKER_SIZE + 1 : 0);

		while ((at = memrchr(bytes, MARKER_SIGNATURE[0], (size_t)(at - bytes))))
			if (marker_get(at, marker))
				return begin + (at - bytes);
	}
	return -1;
}

/* Each marker says where the one before it is, so this reads little else. The last comes first. */
static block_list list_blocks(struct scanner *scanner)
{
	block_list blocks = { 0 };
	struct marker marker;
	struct stat status;

	for (int64_t at = fstat(scanner->fd, &status)
				  ? -1
				  : search_back(scanner, status.st_size, &marker);
	     at >= 0;) {
		const int64_t before = at - marker.back;
		uint8_t bytes[MARKER_SIZE];

		if (marker.wall_ns)
			vec_push(&blocks, (struct block){ { marker.wall_ns, BLOCK_SPAN_NS }, at });
		if (before < at && pread(scanner->fd, bytes, MARKER_SIZE, before) == MARKER_SIZE &&
		    marker_get(bytes, &marker))
			at = before;
		else
			at = search_back(scanner, at, &marker);
	}
	return blocks;
}

int64_t scanner_narrow(struct scanner *scanner, int64_t from_ns, int64_t to_ns, int64_t *first_ns)
{
	block_list blocks = list_blocks(scanner);
	int64_t after_ns = 0;

	if (!blocks.count)
		return 0;
	*first_ns = vec_last(&blocks)->start.wall_ns;
	scanner->found_marker = true;
	scanner->stop = 0;
	vec_for_each(block, &blocks) {
		const struct block *next = block > blocks.at ? block - 1 : NULL;

		if (block->start.wall_ns > to_ns)
			after_ns = block->start.wall_ns;
		if (!start_is_wanted(&block->start, next ? &next->start : NULL, from_ns, to_ns))
			continue;
		scanner->offset = block->offset;
		if (!scanner->stop)
			scanner->stop = next ? next->offset + MARKER_SIZE : INT64_MAX;
	}
	/* What lies before the first marker is damaged, and may have been in the range. */
	if (*first_ns > from_ns) {
		scanner->offset = 0;
		scanner->stop = scanner->stop ? scanner->stop : vec_last(&blocks)->offset;
	}
	scanner->block_offset = scanner->offset;
	vec_free(&blocks);
	return after_ns;
}

static void drop_used(byte_list *bytes, size_t *used)
{
	bytes->count -= *used;
	memmove(bytes->at, bytes->at + *used, bytes->count);
	*used = 0;
}

/* Gives SCAN_RECORD if it has read anything. */
static enum scan fill(struct scanner *scanner)
{
	const int64_t left = scanner->stop - scanner->offset;
	const size_t size = left < CHUNK ? (size_t)left : CHUNK;
	uint8_t *room;
	ssize_t got;

	drop_used(&scanner->packed, &scanner->packed_used);
	room = bytes_reserve(&scanner->packed, size);
	if (!scanner->is_file && poll(&(struct pollfd){ scanner->fd, POLLIN }, 1, 0) <= 0)
		return SCAN_STARVED;
	got = scanner->is_file ? pread(scanner->fd, room, size, scanner->offset)
			       : read(scanner->fd, room, size);
	if (got < 0) {
		scanner->error = errno;
		return errno == EINTR || errno == EAGAIN ? SCAN_STARVED : SCAN_ERROR;
	}
	scanner->packed.count += (size_t)got;
	scanner->offset += got;
	return got ? SCAN_RECORD : SCAN_END;
}

static size_t unused(const struct scanner *scanner)
{
	return scanner->packed.count - scanner->packed_used;
}

/* How many of the unused bytes come before a marker, or before what may be the start of one. */
static size_t before_marker(const struct scanner *scanner)
{
	const uint8_t *bytes = scanner->packed.at + scanner->packed_used;
	const size_t size = unused(scanner);
	const uint8_t *found = memmem(bytes, size, MARKER_SIGNATURE, SIGNATURE_SIZE);
	size_t at = size < SIGNATURE_SIZE ? 0 : size - SIGNATURE_SIZE + 1;

	while (!found && at < size && memcmp(bytes + at, MARKER_SIGNATURE, size - at) != 0)
		at++;
	return found ? (size_t)(found - bytes) : at;
}

bool scanner_is_unfinished(const struct scanner *scanner)
{
	return scanner->offset < scanner->stop && scanner->marker.wall_ns;
}

void scanner_skip_block(struct scanner *scanner)
{
	scanner->state = SEARCHING;
}

static enum scan damage(struct scanner *scanner)
{
	scanner_skip_block(scanner);
	return SCAN_DAMAGE;
}

/* This and the next give SCAN_RECORD to say that they have made progress. */
static enum scan read_marker(struct scanner *scanner)
{
	const size_t skipped = before_marker(scanner);

	if (scanner->state == AT_MARKER) {
		scanner->block_offset = scanner->offset - (int64_t)unused(scanner);
		if (skipped)
			return damage(scanner);
	}
	scanner->packed_used += skipped;
	if (!scanner->is_file && scanner->offset - scanner->block_offset > SEARCH_MAX)
		return SCAN_END;
	if (unused(scanner) < MARKER_SIZE)
		return fill(scanner);
	scanner->block_offset = scanner->offset - (int64_t)unused(scanner);
	scanner->found_marker = true;
	if (!marker_get(scanner->packed.at + scanner->packed_used, &scanner->marker)) {
		scanner->packed_used++;
		return damage(scanner);
	}
	scanner->packed_used += MARKER_SIZE;
	if (scanner->marker.version != FORMAT_VERSION) {
		scanner_skip_block(scanner);
		return SCAN_NEWER;
	}
	scanner->state = scanner->marker.wall_ns ? IN_FRAME : AT_MARKER;
	scanner->is_first = true;
	scanner->has_output = false;
	scanner->plain.count = scanner->plain_used = 0;
	ZSTD_DCtx_reset(scanner->zstd, ZSTD_reset_session_only);
	return SCAN_RECORD;
}

static enum scan unpack(struct scanner *scanner)
{
	size_t size = before_marker(scanner), left;
	ZSTD_outBuffer out;
	ZSTD_inBuffer in;

	if (!size && !scanner->has_output) {
		enum scan filled;

		if (unused(scanner) >= SIGNATURE_SIZE)
			return damage(scanner); /* the next block begins within this one */
		filled = fill(scanner);
		/* With nothing behind them, bytes that look like a marker's first end a sample. */
		size = unused(scanner);
		if (filled == SCAN_RECORD || filled == SCAN_ERROR || !size)
			return filled;
	}
	drop_used(&scanner->plain, &scanner->plain_used);
	in = (ZSTD_inBuffer){ scanner->packed.at + scanner->packed_used, size };
	out = (ZSTD_outBuffer){ bytes_reserve(&scanner->plain, CHUNK), CHUNK };
	left = ZSTD_decompressStream(scanner->zstd, &out, &in);
	if (ZSTD_isError(left))
		return damage(scanner);
	scanner->packed_used += in.pos;
	scanner->plain.count += out.pos;
	scanner->has_output = out.pos == out.size;
	scanner->state = left ? IN_FRAME : AFTER_FRAME;
	return SCAN_RECORD;
}

/* Gives SCAN_STARVED while the record is incomplete. */
static enum scan read_record(struct scanner *scanner, struct record *record)
{
	struct items in = { scanner->plain.at + scanner->plain_used,
			    scanner->plain.at + scanner->plain.count };
	struct item item = get_item(&in);

	*record = (struct record){ in.at, 0, scanner->is_first ? scanner->marker.wall_ns : 0 };
	if (item.kind == ITEM_NEGATIVE) {
		if (item.number >= RECORD_BYTES_MAX)
			return damage(scanner);
		record->size = item.number + 1;
		if (record->size > (size_t)(in.end - in.at))
			return SCAN_STARVED;
		in.at += record->size;
		item = get_item(&in);
	}
	if (in.bad && in.end - in.at < CHECK_BYTES_MAX)
		return SCAN_STARVED;
	scanner->marker.check = check_next(scanner->marker.check, record->body, record->size);
	if (item.kind != ITEM_UINT || item.number != scanner->marker.check)
		return damage(scanner);
	scanner->plain_used = (size_t)(in.at - scanner->plain.at);
	scanner->is_first = false;
	return SCAN_RECORD;
}

enum scan scanner_next(struct scanner *scanner, struct record *record)
{
	enum scan result = SCAN_RECORD;

	if (!scanner->zstd) {
		scanner->error = ENOMEM;
		return SCAN_ERROR;
	}
	while (result == SCAN_RECORD) {
		if (scanner->state == AT_MARKER || scanner->state == SEARCHING) {
			result = read_marker(scanner);
			continue;
		}
		result = read_record(scanner, record);
		if (result != SCAN_STARVED)
			break;
		if (scanner->state == IN_FRAME) {
			result = unpack(scanner);
		} else if (scanner->is_first || scanner->plain_used < scanner->plain.count) {
			result = damage(scanner);
		} else {
			scanner->state = AT_MARKER;
			result = SCAN_RECORD;
		}
	}
	return result;
}
