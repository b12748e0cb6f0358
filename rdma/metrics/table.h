/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns rows of counters into families of series: the sample is ordered by link, but the format
 * wants all series of one name together. Each list of names is translated once and then kept.
 */
#ifndef METRICS_TABLE_H
#define METRICS_TABLE_H

#include "metrics/names.h"
#include "metrics/text.h"
#include "sample/counter_set.h"

/* All zeros is the empty table. */
struct metrics_table {
	bool with_aliases; /* each name's alias has series too */
	VEC(struct metric_set *) sets;
	VEC(struct metric_column) columns; /* of all sets, sorted by metric name */
};

/* How many series the counters would add. */
size_t metrics_table_count(enum metric_scope scope, const struct counter_set *counters);
/* The counters must stay until the table is printed. For `beside`, see metric_names(). */
void metrics_table_add(struct metrics_table *table, enum metric_scope scope,
		       const struct counter_set *counters, const struct schema *beside,
		       struct label_span labels);
/* Prints the rows and forgets them. `labels` is the buffer that their spans are of. */
void metrics_table_print(struct metrics_table *table, const struct out *labels, struct out *out);
void metrics_table_free(struct metrics_table *table);

#endif
