/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Learning which QPs have come, gone or changed state. */
#ifndef FOLLOW_DISCOVER_H
#define FOLLOW_DISCOVER_H

#include "follow/followed.h"

/* Returns false if the device does not answer. */
bool discover_qps(struct followed *device);
/* Drops the QPs that have gone, at no cost to the firmware. */
void discover_gone(struct followed *device);

#endif
