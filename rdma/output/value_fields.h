/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which counters a command shows, and the fields of their values, at a moment or over a time. */
#ifndef OUTPUT_VALUE_FIELDS_H
#define OUTPUT_VALUE_FIELDS_H

#include "base/globs.h"
#include "model/throughput.h"
#include "output/field.h"
#include "sample/rows.h"

/* What the keywords "counters" and "nonzero" let through. All zeros lets everything through. */
struct counter_filter {
	const glob_list *globs; /* may be NULL */
	bool nonzero;
	/* private */
	VEC(struct schema_matches) matches;
};

/* For each of the schema's names, whether "counters" wants it. The filter keeps the answer. */
const bool *counter_filter_matches(struct counter_filter *filter, const struct schema *schema);
/* Whether the filter has been asked about names, and wanted none of them. */
bool counter_filter_refuses_all(const struct counter_filter *filter);
void counter_filter_free(struct counter_filter *filter);

/* The names of the four throughput totals, from ROLE_FIRST on. */
const struct schema *throughput_schema(void);

/* Some sets of values, as far as a filter lets them through. */
struct shown_values {
	struct counter_filter *filter;
	const struct values *sets;
	size_t count;
	bool is_incomplete; /* more may have happened than they say */
};

/* Whether the filter leaves a record with these values anything to show. */
bool has_shown_values(const struct shown_values *shown);
/* Of a struct shown_values: a key for each counter, or in CSV a line with VALUE_COLUMNS. */
extern const struct field value_fields[];
#define VALUE_COLUMNS "counter,value,status"

/* The header and a record of "qp show". `comm` names the thread that made the counter, or is "". */
void write_qp_counter_header(struct writer *writer);
void write_qp_counter(struct writer *writer, struct counter_filter *filter, const struct link *link,
		      const struct qp_counter *counter, const char *comm);

/* One counter of a row, over the row's time. */
struct delta {
	const char *name;
	const struct counter_stats *stats;
	const struct counter_info *info; /* NULL for a throughput total */
};

/* Those that "counters" wants, in printing order. The list points into it: do not copy it. */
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
