// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "cmd/commands.h"
#include "unit.h"

struct parsed {
	char text[256];
	struct command_line line;
	struct request request;
	struct stat_error err;
};

static int parse(struct parsed *parsed, const char *text)
{
	word_list args = { 0 };
	int ret;

	*parsed = (struct parsed){ 0 };
	snprintf(parsed->text, sizeof(parsed->text), "%s", text);
	for (char *rest = parsed->text; rest && *rest;)
		vec_push(&args, strsep(&rest, " "));
	ret = command_line_split(args.at, args.count, &parsed->line, &parsed->err);
	vec_free(&args);
	return ret ? ret
		   : request_parse(&statistic_command, &parsed->line, 0, &parsed->request,
				   &parsed->err);
}

static void parsed_free(struct parsed *parsed)
{
	request_free(&parsed->request);
	vec_free(&parsed->line.words);
}

TEST(abbreviations_mean_what_they_do_in_iproute2)
{
	static const struct {
		const char *text;
		int (*run)(struct cli *, const struct request *);
	} rows[] = {
		{ "", cmd_show },
		{ "s", cmd_show },
		{ "l", cmd_show },
		{ "link d", cmd_show },
		{ "m", cmd_mr },
		{ "s m", cmd_mr },
		{ "mo", cmd_mode },
		{ "se l d o x", cmd_set },
		{ "u l d o", cmd_set },
		{ "q", cmd_qp_show },
		{ "q s", cmd_qp_show },
		{ "q l", cmd_qp_show },
		{ "q m", cmd_qp_mode },
		{ "q ma", cmd_qp_map },
		{ "q se l d a type o", cmd_qp_set },
		{ "q b l d l 1 c 4", cmd_qp_bind },
		{ "q u l d c 4", cmd_qp_unbind },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct parsed parsed;

		if (parse(&parsed, rows[i].text) || parsed.request.command->run != rows[i].run)
			fail_msg("\"%s\": %s", rows[i].text, parsed.err.what);
		parsed_free(&parsed);
	}
}

TEST(bad_lines_name_their_fault)
{
	static const char *const rows[][3] = {
		{ "qp bnid link d/1", "unknown command \"bnid\"", "did you mean \"bind\"?" },
		{ "qp bind link d/1 lpqn 1", "unknown keyword \"lpqn\"", "did you mean \"lqpn\"?" },
		{ "watch job 1", "unknown keyword \"job\"", "usage: rdma statistic watch" },
		{ "qp bind all netns blue", "only for commands that read", "ip netns exec NAME" },
		{ "locate netns all", "only for commands that read", "nsenter" },
		{ "fleet read x netns all", "reads no device itself", "each host's exporter" },
		{ "qp bind", "give link and lqpn, pid, comm, cgroup or all", "usage:" },
		{ "qp bind lqpn 1", "\"link DEV/PORT\" or \"dev DEV\" is missing", "usage:" },
		{ "qp bind link d/1 lqpn", "\"lqpn\" needs a value", "" },
		{ "qp bind link d/1 lqpn -1", "\"-1\" is not a decimal", "" },
		{ "qp bind link d/1 lqpn 16777216", "out of range (0 to 16777215)", "" },
		{ "qp bind link d/1 lqpn 1 lqpn 2", "given twice", "" },
		{ "qp bind link d/1 lqpn 1 pid 2", "\"lqpn\" and \"pid\" cannot", "" },
		{ "qp bind link d/1 all cntn 4 each", "\"cntn\" and \"each\" cannot", "" },
		{ "qp bind link d/1 all cntn 4,5", "one counter", "" },
		{ "qp bind link d/1 all cntn 4294967295", "out of range", "" },
		{ "qp bind link d* all", "not a list or a glob", "" },
		{ "qp bind link all all", "one DEV or DEV/PORT, not \"all\"", "" },
		{ "set exclude d optional-counters all", "may be \"link all\"", "" },
		{ "qp unbind link d/1", "the QPs to unbind are missing", "" },
		{ "qp unbind cntn 4", "is missing", "" },
		{ "qp show qp-type RD", "\"RD\" is no QP type", "RC UC UD" },
		{ "qp show by comm", "not by \"comm\"", "" },
		{ "qp set link d/1 auto type", "\"on\" is missing", "" },
		{ "qp set link d/1 auto typo on", "not by \"typo\"", "" },
		{ "qp set link d/1 auto off on", "takes nothing more", "" },
		{ "qp set auto off", "is missing", "" },
		{ "link d/1x", "the port in \"d/1x\"", "" },
		{ "link d/", "a number is missing", "" },
		{ "link d/0", "out of range", "" },
		{ "link d/4294967297", "out of range", "" },
		{ "link /1", "names no device", "" },
		{ "link a dev b", "cannot be used together", "" },
		{ "set link d/1", "\"optional-counters\" is missing", "" },
		{ "unset link d/1 optional-counters x", "unknown keyword \"x\"", "" },
		{ "watch interval 0.001", "out of range (0.01 to", "" },
		{ "watch count 0", "out of range", "" },
		{ "check link", "needs a value", "" },
		{ "check warning retry", "is not WHAT=RATE", "" },
		{ "run ls", "\"--\" is missing before the command \"ls\"", "run -- ls" },
		{ "run bogus -- ls", "unknown keyword \"bogus\"", "-- COMMAND" },
		{ "link d:0", "out of range", "" },
		{ "link ^", "a name is missing", "" },
		{ "exclude ^d", "belongs after \"link\"", "" },
		{ "run --", "needs a command", "" },
		{ "flow", "count, supported", "" },
		{ "-x", "unknown option \"-x\"", "" },
		{ "--json=1", "unknown option", "" },
		{ "-b", "needs a file", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct parsed parsed;

		if (!parse(&parsed, rows[i][0]))
			fail_msg("\"%s\" was accepted", rows[i][0]);
		assert_contains(parsed.err.what, rows[i][1]);
		assert_contains(parsed.err.hint, rows[i][2]);
		parsed_free(&parsed);
	}
}

TEST(options_have_many_spellings)
{
	static const char *const rows[][3] = {
		{ "-jp", "pj", "" },	   { "show -json --pretty", "pj", "" },
		{ "--j -js", "jj", "" },   { "-pr", "rp", "" },
		{ "-pre", "p", "" },	   { "-dd -echo", "dde", "" },
		{ "-ec", "e", "" },	   { "-c", "c", "" },
		{ "--csv -p", "pc", "" },  { "-Version", "V", "" },
		{ "-fb x", "fb", "x" },	   { "-batch -", "b", "-" },
		{ "--batch=x", "b", "x" }, { "-b/x", "b", "/x" },
		{ "-b -j", "b", "-j" },	   { "-j run -- ls -p", "j", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		char letters[2 * OPT_COUNT + 1] = "";
		struct parsed parsed;

		assert_int_equal(parse(&parsed, rows[i][0]), 0);
		for (enum option_id id = 0; id < OPT_COUNT; id++)
			memset(letters + strlen(letters), option_specs[id].flag[1],
			       parsed.line.options.times[id]);
		assert_string_equal(letters, rows[i][1]);
		assert_string_equal(parsed.line.options.batch ? parsed.line.options.batch : "",
				    rows[i][2]);
		parsed_free(&parsed);
	}
}

TEST(keywords_come_in_any_order)
{
	const char *pairs[] = { "link d/2", "lqpn 0xb2,180-181", "cntn 4", "qp-type rc", "-e" };
	uint64_t seed = 4;

	for (int round = 0; round < 200; round++) {
		const size_t swapped = draw(&seed) % ARRAY_SIZE(pairs);
		const char *first = pairs[0];
		struct parsed parsed;
		char text[128];

		pairs[0] = pairs[swapped];
		pairs[swapped] = first;
		snprintf(text, sizeof(text), "qp bind %s %s %s %s %s", pairs[0], pairs[1], pairs[2],
			 pairs[3], pairs[4]);
		assert_int_equal(parse(&parsed, text), 0);
		assert_string_equal(qp_filter_phrase(&parsed.request.filter).text,
				    "lqpn 178, 180-181 qp-type RC");
		assert_int_equal(parsed.request.filter.cntn.at[0].first, 4);
		assert_int_equal(parsed.request.links.include.at[0].port, 2);
		parsed_free(&parsed);
	}
}

static void assert_words_reach_themselves(const struct command *command)
{
	for (const uint8_t *id = command->keywords; id && *id; id++) {
		assert_int_equal(command_keyword(command, keywords[*id].name, 0), *id);
		assert_null(command_child(command, keywords[*id].name));
	}
	for (const struct command *child = command->children; child && child->name; child++) {
		assert_ptr_equal(command_child(command, child->name), child);
		assert_words_reach_themselves(child);
	}
}

TEST(no_word_hides_another)
{
	assert_words_reach_themselves(&statistic_command);
}

/* Takes the word off the front of the list, unless that is used up. */
static const char *after_word(const char *list, const char *word)
{
	if (*list && (strcspn(list, " ") != strlen(word) || !abbreviates(word, list)))
		fail_msg("\"%s\" stands before \"%s\"", word, list);
	return *list ? list + strlen(word) + 1 : list;
}

/* Commands are tried before keywords, and both before "help". */
static bool takes_an_abbreviation(const struct command *command, const struct command *child)
{
	char start[32] = "";

	for (size_t i = 0; child->name[i]; i++) {
		start[i] = child->name[i];
		if (command_child(command, start) == child &&
		    (abbreviates(start, "help") || command_keyword(command, start, 0)))
			return true;
	}
	return false;
}

/* The first word that an abbreviation fits wins, so these must stay first, and in this order. */
TEST(released_words_keep_their_places)
{
#define FILTERS "link cntn lqpn pid qp-type dev comm cgroup "
	static const char *const rows[][3] = {
		{ "", "show list qp mr mode set unset flow watch top run check explain export ",
		  "link dev exclude counters nonzero all " },
		{ "qp", "show list mode set bind unbind map watch ",
		  FILTERS "exclude by counters nonzero " },
		{ "qp bind", "", FILTERS "all each " },
		{ "qp unbind", "", FILTERS "all " },
		{ "qp map", "", FILTERS "exclude " },
		{ "qp watch", "", FILTERS "exclude by count counters nonzero interval budget " },
		{ "flow count", "",
		  "link name rules priority duration interval count dry-run dev " },
		{ "watch", "", "link dev exclude count counters nonzero interval budget " },
		{ "top", "", "link dev exclude interval budget " },
		{ "run", "", "link dev exclude output budget " },
		{ "check", "", "link duration dev exclude warning critical budget " },
		{ "export", "", "link dev exclude output listen min-age max-series budget parts " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const char *children = rows[i][1], *words = rows[i][2];
		const struct command *command;
		struct parsed parsed;

		parse(&parsed, rows[i][0]);
		command = parsed.request.command;
		for (const struct command *child = command->children; child && child->name;
		     child++) {
			if (!*children && takes_an_abbreviation(command, child))
				fail_msg("\"%s\" takes an abbreviation", child->name);
			children = after_word(children, child->name);
		}
		for (const uint8_t *id = command->keywords; *id; id++) {
			assert_int_not_equal(keywords[*id].name[0], 'h');
			words = after_word(words, keywords[*id].name);
		}
		assert_string_equal(children, "");
		assert_string_equal(words, "");
		parsed_free(&parsed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(abbreviations_mean_what_they_do_in_iproute2),
		cmocka_unit_test(bad_lines_name_their_fault),
		cmocka_unit_test(options_have_many_spellings),
		cmocka_unit_test(keywords_come_in_any_order),
		cmocka_unit_test(no_word_hides_another),
		cmocka_unit_test(released_words_keep_their_places),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
