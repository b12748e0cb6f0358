/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each view's columns, as one table, and how they share the screen's width. */
#ifndef TOP_COLUMNS_H
#define TOP_COLUMNS_H

#include "entry.h"
#include "output/field.h"

enum view_id {
	VIEW_LINKS,
	VIEW_PROCESSES,
	VIEW_JOBS,
	VIEW_PODS,
	VIEW_USERS,
	VIEW_CGROUPS,
	VIEW_PEERS,
	VIEW_COUNTERS,
	VIEW_DETAIL, /* the counters, findings and facts of one row of another view */
	VIEW_COUNT,
};

#define COLUMNS_MAX 22

enum column_flag {
	COLUMN_NAME = 1 << 0,	/* says which row it is: highlighted, and sorted upwards first */
	COLUMN_LEFT = 1 << 1,	/* aligned to the left */
	COLUMN_FITS = 1 << 2,	/* as wide as its cells, within its limits */
	COLUMN_EXACT = 1 << 3,	/* with all its digits, however many */
	COLUMN_SPARSE = 1 << 4, /* left out while no row has anything in it */
	COLUMN_ALARM = 1 << 5,	/* takes the look of its row's level */
	COLUMN_BAR = 1 << 6,
	COLUMN_HISTORY = 1 << 7,
	COLUMN_FIRST_SORT = 1 << 8,
	COLUMN_TWIN = 1 << 9,  /* the two of one rank are shown together or not at all */
	COLUMN_TAIL = 1 << 10, /* a text that is too long loses its start, not its end */
	COLUMN_STATUS = 1 << 11,
};

/* When a column gets its room. */
enum column_rank {
	RANK_ALWAYS,
	RANK_NARROW,
	RANK_STANDARD, /* these still fit into 80 columns */
	RANK_WIDE,
	RANK_WIDER,
	RANK_COUNT,
};

struct column {
	/* Of a struct entry. Its key is the title, and NULL ends a table. */
	struct field field;
	enum column_rank rank;
	/* If set, it is shown in place of the field, which then only sorts and may be left out. */
	struct phrase (*text)(const struct entry *entry);
	unsigned int flags;
	int least, good, most; /* widths: to be shown, before wider ranks are, and at last */
};

const struct column *columns_of(enum view_id view);
/* Whether it shows or sorts by a number. */
static inline bool column_has_figure(const struct column *column)
{
	return column->field.type == MEMBER_VALUE;
}

struct phrase column_text(const struct column *column, const struct entry *entry);
/* Rows without a value come last in both directions. */
int column_compare(const struct column *column, bool descending, const struct entry *a,
		   const struct entry *b);
/* Gives each column its width, or 0 if it is left out. A gap of one follows each. */
void columns_lay_out(const struct column *columns, const entry_list *entries, int room,
		     int widths[COLUMNS_MAX]);

#endif
