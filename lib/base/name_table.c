// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/name_table.h"

#define SLOTS_MIN 64

/* The slot that has the text, or else the free one where it belongs. */
static uint32_t *slot_of(const struct name_table *table, const char *text)
{
	for (size_t i = hash_bytes(HASH_START, text, strlen(text));; i++) {
		uint32_t *slot = &table->slots[i & (table->slot_count - 1)];

		if (!*slot || strcmp(table->names.at[*slot - 1], text) == 0)
			return slot;
	}
}

static void grow(struct name_table *table)
{
	free(table->slots);
	table->slot_count = table->slot_count ? 2 * table->slot_count : SLOTS_MIN;
	table->slots = xcalloc(table->slot_count, sizeof(*table->slots));
	for (uint32_t i = 0; i < table->names.count; i++)
		*slot_of(table, table->names.at[i]) = i + 1;
}

uint32_t name_table_add(struct name_table *table, const char *text)
{
	uint32_t *slot;

	if (2 * table->names.count >= table->slot_count)
		grow(table);
	slot = slot_of(table, text);
	if (!*slot) {
		vec_push(&table->names, xstrdup(text));
		*slot = (uint32_t)table->names.count;
	}
	return *slot - 1;
}

void name_table_free(struct name_table *table)
{
	words_free(&table->names);
	free(table->slots);
	*table = (struct name_table){ 0 };
}
