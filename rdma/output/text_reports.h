/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The callbacks of the text format that write paragraphs for people. */
#ifndef TEXT_REPORTS_H
#define TEXT_REPORTS_H

#include "output/printer.h"

void text_run_report(struct printer *printer, const struct sample *sample, const row_list *rows,
		     const struct run_result *result);

#endif
