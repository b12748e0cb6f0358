// SPDX-License-Identifier: GPL-2.0-or-later
#include "report.h"

#include <sys/param.h>
#include <wchar.h>

#include "base/clock.h"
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

/* One name's counts on one link. */
struct flow_row {
	const struct link *link;
	const char *name;
	int64_t time_ns; /* 0 for totals alone */
	struct value packets, bytes, packet_rate, byte_rate;
};

struct flow_rows {
	struct report *report;
	VEC(struct flow_row) list;
};

static bool has_time(const void *row)
{
	return ((const struct flow_row *)row)->time_ns;
}

static const struct field flow_fields[] = {
	{ PART_AT(struct flow_row, link, link_fields) },
	{ "name", MEMBER(struct flow_row, name) },
	{ "packets", MEMBER(struct flow_row, packets) },
	{ "bytes", MEMBER(struct flow_row, bytes) },
	{ "time", .when = has_time, MEMBER(struct flow_row, time_ns) },
	{ "packets_per_second", .when = has_time, MEMBER(struct flow_row, packet_rate) },
	{ "bytes_per_second", .when = has_time, MEMBER(struct flow_row, byte_rate) },
	{ 0 },
};

static void write_rows(struct writer *writer, const void *rows)
{
	vec_for_each(row, &((const struct flow_rows *)rows)->list)
		write_record(writer, flow_fields, row);
}

/* Leaves a string in `cell`, and returns its width on a terminal. NULL is the row of titles. */
static size_t fill_cell(const struct report *report, const struct flow_row *row, enum column column,
			struct out *cell)
{
	size_t width = 0, length;
	uint32_t code;

	cell->used = 0;
	if (!row)
		out_string(cell, columns[column].title);
	else if (column == COLUMN_TIME)
		out_string(cell, time_of_day(row->time_ns, report->interval_ns).text);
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

static bool is_shown(const struct report *report, enum column column)
{
	return report->interval_ns || !columns[column].repeating;
}

/* Returns whether a column has grown, so that the titles must be printed anew. */
static bool widen(struct report *report, const struct flow_row *row, struct out *cell)
{
	bool grown = false;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		const size_t least = report->interval_ns ? columns[column].room : 0;
		const size_t width =
			is_shown(report, column) ? fill_cell(report, row, column, cell) : 0;

		grown |= width > report->width[column];
		report->width[column] = MAX(report->width[column], MAX(width, least));
	}
	return grown;
}

static void print_line(const struct report *report, const struct flow_row *row, struct out *cell)
{
	size_t blanks = 0;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		size_t spare;

		if (!is_shown(report, column))
			continue;
		spare = report->width[column] - fill_cell(report, row, column, cell);
		if (columns[column].numeric)
			blanks += spare;
		out_format(report->writer->out, "%*s%s", (int)blanks, "", cell->at);
		blanks = GAP + (columns[column].numeric ? 0 : spare);
	}
	out_char(report->writer->out, '\n');
}

static void print_table(struct writer *writer, const void *result)
{
	const struct flow_rows *rows = result;
	struct out cell = { .fd = OUT_MEMORY };
	bool needs_titles = widen(rows->report, NULL, &cell);

	(void)writer;
	vec_for_each(row, &rows->list)
		needs_titles |= widen(rows->report, row, &cell);
	if (needs_titles)
		print_line(rows->report, NULL, &cell);
	vec_for_each(row, &rows->list)
		print_line(rows->report, row, &cell);
	out_free(&cell);
}

static void add_rows(struct flow_rows *rows, const struct tap *tap, int64_t time_ns)
{
	const struct flow_plan *plan = rows->report->plan;
	const size_t first = rows->list.count;

	vec_for_each(counter, &tap->counters)
		vec_push(&rows->list,
			 (struct flow_row){ &tap->link, plan->names.at[counter - tap->counters.at],
					    time_ns, number_value(counter->total.packets),
					    number_value(counter->total.bytes),
					    real_value(counter->packets_per_second, RATE_DECIMALS),
					    real_value(counter->bytes_per_second, RATE_DECIMALS) });
	/* RoCE probably never passes the Ethernet steering tables, so 0 does not mean that none
	 * came. */
	for (size_t i = 0; tap->counters.count && i < plan->flows.count; i++) {
		struct flow_row *row = &rows->list.at[first + plan->flows.at[i].counter];

		if (!row->packets.number && flow_match_is_roce(&plan->flows.at[i].rule->match))
			row->packets = row->bytes = row->packet_rate = row->byte_rate =
				UNKNOWN_VALUE;
	}
}

void report_print(struct report *report, const tap_list *taps)
{
	static const struct printout printout = { print_table, write_rows, flow_fields };
	const int64_t time_ns = report->interval_ns ? realtime_ns() : 0;
	struct flow_rows rows = { report };

	vec_for_each(tap, taps)
		add_rows(&rows, tap, time_ns);
	/* Each report is one line of JSON, even under -p. */
	report->writer->pretty = false;
	write_result(report->writer, &printout, &rows);
	vec_free(&rows.list);
}
