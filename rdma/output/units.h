/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For people: quantities with three significant digits and a decimal prefix, and times of day. */
#ifndef UNITS_H
#define UNITS_H

#include "sample/meter.h"

struct amount {
	char text[24];
};

/* "12.3 Gb/s", from bytes a second. */
struct amount amount_bit_rate(double bytes_per_second);
/* "1.23 GB" */
struct amount amount_bytes(double bytes);
/* "7", "0.25", "1.50M" */
struct amount amount_count(double count);
/* A tally's rate as a count or in bits, with "?" for the number if it is unknown. */
struct amount tally_rate(const struct tally *tally);
struct amount tally_bit_rate(const struct tally *bytes);
/* "1.50M/s"; for a counter of pause time, "400k/s, 40% of the time". `info` may be NULL. */
struct phrase rate_phrase(const struct counter_info *info, double rate);
struct phrase tally_rate_phrase(const struct counter_info *info, const struct tally *tally);
/* "10:42:07", with milliseconds unless `interval_ns` is whole seconds. */
struct amount time_of_day(int64_t wall_ns, int64_t interval_ns);
/* Likewise "2026-12-24 10:42:07". */
struct amount date_and_time(int64_t wall_ns, int64_t interval_ns);
/* Of two results of date_and_time(): the text of `to`, less its date if `from` has the same. */
const char *without_same_date(const struct amount *to, const struct amount *from);

#endif
