/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state of "statistic top", and when it samples what. Knows nothing of the terminal. */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "view.h"

struct top {
	/* Only the one behind the view on the screen ticks. */
	struct sampler totals, qps;
	int64_t interval_ns;
	bool paused;

	struct view views[VIEW_COUNT];
	enum view_id tab; /* never VIEW_DETAIL */
	bool opened;	  /* the detail view is on top of it */
	struct row_key subject;
	struct phrase subject_name;

	bool typing; /* keys go to the filter */
	bool helping;
	int help_first;
	struct phrase removed; /* links that went since the last key */
	bool done;
};

void top_init(struct top *top, struct cli *cli, const struct request *request);
void top_free(struct top *top);

struct view *top_view(struct top *top);
const struct sampler *top_sampler(const struct top *top);
/* The opened row, or NULL if it has gone. */
const struct row *top_subject(const struct top *top);
/* Whether the last sample lacks something that this view shows. */
bool top_is_behind(const struct top *top);

/* When the next sample is due, on monotonic_ns()'s clock. */
int64_t top_due_ns(const struct top *top);
/* Fails as sampler_tick() does. */
int top_sample(struct top *top, error_list *problems);
void top_open_selected(struct top *top);

#endif
