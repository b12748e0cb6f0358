/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text, bars and colours on the screen. Any bytes are safe to paint, and nothing leaves its box. */
#ifndef TOP_PAINT_H
#define TOP_PAINT_H

#include "base/util.h"

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_HEADING,
	STYLE_SORTED,
	STYLE_SELECTED,
	STYLE_GRAPH,
	STYLE_WARNING,
	STYLE_ERROR,
	STYLE_COUNT,
};

/* The room that is left. Painting in a line uses up columns, and a paragraph uses up lines. */
struct area {
	int y, x, height, width;
};

/* Once the terminal is open: settles the colours and the character set. */
void paint_init(void);

/* Both cut a part off the area, as much as there is, and return it. */
struct area area_take_lines(struct area *area, int count);
struct area area_take_columns(struct area *area, int count);

/* The columns that the text takes, once what is not printable here has become \xNN. */
int paint_width(const char *text);
void paint_text(struct area *line, enum style style, const char *text);
void paint_format(struct area *line, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void paint_right(struct area line, enum style style, const char *text);
/* As paint_text(), but a text that is too long is cut at its start. */
void paint_tail(struct area line, enum style style, const char *text);
/* Wraps at spaces. The label hangs to the left of it; a NULL text paints nothing. */
void paint_paragraph(struct area *area, enum style style, const char *label, const char *text);

void paint_background(struct area line, enum style style);
void paint_rule(struct area line);
void paint_sort_mark(struct area line, bool descending);
/* Fractions run from 0 to 1. A spark is one column of a history. */
void paint_bar(struct area line, double fraction);
void paint_spark(struct area *line, double fraction);

#endif
