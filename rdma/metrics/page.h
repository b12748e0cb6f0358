/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One page of metrics in the making: what metrics.c and the files with its families share. */
#ifndef METRICS_PAGE_H
#define METRICS_PAGE_H

#include "metrics/metrics.h"

/* A row that has series, and their labels. */
struct subject {
	const struct row *row;
	const struct sampled_link *link; /* the row's */
	struct label_span labels;
	const struct link_failures *failures; /* of a link */
	struct label_span device_labels;      /* of a link: all but the port */
};

enum subject_kind {
	OF_LINK,
	OF_COUNTER,
	OF_PROCESS,
	OF_PEER_LIST, /* a process, for the list of its peers */
	OF_PEER,
	SUBJECT_KINDS,
};

struct page {
	struct metrics *metrics;
	const struct sample *sample;
	struct out *out;
	struct out labels; /* what every span is of */
	VEC(struct subject) subjects[SUBJECT_KINDS];
	row_list rows[GROUPING_END]; /* what the subjects point into */
	uint64_t room, dropped;	     /* series, under the cap and over it */
	const struct family *family; /* the one being printed */
	bool has_help;
};

/* A metric name that is the exporter's own, and no counter's. */
struct family {
	const char *name;
	unsigned int groups; /* it is printed if any of them is asked for */
	void (*print)(struct page *page, const struct subject *subject);
	const char *help;
	unsigned int which; /* for a `print` that serves several: a role, a fact or a hop's value */
	enum subject_kind of;
};

/* The group that has the counters of a part, and the gauges of its facts. */
enum metrics_group metrics_group_of(enum part_id part);

/* Each prints the labels that name a device or a link, and returns where they begin. */
size_t label_device(struct out *labels, const struct link *link);
size_t label_link(struct out *labels, const struct link *link);

/* Prints a series up to its last label. A family with no series has no help either. */
void series_open(struct page *page, struct label_span labels);
/* Each prints one series of the subject; print_labelled() with one more label. */
void print_number(struct page *page, const struct subject *subject, uint64_t value);
void print_real(struct page *page, const struct subject *subject, double value, uint8_t decimals);
void print_seconds(struct page *page, const struct subject *subject, int64_t ns);
void print_labelled(struct page *page, const struct subject *subject, const char *label,
		    const char *text, uint64_t value);
/* The list ends with a family that has no name. */
void print_families(struct page *page, const struct family *families);

/* Each makes subjects of rows, gives their counters to the table, and prints their other series. */
void metrics_print_links(struct page *page);
void metrics_print_owners(struct page *page); /* QP counters, processes and peers, up to the cap */

#endif
