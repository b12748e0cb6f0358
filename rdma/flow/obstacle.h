/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a link cannot count flows. The errno of a verb seldom says, so this finds out. */
#ifndef OBSTACLE_H
#define OBSTACLE_H

#include "kernel/links.h"

struct obstacle {
	const char *cause; /* one word for scripts; the manual lists them */
	struct stat_error err;
};

enum verb {
	VERB_OPEN,
	VERB_COUNTERS,
	VERB_QUEUE,
	VERB_PROBE, /* a counted flow that any device with flow counters takes */
};

/* Each returns a negative errno; this one returns 0 for an Ethernet link. */
int obstacle_check_link_layer(const struct link *link, struct obstacle *obstacle);
/* For a device that libibverbs does not list. */
int obstacle_of_absence(const struct link *link, struct obstacle *obstacle);
int obstacle_of_verb(const struct link *link, enum verb verb, int cause, struct obstacle *obstacle);
/* Replaces the obstacle if the device has been removed, which explains any failure. */
void obstacle_check_removal(struct host *host, const struct link *link, struct obstacle *obstacle);

#endif
