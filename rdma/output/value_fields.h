/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which counters a command shows, and the fields for their values at one moment. */
#ifndef OUTPUT_VALUE_FIELDS_H
#define OUTPUT_VALUE_FIELDS_H

#include "base/globs.h"
#include "model/objects.h"
#include "output/field.h"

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

#endif
