/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps each text once, and numbers the texts from 0 in the order of their arrival. */
#ifndef NAME_TABLE_H
#define NAME_TABLE_H

#include "base/util.h"

/* All zeros is the empty table. */
struct name_table {
	word_list names; /* by number; a text stays where it is until the table is freed */
	/* private */
	uint32_t *slots; /* one more than a text's number, or 0 */
	size_t slot_count;
};

/* The text's number. It is added, as a copy, unless it is there. */
uint32_t name_table_add(struct name_table *table, const char *text);
void name_table_free(struct name_table *table);

#endif
