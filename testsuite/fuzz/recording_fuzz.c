// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Replays the input into a sample, twice: as a file, and as the records of a block, separated by
 * "\n\n". Those get sound checks and compression, which no mutation would find by itself.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "fuzz.h"
#include "recording/format.h"
#include "recording/items.h"
#include "recording/replay.h"
#include "sample/rows.h"

#define WALL_NS 1

static void replay(const uint8_t *bytes, size_t size, int64_t from_ns)
{
	const int fd = memfd_create("recording", 0);
	struct sample sample = { .groupings = GROUPING_BIT(BY_PROCESS) };
	struct tick tick = { 0 };
	struct source_wait wait;
	struct source *source;
	row_list rows = { 0 };
	char path[32];

	require(write(fd, bytes, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	source = replay_open(&(struct replay_options){ path, from_ns },
			     (struct demand){ PART_BIT(PART_COUNT) - 1 });
	while (source->step(source, &tick, &wait) == SOURCE_TICK) {
		require(tick.time_ns >= sample.time_ns);
		sample_apply(&sample, &tick);
		rows_group(&sample, BY_PROCESS, &rows);
	}
	require(sample.ticks || source->problems.count);
	vec_free(&rows);
	sample_free(&sample);
	source->close(source);
	close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct marker marker = { FORMAT_VERSION, WALL_NS };
	byte_list plain = { 0 }, file = { 0 };
	size_t room;

	replay(data, size, (int64_t)size % 2);
	marker_put(&marker, bytes_reserve(&file, MARKER_SIZE));
	file.count = MARKER_SIZE;
	for (size_t at = 0, length; at < size; at += length + 2) {
		const uint8_t *end = memmem(data + at, size - at, "\n\n", 2);

		length = end ? (size_t)(end - data) - at : size - at;
		if (length)
			put_int(&plain, -(int64_t)length);
		bytes_add(&plain, data + at, length);
		marker.check = check_next(marker.check, data + at, length);
		put_uint(&plain, marker.check);
	}
	room = ZSTD_compressBound(plain.count);
	file.count += ZSTD_compress(bytes_reserve(&file, room), room, plain.at, plain.count, -5);
	replay(file.at, file.count, 0);
	vec_free(&plain);
	vec_free(&file);
	schemas_free();
	fact_texts_free();
	return 0;
}
