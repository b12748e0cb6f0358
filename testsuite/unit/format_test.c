// SPDX-License-Identifier: GPL-2.0-or-later
/* The same records and rows in each format. */
#include <bsd/string.h>
#include <time.h>

#include "output/label_fields.h"
#include "output/run_text.h"
#include "output/units.h"
#include "output/watch_text.h"
#include "unit.h"

static const struct link link = { .dev = 3, .port = 1, .ports = 1, .name = "mlx5_0" };

/* A writer to memory. finish() compares its output and frees everything. */
static struct writer start(enum writer_format format, struct out *out)
{
	*out = (struct out){ .fd = OUT_MEMORY };
	return writer_open(format, out);
}

/* The output must hold `part`, which is the whole of it if `exactly`. */
static void finish(struct writer *writer, const char *part, bool exactly)
{
	out_char(writer->out, '\0');
	if (exactly)
		assert_string_equal(writer->out->at, part);
	assert_contains(writer->out->at, part);
	out_free(writer->out);
	writer_close(writer);
}

struct thing {
	struct link link;
	const struct workload *workload;
	char name[16];
	uint64_t count;
	int64_t ns;
	bool is_set;
	id_list ids;
	struct value unknown;
};

static const struct field thing_fields[] = {
	{ PART(struct thing, link, link_fields) },
	{ "name", MEMBER(struct thing, name) },
	{ "count", FIELD_OPTIONAL, MEMBER(struct thing, count) },
	{ "time", FIELD_NO_TEXT, MEMBER(struct thing, ns) },
	{ "set", MEMBER(struct thing, is_set) },
	{ "ids", MEMBER(struct thing, ids) },
	{ "lost", FIELD_NO_CSV, MEMBER(struct thing, unknown) },
	{ PART_AT(struct thing, workload, workload_fields) },
	{ 0 },
};

TEST(one_table_gives_each_format)
{
	static const char *const wanted[] = {
		[AS_TEXT] = ("link mlx5_0/1 lost unknown \n"
			     "link a/- netns n pod theirs name x count 7 set ids 1,2 lost unknown "
			     "job 9 \n"),
		[AS_JSON] =
			("[{\"ifname\":\"mlx5_0\",\"port\":1,\"name\":null,\"time\":0,\"set\":"
			 "false,"
			 "\"ids\":[],\"lost\":null},"
			 "{\"ifname\":\"a\",\"netns\":\"n\",\"pod\":\"theirs\",\"pod_namespace\":"
			 "null,"
			 "\"name\":\"x\",\"count\":7,\"time\":1.5,\"set\":true,\"ids\":[1,2],"
			 "\"lost\":null,"
			 "\"job\":\"9\",\"user\":null,\"cgroup\":null}]\n"),
		[AS_CSV] =
			("ifname,port,name,count,time,set,ids,job,pod,pod_namespace,user,cgroup\r\n"
			 "mlx5_0,1,,,0,false,,,,,,\r\n"
			 "a,,x,7,1.5,true,1 2,9,theirs,,,\r\n"),
	};
	const struct thing things[] = {
		{ link },
		{ { .name = "a", .netns = { "n", "theirs" } },
		  &(struct workload){ "9", .pod = "ours" },
		  "x",
		  7,
		  1500 * NS_PER_MS,
		  true,
		  { (uint32_t[]){ 1, 2 }, 2 } },
	};

	for (enum writer_format format = AS_TEXT; format <= AS_CSV; format++) {
		struct out out;
		struct writer writer = start(format, &out);

		write_header(&writer, thing_fields, NULL);
		write_begin(&writer, NULL, SHAPE_LIST);
		for (size_t i = 0; i < ARRAY_SIZE(things); i++)
			write_record(&writer, thing_fields, &things[i]);
		write_end(&writer);
		finish(&writer, wanted[format], true);
	}
}

TEST(a_new_field_moves_no_promised_column)
{
	struct out out;
	struct writer writer = start(AS_CSV, &out);

	writer.with_netns = true;
	write_header(&writer, thing_fields, "time,ifname,port,ids,set,name,job,user,cgroup");
	write_header(&writer, thing_fields, "only,once");
	finish(&writer,
	       "time,ifname,port,ids,set,name,job,user,cgroup,netns,pod,pod_namespace,count\r\n",
	       true);
}

TEST(a_counter_is_printed_in_each_format)
{
	static const char *const names[] = { "zero", "port", "lost", "unasked" };
	static const struct {
		enum writer_format format;
		const char *wanted;
	} rows[] = {
		{ AS_TEXT, "link mlx5_0/1 cntn 4 comm [ib_core] zero 0 port 18446744073709551615 "
			   "lost unknown \n    LQPN: <178,179>\n" },
		{ AS_JSON, "[{\"ifindex\":3,\"ifname\":\"mlx5_0\",\"port\":1,\"cntn\":4,"
			   "\"comm\":\"ib_core\",\"zero\":0,\"counter_port\":18446744073709551615,"
			   "\"lost\":null,\"lqpn\":[178,179]}]\n" },
		{ AS_CSV, "ifname,port,cntn,qp-type,pid,comm,lqpn,counter,value,status\r\n"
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
		struct writer writer = start(rows[i].format, &out);
		struct counter_filter filter = { 0 };

		write_qp_counter_header(&writer);
		write_begin(&writer, NULL, SHAPE_LIST);
		write_qp_counter(&writer, &filter, &link, &counter, "");
		write_end(&writer);
		finish(&writer, rows[i].wanted, true);
		counter_filter_free(&filter);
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
		struct writer writer = start(AS_CSV, &out);
		struct thing thing = { link };

		strlcpy(thing.name, rows[i][0], sizeof(thing.name));
		write_header(&writer, thing_fields, NULL);
		write_record(&writer, thing_fields, &thing);
		finish(&writer, rows[i][1], false);
	}
}

TEST(what_is_unknown_is_never_printed_as_a_number)
{
	static const struct {
		struct counter_stats stats;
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
	const struct sampled_link sampled = { .link = link };
	struct counter_filter filter = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const char *const wanted[] = { rows[i].text, rows[i].json, rows[i].csv };
		struct counter_stats stats = rows[i].stats;
		const struct counter_set set = { schema, schema_info(schema), &stats,
						 .part = PART_DRIVER };
		struct row row = {
			.link = &sampled, .sets = { &set }, .set_count = 1, .age_ns = 2 * NS_PER_S
		};

		stats.sampled = true;
		for (enum writer_format format = AS_TEXT; format <= AS_CSV; format++) {
			struct out out;
			struct writer writer = start(format, &out);

			write_watch_header(&writer, BY_LINK);
			write_watch(&writer,
				    &(struct watched){ &(row_list){ &row, 1 }, &filter, NS_PER_S });
			finish(&writer, wanted[format], false);
		}
	}
	counter_filter_free(&filter);
}

TEST(run_splits_a_count_between_its_command_and_the_rest)
{
	static const char *const wanted[] = {
		[AS_TEXT] = "  this command:    x +2\n  everything else: x +3\n",
		[AS_JSON] = ("\"interval\":2,\"delta\":{\"x\":5},\"rate\":{\"x\":2.5},"
			     "\"own\":{\"delta\":{\"x\":2},\"rate\":{\"x\":1}}}]\n"),
		[AS_CSV] =
			("time,interval,ifname,port,presence,state,speed,state_changes,speed_"
			 "changes,span,"
			 "counter,delta,rate,percent,value,status,own_delta,own_rate,own_status\r\n"
			 "0,2,mlx5_0,1,present,,,0,0,,x,5,2.5,,,ok,2,1,ok\r\n"),
	};
	const struct schema *schema = schema_intern(FAMILY_UNKNOWN, (const char *[]){ "x" }, 1);
	const struct sampled_link sampled = { .link = link };
	struct counter_stats stats[] = {
		{ .delta = 5, .rate = 2.5, .sampled = true, .has_delta = true, .has_rate = true },
		{ .delta = 2, .rate = 1, .sampled = true, .has_delta = true, .has_rate = true },
	};
	const struct counter_set sets[] = {
		{ schema, schema_info(schema), &stats[0], .part = PART_DRIVER },
		{ schema, schema_info(schema), &stats[1], .part = PART_COUNTERS },
	};
	struct row rows[] = {
		{ BY_LINK, .link = &sampled, .sets = { &sets[0] }, .set_count = 1,
		  .is_total = true },
		{ BY_COMMAND, .link = &sampled, .sets = { &sets[1] }, .set_count = 1,
		  .is_total = true },
	};

	for (enum writer_format format = AS_TEXT; format <= AS_CSV; format++) {
		struct out out;
		struct writer writer = start(format, &out);

		write_run(&writer, &(struct run_report){ &(word_list){ 0 }, 2 * NS_PER_S, 0,
							 &(row_list){ &rows[0], 1 },
							 &(row_list){ &rows[1], 1 } });
		finish(&writer, wanted[format], false);
	}
}

TEST(an_account_that_lacks_its_past_says_so)
{
	static const char *const wanted[] = {
		[AS_TEXT] = " x 0 incomplete \n",
		[AS_JSON] = ("\"failed_qps\":[{\"lqpn\":178,\"peer\":\"10.0.0.2\"}],\"x\":0,"
			     "\"incomplete\":true}"),
		[AS_CSV] = ",x,0,incomplete,",
	};
	const struct schema *schema = schema_intern(FAMILY_UNKNOWN, (const char *[]){ "x" }, 1);
	const struct counter_set set = { schema, schema_info(schema),
					 &(struct counter_stats){ .has_total = true } };
	const struct row row = {
		BY_PROCESS,
		.link = &(struct sampled_link){ .link = link },
		.owner = &(struct owner){ OWNER_PROCESS, 7 },
		.workload = &(struct workload){ "" },
		.cntns = &(id_list){ (uint32_t[]){ 4 }, 1 },
		.failed = &(failed_qp_list){ &(struct failed_qp){ 4, 178, { "10.0.0.2" } }, 1 },
		.sets = { &set },
		.set_count = 1,
		.lacks_past = true
	};
	struct counter_filter filter = { 0 };

	for (enum writer_format format = AS_TEXT; format <= AS_CSV; format++) {
		struct out out;
		struct writer writer = start(format, &out);

		write_account_header(&writer, BY_PROCESS);
		write_account(&writer, &filter, &row);
		finish(&writer, wanted[format], false);
	}
	counter_filter_free(&filter);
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

TEST(a_time_that_comes_twice_has_its_zone)
{
	/* 2026-10-25 00:30:00 UTC, half an hour before central Europe's clocks go back. */
	const int64_t first_ns = 1792888200 * NS_PER_S, hour_ns = 3600 * NS_PER_S;

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	assert_string_equal(time_of_day(first_ns - hour_ns, NS_PER_S).text, "01:30:00");
	assert_string_equal(time_of_day(first_ns, NS_PER_S).text, "02:30:00+02:00");
	assert_string_equal(date_and_time(first_ns + hour_ns, NS_PER_MS).text,
			    "2026-10-25 02:30:00.000+01:00");
	assert_string_equal(time_of_day(first_ns + 2 * hour_ns, NS_PER_S).text, "03:30:00");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_table_gives_each_format),
		cmocka_unit_test(a_new_field_moves_no_promised_column),
		cmocka_unit_test(a_counter_is_printed_in_each_format),
		cmocka_unit_test(csv_keeps_any_name_text),
		cmocka_unit_test(what_is_unknown_is_never_printed_as_a_number),
		cmocka_unit_test(run_splits_a_count_between_its_command_and_the_rest),
		cmocka_unit_test(an_account_that_lacks_its_past_says_so),
		cmocka_unit_test(amounts_have_three_digits),
		cmocka_unit_test(a_time_that_comes_twice_has_its_zone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
