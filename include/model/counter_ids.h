/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many QP counters a device can have. */
#ifndef COUNTER_IDS_H
#define COUNTER_IDS_H

#include "base/util.h"

/*
 * Whether a device with this many counters has probably no id left. The kernel does not tell.
 * mlx5's ids have 8 bits, and its drivers keep some for themselves.
 */
static inline bool counter_ids_used_up(size_t counters, uint32_t highest_id)
{
	return counters >= 240 && highest_id <= UINT8_MAX;
}

#endif
