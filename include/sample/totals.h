/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sums a sample's rows over many ticks. The sample knows only its last tick, and forgets what has
 * ended. Totals keep both, and never change the sample.
 */
#ifndef SAMPLE_TOTALS_H
#define SAMPLE_TOTALS_H

#include "sample/rows.h"

/* Beyond this many rows, the ended ones with the fewest faults share one row on each link. */
#define TOTALS_ROWS_MAX 8192
/* A row lists this many peers, and this many members. */
#define TOTALS_LIST_MAX 4096

struct totals {
	/* Set these, and leave the rest 0. */
	enum grouping by;
	/*
	 * A link is its host, namespace and name, so that its sums go on through a reboot or a
	 * driver reload. Each row then has times of its own. Not with BY_COUNTER.
	 */
	bool by_name;
	bool whole_lives; /* what a counter held at the first tick is missing from its row */
	int64_t from_ns;  /* 0, or the start of a range that the ticks fall short of */

	char host[sizeof(((struct origin *)0)->host)]; /* of the first tick */
	int64_t to_ns;				       /* the last tick, since 1970 */
	int64_t length_ns;   /* of the charts; setting the time of day does not change it */
	int64_t interval_ns; /* from the first tick to the last, on the monotonic clock */

	/* private */
	VEC(struct total_link *) links;
	VEC(struct total *) all; /* sorted */
	uint64_t ticks, restart_tick, boots, link_ids;
	row_list rows;
};

/* Call it after each tick, also the first. */
void totals_add(struct totals *totals, const struct sample *sample);
/* Says that the range goes on to `to_ns` with no more ticks. With 0 it does nothing. */
void totals_finish(struct totals *totals, int64_t to_ns);
/* Makes `from_ns` and `to_ns` span just the time of the rows, if there are any. */
void totals_trim(struct totals *totals);
/*
 * Replaces the list's contents with rows whose deltas and rates cover the whole time. They are good
 * until the totals or the sample change. With `by_name` they are sorted by host, link and start,
 * and otherwise as the sample's are, without the accounts that had ended before the sums began.
 */
void totals_rows(struct totals *totals, const struct sample *sample, row_list *rows);
/* Makes the sums start at the last tick. */
void totals_restart(struct totals *totals);
/* Leaves only `by`, `by_name` and `whole_lives`. */
void totals_free(struct totals *totals);

#endif
