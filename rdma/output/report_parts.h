/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two halves of the report's text. Each keeps within `lines`, and says what it leaves out. */
#ifndef REPORT_PARTS_H
#define REPORT_PARTS_H

#include "output/report.h"

#define REPORT_COLUMNS 79

/* A line for each link or process. */
void report_table(struct out *out, const struct report *report, const account_list *accounts,
		  size_t lines);
void report_timeline(struct out *out, const struct report *report, const account_list *accounts,
		     size_t lines);

/* A time with as much of the date as the report's range needs. */
struct amount report_time(const struct report *report, int64_t wall_ns, bool with_seconds);
/* Of what has been printed to memory. */
size_t count_lines(const struct out *text);
bool report_has_many_hosts(const account_list *accounts);

/* In a job's report, whether an account holds nothing of other jobs. */
static inline bool is_of_one_job(const struct account *account)
{
	return account->owner.kind != OWNER_SHARED || account->workload.job[0];
}

#endif
