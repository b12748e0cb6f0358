/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads batch and rule files as lines of words, in constant memory. It accepts a BOM, any line
 * ending, '#' comments, single and double quotes, and '\' before a line end to continue a line.
 */
#ifndef LINES_H
#define LINES_H

#include <stdio.h>

#include "base/stat_error.h"

/* In bytes, with a line's continuations and comment. */
#define LINE_MAX_BYTES 65536

/* What tells the end of a name from a "#" or an unusual space inside it. */
struct line_syntax {
	bool (*is_keyword)(const char *word);
	bool (*takes_text)(const char *word); /* a name or a path follows this keyword */
};

struct line_reader {
	FILE *file;
	const struct line_syntax *syntax; /* may be NULL */
	unsigned long number;		  /* where the last line read began, from 1 */
	word_list words;		  /* valid until the next read */
	/* private */
	unsigned long lines_ended;
	bool after_cr;
	char *text;
};

enum line_result {
	LINE_END,
	LINE_WORDS,  /* a line with at least one word */
	LINE_BAD,    /* this line is wrong, but the next can be read */
	LINE_BROKEN, /* nothing more can be read */
};

/* Start with a zeroed reader that has `file` set. Errors do not name the file or the line. */
enum line_result line_read(struct line_reader *reader, struct stat_error *err);
/* Leaves the file open. */
void line_reader_free(struct line_reader *reader);

#endif
