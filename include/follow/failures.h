/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names the QPs whose connections die, and their peers. A job ends soon after, and takes its QPs
 * with it, so readers that look every few seconds would come too late.
 */
#ifndef FOLLOW_FAILURES_H
#define FOLLOW_FAILURES_H

#include "follow/followed.h"

/* `listed` is the counter as it has just been read. It may move the table of QPs. */
void failures_update(struct followed *device, struct kept_counter *counter,
		     const struct qp_counter *listed);

#endif
