/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counter names, escaped and filtered once for each schema instead of once for each value. */
#ifndef KEYS_H
#define KEYS_H

#include "base/globs.h"
#include "model/schema.h"
#include "output/out.h"

/* Writes a name as a format needs it. */
typedef void key_writer(struct out *out, const char *name);

struct key {
	const char *name;
	const char *escaped; /* not terminated; KEY_CHUNK bytes past its end may be read */
	size_t length;	     /* of `escaped` */
	bool wanted;	     /* by the filter */
	bool is_label; /* a field that identifies a record, such as "port", has this name too */
};

struct key_set {
	const struct schema *schema;
	struct key *key; /* one for each name */
	size_t wanted;
	struct out text; /* holds the escaped names */
};

struct key_cache {
	const glob_list *globs;
	key_writer *write;
	VEC(struct key_set *) sets;
	const struct key_set *totals;
};

const struct key_set *keys_for(struct key_cache *cache, const struct schema *schema);
/* Those of the four throughput totals, from ROLE_FIRST on. */
const struct key_set *keys_of_totals(struct key_cache *cache);
/* Whether names were seen, and the filter wanted none of them. */
bool keys_all_refused(const struct key_cache *cache);
void keys_free(struct key_cache *cache);

/* Copies of a fixed size need no call, and names are most of what is printed. */
#define KEY_CHUNK 32

static inline void out_key(struct out *out, const struct key *key)
{
	char *at = out_reserve(out, key->length + KEY_CHUNK);

	for (size_t done = 0; done < key->length; done += KEY_CHUNK)
		memcpy(at + done, key->escaped + done, KEY_CHUNK);
	out->used += key->length;
}

#endif
