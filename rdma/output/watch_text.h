/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "watch" and "qp watch" print. write_watch_header() comes first. */
#ifndef OUTPUT_WATCH_TEXT_H
#define OUTPUT_WATCH_TEXT_H

#include "output/row_fields.h"

/* One interval. */
struct watched {
	const row_list *rows;
	struct counter_filter *filter;
	int64_t interval_ns; /* that was asked for; it decides how precise a time of day is */
	bool is_recorded;    /* so a time needs its date */
};

void write_watch(struct writer *writer, const struct watched *watched);
/* In place of an interval: before this tick, nothing was recorded since `from_ns`. */
void write_gap(struct writer *writer, const struct sample *sample, int64_t from_ns,
	       int64_t interval_ns);

#endif
