// SPDX-License-Identifier: GPL-2.0-or-later
#include "units.h"

#include <stdio.h>

/* Printed as integers, so that the point is a point in any locale. */
static struct amount scaled(double number, const char *space, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E", "Z" };
	size_t prefix = 0;
	struct amount amount;
	unsigned int hundredths, tenths;

	while (number >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes)) {
		number /= 1000;
		prefix++;
	}
	number = number < 999999 ? number : 999999;
	hundredths = (unsigned int)(number * 100 + 0.5);
	tenths = (unsigned int)(number * 10 + 0.5);
	if (tenths >= 1000 || (!prefix && hundredths % 100 == 0))
		snprintf(amount.text, sizeof(amount.text), "%u%s%s%s", (unsigned int)(number + 0.5),
			 space, prefixes[prefix], unit);
	else if (hundredths >= 1000)
		snprintf(amount.text, sizeof(amount.text), "%u.%u%s%s%s", tenths / 10, tenths % 10,
			 space, prefixes[prefix], unit);
	else
		snprintf(amount.text, sizeof(amount.text), "%u.%02u%s%s%s", hundredths / 100,
			 hundredths % 100, space, prefixes[prefix], unit);
	return amount;
}

struct amount amount_bit_rate(double bytes_per_second)
{
	return scaled(bytes_per_second * 8, " ", "b/s");
}

struct amount amount_bytes(double bytes)
{
	return scaled(bytes, " ", "B");
}

struct amount amount_count(double count)
{
	return scaled(count, "", "");
}
