/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Named matches, from a command line or a rules file. */
#ifndef FLOW_RULES_H
#define FLOW_RULES_H

#include <stdio.h>

#include "flow/flow_match.h"

/* Planning compares every pair of rules, and each flow costs firmware commands. */
#define FLOW_RULES_MAX 4096
#define FLOW_FLOWS_MAX 16384
#define FLOW_NAME_MAX 128

struct flow_rule {
	char *name;
	unsigned long line; /* in the file */
	struct flow_match match;
	flow_masked_list flows; /* what the match expands into */
};

/* All zeros is the empty set. Free it after an error too. */
struct flow_rules {
	const char *file; /* the caller's string; NULL for a command line */
	VEC(struct flow_rule) list;
	size_t flows; /* how many the rules expand into */
};

/* Without a name, the words make one: "udp,dport=5001", or "all". */
int flow_rules_add(struct flow_rules *rules, const char *name, const word_list *words,
		   struct stat_error *err);
/* Stops at the first bad line. `label` names the file in messages. */
int flow_rules_read(struct flow_rules *rules, FILE *file, const char *label,
		    struct stat_error *err);
void flow_rules_free(struct flow_rules *rules);

/* Puts "FILE:LINE: " in front of an error, if the rules came from a file. */
int flow_rules_blame(const struct flow_rules *rules, unsigned long line, struct stat_error *err);

#endif
