/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times and durations as people type them. Times are nanoseconds since 1970. */
#ifndef TIMES_H
#define TIMES_H

#include "base/stat_error.h"

/* Seconds, or numbers with the units ms, s, m, h and d, as in "0.5", "10m" or "1h30m". */
int duration_parse(const char *text, double *seconds, struct stat_error *err);

/*
 * "03:00", "yesterday 03:00", "tuesday", "2026-12-24 03:00", ISO 8601, "-10m", "now" or "@SECONDS";
 * in the local zone unless it names one. A weekday or a bare time of day is the first one after
 * `after_ns`, or if that is 0 the latest one past. "+10m" is that long after `after_ns`. A local
 * time that a clock change skips or repeats is an error.
 */
int time_parse(const char *text, int64_t now_ns, int64_t after_ns, int64_t *ns,
	       struct stat_error *err);
/* Whether a word is a time of day that belongs to the day that the word before it names. */
bool time_continues(const char *day, const char *word);

/* "+02:00" if a clock change repeats this local time, and else empty. */
struct phrase zone_if_ambiguous(int64_t ns);
/* "2026-12-24 03:00:07", in the local zone, which follows if the time is ambiguous. */
struct phrase time_phrase(int64_t ns);

#endif
