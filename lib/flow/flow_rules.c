// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/flow_rules.h"

#include <bsd/string.h>
#include <strings.h>

#include "base/lines.h"
#include "flow/flow_words.h"

/* A long path must leave the message room for the cause. */
#define PATH_SHOWN 120

int flow_rules_blame(const struct flow_rules *rules, unsigned long line, struct stat_error *err)
{
	const size_t length = rules->file ? strlen(rules->file) : 0;
	const size_t cut = length > PATH_SHOWN ? length - PATH_SHOWN : 0;

	if (!rules->file)
		return -err->cause;
	return error_prefix(err, "%s%s:%lu", cut ? "..." : "", rules->file + cut, line);
}

/* One word, so that it makes one column of the table. */
static char *name_from_words(const word_list *words)
{
	char name[512] = "";

	for (size_t i = 0; i < words->count; i++) {
		const struct flow_word *word = flow_word_find(words->at[i]);

		if (i)
			strlcat(name, word ? "," : "=", sizeof(name));
		strlcat(name, word ? word->name : words->at[i], sizeof(name));
	}
	return xstrndup(name[0] ? name : "all", sizeof(name));
}

int flow_rules_add(struct flow_rules *rules, const char *name, const word_list *words,
		   struct stat_error *err)
{
	struct flow_rule rule = { 0 };

	if (name && strlen(name) > FLOW_NAME_MAX)
		return error_set(err, EINVAL, "the name is longer than %d bytes", FLOW_NAME_MAX);
	if (flow_match_parse(words->at, words->count, &rule.match, err))
		return -err->cause;
	if (rules->list.count == FLOW_RULES_MAX)
		return error_set(err, E2BIG, "there are more than %d rules", FLOW_RULES_MAX);
	rule.name = name ? xstrndup(name, FLOW_NAME_MAX) : name_from_words(words);
	flow_match_expand(&rule.match, &rule.flows);
	vec_push(&rules->list, rule);
	rules->flows += rule.flows.count;
	if (rules->flows <= FLOW_FLOWS_MAX)
		return 0;
	error_set(err, E2BIG, "the rules expand into more than %d flows", FLOW_FLOWS_MAX);
	return error_hint(
		err,
		"a port range takes up to 30 flows, and an aligned one such as 4096-8191 takes 1");
}

static bool is_name_keyword(const char *word)
{
	return strcasecmp(word, "name") == 0;
}

static bool is_keyword(const char *word)
{
	return flow_word_find(word);
}

/* Takes "name NAME" out of a line's words, wherever it stands. */
static int parse_name(word_list *words, const char **name, struct stat_error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < words->count; i++) {
		if (!is_name_keyword(words->at[i]))
			words->at[kept++] = words->at[i];
		else if (*name)
			return error_set(err, EINVAL, "\"name\" is given twice");
		else if (++i == words->count || !words->at[i][0])
			return error_set(err, EINVAL, "\"name\" needs a value: name NAME");
		else
			*name = words->at[i];
	}
	words->count = kept;
	if (*name)
		return 0;
	error_set(err, EINVAL, "the rule has no name");
	return error_hint(err, "each line is \"name NAME MATCH...\", and # starts a comment");
}

static int add_line(struct flow_rules *rules, struct line_reader *reader, struct stat_error *err)
{
	const char *name = NULL;

	if (parse_name(&reader->words, &name, err) ||
	    flow_rules_add(rules, name, &reader->words, err))
		return -err->cause;
	vec_last(&rules->list)->line = reader->number;
	return 0;
}

int flow_rules_read(struct flow_rules *rules, FILE *file, const char *label, struct stat_error *err)
{
	static const struct line_syntax syntax = { is_keyword, is_name_keyword };
	struct line_reader reader = { file, &syntax };
	enum line_result result;
	int ret = 0;

	rules->file = label;
	while (!ret && (result = line_read(&reader, err)) != LINE_END)
		if (result != LINE_WORDS || add_line(rules, &reader, err))
			ret = flow_rules_blame(rules, reader.number, err);
	line_reader_free(&reader);
	if (ret || rules->list.count)
		return ret;
	return error_set(err, EINVAL, "%.200s holds no rules", label);
}

void flow_rules_free(struct flow_rules *rules)
{
	vec_for_each(rule, &rules->list) {
		free(rule->name);
		vec_free(&rule->flows);
	}
	vec_free(&rules->list);
}
