/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rows as iproute2 prints them: "key value " pairs in text, or flat objects in one JSON array. */
#ifndef ROWS_H
#define ROWS_H

#include "kernel/links.h"
#include "output/json.h"
#include "output/keys.h"

enum layout {
	LAYOUT_LINE,	 /* iproute2 up to 6.6 */
	LAYOUT_INDENTED, /* -p, and iproute2 from 6.7 */
	LAYOUT_ONELINE,	 /* -o: indented, with backslashes for the inner newlines */
};

struct rows {
	struct out *out;
	struct json *json; /* NULL for text */
	enum layout layout;
	bool nonzero; /* leave out the counters that read 0 */
	struct key_cache keys;
};

/* `globs` chooses the counters to print. */
void rows_init(struct rows *rows, struct out *out, struct json *json, enum layout layout,
	       const glob_list *globs);
void rows_free(struct rows *rows);

/* Port 0 is a QP that has none yet. iproute2 gives "ifindex" in some commands only. */
void row_open(struct rows *rows, const struct link *link, uint32_t port, bool ifindex);
void row_open_device(struct rows *rows, const struct link *link);
void row_close(struct rows *rows);

void row_number(struct rows *rows, const char *key, uint64_t number);
void row_string(struct rows *rows, const char *key, const char *text);
/* In JSON null, in text the word. */
void row_absent(struct rows *rows, const char *key, const char *word);
void row_ids(struct rows *rows, const char *key, const id_list *ids);
/* A kernel module's name is in brackets in text. */
void row_comm(struct rows *rows, const char *name, bool module);
/* "pid" and "comm"; in JSON null where there are none. */
void row_owner(struct rows *rows, const struct owner *owner);
/* That, and what kind of owner it is, or who shares the counter. */
void row_owners(struct rows *rows, const struct owner *owner, const owner_list *owners);
/* Starts an indented line, in the layouts that have them. */
void row_indent(struct rows *rows);
void row_values(struct rows *rows, const struct values *values);

/* Whether "counters" and "nonzero" leave a row with these values anything to show. */
bool rows_want(struct rows *rows, const struct values *values);
/* A whole row of "qp show". `comm` is the name of the thread that made the counter, or "". */
void row_counter(struct rows *rows, const struct link *link, const struct qp_counter *counter,
		 const char *comm);

void out_ids(struct out *out, const id_list *ids);
/* "DEV/PORT" */
void out_link(struct out *out, const struct link *link);

#endif
