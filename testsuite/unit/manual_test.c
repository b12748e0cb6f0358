// SPDX-License-Identifier: GPL-2.0-or-later
/* Holds the manuals' lists of facts and of their metrics to the table. */
#include <ctype.h>
#include <stdio.h>

#include "model/facts.h"
#include "unit.h"

static char manual[65536];

static void read_manual(const char *path)
{
	FILE *file = fopen(path, "re");

	assert_non_null(file);
	manual[fread(manual, 1, sizeof(manual) - 1, file)] = '\0';
	assert_true(feof(file));
	assert_int_equal(fclose(file), 0);
}

static void assert_listed(const char *section, const char *next_section, const char *word)
{
	const char *at = strstr(manual, section), *end = strstr(manual, next_section);
	const size_t length = strlen(word);

	assert_non_null(at);
	assert_non_null(end);
	while ((at = strstr(at + 1, word)) && at < end)
		if (at[-1] != '_' && at[length] != '_' && !isalpha((unsigned char)at[length]))
			return;
	fail_msg("%s lacks %s", section, word);
}

static void test_every_fact_is_described(void **state)
{
	(void)state;
	read_manual("man/rdmastat.8");
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		assert_listed(".SH FACTS", ".SH QP COUNTERS", fact_table[id].key);
}

static void test_every_gauge_is_listed(void **state)
{
	(void)state;
	read_manual("man/rdmastat-export.8");
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (fact_table[id].metric)
			assert_listed(".SH METRICS", ".SH HTTP",
				      fact_table[id].metric + strlen("rdma_"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_fact_is_described),
		cmocka_unit_test(test_every_gauge_is_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
