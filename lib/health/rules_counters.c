// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on what the counters did. */
#include <inttypes.h>

#include "base/globs.h"
#include "health/rules.h"

static const enum part_id parts[] = { PART_DRIVER, PART_PORT, PART_NETDEV, PART_DEVICE, PART_PCIE };

#define for_each_growth(growth, link)                      \
	for (size_t each = 0; each < ARRAY_SIZE(parts); each++) \
		vec_for_each(growth, &(link)->growth[parts[each]].counters)

void judge_growth(struct health_check *check, const struct link_history *link)
{
	static const char guess[] = "This is a guess: the counter is unknown to this program, and "
				    "only its name suggests a fault.";

	for_each_growth(growth, link) {
		const struct counter_info *info = growth->info;
		const struct surge *worst = &growth->worst;

		if (!worst->health)
			continue;
		vec_push(&check->findings,
			 (struct finding){
				 .health = worst->health,
				 .rule = counter_rule(growth->name, info),
				 .link = link,
				 .growth = growth,
				 .meaning = !info->name && counter_is_judged(growth->name, info)
						    ? guess
						    : info->meaning,
				 .could_be_attributed = parts[each] == PART_DRIVER &&
							!(info->flags & COUNTER_PORT_ONLY) &&
							!worst->shares.count,
				 .cause = info->cause,
				 .next = info->next,
				 .suspect = info->suspect,
				 .from_ns = worst->from_ns,
				 .to_ns = worst->to_ns,
			 });
	}
}

void judge_resets(struct health_check *check, const struct link_history *link)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		const struct occurrence *resets = &link->growth[parts[i]].resets;
		struct finding *finding;

		if (!resets->count)
			continue;
		finding = finding_add(check, link, HEALTH_WARNING,
				      "counters were reset, so some of their growth is unseen");
		finding->cause = "The firmware was reset, or a tool such as perfquery -R cleared them.";
		finding->next = "Read the kernel log.";
		finding_date(finding, resets);
		return;
	}
}

void judge_saturation(struct health_check *check, const struct link_history *link)
{
	for_each_growth(growth, link)
		if (growth->saturated && !growth->worst.health)
			finding_add(check, link, HEALTH_OK,
				    "%s is saturated, so its growth cannot be seen", growth->name)
				->next = "Clear the port's counters, as with perfquery -R.";
}

void judge_blurred_growth(struct health_check *check, const struct link_history *link)
{
	for_each_growth(growth, link) {
		struct finding *finding;

		if (!growth->blurred.delta || growth->worst.health)
			continue;
		finding = finding_add(check, link, HEALTH_OK,
				      "%s +%" PRIu64 " is within its limit on average, but the "
				      "readings are too far apart to rule out a burst",
				      growth->name, growth->blurred.delta);
		finding->from_ns = growth->blurred.from_ns;
		finding->to_ns = growth->blurred.to_ns;
	}
}

/* A fleet shares one command line, so a name that only another vendor has is no mistake. */
static bool is_known_name(const struct look *look, const char *glob)
{
	struct counter_info borrowed;

	for (size_t i = 0; i < catalogue_size; i++)
		if (glob_match(glob, catalogue[i].name))
			return true;
	vec_for_each(link, &look->links)
		for_each_growth(growth, *link)
			if (glob_match(glob, growth->name))
				return true;
	return catalogue_borrow(glob, &borrowed);
}

void judge_threshold_names(struct health_check *check)
{
	vec_for_each(threshold, check->look.thresholds)
		if (!threshold_is_group(threshold) && !is_known_name(&check->look, threshold->what))
			finding_add(check, NULL, HEALTH_UNKNOWN,
				    "the threshold \"%.80s\" names no group and no counter",
				    threshold->what)
				->next = "the groups are error, retry, congestion, pause, pause-time "
					 "and pause-storm";
}
