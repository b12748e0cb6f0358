// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/times.h"

#include <bsd/string.h>
#include <ctype.h>
#include <stdio.h>
#include <time.h>

#include "base/numbers.h"

#define DIGITS "0123456789"
#define DAY_SECONDS 86400
/* Nanoseconds since 1970 fit in 63 bits until 2262. */
#define SECONDS_MAX 9e9

int duration_parse(const char *text, double *seconds, struct stat_error *err)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "ms", 0.001 }, { "s", 1 },    { "m", 60 },
		      { "min", 60 },   { "h", 3600 }, { "d", DAY_SECONDS } };
	const char *rest = text;

	if (!isdigit((unsigned char)text[0]) || !text[strspn(text, DIGITS ".")])
		return decimal_parse(text, strlen(text), seconds, err);
	for (*seconds = 0; *rest;) {
		const size_t digits = strspn(rest, DIGITS "."),
			     letters = strcspn(rest + digits, DIGITS ".");
		double number;
		size_t i = 0;

		while (i < ARRAY_SIZE(units) &&
		       (strlen(units[i].name) != letters ||
			strncmp(units[i].name, rest + digits, letters) != 0))
			i++;
		if (i == ARRAY_SIZE(units) || decimal_parse(rest, digits, &number, err))
			return error_set(err, EINVAL,
					 "\"%.80s\" is not a number of seconds, or one with ms, s, "
					 "m, h or d",
					 text);
		*seconds += number * units[i].seconds;
		rest += digits + letters;
	}
	return 0;
}

static long utc_offset(time_t moment)
{
	struct tm local = { 0 };

	localtime_r(&moment, &local);
	return local.tm_gmtoff;
}

struct phrase zone_if_ambiguous(int64_t ns)
{
	const time_t moment = ns / NS_PER_S;
	const long offset = utc_offset(moment);
	struct phrase zone = { "" };

	for (time_t side = -DAY_SECONDS; side <= DAY_SECONDS; side += 2L * DAY_SECONDS) {
		const long other = utc_offset(moment + side);

		if (other != offset && utc_offset(moment + offset - other) == other)
			phrase_add(&zone, "%c%02ld:%02ld", offset < 0 ? '-' : '+',
				   labs(offset) / 3600, labs(offset) / 60 % 60);
	}
	return zone;
}

struct phrase time_phrase(int64_t ns)
{
	const time_t seconds = ns / NS_PER_S;
	struct phrase phrase = { "" };
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	strftime(phrase.text, sizeof(phrase.text), "%F %T", &local);
	strlcat(phrase.text, zone_if_ambiguous(ns).text, sizeof(phrase.text));
	return phrase;
}

/* A date and a time of day, as typed. */
struct civil {
	struct tm tm;
	double fraction; /* of a second */
	bool has_zone;
	bool by_weekday; /* the day is any that has tm_wday */
	long offset;	 /* of that zone, in seconds east of UTC */
};

/* "H:MM[:SS[.FRACTION]][ZONE]". Returns whether that is all of the text. */
static bool clock_parse(const char *text, struct civil *civil)
{
	const char *rest = strptime(text, "%H:%M", &civil->tm);
	struct stat_error err;
	struct tm zone = { 0 };

	civil->tm.tm_sec = 0;
	if (rest && *rest == ':')
		rest = strptime(rest, ":%S", &civil->tm);
	if (rest && *rest == '.') {
		const size_t length = 1 + strspn(rest + 1, DIGITS);
		char number[16];

		snprintf(number, sizeof(number), "0%.*s", (int)length, rest);
		rest = decimal_parse(number, strlen(number), &civil->fraction, &err)
			       ? NULL
			       : rest + length;
	}
	if (rest && *rest) {
		rest = strptime(rest, "%z", &zone);
		civil->has_zone = true;
		civil->offset = zone.tm_gmtoff;
	}
	return rest && !*rest;
}

/* "YYYY-MM-DD", "today", "yesterday" or a weekday. Returns what follows, or NULL. */
static const char *day_parse(const char *text, const struct tm *today, struct civil *civil)
{
	struct tm checked;

	civil->tm = (struct tm){ .tm_year = today->tm_year,
				 .tm_mon = today->tm_mon,
				 .tm_mday = today->tm_mday };
	if (strncmp(text, "today", strlen("today")) == 0)
		return text + strlen("today");
	if (strncmp(text, "yesterday", strlen("yesterday")) == 0) {
		civil->tm.tm_mday--;
		return text + strlen("yesterday");
	}
	civil->by_weekday = isalpha((unsigned char)text[0]);
	if (civil->by_weekday)
		return strptime(text, "%A", &civil->tm);
	if (strspn(text, DIGITS) != 4 || !(text = strptime(text, "%Y-%m-%d", &civil->tm)))
		return NULL;
	checked = civil->tm;
	timegm(&checked);
	return checked.tm_mday == civil->tm.tm_mday ? text : NULL;
}

bool time_continues(const char *day, const char *word)
{
	struct civil civil;
	const char *rest = day_parse(day, &(struct tm){ 0 }, &civil);

	/* "last tuesday" is kept together, so that it is refused as a time and not as a keyword. */
	return strcmp(day, "last") == 0 || (rest && !*rest && isdigit((unsigned char)word[0]));
}

/* The moments that a civil time can mean, the earlier first: none or two when clocks change. */
static size_t moments_of(const struct civil *civil, time_t moments[2])
{
	struct tm fields = civil->tm;
	const time_t as_utc = timegm(&fields);
	size_t count = 0;

	moments[0] = moments[1] = as_utc - civil->offset;
	if (civil->has_zone)
		return 1;
	/* The zone's offset is either the one of the day before or that of the day after. */
	for (int side = -1; side <= 1; side += 2) {
		time_t moment = as_utc + side * DAY_SECONDS;
		struct tm local = { 0 };

		localtime_r(&moment, &local);
		moment = as_utc - local.tm_gmtoff;
		localtime_r(&moment, &local);
		if (moment + local.tm_gmtoff == as_utc && !(count && moments[0] == moment))
			moments[count++] = moment;
	}
	return count;
}

static int resolve(const char *text, const struct civil *civil, double *seconds,
		   struct stat_error *err)
{
	char choices[2][40];
	time_t moments[2];
	const size_t count = moments_of(civil, moments);

	*seconds = (double)moments[0] + civil->fraction;
	if (count == 1)
		return 0;
	if (!count)
		return error_set(err, EINVAL,
				 "\"%.80s\" never was: the clocks were put forward then", text);
	for (size_t i = 0; i < count; i++) {
		struct tm local = { 0 };

		localtime_r(&moments[i], &local);
		strftime(choices[i], sizeof(choices[i]), "%FT%T%z", &local);
	}
	error_set(err, EINVAL, "\"%.80s\" came twice, since the clocks were put back", text);
	return error_hint(err, "say %s for the first, or %s for the second", choices[0],
			  choices[1]);
}

/* Gives a time without a date the nearest day that puts it after `limit`, or else not after it. */
static void choose_day(struct civil *civil, time_t limit, bool after)
{
	const int step = after ? 1 : -1;
	struct tm day = { 0 };
	time_t moments[2];

	localtime_r(&limit, &day);
	civil->tm.tm_year = day.tm_year;
	civil->tm.tm_mon = day.tm_mon;
	/* In a zone that the time names, the day may not be the local one. */
	for (civil->tm.tm_mday = day.tm_mday - (civil->has_zone ? step : 0);;
	     civil->tm.tm_mday += step) {
		const size_t count = moments_of(civil, moments);
		const int weekday = (day.tm_wday + civil->tm.tm_mday - day.tm_mday + 14) % 7;

		if (civil->by_weekday && weekday != civil->tm.tm_wday)
			continue;
		if (!count)
			moments[0] -= day.tm_gmtoff;
		if (after ? moments[count == 2] > limit : moments[0] <= limit)
			return;
	}
}

static int seconds_of(const char *text, int64_t now_ns, int64_t after_ns, double *seconds,
		      struct stat_error *err)
{
	const time_t now = now_ns / NS_PER_S;
	struct civil civil = { 0 };
	struct tm today = { 0 };
	const char *rest;

	tzset();
	localtime_r(&now, &today);
	rest = day_parse(text, &today, &civil);
	if (rest ? !*rest || (strchr("T _", *rest) && clock_parse(rest + 1, &civil))
		 : isdigit((unsigned char)text[0]) && clock_parse(text, &civil)) {
		if (!rest || civil.by_weekday)
			choose_day(&civil, after_ns ? after_ns / NS_PER_S : now, after_ns);
		return resolve(text, &civil, seconds, err);
	}
	*seconds = 0;
	if (text[0] == '@' && !decimal_parse(text + 1, strlen(text + 1), seconds, err))
		return 0;
	if (strcmp(text, "now") == 0 ||
	    (text[0] == '-' && !duration_parse(text + 1, seconds, err))) {
		*seconds = ns_to_seconds(now_ns) - *seconds;
		return 0;
	}
	if (text[0] == '+' && !duration_parse(text + 1, seconds, err)) {
		*seconds += ns_to_seconds(after_ns);
		if (after_ns)
			return 0;
		error_set(err, EINVAL, "\"%.80s\" counts from the start of a range", text);
		return error_hint(err, "say \"from 03:00 to %.80s\", or -%.80s for that long ago",
				  text, text + 1);
	}
	error_set(err, EINVAL, "\"%.80s\" is not a time", text);
	return error_hint(err, "say 03:00, yesterday 03:00, tuesday, 2026-12-24 03:00, "
			       "2026-12-24T03:00:00Z, -10m or @SECONDS");
}

int time_parse(const char *text, int64_t now_ns, int64_t after_ns, int64_t *ns,
	       struct stat_error *err)
{
	double seconds;
	int64_t whole;

	if (seconds_of(text, now_ns, after_ns, &seconds, err))
		return -err->cause;
	if (seconds < 0 || seconds > SECONDS_MAX)
		return error_set(err, ERANGE, "\"%.80s\" is not between 1970 and 2255", text);
	/* A double holds such a time to a microsecond. */
	whole = (int64_t)seconds;
	*ns = whole * NS_PER_S + (int64_t)((seconds - (double)whole) * 1e6 + 0.5) * 1000;
	return 0;
}
