/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is unknown of a fleet. */
#ifndef FLEET_COVERAGE_H
#define FLEET_COVERAGE_H

#include "fleet/correlation.h"

/* Sets the verdict's range, and marks the hosts that are stale. */
void find_range(struct correlation *corr);
void judge_coverage(struct correlation *corr);
void note_unjudged(struct correlation *corr);

#endif
