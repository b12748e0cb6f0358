// SPDX-License-Identifier: GPL-2.0-or-later
#include "promql.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

/* VictoriaMetrics refuses a query of over 16 KiB. */
#define QUERY_FULL 12000
#define BLANKS " \t"
#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static void put_character(struct out *out, char c)
{
	if (c == '"' || c == '\\')
		out_char(out, '\\');
	if ((unsigned char)c < ' ')
		out_format(out, "\\x%02x", (unsigned char)c);
	else
		out_char(out, c);
}

static void put_string(struct out *out, const char *text)
{
	out_char(out, '"');
	while (*text)
		put_character(out, *text++);
	out_char(out, '"');
}

/* Returns what follows the value, or NULL for an open quote. A shell may have eaten the quotes. */
static const char *add_value(const char *text, struct out *out)
{
	const char quote = (char)(*text == '"' || *text == '\'' ? *text++ : '\0');

	out_char(out, '"');
	for (; *text && (quote ? *text != quote : !strchr(",}\"' \t", *text)); text++) {
		if (quote && *text == '\\' && (text[1] == quote || text[1] == '\\'))
			text++;
		put_character(out, *text);
	}
	out_char(out, '"');
	return !quote ? text : *text ? text + 1 : NULL;
}

/* Returns what follows the matcher, or NULL if there is none. */
static const char *add_matcher(const char *text, struct out *out)
{
	static const char *const operators[] = { "=~", "!~", "!=", "=" };
	const size_t length = strspn(text, LABEL_CHARACTERS);
	const char *rest = text + length + strspn(text + length, BLANKS);

	if (!length || isdigit((unsigned char)*text) || strncmp(text, "__", 2) == 0)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (strncmp(rest, operators[i], strlen(operators[i])) != 0)
			continue;
		out_format(out, ",%.*s%s", (int)length, text, operators[i]);
		rest += strlen(operators[i]);
		rest = add_value(rest + strspn(rest, BLANKS), out);
		return rest ? rest + strspn(rest, BLANKS) : NULL;
	}
	return NULL;
}

/* Whether the matcher's label is one that only the series of links have. */
static bool names_a_link(const char *matcher)
{
	static const char *const labels[] = { "device", "port", "netns" };
	const size_t length = strspn(matcher, LABEL_CHARACTERS);

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (strlen(labels[i]) == length && strncmp(matcher, labels[i], length) == 0)
			return true;
	return false;
}

static char *text_from(struct out *out)
{
	char *text;

	out_char(out, '\0');
	text = xmemdup(out->at, out->used);
	out_free(out);
	return text;
}

int matchers_parse(const char *text, struct matchers *matchers, struct stat_error *err)
{
	struct out all = { .fd = OUT_MEMORY }, of_host = { .fd = OUT_MEMORY };
	const char *rest = text ? text + strspn(text, BLANKS) : "";
	const char *end = *rest == '{' ? "}" : "";

	for (bool is_first = true; text && rest && (is_first || *rest == ','); is_first = false) {
		const size_t used = all.used;
		const char *start = rest + (!is_first || *end);

		start += strspn(start, BLANKS);
		rest = add_matcher(start, &all);
		if (rest && !names_a_link(start))
			out_bytes(&of_host, all.at + used, all.used - used);
	}
	*matchers = (struct matchers){ text_from(&all), text_from(&of_host) };
	if (rest && strcmp(rest, end) == 0)
		return 0;
	error_set(err, EINVAL, "match: \"%.80s\" is not LABEL=\"VALUE\",...", text);
	return error_hint(err, "as in match 'cluster=\"a\",rack=~\"r[12]\"'");
}

void matchers_free(struct matchers *matchers)
{
	free(matchers->all);
	free(matchers->of_host);
}

struct grid grid_make(int64_t range_ms, int64_t to_ms, int64_t least_ms, int64_t steps)
{
	const int64_t count = MAX(range_ms / MAX(least_ms, 1), 1);
	const int64_t step_ms = MAX(range_ms / count, 1);

	return (struct grid){ MIN(steps, count) * step_ms, step_ms, step_ms - to_ms % step_ms };
}

static void put_variable(struct out *out, const struct promql *promql, char letter,
			 const struct metric *metric)
{
	const struct grid *grid = &promql->grid;

	if (letter == 'M' || letter == 'H')
		out_string(out, letter == 'M' ? promql->matchers.all : promql->matchers.of_host);
	else if (letter == 'L')
		out_string(out, "instance,device,port,netns");
	else if (letter == 'R' || letter == 'W')
		out_format(out, "%" PRId64 "ms",
			   letter == 'R' ? promql->range_ms : grid->window_ms);
	else if (letter == 'Q')
		out_format(out, "%" PRId64 "ms", promql->range_ms + 2 * promql->scrape_ms);
	else if (letter == 'O' || letter == 'P')
		out_format(out, "offset %" PRId64 "ms",
			   grid->offset_ms + (letter == 'P' ? grid->step_ms : 0));
	else if (letter == 'S') /* Half a step more: releases differ on whether an end counts. */
		out_format(out, "[%" PRId64 "ms:%" PRId64 "ms]",
			   promql->range_ms - grid->window_ms + (grid->step_ms + 1) / 2,
			   grid->step_ms);
	else if (letter == 'I')
		put_string(out, promql->instance);
	else if (letter == 'N' && metric)
		out_format(out, "\"metric\",\"%td\",\"\",\"\"", metric - promql->metrics->at);
	else if (letter == 'C' && metric) {
		out_string(out, metric->selector);
		out_string(out, promql->matchers.all);
		out_char(out, '}');
	}
}

/* Returns where it stops: at the pattern's end, a "$(", or a ")" that it has not opened. */
static const char *put_plain(struct out *out, const struct promql *promql, const char *pattern,
			     const struct metric *metric)
{
	for (int depth = 0; *pattern && !(pattern[0] == '$' && pattern[1] == '('); pattern++) {
		depth += (*pattern == '(') - (*pattern == ')');
		if (metric && depth < 0)
			break;
		if (*pattern == '$')
			put_variable(out, promql, *++pattern, metric);
		else
			out_char(out, *pattern);
	}
	return pattern;
}

/* Returns what follows the pattern's closing bracket. */
static const char *put_each(struct out *out, struct promql *promql, const char *pattern)
{
	const char *end = NULL;

	out_char(out, '(');
	do {
		out_string(out, end ? " or " : "");
		end = put_plain(out, promql, pattern, &promql->metrics->at[promql->next_metric++]);
	} while (promql->next_metric < promql->metrics->count && out->used < QUERY_FULL);
	out_char(out, ')');
	return end + 1;
}

char *promql_make(struct promql *promql, const char *pattern)
{
	struct out query = { .fd = OUT_MEMORY };

	while (*(pattern = put_plain(&query, promql, pattern, NULL)))
		pattern = put_each(&query, promql, pattern + 2);
	return text_from(&query);
}
