// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "base/hostlist.h"
#include "output/out.h"
#include "unit.h"

/* The caller frees the text. */
static char *fold_words(const char *words)
{
	char *copy = xstrdup(words), *text;
	host_names names = { 0 };

	for (char *rest = copy; words[0] && rest;)
		vec_push(&names, strsep(&rest, " "));
	text = hostlist_fold(&names);
	vec_free(&names);
	free(copy);
	return text;
}

TEST(names_fold)
{
	static const char *const cases[][2] = {
		{ "", "" },
		{ "node1", "node1" },
		{ "node1 node1", "node1" },
		{ "node10 node9 node11 node1", "node[1,9-11]" },
		{ "node08 node09 node10 node12", "node[08-10,12]" },
		{ "n1 n01 n2 n02", "n[1-2,01-02]" },
		{ "n099 n100 n0101", "n[099-100,0101]" },
		{ "node node1 node2 login", "login,node,node[1-2]" },
		{ "r1n1 r1n2 r2n1", "r1n[1-2],r2n1" },
		{ "gpu1-ib gpu2-ib gpu3", "gpu3,gpu[1-2]-ib" },
		{ "a1.dc2.example a2.dc2.example", "a[1-2].dc2.example" },
		{ "n1:9879 n2:9879", "n[1-2]:9879" },
		{ "10.0.0.9 10.0.0.10 10.0.1.1", "10.0.0.[9-10],10.0.1.1" },
		{ "n1234567890 n1234567891", "n1234567890,n1234567891" },
		{ "[::1]:1 [::1]:2", "[::1]:1,[::1]:2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = fold_words(cases[i][0]);

		assert_string_equal(text, cases[i][1]);
		free(text);
	}
}

TEST(ranges_expand)
{
	static const char *const cases[][2] = {
		{ "node1", "node1 " },
		{ "a,b[1-2,5],c", "a b1 b2 b5 c " },
		{ "n[08-10]", "n08 n09 n10 " },
		{ "n[9-10].x", "n9.x n10.x " },
		{ "r[1-2]n[1-2]", "r1n1 r1n2 r2n1 r2n2 " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct out words = { .fd = OUT_MEMORY };
		word_list names = { 0 };
		struct stat_error err;

		assert_int_equal(hostlist_expand(cases[i][0], &names, &err), 0);
		vec_for_each(name, &names)
			out_format(&words, "%s ", *name);
		out_char(&words, '\0');
		assert_string_equal(words.at, cases[i][1]);
		out_free(&words);
		words_free(&names);
	}
}

static int status_of(const char *text)
{
	word_list names = { 0 };
	struct stat_error err;
	const int ret = hostlist_expand(text, &names, &err);

	words_free(&names);
	return ret;
}

TEST(bad_ranges_are_refused)
{
	static const char *const bad[] = {
		"",	  "a,",	   ",a",   "n[",     "n]",	 "n[]",	  "n[1",	  "n[1-]",
		"n[2-1]", "n[1,]", "n[a]", "n[[1]]", "n[1-2-3]", "n[-1]", "n[1234567890]"
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		if (status_of(bad[i]) != -EINVAL)
			fail_msg("\"%s\" was not refused", bad[i]);
}

TEST(limits_hold)
{
	char name[HOST_NAME_LENGTH_MAX + 2] = "";

	assert_int_equal(status_of("n[1-100000]"), 0);
	assert_int_equal(status_of("n[0-100000]"), -E2BIG);
	assert_int_equal(status_of("a[1-999999999]b[1-999999999]"), -E2BIG);
	memset(name, 'n', HOST_NAME_LENGTH_MAX);
	assert_int_equal(status_of(name), 0);
	name[HOST_NAME_LENGTH_MAX] = 'n';
	assert_int_equal(status_of(name), -E2BIG);
}

TEST(what_is_folded_expands_to_the_same_hosts)
{
	static const char *const prefixes[] = { "n", "r1n", "r2n", "10.0.0." };
	static const char *const suffixes[] = { "", "", "-ib", ".dc1" };

	for (uint64_t round = 0, seed = 1; round < 500; round++) {
		char texts[60][24], *folded;
		host_names names = { 0 };
		word_list again = { 0 };
		struct stat_error err;

		for (size_t i = 0; i <= round % ARRAY_SIZE(texts); i++) {
			snprintf(texts[i], sizeof(texts[i]), "%s%0*d%s", prefixes[draw(&seed) % 4],
				 (int)(draw(&seed) % 4), (int)(draw(&seed) % 12 + 92 * (round % 2)),
				 suffixes[draw(&seed) % 4]);
			vec_push(&names, texts[i]);
		}
		folded = hostlist_fold(&names);
		assert_int_equal(hostlist_expand(folded, &again, &err), 0);
		assert_int_equal(again.count, names.count);
		for (size_t i = 0; i < again.count; i++)
			assert_string_equal(again.at[i], names.at[i]);
		words_free(&again);
		vec_free(&names);
		free(folded);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_fold),
		cmocka_unit_test(ranges_expand),
		cmocka_unit_test(bad_ranges_are_refused),
		cmocka_unit_test(limits_hold),
		cmocka_unit_test(what_is_folded_expands_to_the_same_hosts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
