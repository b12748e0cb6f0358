/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Throughput under the same names on every vendor: rx_bytes, tx_bytes, rx_packets, tx_packets. */
#ifndef THROUGHPUT_H
#define THROUGHPUT_H

#include "base/globs.h"
#include "model/schema.h"

#define ROLE_FIRST ROLE_RX_BYTES
#define ROLE_END (ROLE_TX_PACKETS + 1)

/*
 * Which of a link's two sets of names, its driver's and its standard ones, holds the parts of a
 * total; NULL if neither does. Either may be NULL. Taking one set only counts traffic once.
 */
const struct schema *throughput_source(const struct schema *driver, const struct schema *port,
				       enum counter_role role);

/* What a part is multiplied by: the standard data counters are in 4-byte words on any link. */
static inline unsigned int throughput_scale(const struct counter_info *info)
{
	return info->unit == UNIT_WORDS ? 4 : 1;
}

/* Returns false if the total is unknown. */
bool throughput_total(const struct values *values, enum counter_role role, uint64_t *total);

/*
 * Starts a reading: unknown for each counter that `globs` asks for, itself or as part of a total,
 * and skipped for the others. Returns how many are to be read.
 */
size_t values_plan(struct values *values, const struct schema *schema, const glob_list *globs);

#endif
