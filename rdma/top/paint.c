// SPDX-License-Identifier: GPL-2.0-or-later
#include "paint.h"

#include <curses.h>
#include <langinfo.h>
#include <wchar.h>

#include "base/utf8.h"

#define EIGHTHS 8
#define DEFAULT_COLOUR (-1)

struct glyphs {
	const char *cut, *rule, *track, *ascending, *descending;
	const char *wide[EIGHTHS], *high[EIGHTHS]; /* from one eighth to a whole cell */
};

static const struct glyphs ascii = {
	.cut = "~",
	.rule = "-",
	.track = ".",
	.ascending = "^",
	.descending = "v",
	.wide = { "-", "-", "-", "-", "=", "=", "=", "#" },
	.high = { "_", "_", "-", "-", "=", "=", "#", "#" },
};

static const struct glyphs unicode = {
	.cut = "…",
	.rule = "─",
	.track = "·",
	.ascending = "▲",
	.descending = "▼",
	.wide = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" },
	.high = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
};

/* The attributes alone tell the styles apart; colour comes on top. */
static const struct look {
	attr_t attributes;
	short colour;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { A_NORMAL, DEFAULT_COLOUR },
	[STYLE_FAINT] = { A_DIM, DEFAULT_COLOUR },
	[STYLE_STRONG] = { A_BOLD, DEFAULT_COLOUR },
	[STYLE_HEADING] = { A_REVERSE, DEFAULT_COLOUR },
	[STYLE_SORTED] = { A_REVERSE | A_BOLD, COLOR_CYAN },
	[STYLE_SELECTED] = { A_REVERSE, COLOR_CYAN },
	[STYLE_GRAPH] = { A_NORMAL, COLOR_GREEN },
	[STYLE_WARNING] = { A_UNDERLINE, COLOR_YELLOW },
	[STYLE_ERROR] = { A_BOLD, COLOR_RED },
};

static const struct glyphs *glyphs = &ascii;
static bool coloured;

void paint_init(void)
{
	const char *no_colour = getenv("NO_COLOR");

	if (strcmp(nl_langinfo(CODESET), "UTF-8") == 0)
		glyphs = &unicode;
	coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (short style = 1; coloured && style < STYLE_COUNT; style++)
		init_pair(style, looks[style].colour, DEFAULT_COLOUR);
}

static void use_style(enum style style)
{
	const bool has_colour = coloured && looks[style].colour != DEFAULT_COLOUR;

	attr_set(looks[style].attributes & ~(has_colour ? A_UNDERLINE : 0),
		 (short)(has_colour ? style : 0), NULL);
}

static int at_most(int count, int limit)
{
	return count < 0 ? 0 : count < limit ? count : limit;
}

struct area area_take_lines(struct area *area, int count)
{
	const struct area part = { area->y, area->x, at_most(count, area->height), area->width };

	area->y += part.height;
	area->height -= part.height;
	return part;
}

struct area area_take_columns(struct area *area, int count)
{
	const struct area part = { area->y, area->x, area->height, at_most(count, area->width) };

	area->x += part.width;
	area->width -= part.width;
	return part;
}

/* What the first character of a text looks like. */
struct symbol {
	char text[8];
	int width;
	size_t length; /* in the text */
};

/* Terminals disagree on characters of no width, so those are escaped too. */
static struct symbol symbol_at(const char *text)
{
	struct symbol symbol = { "" };
	uint32_t code;

	symbol.length = utf8_decode(text, &code);
	if (symbol.length && !utf8_is_control(code) && (code < 0x80 || glyphs == &unicode))
		symbol.width = wcwidth((wchar_t)code);
	if (symbol.width > 0) {
		memcpy(symbol.text, text, symbol.length);
	} else {
		symbol.width =
			snprintf(symbol.text, sizeof(symbol.text), "\\x%02x", (unsigned char)*text);
		symbol.length = 1;
	}
	return symbol;
}

/* How many bytes of the text fit into `room` columns, and the columns that they take. */
static size_t fit(const char *text, int room, int *width)
{
	size_t length = 0;

	for (*width = 0; text[length];) {
		const struct symbol symbol = symbol_at(text + length);

		if (symbol.width > room - *width)
			break;
		*width += symbol.width;
		length += symbol.length;
	}
	return length;
}

int paint_width(const char *text)
{
	int width;

	fit(text, INT32_MAX, &width);
	return width;
}

static void put(struct area *line, enum style style, const char *text, size_t length)
{
	use_style(style);
	for (size_t done = 0; done < length;) {
		const struct symbol symbol = symbol_at(text + done);
		const struct area cells = area_take_columns(line, symbol.width);

		if (cells.height && cells.width == symbol.width)
			mvaddstr(cells.y, cells.x, symbol.text);
		done += symbol.length;
	}
}

void paint_text(struct area *line, enum style style, const char *text)
{
	int width;
	const bool cut = text[fit(text, line->width, &width)];

	put(line, style, text, fit(text, line->width - cut, &width));
	if (cut) {
		put(line, style, glyphs->cut, strlen(glyphs->cut));
		area_take_columns(line, line->width);
	}
}

void paint_format(struct area *line, enum style style, const char *format, ...)
{
	char text[512];

	FORMAT_INTO(text, format);
	paint_text(line, style, text);
}

void paint_right(struct area line, enum style style, const char *text)
{
	area_take_columns(&line, line.width - paint_width(text));
	paint_text(&line, style, text);
}

void paint_tail(struct area line, enum style style, const char *text)
{
	int excess = paint_width(text) - line.width, width;

	if (excess > 0) {
		put(&line, style, glyphs->cut, strlen(glyphs->cut));
		/* A wide character or an escape can stand across the place of the cut. */
		for (excess++;
		     text[fit(text, excess, &width)] && paint_width(text) - width > line.width;)
			excess++;
		text += fit(text, excess, &width);
	}
	paint_text(&line, style, text);
}

void paint_paragraph(struct area *area, enum style style, const char *label, const char *text)
{
	for (bool first = true; text && *text && area->height; first = false) {
		struct area line = area_take_lines(area, 1);
		struct area margin = area_take_columns(&line, paint_width(label));
		int width;
		const size_t length = fit(text, line.width, &width);
		const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
		const char *end = space ? space : text + length;

		if (first)
			paint_text(&margin, STYLE_FAINT, label);
		if (area->height)
			put(&line, style, text, (size_t)(end - text));
		else
			paint_text(&line, style, text);
		text = end + strspn(end, " ");
	}
}

static void fill(struct area line, enum style style, const char *glyph)
{
	while (line.width)
		put(&line, style, glyph, strlen(glyph));
}

void paint_background(struct area line, enum style style)
{
	fill(line, style, " ");
}

void paint_rule(struct area line)
{
	fill(line, STYLE_FAINT, glyphs->rule);
}

void paint_sort_mark(struct area line, bool descending)
{
	paint_text(&line, STYLE_SORTED, descending ? glyphs->descending : glyphs->ascending);
}

/* The least traffic still gets a step, so that it differs from none. */
static int steps_of(double fraction, int steps)
{
	const int rounded = fraction < 1 ? (int)(fraction * steps + 0.5) : steps;

	return rounded || fraction <= 0 ? rounded : 1;
}

void paint_bar(struct area line, double fraction)
{
	for (int left = steps_of(fraction, line.width * EIGHTHS); left > 0; left -= EIGHTHS)
		paint_text(&line, STYLE_GRAPH, glyphs->wide[at_most(left, EIGHTHS) - 1]);
	fill(line, STYLE_FAINT, glyphs->track);
}

void paint_spark(struct area *line, double fraction)
{
	const int steps = steps_of(fraction, EIGHTHS);

	if (steps > 0)
		paint_text(line, STYLE_GRAPH, glyphs->high[steps - 1]);
	else
		paint_text(line, STYLE_FAINT, glyphs->track);
}
