// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/keys.h"

const struct key_set *keys_for(struct key_cache *cache, const struct schema *schema)
{
	struct key_set *set;

	vec_for_each(known, &cache->sets)
		if ((*known)->schema == schema)
			return *known;
	set = xcalloc(1, sizeof(*set));
	set->schema = schema;
	set->text.fd = OUT_MEMORY;
	set->key = xcalloc(schema->count + 1, sizeof(*set->key));
	for (size_t i = 0; i < schema->count; i++) {
		if (globs_allow(cache->globs, schema->name[i].text)) {
			cache->write(cache->context, &set->text, schema->name[i].text);
			set->key[i].length = set->text.used - set->key[i].offset;
			out_char(&set->text, '0');
			out_string(&set->text, cache->after_value);
			set->wanted++;
		}
		set->key[i + 1].offset = set->text.used;
	}
	vec_push(&cache->sets, set);
	return set;
}

/* Prints what is pending before counter `i`, and `more` bytes of its own text. */
static void print_up_to(struct key_printer *printer, size_t i, size_t more)
{
	const struct key_set *keys = printer->keys;
	const size_t to = keys->key[i].offset + more;
	size_t from = keys->key[printer->omit_zeros ? i : printer->done].offset;

	printer->done = i + 1;
	if (from == to)
		return;
	from += printer->is_first;
	printer->is_first = false;
	out_bytes(printer->out, keys->text.at + from, to - from);
}

void keys_leave_out(struct key_printer *printer, size_t i)
{
	print_up_to(printer, i, 0);
}

void keys_begin_value(struct key_printer *printer, size_t i)
{
	print_up_to(printer, i, printer->keys->key[i].length);
}

void keys_finish(struct key_printer *printer)
{
	print_up_to(printer, printer->keys->schema->count, 0);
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
