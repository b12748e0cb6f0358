// SPDX-License-Identifier: GPL-2.0-or-later
#include "grid.h"

#include "pane.h"

/* For the marks of the selection and of a concern, which need neither colour nor attributes. */
#define MARGIN 3

static void draw_headings(struct area line, const struct view *view)
{
	paint_background(line, STYLE_HEADING);
	area_take_columns(&line, MARGIN);
	for (size_t i = 0; view->columns[i].title; i++) {
		const struct column *column = &view->columns[i];
		const enum style style = i == view->sort ? STYLE_SORTED : STYLE_HEADING;
		struct area cell, title;

		if (!view->widths[i])
			continue;
		cell = area_take_columns(&line, view->widths[i] + 1);
		title = cell;
		if (!(column->flags & (COLUMN_LEFT | COLUMN_HISTORY)))
			area_take_columns(&title, view->widths[i] - paint_width(column->title));
		paint_text(&title, style, column->title);
		if (i == view->sort)
			paint_sort_mark(title, view->descending);
	}
}

/* Against the link's speed, or where that is not known, against the highest point. */
static void draw_history(struct area cell, const struct row *row)
{
	const struct trail *trail = &row->trail;
	const size_t count = trail->history_count < (size_t)cell.width ? trail->history_count
								       : (size_t)cell.width;
	double full = (double)row->link->speed / 8;

	for (size_t i = 0; !row->link->speed && i < count; i++)
		full = trail->history[i] > full ? trail->history[i] : full;
	area_take_columns(&cell, cell.width - (int)count);
	for (size_t i = count; i--;)
		if (trail->history[i] < 0)
			paint_text(&cell, STYLE_FAINT, "?");
		else
			paint_spark(&cell, full > 0 ? trail->history[i] / full : 0);
}

static enum style style_of_cell(const struct column *column, const struct row *row, bool selected)
{
	const struct figure *figure = &row->figure[column->figure];

	if (column->flags & COLUMN_NAME)
		return selected ? STYLE_SELECTED : style_of_concern(row->concern);
	if (column->figure == FIG_URGENCY)
		return style_of_concern(row->concern);
	if (column->figure && figure->value <= 0)
		return STYLE_FAINT;
	return column->flags & COLUMN_ALARM ? style_of_concern(row->concern) : STYLE_PLAIN;
}

static void draw_cell(struct area cell, const struct column *column, const struct row *row,
		      enum style style)
{
	const struct figure *figure = &row->figure[column->figure];

	if (column->flags & COLUMN_HISTORY)
		draw_history(cell, row);
	else if ((column->flags & COLUMN_BAR) && figure_has_value(figure))
		paint_bar(cell, figure->value);
	else if (column->flags & COLUMN_LEFT)
		paint_text(&cell, style, column_text(column, row).text);
	else
		paint_right(cell, style, column_text(column, row).text);
}

static void draw_row(struct area line, const struct view *view, const struct row *row)
{
	static const char *const marks[] = { " ", "*", "!" };
	const bool selected = row == view_selected(view);
	struct area margin = area_take_columns(&line, MARGIN);

	paint_text(&margin, STYLE_STRONG, selected ? ">" : " ");
	paint_text(&margin, style_of_concern(row->concern), marks[row->concern]);
	for (size_t i = 0; view->columns[i].title; i++) {
		const struct column *column = &view->columns[i];
		const enum style style = style_of_cell(column, row, selected);
		struct area cell;

		if (!view->widths[i])
			continue;
		cell = area_take_columns(&line, view->widths[i] + 1);
		if (style == STYLE_SELECTED)
			paint_background(cell, style);
		draw_cell(area_take_columns(&cell, view->widths[i]), column, row, style);
	}
}

void grid_draw(struct area area, struct view *view)
{
	columns_lay_out(view->columns, &view->rows, area.width - MARGIN, view->widths);
	draw_headings(area_take_lines(&area, 1), view);
	view_scroll(view, (size_t)area.height);
	for (size_t i = view->first; i < view->shown.count && area.height; i++)
		draw_row(area_take_lines(&area, 1), view, view->shown.at[i]);
}
