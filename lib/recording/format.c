// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/format.h"

#include <endian.h>
#include <zlib.h>

struct __attribute__((packed)) stored_marker {
	char signature[SIGNATURE_SIZE];
	uint32_t version;
	uint64_t wall_ns;
	uint32_t back, check;
};

_Static_assert(sizeof(struct stored_marker) == MARKER_SIZE, "a marker has no padding");

static uint32_t check_of(const struct stored_marker *stored)
{
	return (uint32_t)crc32(0, (const uint8_t *)stored, offsetof(struct stored_marker, check));
}

void marker_put(struct marker *marker, uint8_t bytes[MARKER_SIZE])
{
	struct stored_marker stored = { .version = htole32(marker->version),
					.wall_ns = htole64((uint64_t)marker->wall_ns),
					.back = htole32(marker->back) };

	memcpy(stored.signature, MARKER_SIGNATURE, SIGNATURE_SIZE);
	marker->check = check_of(&stored);
	stored.check = htole32(marker->check);
	memcpy(bytes, &stored, sizeof(stored));
}

bool marker_get(const uint8_t bytes[MARKER_SIZE], struct marker *marker)
{
	struct stored_marker stored;

	memcpy(&stored, bytes, sizeof(stored));
	*marker = (struct marker){ le32toh(stored.version), (int64_t)le64toh(stored.wall_ns),
				   le32toh(stored.back), le32toh(stored.check) };
	return memcmp(stored.signature, MARKER_SIGNATURE, SIGNATURE_SIZE) == 0 &&
	       marker->check == check_of(&stored) && marker->wall_ns >= 0 &&
	       marker->wall_ns < TIME_MAX_NS;
}

/* The size counts too, so that each of a run of empty records has a check of its own. */
uint32_t check_next(uint32_t check, const uint8_t *body, size_t size)
{
	const uint32_t stored_size = htole32((uint32_t)size);
	const uLong sized = crc32(check, (const uint8_t *)&stored_size, sizeof(stored_size));

	return (uint32_t)(size ? crc32(sized, body, (uInt)size) : sized);
}

bool start_is_wanted(const struct start *start, const struct start *next, int64_t from_ns,
		     int64_t to_ns)
{
	if (start->wall_ns > from_ns)
		return start->wall_ns <= to_ns;
	return from_ns - start->wall_ns < start->span_ns || !next || next->wall_ns > from_ns;
}
