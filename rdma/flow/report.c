// SPDX-License-Identifier: GPL-2.0-or-later
#include "report.h"

#include <wchar.h>

#include "base/clock.h"
#include "base/utf8.h"
#include "flow.h"
#include "output/units.h"

#define TIME_DECIMALS 6
#define RATE_DECIMALS 3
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
};

typedef VEC(struct line) line_list;

static void write_value(const struct report *report, const struct line *line, enum column column,
			struct out *cell)
{
	const struct tap_counter *counter = &line->tap->counters.at[line->counter];

	if (column == COLUMN_TIME)
		out_string(cell, time_of_day(report->wall_ns, report->interval_ns).text);
	else if (column == COLUMN_LINK)
		out_link(cell, &line->tap->link);
	else if (column == COLUMN_NAME)
		out_text(cell, report->plan->names.at[line->counter]);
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
		write_value(report, line, column, cell);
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
		out_format(report->printer->out, "%*s%s", (int)blanks, "", cell->at);
		blanks = GAP + (columns[column].numeric ? 0 : spare);
	}
	out_char(report->printer->out, '\n');
}

static void print_text(struct report *report, const line_list *lines)
{
	struct out cell = { .fd = OUT_MEMORY };
	bool titles;

	out_make_room(&cell, FLOW_NAME_MAX);
	titles = widen(report, lines, &cell);
	vec_for_each(line, lines)
		if (line->tap || titles)
			print_line(report, line, &cell);
	out_free(&cell);
}

static void print_object(const struct report *report, const struct line *line)
{
	const struct tap_counter *counter = &line->tap->counters.at[line->counter];
	struct json *json = &report->printer->json;

	report->printer->format->open(report->printer, &line->tap->link, line->tap->link.port,
				      false);
	json_string(json, "name", report->plan->names.at[line->counter]);
	json_u64(json, "packets", counter->total.packets);
	json_u64(json, "bytes", counter->total.bytes);
	if (report->interval_ns) {
		json_decimal(json, "time", ns_to_seconds(report->wall_ns), TIME_DECIMALS);
		json_decimal(json, "packets_per_second", counter->packets_per_second,
			     RATE_DECIMALS);
		json_decimal(json, "bytes_per_second", counter->bytes_per_second, RATE_DECIMALS);
	}
	report->printer->format->close(report->printer);
}

static void print_array(const struct report *report, const line_list *lines)
{
	/* Each report is one line, even under -p. */
	report->printer->json.pretty = false;
	print_begin_list(report->printer);
	vec_for_each(line, lines)
		if (line->tap)
			print_object(report, line);
	print_end_list(report->printer);
}

void report_print(struct report *report, const tap_list *taps)
{
	line_list lines = { 0 };

	report->wall_ns = realtime_ns();
	vec_push(&lines, (struct line){ 0 });
	vec_for_each(tap, taps)
		for (size_t i = 0; i < tap->counters.count; i++)
			vec_push(&lines, (struct line){ tap, i });
	if (json_of(report->printer))
		print_array(report, &lines);
	else
		print_text(report, &lines);
	vec_free(&lines);
}
