/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The dump of a QP that mlx5's firmware gives. Its framing has not been confirmed on hardware. */
#ifndef QP_CONTEXT_H
#define QP_CONTEXT_H

#include "model/objects.h"
#include "model/peer.h"

struct qp_settings {
	struct peer peer;
	uint32_t rnr_timer_us; /* for how long it asks a sender to wait after an RNR NAK */
};

/* All zeros unless the bytes hold a context that agrees with what is known of the QP. */
struct qp_settings qp_context_settings(const uint8_t *bytes, size_t size, const struct qp *qp);

#endif
