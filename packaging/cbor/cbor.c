// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stands in for libcbor where that cannot be had: Debian packages no libcbor.a for the static
 * build, and the RPM cannot count on libcbor-devel. It has only the calls that recordings use,
 * which write or read the head of one item (RFC 8949, section 3). The unit test builtin_cbor holds
 * it to the real library.
 */
#include <cbor.h>

enum major {
	UINT,
	NEGINT,
	BYTES,
	TEXT,
	ARRAY,
	MAP,
	TAG,
	SIMPLE
};

/* A head's low five bits: the number itself, or that 1, 2, 4 or 8 bytes of it follow. */
enum {
	INFO_8_BITS = 24,
	INFO_64_BITS = 27,
	INFO_INDEFINITE = 31
};
enum {
	SIMPLE_FALSE = 20,
	SIMPLE_TRUE,
	SIMPLE_NULL,
	SIMPLE_UNDEFINED
};

static size_t bytes_after(unsigned int info)
{
	return info < INFO_8_BITS || info > INFO_64_BITS ? 0 : (size_t)1 << (info - INFO_8_BITS);
}

static size_t put_head(enum major major, unsigned int info, uint64_t number, unsigned char *to,
		       size_t room)
{
	const size_t more = bytes_after(info);

	if (room <= more)
		return 0;
	to[0] = (unsigned char)(major << 5 | info);
	for (size_t i = more; i; i--, number >>= 8)
		to[i] = (unsigned char)number;
	return 1 + more;
}

static size_t put_number(enum major major, uint64_t number, unsigned char *to, size_t room)
{
	const unsigned int wide =
		INFO_8_BITS + (number > UINT8_MAX) + (number > UINT16_MAX) + (number > UINT32_MAX);

	return put_head(major, number < INFO_8_BITS ? (unsigned int)number : wide, number, to,
			room);
}

size_t cbor_encode_uint(uint64_t number, unsigned char *to, size_t room)
{
	return put_number(UINT, number, to, room);
}

size_t cbor_encode_negint(uint64_t number, unsigned char *to, size_t room)
{
	return put_number(NEGINT, number, to, room);
}

size_t cbor_encode_bytestring_start(size_t length, unsigned char *to, size_t room)
{
	return put_number(BYTES, length, to, room);
}

size_t cbor_encode_string_start(size_t length, unsigned char *to, size_t room)
{
	return put_number(TEXT, length, to, room);
}

size_t cbor_encode_array_start(size_t count, unsigned char *to, size_t room)
{
	return put_number(ARRAY, count, to, room);
}

size_t cbor_encode_indef_map_start(unsigned char *to, size_t room)
{
	return put_head(MAP, INFO_INDEFINITE, 0, to, room);
}

size_t cbor_encode_bool(bool truth, unsigned char *to, size_t room)
{
	return put_head(SIMPLE, truth ? SIMPLE_TRUE : SIMPLE_FALSE, 0, to, room);
}

size_t cbor_encode_break(unsigned char *to, size_t room)
{
	return put_head(SIMPLE, INFO_INDEFINITE, 0, to, room);
}

/* Recordings ignore floats, null and undefined, so these are named but never called. */
void cbor_null_float2_callback(void *context, float value)
{
	(void)context;
	(void)value;
}

void cbor_null_float4_callback(void *context, float value)
{
	(void)context;
	(void)value;
}

void cbor_null_float8_callback(void *context, double value)
{
	(void)context;
	(void)value;
}

void cbor_null_null_callback(void *context)
{
	(void)context;
}

void cbor_null_undefined_callback(void *context)
{
	(void)context;
}

static bool take_indefinite(enum major major, const struct cbor_callbacks *on, void *context)
{
	const cbor_simple_callback callbacks[] = {
		[BYTES] = on->byte_string_start, [TEXT] = on->string_start,
		[ARRAY] = on->indef_array_start, [MAP] = on->indef_map_start,
		[SIMPLE] = on->indef_break,
	};

	if (callbacks[major])
		callbacks[major](context);
	return callbacks[major];
}

static bool take_simple(unsigned int info, const struct cbor_callbacks *on, void *context)
{
	if (info == SIMPLE_FALSE || info == SIMPLE_TRUE)
		on->boolean(context, info == SIMPLE_TRUE);
	return info >= SIMPLE_FALSE && info != INFO_8_BITS;
}

/* Integers of any width go to the 64-bit callbacks. */
static void take_number(enum major major, uint64_t number, cbor_data after,
			const struct cbor_callbacks *on, void *context)
{
	if (major == BYTES || major == TEXT)
		(major == BYTES ? on->byte_string : on->string)(context, after, number);
	else if (major == ARRAY || major == MAP)
		(major == ARRAY ? on->array_start : on->map_start)(context, number);
	else if (major == TAG)
		on->tag(context, number);
	else
		(major == UINT ? on->uint64 : on->negint64)(context, number);
}

struct cbor_decoder_result cbor_stream_decode(cbor_data from, size_t size,
					      const struct cbor_callbacks *on, void *context)
{
	const enum major major = size ? from[0] >> 5 : UINT;
	const unsigned int info = size ? from[0] & 31 : 0;
	const size_t head = 1 + bytes_after(info);
	const bool has_text = (major == BYTES || major == TEXT) && info <= INFO_64_BITS;
	uint64_t number = head > 1 ? 0 : info;
	bool is_valid = info <= INFO_64_BITS;

	for (size_t i = 1; i < head && i < size; i++)
		number = number << 8 | from[i];
	if (size < head || (has_text && number > size - head))
		return (struct cbor_decoder_result){ .status = CBOR_DECODER_NEDATA };
	/* libcbor refuses the tags that were unassigned when it was written. */
	if (major == TAG && info >= 6 && info <= 20)
		is_valid = false;
	else if (info == INFO_INDEFINITE)
		is_valid = take_indefinite(major, on, context);
	else if (is_valid && major == SIMPLE)
		is_valid = take_simple(info, on, context);
	else if (is_valid)
		take_number(major, number, from + head, on, context);
	if (!is_valid)
		return (struct cbor_decoder_result){ .status = CBOR_DECODER_ERROR };
	return (struct cbor_decoder_result){ .read = head + (has_text ? number : 0),
					     .status = CBOR_DECODER_FINISHED };
}
