/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tracks the peers of QP counters. Private to the sample. */
#ifndef SAMPLE_PEERS_H
#define SAMPLE_PEERS_H

#include "sample/sample.h"

/* Call it after the link's counters were updated. `members` are their QPs. */
void peers_update(const struct sample *sample, struct sampled_link *link,
		  const struct qp_table *members);

#endif
