/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers, lists and ranges as users type them. */
#ifndef NUMBERS_H
#define NUMBERS_H

#include "base/stat_error.h"

struct range {
	uint32_t first, last;
};

/* Sorted, with no overlaps. */
typedef VEC(struct range) range_list;

/* Decimal (a leading zero changes nothing) or 0x hex, and nothing else around it. */
int number_parse(const char *text, size_t length, uint64_t min, uint64_t max, uint64_t *number,
		 struct stat_error *err);
/* Digits with an optional fraction: no sign, no exponent, and a point in every locale. */
int decimal_parse(const char *text, size_t length, double *number, struct stat_error *err);

/* "178,180-190". Leaves the list empty on an error. */
int ranges_parse(const char *text, uint32_t min, uint32_t max, range_list *ranges,
		 struct stat_error *err);
bool ranges_have(const range_list *ranges, uint32_t id);
uint64_t ranges_size(const range_list *ranges);
/* Appends every id; check ranges_size() first. */
void ranges_expand(const range_list *ranges, id_list *ids);

/* As a filter, where an empty list lets everything pass. */
static inline bool ranges_allow(const range_list *ranges, uint32_t id)
{
	return !ranges->count || ranges_have(ranges, id);
}

#endif
