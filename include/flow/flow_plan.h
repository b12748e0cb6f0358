/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns rules into the flows to install. Each steering priority has a table, in which only one
 * matching flow acts before the frame goes on to the next. So rules that overlap need different
 * priorities if their names differ, and the same one if they share a name, or it would count twice.
 */
#ifndef FLOW_PLAN_H
#define FLOW_PLAN_H

#include "flow/flow_rules.h"

/* mlx5 has these. */
#define FLOW_PRIORITIES 16

struct planned_flow {
	struct flow_masked fields;
	const struct flow_rule *rule;
	size_t counter;	    /* an index into the plan's names */
	unsigned int level; /* which of the run's priorities, from 0 */
};

/* It points into its rules. */
struct flow_plan {
	const struct flow_rules *rules;
	VEC(const char *) names; /* one for each counter, in order of appearance */
	VEC(struct planned_flow) flows;
	unsigned int levels;
};

/* Fails if it finds no way to do with the priorities from `first` on. Free the plan either way. */
int flow_plan_make(const struct flow_rules *rules, unsigned int first, struct flow_plan *plan,
		   struct stat_error *err);
void flow_plan_free(struct flow_plan *plan);

#endif
