/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The figures of one row, in the order of printing and as far as "counters" wants them. */
#ifndef MOVES_H
#define MOVES_H

#include "model/throughput.h"
#include "output/keys.h"
#include "output/writer.h"
#include "sample/rows.h"

#define row_has_moved old_row_has_moved
#define row_is_in_doubt old_row_is_in_doubt
#define row_lacks_growth old_row_lacks_growth

struct figure {
	const struct key *key;
	const struct tally *tally;
	const struct counter_info *info; /* NULL for a throughput total */
};

/* The figures point into it, so it must not be copied. */
struct moves {
	struct tally throughput[ROLE_END]; /* by role; not `sampled` if it is not to be shown */
	VEC(struct figure) figures;	   /* the totals, then the counters */
};

/* With `only_changes`, it leaves out what has neither moved, nor been reset, nor saturated. */
void moves_collect(struct moves *moves, struct key_cache *keys, const struct row *row,
		   bool only_changes);
void moves_free(struct moves *moves);
/* Whether a figure is a throughput total, or a counter that such a total includes. */
bool moves_is_throughput(const struct moves *moves, const struct figure *figure);
/* Whether it has figures, and every one is known to be 0. */
bool row_is_quiet(const struct row *row);
/* Whether any counter or gauge of the row has moved. */
bool row_has_moved(struct key_cache *keys, const struct row *row);
/* Whether a counter has lost its value, or may have grown by more than its delta says. */
bool row_lacks_growth(const struct row *row);
/* Whether a part of it failed or is late, or a counter was reset or can no longer be trusted. */
bool row_is_in_doubt(struct key_cache *keys, const struct row *row);

static inline bool figure_is_gauge(const struct figure *figure)
{
	return figure->info && figure->info->kind == KIND_GAUGE;
}

static inline bool figure_is_pause_time(const struct figure *figure)
{
	return figure->info && (figure->info->flags & COUNTER_PAUSE_TIME);
}

/* Whether it may have moved by any amount: its value was lost or reset, or has a new base. */
static inline bool figure_is_in_doubt(const struct figure *figure)
{
	const struct tally *tally = figure->tally;
	const bool is_rebased = tally->partial && !tally->has_delta && !tally->saturated &&
				!figure_is_gauge(figure);

	return tally->was_reset || (tally->has_total && (!tally->has_value || is_rebased));
}

/* What "nonzero" leaves out. */
static inline bool figure_is_zero(const struct figure *figure)
{
	return !(figure_is_gauge(figure) ? figure->tally->value : figure->tally->delta) &&
	       !figure_is_in_doubt(figure);
}

#endif
