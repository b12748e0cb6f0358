/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A writer turns keys and values into text, JSON or CSV. It knows no command.
 *
 *   what is written     JSON               CSV                         text
 *   a record            an object          a line                      a line of "key value "
 *   a list of values    an array           a cell, with spaces         "key 1,2,3 "
 *   an unknown value    null               an empty cell               "key unknown "
 *   an absent value     null               an empty cell               nothing
 */
#ifndef OUTPUT_WRITER_H
#define OUTPUT_WRITER_H

#include "output/out.h"

#define RATE_DECIMALS 3

enum writer_format {
	AS_TEXT,
	AS_JSON,
	AS_CSV,
};

enum layout {
	LAYOUT_LINE,	 /* iproute2 up to 6.6 */
	LAYOUT_INDENTED, /* -p, and iproute2 from 6.7 */
	LAYOUT_ONELINE,	 /* -o: indented, with backslashes for the inner newlines */
};

enum shape {
	SHAPE_LIST,
	/* CSV leaves out a record that is inside another. */
	SHAPE_RECORD,
	/* A record inside another. CSV gives it a line, which repeats the outer record's cells. */
	SHAPE_LINE,
};

#define WRITER_DEPTH_MAX 12

struct writer;

/* `key` is NULL inside a list. begin() and end() see `depth` without the shape in question. */
struct writer_ops {
	void (*begin)(struct writer *writer, const char *key, enum shape shape);
	void (*value)(struct writer *writer, const char *key, struct value value);
	void (*end)(struct writer *writer, enum shape shape);
};

struct writer {
	enum writer_format format;
	struct out *out;
	enum layout layout; /* of text */
	bool pretty;	    /* JSON is indented as by iproute2's -p */
	bool with_netns;    /* CSV has the columns of FIELD_NETNS */

	/* private */
	const struct writer_ops *ops;
	unsigned int depth;
	unsigned int records; /* how many of the open shapes are no lists */
	enum shape shapes[WRITER_DEPTH_MAX];
	bool after_value;	/* the next value in this list or object needs a separator */
	const char *list_key;	/* of the open list of values */
	VEC(const char *) keys; /* of the fields that the outermost open record has had */
	struct csv_table *csv;
};

struct writer writer_open(enum writer_format format, struct out *out);
void writer_close(struct writer *writer);

void write_begin(struct writer *writer, const char *key, enum shape shape);
/* Ends the innermost shape. The outermost list is a JSON document, and ends its line. */
void write_end(struct writer *writer);
/* A time is printed in seconds. */
void write_value(struct writer *writer, const char *key, struct value value);

void write_number(struct writer *writer, const char *key, uint64_t number);
/* NULL and "" are absent. Any bytes are safe: each format escapes what it must. */
void write_text(struct writer *writer, const char *key, const char *text);
void write_flag(struct writer *writer, const char *key, bool flag);
void write_ids(struct writer *writer, const char *key, const id_list *ids);
/* A list of the words that `separator` divides `text` into. NULL is the empty list. */
void write_split(struct writer *writer, const char *key, const char *text, char separator);

/* It borrows the text. NULL and "" are absent. */
static inline struct value text_or_absent(const char *text)
{
	return text && text[0] ? text_value(text) : ABSENT_VALUE;
}

extern const struct writer_ops text_ops, json_ops, csv_ops;

/* Starts an indented line of text. */
void text_inner_line(const struct writer *writer);
/* In text, starts an indented line if the layout has one for each counter. */
void text_indent(const struct writer *writer);

/* Adds a column to CSV, unless it has one of that name. */
void csv_add_column(struct writer *writer, const char *name);
void csv_write_header(struct writer *writer);
void csv_free(struct writer *writer);

#endif
