// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/schema.h"

#include <pthread.h>

struct schema_meaning {
	enum counter_family family;
	unsigned int roles[ROLE_SETS];
	struct counter_info *adapted; /* room for the rows that are not the catalogue's own */
	const struct counter_info *info[];
};

static VEC(struct schema *) schemas;
static pthread_mutex_t schemas_lock = PTHREAD_MUTEX_INITIALIZER;

static bool schema_is(const struct schema *schema, enum counter_family source,
		      const char *const *names, size_t count)
{
	if (schema->source != source || schema->count != count)
		return false;
	for (size_t i = 0; i < count; i++)
		if (strcmp(schema->name[i].text, names[i]) != 0)
			return false;
	return true;
}

static const struct schema *find_or_add(enum counter_family source, const char *const *names,
					size_t count)
{
	struct schema *schema;

	vec_for_each(known, &schemas)
		if (schema_is(*known, source, names, count))
			return *known;
	schema = xcalloc(1, sizeof(*schema));
	schema->count = count;
	schema->source = source;
	schema->name = xcalloc(count, sizeof(*schema->name));
	for (size_t i = 0; i < count; i++) {
		schema->name[i].length = strlen(names[i]);
		schema->name[i].text = xstrndup(names[i], schema->name[i].length);
	}
	vec_push(&schemas, schema);
	return schema;
}

const struct schema *schema_intern(enum counter_family source, const char *const *names,
				   size_t count)
{
	const struct schema *schema;

	pthread_mutex_lock(&schemas_lock);
	schema = find_or_add(source, names, count);
	pthread_mutex_unlock(&schemas_lock);
	return schema;
}

void schemas_free(void)
{
	vec_for_each(schema, &schemas) {
		for (size_t i = 0; i < (*schema)->count; i++)
			free((char *)(*schema)->name[i].text);
		free((*schema)->name);
		if ((*schema)->meaning)
			free((*schema)->meaning->adapted);
		free((*schema)->meaning);
		free(*schema);
	}
	vec_free(&schemas);
}

/* A driver that the catalogue does not know still has throughput if it uses the common names. */
static const struct counter_info *info_of_unknown(const char *name, bool unknown_driver)
{
	static const struct counter_info rows[] = {
		[ROLE_NONE] = { .bits = 64, .unit = UNIT_NONE },
		{ .bits = 64, .class = CLASS_TRAFFIC, .unit = UNIT_BYTES, .role = ROLE_RX_BYTES },
		{ .bits = 64, .class = CLASS_TRAFFIC, .unit = UNIT_BYTES, .role = ROLE_TX_BYTES },
		{ .bits = 64,
		  .class = CLASS_TRAFFIC,
		  .unit = UNIT_PACKETS,
		  .role = ROLE_RX_PACKETS },
		{ .bits = 64,
		  .class = CLASS_TRAFFIC,
		  .unit = UNIT_PACKETS,
		  .role = ROLE_TX_PACKETS },
	};

	for (size_t i = 1; unknown_driver && i < ARRAY_SIZE(rows); i++)
		if (strcmp(name, counter_role_name(rows[i].role)) == 0)
			return &rows[i];
	return &rows[ROLE_NONE];
}

static const char **names_of(const struct schema *schema, size_t spare)
{
	const char **names = xcalloc(schema->count + spare, sizeof(*names));

	for (size_t i = 0; i < schema->count; i++)
		names[i] = schema->name[i].text;
	return names;
}

/* The length of a vendor's prefix: a first word that all of several names have. */
static size_t shared_prefix(const struct schema *schema)
{
	const char *first = schema->count > 1 ? schema->name[0].text : "";
	const size_t length = strcspn(first, "_") + 1;

	if (!first[length - 1])
		return 0;
	for (size_t i = 1; i < schema->count; i++)
		if (strncmp(schema->name[i].text, first, length) != 0)
			return 0;
	return length;
}

/* Takes a vendor's prefix off `names` if only that makes them a known driver's. */
static enum counter_family recognise(const struct schema *schema, const char **names)
{
	const enum counter_family family =
		schema->source ? schema->source : catalogue_family_of(names, schema->count);
	const size_t prefix = family ? 0 : shared_prefix(schema);

	if (!prefix)
		return family;
	for (size_t i = 0; i < schema->count; i++)
		names[i] += prefix;
	return catalogue_family_of(names, schema->count);
}

/* The row for name `i`, which is `bare` without a vendor's prefix. */
static const struct counter_info *
row_for(const struct schema *schema, struct schema_meaning *meaning, size_t i, const char *bare)
{
	const char *name = schema->name[i].text;
	const struct counter_info *own = catalogue_find(meaning->family, bare);
	const struct counter_info *unknown = info_of_unknown(name, !meaning->family);
	struct counter_info *adapted = &meaning->adapted[i];

	if (own)
		*adapted = *own;
	else if (unknown->role ||
		 !(catalogue_borrow(name, adapted) || catalogue_borrow(bare, adapted)))
		return unknown;
	/* Its ports count the same events, which must not be judged or added up twice. */
	if (strncmp(name, DEVICE_TOTAL_PREFIX, strlen(DEVICE_TOTAL_PREFIX)) == 0) {
		adapted->class = CLASS_RESOURCE;
		adapted->role = ROLE_NONE;
		adapted->signal = MEANS_NOTHING;
		adapted->flags = 0;
		return adapted;
	}
	/* Traffic that is there both with and without a prefix counts once. */
	if (own && own->role && strcmp(name, own->name) != 0 &&
	    schema_find(schema, own->name) < schema->count) {
		adapted->role = ROLE_NONE;
		return adapted;
	}
	return own ? own : adapted;
}

static struct schema_meaning *look_up(const struct schema *schema)
{
	struct schema_meaning *meaning =
		xcalloc(1, sizeof(*meaning) + schema->count * sizeof(void *));
	const char **names = names_of(schema, 0);

	meaning->family = recognise(schema, names);
	meaning->adapted = xcalloc(schema->count, sizeof(*meaning->adapted));
	for (size_t i = 0; i < schema->count; i++) {
		const struct counter_info *info = row_for(schema, meaning, i, names[i]);

		meaning->info[i] = info;
		if (!info->role)
			continue;
		meaning->roles[ROLES_ALL] |= 1U << info->role;
		if (!(info->flags & COUNTER_OPTIONAL))
			meaning->roles[ROLES_STANDING] |= 1U << info->role;
		if (strcmp(schema->name[i].text, counter_role_name(info->role)) == 0)
			meaning->roles[ROLES_NAMED] |= 1U << info->role;
	}
	free(names);
	return meaning;
}

/* Looked up on first use: "show", which scripts poll, never needs it. */
static const struct schema_meaning *meaning_of(const struct schema *schema)
{
	if (!schema->meaning) {
		pthread_mutex_lock(&schemas_lock);
		if (!schema->meaning)
			((struct schema *)schema)->meaning = look_up(schema);
		pthread_mutex_unlock(&schemas_lock);
	}
	return schema->meaning;
}

const struct counter_info *const *schema_info(const struct schema *schema)
{
	return meaning_of(schema)->info;
}

enum counter_family schema_family(const struct schema *schema)
{
	return meaning_of(schema)->family;
}

unsigned int schema_roles(const struct schema *schema, enum role_set set)
{
	return schema ? meaning_of(schema)->roles[set] : 0;
}

size_t schema_find(const struct schema *schema, const char *name)
{
	size_t i = 0;

	while (i < schema->count && strcmp(schema->name[i].text, name) != 0)
		i++;
	return i;
}

size_t schema_find_flushes(const struct schema *schema, size_t i)
{
	const struct counter_info *const *info = schema_info(schema);

	for (size_t j = 0; info[i]->flushes && j < schema->count; j++)
		if ((info[j]->flags & COUNTER_FLUSHES) &&
		    strcmp(info[j]->name, info[i]->flushes) == 0)
			return j;
	return schema->count;
}

const struct schema *schema_union(const struct schema *a, const struct schema *b)
{
	const struct schema *both;
	const char **names;
	size_t count;

	if (!a || a == b)
		return b;
	names = names_of(a, b->count);
	count = a->count;
	for (size_t i = 0; i < b->count; i++)
		if (schema_find(a, b->name[i].text) == a->count)
			names[count++] = b->name[i].text;
	both = schema_intern(a->source, names, count);
	free(names);
	return both;
}

void values_reset(struct values *values, const struct schema *schema, enum value_state state)
{
	values_free(values);
	values->schema = schema;
	values->value = xcalloc(schema->count, sizeof(*values->value));
	if (state != VALUE_KNOWN) {
		values->state = xcalloc(schema->count, sizeof(*values->state));
		memset(values->state, state, schema->count);
	}
}

void values_free(struct values *values)
{
	free(values->value);
	free(values->state);
	*values = (struct values){ 0 };
}
