// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/items.h"

#include <cbor.h>

#include "base/utf8.h"
#include "recording/format.h"

#define HEAD_SIZE 9

#if CBOR_MAJOR_VERSION > 0 || CBOR_MINOR_VERSION >= 10
typedef uint64_t cbor_length;
#else
typedef size_t cbor_length;
#endif

uint8_t *bytes_reserve(byte_list *bytes, size_t size)
{
	while (!bytes->at || bytes->room - bytes->count < size)
		bytes->at = vec_grow(bytes->at, &bytes->room, 1);
	return bytes->at + bytes->count;
}

void bytes_add(byte_list *bytes, const void *more, size_t size)
{
	if (size)
		memcpy(bytes_reserve(bytes, size), more, size);
	bytes->count += size;
}

void put_uint(byte_list *out, uint64_t number)
{
	out->count += cbor_encode_uint(number, bytes_reserve(out, HEAD_SIZE), HEAD_SIZE);
}

void put_int(byte_list *out, int64_t number)
{
	if (number >= 0)
		put_uint(out, (uint64_t)number);
	else
		out->count += cbor_encode_negint(~(uint64_t)number, bytes_reserve(out, HEAD_SIZE),
						 HEAD_SIZE);
}

void put_bool(byte_list *out, bool truth)
{
	out->count += cbor_encode_bool(truth, bytes_reserve(out, 1), 1);
}

void put_null(byte_list *out)
{
	out->count += cbor_encode_null(bytes_reserve(out, 1), 1);
}

void put_text(byte_list *out, const char *text)
{
	const size_t length = strlen(text);
	size_t valid = 0, step = 1;
	uint32_t code;

	for (; valid < length && step; valid += step)
		step = (uint8_t)text[valid] < 0x80 ? 1 : utf8_decode(text + valid, &code);
	out->count += (valid == length ? cbor_encode_string_start : cbor_encode_bytestring_start)(
		length, bytes_reserve(out, HEAD_SIZE), HEAD_SIZE);
	bytes_add(out, text, length);
}

void put_array(byte_list *out, size_t count)
{
	out->count += cbor_encode_array_start(count, bytes_reserve(out, HEAD_SIZE), HEAD_SIZE);
}

void put_map(byte_list *out)
{
	out->count += cbor_encode_indef_map_start(bytes_reserve(out, 1), 1);
}

void put_end(byte_list *out)
{
	out->count += cbor_encode_break(bytes_reserve(out, 1), 1);
}

#define ON_NUMBER(name, type, item_kind)                                   \
	static void name(void *item, type number)                          \
	{                                                                  \
		*(struct item *)item = (struct item){ item_kind, number }; \
	}
#define ON_MARK(name, item_kind, number)                                   \
	static void name(void *item)                                       \
	{                                                                  \
		*(struct item *)item = (struct item){ item_kind, number }; \
	}

ON_NUMBER(on_uint8, uint8_t, ITEM_UINT)
ON_NUMBER(on_uint16, uint16_t, ITEM_UINT)
ON_NUMBER(on_uint32, uint32_t, ITEM_UINT)
ON_NUMBER(on_uint64, uint64_t, ITEM_UINT)
ON_NUMBER(on_negative8, uint8_t, ITEM_NEGATIVE)
ON_NUMBER(on_negative16, uint16_t, ITEM_NEGATIVE)
ON_NUMBER(on_negative32, uint32_t, ITEM_NEGATIVE)
ON_NUMBER(on_negative64, uint64_t, ITEM_NEGATIVE)
ON_NUMBER(on_bool, bool, ITEM_BOOL)
ON_NUMBER(on_tag, uint64_t, ITEM_TAG)
ON_NUMBER(on_array, cbor_length, ITEM_ARRAY)
ON_NUMBER(on_map, cbor_length, ITEM_MAP)
ON_MARK(on_open_array, ITEM_ARRAY, UNTIL_END)
ON_MARK(on_open_map, ITEM_MAP, UNTIL_END)
ON_MARK(on_null, ITEM_NULL, 0)
ON_MARK(on_end, ITEM_END, 0)
ON_MARK(on_open_text, ITEM_NONE, 0)

static void on_text(void *item, cbor_data text, cbor_length length)
{
	*(struct item *)item = (struct item){ ITEM_TEXT, length, (const char *)text };
}

static const struct cbor_callbacks callbacks = {
	.uint8 = on_uint8,
	.uint16 = on_uint16,
	.uint32 = on_uint32,
	.uint64 = on_uint64,
	.negint8 = on_negative8,
	.negint16 = on_negative16,
	.negint32 = on_negative32,
	.negint64 = on_negative64,
	.byte_string = on_text,
	.string = on_text,
	.byte_string_start = on_open_text,
	.string_start = on_open_text,
	.array_start = on_array,
	.indef_array_start = on_open_array,
	.map_start = on_map,
	.indef_map_start = on_open_map,
	.indef_break = on_end,
	.tag = on_tag,
	.boolean = on_bool,
	.float2 = cbor_null_float2_callback,
	.float4 = cbor_null_float4_callback,
	.float8 = cbor_null_float8_callback,
	.undefined = cbor_null_undefined_callback,
	.null = on_null,
};

static struct item fail(struct items *in)
{
	in->bad = true;
	return (struct item){ ITEM_NONE };
}

struct item get_item(struct items *in)
{
	const size_t left = (size_t)(in->end - in->at);
	struct item item = { ITEM_OTHER };
	struct cbor_decoder_result result;

	if (in->bad || !left)
		return fail(in);
	result = cbor_stream_decode(in->at, left, &callbacks, &item);
	/* Some releases of libcbor overflow when they add up a huge text's length. */
	if (result.status != CBOR_DECODER_FINISHED || !item.kind ||
	    (item.kind == ITEM_TEXT && item.number >= left))
		return fail(in);
	in->at += result.read;
	return item;
}

struct item get_kind(struct items *in, enum item_kind kind)
{
	const struct item item = get_item(in);

	return item.kind == kind ? item : fail(in);
}

bool get_if(struct items *in, enum item_kind kind)
{
	struct items after = *in;

	if (get_item(&after).kind != kind)
		return false;
	*in = after;
	return true;
}

uint64_t get_uint(struct items *in, uint64_t max)
{
	const struct item item = get_kind(in, ITEM_UINT);

	return item.number <= max ? item.number : fail(in).number;
}

int64_t item_int(struct items *in, struct item item, int64_t limit)
{
	if ((item.kind != ITEM_UINT && item.kind != ITEM_NEGATIVE) || item.number > (uint64_t)limit)
		item = fail(in);
	return item.kind == ITEM_NEGATIVE ? -1 - (int64_t)item.number : (int64_t)item.number;
}

void get_text(struct items *in, char *buffer, size_t size)
{
	const struct item item = get_kind(in, ITEM_TEXT);

	memset(buffer, 0, size);
	if (item.text)
		memcpy(buffer, item.text, item.number < size ? item.number : size - 1);
}

bool get_more(struct items *in, struct item *container)
{
	if (in->bad || !container->number)
		return false;
	if (container->number != UNTIL_END) {
		container->number--;
	} else if (get_if(in, ITEM_END)) {
		container->number = 0;
		return false;
	}
	return true;
}

void get_skip(struct items *in)
{
	struct item open[NESTING_MAX];
	size_t depth = 0;

	do {
		struct item item = get_item(in);

		if (item.kind == ITEM_TAG)
			item = (struct item){ ITEM_ARRAY, 1 };
		if (item.kind == ITEM_MAP && item.number != UNTIL_END)
			item.number *= 2;
		if (item.kind == ITEM_END || depth == NESTING_MAX)
			fail(in);
		else if (item.kind == ITEM_ARRAY || item.kind == ITEM_MAP)
			open[depth++] = item;
		while (depth && !get_more(in, &open[depth - 1]))
			depth--;
	} while (depth);
}

void get_rest(struct items *in, struct item *array)
{
	while (get_more(in, array))
		get_skip(in);
}

bool item_is(const struct item *item, const char *text)
{
	return item->kind == ITEM_TEXT && item->number && *item->text == *text &&
	       item->number == strlen(text) && memcmp(item->text, text, item->number) == 0;
}
