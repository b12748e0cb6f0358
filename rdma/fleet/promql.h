/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes queries from patterns, in which these stand for more:
 *
 *	$M  the user's matchers		$H  those of them that a host's own series can have
 *	$L  the labels that name a link	$R  the range
 *	$W  the window			$O  the offset that each selector in a subquery needs
 *	$P  that and one step more	$S  the subquery's range and step
 *	$I  the instance, as a string	$Q  the range and the scrape before it
 *	$(...)  that pattern for each of the metrics, joined by "or". In it, $C is the metric's
 *	    selector, and $N what label_replace() needs to add its number as the label "metric".
 */
#ifndef FLEET_PROMQL_H
#define FLEET_PROMQL_H

#include "base/stat_error.h"
#include "model/facts.h"
#include "model/schema.h"
#include "output/out.h"

/* Each is a list of matchers that starts with a comma, or is empty. */
struct matchers {
	char *all, *of_host;
};

/*
 * Windows that cover a range exactly. The server puts a subquery's steps at multiples of their
 * length, so the query is for the next such time after the range, and looks back by an offset.
 */
struct grid {
	int64_t window_ms, step_ms, offset_ms;
};

/* The series of one counter or one fact. */
struct metric {
	char selector[160]; /* up to the user's matchers */
	const char *name;   /* of a counter */
	const struct counter_info *info;
	enum fact_id fact;
	bool has_grown; /* on any link */
};

typedef VEC(struct metric) metric_list;

struct promql {
	struct matchers matchers;
	int64_t range_ms, scrape_ms;
	struct grid grid;
	const metric_list *metrics;
	size_t next_metric; /* a query takes as many as fit, from this one on */
	const char *instance;
};

/* 'a="b",c=~"d"'. Whatever the values hold, they stay values. `text` may be NULL. */
int matchers_parse(const char *text, struct matchers *matchers, struct stat_error *err);
void matchers_free(struct matchers *matchers);

/* With steps of at least `least_ms`, and windows of so many steps. */
struct grid grid_make(int64_t range_ms, int64_t to_ms, int64_t least_ms, int64_t steps);

/* The caller frees the query. */
char *promql_make(struct promql *promql, const char *pattern);

#endif
