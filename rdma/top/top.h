/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state of "statistic top", and what it asks of its source. It knows nothing of the terminal.
 */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "source/source.h"
#include "view.h"

/* When a view's counters were last read. Only the view on the screen is asked for. */
struct tab {
	uint64_t ticks;
	int64_t time_ns, wall_ns;
	int64_t span_ns; /* since the time before */
};

struct top {
	struct source *source;
	struct sample sample;
	unsigned int parts; /* what the last tick was asked for */
	struct tab tabs[VIEW_DETAIL];
	int64_t interval_ns;
	bool paused;

	struct view views[VIEW_COUNT];
	enum view_id tab; /* never VIEW_DETAIL */
	bool opened;	  /* the detail view is on top of it */
	uint64_t subject; /* the id of the entry that it shows */
	struct phrase subject_name;

	bool typing; /* keys go to the filter */
	bool helping;
	int help_first;
	struct phrase removed; /* links that went since the last key */
	bool done;
};

/* Takes over the source. */
void top_init(struct top *top, struct source *source, int64_t interval_ns);
void top_free(struct top *top);

struct view *top_view(struct top *top);
/* The opened row, or NULL if it has gone. */
const struct entry *top_subject(const struct top *top);
/* Whether the last sample lacks something that this view shows. */
bool top_is_behind(const struct top *top);

/* Tells the source what is wanted now. Call it after each key and each tick. */
void top_demand(struct top *top);
void top_apply(struct top *top, struct tick *tick);
void top_open_selected(struct top *top);

#endif
