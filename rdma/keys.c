// SPDX-License-Identifier: GPL-2.0-or-later
#include "keys.h"

const struct key_set *keys_for(struct key_cache *cache, const struct schema *schema)
{
	struct key_set *set;

	vec_for_each(known, &cache->sets)
		if ((*known)->schema == schema)
			return *known;
	set = xcalloc(1, sizeof(*set));
	set->schema = schema;
	set->text.fd = OUT_MEMORY;
	set->key = xcalloc(schema->count, sizeof(*set->key));
	for (size_t i = 0; i < schema->count; i++) {
		if (!globs_allow(cache->globs, schema->name[i].text))
			continue;
		set->key[i].offset = set->text.used;
		cache->write(cache->context, &set->text, schema->name[i].text);
		set->key[i].length = set->text.used - set->key[i].offset;
		set->wanted++;
	}
	vec_push(&cache->sets, set);
	return set;
}

bool keys_all_refused(const struct key_cache *cache)
{
	vec_for_each(set, &cache->sets)
		if ((*set)->wanted)
			return false;
	return cache->sets.count && cache->globs && cache->globs->count;
}

void keys_free(struct key_cache *cache)
{
	vec_for_each(set, &cache->sets) {
		out_free(&(*set)->text);
		free((*set)->key);
		free(*set);
	}
	vec_free(&cache->sets);
}
