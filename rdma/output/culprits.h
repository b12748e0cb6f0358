/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "locate" found, as text and as JSON. */
#ifndef CULPRITS_H
#define CULPRITS_H

#include "output/printer.h"

/* A QP, or a group of QPs that could not be told apart. */
struct culprit {
	id_list lqpns; /* sorted; empty if they came and went unseen */
	struct owner owner;
	id_list pids; /* of a shared one */
	struct workload workload;
	bool has_peer; /* then an empty one is unknown */
	struct peer peer;
	char peer_name[256];
	uint64_t delta, total; /* theirs, and the link's in the same time */
};

/* One counter's growth on one link. */
struct locate_result {
	const struct link *link;
	const char *counter;
	const struct counter_info *info;
	double rate;
	bool with_names;	      /* of peers */
	VEC(struct culprit) culprits; /* the largest share first */
	/* What no visible QP explains, of what total, and why that may be. */
	bool is_balanced;
	uint64_t unexplained, total;
	char why[320];
};

void print_locate_result(struct printer *printer, const struct locate_result *result);
void locate_result_free(struct locate_result *result);

#endif
