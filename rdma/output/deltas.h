/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row's counters over its time, in the order of printing and as far as "counters" wants them. */
#ifndef OUTPUT_DELTAS_H
#define OUTPUT_DELTAS_H

#include "model/throughput.h"
#include "output/value_fields.h"
#include "sample/rows.h"

struct delta {
	const char *name;
	const struct counter_stats *stats;
	const struct counter_info *info; /* NULL for a throughput total */
};

/* The list points into the structure, so it must not be copied. */
struct deltas {
	struct counter_stats throughput[ROLE_END]; /* by role; not `sampled` if it is not shown */
	VEC(struct delta) list;			   /* the totals, then the counters */
};

/* With `only_moved`, it leaves out what has neither moved, nor been reset, nor saturated. */
void deltas_collect(struct deltas *deltas, struct counter_filter *filter, const struct row *row,
		    bool only_moved);
void deltas_free(struct deltas *deltas);
/* Whether it is a throughput total, or a counter that such a total includes. */
bool delta_is_throughput(const struct deltas *deltas, const struct delta *delta);

/* Whether any counter or gauge of the row has moved. */
bool row_has_moved(struct counter_filter *filter, const struct row *row);
/* Whether a counter has lost its value, or may have grown by more than its delta says. */
bool row_lacks_growth(const struct row *row);
/* Whether a part of it failed or is late, or a counter was reset or can no longer be trusted. */
bool row_is_in_doubt(struct counter_filter *filter, const struct row *row);

struct shown_deltas {
	struct counter_filter *filter;
	const struct row *row;
	const struct row *own; /* the share of the command of "run", for CSV; may be NULL */
	bool with_values;      /* CSV has the last value of every counter, and not only of gauges */
};

/*
 * Of a struct shown_deltas. JSON has the objects "delta" and "rate", and where there are any,
 * "saturated", "gauge" and "percent". CSV has a line for each counter.
 */
extern const struct field delta_fields[];

#endif
