/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded histories of a troubled host with mlx5 devices, whose truth is known. */
#ifndef HISTORY_H
#define HISTORY_H

#include "script.h"
#include "truth.h"

/* RECEIVED_DATA grows by this much each second, without pause. */
#define STEADY_RATE 1000

/* On each link, the QP with the lowest number has an ACK timeout this often, as under NCCL. */
#define TIMEOUT_NS (4295 * NS_PER_MS)

enum incident {
	SET_WRAPPED,
	COUNTER_WRAPPED,
	SET_RESET,
	TOTAL_DIPPED,
	VALUE_SATURATED,
	READ_FAILED,
	READ_LATE,
	READ_DEFERRED,
	READ_SLOW,
	VALUE_MISSED,
	COUNTER_OVERSIZED,
	CNTN_REUSED,
	LQPN_REUSED,
	PID_REUSED,
	PROCESS_JOINED,
	PROCESS_LEFT,
	PROCESS_MOVED,
	DEVICE_REPLUGGED,
	DEVICE_RENAMED,
	DEVICE_RENAMED_AWAY,
	NAMES_SWAPPED,
	NETDEV_CHANGED,
	NETDEV_NAMES_CHANGED,
	INCIDENT_COUNT,
};

struct history {
	struct script *script; /* has TICKS ticks to give */
	struct truth truth;
	size_t incidents[INCIDENT_COUNT]; /* how often each occurred */
};

struct history history_make(uint64_t seed);
/* The same, but those timeouts are the only fault that any counter counts. */
struct history history_make_calm(uint64_t seed);
void history_free(struct history *history);

#endif
