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

/* The scale is a link's speed. For QPs, and where that is unknown, it is the highest point. */
static void draw_history(struct area cell, const struct entry *entry)
{
	const struct trail *trail = &entry->trail;
	const size_t count = trail->history_count < (size_t)cell.width ? trail->history_count
								       : (size_t)cell.width;
	const uint64_t speed = entry->row.by == BY_LINK ? entry->row.link->rate.bits_per_second : 0;
	double full = (double)speed / 8;

	for (size_t i = 0; !speed && i < count; i++)
		full = trail->history[i] > full ? trail->history[i] : full;
	area_take_columns(&cell, cell.width - (int)count);
	for (size_t i = count; i--;)
		if (trail->history[i] < 0)
			paint_text(&cell, STYLE_FAINT, "?");
		else
			paint_spark(&cell, full > 0 ? trail->history[i] / full : 0);
}

static enum style style_of_cell(const struct column *column, const struct entry *entry,
				bool selected)
{
	const struct figure *figure = &entry->figure[column->figure];

	if (column->flags & COLUMN_NAME)
		return selected ? STYLE_SELECTED : style_of_concern(entry->concern);
	if (column->figure == FIG_SPEED && entry->usual_speed)
		return STYLE_WARNING;
	if (column->figure == FIG_URGENCY)
		return style_of_concern(entry->concern);
	if (column->figure && figure->value <= 0)
		return STYLE_FAINT;
	return column->flags & COLUMN_ALARM ? style_of_concern(entry->concern) : STYLE_PLAIN;
}

static void draw_cell(struct area cell, const struct column *column, const struct entry *entry,
		      enum style style)
{
	const struct figure *figure = &entry->figure[column->figure];

	if (column->flags & COLUMN_HISTORY)
		draw_history(cell, entry);
	else if ((column->flags & COLUMN_BAR) && figure_has_value(figure))
		paint_bar(cell, figure->value);
	else if (column->flags & COLUMN_TAIL)
		paint_tail(cell, style, column_text(column, entry).text);
	else if (column->flags & COLUMN_LEFT)
		paint_text(&cell, style, column_text(column, entry).text);
	else
		paint_right(cell, style, column_text(column, entry).text);
}

static void draw_entry(struct area line, const struct view *view, const struct entry *entry)
{
	static const char *const marks[] = { " ", "*", "!" };
	const bool selected = entry == view_selected(view);
	struct area margin = area_take_columns(&line, MARGIN);

	paint_text(&margin, STYLE_STRONG, selected ? ">" : " ");
	paint_text(&margin, style_of_concern(entry->concern), marks[entry->concern]);
	for (size_t i = 0; view->columns[i].title; i++) {
		const struct column *column = &view->columns[i];
		const enum style style = style_of_cell(column, entry, selected);
		struct area cell;

		if (!view->widths[i])
			continue;
		cell = area_take_columns(&line, view->widths[i] + 1);
		if (style == STYLE_SELECTED)
			paint_background(cell, style);
		draw_cell(area_take_columns(&cell, view->widths[i]), column, entry, style);
	}
}

void grid_draw(struct area area, struct view *view)
{
	columns_lay_out(view->columns, &view->entries, area.width - MARGIN, view->widths);
	draw_headings(area_take_lines(&area, 1), view);
	view_scroll(view, (size_t)area.height);
	for (size_t i = view->first; i < view->shown.count && area.height; i++)
		draw_entry(area_take_lines(&area, 1), view, view->shown.at[i]);
}
