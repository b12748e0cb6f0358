/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How fast a counter may grow before a health check objects. */
#ifndef THRESHOLDS_H
#define THRESHOLDS_H

#include "base/stat_error.h"
#include "model/catalogue.h"

/* The exit statuses of a monitoring plugin. */
enum health {
	HEALTH_OK,
	HEALTH_WARNING,
	HEALTH_CRITICAL,
	HEALTH_UNKNOWN,
};

struct threshold {
	char *what; /* a group's name, or a glob of counter names */
	enum health level;
	double rate; /* a second; for pause-time, a percentage; infinite for "off" */
};

typedef VEC(struct threshold) threshold_list;

/* Appends "WHAT=RATE,...". */
int thresholds_parse(const char *text, enum health level, threshold_list *thresholds,
		     struct stat_error *err);
void thresholds_free(threshold_list *thresholds);
bool threshold_is_group(const struct threshold *threshold);

/* Judges a counter that grew at `rate` a second. A name's threshold beats its group's. */
enum health thresholds_judge(const threshold_list *thresholds, const char *name,
			     const struct counter_info *info, double rate);

/* Whether the counter is in one of the groups. */
bool counter_is_judged(const char *name, const struct counter_info *info);
/* The stable name of the rule that objects to its growth, such as "retry" or "pause-time". */
const char *counter_rule(const char *name, const struct counter_info *info);

static inline bool counts_link_downs(const struct counter_info *info)
{
	return (info->flags & COUNTER_CRITICAL) && info->suspect == SUSPECT_LINK;
}

/* The share of the time paused, from the rate of a COUNTER_PAUSE_TIME counter. */
static inline double pause_percent(double microseconds_a_second)
{
	return microseconds_a_second < 1e6 ? microseconds_a_second / 1e4 : 100;
}

const char *health_name(enum health health);

#endif
