// SPDX-License-Identifier: GPL-2.0-or-later
/* The stand-in for libcbor writes and reads what libcbor does. */
#include <cbor.h>

#include "unit.h"

/* The stand-in, under other names. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define cbor_encode_uint own_uint
#define cbor_encode_negint own_negint
#define cbor_encode_bytestring_start own_bytestring_start
#define cbor_encode_string_start own_string_start
#define cbor_encode_array_start own_array_start
#define cbor_encode_indef_map_start own_indef_map_start
#define cbor_encode_bool own_bool
#define cbor_encode_break own_break
#define cbor_stream_decode own_stream_decode
#define cbor_null_float2_callback own_float2
#define cbor_null_float4_callback own_float4
#define cbor_null_float8_callback own_float8
#define cbor_null_null_callback own_null
#define cbor_null_undefined_callback own_undefined
#include "../../packaging/cbor/cbor.c" /* NOLINT(bugprone-suspicious-include) */
#undef cbor_encode_uint
#undef cbor_encode_negint
#undef cbor_encode_bytestring_start
#undef cbor_encode_string_start
#undef cbor_encode_array_start
#undef cbor_encode_indef_map_start
#undef cbor_encode_bool
#undef cbor_encode_break
#undef cbor_stream_decode

#if CBOR_MAJOR_VERSION > 0 || CBOR_MINOR_VERSION >= 10
typedef uint64_t cbor_length;
#else
typedef size_t cbor_length;
#endif

#define HEAD_SIZE 9

#define ASSERT_WRITES_ALIKE(name, ...)                                         \
	do {                                                                   \
		unsigned char own[HEAD_SIZE] = { 0 }, real[HEAD_SIZE] = { 0 }; \
		assert_int_equal(own_##name(__VA_ARGS__ own, room),            \
				 cbor_encode_##name(__VA_ARGS__ real, room));  \
		assert_memory_equal(own, real, HEAD_SIZE);                     \
	} while (0)

static void assert_number_alike(uint64_t number, size_t room)
{
	ASSERT_WRITES_ALIKE(uint, number, );
	ASSERT_WRITES_ALIKE(negint, number, );
	ASSERT_WRITES_ALIKE(bytestring_start, number, );
	ASSERT_WRITES_ALIKE(string_start, number, );
	ASSERT_WRITES_ALIKE(array_start, number, );
}

TEST(writes_alike)
{
	for (size_t room = 0; room <= HEAD_SIZE; room++) {
		for (uint64_t number = 0; number < 300; number++)
			assert_number_alike(number, room);
		for (unsigned int shift = 0; shift < 64; shift++) {
			assert_number_alike(UINT64_MAX >> shift, room);
			assert_number_alike(UINT64_C(1) << shift, room);
			assert_number_alike(UINT64_C(0x0123456789abcdef) >> shift, room);
		}
		ASSERT_WRITES_ALIKE(bool, true, );
		ASSERT_WRITES_ALIKE(bool, false, );
		ASSERT_WRITES_ALIKE(indef_map_start, );
		ASSERT_WRITES_ALIKE(break, );
	}
}

/* The callback that was called, by a letter of its own, and its arguments. */
struct event {
	char kind;
	uint64_t number;
	cbor_data text;
};

#define ON_NUMBER(name, type, kind)                                      \
	static void name(void *event, type number)                       \
	{                                                                \
		*(struct event *)event = (struct event){ kind, number }; \
	}
#define ON_MARK(name, kind)                                      \
	static void name(void *event)                            \
	{                                                        \
		*(struct event *)event = (struct event){ kind }; \
	}
#define ON_TEXT(name, kind)                                                    \
	static void name(void *event, cbor_data text, cbor_length length)      \
	{                                                                      \
		*(struct event *)event = (struct event){ kind, length, text }; \
	}

ON_NUMBER(on_uint8, uint8_t, 'u')
ON_NUMBER(on_uint16, uint16_t, 'u')
ON_NUMBER(on_uint32, uint32_t, 'u')
ON_NUMBER(on_uint64, uint64_t, 'u')
ON_NUMBER(on_negint8, uint8_t, 'n')
ON_NUMBER(on_negint16, uint16_t, 'n')
ON_NUMBER(on_negint32, uint32_t, 'n')
ON_NUMBER(on_negint64, uint64_t, 'n')
ON_NUMBER(on_array, cbor_length, 'a')
ON_NUMBER(on_map, cbor_length, 'm')
ON_NUMBER(on_tag, uint64_t, 'g')
ON_NUMBER(on_bool, bool, 'y')
ON_TEXT(on_bytes, 'b')
ON_TEXT(on_text, 't')
ON_MARK(on_open_bytes, 'B')
ON_MARK(on_open_text, 'T')
ON_MARK(on_open_array, 'A')
ON_MARK(on_open_map, 'M')
ON_MARK(on_break, 'E')

static struct cbor_callbacks event_callbacks(void)
{
	struct cbor_callbacks on = cbor_empty_callbacks;

	on.uint8 = on_uint8, on.uint16 = on_uint16, on.uint32 = on_uint32, on.uint64 = on_uint64;
	on.negint8 = on_negint8, on.negint16 = on_negint16;
	on.negint32 = on_negint32, on.negint64 = on_negint64;
	on.array_start = on_array, on.map_start = on_map, on.tag = on_tag, on.boolean = on_bool;
	on.byte_string = on_bytes, on.string = on_text;
	on.byte_string_start = on_open_bytes, on.string_start = on_open_text;
	on.indef_array_start = on_open_array, on.indef_map_start = on_open_map;
	on.indef_break = on_break;
	return on;
}

static void assert_reads_alike(cbor_data bytes, size_t size)
{
	const struct cbor_callbacks on = event_callbacks();
	struct event own = { 0 }, real = { 0 };
	const struct cbor_decoder_result got = own_stream_decode(bytes, size, &on, &own);
	const struct cbor_decoder_result wanted = cbor_stream_decode(bytes, size, &on, &real);
	/* Some releases of libcbor overflow when they add up a huge text's length. */
	const bool is_item =
		wanted.status == CBOR_DECODER_FINISHED && !(real.text && real.number >= size);

	if ((got.status == CBOR_DECODER_FINISHED) != is_item ||
	    (is_item && (got.read != wanted.read || own.kind != real.kind ||
			 own.number != real.number || own.text != real.text)))
		fail_msg("they differ on %zu bytes that start with 0x%02x", size, bytes[0]);
}

/* Every first byte at every length, with numbers from none to all of whose bytes are zero. */
TEST(reads_alike)
{
	uint64_t seed = 1;

	for (unsigned int first = 0; first <= UINT8_MAX; first++) {
		for (size_t size = 1; size < 40; size++) {
			uint8_t *bytes = xcalloc(size, 1);

			bytes[0] = (uint8_t)first;
			for (size_t zeros = 0; zeros <= HEAD_SIZE; zeros++) {
				for (size_t i = 1; i < size; i++)
					bytes[i] =
						i <= zeros ? 0 : draw(&seed) % (i % 2 ? 256 : 32);
				assert_reads_alike(bytes, size);
			}
			memset(bytes + 1, UINT8_MAX, size - 1);
			assert_reads_alike(bytes, size);
			free(bytes);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(writes_alike),
		cmocka_unit_test(reads_alike),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
