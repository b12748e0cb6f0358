/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps two runs out of each other's steering tables. A claim on a priority is the name of an
 * abstract unix socket: it ends with its process, however that ends, and leaves no file. Such
 * names are seen within one network namespace only.
 */
#ifndef FLOW_CLAIM_H
#define FLOW_CLAIM_H

#include "flow/flow_plan.h"
#include "kernel/links.h"

#define FLOW_ANY_PRIORITY (-1)

/* All zeros holds nothing. */
struct flow_claim {
	unsigned int count;
	unsigned int priority[FLOW_PRIORITIES];
	int fd[FLOW_PRIORITIES];
};

/* Takes `count` priorities, or none: those from `first` on, or else the lowest that are free. */
int flow_claim_take(struct flow_claim *claim, const struct link *link, int first,
		    unsigned int count, struct stat_error *err);
void flow_claim_release(struct flow_claim *claim);

#endif
