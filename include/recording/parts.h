/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copying a part, and seeing all of its counters' values as one row of numbers. */
#ifndef PARTS_H
#define PARTS_H

#include "model/reading.h"

typedef VEC(uint64_t) number_list;

/* A slot's numbers, and the places of those that its moves add to. */
struct number_row {
	number_list numbers;
	id_list movers;
};

/* If the count is neither the row's nor 0, all its numbers become 0 and it has no movers. */
void number_row_fit(struct number_row *row, size_t count);
void number_row_free(struct number_row *row);

size_t part_count_numbers(const struct part *part);
/* The part's own values come first, and then those of each QP counter. */
void part_list_numbers(const struct part *part, number_list *numbers);
/* Makes it a value that nobody asked for. */
void values_skip(struct values *values, size_t i);
/* Copies all but the counters' values, which it takes from `numbers`. */
void part_copy(struct part *to, const struct part *from, const uint64_t *numbers);

#endif
