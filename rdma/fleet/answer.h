/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An answer of Prometheus's API, read as it arrives. Only one series is in memory at a time. */
#ifndef FLEET_ANSWER_H
#define FLEET_ANSWER_H

#include "base/stat_error.h"
#include "members.h"
#include "output/out.h"

struct point {
	double time_s, value; /* both finite */
};

struct series {
	json_object *labels;
	VEC(struct point) points; /* at least one */
};

/* Set the first two, and leave the rest 0. */
struct answer {
	void (*take)(void *context, const struct series *series);
	void *context;

	/* private */
	json_tokener *tokener;
	struct out frame, series; /* what is around the series, and the one that is arriving */
	size_t depth, size;
	bool in_string, is_escaped, after_series;
	const char *fault;
};

/* For `struct http_query`. Returns false once the answer is known to be no good. */
bool answer_feed(void *answer, const char *bytes, size_t size);
/*
 * Frees the answer, and fails unless it was a whole and good one. `warning` gets the server's
 * first, and otherwise keeps its contents.
 */
int answer_end(struct answer *answer, int status, struct stat_error *warning,
	       struct stat_error *err);

#endif
