/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Fills in a fleet from intervals, which is what recordings and the lines of "watch" have. For each
 * interval of a link, in the order of time: add what its counters grew by, then end the interval.
 */
#ifndef FLEET_INTERVALS_H
#define FLEET_INTERVALS_H

#include "fleet/fleet.h"

struct fleet_interval {
	int64_t end_ns, length_ns; /* the length is 0 for a first sample, which has only a state */
	bool has_state, is_active;
	uint64_t speed;
	bool has_failed; /* something of the link could not be read */
};

struct fleet_counter {
	const char *name;
	enum fleet_signal signal; /* SIGNAL_COUNT if the rules have no use for it */
};

struct fleet_counter fleet_counter(struct fleet *fleet, const char *name);
/* `end_ns` is the interval's. */
void fleet_add_delta(struct fleet_link *link, struct fleet_counter counter, double delta,
		     int64_t end_ns);
/* For a link that is known to have left the active state. */
void fleet_add_drops(struct fleet_link *link, double count, int64_t when_ns);
void fleet_end_interval(struct fleet_link *link, const struct fleet_interval *interval);

/* Says that the host has samples for this time. What it had already is not counted again. */
void fleet_cover(struct fleet_host *host, int64_t end_ns, int64_t length_ns);
/* After the last interval of the host's links. */
void fleet_end_host(struct fleet_host *host);

#endif
