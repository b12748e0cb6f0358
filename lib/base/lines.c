// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/lines.h"

#define BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* What is known of a line while it is read. */
struct line {
	size_t length, bytes_read;
	char quote;
	bool in_comment, continued;
};

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Text pasted from a web page brings no-break spaces, and joined files bring their BOMs. */
static size_t blank_length(const char *text)
{
	if (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v')
		return 1;
	if (starts_with(text, NO_BREAK_SPACE))
		return strlen(NO_BREAK_SPACE);
	return starts_with(text, BOM) ? strlen(BOM) : 0;
}

/* Gives '\n' for LF, CRLF and CR, without looking ahead: a pipe may have no more yet. */
static int next_char(struct line_reader *reader)
{
	int c = getc_unlocked(reader->file);

	if (c == '\n' && reader->after_cr)
		c = getc_unlocked(reader->file);
	reader->after_cr = c == '\r';
	return c == '\r' ? '\n' : c;
}

/* Removes a backslash that ends the text. Blanks after it cannot be seen, so they may follow. */
static bool take_continuation(const char *text, struct line *line)
{
	size_t end = line->length;

	while (end && (text[end - 1] == ' ' || text[end - 1] == '\t'))
		end--;
	if (line->in_comment || !end || text[end - 1] != '\\')
		return false;
	line->length = end - 1;
	return true;
}

static void keep_char(char *text, struct line *line, char c)
{
	if (c == '#' && !line->quote)
		line->in_comment = true;
	if (line->in_comment)
		return;
	if (c == line->quote)
		line->quote = '\0';
	else if (!line->quote && (c == '"' || c == '\''))
		line->quote = c;
	text[line->length++] = c;
}

static enum line_result refuse(enum line_result result, struct stat_error *err, const char *why)
{
	error_set(err, EINVAL, "%s", why);
	return result;
}

static enum line_result read_text(struct line_reader *reader, struct stat_error *err)
{
	struct line line = { 0 };
	int c;

	reader->number = reader->lines_ended + 1;
	while ((c = next_char(reader)) != EOF) {
		if (c == '\0')
			return refuse(LINE_BROKEN, err,
				      "the line holds a NUL byte; the file must be text in UTF-8, "
				      "not UTF-16");
		if (c == '\n') {
			reader->lines_ended++;
			line.continued = take_continuation(reader->text, &line);
			if (!line.continued)
				break;
			continue;
		}
		if (++line.bytes_read > LINE_MAX_BYTES) {
			error_set(err, E2BIG, "the line is longer than %d bytes", LINE_MAX_BYTES);
			return LINE_BROKEN;
		}
		line.continued = false;
		keep_char(reader->text, &line, (char)c);
	}
	if (ferror(reader->file)) {
		error_system(err, errno, "cannot read");
		return LINE_BROKEN;
	}
	/* Half a command can mean more than the whole: "unbind ... cntn 4" without its lqpn. */
	if (c == EOF && (line.continued || take_continuation(reader->text, &line)))
		return refuse(LINE_BROKEN, err, "the file ends in the middle of a continued line");
	if (line.quote)
		return refuse(LINE_BAD, err, "a quote is not closed");
	reader->text[line.length] = '\0';
	return c == EOF && !line.length ? LINE_END : LINE_WORDS;
}

/* Takes the quotes out of the word at `text` and ends it, in place. Returns what follows. */
static char *cut_word(char *text)
{
	char *to = text, quote = '\0';

	for (; *text && (quote || !blank_length(text)); text++) {
		if (*text == quote)
			quote = '\0';
		else if (!quote && (*text == '"' || *text == '\''))
			quote = *text;
		else
			*to++ = *text;
	}
	text += blank_length(text);
	*to = '\0';
	return text;
}

enum line_result line_read(struct line_reader *reader, struct stat_error *err)
{
	if (!reader->text)
		reader->text = xreallocarray(NULL, LINE_MAX_BYTES + 1, 1);
	reader->words.count = 0;
	while (!reader->words.count) {
		const enum line_result result = read_text(reader, err);

		if (result != LINE_WORDS)
			return result;
		for (char *text = reader->text; *text;) {
			const size_t blank = blank_length(text);

			if (!blank)
				vec_push(&reader->words, text);
			text = blank ? text + blank : cut_word(text);
		}
	}
	return LINE_WORDS;
}

void line_reader_free(struct line_reader *reader)
{
	vec_free(&reader->words);
	free(reader->text);
	reader->text = NULL;
}
