// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <time.h>

#include "base/times.h"
#include "unit.h"

/* Central Europe, spelt out so that no zone files are needed. */
#define ZONE "CET-1CEST,M3.5.0,M10.5.0/3"
#define NOON INT64_C(1798196400) /* 2026-12-25 12:00 there */
#define MIDNIGHT (NOON - 12 * 3600)
#define PUT_BACK INT64_C(1792890000) /* 2026-10-25 03:00, which became 02:00 */

TEST(times_as_people_type_them)
{
	static const struct {
		const char *text;
		int64_t now, after;
		double seconds;
		const char *error;
	} rows[] = {
		{ "03:00", NOON, 0, MIDNIGHT + 3 * 3600 },
		{ "3:00:07", NOON, 0, MIDNIGHT + 3 * 3600 + 7 },
		{ "12:00", NOON, 0, NOON },
		{ "12:01", NOON, 0, NOON + 60 - 86400 },
		{ "12:20", NOON, NOON - 600, NOON + 1200 },
		{ "00:10", NOON, MIDNIGHT - 600, MIDNIGHT + 600 },
		{ "23:30Z", MIDNIGHT + 2400, 0, MIDNIGHT + 1800 },
		{ "yesterday 03:00", NOON, 0, MIDNIGHT - 21 * 3600 },
		{ "yesterday", NOON, 0, MIDNIGHT - 86400 },
		{ "today 13:00", NOON, 0, NOON + 3600 },
		{ "2026-12-25", NOON, 0, MIDNIGHT },
		{ "2026-12-25 12:00", 1, 0, NOON },
		{ "2026-12-25T12:00:00", 1, 0, NOON },
		{ "2026-12-25T11:00:00.25Z", 1, 0, NOON + 0.25 },
		{ "2026-12-25T06:00:00-05:00", 1, 0, NOON },
		{ "2026-12-25 12:00:00 +0100", 1, 0, NOON },
		/* That noon is a Friday's. */
		{ "tuesday", NOON, 0, MIDNIGHT - 3 * 86400 },
		{ "Tue 03:00", NOON, 0, MIDNIGHT - 3 * 86400 + 3 * 3600 },
		{ "friday", NOON, 0, MIDNIGHT },
		{ "friday 12:01", NOON, 0, NOON + 60 - 7 * 86400 },
		{ "saturday", NOON, 0, MIDNIGHT - 6 * 86400 },
		{ "thursday", NOON, MIDNIGHT - 10 * 86400, MIDNIGHT - 8 * 86400 },
		{ "friday 12:20", NOON, NOON - 600, NOON + 1200 },
		{ "thursday 23:30Z", MIDNIGHT + 2400, 0, MIDNIGHT + 1800 },
		{ "saturday 03:00", PUT_BACK + 86400, 0, PUT_BACK - 86400 },
		{ "sunday 02:30", PUT_BACK + 86400, 0, 0, "came twice" },
		{ "tues", NOON, 0, 0, "not a time" },
		{ "month", NOON, 0, 0, "not a time" },
		{ "+10m", NOON, MIDNIGHT, MIDNIGHT + 600 },
		{ "+10m", NOON, 0, 0, "from 03:00 to +10m" },
		{ "+", NOON, MIDNIGHT, 0, "not a time" },
		{ "-10m", NOON, 0, NOON - 600 },
		{ "-1d2h", NOON, 0, NOON - 26 * 3600 },
		{ "now", NOON, 0, NOON },
		{ "@1798196400.5", 1, 0, NOON + 0.5 },
		{ "2026-10-25 01:59", 1, 0, PUT_BACK - 3660 },
		{ "2026-10-25 03:00", 1, 0, PUT_BACK + 3600 },
		{ "2026-10-25T02:30+0200", 1, 0, PUT_BACK - 1800 },
		{ "2026-10-25 02:30", 1, 0, 0,
		  "2026-10-25T02:30:00+0200 for the first, or 2026-10-25T02:30:00+0100" },
		{ "02:30", PUT_BACK + 7200, 0, 0, "came twice" },
		{ "2026-03-29 02:30", 1, 0, 0, "never was" },
		{ "2026-02-30 02:30", 1, 0, 0, "not a time" },
		{ "24:00", NOON, 0, 0, "not a time" },
		{ "3pm", NOON, 0, 0, "not a time" },
		{ "03:00pm", NOON, 0, 0, "not a time" },
		{ "12/24/2026", NOON, 0, 0, "not a time" },
		{ "10m", NOON, 0, 0, "not a time" },
		{ "-", NOON, 0, 0, "not a time" },
		{ "1969-01-01", NOON, 0, 0, "between 1970" },
		{ "@99999999999", NOON, 0, 0, "between 1970" },
	};

	setenv("TZ", ZONE, 1);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct stat_error err = { 0 };
		int64_t ns = 0;
		const int ret = time_parse(rows[i].text, rows[i].now * NS_PER_S,
					   rows[i].after * NS_PER_S, &ns, &err);

		if (rows[i].error ? !ret || !(strstr(err.what, rows[i].error) ||
					      strstr(err.hint, rows[i].error))
				  : ret || ns / NS_PER_MS != (int64_t)(rows[i].seconds * 1000))
			fail_msg("\"%s\" gave %" PRId64 " %s %s", rows[i].text, ns, err.what,
				 err.hint);
	}
	assert_string_equal(time_phrase(NOON * NS_PER_S).text, "2026-12-25 12:00:00");
	assert_true(time_continues("yesterday", "03:00") && time_continues("2026-12-24", "3:00"));
	assert_true(time_continues("tuesday", "03:00") && time_continues("last", "tuesday"));
	assert_false(time_continues("yesterday", "to") || time_continues("03:00", "04:00"));
}

TEST(durations)
{
	static const struct {
		const char *text;
		double seconds; /* negative if it is refused */
	} rows[] = {
		{ "10", 10 },	 { "0.5", 0.5 },   { "250ms", 0.25 },  { "1m", 60 },
		{ "5min", 300 }, { "1.5h", 5400 }, { "14d", 1209600 }, { "1h30m", 5400 },
		{ "1h30", -1 },	 { "m", -1 },	   { "1M", -1 },       { "1 m", -1 },
		{ "1e3", -1 },	 { "-1m", -1 },	   { "1.2.3s", -1 },   { "", -1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct stat_error err;
		double seconds = 0;

		if ((duration_parse(rows[i].text, &seconds, &err) ? -1 : seconds) !=
		    rows[i].seconds)
			fail_msg("\"%s\" gave %g", rows[i].text, seconds);
	}
}

TEST(a_time_that_came_twice_has_its_zone)
{
	static const struct {
		int64_t seconds;
		const char *text;
	} rows[] = {
		{ PUT_BACK - 3601, "2026-10-25 01:59:59" },
		{ PUT_BACK - 3600, "2026-10-25 02:00:00+02:00" },
		{ PUT_BACK + 3599, "2026-10-25 02:59:59+01:00" },
		{ PUT_BACK + 3600, "2026-10-25 03:00:00" },
	};

	setenv("TZ", ZONE, 1);
	tzset();
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct stat_error err;
		int64_t ns;

		assert_string_equal(time_phrase(rows[i].seconds * NS_PER_S).text, rows[i].text);
		assert_int_equal(time_parse(rows[i].text, NOON * NS_PER_S, 0, &ns, &err), 0);
		assert_int_equal(ns, rows[i].seconds * NS_PER_S);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_as_people_type_them),
		cmocka_unit_test(durations),
		cmocka_unit_test(a_time_that_came_twice_has_its_zone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
