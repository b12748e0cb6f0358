/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows the peers of QP counters. Private to the sample. */
#ifndef SAMPLE_PEERS_H
#define SAMPLE_PEERS_H

#include "sample/sample.h"

/* After the link's counters were followed. `members` are their QPs. */
void peers_follow(const struct sample *sample, struct sampled_link *link,
		  const struct qp_table *members);

#endif
