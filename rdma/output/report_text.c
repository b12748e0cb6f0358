// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for people: a heading, a table and a timeline, on one screen. */
#include "base/times.h"
#include "output/label_fields.h"
#include "output/report_parts.h"

#define HEADING_LINES 3 /* with the empty ones around the table */
#define RUNS_APART_NS (3600 * NS_PER_S)
#define PEERS_COLUMNS (REPORT_COLUMNS - sizeof(", and 1000 more"))

static bool is_job_running(const struct report *report)
{
	return report->job && vec_any(row, &report->rows, row->is_running);
}

/* An id is used again when a job is queued anew, and after a scheduler has lost its state. */
static size_t count_runs(const struct report *report)
{
	size_t runs = 0;

	vec_for_each(row, &report->rows)
		runs += report->job &&
			!vec_any(other, &report->rows,
				 other->to_ns + RUNS_APART_NS >= row->from_ns &&
					 (other->from_ns < row->from_ns ||
					  (other->from_ns == row->from_ns && other < row)));
	return runs;
}

static void put_heading(struct out *out, const struct report *report)
{
	const struct totals *totals = report->totals;

	if (report->job) {
		out_string(out, "Job ");
		out_text(out, report->job);
		out_string(out, " on ");
	}
	if (report_has_many_hosts(report)) {
		out_string(out, "Several hosts, ");
	} else if (totals->host[0]) {
		out_text(out, totals->host);
		out_string(out, ", ");
	}
	out_format(out, "%s to %s (%s", time_phrase(totals->from_ns).text,
		   time_phrase(totals->to_ns).text, duration_phrase(totals->length_ns).text);
	if (report->interval_ns)
		out_format(out, ", every %s", duration_phrase(report->interval_ns).text);
	out_string(out, ")\n");
	if (is_job_running(report))
		out_string(out, "It was still running at the last sample.\n");
	if (count_runs(report) > 1)
		out_format(out,
			   "These are %zu runs with that id; \"from\" and \"to\" choose one.\n",
			   count_runs(report));
}

/* One line, which names as many peers as fit unless nothing is to be folded. */
static void put_peers(struct out *out, const struct report *report)
{
	peer_list peers = { 0 };
	size_t named = 0;

	vec_for_each(row, &report->rows)
		for (size_t i = 0; row->peers && i < row->peers->count; i++)
			if (!report->job || is_of_one_job(row))
				vec_push(&peers, row->peers->at[i]);
	vec_unique(&peers, peer_order);
	vec_for_each(peer, &peers) {
		if (report->lines != SIZE_MAX && out->used + strlen(peer->text) > PEERS_COLUMNS)
			break;
		out_string(out, named++ ? ", " : "Peers: ");
		out_text(out, peer->text);
	}
	if (named < peers.count)
		out_format(out, " and %zu more", peers.count - named);
	if (peers.count)
		out_char(out, '\n');
	vec_free(&peers);
}

/* Several rows may be of one link. */
static void put_facts(struct out *out, const struct report *report)
{
	struct writer writer = writer_open(AS_TEXT, out);
	const struct value *last = NULL;

	vec_for_each(row, &report->rows) {
		const struct value *facts = report_facts(report, row);

		if (!facts || facts == last)
			continue;
		last = facts;
		out_char(out, '\n');
		out_text(out, link_phrase(&row->link->link).text);
		out_string(out, " on ");
		out_text(out, row->host);
		out_string(out, ", as last recorded:");
		write_fields(&writer, link_facts_fields, facts);
		out_char(out, '\n');
	}
	writer_close(&writer);
}

void report_text(struct out *out, const struct report *report)
{
	struct out timeline = { .fd = OUT_MEMORY }, table = { .fd = OUT_MEMORY };
	struct out peers = { .fd = OUT_MEMORY };
	size_t lines;

	if (report->filtered)
		put_peers(&peers, report);
	lines = report->lines - HEADING_LINES - count_lines(&peers) - is_job_running(report) -
		(count_runs(report) > 1);
	/* The table gets the lines that the timeline leaves, and may take half if it needs them. */
	report_timeline(&timeline, report, lines / 2);
	report_table(&table, report, lines - count_lines(&timeline));
	put_heading(out, report);
	if (peers.used)
		out_bytes(out, peers.at, peers.used);
	out_char(out, '\n');
	out_bytes(out, table.at, table.used);
	out_char(out, '\n');
	report_timeline(out, report, lines - count_lines(&table));
	put_facts(out, report);
	out_free(&timeline);
	out_free(&table);
	out_free(&peers);
}
