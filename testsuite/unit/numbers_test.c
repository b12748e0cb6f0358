// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/stop.h"
#include "kernel/sysfs.h"
#include "output/units.h"
#include "unit.h"

TEST(numbers_are_read_exactly)
{
	static const struct {
		const char *text;
		int ret;
		uint64_t value;
	} rows[] = {
		{ "178", 0, 178 },
		{ "0178", 0, 178 },
		{ "0xb2", 0, 178 },
		{ "0XB2", 0, 178 },
		{ "0", 0, 0 },
		{ "4294967295", 0, UINT32_MAX },
		{ "4294967296", -ERANGE, 0 },
		{ "4294967476", -ERANGE, 0 },
		{ "18446744073709551794", -ERANGE, 0 },
		{ "0x100000000000000b2", -ERANGE, 0 },
		{ "", -EINVAL, 0 },
		{ "0x", -EINVAL, 0 },
		{ "-1", -EINVAL, 0 },
		{ "+1", -EINVAL, 0 },
		{ " 1", -EINVAL, 0 },
		{ "1x", -EINVAL, 0 },
		{ "b2", -EINVAL, 0 },
		{ "1e3", -EINVAL, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct stat_error err;
		uint64_t value = 0;
		const int ret = number_parse(rows[i].text, strlen(rows[i].text), 0, UINT32_MAX,
					     &value, &err);

		if (ret != rows[i].ret || value != rows[i].value)
			fail_msg("\"%s\" gave %d, %" PRIu64, rows[i].text, ret, value);
	}
}

TEST(bad_lists_are_refused)
{
	static const char *const rows[] = { "",	  ",",	 "1,",	  ",1",	 "1,,2", "1-",
					    "-1", "5-4", "1-2-3", "1 2", "1-101" };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		range_list ranges = { 0 };
		struct stat_error err;

		if (!ranges_parse(rows[i], 0, 100, &ranges, &err) || ranges.at)
			fail_msg("\"%s\" was accepted", rows[i]);
	}
}

TEST(the_top_of_the_range_does_not_overflow)
{
	range_list ranges = { 0 };
	struct stat_error err;

	assert_int_equal(ranges_parse("0-0xffffffff,0xffffffff,7", 0, UINT32_MAX, &ranges, &err),
			 0);
	assert_int_equal(ranges.count, 1);
	assert_int_equal(ranges_size(&ranges), UINT64_C(1) << 32);
	vec_free(&ranges);
}

TEST(any_list_means_the_union_of_its_parts)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		range_list ranges = { 0 }, again = { 0 };
		id_list ids = { 0 };
		struct stat_error err;
		uint64_t bits = 0;
		char text[128] = "";

		for (uint64_t parts = 1 + draw(&seed) % 6; parts; parts--) {
			const unsigned int first = draw(&seed) % 56, last = first + draw(&seed) % 8;

			snprintf(text + strlen(text), 16, "%s%u-0x%x", text[0] ? "," : "", first,
				 last);
			bits |= (UINT64_C(2) << last) - (UINT64_C(1) << first);
		}
		assert_int_equal(ranges_parse(text, 0, 63, &ranges, &err), 0);
		for (uint32_t id = 0; id < 64; id++)
			assert_int_equal(ranges_have(&ranges, id), bits >> id & 1);
		ranges_expand(&ranges, &ids);
		assert_int_equal(ids.count, __builtin_popcountll(bits));
		assert_int_equal(ranges_parse(phrase_of_ids(&ids).text, 0, 63, &again, &err), 0);
		assert_int_equal(again.count, ranges.count);
		assert_memory_equal(again.at, ranges.at, ranges.count * sizeof(*ranges.at));
		vec_free(&ranges);
		vec_free(&again);
		vec_free(&ids);
	}
}

TEST(decimals_take_only_plain_digits)
{
	static const char *const bad[] = {
		"", ".", "1.2.3", "1,5", "-1", "1e3", "nan", "inf", "5s"
	};
	struct stat_error err;
	double value = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(decimal_parse(bad[i], strlen(bad[i]), &value, &err), -EINVAL);
	assert_int_equal(decimal_parse(".25", 3, &value, &err), 0);
	assert_true(value == 0.25);
}

TEST(a_rate_file_gives_the_speed_or_nothing)
{
	assert_int_equal(sysfs_parse_rate("100 Gb/sec (4X EDR)"), 100000000000);
	assert_int_equal(sysfs_parse_rate("2.5 Gb/sec (1X SDR)"), 2500000000);
	assert_int_equal(sysfs_parse_rate("0 GB/sec"), 0);
	assert_int_equal(sysfs_parse_rate("N/A"), 0);
	assert_int_equal(sysfs_parse_rate(""), 0);
}

TEST(amounts_have_three_digits)
{
	assert_string_equal(amount_count(0).text, "0");
	assert_string_equal(amount_count(0.25).text, "0.25");
	assert_string_equal(amount_count(9.999).text, "10");
	assert_string_equal(amount_count(99.96).text, "100");
	assert_string_equal(amount_count(999.6).text, "1.00k");
	assert_string_equal(amount_bytes(12345678).text, "12.3 MB");
	assert_string_equal(amount_bit_rate(12.5e9).text, "100 Gb/s");
}

TEST(ticks_keep_to_their_grid)
{
	assert_int_equal(tick_next(5, 10, 5), 15);
	assert_int_equal(tick_next(5, 10, 18), 25);
	assert_int_equal(tick_next(5, 10, 1000006), 1000015);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_read_exactly),
		cmocka_unit_test(bad_lists_are_refused),
		cmocka_unit_test(the_top_of_the_range_does_not_overflow),
		cmocka_unit_test(any_list_means_the_union_of_its_parts),
		cmocka_unit_test(decimals_take_only_plain_digits),
		cmocka_unit_test(a_rate_file_gives_the_speed_or_nothing),
		cmocka_unit_test(amounts_have_three_digits),
		cmocka_unit_test(ticks_keep_to_their_grid),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
