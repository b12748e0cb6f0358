// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for people: a heading, a table and a timeline, on one screen. */
#include "base/times.h"
#include "output/episode_words.h"
#include "output/report_parts.h"

#define HEADING_LINES 3 /* with the empty ones around the table */

static void put_heading(struct out *out, const struct report *report, const account_list *accounts)
{
	const struct summary *summary = report->summary;

	if (report_has_many_hosts(accounts)) {
		out_string(out, "Several hosts, ");
	} else if (summary->host[0]) {
		out_text(out, summary->host);
		out_string(out, ", ");
	}
	out_format(out, "%s to %s (%s", time_phrase(summary->from_ns).text,
		   time_phrase(summary->to_ns).text, duration_phrase(summary->length_ns).text);
	if (report->interval_ns)
		out_format(out, ", every %s", duration_phrase(report->interval_ns).text);
	out_string(out, ")\n\n");
}

void report_text(struct printer *printer, const struct report *report, const account_list *accounts)
{
	const size_t lines = report->lines - HEADING_LINES;
	struct out timeline = { .fd = OUT_MEMORY }, table = { .fd = OUT_MEMORY };

	/* The table gets the lines that the timeline leaves, and may take half if it needs them. */
	report_timeline(&timeline, report, accounts, lines / 2);
	report_table(&table, report, accounts, lines - count_lines(&timeline));
	put_heading(printer->out, report, accounts);
	out_bytes(printer->out, table.at, table.used);
	out_char(printer->out, '\n');
	report_timeline(printer->out, report, accounts, lines - count_lines(&table));
	out_free(&timeline);
	out_free(&table);
}
