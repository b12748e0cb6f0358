/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the views share. A view is a command that shows a sample, whatever its source. */
#ifndef CMD_VIEW_H
#define CMD_VIEW_H

#include "cli/cli.h"
#include "sample/sample.h"
#include "source/source.h"

/*
 * For views that sum over a long time. A wrap can be told from a reset while a counter moves by
 * less than 2^31 between readings, which takes over five seconds at 400 million packets a second.
 */
#define SUMMING_MAX_AGE_NS (4 * NS_PER_S)
#define SUMMING_PATIENCE_NS (10 * NS_PER_S)

/*
 * The source for the request's links, counters, filter and budget. The request must outlive it.
 * If `max_age_ns` is set, counters that old are read whatever the budget.
 */
struct source *view_open(struct cli *cli, const struct request *request, struct demand demand,
			 int64_t max_age_ns);
/* The recording that the request names, or the usual folder. view_open() calls it for a replay. */
struct source *view_open_recording(const struct request *request, struct demand demand);
/*
 * Opens the source, gives it to a view that sets its own demand, and closes it. Reports the
 * source's problems that the view has left.
 */
int view_run(struct cli *cli, const struct request *request, int64_t max_age_ns,
	     int (*view)(struct cli *cli, const struct request *request, struct source *source));

/* Waits for the next tick. False at the source's end, or after a request to stop. */
bool view_take(struct source *source, struct tick *tick);
/* The same, and applies it. */
bool view_next(struct source *source, struct sample *sample);
/* Why the devices cannot be listed, and the patterns that select no link. The caller frees it. */
error_list view_selection_errors(const struct sample *sample);

/* Many healthy links cannot give these parts, so their failure does not fail a command. */
static inline bool view_part_is_extra(enum part_id id)
{
	return id == PART_PORT || id == PART_NETDEV;
}

#endif
