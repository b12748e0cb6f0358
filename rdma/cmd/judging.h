/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "check" and "report" do alike, so that one command line gets one set of findings. */
#ifndef CMD_JUDGING_H
#define CMD_JUDGING_H

#include "cli/request.h"
#include "health/engine.h"
#include "source/source.h"

/* An engine that judges as the request says. The request must outlive it. */
struct engine engine_for(const struct request *request);
/* As view_next(), but passes over a first tick whose deltas would reach far outside the range. */
bool next_in_range(struct source *source, struct sample *sample, const struct request *request);
/* The thresholds that name no group, no counter of the catalogue and none that was seen. */
error_list unknown_thresholds(const struct engine *engine, const struct sample *sample);

#endif
