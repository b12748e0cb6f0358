// SPDX-License-Identifier: GPL-2.0-or-later
/* Holds the lists of rules and limits in rdmastat-check(8) to the table. */
#include <math.h>
#include <stdio.h>

#include "base/stat_error.h"
#include "health/rule.h"
#include "unit.h"

static char manual[65536];

/* Reads it without the backslashes before hyphens, and with one space for several. */
static int read_manual(void **state)
{
	FILE *file = fopen("man/rdmastat-check.8", "re");
	size_t used = 0;

	(void)state;
	if (!file)
		return -1;
	for (int c; (c = getc(file)) != EOF && used + 1 < sizeof(manual);) {
		if (used &&
		    ((c == '-' && manual[used - 1] == '\\') || (c == ' ' && manual[used - 1] == c)))
			used--;
		manual[used++] = (char)c;
	}
	return fclose(file);
}

static size_t count_between(const char *from, const char *to, const char *text)
{
	const char *end = strstr(manual, to);
	size_t count = 0;

	for (const char *at = strstr(manual, from); (at = strstr(at + 1, text)) && at < end;)
		count++;
	return count;
}

static bool can_give(const struct rule *rule, enum health level)
{
	if (rule->test != TEST_GROWS)
		return rule->level == level || (level && rule->level_if_needed == level);
	return (level == HEALTH_OK && (rule->limit.is_noted || rule->limit.note > 0)) ||
	       (level == HEALTH_WARNING && isfinite(rule->limit.warning) &&
		rule->limit.critical > 0) ||
	       (level == HEALTH_CRITICAL && isfinite(rule->limit.critical));
}

static struct phrase levels_of(const char *name)
{
	static const char *const words[] = { "note", "warning", "critical", "unknown" };
	struct phrase levels = { "" };

	for (enum health level = HEALTH_OK; level <= HEALTH_UNKNOWN; level++) {
		bool is_given = false;

		for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++)
			is_given |= strcmp(rule->name, name) == 0 && can_give(rule, level);
		if (is_given)
			phrase_add(&levels, "%s", words[level]);
	}
	return levels.text[0] ? levels : (struct phrase){ "as given" };
}

TEST(the_manual_lists_each_rule_once_with_its_levels)
{
	size_t names = 0;

	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++) {
		const struct rule *first = rule_table;
		char entry[300];

		while (strcmp(first->name, rule->name) != 0)
			first++;
		names += first == rule;
		snprintf(entry, sizeof(entry), ".IP \"\\fB%s\\fP (%s)\"\n", rule->name,
			 levels_of(rule->name).text);
		if (count_between(".SH RULES", ".SH LIMITS", entry) != 1)
			fail_msg("the manual must have once:\n%s", entry);
	}
	assert_int_equal(count_between(".SH RULES", ".SH LIMITS", ".IP "), names);
}

static struct phrase limit_phrase(double limit)
{
	struct phrase phrase = { "" };

	phrase_add(&phrase, isfinite(limit) ? "%g" : "off", limit);
	return phrase;
}

TEST(the_manual_lists_the_limits_in_the_order_of_the_table)
{
	static const char *const units[] = { [PER_SECOND] = "",
					     [PERCENT_OF_TIME] = "% of time",
					     [PERCENT_OF_PACKETS] = "% of packets",
					     [PERCENT_IF_LONGEST] = "% at most",
					     [PER_BIT] = " a bit" };
	const char *line = strstr(manual, "\ngrowth of group warning critical\n");

	assert_non_null(line);
	line = strchr(line + 1, '\n');
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++) {
		const struct limit *limit = &rule->limit;
		char end[500];
		int length;

		if (rule->test != TEST_GROWS || rule->id == RULE_THRESHOLD)
			continue;
		length =
			snprintf(end, sizeof(end), " %s %s%s %s", limit->group ? limit->group : "-",
				 limit_phrase(limit->warning).text, units[limit->unit],
				 limit_phrase(limit->critical).text);
		line = strchr(line + 1, '\n');
		if (strncmp(line - length, end, (size_t)length) != 0)
			fail_msg("the line that ends in \"%.40s\" must end in \"%s\"", line - 40,
				 end);
	}
	assert_true(starts_with(line, "\n.EE"));
}

TEST(each_id_has_one_row)
{
	for (enum rule_id id = RULE_WITHOUT_ID + 1; id <= RULE_INTERRUPTED; id++) {
		size_t rows = 0;

		for (size_t i = 0; i < rule_count; i++)
			rows += rule_table[i].id == id;
		assert_int_equal(rows, 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_manual_lists_each_rule_once_with_its_levels),
		cmocka_unit_test(the_manual_lists_the_limits_in_the_order_of_the_table),
		cmocka_unit_test(each_id_has_one_row),
	};

	return cmocka_run_group_tests(tests, read_manual, NULL);
}
