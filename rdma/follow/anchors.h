/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The anchors on one device: QPs in INIT, which can neither send nor receive. */
#ifndef ANCHORS_H
#define ANCHORS_H

#include "base/stat_error.h"
#include "model/objects.h"

/* All zeros has none. The device is open only while there are some, as that pins its modules. */
struct anchors {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	VEC(struct ibv_qp *) qps;
};

int anchor_create(struct anchors *anchors, const struct link *link, uint32_t *lqpn,
		  struct stat_error *err);
void anchor_destroy(struct anchors *anchors, uint32_t lqpn);

#endif
