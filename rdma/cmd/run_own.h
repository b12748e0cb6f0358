/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts a sample's QP counters, tick by tick, into those of a command and the rest. */
#ifndef RUN_OWN_H
#define RUN_OWN_H

#include "output/own.h"
#include "proc/lineage.h"

enum kinship {
	KIN_STRANGER,
	KIN_OWN,
	KIN_UNKNOWN, /* it ended before it could be looked up, or the kernel names no process */
};

struct known_kin {
	struct owner owner; /* first, so that owner_compare() sorts these */
	enum kinship kinship;
};

struct open_counter {
	uint64_t serial, kept;
};

/* What is remembered of one link from its last reading of the counters. */
struct own_history {
	int64_t read_ns;
	bool is_behind;		       /* the last tick did not read them */
	VEC(struct open_counter) open; /* the command's counters that could still grow */
	int64_t uncounted_ns;	       /* since when some of its QPs have had no counter; else 0 */
};

struct run_own {
	struct process_tree family;
	struct own_shares shares;
	VEC(struct own_history) histories; /* one for each share */
	VEC(struct known_kin) kin;	   /* sorted */
};

/* The parts that the source is to read. The QPs are listed only once they matter. */
unsigned int run_own_parts(const struct run_own *own);
void run_own_take(struct run_own *own, const struct sample *sample);
/* After the last tick: makes each delta and rate cover the whole time. */
void run_own_finish(struct run_own *own, int64_t elapsed_ns);
void run_own_free(struct run_own *own);

#endif
