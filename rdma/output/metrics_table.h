/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns rows of counters into families of series: the sample is ordered by link, but the format
 * wants all series of one name together. Each list of names is translated once and then kept.
 */
#ifndef METRICS_TABLE_H
#define METRICS_TABLE_H

#include "output/metrics_names.h"
#include "output/metrics_text.h"
#include "sample/meter.h"

/* All zeros is the empty table. */
struct metrics_table {
	bool with_aliases; /* see metric_aliases() */
	VEC(struct metric_set *) sets;
	VEC(struct metric_column) columns; /* of all sets, sorted by metric name */
};

/* How many series the meter would add. */
size_t metrics_table_count(enum metric_scope scope, const struct meter *meter);
/* The meter must stay until the table is printed. For `beside`, see metric_names(). */
void metrics_table_add(struct metrics_table *table, enum metric_scope scope,
		       const struct meter *meter, const struct schema *beside,
		       struct label_span labels);
/* Prints the rows and forgets them. `labels` is the buffer that their spans are of. */
void metrics_table_print(struct metrics_table *table, const struct out *labels, struct out *out);
void metrics_table_free(struct metrics_table *table);

#endif
