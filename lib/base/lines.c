// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/lines.h"

#include <ctype.h>

#include "base/utf8.h"

#define BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* What is known of a line while it is read. */
struct line {
	size_t length, bytes_read;
	char quote;
	bool continued;
	size_t comment; /* where the text after its # starts, or 0 */
};

/* Text pasted from a web page brings no-break spaces, and joined files bring their BOMs. */
static size_t blank_length(const char *text)
{
	if (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v')
		return 1;
	if (starts_with(text, NO_BREAK_SPACE))
		return strlen(NO_BREAK_SPACE);
	return starts_with(text, BOM) ? strlen(BOM) : 0;
}

/* Unicode's other spaces, visible or not, and the no-break space of Latin-1. */
static size_t odd_space_length(const char *text)
{
	uint32_t code;
	const size_t length = utf8_decode(text, &code);

	if (!length)
		return *text == '\xa0';
	if ((code >= 0x2000 && code <= 0x200b) || code == 0x85 || code == 0x1680 ||
	    code == 0x2028 || code == 0x2029 || code == 0x202f || code == 0x205f ||
	    code == 0x2060 || code == 0x3000)
		return length;
	return 0;
}

static size_t space_length(const char *text)
{
	return blank_length(text) + odd_space_length(text);
}

static size_t char_length(const char *text)
{
	uint32_t code;
	const size_t length = utf8_decode(text, &code);

	return length ? length : 1;
}

static bool starts_with_keyword(const struct line_syntax *syntax, const char *text)
{
	char word[32];
	size_t length = 0;

	while (text[length] && !space_length(text + length))
		length += char_length(text + length);
	snprintf(word, sizeof(word), "%.*s", (int)length, text);
	return length && syntax->is_keyword(word);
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
static bool strip_continuation(const char *text, struct line *line)
{
	size_t end = line->length;

	while (end && (text[end - 1] == ' ' || text[end - 1] == '\t'))
		end--;
	if (line->comment || !end || text[end - 1] != '\\')
		return false;
	line->length = end - 1;
	return true;
}

static void keep_char(char *text, struct line *line, char c)
{
	if (line->comment) {
		text[line->length++] = c;
		return;
	}
	if (c == '#' && !line->quote) {
		text[line->length++] = '\0';
		line->comment = line->length;
		return;
	}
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

static enum line_result read_text(struct line_reader *reader, const char **comment,
				  struct stat_error *err)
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
			line.continued = strip_continuation(reader->text, &line);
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
	if (c == EOF && (line.continued || strip_continuation(reader->text, &line)))
		return refuse(LINE_BROKEN, err, "the file ends in the middle of a continued line");
	if (line.quote)
		return refuse(LINE_BAD, err, "a quote is not closed");
	reader->text[line.length] = '\0';
	*comment = line.comment ? reader->text + line.comment : NULL;
	return c == EOF && !line.length ? LINE_END : LINE_WORDS;
}

enum word_kind {
	WORD_PLAIN,
	WORD_TEXT,    /* a name or a path, which may hold an unusual space */
	WORD_FOREIGN, /* after "--": another program's */
};

static bool ends_word(const struct line_reader *reader, enum word_kind kind, const char *text)
{
	if (blank_length(text))
		return true;
	if (kind == WORD_FOREIGN || !odd_space_length(text))
		return false;
	while (odd_space_length(text))
		text += odd_space_length(text);
	return kind == WORD_PLAIN || !*text || blank_length(text) ||
	       starts_with_keyword(reader->syntax, text);
}

/* Takes the quotes out of the word at `text` and ends it, in place. Returns what follows. */
static char *cut_word(const struct line_reader *reader, enum word_kind kind, char *text)
{
	char *to = text, quote = '\0';

	for (size_t length; *text && (quote || !ends_word(reader, kind, text)); text += length) {
		length = char_length(text);
		if (*text == quote)
			quote = '\0';
		else if (!quote && (*text == '"' || *text == '\''))
			quote = *text;
		else
			to = (char *)memmove(to, text, length) + length;
	}
	text += space_length(text);
	*to = '\0';
	return text;
}

/* Returns the kind of the last word. */
static enum word_kind split_words(struct line_reader *reader)
{
	enum word_kind kind = WORD_PLAIN, last = WORD_PLAIN;

	for (char *text = reader->text; *text;) {
		const size_t space = kind == WORD_FOREIGN ? blank_length(text) : space_length(text);
		char *word = text;

		text = space ? text + space : cut_word(reader, kind, text);
		if (space)
			continue;
		vec_push(&reader->words, word);
		last = kind;
		if (kind == WORD_TEXT)
			kind = WORD_PLAIN;
		else if (strcmp(word, "--") == 0)
			kind = WORD_FOREIGN;
		else if (kind == WORD_PLAIN && reader->syntax && reader->syntax->takes_text(word))
			kind = WORD_TEXT;
	}
	return last;
}

/* Whether a comment that follows a name reads like the rest of it, as in "name job#1 tcp". */
static bool cuts_name(const struct line_syntax *syntax, const char *comment, bool touches)
{
	const bool is_numbered = isdigit((unsigned char)comment[0]);
	bool has_keyword = false;

	for (const char *text = comment; *text; text += char_length(text))
		if (space_length(text))
			has_keyword |= starts_with_keyword(syntax, text + space_length(text));
	return touches ? is_numbered || has_keyword : is_numbered && has_keyword;
}

enum line_result line_read(struct line_reader *reader, struct stat_error *err)
{
	if (!reader->text)
		reader->text = xreallocarray(NULL, LINE_MAX_BYTES + 1, 1);
	reader->words.count = 0;
	while (!reader->words.count) {
		const char *comment = NULL;
		const enum line_result result = read_text(reader, &comment, err);
		const bool touches = comment && reader->text[0] && !strchr(" \t\"'", comment[-2]);

		if (result != LINE_WORDS)
			return result;
		if (split_words(reader) != WORD_TEXT || !comment ||
		    !cuts_name(reader->syntax, comment, touches))
			continue;
		error_set(err, EINVAL,
			  "the # after \"%.80s\" starts a comment, which hides \"%.80s\"",
			  *vec_last(&reader->words), comment);
		error_hint(err, "put a name that holds a # in quotes, or a space on each side of a "
				"comment's #");
		reader->words.count = 0;
		return LINE_BAD;
	}
	return LINE_WORDS;
}

void line_reader_free(struct line_reader *reader)
{
	vec_free(&reader->words);
	free(reader->text);
	reader->text = NULL;
}
