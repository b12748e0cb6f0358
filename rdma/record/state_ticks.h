/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses the ticks that a state file keeps. A tick stays while it is the latest to tell something
 * that the next run needs: a part's last good values, that a link has been active at some speed, or
 * how often it had gone down up to an hour ago. Replaying them tells the engine all of that.
 */
#ifndef RECORD_STATE_TICKS_H
#define RECORD_STATE_TICKS_H

#include "recording/writer.h"

typedef VEC(struct claim) claim_list;

struct kept_tick {
	byte_list bytes; /* a recording */
	int64_t wall_ns;
	claim_list claims; /* what it tells that no later tick does */
};

/* All zeros has no tick. */
struct state_ticks {
	struct stat_error error; /* why the last tick could not be encoded, if its cause is not 0 */
	VEC(struct kept_tick) kept;
};

/* Encodes the tick, and drops the earlier ones that it outdates. */
void state_ticks_add(struct state_ticks *ticks, const struct tick *tick);
void state_ticks_free(struct state_ticks *ticks);

#endif
