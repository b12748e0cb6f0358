/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes queries from patterns, in which these stand for more:
 *
 *	$M  the user's matchers		$H  those of them that a host's own series can have
 *	$L  the labels that name a link	$C  the metric's selector, if the query is about metrics
 *	$R  the range			$Q  the range and the scrape before it
 *	$W  the step			$O  the offset that each selector needs
 *	$P  that and one step more	$X  the middle of the step, in seconds since 1970
 *	$A  after an expression, makes it hold for all steps but the first
 */
#ifndef FLEET_PROMQL_H
#define FLEET_PROMQL_H

#include "base/stat_error.h"
#include "model/facts.h"
#include "output/out.h"

/* Prometheus takes a series that has had no sample for this long to have ended. */
#define SCRAPE_MAX_MS 300000

/* Each is a list of matchers that starts with a comma, or is empty. */
struct matchers {
	char *all, *of_host;
};

/* The series of one counter or one fact. */
struct metric {
	char selector[160]; /* up to the user's matchers */
	const char *name;   /* of a counter */
	enum fact_id fact;
	bool has_changed; /* on any link */
};

typedef VEC(struct metric) metric_list;

/* The steps end at `start_ms` + N * `step_ms`, for N from 0 to `steps`. */
struct promql {
	struct matchers matchers;
	int64_t start_ms, step_ms, steps;
	int64_t offset_ms; /* each query is for so much later, and looks back by as much */
};

/* 'a="b",c=~"d"'. Whatever the values hold, they stay values. `text` may be NULL. */
int matchers_parse(const char *text, struct matchers *matchers, struct stat_error *err);
void matchers_free(struct matchers *matchers);

/*
 * `metrics` may be NULL. Otherwise the pattern is repeated for those from `*next` on, as many as
 * fit, and their series have their number as the label "metric". The caller frees the query.
 */
char *promql_make(const struct promql *promql, const char *pattern, const metric_list *metrics,
		  size_t *next);

#endif
