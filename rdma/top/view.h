/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A view's rows as the user arranged them: filtered, sorted, scrolled, and one selected. */
#ifndef TOP_VIEW_H
#define TOP_VIEW_H

#include "columns.h"

struct view {
	const struct column *columns;
	entry_list entries;
	char filter[64];
	size_t sort; /* a column */
	bool descending;

	VEC(const struct entry *) shown;
	size_t cursor; /* in `shown` */

	/* As last drawn. */
	int widths[COLUMNS_MAX];
	size_t first, page;

	/* private */
	uint64_t selected; /* an entry's id */
	bool has_selected;
};

void view_init(struct view *view, enum view_id id);
void view_free(struct view *view);

/* Call it whenever the rows or the filter have changed. */
void view_arrange(struct view *view);
/* NULL if no row is shown. */
const struct entry *view_selected(const struct view *view);
void view_move(struct view *view, long count);
/* Does nothing if no row that is shown has this id. */
void view_select(struct view *view, uint64_t id);
/* Sorts by the next column on the screen, to the right (1) or the left (-1). */
void view_sort_next(struct view *view, int step);
/* Scrolls so that the selection is among `page` rows. */
void view_scroll(struct view *view, size_t page);

#endif
