// SPDX-License-Identifier: GPL-2.0-or-later
/* Shell completion: the grammar's words, and the names that this host has now. */
#include "cli/help.h"
#include "flow/flow_words.h"
#include "kernel/modes.h"

/* The completion scripts know these. */
enum {
	COMPLETE_DONE,
	COMPLETE_FILES = 2,
	COMPLETE_COMMANDS = 3
};

struct completion {
	struct cli *cli;
	const char *partial;
	size_t kept; /* the items of a list that are finished already */
};

static void offer(const struct completion *completion, const char *word, size_t length)
{
	const char *item = completion->partial + completion->kept;
	struct out *out = &completion->cli->out;

	/* The shell would split such a name, or take it for more than text. */
	if (strlen(item) > length || strncmp(word, item, strlen(item)) != 0 ||
	    strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./,") <
		    length)
		return;
	out_bytes(out, completion->partial, completion->kept);
	out_bytes(out, word, length);
	out_char(out, '\n');
}

static void offer_word(const struct completion *completion, const char *word)
{
	offer(completion, word, strlen(word));
}

static void offer_choices(const struct completion *completion, const char *choices)
{
	while (*choices) {
		const size_t length = strcspn(choices, " ");

		offer(completion, choices, length);
		choices += length + (choices[length] == ' ');
	}
}

/* Listing links and counter names costs the firmware nothing. */
static void offer_live(const struct completion *completion, enum offer what)
{
	struct host *host = &completion->cli->host;
	error_list problems = { 0 };
	link_list links = { 0 };

	links_select(host, &(struct link_selector){ 0 }, &links, &problems);
	vec_for_each(link, &links) {
		statistic_list statistics = { 0 };
		struct phrase name = { "" };

		phrase_add(&name, LINK_FMT, LINK_ARG(link));
		if (what == OFFER_LINKS)
			offer_word(completion, name.text);
		else if (what == OFFER_DEVICES && link->port == 1)
			offer_word(completion, link->name);
		else if (what != OFFER_DEVICES)
			statistics_ask(host, link, &statistics);
		vec_for_each(statistic, &statistics)
			if (statistic->optional || what == OFFER_COUNTERS)
				offer_word(completion, statistic->name);
		vec_free(&statistics);
	}
	vec_free(&links);
	vec_free(&problems);
}

static int offer_value(struct completion *completion, const struct keyword *keyword)
{
	const char *comma = strrchr(completion->partial, ',');

	if (keyword->offer == OFFER_FILES)
		return COMPLETE_FILES;
	if (comma && keyword != &keywords[KW_AUTO])
		completion->kept = (size_t)(comma + 1 - completion->partial);
	if (keyword->offer == OFFER_CHOICES)
		offer_choices(completion, keyword->choices);
	else if (keyword->offer != OFFER_NOTHING)
		offer_live(completion, keyword->offer);
	return COMPLETE_DONE;
}

static void offer_words(const struct completion *completion, const struct command *command,
			bool is_first, uint64_t given)
{
	for (const struct command *child = command->children; is_first && child && child->name;
	     child++)
		offer_word(completion, child->name);
	for (const uint8_t *id = command->keywords; id && *id; id++)
		if (!(given >> *id & 1))
			offer_word(completion, keywords[*id].name);
	for (size_t i = 0; (command->flags & COMMAND_MATCHES) && i < FLOW_WORD_COUNT; i++)
		offer_word(completion, flow_words[i].name);
	for (size_t i = 0; (command->flags & COMMAND_NAMES) && i < catalogue_size; i++)
		offer_word(completion, catalogue[i].name);
	if (is_first)
		offer_word(completion, "help");
}

static int offer_statistic(struct completion *completion, const struct command *root,
			   const struct command_line *line, size_t at)
{
	const struct command *command = root, *child;
	const word_list *words = &line->words;
	uint64_t given = 0;
	size_t first;

	while (at < words->count && (child = command_child(command, words->at[at]))) {
		command = child;
		at++;
	}
	if ((command->flags & COMMAND_ARGV) && line->before_dashes != SIZE_MAX)
		return line->before_dashes == words->count ? COMPLETE_COMMANDS : COMPLETE_FILES;
	for (first = at; at < words->count; at++) {
		const struct flow_word *match =
			command->flags & COMMAND_MATCHES ? flow_word_find(words->at[at]) : NULL;
		const enum keyword_id id =
			match ? KW_END : command_keyword(command, words->at[at], given);

		given |= UINT64_C(1) << id;
		if ((match ? match->value : keywords[id].value) && ++at == words->count)
			return offer_value(completion, &keywords[id]);
	}
	offer_words(completion, command, first == words->count, given);
	return COMPLETE_DONE;
}

int complete_run(struct cli *cli, const struct command *root, enum scope scope, char *const *args,
		 size_t count)
{
	struct completion completion = { cli, count ? args[count - 1] : "", 0 };
	struct command_line line = { 0 };
	int status = COMPLETE_DONE;
	struct stat_error err;
	size_t first;

	command_line_split(args, count ? count - 1 : 0, &line, &err);
	first = line.words.count && names_statistic(line.words.at[0]) ? 1 : 0;
	if (line.options.batch && !line.options.batch[0]) {
		status = COMPLETE_FILES;
	} else if (completion.partial[0] == '-' && line.before_dashes == SIZE_MAX) {
		completion.kept = completion.partial[1] == '-' ? 2 : 1;
		for (enum option_id id = 0; id < OPT_COUNT; id++)
			offer_word(&completion, option_specs[id].name);
	} else if (first || scope == SCOPE_STATISTIC) {
		status = offer_statistic(&completion, root, &line, first);
	} else if (!line.words.count) {
		offer_choices(&completion, "statistic dev link resource system monitor help");
	}
	vec_free(&line.words);
	return cli_flush(cli) ? status : EXIT_FAILURE;
}
