/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing a counter for each QP that is ready, and binding it. */
#ifndef FOLLOW_PLACE_H
#define FOLLOW_PLACE_H

#include "follow/followed.h"

bool place_is_due(struct followed *device);
void place_qps(struct followed *device);
/* Binds one QP, and sets its state by what came of that. */
bool place_on(struct followed *device, struct seen_qp *seen, struct kept_counter *counter);

#endif
