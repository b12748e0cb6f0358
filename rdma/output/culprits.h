/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "locate" found, and its fields. */
#ifndef CULPRITS_H
#define CULPRITS_H

#include "model/owner.h"
#include "output/field.h"

/* A QP, or a group of QPs that could not be told apart. */
struct culprit {
	id_list lqpns; /* sorted; empty if they came and went unseen */
	struct owner owner;
	id_list pids; /* of a shared one */
	struct workload workload;
	bool has_peer; /* some QP is connected, so an empty `peer` is unknown */
	struct peer peer;
	bool with_peer_name;
	char peer_name[256];
	uint64_t delta, total; /* theirs, and the link's in the same time */
};

/* One counter's growth on one link. */
struct locate_result {
	const struct link *link;
	const char *counter;
	const struct counter_info *info;
	double rate;
	VEC(struct culprit) culprits; /* the largest share first */
	struct culprit rest;	      /* what no visible QP explains */
	bool is_balanced;	      /* the figures of `rest` are known */
	char why[320];		      /* why there is a rest; may be empty */
};

static inline double culprit_share(const struct culprit *culprit)
{
	return culprit->total ? (double)culprit->delta / (double)culprit->total : 0;
}

/* Of a struct culprit: its process, job and peer. */
extern const struct field culprit_owner_fields[];

/* Of a struct locate_result: a record for each culprit, and one for any remainder. */
void write_culprits(struct writer *writer, const void *subject);
/* The fields of those records. */
extern const struct field culprit_fields[];

void locate_result_free(struct locate_result *result);

#endif
