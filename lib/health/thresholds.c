// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/thresholds.h"

#include <math.h>

#include "base/globs.h"
#include "base/numbers.h"

enum {
	GROUP_ERROR,
	GROUP_RETRY,
	GROUP_CONGESTION,
	GROUP_PAUSE,
	GROUP_PAUSE_TIME,
	GROUP_PAUSE_STORM,
};

static const struct group {
	const char *name;
	double warning, critical;
} groups[] = {
	[GROUP_ERROR] = { "error", 0, 100 },
	[GROUP_RETRY] = { "retry", 1, 1000 },
	[GROUP_CONGESTION] = { "congestion", 10000, INFINITY },
	[GROUP_PAUSE] = { "pause", 1000, 100000 },
	[GROUP_PAUSE_TIME] = { "pause-time", 5, 50 },
	[GROUP_PAUSE_STORM] = { "pause-storm", 0, INFINITY },
};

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
	globs_free(&parts);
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
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (strcmp(threshold->what, groups[i].name) == 0)
			return true;
	return false;
}

static bool is_guess(const char *name, const struct counter_info *info)
{
	return !info->name && counter_is_named_like_error(name);
}

/* NULL for a counter whose growth means nothing by itself. */
static const struct group *group_of(const char *name, const struct counter_info *info)
{
	if (info->kind == KIND_GAUGE)
		return NULL;
	if (info->flags & COUNTER_PAUSE_TIME)
		return &groups[GROUP_PAUSE_TIME];
	if (info->flags & COUNTER_PAUSE_FRAMES)
		return &groups[GROUP_PAUSE];
	if (info->class == CLASS_CONGESTION)
		return &groups[info->flags & COUNTER_PAUSE_STORM ? GROUP_PAUSE_STORM
								 : GROUP_CONGESTION];
	if (info->flags & COUNTER_ROUTINE)
		return NULL;
	if (info->class == CLASS_RETRY)
		return &groups[GROUP_RETRY];
	return info->class == CLASS_ERROR || is_guess(name, info) ? &groups[GROUP_ERROR] : NULL;
}

bool counter_is_judged(const char *name, const struct counter_info *info)
{
	return group_of(name, info) != NULL;
}

const char *counter_rule(const char *name, const struct counter_info *info)
{
	const struct group *group = group_of(name, info);

	if (counts_link_downs(info))
		return "link-downed";
	if (info->family == FAMILY_PCIE)
		return "pcie-error";
	if (info->flags & COUNTER_PAUSE_STORM)
		return groups[GROUP_PAUSE_STORM].name;
	if (is_guess(name, info))
		return "guessed-error";
	return group ? group->name : "threshold";
}

static double limit_of(const threshold_list *thresholds, enum health level, const char *name,
		       const struct counter_info *info, const struct group *group)
{
	double limit = INFINITY;

	/* A guess is never critical, unless the user names the counter. */
	if (level == HEALTH_CRITICAL && !info->name)
		group = NULL;
	/* A tick's length depends on the hardware, so no default suits it. */
	if (group && info->unit != UNIT_TICKS)
		limit = level == HEALTH_WARNING ? group->warning : group->critical;
	vec_for_each(threshold, thresholds)
		if (threshold->level == level && group && strcmp(threshold->what, group->name) == 0)
			limit = threshold->rate;
	if (info->flags & COUNTER_CRITICAL)
		limit = 0;
	vec_for_each(threshold, thresholds)
		if (threshold->level == level && !threshold_is_group(threshold) &&
		    glob_match(threshold->what, name))
			limit = threshold->rate;
	return limit;
}

enum health thresholds_judge(const threshold_list *thresholds, const char *name,
			     const struct counter_info *info, double rate)
{
	const struct group *group = group_of(name, info);

	if (group == &groups[GROUP_PAUSE_TIME])
		rate = pause_percent(rate);
	if (rate > limit_of(thresholds, HEALTH_CRITICAL, name, info, group))
		return HEALTH_CRITICAL;
	return rate > limit_of(thresholds, HEALTH_WARNING, name, info, group) ? HEALTH_WARNING
									      : HEALTH_OK;
}

const char *health_name(enum health health)
{
	static const char *const names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

	return names[health];
}
