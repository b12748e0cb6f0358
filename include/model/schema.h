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

/* Two schemas are equal exactly if their addresses are. */
struct schema {
	size_t count;
	struct schema_name *name;
	/* private */
	enum counter_family source;
	struct schema_meaning *_Atomic meaning;
};

/*
 * `source` is FAMILY_PORT, FAMILY_NETDEV, FAMILY_PCIE, or FAMILY_UNKNOWN for any driver. Copies the
 * names. Any thread may make and use schemas, and they last as long as the program.
 */
const struct schema *schema_intern(enum counter_family source, const char *const *names,
				   size_t count);
/* For a program that meets ever new names. No schema may be in use. */
void schemas_free(void);

/*
 * The catalogue's row for each name, or a borrowed one; never NULL. A name that it lacks gets a row
 * for a 64-bit counter of FAMILY_UNKNOWN whose name and texts are NULL.
 */
const struct counter_info *const *schema_info(const struct schema *schema);
/* The driver whose names these are, or the source that the schema was made with. */
enum counter_family schema_family(const struct schema *schema);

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
/* Which counter holds the flushes that counter `i` includes; schema->count if none does. */
size_t schema_find_flushes(const struct schema *schema, size_t i);

enum value_state {
	VALUE_KNOWN,
	VALUE_UNKNOWN,	/* the read failed */
	VALUE_SKIPPED,	/* nobody asked for it */
	VALUE_DEFERRED, /* put off, to keep the budget */
};

/* One reading of a set of counters. All zeros is no reading. */
struct values {
	const struct schema *schema;
	uint64_t *value;
	uint8_t *state; /* enum value_state for each; NULL if all are known */
};

/* Replaces the reading with zeros that are all in one state. */
void values_reset(struct values *values, const struct schema *schema, enum value_state state);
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
const struct schema *schema_union(const struct schema *a, const struct schema *b);

#endif
