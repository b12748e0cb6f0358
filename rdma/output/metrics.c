// SPDX-License-Identifier: GPL-2.0-or-later
/* Which rows of a sample have series, and the series about the export itself. */
#include "output/metrics_links.h"
#include "output/metrics_owners.h"

static bool is_present(const struct row *row)
{
	return row->link->presence == LINK_PRESENT;
}

/* The cap takes from the end of this order. */
static void add_rows(struct page *page, row_list *rows)
{
	const struct metrics *metrics = page->metrics;

	rows_group(page->sample, BY_LINK, &rows[BY_LINK]);
	if (metrics->groups & METRICS_QP)
		rows_group(page->sample, BY_COUNTER, &rows[BY_COUNTER]);
	if (metrics->groups & METRICS_PROCESS)
		rows_group(page->sample, BY_PROCESS, &rows[BY_PROCESS]);
	for (size_t i = 0; i < rows[BY_LINK].count; i++)
		if (is_present(&rows[BY_LINK].at[i]))
			metrics_add_link(page, &rows[BY_LINK].at[i],
					 metrics->failures.at[i].samples);
	vec_for_each(row, &rows[BY_PROCESS])
		if (is_present(row) && !row->ended_ns)
			metrics_add_process(page, row);
	vec_for_each(row, &rows[BY_COUNTER])
		if (is_present(row))
			metrics_add_counter(page, row);
	vec_for_each(row, &rows[BY_PROCESS])
		if (is_present(row) && row->ended_ns)
			metrics_add_process(page, row);
}

static void print_gauge(struct out *out, const char *name, const char *help, double value)
{
	metrics_name(out, name, help);
	out_char(out, ' ');
	out_decimal(out, value, 6);
	out_char(out, '\n');
}

static void print_own(const struct page *page)
{
	const struct metrics *metrics = page->metrics;
	struct out *out = page->out;

	metrics_name(out, "rdma_scrape_build_info", "The version of rdmastat.");
	out_string(out, "{version=\"" VERSION "\"} 1\n");
	if (page->sample->origin.host[0]) {
		metrics_name(out, "rdma_host_info", "The host's own name.");
		out_string(out, "{host=\"");
		metrics_escape(out, page->sample->origin.host, true);
		out_string(out, "\"} 1\n");
	}
	print_gauge(out, "rdma_scrape_success", "Whether the RDMA devices could be listed.",
		    !page->sample->list_error.cause);
	print_gauge(out, "rdma_scrape_max_series", "The cap on QP and process series.",
		    (double)metrics->max_series);
	print_gauge(out, "rdma_scrape_dropped_series",
		    "QP and process series that the cap left out.", (double)page->dropped);
}

void metrics_print(struct metrics *metrics, const struct sample *sample, struct out *out)
{
	struct page page = {
		metrics, sample, out, { .fd = OUT_MEMORY }, .room = metrics->max_series
	};
	row_list rows[BY_PEER + 1] = { 0 }; /* by enum grouping */

	add_rows(&page, rows);
	metrics_print_links(&page);
	metrics_print_owners(&page);
	metrics_table_print(&metrics->table, &page.labels, out);
	print_own(&page);
	vec_free(&page.links);
	vec_free(&page.counters);
	vec_free(&page.processes);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		vec_free(&rows[i]);
	out_free(&page.labels);
}

void metrics_print_duration(int64_t ns, struct out *out)
{
	print_gauge(out, "rdma_scrape_duration_seconds",
		    "The time that reading and printing this sample took.", ns_to_seconds(ns));
}

void metrics_free(struct metrics *metrics)
{
	vec_free(&metrics->failures);
	metrics_table_free(&metrics->table);
}
