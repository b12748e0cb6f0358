// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/page.h"

enum metrics_group metrics_group_of(enum part_id part)
{
	static const enum metrics_group groups[PART_COUNT] = {
		[PART_STATE] = METRICS_STATE,	 [PART_SPEED] = METRICS_STATE,
		[PART_SETTINGS] = METRICS_MODES, [PART_PORT] = METRICS_PORT,
		[PART_QPS] = METRICS_PROCESS,	 [PART_COUNTERS] = METRICS_QP,
		[PART_DRIVER] = METRICS_DRIVER,	 [PART_NETDEV] = METRICS_NETDEV,
		[PART_DEVICE] = METRICS_DRIVER,
	};

	return groups[part] ? groups[part] : METRICS_INFO;
}

size_t label_device(struct out *labels, const struct link *link)
{
	const size_t used = labels->used;

	metrics_label(labels, "netns", link->netns.name);
	metrics_label(labels, "device", link->name);
	return used;
}

size_t label_link(struct out *labels, const struct link *link)
{
	const size_t used = label_device(labels, link);

	metrics_label_number(labels, "port", link->port);
	return used;
}

void series_open(struct page *page, struct label_span labels)
{
	metrics_name(page->out, page->family->name, page->has_help ? NULL : page->family->help);
	page->has_help = true;
	out_char(page->out, '{');
	out_bytes(page->out, page->labels.at + labels.first, labels.length);
}

void print_number(struct page *page, const struct subject *subject, uint64_t value)
{
	series_open(page, subject->labels);
	metrics_value(page->out, value);
}

void print_real(struct page *page, const struct subject *subject, double value, uint8_t decimals)
{
	series_open(page, subject->labels);
	out_string(page->out, "} ");
	out_real(page->out, value, decimals);
	out_char(page->out, '\n');
}

void print_seconds(struct page *page, const struct subject *subject, int64_t ns)
{
	print_real(page, subject, ns_to_seconds(ns), 3);
}

void print_labelled(struct page *page, const struct subject *subject, const char *label,
		    const char *text, uint64_t value)
{
	series_open(page, subject->labels);
	metrics_label(page->out, label, text);
	metrics_value(page->out, value);
}

void print_families(struct page *page, const struct family *families)
{
	for (page->family = families; page->family->name; page->family++) {
		page->has_help = false;
		if (page->family->groups & page->metrics->groups)
			vec_for_each(subject, &page->subjects[page->family->of])
				page->family->print(page, subject);
	}
	page->family = NULL;
}
