// SPDX-License-Identifier: GPL-2.0-or-later
/* The same records and rows in each format. */
#include "output/printer.h"
#include "unit.h"

static const struct link link = { .dev = 3, .port = 1, .ports = 1, .name = "mlx5_0" };

/* Opens a list of records in memory. finish() compares them and frees everything. */
static struct printer start(const struct format *format, enum table table, struct out *out)
{
	struct printer printer = printer_make(format, out, LAYOUT_LINE, NULL);

	*out = (struct out){ .fd = OUT_MEMORY };
	print_table(&printer, table);
	print_begin_list(&printer);
	return printer;
}

/* The output must hold `part`, which is the whole of it if `exactly`. */
static void finish(struct printer *printer, const char *part, bool exactly)
{
	print_end_list(printer);
	out_char(printer->out, '\0');
	if (exactly)
		assert_string_equal(printer->out->at, part);
	assert_contains(printer->out->at, part);
	out_free(printer->out);
	printer_free(printer);
}

TEST(a_counter_is_printed_in_each_format)
{
	static const char *const names[] = { "zero", "port", "lost", "unasked" };
	static const struct {
		const struct format *format;
		const char *wanted;
	} rows[] = {
		{ &format_text,
		  "link mlx5_0/1 cntn 4 comm [ib_core] zero 0 port 18446744073709551615 "
		  "lost unknown \n    LQPN: <178,179>\n" },
		{ &format_json,
		  "[{\"ifindex\":3,\"ifname\":\"mlx5_0\",\"port\":1,\"cntn\":4,"
		  "\"comm\":\"ib_core\",\"zero\":0,\"counter_port\":18446744073709551615,"
		  "\"lost\":null,\"lqpn\":[178,179]}]\n" },
		{ &format_csv, "ifname,port,cntn,qp-type,pid,comm,lqpn,counter,value,status\r\n"
			       "mlx5_0,1,4,,,ib_core,178 179,zero,0,ok\r\n"
			       "mlx5_0,1,4,,,ib_core,178 179,port,18446744073709551615,ok\r\n"
			       "mlx5_0,1,4,,,ib_core,178 179,lost,,unknown\r\n" },
	};
	const struct qp_counter counter = {
		.id = 4,
		.creator.module = "ib_core",
		.lqpns = { (uint32_t[]){ 178, 179 }, 2 },
		.values = { schema_intern(FAMILY_UNKNOWN, names, ARRAY_SIZE(names)),
			    (uint64_t[]){ 0, UINT64_MAX, 0, 0 },
			    (uint8_t[]){ VALUE_KNOWN, VALUE_KNOWN, VALUE_UNKNOWN, VALUE_SKIPPED } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct out out;
		struct printer printer = start(rows[i].format, TABLE_COUNTERS, &out);

		print_counter(&printer, &link, &counter, "");
		finish(&printer, rows[i].wanted, true);
	}
}

TEST(csv_keeps_any_name_text)
{
	static const char *const rows[][2] = {
		{ "plain-1", ",plain-1," },
		{ "=1+1", ",'=1+1," },
		{ "+1", ",'+1," },
		{ "-1", ",'-1," },
		{ "@SUM(A1)", ",'@SUM(A1)," },
		{ "  =1", ",'  =1," },
		{ "'a", ",''a," },
		{ "\t=1", ",\\x09=1," },
		{ " \r=1", ", \\x0d=1," },
		{ "a,b", ",\"a,b\"," },
		{ "a;=1", ",\"a;=1\"," },
		{ "=\"a\"", ",\"'=\"\"a\"\"\"," },
		{ "a\n\xff", ",a\\x0a\\xff," },
		{ " ", ", ," },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct out out;
		struct printer printer = start(&format_csv, TABLE_QPS, &out);

		format_csv.open(&printer, &link, 1, true);
		format_csv.string(&printer, "comm", rows[i][0]);
		format_csv.close(&printer);
		finish(&printer, rows[i][1], false);
	}
}

TEST(what_is_unknown_is_never_printed_as_a_number)
{
	static const struct {
		struct tally tally;
		const char *text, *json, *csv;
	} rows[] = {
		{ { .delta = 5, .rate = 2.5, .has_delta = true, .has_rate = true },
		  "/1 x +5 (2.50/s) age 2s \n",
		  "\"delta\":{\"x\":5},\"rate\":{\"x\":2.5},\"age\":2}",
		  ",2,,x,5,2.5,,,ok\r\n" },
		{ { .delta = 5, .has_delta = true },
		  "/1 x +5 (?/s) age",
		  "{\"x\":5},\"rate\":{\"x\":null}",
		  ",x,5,,,,no-rate\r\n" },
		{ { .rate = 9, .has_rate = true },
		  "/1 age",
		  "{\"x\":null},\"rate\":{\"x\":null}",
		  ",x,,,,,unknown\r\n" },
		{ { .delta = 5, .was_reset = true },
		  "/1 x +5 (?/s) or more age",
		  "\"delta\":{\"x\":null}",
		  ",x,,,,,reset\r\n" },
		{ { .saturated = true },
		  "/1 x saturated age",
		  "\"saturated\":[\"x\"]",
		  ",x,,,,,saturated\r\n" },
	};
	const struct schema *schema = schema_intern(FAMILY_UNKNOWN, (const char *[]){ "x" }, 1);
	const struct sample sample = { .wall_ns = NS_PER_S, .interval_ns = NS_PER_S };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct format *const formats[] = { &format_text, &format_json, &format_csv };
		const char *const wanted[] = { rows[i].text, rows[i].json, rows[i].csv };
		struct tally tally = rows[i].tally;
		const struct sampled_link sampled = {
			.link = link,
			.driver = { .schema = schema, .info = schema_info(schema), .at = &tally }
		};
		const struct row row = { .link = &sampled,
					 .meters = { &sampled.driver },
					 .meter_count = 1,
					 .age_ns = 2 * NS_PER_S };

		tally.sampled = true;
		for (size_t each = 0; each < ARRAY_SIZE(formats); each++) {
			struct out out;
			struct printer printer = start(formats[each], TABLE_WATCHED_LINKS, &out);

			formats[each]->watched(&printer, &sample, &row);
			finish(&printer, wanted[each], false);
		}
	}
}

TEST(amounts_have_three_digits)
{
	static const struct {
		double count;
		const char *wanted;
	} rows[] = {
		{ 0, "0" },	    { 0.004, "0" },	{ 0.05, "0.05" },     { 7, "7" },
		{ 9.996, "10" },    { 12.34, "12.3" },	{ 99.96, "100" },     { 999.4, "999" },
		{ 999.5, "1.00k" }, { 1.5e6, "1.50M" }, { 9.996e9, "10.0G" }, { 1e30, "999Z" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_string_equal(amount_count(rows[i].count).text, rows[i].wanted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_counter_is_printed_in_each_format),
		cmocka_unit_test(csv_keeps_any_name_text),
		cmocka_unit_test(what_is_unknown_is_never_printed_as_a_number),
		cmocka_unit_test(amounts_have_three_digits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
