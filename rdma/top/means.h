/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes a sample's deltas and rates cover a step of several ticks. Unlike sample_since_start(), it
 * leaves the sums alone, which top shows as well.
 */
#ifndef TOP_MEANS_H
#define TOP_MEANS_H

#include "sample/rows.h"

typedef VEC(struct meter_copy) copy_list;

/* All zeros is one with no step under way. */
struct means {
	/* private */
	copy_list bases;   /* as the step began; sorted by row */
	copy_list covered; /* as the last tick left them */
};

/* Call it before the first tick of a step. */
void means_begin(struct means *means, const struct sample *sample);
/* Call it after the last. The sample takes no further tick until means_withdraw(). */
void means_show(struct means *means, const struct sample *sample);
/* Gives the sample the figures of its last tick back. It must still exist. */
void means_withdraw(struct means *means);

#endif
