/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "report" prints: rows of totals, and the findings that concern them. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include "health/engine.h"
#include "output/value_fields.h"
#include "sample/totals.h"

struct report {
	/* Both are finished. */
	const struct totals *totals;
	const struct engine *engine;
	row_list rows;	     /* of the totals, sorted by host, link and start */
	int64_t interval_ns; /* of the recording, at its end */
	bool filtered;	     /* only some processes were followed */
	bool with_facts;     /* of each link, as they were last */

	/* For text. */
	size_t lines; /* the most that it may take; SIZE_MAX to fold nothing */
	bool unicode;
	const char *job; /* if it is one job's account, which spans only that job's time */
};

void write_report(struct writer *writer, struct counter_filter *counters,
		  const struct report *report);

#endif
