/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds when a job ran, many times faster than a replay would. */
#ifndef JOB_SEARCH_H
#define JOB_SEARCH_H

#include "base/util.h"

/*
 * Gives a range, in times since 1970, that holds every sample in which the job has a QP or a
 * counter, and any damage that may hide one. If there is neither, it holds just the last samples.
 * Both times are 0 if that cannot be told, as of a pipe; a replay then reports what is wrong.
 */
void job_search(const char *path, const char *job, int64_t *from_ns, int64_t *to_ns);

#endif
