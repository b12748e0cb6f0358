// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on what the counters did. */
#include <inttypes.h>

#include "base/globs.h"
#include "health/rules.h"

static const enum part_id parts[] = { PART_DRIVER, PART_PORT, PART_NETDEV, PART_DEVICE, PART_PCIE };

typedef void growth_rule(struct health_check *check, const struct link_history *link,
			 const struct growth *growth, enum part_id id);

static void apply_to_counters(growth_rule *rule, struct health_check *check,
			      const struct link_history *link)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		vec_for_each(growth, &link->growth[parts[i]].counters)
			rule(check, link, growth, parts[i]);
}

static bool is_mostly_unowned(const struct surge *surge)
{
	uint64_t owned = 0;

	vec_for_each(share, &surge->shares)
		owned += share_is_of_group(share) ? 0 : share->delta;
	return !owned || owned < (surge->delta - surge->flushes) / 2;
}

static void add_surge(struct health_check *check, const struct link_history *link,
		      const struct growth *growth, enum part_id id)
{
	const struct counter_info *info = growth->info;
	const struct surge *worst = &growth->worst;
	struct finding *finding;

	if (!worst->health)
		return;
	finding = finding_add_error(check, link, worst->health, &(struct stat_error){ 0 });
	finding->rule = counter_rule(growth->name, info);
	finding->growth = growth;
	finding->meaning = info->meaning;
	if (!info->name && counter_is_judged(growth->name, info))
		finding->meaning = "This is a guess: the counter is unknown to this program, and "
				   "only its name suggests a fault.";
	finding->is_of_qps = id == PART_DRIVER && !(info->flags & COUNTER_PORT_ONLY);
	finding->could_be_attributed = finding->is_of_qps && is_mostly_unowned(worst);
	finding->cause = info->cause;
	finding->next = info->next;
	finding->suspect = info->suspect;
	finding->from_ns = worst->from_ns;
	finding->to_ns = worst->to_ns;
}

void judge_growth(struct health_check *check, const struct link_history *link)
{
	apply_to_counters(add_surge, check, link);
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
		finding->cause =
			"The firmware was reset, or a tool such as perfquery -R cleared them.";
		finding->next = "Read the kernel log.";
		finding_date(finding, resets);
		return;
	}
}

static void add_saturated(struct health_check *check, const struct link_history *link,
			  const struct growth *growth, enum part_id id)
{
	(void)id;
	if (growth->saturated && !growth->worst.health)
		finding_add(check, link, HEALTH_OK, "%s is saturated, so its growth cannot be seen",
			    growth->name)
			->next = "Clear the port's counters, as with perfquery -R.";
}

void judge_saturation(struct health_check *check, const struct link_history *link)
{
	apply_to_counters(add_saturated, check, link);
}

/* They count seconds, so no limit on a rate suits them, and a healthy busy host can have some. */
void judge_stalls(struct health_check *check, const struct link_history *link)
{
	vec_for_each(growth, &link->growth[PART_NETDEV].counters) {
		const struct counter_info *info = growth->info;
		struct finding *finding;

		if (!(info->flags & COUNTER_OF_ADAPTER) || info->class != CLASS_CONGESTION ||
		    !growth->total || growth->worst.health)
			continue;
		finding = finding_add(check, link, HEALTH_OK,
				      "PCIe held the adapter up in %" PRIu64 " second%s (%s)",
				      growth->total, plural(growth->total), growth->name);
		finding->cause = info->cause;
		finding->next = info->next;
		finding->suspect = info->suspect;
		finding_date(finding, &growth->moves);
	}
}

static void add_blurred(struct health_check *check, const struct link_history *link,
			const struct growth *growth, enum part_id id)
{
	const struct surge *blurred = &growth->blurred;

	(void)id;
	if (blurred->delta && !growth->worst.health)
		finding_date(finding_add(check, link, HEALTH_OK,
					 "%s +%" PRIu64 " is within its limit on average, but the "
					 "readings are too far apart to rule out a burst",
					 growth->name, blurred->delta),
			     &(struct occurrence){ 1, blurred->from_ns, blurred->to_ns });
}

void judge_blurred_growth(struct health_check *check, const struct link_history *link)
{
	apply_to_counters(add_blurred, check, link);
}

/* A fleet shares one command line, so a name that only another vendor has is no mistake. */
static bool is_known_name(const struct look *look, const char *glob)
{
	struct counter_info borrowed;

	for (size_t i = 0; i < catalogue_size; i++)
		if (glob_match(glob, catalogue[i].name))
			return true;
	vec_for_each(link, &look->links)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			vec_for_each(growth, &(*link)->growth[id].counters)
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
				->next =
				"the groups are error, retry, congestion, pause, pause-time "
				"and pause-storm";
}
