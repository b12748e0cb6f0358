// SPDX-License-Identifier: GPL-2.0-or-later
#include "report.h"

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

/* A row of the table, or with no tap its titles. */
struct line {
	const struct tap *tap;
	size_t counter;
	bool is_unknown;
};

typedef VEC(struct line) line_list;

struct readings {
	struct report *report;
	line_list lines;
};

static void put_cell(const struct report *report, const struct line *line, enum column column,
		     struct out *cell)
{
	const struct tap_counter *counter = &line->tap->counters.at[line->counter];

	if (column == COLUMN_TIME)
		out_string(cell, time_of_day(report->wall_ns, report->interval_ns).text);
	else if (column == COLUMN_LINK)
		out_text(cell, link_phrase(&line->tap->link).text);
	else if (column == COLUMN_NAME)
		out_text(cell, report->plan->names.at[line->counter]);
	else if (line->is_unknown)
		out_string(cell, "?");
	else if (column == COLUMN_PACKETS)
		out_u64(cell, counter->total.packets);
	else if (column == COLUMN_BYTES)
		out_u64(cell, counter->total.bytes);
	else if (column == COLUMN_PACKET_RATE)
		out_string(cell, amount_count(counter->packets_per_second).text);
	else
		out_string(cell, amount_bit_rate(counter->bytes_per_second).text);
}

/* Leaves a string in `cell`, and returns how many columns of a terminal it takes. */
static size_t fill_cell(const struct report *report, const struct line *line, enum column column,
			struct out *cell)
{
	size_t width = 0, length;
	uint32_t code;

	cell->used = 0;
	if (line->tap)
		put_cell(report, line, column, cell);
	else
		out_string(cell, columns[column].title);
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
static bool widen(struct report *report, const line_list *lines, struct out *cell)
{
	bool grown = false;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		size_t widest = report->interval_ns ? columns[column].room : 0;

		if (!is_shown(report, column))
			continue;
		vec_for_each(line, lines) {
			const size_t width = fill_cell(report, line, column, cell);

			widest = width > widest ? width : widest;
		}
		if (widest > report->width[column]) {
			report->width[column] = widest;
			grown = true;
		}
	}
	return grown;
}

static void print_line(const struct report *report, const struct line *line, struct out *cell)
{
	size_t blanks = 0;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		size_t spare;

		if (!is_shown(report, column))
			continue;
		spare = report->width[column] - fill_cell(report, line, column, cell);
		if (columns[column].numeric)
			blanks += spare;
		out_format(report->writer->out, "%*s%s", (int)blanks, "", cell->at);
		blanks = GAP + (columns[column].numeric ? 0 : spare);
	}
	out_char(report->writer->out, '\n');
}

static void print_table_of_readings(struct writer *writer, const void *subject)
{
	const struct readings *readings = subject;
	struct out cell = { .fd = OUT_MEMORY };
	bool titles;

	(void)writer;
	out_make_room(&cell, FLOW_NAME_MAX);
	titles = widen(readings->report, &readings->lines, &cell);
	vec_for_each(line, &readings->lines)
		if (line->tap || titles)
			print_line(readings->report, line, &cell);
	out_free(&cell);
}

struct flow_record {
	const struct link *link;
	const char *name;
	int64_t time_ns; /* 0 for totals alone */
	struct value packets, bytes, packet_rate, byte_rate;
};

static bool has_time(const void *record)
{
	return ((const struct flow_record *)record)->time_ns;
}

static const struct field flow_fields[] = {
	{ PART_AT(struct flow_record, link, link_fields) },
	{ "name", MEMBER(struct flow_record, name) },
	{ "packets", MEMBER(struct flow_record, packets) },
	{ "bytes", MEMBER(struct flow_record, bytes) },
	{ "time", .when = has_time, MEMBER(struct flow_record, time_ns) },
	{ "packets_per_second", .when = has_time, MEMBER(struct flow_record, packet_rate) },
	{ "bytes_per_second", .when = has_time, MEMBER(struct flow_record, byte_rate) },
	{ 0 },
};

static void write_reading(struct writer *writer, const struct report *report,
			  const struct line *line)
{
	const struct tap_counter *counter = &line->tap->counters.at[line->counter];
	struct flow_record record = { &line->tap->link, report->plan->names.at[line->counter],
				      report->interval_ns ? report->wall_ns : 0 };

	if (!line->is_unknown) {
		record.packets = number_value(counter->total.packets);
		record.bytes = number_value(counter->total.bytes);
		record.packet_rate = real_value(counter->packets_per_second, RATE_DECIMALS);
		record.byte_rate = real_value(counter->bytes_per_second, RATE_DECIMALS);
	}
	write_record(writer, flow_fields, &record);
}

static void write_readings(struct writer *writer, const void *subject)
{
	const struct readings *readings = subject;

	vec_for_each(line, &readings->lines)
		if (line->tap)
			write_reading(writer, readings->report, line);
}

/* RoCE probably never passes the Ethernet steering tables, so 0 does not mean that none came. */
static void mark_unseen_roce(const struct flow_plan *plan, struct line *lines)
{
	vec_for_each(flow, &plan->flows)
		if (flow_match_is_roce(&flow->rule->match))
			lines[flow->counter].is_unknown =
				!lines->tap->counters.at[flow->counter].total.packets;
}

void report_print(struct report *report, const tap_list *taps)
{
	static const struct printout printout = { print_table_of_readings, write_readings,
						  flow_fields };
	struct readings readings = { report };

	report->wall_ns = realtime_ns();
	vec_push(&readings.lines, (struct line){ 0 });
	vec_for_each(tap, taps) {
		for (size_t i = 0; i < tap->counters.count; i++)
			vec_push(&readings.lines, (struct line){ tap, i });
		if (tap->counters.count)
			mark_unseen_roce(report->plan,
					 vec_last(&readings.lines) + 1 - tap->counters.count);
	}
	/* Each report is one line of JSON, even under -p. */
	report->writer->pretty = false;
	write_result(report->writer, &printout, &readings);
	vec_free(&readings.lines);
}
