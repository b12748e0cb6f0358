// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/numbers.h"

#include <inttypes.h>

#define QUOTE_MAX 64

static int quoted_length(size_t length)
{
	return length < QUOTE_MAX ? (int)length : QUOTE_MAX;
}

static unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return (unsigned int)(c - '0');
	if (c >= 'a' && c <= 'f')
		return (unsigned int)(c - 'a') + 10;
	if (c >= 'A' && c <= 'F')
		return (unsigned int)(c - 'A') + 10;
	return 16;
}

int number_parse(const char *text, size_t length, uint64_t min, uint64_t max, uint64_t *number,
		 struct stat_error *err)
{
	const bool hex = length > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
	const unsigned int base = hex ? 16 : 10;
	bool overflow = false;
	uint64_t value = 0;

	if (!length)
		return error_set(err, EINVAL, "a number is missing");
	for (size_t i = hex ? 2 : 0; i < length; i++) {
		const unsigned int digit = digit_value(text[i]);

		if (digit >= base)
			return error_set(err, EINVAL, "\"%.*s\" is not a decimal or 0x hex number",
					 quoted_length(length), text);
		overflow |= __builtin_mul_overflow(value, base, &value);
		overflow |= __builtin_add_overflow(value, digit, &value);
	}
	if (overflow || value < min || value > max)
		return error_set(err, ERANGE, "%.*s is out of range (%" PRIu64 " to %" PRIu64 ")",
				 quoted_length(length), text, min, max);
	*number = value;
	return 0;
}

int decimal_parse(const char *text, size_t length, double *number, struct stat_error *err)
{
	double value = 0, scale = 1;
	size_t digits = 0, i;
	bool point = false;

	for (i = 0; i < length; i++) {
		if (text[i] == '.' && !point) {
			point = true;
		} else if (digit_value(text[i]) < 10) {
			value = value * 10 + digit_value(text[i]);
			scale *= point ? 10 : 1;
			digits++;
		} else {
			break;
		}
	}
	if (i < length || !digits || digits > 30)
		return error_set(err, EINVAL, "\"%.*s\" is not a number such as 5 or 0.25",
				 quoted_length(length), text);
	*number = value / scale;
	return 0;
}

static int range_parse(const char *text, size_t length, uint32_t min, uint32_t max,
		       struct range *range, struct stat_error *err)
{
	const char *dash = length > 1 ? memchr(text + 1, '-', length - 1) : NULL;
	const size_t head = dash ? (size_t)(dash - text) : length;
	uint64_t first = 0, last;

	if (number_parse(text, head, min, max, &first, err))
		return -err->cause;
	last = first;
	if (dash && number_parse(dash + 1, length - head - 1, min, max, &last, err))
		return -err->cause;
	if (last < first)
		return error_set(err, EINVAL, "the range %.*s runs backwards",
				 quoted_length(length), text);
	*range = (struct range){ (uint32_t)first, (uint32_t)last };
	return 0;
}

static int range_compare(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->first, ((const struct range *)b)->first);
}

static void ranges_merge(range_list *ranges)
{
	size_t kept = 0;

	vec_sort(ranges, range_compare);
	vec_for_each(range, ranges) {
		if (!kept || range->first > (uint64_t)ranges->at[kept - 1].last + 1)
			ranges->at[kept++] = *range;
		else if (range->last > ranges->at[kept - 1].last)
			ranges->at[kept - 1].last = range->last;
	}
	ranges->count = kept;
}

int ranges_parse(const char *text, uint32_t min, uint32_t max, range_list *ranges,
		 struct stat_error *err)
{
	for (;;) {
		const size_t length = strcspn(text, ",");
		struct range range = { 0 };

		if (range_parse(text, length, min, max, &range, err)) {
			vec_free(ranges);
			return -err->cause;
		}
		vec_push(ranges, range);
		if (!text[length])
			break;
		text += length + 1;
	}
	ranges_merge(ranges);
	return 0;
}

static int range_locate(const void *key, const void *item)
{
	const uint32_t id = *(const uint32_t *)key;
	const struct range *range = item;

	return (id > range->last) - (id < range->first);
}

bool ranges_have(const range_list *ranges, uint32_t id)
{
	return vec_find(ranges, &id, range_locate) != NULL;
}

uint64_t ranges_size(const range_list *ranges)
{
	uint64_t size = 0;

	vec_for_each(range, ranges)
		size += (uint64_t)range->last - range->first + 1;
	return size;
}

void ranges_expand(const range_list *ranges, id_list *ids)
{
	vec_for_each(range, ranges)
		for (uint64_t id = range->first; id <= range->last; id++)
			vec_push(ids, (uint32_t)id);
}
