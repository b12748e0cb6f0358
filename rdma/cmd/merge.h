/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Merges recorded ticks into longer intervals. The sample sums links and processes itself, but
 * forgets a QP counter as it ends, so those are summed here.
 */
#ifndef CMD_MERGE_H
#define CMD_MERGE_H

#include "sample/rows.h"

/* Set `by`, and leave the rest 0. */
struct merge {
	enum grouping by;
	bool is_pending; /* it has ticks that no rows have covered yet */
	/* private */
	VEC(struct merged_counter) counters;
};

/* Applies a tick that follows the last without a gap, and adds it to the interval. */
void merge_apply(struct merge *merge, struct sample *sample, struct tick *tick);
/* Ends the interval, and gives its rows. They are good until merge_restart(). */
void merge_rows(struct merge *merge, struct sample *sample, row_list *rows);
/* Makes the next interval start at the sample's tick. */
void merge_restart(struct merge *merge, struct sample *sample);
void merge_free(struct merge *merge);

#endif
