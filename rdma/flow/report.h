/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints readings as an aligned table, or as one JSON array a line. */
#ifndef REPORT_H
#define REPORT_H

#include "output/writer.h"
#include "tap.h"

typedef VEC(struct tap) tap_list;

enum column {
	COLUMN_TIME,
	COLUMN_LINK,
	COLUMN_NAME,
	COLUMN_PACKETS,
	COLUMN_BYTES,
	COLUMN_PACKET_RATE,
	COLUMN_BIT_RATE,
	COLUMN_COUNT,
};

struct report {
	struct writer *writer;
	const struct flow_plan *plan;
	int64_t interval_ns; /* 0 for totals alone */
	/* private */
	size_t width[COLUMN_COUNT];
};

/* Leaves out the taps that are closed. */
void report_print(struct report *report, const tap_list *taps);

#endif
