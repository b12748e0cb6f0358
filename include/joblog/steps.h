/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that lead from the failure in a log to its cause. */
#ifndef JOBLOG_STEPS_H
#define JOBLOG_STEPS_H

#include "joblog/joblog.h"

struct step {
	/* Where to run it: NULL for anywhere, and empty if the log does not say. */
	const char *host;
	const char *why;
	char command[320];
};

typedef VEC(struct step) step_list;

/* The caller frees the list. The hosts point into the log, which must have a failure. */
step_list joblog_steps(const struct joblog *log);

#endif
