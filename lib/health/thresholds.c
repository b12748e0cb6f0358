// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/thresholds.h"

#include <math.h>
#include <sys/param.h>

#include "base/globs.h"
#include "base/numbers.h"

/* A pause frame asks for at most 65,535 quanta of 512 bit times. */
#define LONGEST_PAUSE_BITS (65535.0 * 512)
/* For a link that does not tell its own. */
#define USUAL_SPEED 100e9
#define MICROSECONDS_A_PERCENT 1e4

int thresholds_parse(const char *text, enum health level, threshold_list *thresholds,
		     struct stat_error *err)
{
	glob_list parts = { 0 };
	int ret = globs_parse(text, &parts, err);

	for (size_t i = 0; !ret && i < parts.count; i++) {
		const char *part = parts.at[i], *equals = strrchr(part, '=');
		double rate = INFINITY;

		if (!equals || equals == part)
			ret = error_set(err, EINVAL, "\"%.80s\" is not WHAT=RATE, as in retry=50",
					part);
		else if (strcmp(equals + 1, "off") != 0)
			ret = decimal_parse(equals + 1, strlen(equals + 1), &rate, err);
		if (!ret)
			vec_push(thresholds,
				 (struct threshold){ xstrndup(part, (size_t)(equals - part)), level,
						     rate });
	}
	words_free(&parts);
	return ret;
}

void thresholds_free(threshold_list *thresholds)
{
	vec_for_each(threshold, thresholds)
		free(threshold->what);
	vec_free(thresholds);
}

bool threshold_is_group(const struct threshold *threshold)
{
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++)
		if (rule->limit.group && strcmp(threshold->what, rule->limit.group) == 0)
			return true;
	return false;
}

static double default_warning(const struct limit *limit, const struct link_load *load)
{
	const double speed = load->speed ? (double)load->speed : USUAL_SPEED;

	switch (limit->unit) {
	case PERCENT_OF_PACKETS:
		return MAX(limit->least, limit->warning / 100 * load->packet_rate);
	case PERCENT_IF_LONGEST:
		return load->has_pause_time ? INFINITY
					    : limit->warning / 100 * speed / LONGEST_PAUSE_BITS;
	case PER_BIT:
		return limit->warning * speed;
	default:
		return limit->warning;
	}
}

/* NULL if the user gave none. */
static const struct threshold *find_threshold(const threshold_list *thresholds, enum health level,
					      const char *group, const char *name)
{
	const struct threshold *of_group = NULL, *of_name = NULL;

	for (size_t i = 0; thresholds && i < thresholds->count; i++) {
		const struct threshold *threshold = &thresholds->at[i];

		if (threshold->level != level)
			continue;
		if (group && strcmp(threshold->what, group) == 0)
			of_group = threshold;
		else if (glob_match(threshold->what, name) && !threshold_is_group(threshold))
			of_name = threshold;
	}
	return of_name ? of_name : of_group;
}

struct limits limits_of(const threshold_list *thresholds, const struct rule *rule, const char *name,
			const struct counter_info *info, const struct link_load *load)
{
	const struct limit *limit = &rule->limit;
	const struct threshold *warning =
		find_threshold(thresholds, HEALTH_WARNING, limit->group, name);
	/* A guess is never critical, unless the user names the counter. */
	const struct threshold *critical =
		find_threshold(thresholds, HEALTH_CRITICAL,
			       rule->id == RULE_GUESSED_ERROR ? NULL : limit->group, name);
	struct limits limits = { default_warning(limit, load), limit->critical, limit->slack };

	/* A tick's length depends on the hardware, so no default suits it. */
	if (info->unit == UNIT_TICKS)
		limits.warning = limits.critical = INFINITY;
	if (warning) {
		limits.warning = warning->rate;
		limits.slack = 0;
	}
	if (critical)
		limits.critical = critical->rate;
	if (limit->unit == PERCENT_OF_TIME) {
		limits.warning =
			limits.warning < 100 ? limits.warning * MICROSECONDS_A_PERCENT : INFINITY;
		limits.critical =
			limits.critical < 100 ? limits.critical * MICROSECONDS_A_PERCENT : INFINITY;
	}
	return limits;
}

enum health thresholds_judge(const threshold_list *thresholds, const char *name,
			     const struct counter_info *info, double rate)
{
	const struct limits limits = limits_of(thresholds, rule_of_counter(name, info), name, info,
					       &(struct link_load){ 0 });

	if (rate > limits.critical)
		return HEALTH_CRITICAL;
	return rate > limits.warning ? HEALTH_WARNING : HEALTH_OK;
}
