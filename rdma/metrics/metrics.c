// SPDX-License-Identifier: GPL-2.0-or-later
/* A whole page, and the series about the export itself. */
#include "metrics/page.h"

unsigned int metrics_parts(unsigned int groups)
{
	unsigned int parts = 0;

	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (metrics_group_of(id) & groups)
			parts |= PART_BIT(id);
	if (groups & (METRICS_PROCESS | METRICS_PEER))
		parts |= PART_BIT(PART_COUNTERS) | PART_BIT(PART_QPS);
	/* No counters are read for a label's sake. */
	for (const struct fact_info *fact = fact_table; fact < fact_table + FACT_COUNT; fact++)
		if ((groups & METRICS_INFO) && fact->label && !part_table[fact->part].has_values)
			parts |= PART_BIT(fact->part);
	return parts;
}

bool metrics_lack_namespaces(const struct sample *sample)
{
	vec_for_each(error, &sample->unmatched)
		if (error->cause == EXDEV)
			return true;
	return sample->origin.is_partial;
}

void metrics_print_gauge(struct out *out, const char *name, const char *help, double value)
{
	metrics_name(out, name, help);
	out_char(out, ' ');
	out_real(out, value, 6);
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
	metrics_print_gauge(out, "rdma_scrape_success", "Whether the RDMA devices could be listed.",
			    !page->sample->list_error.cause);
	metrics_print_gauge(out, "rdma_scrape_netns_hidden",
			    "Whether devices may be in network namespaces that were not read.",
			    metrics_lack_namespaces(page->sample));
	metrics_print_gauge(out, "rdma_scrape_max_series",
			    "The cap on QP, process and peer series.", (double)metrics->max_series);
	metrics_print_gauge(out, "rdma_scrape_dropped_series",
			    "QP, process and peer series that the cap left out.",
			    (double)page->dropped);
}

void metrics_print(struct metrics *metrics, const struct sample *sample, struct out *out)
{
	struct page page = {
		metrics, sample, out, { .fd = OUT_MEMORY }, .room = metrics->max_series
	};

	metrics_print_links(&page);
	metrics_print_owners(&page);
	metrics_table_print(&metrics->table, &page.labels, out);
	print_own(&page);
	for (enum subject_kind kind = 0; kind < SUBJECT_KINDS; kind++)
		vec_free(&page.subjects[kind]);
	for (size_t by = 0; by < ARRAY_SIZE(page.rows); by++)
		vec_free(&page.rows[by]);
	out_free(&page.labels);
}

void metrics_free(struct metrics *metrics)
{
	vec_free(&metrics->failures);
	metrics_table_free(&metrics->table);
}
