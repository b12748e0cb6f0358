// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/param.h>
#include <wchar.h>

#include "base/utf8.h"
#include "flow.h"
#include "output/units.h"

#define GAP 2

static const struct {
	const char *title;
	bool numeric, repeating;
	size_t room; /* in a repeating table, so that it seldom has to widen */
} columns[COLUMN_COUNT] = {
	[COLUMN_TIME] = { "TIME", .repeating = true },
	[COLUMN_LINK] = { "LINK" },
	[COLUMN_NAME] = { "NAME" },
	[COLUMN_PACKETS] = { "PACKETS", .numeric = true, .room = 11 },
	[COLUMN_BYTES] = { "BYTES", .numeric = true, .room = 14 },
	[COLUMN_PACKET_RATE] = { "PKT/S", .numeric = true, .repeating = true },
	[COLUMN_BIT_RATE] = { "RATE", .numeric = true, .repeating = true, .room = 9 },
};

static bool has_time(const void *row)
{
	return ((const struct tap_counter *)row)->wall_ns;
}

static const struct field flow_fields[] = {
	{ PART_AT(struct tap_counter, link, link_fields) },
	{ "name", MEMBER(struct tap_counter, name) },
	{ "packets", MEMBER(struct tap_counter, packets) },
	{ "bytes", MEMBER(struct tap_counter, bytes) },
	{ "time", .when = has_time, MEMBER(struct tap_counter, wall_ns) },
	{ "packets_per_second", .when = has_time, MEMBER(struct tap_counter, packet_rate) },
	{ "bytes_per_second", .when = has_time, MEMBER(struct tap_counter, byte_rate) },
	{ 0 },
};

/* Leaves a string in `cell`, and returns its width on a terminal. NULL is the row of titles. */
static size_t fill_cell(const struct counting *counting, const struct tap_counter *row,
			enum column column, struct out *cell)
{
	size_t width = 0, length;
	uint32_t code;

	cell->used = 0;
	if (!row)
		out_string(cell, columns[column].title);
	else if (column == COLUMN_TIME)
		out_string(cell, time_of_day(row->wall_ns, counting->interval_ns).text);
	else if (column == COLUMN_LINK || column == COLUMN_NAME)
		out_text(cell, column == COLUMN_LINK ? link_phrase(row->link).text : row->name);
	else if (!value_is_known(row->packets))
		out_string(cell, "?");
	else if (column == COLUMN_PACKETS || column == COLUMN_BYTES)
		out_scalar(cell, column == COLUMN_PACKETS ? row->packets : row->bytes);
	else if (column == COLUMN_PACKET_RATE)
		out_string(cell, amount_count(row->packet_rate.real).text);
	else
		out_string(cell, amount_bit_rate(row->byte_rate.real).text);
	out_char(cell, '\0');
	for (const char *text = cell->at; *text && (length = utf8_decode(text, &code));
	     text += length) {
		const int taken = wcwidth((wchar_t)code);

		width += taken < 0 ? 1 : (size_t)taken;
	}
	return width;
}

static bool is_shown(const struct counting *counting, enum column column)
{
	return counting->interval_ns || !columns[column].repeating;
}

/* Returns whether a column has grown, so that the titles must be printed anew. */
static bool widen(struct counting *counting, const struct tap_counter *row, struct out *cell)
{
	bool grown = false;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		const size_t least = counting->interval_ns ? columns[column].room : 0;
		const size_t width =
			is_shown(counting, column) ? fill_cell(counting, row, column, cell) : 0;

		grown |= width > counting->width[column];
		counting->width[column] = MAX(counting->width[column], MAX(width, least));
	}
	return grown;
}

static void print_line(const struct counting *counting, const struct tap_counter *row,
		       struct out *cell)
{
	size_t blanks = 0;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		size_t spare;

		if (!is_shown(counting, column))
			continue;
		spare = counting->width[column] - fill_cell(counting, row, column, cell);
		if (columns[column].numeric)
			blanks += spare;
		out_format(&counting->cli->out, "%*s%s", (int)blanks, "", cell->at);
		blanks = GAP + (columns[column].numeric ? 0 : spare);
	}
	out_char(&counting->cli->out, '\n');
}

static void print_table(struct counting *counting)
{
	struct out cell = { .fd = OUT_MEMORY };
	bool needs_titles = widen(counting, NULL, &cell);

	vec_for_each(tap, &counting->taps)
		vec_for_each(row, &tap->counters)
			needs_titles |= widen(counting, row, &cell);
	if (needs_titles)
		print_line(counting, NULL, &cell);
	vec_for_each(tap, &counting->taps)
		vec_for_each(row, &tap->counters)
			print_line(counting, row, &cell);
	out_free(&cell);
}

static void write_rows(struct writer *writer, const void *counting)
{
	vec_for_each(tap, &((const struct counting *)counting)->taps)
		vec_for_each(row, &tap->counters)
			write_record(writer, flow_fields, row);
}

void report_print(struct counting *counting)
{
	struct writer *writer = &counting->cli->writer;

	/* Each report is one line of JSON, even under -p. */
	writer->pretty = false;
	if (writer->format == AS_TEXT)
		print_table(counting);
	else
		write_result(writer, &(struct printout){ NULL, write_rows, flow_fields }, counting);
}
