// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/fields.h"

#include <errno.h>

#include "recording/format.h"

/* Of a map with no keys. */
#define EMPTY_MAP_BYTES 2
#define DECIMALS_MAX 18
#define MANTISSA_MAX (INT64_C(1) << 62)

typedef VEC(uint8_t) any_list;

/* Numbers above ERANGE differ between architectures. One that is not here is stored as EIO. */
/* clang-format off */
#define CAUSE(name) { #name, name }
static const struct {
	const char *name;
	int cause;
} causes[] = {
	CAUSE(EBADMSG), CAUSE(EMSGSIZE), CAUSE(ENOBUFS), CAUSE(ENODATA), CAUSE(ENOSYS),
	CAUSE(EOPNOTSUPP), CAUSE(EOVERFLOW), CAUSE(EPROTO), CAUSE(EPROTONOSUPPORT),
	CAUSE(EAFNOSUPPORT), CAUSE(EREMOTEIO), CAUSE(ETIMEDOUT), CAUSE(ENOLINK), CAUSE(ENETDOWN),
};
/* clang-format on */

/* A letter for each enum value_state. */
static const char value_states[] = {
	[VALUE_KNOWN] = 'k', [VALUE_UNKNOWN] = 'u', [VALUE_SKIPPED] = 's', [VALUE_DEFERRED] = 'd'
};

/* Counts memory against the limit. Returns false, with the input bad, beyond it. */
static bool weigh(struct codec *codec, size_t bytes)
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
	if (vec_any(seen, &codec->seen, *seen == schema))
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
	       : size == 4 ? *(const uint32_t *)at
			   : *(const uint64_t *)at;
}

static void store(void *at, size_t size, uint64_t number)
{
	if (size == 1)
		*(uint8_t *)at = (uint8_t)number;
	else if (size == 4)
		*(uint32_t *)at = (uint32_t)number;
	else
		*(uint64_t *)at = number;
}

static void put_cause(byte_list *out, int cause)
{
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		if (causes[i].cause == cause) {
			put_text(out, causes[i].name);
			return;
		}
	}
	put_int(out, cause <= ERANGE ? cause : EIO);
}

static int get_cause(struct items *in)
{
	const struct item item = get_item(in);

	in->bad |= item.kind != ITEM_UINT && item.kind != ITEM_TEXT;
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (item_is(&item, causes[i].name))
			return causes[i].cause;
	return item.kind == ITEM_UINT && item.number <= ERANGE ? (int)item.number : EIO;
}

/* The number of its list of names, and unless all values are known, a letter for each. */
static void put_values(struct codec *codec, const struct values *values)
{
	const size_t count = values_count(values);
	char *letters = xcalloc(count + 1, 1);
	size_t number = 0;
	bool all_known;

	while (number < codec->schemas.count && codec->schemas.at[number] != values->schema)
		number++;
	if (number == codec->schemas.count)
		vec_push(&codec->schemas, values->schema);
	for (size_t i = 0; values->state && i < count; i++)
		letters[i] = value_states[values->state[i]];
	all_known = !letters[strspn(letters, "k")];
	put_array(codec->out, all_known ? 1 : 2);
	put_uint(codec->out, number);
	if (!all_known)
		put_text(codec->out, letters);
	free(letters);
}

static void get_values(struct codec *codec, struct values *values)
{
	struct items *in = codec->in;
	struct item array = get_kind(in, ITEM_ARRAY), letters;
	const uint64_t number = get_more(in, &array) ? get_uint(in, SCHEMAS_MAX) : SCHEMAS_MAX;

	in->bad |= number >= codec->schemas.count;
	if (in->bad)
		return;
	values->schema = codec->schemas.at[number];
	weigh(codec, values->schema->count * sizeof(*values->value));
	if (!get_more(in, &array))
		return;
	letters = get_kind(in, ITEM_TEXT);
	in->bad |= letters.number != values->schema->count;
	values->state = xcalloc(values->schema->count, sizeof(*values->state));
	for (size_t i = 0; !in->bad && i < letters.number; i++) {
		const char *letter = memchr(value_states, letters.text[i], sizeof(value_states));

		values->state[i] = letter ? (uint8_t)(letter - value_states) : VALUE_UNKNOWN;
	}
	get_rest(in, &array);
}

static double power_of_ten(uint64_t exponent)
{
	double power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

/* A real is its number of decimals and its digits. Returns false if it has too many. */
static bool put_real(byte_list *out, struct value value)
{
	const double digits = value.real * power_of_ten(value.decimals);

	if (!(digits > -(double)MANTISSA_MAX && digits < (double)MANTISSA_MAX) ||
	    value.decimals > DECIMALS_MAX)
		return false;
	put_array(out, 2);
	put_uint(out, value.decimals);
	put_int(out, (int64_t)(digits + (digits < 0 ? -0.5 : 0.5)));
	return true;
}

static struct value get_real(struct items *in)
{
	uint8_t decimals;

	in->bad |= get_kind(in, ITEM_ARRAY).number != 2;
	decimals = (uint8_t)get_uint(in, DECIMALS_MAX);
	return real_value((double)item_int(in, get_item(in), MANTISSA_MAX) / power_of_ten(decimals),
			  decimals);
}

/* Returns false if it is to be left out. */
static bool put_fact(byte_list *out, struct value fact)
{
	if (!value_is_known(fact))
		return false;
	if (fact.type == TYPE_REAL)
		return put_real(out, fact);
	if (fact.type == TYPE_FLAG)
		put_bool(out, fact.number);
	else if (fact.type == TYPE_NUMBER)
		put_uint(out, fact.number);
	else
		put_text(out, fact.text);
	return true;
}

static void get_fact(struct codec *codec, struct value **facts, enum fact_id id)
{
	struct items *in = codec->in;
	char text[FACT_TEXT_SIZE];

	if (!*facts) {
		weigh(codec, FACT_COUNT * sizeof(**facts));
		*facts = xcalloc(FACT_COUNT, sizeof(**facts));
	}
	if (get_if(in, ITEM_NULL)) {
		(*facts)[id] = ABSENT_VALUE;
	} else if (fact_table[id].type == TYPE_FLAG) {
		(*facts)[id] = flag_value(get_kind(in, ITEM_BOOL).number);
	} else if (fact_table[id].type == TYPE_NUMBER) {
		(*facts)[id] = number_value(get_uint(in, UINT64_MAX));
	} else if (fact_table[id].type == TYPE_REAL) {
		(*facts)[id] = get_real(in);
	} else {
		get_text(in, text, sizeof(text));
		(*facts)[id] = fact_text(id, text);
	}
}

/* Whether one of a table's maps has a field for the fact. */
static bool has_fact(const struct codec_field *maps, enum fact_id id)
{
	for (; maps->key; maps++)
		for (const struct codec_field *field = maps->detail;
		     maps->type == AS_MAP && field->key; field++)
			if (field->type == AS_FACT && field->number == id)
				return true;
	return false;
}

static void put_facts(byte_list *out, const struct value *facts, const struct codec_field *others)
{
	put_map(out);
	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const size_t start = out->count;

		if (facts[id].state == IS_UNKNOWN ||
		    (facts[id].state != IS_ABSENT && has_fact(others, id)))
			continue;
		put_text(out, fact_table[id].key);
		if (facts[id].state == IS_ABSENT)
			put_null(out);
		else if (!put_fact(out, facts[id]))
			out->count = start;
	}
	put_end(out);
}

static void get_facts(struct codec *codec, struct value **facts)
{
	struct item map = get_kind(codec->in, ITEM_MAP);

	/* They are written in the table's order, so each search goes on from the last. */
	for (enum fact_id id = 0; get_more(codec->in, &map);) {
		const struct item key = get_kind(codec->in, ITEM_TEXT);

		for (size_t i = 1; i < FACT_COUNT && !item_is(&key, fact_table[id].key); i++)
			id = (id + 1) % FACT_COUNT;
		if (item_is(&key, fact_table[id].key))
			get_fact(codec, facts, id);
		else
			get_skip(codec->in);
	}
}

/* Returns false if it has turned out to be empty. */
static bool put_member(struct codec *codec, const struct codec_field *field, const void *at)
{
	const struct codec_field *inner = field->detail;
	byte_list *out = codec->out;
	const size_t start = out->count;
	any_list list;

	switch (field->type) {
	case AS_NUMBER:
		put_uint(out, load(at, field->size));
		break;
	case AS_FLAG:
		put_bool(out, *(const bool *)at);
		break;
	case AS_TEXT:
		put_text(out, at);
		break;
	case AS_STRING:
	case AS_NAME:
		put_text(out, *(char *const *)at);
		break;
	case AS_CHOICE:
		put_text(out, ((const char *const *)field->detail)[load(at, field->size)]);
		break;
	case AS_CAUSE:
		put_cause(out, *(const int *)at);
		break;
	case AS_VALUES:
		put_values(codec, at);
		break;
	case AS_FACT:
		return put_fact(out, (*(struct value *const *)at)[field->number]);
	case AS_FACTS:
		put_facts(out, *(struct value *const *)at, inner);
		return out->count > start + EMPTY_MAP_BYTES;
	case AS_MAP:
		fields_put(codec, inner, at);
		return out->count > start + EMPTY_MAP_BYTES;
	case AS_POINTER:
		fields_put(codec, inner, *(void *const *)at);
		break;
	case AS_LIST:
		memcpy(&list, at, sizeof(list));
		put_array(out, list.count);
		for (size_t i = 0; i < list.count; i++)
			put_member(codec, inner, list.at + i * inner->size);
		return list.count;
	}
	return true;
}

static bool is_zero(const struct codec_field *field, const uint8_t *at)
{
	return field->type != AS_CHOICE && !at[0] &&
	       (field->type == AS_TEXT || memcmp(at, at + 1, field->size - 1) == 0);
}

void fields_put(struct codec *codec, const struct codec_field *fields, const void *from)
{
	put_map(codec->out);
	for (const struct codec_field *field = fields; field->key; field++) {
		const uint8_t *at = (const uint8_t *)from + field->offset;
		const size_t start = codec->out->count;

		if (is_zero(field, at))
			continue;
		put_text(codec->out, field->key);
		if (!put_member(codec, field, at))
			codec->out->count = start;
	}
	put_end(codec->out);
}

/* A name from a later release reads as the last choice, which must be the one that claims least. */
static size_t get_choice(struct items *in, const char *const *names, size_t count)
{
	const struct item name = get_kind(in, ITEM_TEXT);
	size_t i = 0;

	while (i + 1 < count && !item_is(&name, names[i]))
		i++;
	return i;
}

static const char *get_name(struct codec *codec)
{
	char name[NAME_BYTES_MAX + 1];
	const struct schema *schema;

	get_text(codec->in, name, sizeof(name));
	schema = codec_intern(codec, FAMILY_UNKNOWN, (const char *const[]){ name }, 1);
	return schema ? schema->name[0].text : NULL;
}

static void get_member(struct codec *codec, const struct codec_field *field, void *at)
{
	const struct codec_field *inner = field->detail;
	struct items *in = codec->in;
	any_list list = { 0 };
	struct item item;

	switch (field->type) {
	case AS_NUMBER:
		store(at, field->size, get_uint(in, UINT64_MAX >> (64 - 8 * field->size)));
		break;
	case AS_FLAG:
		*(bool *)at = get_kind(in, ITEM_BOOL).number;
		break;
	case AS_TEXT:
		get_text(in, at, field->size);
		break;
	case AS_STRING:
		item = get_kind(in, ITEM_TEXT);
		if (weigh(codec, item.number))
			*(char **)at = xstrndup(item.text, item.number);
		break;
	case AS_NAME:
		*(const char **)at = get_name(codec);
		break;
	case AS_CHOICE:
		store(at, field->size, get_choice(in, field->detail, field->number));
		break;
	case AS_CAUSE:
		*(int *)at = get_cause(in);
		break;
	case AS_VALUES:
		get_values(codec, at);
		break;
	case AS_FACT:
		get_fact(codec, at, (enum fact_id)field->number);
		break;
	case AS_FACTS:
		get_facts(codec, at);
		break;
	case AS_MAP:
		fields_get(codec, inner, at);
		break;
	case AS_POINTER:
		weigh(codec, field->number);
		*(void **)at = xcalloc(1, field->number);
		fields_get(codec, inner, *(void **)at);
		break;
	case AS_LIST:
		item = get_kind(in, ITEM_ARRAY);
		while (get_more(in, &item) && weigh(codec, inner->size)) {
			if (list.count == list.room)
				list.at = vec_grow(list.at, &list.room, inner->size);
			get_member(codec, inner,
				   memset(list.at + list.count++ * inner->size, 0, inner->size));
		}
		memcpy(at, &list, sizeof(list));
	}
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
			get_member(codec, &fields[i], (uint8_t *)to + fields[i].offset);
		}
	}
}
