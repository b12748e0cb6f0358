/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counter names, escaped and filtered once for each schema instead of once for each value. */
#ifndef KEYS_H
#define KEYS_H

#include "base/globs.h"
#include "model/schema.h"
#include "output/out.h"

struct key {
	size_t offset; /* in the set's text; one more key than there are names marks its end */
	size_t length; /* 0 if the filter leaves the counter out */
};

/* Most counters read 0, so `text` has every key with that value, to be copied in long runs. */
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
	const char *after_value;
	VEC(struct key_set *) sets;
};

const struct key_set *keys_for(struct key_cache *cache, const struct schema *schema);
/* Whether names were seen, and the filter wanted none of them. */
bool keys_all_refused(const struct key_cache *cache);
void keys_free(struct key_cache *cache);

/* Prints one set. Counters that are not mentioned, in rising order, are printed as 0. */
struct key_printer {
	struct out *out;
	const struct key_set *keys;
	bool omit_zeros;
	bool is_first; /* nothing is printed yet, so a key's first byte, its comma, is left out */
	size_t done;
};

void keys_leave_out(struct key_printer *printer, size_t i);
/* Prints the key, which must be a wanted one. The caller prints the value and what follows it. */
void keys_begin_value(struct key_printer *printer, size_t i);
void keys_finish(struct key_printer *printer);

#endif
