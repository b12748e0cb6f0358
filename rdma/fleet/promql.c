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

static void put_variable(struct out *out, const struct promql *promql, char letter)
{
	const int64_t step_ms = promql->step_ms, offset_ms = promql->offset_ms;

	if (letter == 'M' || letter == 'H')
		out_string(out, letter == 'M' ? promql->matchers.all : promql->matchers.of_host);
	else if (letter == 'L')
		out_string(out, "instance,device,port");
	else if (letter == 'R' || letter == 'Q')
		out_format(out, "%" PRId64 "ms",
			   promql->steps * step_ms + (letter == 'Q' ? SCRAPE_MAX_MS : 0));
	else if (letter == 'W')
		out_format(out, "%" PRId64 "ms", step_ms);
	else if (letter == 'O' || letter == 'P')
		out_format(out, "offset %" PRId64 "ms", offset_ms + (letter == 'P' ? step_ms : 0));
	else if (letter == 'X')
		out_format(out, "(time() - %" PRId64 " / 1000)", offset_ms + step_ms / 2);
	else if (letter == 'A')
		out_format(out, "and on() (vector(time()) > %" PRId64 " / 1000)",
			   promql->start_ms + offset_ms + step_ms / 2);
}

static void put_pattern(struct out *out, const struct promql *promql, const char *pattern,
			const char *selector)
{
	for (; *pattern; pattern++) {
		if (*pattern != '$')
			out_char(out, *pattern);
		else if (*++pattern == 'C')
			out_format(out, "%s%s}", selector, promql->matchers.all);
		else
			put_variable(out, promql, *pattern);
	}
}

char *promql_make(const struct promql *promql, const char *pattern, const metric_list *metrics,
		  size_t *next)
{
	struct out query = { .fd = OUT_MEMORY };

	if (!metrics)
		put_pattern(&query, promql, pattern, "");
	for (; metrics && *next < metrics->count && query.used < QUERY_FULL; ++*next) {
		out_string(&query, query.used ? " or label_replace(" : "label_replace(");
		put_pattern(&query, promql, pattern, metrics->at[*next].selector);
		out_format(&query, ",\"metric\",\"%zu\",\"\",\"\")", *next);
	}
	return text_from(&query);
}
