/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "explain" says of a completion's status, and of the failure in a job's log. */
#ifndef OUTPUT_FAILURE_TEXT_H
#define OUTPUT_FAILURE_TEXT_H

#include "joblog/joblog.h"
#include "output/field.h"

#define EXPLAIN_INDENT 2

void write_wc_status(struct writer *writer, const struct wc_status *status);
/* The log must have a failure. */
void write_joblog(struct writer *writer, const struct joblog *log);

#endif
