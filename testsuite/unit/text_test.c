// SPDX-License-Identifier: GPL-2.0-or-later
/* Text that comes in, from batch files and /proc, and text that goes out. */
#include <inttypes.h>
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "base/lines.h"
#include "model/filter.h"
#include "output/writer.h"
#include "unit.h"

static const char *ended(struct out *out)
{
	out_char(out, '\0');
	out->used = 0;
	return out->at;
}

static void write_json_text(struct out *out, const char *text)
{
	struct writer writer = writer_open(AS_JSON, out);

	write_value(&writer, NULL, text_value(text));
	writer_close(&writer);
}

TEST(names_are_escaped)
{
	static const char *const rows[][3] = {
		{ "a \"b\" \\", "a \"b\" \\", "\"a \\\"b\\\" \\\\\"" },
		{ "\033[2J\n\177", "\\x1b[2J\\x0a\\x7f", "\"\\u001b[2J\\u000a\\u007f\"" },
		{ "größe", "größe", "\"größe\"" },
		{ "\xc2\x9b", "\\xc2\\x9b", "\"\\u009b\"" },
		{ "\xe2\x80\xae", "\\xe2\\x80\\xae", "\"\\u202e\"" },
		{ "\xff", "\\xff", "\"\xef\xbf\xbd\"" },
		{ "\xe2\x82", "\\xe2\\x82", "\"\xef\xbf\xbd\xef\xbf\xbd\"" },
		{ "\xc0\xa2", "\\xc0\\xa2", "\"\xef\xbf\xbd\xef\xbf\xbd\"" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80", "\"\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\"" },
	};
	struct out out = { .fd = OUT_MEMORY };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		out_text(&out, rows[i][0]);
		assert_string_equal(ended(&out), rows[i][1]);
		write_json_text(&out, rows[i][0]);
		assert_string_equal(ended(&out), rows[i][2]);
	}
	out_free(&out);
}

TEST(a_phrase_that_is_cut_says_so)
{
	const struct phrase whole = phrase_of("%0*d", (int)sizeof(whole.text) - 2, 7);
	const struct phrase cut = phrase_of("%0*d", (int)sizeof(cut.text), 7);

	assert_string_equal(whole.text + sizeof(whole.text) - 5, "007");
	assert_string_equal(cut.text + sizeof(cut.text) - 5, "0...");
}

TEST(a_list_with_commas_gives_each_item_once)
{
	const char *list = ",rx,,too long,tx,";
	struct phrase items = { "" };

	for (char item[4]; list_next(&list, item, sizeof(item));)
		phrase_add(&items, "%s", item);
	assert_string_equal(items.text, "rx, too, tx");
}

/* The C library is the judge of what is valid. */
static void assert_harmless(const char *text)
{
	wchar_t wide[128];
	const size_t count = mbstowcs(wide, text, ARRAY_SIZE(wide));

	assert_in_range(count, 1, ARRAY_SIZE(wide) - 1);
	for (size_t i = 0; i < count; i++)
		assert_false(iswcntrl((wint_t)wide[i]));
}

TEST(any_bytes_give_harmless_utf8)
{
	struct out out = { .fd = OUT_MEMORY };
	uint64_t seed = 2;

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int round = 0; round < 50000; round++) {
		char name[16] = "";

		for (size_t i = 0; i < sizeof(name) - 1; i++)
			name[i] = (char)(draw(&seed) % 2 ? 0x80 + draw(&seed) % 0x40
							 : 1 + draw(&seed) % 255);
		out_text(&out, name);
		assert_harmless(ended(&out));
		write_json_text(&out, name);
		assert_harmless(ended(&out));
	}
	out_free(&out);
}

TEST(numbers_are_printed_exactly)
{
	struct out out = { .fd = OUT_MEMORY };

	out_u64(&out, UINT64_MAX);
	assert_string_equal(ended(&out), "18446744073709551615");
	out_real(&out, 1.0504, 3);
	assert_string_equal(ended(&out), "1.05");
	out_real(&out, 0.9999, 3);
	assert_string_equal(ended(&out), "1");
	out_real(&out, 1798196110.000473, 6);
	assert_string_equal(ended(&out), "1798196110.000473");
	out_real(&out, 1e21, 3);
	assert_string_equal(ended(&out), "1000000000000000000000");
	out_free(&out);
}

TEST(strings_of_any_length_are_whole)
{
	struct out out = { .fd = OUT_MEMORY };
	char text[320], wanted[sizeof(text) + 8];

	for (int length = 0; length <= 300; length++) {
		snprintf(text, sizeof(text), "%*s\"z", length, "");
		snprintf(wanted, sizeof(wanted), "\"%*s\\\"z\"", length, "");
		write_json_text(&out, text);
		assert_string_equal(ended(&out), wanted);
		out_free(&out);
	}
}

/* Each line as "NUMBER:word|word;", with "!" for a bad line and "!!" for a broken file. */
static const char *read_all(struct out *out, const char *text, size_t size)
{
	struct line_reader reader = { .file = fmemopen((void *)text, size, "r") };
	enum line_result result = LINE_WORDS;
	struct stat_error err;

	while (result != LINE_BROKEN && (result = line_read(&reader, &err)) != LINE_END) {
		out_format(out, "%lu:%s", reader.number,
			   result == LINE_WORDS ? ""
			   : result == LINE_BAD ? "!"
						: "!!");
		for (size_t i = 0; i < reader.words.count; i++)
			out_format(out, "%s%s", i ? "|" : "", reader.words.at[i]);
		out_char(out, ';');
	}
	fclose(reader.file);
	line_reader_free(&reader);
	return ended(out);
}

TEST(files_are_read_as_people_save_them)
{
	static const char *const rows[][2] = {
		{ "a b\nc\n", "1:a|b;2:c;" },
		{ "\xef\xbb\xbf"
		  "a b\r\n\r\nc",
		  "1:a|b;3:c;" },
		{ "a\rb\r", "1:a;2:b;" },
		{ "\t a\t\tb\xc2\xa0"
		  "c \n",
		  "1:a|b|c;" },
		{ "# it's a comment \\\na#b\n", "2:a;" },
		{ "'a b' \"c'#\" d''e ''\n", "1:a b|c'#|de|;" },
		{ "a \\\r\n b,\\ \nc\nd\n", "1:a|b,c;4:d;" },
		{ "a\\*\n", "1:a\\*;" },
		{ "'a\nb\n", "1:!;2:b;" },
		{ "a\nb \\\n", "1:a;2:!!;" },
		{ "b \\", "1:!!;" },
	};
	struct out out = { .fd = OUT_MEMORY };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_string_equal(read_all(&out, rows[i][0], strlen(rows[i][0])), rows[i][1]);
	assert_string_equal(read_all(&out, "\xff\xfes\0t\0", 6), "1:!!;");
	out_free(&out);
}

TEST(a_line_may_reach_the_limit_but_not_pass_it)
{
	struct out out = { .fd = OUT_MEMORY };
	char *text = xcalloc(LINE_MAX_BYTES + 1, 1);

	memset(text, 'x', LINE_MAX_BYTES + 1);
	assert_int_equal(strlen(read_all(&out, text, LINE_MAX_BYTES)),
			 LINE_MAX_BYTES + strlen("1:;"));
	assert_string_equal(read_all(&out, text, LINE_MAX_BYTES + 1), "1:!!;");
	free(text);
	out_free(&out);
}

TEST(a_cgroup_holds_what_is_below_it)
{
	static const char v2[] = "0::/system.slice/job_1/step_0\n";
	static const char v1[] = "5:cpu,cpuacct:/slurm/job_1\n1:name=systemd:/a:b\n0::/c\n";
	static const struct {
		const char *cgroups, *path;
		bool within;
	} rows[] = {
		{ v2, "/system.slice/job_1", true },
		{ v2, "system.slice/job_1/step_0/", true },
		{ v2, "/sys/fs/cgroup/system.slice", true },
		{ v2, "/", true },
		{ v2, "/sys/fs/cgroup", true },
		{ v2, "/system.slice/job_", false },
		{ v2, "/job_1", false },
		{ v2, "/system.slice/job_1/step_0/x", false },
		{ v1, "/slurm", true },
		{ v1, "/sys/fs/cgroup/cpu,cpuacct/slurm/job_1", true },
		{ v1, "/sys/fs/cgroup/systemd/a:b", true },
		{ v1, "/sys/fs/cgroup/unified/c", true },
		{ v1, "/sys/fs/cgroup/memory/slurm", false },
		{ "", "/", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (cgroups_within(rows[i].cgroups, rows[i].path) != rows[i].within)
			fail_msg("%s is wrong", rows[i].path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_escaped),
		cmocka_unit_test(a_phrase_that_is_cut_says_so),
		cmocka_unit_test(a_list_with_commas_gives_each_item_once),
		cmocka_unit_test(any_bytes_give_harmless_utf8),
		cmocka_unit_test(numbers_are_printed_exactly),
		cmocka_unit_test(strings_of_any_length_are_whole),
		cmocka_unit_test(files_are_read_as_people_save_them),
		cmocka_unit_test(a_line_may_reach_the_limit_but_not_pass_it),
		cmocka_unit_test(a_cgroup_holds_what_is_below_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
