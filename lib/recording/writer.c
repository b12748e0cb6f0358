// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/writer.h"

#define COMPRESSION_LEVEL 5
#define WINDOW_LOG 18
/* Damage costs the rest of a block, and a replay decodes from a block's start. */
#define BLOCK_BYTES (512U << 10)
/* A block's first sample holds everything, so a large one must be followed by enough others. */
#define FIRST_SAMPLES_PER_BLOCK 8

/* With sound parameters, compressing fails only for lack of memory. */
static void require(bool success)
{
	if (!success)
		xreallocarray(NULL, SIZE_MAX, SIZE_MAX);
}

void recording_writer_free(struct recording_writer *writer)
{
	encoder_free(&writer->encoder);
	ZSTD_freeCCtx(writer->zstd);
	vec_free(&writer->body);
	vec_free(&writer->record);
}

static void begin_frame(struct recording_writer *writer)
{
	if (!writer->zstd)
		writer->zstd = ZSTD_createCCtx();
	require(writer->zstd);
	ZSTD_CCtx_reset(writer->zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_windowLog, WINDOW_LOG);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_hashLog, WINDOW_LOG - 3);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_chainLog, WINDOW_LOG - 3);
	writer->now.in_frame = true;
	writer->plain_bytes = 0;
}

/* Flushes, so that the file is complete up to this record. */
static void add_record(struct recording_writer *writer, byte_list *out)
{
	const byte_list *body = &writer->body;
	byte_list *record = &writer->record;
	ZSTD_inBuffer in;
	size_t left;

	record->count = 0;
	if (body->count)
		put_int(record, -(int64_t)body->count);
	bytes_add(record, body->at, body->count);
	writer->check = check_next(writer->check, body->at, body->count);
	put_uint(record, writer->check);
	writer->plain_bytes += record->count;
	in = (ZSTD_inBuffer){ record->at, record->count };
	do {
		const size_t room = ZSTD_compressBound(record->count);
		ZSTD_outBuffer packed = { bytes_reserve(out, room), room };

		left = ZSTD_compressStream2(writer->zstd, &packed, &in, ZSTD_e_flush);
		require(!ZSTD_isError(left));
		out->count += packed.pos;
		writer->now.since_marker += packed.pos;
	} while (left);
}

static void end_block(struct recording_writer *writer, byte_list *out)
{
	/* An empty last block ends a zstd frame after any flush (RFC 8878, section 3.1.1.2). */
	static const uint8_t frame_end[] = { 1, 0, 0 };

	if (!writer->now.in_frame)
		return;
	/* After a lost tick, the compressor has gone on without the frame. */
	if (!writer->encoder.lost && encoder_flush_times(&writer->encoder, &writer->body))
		add_record(writer, out);
	bytes_add(out, frame_end, sizeof(frame_end));
	writer->now.since_marker += sizeof(frame_end);
	writer->now.in_frame = false;
}

static void add_marker(struct recording_writer *writer, int64_t wall_ns, byte_list *out)
{
	struct marker marker = { FORMAT_VERSION, wall_ns, (uint32_t)writer->now.since_marker };

	marker_put(&marker, bytes_reserve(out, MARKER_SIZE));
	out->count += MARKER_SIZE;
	writer->now.since_marker = MARKER_SIZE;
	writer->check = marker.check;
}

int recording_writer_add(struct recording_writer *writer, const struct tick *tick, byte_list *out,
			 struct stat_error *err)
{
	struct encoder *encoder = &writer->encoder;
	const bool first = !writer->now.in_frame || encoder->lost ||
			   writer->plain_bytes >= writer->plain_limit ||
			   !encoder_fits(encoder, tick);
	const size_t count_before = out->count;

	writer->before = writer->now;
	if (first)
		end_block(writer, out);
	encoder_add(encoder, tick, first, &writer->body);
	if (writer->body.count > RECORD_BYTES_MAX || encoder->head.links.count > LINKS_MAX) {
		out->count = count_before;
		recording_writer_undo(writer);
		error_set(err, EFBIG, "a sample has more than %u links or %u MiB", LINKS_MAX,
			  RECORD_BYTES_MAX >> 20);
		return error_hint(err, "record fewer links, with \"link\" or \"exclude\"");
	}
	if (first) {
		add_marker(writer, encoder->head.wall_ns, out);
		begin_frame(writer);
		writer->plain_limit = BLOCK_BYTES + writer->body.count * FIRST_SAMPLES_PER_BLOCK;
	}
	add_record(writer, out);
	return 0;
}

void recording_writer_end(struct recording_writer *writer, byte_list *out)
{
	end_block(writer, out);
	add_marker(writer, 0, out);
	writer->now.since_marker = 0;
}

void recording_writer_undo(struct recording_writer *writer)
{
	writer->now = writer->before;
	writer->encoder.lost = true;
}
