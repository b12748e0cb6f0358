/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How fast a counter may grow: the rules' default limits, and the user's own. */
#ifndef THRESHOLDS_H
#define THRESHOLDS_H

#include "base/stat_error.h"
#include "health/rule.h"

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

/* What the default limits depend on. All zeros is a link of which nothing is known. */
struct link_load {
	uint64_t speed; /* bits a second */
	double packet_rate;
	bool has_pause_time; /* a counter says for how long it is paused */
};

/* In the counter's own unit, a second. Growth above one gets that level. */
struct limits {
	double warning, critical;
	uint64_t slack; /* so many events beyond the warning limit are chance */
};

/* A name's threshold beats its group's, and that the rule's default. `thresholds` may be NULL. */
struct limits limits_of(const threshold_list *thresholds, const struct rule *rule, const char *name,
			const struct counter_info *info, const struct link_load *load);
/* Judges a counter that grows steadily at `rate` a second, on a link of which nothing is known. */
enum health thresholds_judge(const threshold_list *thresholds, const char *name,
			     const struct counter_info *info, double rate);

/* `info` may be NULL. */
static inline bool counts_pause_time(const struct counter_info *info)
{
	return info && (info->signal == MEANS_PAUSE_SENT || info->signal == MEANS_PAUSE_RECEIVED);
}

/* The share of the time paused, from the rate of a counter of pause time. */
static inline double pause_percent(double microseconds_a_second)
{
	return microseconds_a_second < 1e6 ? microseconds_a_second / 1e4 : 100;
}

#endif
