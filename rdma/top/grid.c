// SPDX-License-Identifier: GPL-2.0-or-later
/* Draws a view as a table. */
#include "screen.h"

#include <sys/param.h>

/* For the marks of the selection and of a concern, which need neither colour nor attributes. */
#define MARGIN 3

static void draw_headings(struct area line, const struct view *view)
{
	paint_background(line, STYLE_HEADING);
	area_take_columns(&line, MARGIN);
	for (size_t i = 0; view->columns[i].field.key; i++) {
		const struct column *column = &view->columns[i];
		const enum style style = i == view->sort ? STYLE_SORTED : STYLE_HEADING;
		struct area cell, title;

		if (!view->widths[i])
			continue;
		cell = area_take_columns(&line, view->widths[i] + 1);
		title = cell;
		if (!(column->flags & (COLUMN_LEFT | COLUMN_HISTORY)))
			area_take_columns(&title, view->widths[i] - paint_width(column->field.key));
		paint_text(&title, style, column->field.key);
		if (i == view->sort)
			paint_sort_mark(title, view->descending);
	}
}

/* The scale is a link's speed. For QPs, and where that is unknown, it is the highest point. */
static void draw_history(struct area cell, const struct entry *entry)
{
	const struct trail *trail = &entry->trail;
	const size_t count = MIN(trail->history_count, (size_t)cell.width);
	const bool has_speed = value_is_known(entry->figure[FIG_SPEED]);
	double full = entry->figure[FIG_SPEED].real / 8;

	for (size_t i = 0; !has_speed && i < count; i++)
		full = MAX(trail->history[i], full);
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
	if (column->flags & COLUMN_NAME)
		return selected ? STYLE_SELECTED : style_of_level(entry->level);
	if (column_has_figure(column) && real_of(field_value(&column->field, entry)) <= 0)
		return STYLE_FAINT;
	return column->flags & COLUMN_ALARM ? style_of_level(entry->level) : STYLE_PLAIN;
}

static void draw_cell(struct area cell, const struct column *column, const struct entry *entry,
		      enum style style)
{
	if (column->flags & COLUMN_HISTORY)
		draw_history(cell, entry);
	else if ((column->flags & COLUMN_BAR) && value_is_known(field_value(&column->field, entry)))
		paint_bar(cell, field_value(&column->field, entry).real);
	else if (column->flags & COLUMN_TAIL)
		paint_tail(cell, style, column_text(column, entry).text);
	else if (column->flags & COLUMN_LEFT)
		paint_text(&cell, style, column_text(column, entry).text);
	else
		paint_right(cell, style, column_text(column, entry).text);
}

static void draw_entry(struct area line, const struct view *view, const struct entry *entry)
{
	static const char *const marks[] = {
		[HEALTH_OK] = " ", [HEALTH_WARNING] = "*", [HEALTH_CRITICAL] = "!"
	};
	const bool selected = entry == view_selected(view);
	struct area margin = area_take_columns(&line, MARGIN);

	paint_text(&margin, STYLE_STRONG, selected ? ">" : " ");
	paint_text(&margin, style_of_level(entry->level), marks[entry->level]);
	for (size_t i = 0; view->columns[i].field.key; i++) {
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
