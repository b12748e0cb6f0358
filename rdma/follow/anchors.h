/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The anchors on one device: QPs in INIT, which can neither send nor receive. */
#ifndef ANCHORS_H
#define ANCHORS_H

#include "follow/setup.h"

int anchor_create(struct anchors **anchors, const struct link *link, uint32_t *lqpn,
		  struct stat_error *err);
void anchor_destroy(struct anchors **anchors, uint32_t lqpn);

#endif
