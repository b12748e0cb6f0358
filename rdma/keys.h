/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counter names, escaped and filtered once for each schema instead of once for each value. */
#ifndef KEYS_H
#define KEYS_H

#include "globs.h"
#include "out.h"
#include "schema.h"

struct key {
	size_t offset; /* in the set's text */
	size_t length; /* 0 if the filter leaves the counter out */
};

struct key_set {
	const struct schema *schema;
	struct out text;
	struct key *key;
	size_t wanted;
};

struct key_cache {
	const glob_list *globs;
	/* Writes all that goes before the counter's value. */
	void (*write)(const void *context, struct out *out, const char *name);
	const void *context;
	VEC(struct key_set *) sets;
};

const struct key_set *keys_for(struct key_cache *cache, const struct schema *schema);
/* Whether names were seen, and the filter wanted none of them. */
bool keys_all_refused(const struct key_cache *cache);
void keys_free(struct key_cache *cache);

static inline void key_print(struct out *out, const struct key_set *keys, size_t i)
{
	out_bytes(out, keys->text.at + keys->key[i].offset, keys->key[i].length);
}

#endif
