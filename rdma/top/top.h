/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state of "statistic top", and what it asks of its source. It needs no terminal. */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "sample/totals.h"
#include "source/source.h"
#include "view.h"

/* When a view's counters were last read. Only the view on the screen is asked for. */
struct tab {
	uint64_t ticks;
	int64_t time_ns, wall_ns;
	int64_t span_ns; /* since the time before */
};

/* Where top is in a recording. */
struct playback {
	struct tick next; /* read ahead, to know where a step ends */
	bool has_next;
	int64_t recorded_ns; /* the recording's interval */
	int64_t before_ns;   /* the time of the step before the one that is shown */
	uint64_t ticks;	     /* how many were read since the sample began */
	uint64_t steps;	     /* and how many of them were shown */
	int64_t step_ns;     /* the length of every step since the sample began; 0 if they differ */
	bool searching;	     /* for the next episode, as soon as the screen says so */
	bool asking;	     /* keys go to `answer`, the time to go to */
	char answer[64];
	struct phrase notice; /* until the next key */
};

struct top {
	struct source *source;
	struct sample sample;
	struct engine engine;
	unsigned int parts; /* what the last tick was asked for */
	struct tab tabs[VIEW_DETAIL];
	int64_t interval_ns; /* in a replay, 0 for the recording's own */
	bool paused;
	bool replays;
	bool is_merging;
	struct totals totals[VIEW_DETAIL]; /* of the step, if it has several ticks */
	struct playback playback;

	struct view views[VIEW_COUNT];
	enum view_id tab;    /* never VIEW_DETAIL */
	enum view_id owners; /* the view that the second tab holds */
	bool peers_are_late; /* they cost firmware commands, so were not read from the start */
	bool opened;	     /* the detail view is on top of it */
	uint64_t subject;    /* the id of the entry that it shows */
	struct phrase subject_name;

	bool typing; /* keys go to the filter */
	bool helping;
	int help_first;
	struct phrase removed; /* links that went since the last key */
	bool done;
};

/* Takes over the source. `filter` must outlast it. It starts on the view of that grouping. */
void top_init(struct top *top, struct source *source, int64_t interval_ns, bool replays,
	      const struct qp_filter *filter, enum grouping by);
/* Forgets the sample and the rows, and keeps how the user has arranged the views. */
void top_restart(struct top *top);
void top_free(struct top *top);

#define TAB_COUNT 3

static inline enum view_id top_view_in_tab(const struct top *top, unsigned int tab)
{
	return tab == 0 ? VIEW_LINKS : tab == 1 ? top->owners : VIEW_COUNTERS;
}

/* Closes the opened row, and shows that view. */
void top_show(struct top *top, enum view_id id);
struct view *top_view(struct top *top);
/* The opened row, or NULL if it has gone. */
const struct entry *top_subject(const struct top *top);
/* Whether the last sample lacks something that this view shows. */
bool top_is_behind(const struct top *top);

/* The time between two screens' samples. A replay's is never shorter than the recording's. */
int64_t top_step_ns(const struct top *top);

/* Tells the source what is wanted now. Call it after each key and each tick. */
void top_demand(struct top *top);
/* Takes a tick that is not shown by itself, but merged with those up to the next top_apply(). */
void top_merge(struct top *top, struct tick *tick);
void top_apply(struct top *top, struct tick *tick);
void top_update_subject(struct top *top);
void top_open_selected(struct top *top);

#endif
