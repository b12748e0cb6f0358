/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An imagined cluster, drawn from a seed. It knows nothing of the rules: jobs send over flows, a
 * fault changes what happens to the flows that cross it, and each end counts what it would see.
 * So a culprit is often quiet, and its victims loud.
 */
#ifndef WORLD_H
#define WORLD_H

#include "base/util.h"

#define WORLD_RAILS_MAX 9
#define WORLD_TICK_S 30

enum world_fault {
	FAULT_NONE,
	FAULT_LINK_DOWN,
	FAULT_FLAPS,
	FAULT_SLOW_RECEIVER, /* its PCIe drains the NIC too slowly */
	FAULT_HUNG_NIC,	     /* it answers no packet, and reports nothing */
	FAULT_DEAD_HOST,
	FAULT_DIRTY_CABLE,
	FAULT_STARVED_PROCESS,
	FAULT_SLOW_LINK,
	FAULT_DEAD_SWITCH,
	FAULT_LOSSY_SWITCH,
	FAULT_OLD_FIRMWARE,
	/* These have the pace that real ones have, or hit every host. */
	FAULT_DEAD_RANK, /* each QP to it times out 8 times, 4.3 s apart, and then fails */
	FAULT_RARE_CRC,	 /* one damaged packet a minute */
	FAULT_OUTAGE,	 /* every link goes down */
	FAULT_COUNT,
};

#define FAULT_FIRST_QUIET FAULT_DEAD_RANK

enum world_counter {
	TX_BYTES,
	RX_BYTES,
	TIMEOUTS,
	OUT_OF_SEQUENCE,
	SEQUENCE_NAKS,
	OUT_OF_BUFFER,
	RNR_NAKS,
	ECN_MARKS,
	CNPS_HANDLED,
	RETRIES_EXCEEDED,
	SYMBOL_ERRORS,
	CRC_ERRORS,
	LINK_DOWNED,
	PAUSE_SENT_US,
	PAUSE_RECEIVED_US,
	PAUSE_FRAMES_SENT,
	PAUSE_FRAMES_RECEIVED,
	WORLD_COUNTERS,
};

extern const char *const world_fault_names[FAULT_COUNT];
extern const char *const world_counter_names[WORLD_COUNTERS];

struct world_link {
	bool is_cabled, is_up;
	uint32_t gbits;
	double temper;			/* how much noisier than usual it is */
	uint64_t delta[WORLD_COUNTERS]; /* in this tick */
	uint64_t total[WORLD_COUNTERS];
	/* private */
	double expected[WORLD_COUNTERS]; /* about so many events */
	uint32_t exact[WORLD_COUNTERS];
};

struct world_host {
	char name[16];
	const char *board, *firmware;
	uint32_t rails;
	uint32_t job; /* 0 if it is idle */
	int32_t skew_s;
	bool answers;  /* in this tick */
	id_list peers; /* hosts. Each rail talks to the same rail of theirs */
	struct world_link links[WORLD_RAILS_MAX];
	/* private */
	double load, congestion; /* its job's */
};

struct world {
	/* Set these, and leave the rest 0. */
	uint64_t seed;
	uint32_t host_count, ticks;
	enum world_fault fault;
	/* Every host has 8 links and no stray errors, answers, and tells its jobs and peers. */
	bool is_uniform;

	struct world_host *hosts;
	bool tells_jobs, tells_peers;
	uint32_t culprit, rail; /* of a switch, the first of its hosts */
	uint32_t tick;		/* from 1 */
	/* private */
	uint32_t leaf_size, fault_tick;
	double severity;
};

static inline bool world_blames_switch(const struct world *world)
{
	return world->fault == FAULT_DEAD_SWITCH || world->fault == FAULT_LOSSY_SWITCH;
}

struct world_text {
	char text[24];
};

void world_start(struct world *world);
/* False after the last tick. */
bool world_step(struct world *world);
struct world_text world_address(uint32_t host, uint32_t rail);
void world_free(struct world *world);

#endif
