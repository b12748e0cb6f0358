// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/param.h>

#include "base/clock.h"
#include "base/times.h"
#include "cli/grammar.h"
#include "flow/flow_words.h"
#include "kernel/addresses.h"

/* A suggestion is at most this many typos away from the word. */
#define TYPOS_MAX 2
#define WORD_MAX 32

struct suggestion {
	const char *word, *best;
	size_t typos;
};

/* Insertions, deletions, changes and swaps of neighbours. Both are shorter than WORD_MAX. */
static size_t typos_between(const char *a, const char *b)
{
	const size_t rows = strlen(a), columns = strlen(b);
	size_t cost[WORD_MAX][WORD_MAX] = { { 0 } };

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			cost[i][j] = MIN(cost[i][j], cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

static void suggest(struct suggestion *suggestion, const char *name)
{
	const size_t length = strlen(suggestion->word);
	const size_t typos = length < WORD_MAX ? typos_between(suggestion->word, name) : SIZE_MAX;

	if (typos < suggestion->typos && typos < length)
		*suggestion = (struct suggestion){ suggestion->word, name, typos };
}

static int hint_usage(const struct command *command, struct stat_error *err)
{
	if (command->children && (command->flags & COMMAND_ALIAS))
		return error_hint(err, "\"rdma statistic help\" lists the commands");
	return error_hint(err, "usage: rdma statistic %s", command->usage);
}

/* Every command that only reads this host's counters takes the word. */
static int refuse_netns(const struct command *command, struct stat_error *err)
{
	if (command->flags & COMMAND_RECORDED) {
		error_set(err, EINVAL, "\"netns\" does not apply: \"%s\" reads no device itself",
			  command->name);
		return error_hint(err,
				  "give \"netns all\" to each host's exporter, recorder or watch");
	}
	error_set(err, EINVAL,
		  "\"netns\" is only for commands that read counters; this one changes or opens "
		  "devices, and does so in its own network namespace");
	return error_hint(err,
			  "start it there, with \"ip netns exec NAME\" or \"nsenter -n -t PID\"");
}

static int unknown_word(const struct request *request, const char *word, struct stat_error *err)
{
	const struct command *command = request->command;
	const struct command *children = request->given ? NULL : command->children;
	struct suggestion suggestion = { word, NULL, TYPOS_MAX + 1 };

	if (command->keywords && strcmp(word, keywords[KW_NETNS].name) == 0)
		return refuse_netns(command, err);
	if (command_keyword(command, "job", 0) && strcmp(word, keywords[KW_PEER].name) == 0) {
		error_set(err, EINVAL, "\"%s\" cannot select by peer", command->name);
		return error_hint(err,
				  "\"qp map peer ADDRESS\" says which processes have QPs to it");
	}
	for (const struct command *child = children; child && child->name; child++)
		suggest(&suggestion, child->name);
	for (const uint8_t *id = command->keywords; id && *id; id++)
		suggest(&suggestion, keywords[*id].name);
	for (size_t i = 0; (command->flags & COMMAND_MATCHES) && i < FLOW_WORD_COUNT; i++)
		suggest(&suggestion, flow_words[i].name);
	error_set(err, EINVAL, "unknown %s \"%.80s\"", children ? "command" : "keyword", word);
	/* Another command's keyword is no typo. */
	if (suggestion.best && !(command->flags & COMMAND_ARGV) && !is_keyword(word))
		return error_hint(err, "did you mean \"%s\"?", suggestion.best);
	return hint_usage(command, err);
}

/* The words that are left. */
struct cursor {
	char *const *at, *const *end;
};

static int missing_value(const char *name, const char *placeholder, struct stat_error *err)
{
	return error_set(err, EINVAL, "\"%s\" needs a value: %s %s", name, name, placeholder);
}

static int parse_match(struct request *request, const struct flow_word *match,
		       struct cursor *cursor, struct stat_error *err)
{
	vec_push(&request->words, *cursor->at++);
	if (match->value && cursor->at == cursor->end) {
		request->awaited = &keywords[KW_END];
		return missing_value(match->name, match->value, err);
	}
	if (match->value)
		vec_push(&request->words, *cursor->at++);
	return 0;
}

/* A day and its time of day may be two words. */
static void parse_time(struct phrase *time, const char *value, struct cursor *cursor)
{
	if (cursor->at != cursor->end && time_continues(value, *cursor->at))
		phrase_add(time, "%.80s %.80s", value, *cursor->at++);
	else
		phrase_add(time, "%.160s", value);
}

static int parse_keyword(struct request *request, enum keyword_id id, struct cursor *cursor,
			 struct stat_error *err)
{
	const struct keyword *keyword = &keywords[id];
	const char *value = NULL;

	if (request_has(request, id))
		return error_set(err, EINVAL, "\"%s\" is given twice", keyword->name);
	if (++cursor->at == cursor->end && keyword->value)
		request->awaited = keyword;
	if (request->awaited && id == KW_LINK && (request->command->flags & COMMAND_BARE_LINK))
		return 0;
	request->given |= UINT64_C(1) << id;
	if (keyword->value && (request->awaited || !**cursor->at))
		return missing_value(keyword->name, keyword->value, err);
	if (keyword->value)
		value = *cursor->at++;
	if (value && (id == KW_FROM || id == KW_TO))
		parse_time(id == KW_FROM ? &request->from : &request->to, value, cursor);
	if (keyword_read(keyword, value, request, err))
		return error_prefix(err, "%s", keyword->name);
	return 0;
}

static int parse_word(struct request *request, struct cursor *cursor, struct stat_error *err)
{
	const struct command *command = request->command;
	const char *word = *cursor->at;
	const struct flow_word *match =
		command->flags & COMMAND_MATCHES ? flow_word_find(word) : NULL;
	const enum keyword_id id = command_keyword(command, word, request->given);

	if (match)
		return parse_match(request, match, cursor, err);
	if (id)
		return parse_keyword(request, id, cursor, err);
	if (abbreviates(word, "help"))
		request->help = true;
	else if (command->flags & COMMAND_NAMES)
		vec_push(&request->words, *cursor->at);
	else
		return unknown_word(request, word, err);
	cursor->at++;
	return 0;
}

static bool lacks_dashes(const struct request *request, const struct command_line *line,
			 const char *word)
{
	return (request->command->flags & COMMAND_ARGV) && line->before_dashes == SIZE_MAX &&
	       !command_keyword(request->command, word, request->given) &&
	       !abbreviates(word, "help");
}

static int dashes_error(const struct cursor *cursor, struct stat_error *err)
{
	error_set(err, EINVAL, "\"--\" is missing before the command \"%.80s\"", *cursor->at);
	return error_hint(err, "say \"rdma statistic run -- %.80s ...\"; keywords go before the --",
			  *cursor->at);
}

static int check_links(const struct request *request, struct stat_error *err)
{
	const link_patterns *include = &request->links.include;

	if (forbid_pair(request, KW_LINK, KW_DEV, err))
		return -err->cause;
	if (!(request->command->flags & COMMAND_CHANGES) ||
	    (!request_has(request, KW_LINK) && !request_has(request, KW_DEV)) ||
	    (include->count == 1 && glob_is_literal(include->at[0].device)))
		return 0;
	return error_set(err, EINVAL, "this command takes one DEV or DEV/PORT, not %s",
			 include->count || request->links.exclude.count ? "a list or a glob"
									: "\"all\"");
}

/* The names of the commands that have this flag. */
static struct phrase commands_with(const struct command *root, unsigned int flag)
{
	struct phrase names = { "" };

	for (const struct command *child = root->children; child->name; child++) {
		if ((child->flags & (flag | COMMAND_ALIAS)) == flag)
			phrase_add(&names, "%s", child->name);
		for (const struct command *below = child->children; below && below->name; below++)
			if ((below->flags & (flag | COMMAND_ALIAS)) == flag)
				phrase_add(&names, "%s %s", child->name, below->name);
	}
	return names;
}

static int check_format(const struct command *root, const struct command *command,
			const struct options *options, struct stat_error *err)
{
	if (options->times[OPT_RESOLVE] && !(command->flags & COMMAND_RESOLVES)) {
		error_set(err, EINVAL, "\"%s\" looks up no names", command->name);
		return error_hint(err, "-resolve works with %s",
				  commands_with(root, COMMAND_RESOLVES).text);
	}
	if (!options->times[OPT_CSV])
		return 0;
	if (options->times[OPT_JSON])
		return error_set(err, EINVAL, "-csv and -json cannot be used together");
	if (command->flags & COMMAND_CSV)
		return 0;
	error_set(err, EINVAL, "\"%s\" cannot print CSV", command->name);
	return error_hint(err, "-csv works with %s", commands_with(root, COMMAND_CSV).text);
}

/* What "to" means depends on "from", so they are read when the line is complete. */
static int parse_range(struct request *request, struct stat_error *err)
{
	const int64_t now_ns = request_replays(request) ? realtime_ns() : 0;

	if (request->from.text[0] &&
	    time_parse(request->from.text, now_ns, 0, &request->from_ns, err))
		return error_prefix(err, "from");
	if (request->to.text[0] &&
	    time_parse(request->to.text, now_ns, request->from_ns, &request->to_ns, err))
		return error_prefix(err, "to");
	if (request->to.text[0] && request->to_ns <= request->from_ns)
		return error_set(err, EINVAL, "\"to\" (%s) is not after \"from\" (%s)",
				 time_phrase(request->to_ns).text,
				 time_phrase(request->from_ns).text);
	return 0;
}

static int check_request(const struct request *request, struct stat_error *err)
{
	const struct command *command = request->command;
	struct phrase children = { "" };

	if (!command->run && !command->companion) {
		for (const struct command *child = command->children; child->name; child++)
			phrase_add(&children, "%s", child->name);
		error_set(err, EINVAL, "\"%s\" needs one of these commands: %s", command->name,
			  children.text);
	} else if ((command->flags & COMMAND_ARGV) && !request->words.count) {
		error_set(err, EINVAL, "\"%s\" needs a command after --", command->name);
	} else if (!check_links(request, err) &&
		   (!command->check || !command->check(request, err))) {
		return 0;
	}
	return err->hint[0] ? -err->cause : hint_usage(command, err);
}

int request_parse(const struct command *root, const struct command_line *line, size_t first,
		  struct request *request, struct stat_error *err)
{
	const size_t count = line->words.count;
	const struct command *child;
	struct cursor cursor = { 0 };
	size_t end = count;

	*request = (struct request){ .command = root, .help = line->options.times[OPT_HELP] };
	while (first < count && (child = command_child(request->command, line->words.at[first]))) {
		request->command = child;
		first++;
	}
	if ((request->command->flags & COMMAND_ARGV) && line->before_dashes < count)
		end = line->before_dashes > first ? line->before_dashes : first;
	for (size_t i = end; i < count; i++)
		vec_push(&request->words, line->words.at[i]);
	if (first < end)
		cursor = (struct cursor){ line->words.at + first, line->words.at + end };
	while (cursor.at != cursor.end && !request->help) {
		if (lacks_dashes(request, line, *cursor.at))
			return dashes_error(&cursor, err);
		if (parse_word(request, &cursor, err))
			return -err->cause;
	}
	if (request->help)
		return 0;
	if (check_format(root, request->command, &line->options, err) || parse_range(request, err))
		return -err->cause;
	/* With -resolve it may be a host's name, which request_run() looks up. */
	if (request->filter.peer && !line->options.times[OPT_RESOLVE] &&
	    peers_parse(request->filter.peer, false, &request->filter.peers, err))
		return -err->cause;
	return check_request(request, err);
}

void request_free(struct request *request)
{
	link_selector_free(&request->links);
	qp_filter_free(&request->filter);
	vec_free(&request->mrn);
	words_free(&request->counters);
	words_free(&request->optional_counters);
	thresholds_free(&request->thresholds);
	free(request->expected_hosts);
	vec_free(&request->words);
}

int require_link(const struct request *request, const char *why, struct stat_error *err)
{
	if (request->links.include.count)
		return 0;
	return error_set(err, EINVAL, "\"link DEV/PORT\" or \"dev DEV\" is missing: %s", why);
}

int forbid_pair(const struct request *request, enum keyword_id a, enum keyword_id b,
		struct stat_error *err)
{
	if (!request_has(request, a) || !request_has(request, b))
		return 0;
	return error_set(err, EINVAL, "\"%s\" and \"%s\" cannot be used together", keywords[a].name,
			 keywords[b].name);
}

int count_selections(const struct request *request, struct stat_error *err)
{
	static const enum keyword_id selections[] = { KW_LQPN,	 KW_PID,     KW_COMM,
						      KW_CGROUP, KW_ALL_QPS, KW_JOB,
						      KW_POD,	 KW_USER,    KW_KERNEL };
	enum keyword_id first = KW_END;

	for (size_t i = 0; i < ARRAY_SIZE(selections); i++) {
		if (first && forbid_pair(request, first, selections[i], err))
			return -err->cause;
		if (request_has(request, selections[i]))
			first = selections[i];
	}
	/* "peer" narrows any of them, and may also stand alone. */
	return first != KW_END || request_has(request, KW_PEER);
}
