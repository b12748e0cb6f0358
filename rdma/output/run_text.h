/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report of "run". */
#ifndef OUTPUT_RUN_TEXT_H
#define OUTPUT_RUN_TEXT_H

#include "output/row_fields.h"

/* How the command went. The rows are of totals. */
struct run_report {
	const word_list *words;
	int64_t elapsed_ns;
	int status;
	const row_list *links;
	const row_list *own; /* the command's share, on the links where it has one; may be NULL */
	bool is_bound;	     /* by "run bind", so a link without a share is worth a word */
};

void write_run(struct writer *writer, const struct run_report *run);

#endif
