/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "report" prints, and its formats. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include "health/episodes.h"
#include "output/printer.h"
#include "sample/summary.h"

struct report {
	/* Both are finished. */
	const struct summary *summary;
	const struct episodes *episodes;
	int64_t interval_ns; /* of the recording, at its end */
	bool filtered;	     /* only some processes were followed */

	/* For text. */
	size_t lines; /* the most that it may take; SIZE_MAX to fold nothing */
	bool unicode;
	const char *job; /* if it is one job's account, which spans only that job's time */
};

typedef VEC(const struct account *) account_list;

/* In the printer's format. */
void report_print(struct printer *printer, const struct report *report);

/* The formats. The accounts are sorted by host, link and start. */
void report_text(struct printer *printer, const struct report *report,
		 const account_list *accounts);
void report_json(struct printer *printer, const struct report *report,
		 const account_list *accounts);
void report_csv(struct printer *printer, const struct report *report, const account_list *accounts);

#endif
