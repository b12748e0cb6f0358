// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/keys.h"

#include "model/throughput.h"

static bool is_label(const char *name)
{
	static const char *const labels[] = { "ifindex", "ifname", "port", "cntn",
					      "qp-type", "pid",	   "pids", "comm",
					      "owner",	 "lqpn",   "mrn" };

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (name[0] == labels[i][0] && strcmp(name, labels[i]) == 0)
			return true;
	return false;
}

const struct key_set *keys_for(struct key_cache *cache, const struct schema *schema)
{
	struct key_set *set;

	vec_for_each(known, &cache->sets)
		if ((*known)->schema == schema)
			return *known;
	set = xcalloc(1, sizeof(*set));
	*set = (struct key_set){ schema, xcalloc(schema->count, sizeof(*set->key)),
				 .text.fd = OUT_MEMORY };
	for (size_t i = 0; i < schema->count; i++) {
		const char *name = schema->name[i].text;
		const size_t before = set->text.used;

		cache->write(&set->text, name);
		set->key[i] = (struct key){ name, NULL, set->text.used - before,
					    globs_allow(cache->globs, name), is_label(name) };
		set->wanted += set->key[i].wanted;
	}
	out_reserve(&set->text, KEY_CHUNK);
	/* The text moves while it grows, so the pointers into it come last. */
	for (size_t i = 0, offset = 0; i < schema->count; offset += set->key[i++].length)
		set->key[i].escaped = set->text.at + offset;
	vec_push(&cache->sets, set);
	return set;
}

const struct key_set *keys_of_totals(struct key_cache *cache)
{
	const char *names[ROLE_END - ROLE_FIRST];

	if (cache->totals)
		return cache->totals;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		names[role - ROLE_FIRST] = counter_role_name(role);
	cache->totals = keys_for(cache, schema_intern(FAMILY_UNKNOWN, names, ARRAY_SIZE(names)));
	return cache->totals;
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
