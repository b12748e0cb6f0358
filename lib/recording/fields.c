// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/fields.h"

#include "recording/format.h"

typedef VEC(uint8_t) any_list;

bool codec_weigh(struct codec *codec, size_t bytes)
{
	codec->weight += bytes;
	codec->in->bad |= codec->weight > DECODED_BYTES_MAX;
	return !codec->in->bad;
}

const struct schema *codec_intern(struct codec *codec, enum counter_family source,
				  const char *const *names, size_t count)
{
	const struct schema *schema;

	codec->in->bad |= codec->seen.count == SCHEMAS_MAX;
	if (codec->in->bad)
		return NULL;
	schema = schema_intern(source, names, count);
	vec_for_each(seen, &codec->seen)
		if (*seen == schema)
			return schema;
	vec_push(&codec->seen, schema);
	for (size_t i = 0; i < count; i++)
		codec->names_weight += sizeof(*schema->name) + schema->name[i].length;
	codec->in->bad |= codec->names_weight > DECODED_BYTES_MAX;
	return schema;
}

void codec_free(struct codec *codec)
{
	vec_free(&codec->schemas);
	vec_free(&codec->seen);
}

static uint64_t load(const void *at, size_t size)
{
	return size == 1   ? *(const uint8_t *)at
	       : size == 2 ? *(const uint16_t *)at
	       : size == 4 ? *(const uint32_t *)at
			   : *(const uint64_t *)at;
}

static void store(void *at, size_t size, uint64_t number)
{
	if (size == 1)
		*(uint8_t *)at = (uint8_t)number;
	else if (size == 2)
		*(uint16_t *)at = (uint16_t)number;
	else if (size == 4)
		*(uint32_t *)at = (uint32_t)number;
	else
		*(uint64_t *)at = number;
}

static void number_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	put_uint(codec->out, load(at, field->size));
}

static void number_get(struct codec *codec, const struct codec_field *field, void *at)
{
	store(at, field->size, get_uint(codec->in, UINT64_MAX >> (64 - 8 * field->size)));
}

static void flag_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	(void)field;
	put_bool(codec->out, *(const bool *)at);
}

static void flag_get(struct codec *codec, const struct codec_field *field, void *at)
{
	(void)field;
	*(bool *)at = get_kind(codec->in, ITEM_BOOL).number;
}

static void text_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	(void)field;
	put_text(codec->out, at);
}

static void text_get(struct codec *codec, const struct codec_field *field, void *at)
{
	get_text(codec->in, at, field->size);
}

static void choice_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	text_put(codec, field, ((const char *const *)field->detail)[load(at, field->size)]);
}

/* A name from a later release reads as the last choice, which must be the one that claims least. */
static void choice_get(struct codec *codec, const struct codec_field *field, void *at)
{
	const struct item name = get_kind(codec->in, ITEM_TEXT);
	size_t i = 0;

	while (i + 1 < field->detail_size &&
	       !item_is(&name, ((const char *const *)field->detail)[i]))
		i++;
	store(at, field->size, i);
}

static void string_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	text_put(codec, field, *(char *const *)at);
}

static void string_get(struct codec *codec, const struct codec_field *field, void *at)
{
	const struct item item = get_kind(codec->in, ITEM_TEXT);

	(void)field;
	if (codec_weigh(codec, item.number))
		*(char **)at = xstrndup(item.text, item.number);
}

static void map_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	fields_put(codec, field->detail, at);
}

static void map_get(struct codec *codec, const struct codec_field *field, void *at)
{
	fields_get(codec, field->detail, at);
}

static void pointer_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	fields_put(codec, field->detail, *(void *const *)at);
}

static void pointer_get(struct codec *codec, const struct codec_field *field, void *at)
{
	*(void **)at = xcalloc(1, field->detail_size);
	codec_weigh(codec, field->detail_size);
	fields_get(codec, field->detail, *(void **)at);
}

static void list_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	const struct codec_field *element = field->detail;
	any_list list;

	memcpy(&list, at, sizeof(list));
	put_array(codec->out, list.count);
	for (size_t i = 0; i < list.count; i++)
		element->type->put(codec, element, list.at + i * element->size);
}

static void list_get(struct codec *codec, const struct codec_field *field, void *at)
{
	const struct codec_field *element = field->detail;
	struct item array = get_kind(codec->in, ITEM_ARRAY);
	any_list list = { 0 };

	while (get_more(codec->in, &array) && codec_weigh(codec, element->size)) {
		if (list.count == list.room)
			list.at = vec_grow(list.at, &list.room, element->size);
		element->type->get(
			codec, element,
			memset(list.at + list.count++ * element->size, 0, element->size));
	}
	memcpy(at, &list, sizeof(list));
}

static bool never_empty(const struct codec_field *field, const void *at)
{
	(void)field;
	(void)at;
	return false;
}

static bool text_is_empty(const struct codec_field *field, const void *at)
{
	(void)field;
	return !*(const char *)at;
}

static bool is_left_out(const struct codec_field *field, const uint8_t *at)
{
	if (field->type->is_empty)
		return field->type->is_empty(field, at);
	return !at[0] && memcmp(at, at + 1, field->size - 1) == 0;
}

static bool map_is_empty(const struct codec_field *field, const void *at)
{
	for (const struct codec_field *inner = field->detail; inner->key; inner++)
		if (!is_left_out(inner, (const uint8_t *)at + inner->offset))
			return false;
	return true;
}

static bool list_is_empty(const struct codec_field *field, const void *at)
{
	(void)field;
	return !load((const char *)at + offsetof(any_list, count), sizeof(size_t));
}

const struct codec_type as_number = { number_put, number_get };
const struct codec_type as_flag = { flag_put, flag_get };
const struct codec_type as_choice = { choice_put, choice_get, never_empty };
const struct codec_type as_text = { text_put, text_get, text_is_empty };
const struct codec_type as_string = { string_put, string_get };
const struct codec_type as_map = { map_put, map_get, map_is_empty };
const struct codec_type as_pointer = { pointer_put, pointer_get };
const struct codec_type as_list = { list_put, list_get, list_is_empty };

void fields_put(struct codec *codec, const struct codec_field *fields, const void *from)
{
	put_map(codec->out);
	for (const struct codec_field *field = fields; field->key; field++) {
		const uint8_t *at = (const uint8_t *)from + field->offset;

		if (is_left_out(field, at))
			continue;
		put_text(codec->out, field->key);
		field->type->put(codec, field, at);
	}
	put_end(codec->out);
}

void fields_get(struct codec *codec, const struct codec_field *fields, void *to)
{
	struct item map = get_kind(codec->in, ITEM_MAP);
	uint64_t seen = 0;

	while (get_more(codec->in, &map)) {
		const struct item key = get_kind(codec->in, ITEM_TEXT);
		size_t i = 0;

		while (fields[i].key && !item_is(&key, fields[i].key))
			i++;
		if (!fields[i].key) {
			get_skip(codec->in);
		} else if (seen >> i & 1) {
			codec->in->bad = true;
		} else {
			seen |= UINT64_C(1) << i;
			fields[i].type->get(codec, &fields[i], (uint8_t *)to + fields[i].offset);
		}
	}
}
