// SPDX-License-Identifier: GPL-2.0-or-later
#include "view.h"

#include "wording.h"

static void sort_by(struct view *view, size_t index)
{
	const struct column *column = &view->columns[index];

	view->sort = index;
	view->descending = column_has_figure(column) && !(column->flags & COLUMN_NAME);
}

void view_init(struct view *view, enum view_id id)
{
	*view = (struct view){ .columns = columns_of(id) };
	for (size_t i = 0; view->columns[i].field.key; i++)
		if (view->columns[i].flags & COLUMN_FIRST_SORT)
			sort_by(view, i);
}

void view_free(struct view *view)
{
	entries_free(&view->entries);
	vec_free(&view->shown);
}

/* Amounts and ages are not searched, or rows would come and go as their digits change. */
static bool matches(const struct view *view, const struct entry *entry)
{
	for (const struct column *column = view->columns; column->field.key; column++)
		if ((!column_has_figure(column) || column->text || (column->flags & COLUMN_NAME)) &&
		    !(column->flags & COLUMN_STATUS) &&
		    strcasestr(column_text(column, entry).text, view->filter))
			return true;
	return vec_any(trouble, &entry->troubles,
		       strcasestr(trouble_name(trouble), view->filter)) ||
	       (entry->condition && strcasestr(entry->condition, view->filter));
}

static int shown_compare(const void *a, const void *b, void *context)
{
	const struct entry *left = *(const struct entry *const *)a;
	const struct entry *right = *(const struct entry *const *)b;
	const struct view *view = context;
	const int order = column_compare(&view->columns[view->sort], view->descending, left, right);

	return order ? order : COMPARE(left, right);
}

const struct entry *view_selected(const struct view *view)
{
	return view->cursor < view->shown.count ? view->shown.at[view->cursor] : NULL;
}

void view_move(struct view *view, long count)
{
	const long last = (long)view->shown.count - 1, wanted = (long)view->cursor + count;

	if (!view->shown.count)
		return;
	view->cursor = (size_t)(wanted < 0 ? 0 : wanted > last ? last : wanted);
	view->selected = view->shown.at[view->cursor]->id;
	view->has_selected = true;
}

void view_arrange(struct view *view)
{
	view->shown.count = 0;
	vec_for_each(entry, &view->entries)
		if (!view->filter[0] || matches(view, entry))
			vec_push(&view->shown, entry);
	if (view->shown.count)
		qsort_r(view->shown.at, view->shown.count, sizeof(*view->shown.at), shown_compare,
			view);
	for (size_t i = 0; view->has_selected && i < view->shown.count; i++)
		if (view->shown.at[i]->id == view->selected)
			view->cursor = i;
	/* If the selected row has gone, the one that took its place takes over. */
	view_move(view, 0);
}

void view_select(struct view *view, uint64_t id)
{
	view->selected = id;
	view->has_selected = true;
	view_arrange(view);
}

void view_sort_next(struct view *view, int step)
{
	size_t index = view->sort;

	for (size_t tries = 0; tries < COLUMNS_MAX; tries++) {
		index = (index + (size_t)(COLUMNS_MAX + step)) % COLUMNS_MAX;
		if (view->widths[index]) {
			sort_by(view, index);
			break;
		}
	}
	view_arrange(view);
}

void view_scroll(struct view *view, size_t page)
{
	view->page = page ? page : 1;
	if (view->cursor < view->first)
		view->first = view->cursor;
	if (view->cursor >= view->first + view->page)
		view->first = view->cursor + 1 - view->page;
	if (view->first + view->page > view->shown.count)
		view->first = view->shown.count > view->page ? view->shown.count - view->page : 0;
}
