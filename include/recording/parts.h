/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copying a part, and seeing all of its counters' values as one row of numbers. */
#ifndef PARTS_H
#define PARTS_H

#include "model/reading.h"

typedef VEC(uint64_t) number_list;

/* The part's own values come first, and then those of each QP counter. */
size_t part_count_numbers(const struct part *part);
void part_list_numbers(const struct part *part, number_list *numbers);
/* Copies all but the counters' values, which it takes from `numbers`. */
void part_copy(struct part *to, const struct part *from, const uint64_t *numbers);

#endif
