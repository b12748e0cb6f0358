/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For people: quantities with three significant digits and a decimal prefix, and times of day. */
#ifndef UNITS_H
#define UNITS_H

#include "health/thresholds.h"
#include "sample/sample.h"

struct amount {
	char text[32];
};

/* "12.3 Gb/s", from bytes a second. */
struct amount amount_bit_rate(double bytes_per_second);
/* "1.23 GB" */
struct amount amount_bytes(double bytes);
/* "7", "0.25", "1.50M" */
struct amount amount_count(double count);
/* A counter's rate as a count or in bits, with "?" for the number if it is unknown. */
struct amount stats_rate(const struct counter_stats *stats);
struct amount stats_bit_rate(const struct counter_stats *bytes);
/* "1.50M/s"; for a counter of pause time, "400k/s, 40% of the time". `info` may be NULL. */
struct phrase rate_phrase(const struct counter_info *info, double rate);
struct phrase stats_rate_phrase(const struct counter_info *info, const struct counter_stats *stats);
/*
 * "10:42:07", with milliseconds unless `interval_ns` is whole seconds. A time that a clock change
 * repeats has its zone, as in "02:30:00+02:00".
 */
struct amount time_of_day(int64_t wall_ns, int64_t interval_ns);
/* The date, and then time_of_day(): "2026-12-24 10:42:07". */
struct amount date_and_time(int64_t wall_ns, int64_t interval_ns);
/* Of two results of date_and_time(): the text of `to`, less its date if `from` has the same. */
const char *without_same_date(const struct amount *to, const struct amount *from);

/* "present", "removed", "renamed" or "moved". */
const char *presence_name(enum presence presence);
/* A link's presence in a sentence, after "was". */
const char *presence_words(enum presence presence);
/* "DEV/PORT", and in brackets any namespace and its pod; not escaped. */
struct phrase link_phrase(const struct link *link);

#endif
