// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/units.h"

#include <stdio.h>
#include <time.h>

static char *put_text(char *at, const char *text)
{
	while (*text)
		*at++ = *text++;
	return at;
}

/* Digit by digit: printf() is slow for every tick, and its point depends on the locale. */
static struct amount scaled(double number, const char *space, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E", "Z" };
	struct amount amount = { "" };
	unsigned int digits, one = 100;
	char *at = amount.text;
	size_t prefix = 0;

	for (; number >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		number /= 1000;
	number = number < 999.5 ? number : 999;
	digits = (unsigned int)(number * one + 0.5);
	if (!prefix && digits % one == 0) {
		digits /= one;
		one = 1;
	}
	while (digits >= 1000) {
		one /= 10;
		digits = (unsigned int)(number * one + 0.5);
	}
	for (unsigned int place = 100; place; place /= 10) {
		if (digits >= place || place <= one)
			*at++ = (char)('0' + digits / place % 10);
		if (place == one && one > 1)
			*at++ = '.';
	}
	put_text(put_text(put_text(at, space), prefixes[prefix]), unit);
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

struct amount time_of_day(int64_t wall_ns, int64_t interval_ns)
{
	const time_t seconds = wall_ns / NS_PER_S;
	struct amount clock = { "" };
	struct tm local = { 0 };
	size_t length;

	localtime_r(&seconds, &local);
	length = strftime(clock.text, sizeof(clock.text), "%H:%M:%S", &local);
	if (interval_ns % NS_PER_S)
		snprintf(clock.text + length, sizeof(clock.text) - length, ".%03d",
			 (int)(wall_ns % NS_PER_S / NS_PER_MS));
	return clock;
}
