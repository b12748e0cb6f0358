/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a row, and which of them each command prints. */
#ifndef OUTPUT_ROW_FIELDS_H
#define OUTPUT_ROW_FIELDS_H

#include "output/value_fields.h"

/* The subject of the fields: a row, and what else a command knows about it. */
struct shown_row {
	struct row row;
	struct link link; /* a pod of the row's own takes the place of its namespace's */
	struct shown_deltas deltas;
	struct shown_values totals; /* of "qp show by" */
	bool is_bound;		    /* by "run bind" */
};

struct shown_row shown_row_of(const struct row *row, struct counter_filter *filter);

/* What identifies a QP counter, process or group. */
const struct field *label_fields_of(enum grouping by);

/* Each command's fields, and its header in CSV. */
const struct field *watch_fields(enum grouping by);
void write_watch_header(struct writer *writer, enum grouping by);

extern const struct field run_fields[];
void write_run_header(struct writer *writer);

const struct field *report_fields(enum grouping by);
void write_report_header(struct writer *writer, enum grouping by);

/* "qp show by ...". A row that has nothing to show is left out. */
void write_account(struct writer *writer, struct counter_filter *filter, const struct row *row);
void write_account_header(struct writer *writer, enum grouping by);

#endif
