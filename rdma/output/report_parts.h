/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two halves of the report's text. Each keeps within `lines`, and says what it leaves out. */
#ifndef REPORT_PARTS_H
#define REPORT_PARTS_H

#include "output/report.h"
#include "output/units.h"

#define REPORT_COLUMNS 79

void report_text(struct out *out, const struct report *report);
/* A line for each link or process. */
void report_table(struct out *out, const struct report *report, size_t lines);
void report_timeline(struct out *out, const struct report *report, size_t lines);

/* Whether it happened on the row's host, and is of the host or of the row's link. */
bool finding_is_at(const struct finding *finding, const struct row *row);
/*
 * The same, and for a process or group: whether it has a share, or was there for something that may
 * have hit it. That does not say that it caused it.
 */
bool finding_concerns(const struct finding *finding, const struct row *row);

/* The latest facts of the row's link if they are wanted, or NULL. */
const struct value *report_facts(const struct report *report, const struct row *row);

/* A time with as much of the date as the report's range needs. */
struct amount report_time(const struct report *report, int64_t wall_ns, bool with_seconds);
/* Of what has been printed to memory. */
size_t count_lines(const struct out *text);
bool report_has_many_hosts(const struct report *report);

/* In a job's report, whether a row holds nothing of other jobs. */
static inline bool is_of_one_job(const struct row *row)
{
	return !row->owner || row->owner->kind != OWNER_SHARED || row->workload->job[0];
}

#endif
