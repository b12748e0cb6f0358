/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counter names and values. Many rows have the same names, so each list of names is kept once. */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "base/util.h"
#include "model/catalogue.h"

struct schema_name {
	const char *text;
	size_t length;
};

/* Two schemas from one pool are equal exactly if their addresses are. */
struct schema {
	size_t count;
	struct schema_name *name;
	/* private */
	enum counter_family source;
	struct schema_meaning *meaning;
};

struct schema_pool {
	VEC(struct schema *) all;
	/* The decoder's first guess: the last names, and the reply that had them. */
	const struct schema *recent;
	char *reply;
	size_t reply_bytes;
	id_list value_offsets;
};

/* `source` is FAMILY_PORT, FAMILY_NETDEV, or FAMILY_UNKNOWN for any driver. Copies the names. */
const struct schema *schema_intern(struct schema_pool *pool, enum counter_family source,
				   const char *const *names, size_t count);
void schema_pool_free(struct schema_pool *pool);

/*
 * The catalogue's row for each name; never NULL. A name that it lacks gets a row for a 64-bit
 * counter of FAMILY_UNKNOWN whose name and texts are NULL.
 */
const struct counter_info *const *schema_info(const struct schema *schema);

enum role_set {
	ROLES_ALL,
	ROLES_STANDING, /* of counters that are not optional */
	ROLES_NAMED,	/* of counters that have their total's own name, such as "rx_bytes" */
	ROLE_SETS,
};

/* A bit for each enum counter_role in the set. The schema may be NULL. */
unsigned int schema_roles(const struct schema *schema, enum role_set set);
/* Returns schema->count if the name is not there. */
size_t schema_find(const struct schema *schema, const char *name);

enum value_state {
	VALUE_KNOWN,
	VALUE_UNKNOWN, /* the read failed */
	VALUE_SKIPPED, /* nobody asked for it */
};

/* One reading of a set of counters. All zeros is no reading. */
struct values {
	const struct schema *schema;
	uint64_t *value;
	uint8_t *state; /* enum value_state for each; NULL if all are known */
};

/* Replaces the reading with zeros that are all in one state. */
void values_reset(struct values *values, const struct schema *schema, enum value_state state);
/* Adds by name; a name that `sum` lacks is appended. Both must be fully known. */
void values_add(struct schema_pool *pool, struct values *sum, const struct values *part);
void values_free(struct values *values);

static inline size_t values_count(const struct values *values)
{
	return values->schema ? values->schema->count : 0;
}

static inline enum value_state values_state(const struct values *values, size_t i)
{
	return values->state ? (enum value_state)values->state[i] : VALUE_KNOWN;
}

/* The names of `a`, then those that only `b` has. `a` may be NULL. */
const struct schema *schema_union(struct schema_pool *pool, const struct schema *a,
				  const struct schema *b);

#endif
