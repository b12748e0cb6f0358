// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * CSV as in RFC 4180. Values may come in any order, so a record's lines wait until it ends. A value
 * whose key is no column is dropped.
 */
#include "output/writer.h"

/* Where a cell's bytes are in the table's `text`. */
struct cell {
	size_t start, length;
};

struct csv_table {
	word_list columns;
	/* One for each column: first the open record's own, then those of each of its lines. */
	VEC(struct cell) cells;
	struct out text;
	size_t line; /* where the cells that are being filled begin */
};

/* Prints a cell so that a spreadsheet keeps its text as text. */
static void put_cell(struct out *out, const char *text, size_t length)
{
	bool is_quoted = false;
	size_t first = 0;

	/* Some locales' spreadsheets split lines at semicolons. */
	for (size_t i = 0; i < length; i++)
		is_quoted |= text[i] == ',' || text[i] == '"' || text[i] == ';';
	while (first < length && text[first] == ' ')
		first++;
	if (is_quoted)
		out_char(out, '"');
	/* An apostrophe disarms a formula. One that the text begins with is doubled. */
	if (first < length && strchr("=+-@'", text[first]))
		out_char(out, '\'');
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '"')
			out_char(out, '"');
		out_char(out, text[i]);
	}
	if (is_quoted)
		out_char(out, '"');
}

static size_t column_of(const struct csv_table *csv, const char *name)
{
	size_t i = 0;

	while (i < csv->columns.count && strcmp(csv->columns.at[i], name) != 0)
		i++;
	return i;
}

void csv_add_column(struct writer *writer, const char *name)
{
	if (!writer->csv) {
		writer->csv = xcalloc(1, sizeof(*writer->csv));
		writer->csv->text.fd = OUT_MEMORY;
	}
	if (column_of(writer->csv, name) == writer->csv->columns.count)
		vec_push(&writer->csv->columns, xstrdup(name));
}

void csv_write_header(struct writer *writer)
{
	for (size_t i = 0; i < writer->csv->columns.count; i++)
		out_format(writer->out, "%s%s", i ? "," : "", writer->csv->columns.at[i]);
	out_string(writer->out, "\r\n");
}

void csv_free(struct writer *writer)
{
	struct csv_table *csv = writer->csv;

	if (!csv)
		return;
	words_free(&csv->columns);
	vec_free(&csv->cells);
	out_free(&csv->text);
	free(csv);
	writer->csv = NULL;
}

/* Whether values at this depth belong to the outermost record or to one of its lines. */
static bool has_cells(const struct writer *writer)
{
	return writer->records == (writer->csv->line ? 2U : 1U);
}

static void begin(struct writer *writer, const char *key, enum shape shape)
{
	struct csv_table *csv = writer->csv;

	(void)key;
	if (shape == SHAPE_LIST || writer->records > (shape == SHAPE_LINE ? 1U : 0U))
		return;
	csv->line = csv->cells.count;
	for (size_t i = 0; i < csv->columns.count; i++)
		vec_push(&csv->cells, (struct cell){ 0 });
}

static void put_value(struct writer *writer, const char *key, struct value value)
{
	struct csv_table *csv = writer->csv;
	const char *name = key ? key : writer->list_key;
	const size_t column = name ? column_of(csv, name) : csv->columns.count;
	struct cell *cell;

	if (column == csv->columns.count || !has_cells(writer) || !value_is_known(value))
		return;
	cell = &csv->cells.at[csv->line + column];
	/* A spreadsheet would read the list "178,179" as one number. */
	if (!key && cell->length)
		out_char(&csv->text, ' ');
	else
		cell->start = csv->text.used;
	/* out_text() also turns a leading tab or CR, which could start a formula, into \xNN. */
	if (value.type == TYPE_TEXT)
		out_text(&csv->text, value.text);
	else
		out_scalar(&csv->text, value);
	cell->length = csv->text.used - cell->start;
}

static void put_line(struct out *out, const struct csv_table *csv, const struct cell *line)
{
	for (size_t i = 0; i < csv->columns.count; i++) {
		const struct cell *cell = line[i].length ? &line[i] : &csv->cells.at[i];

		if (i)
			out_char(out, ',');
		if (cell->length)
			put_cell(out, csv->text.at + cell->start, cell->length);
	}
	out_string(out, "\r\n");
}

static void end(struct writer *writer, enum shape shape)
{
	struct csv_table *csv = writer->csv;

	if (shape == SHAPE_LINE && writer->records == 1)
		csv->line = 0;
	if (shape == SHAPE_LIST || writer->records)
		return;
	/* A record without lines is one line itself. */
	for (size_t i = csv->cells.count > csv->columns.count ? csv->columns.count : 0;
	     i < csv->cells.count; i += csv->columns.count)
		put_line(writer->out, csv, &csv->cells.at[i]);
	csv->cells.count = csv->text.used = 0;
}

const struct writer_ops csv_ops = { begin, put_value, end };
