// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/health.h"

#include "base/globs.h"

static bool is_active(const struct sampled_link *link)
{
	return link->has_state && link->state.state == PORT_STATE_ACTIVE;
}

static bool meter_has_name(const struct meter *meter, const char *glob)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		if (glob_match(glob, meter->schema->name[i].text))
			return true;
	return false;
}

/* A fleet shares one command line, so a name that only another vendor has is no mistake. */
static bool is_known_name(const struct sample *sample, const char *glob)
{
	for (size_t i = 0; i < catalogue_size; i++)
		if (glob_match(glob, catalogue[i].name))
			return true;
	vec_for_each(link, &sample->links)
		if (meter_has_name(&(*link)->driver, glob) ||
		    meter_has_name(&(*link)->port, glob) || meter_has_name(&(*link)->netdev, glob))
			return true;
	return catalogue_find(FAMILY_NETDEV, glob);
}

void health_add_unknown(struct health_check *check, const struct stat_error *err)
{
	vec_push(&check->findings, (struct finding){ .health = HEALTH_UNKNOWN, .problem = *err });
}

void health_begin(struct health_check *check, const struct sample *sample)
{
	struct stat_error err;

	vec_for_each(link, &sample->links)
		if (is_active(*link))
			vec_push(&check->were_active, (*link)->link);
	vec_for_each(threshold, check->thresholds) {
		if (threshold_is_group(threshold) || is_known_name(sample, threshold->what))
			continue;
		error_set(&err, EINVAL, "the threshold \"%.80s\" names no group and no counter",
			  threshold->what);
		error_hint(&err, "the groups are error, retry, congestion, pause and pause-time");
		health_add_unknown(check, &err);
	}
}

static void judge_state(struct health_check *check, const struct sampled_link *link)
{
	const bool was_active = vec_find(&check->were_active, &link->link, link_compare);
	struct finding finding = { .health = check->links_named ? HEALTH_CRITICAL : HEALTH_WARNING,
				   .link = link };

	if (link->presence == LINK_REMOVED) {
		error_set(&finding.problem, ENODEV, "the device was removed");
		finding.cause = "Its driver was unloaded, or the device was reset or has failed.";
		finding.next = "Read the kernel log.";
	} else if (link->has_state && !is_active(link)) {
		check->links_down++;
		/* Uncabled ports are common. */
		if (!check->links_named && !was_active)
			return;
		error_set(&finding.problem, ENETDOWN,
			  "the link %s down (state %s, physical state %s)",
			  was_active ? "went" : "is", port_state_name(link->state.state),
			  port_physical_state_name(link->state.physical_state));
		finding.cause = "The cable is out or faulty, or the port is shut at one end; in "
				"state INIT, no subnet manager has set it up.";
		finding.next = "Check the cable, the switch port, and that the netdev is up.";
	} else {
		return;
	}
	vec_push(&check->findings, finding);
}

static void judge_meter(struct health_check *check, const struct sampled_link *link,
			const struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++) {
		const struct counter_info *info = meter->info[i];
		const struct tally *tally = &meter->at[i];
		const char *name = meter->schema->name[i].text;
		struct finding finding = { .link = link,
					   .counter = name,
					   .tally = tally,
					   .meaning = info->meaning,
					   .cause = info->cause,
					   .next = info->next };

		if (tally->delta)
			finding.health =
				thresholds_judge(check->thresholds, name, info, tally->rate);
		if (finding.health) {
			vec_push(&check->findings, finding);
		} else if (tally->saturated) {
			finding = (struct finding){
				.link = link,
				.next = "Clear the port's counters, as with perfquery -R."
			};
			error_set(&finding.problem, ERANGE,
				  "%s is saturated, so its growth cannot be seen", name);
			vec_push(&check->findings, finding);
		}
	}
}

static void judge_parts(struct health_check *check, const struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct stat_error *err = link->status[id].error;

		/* An oversized counter hides a process, but the port's totals still include it. */
		if (err)
			vec_push(&check->findings,
				 (struct finding){ .health = err->cause == EMSGSIZE
								     ? HEALTH_OK
								     : HEALTH_UNKNOWN,
						   .link = link,
						   .problem = *err });
		if (link->status[id].state == PART_LATE)
			break;
	}
}

static void judge_counters(struct health_check *check, const struct sampled_link *link)
{
	judge_meter(check, link, &link->driver);
	judge_meter(check, link, &link->port);
	judge_meter(check, link, &link->netdev);
}

static void (*const rules[])(struct health_check *check, const struct sampled_link *link) = {
	judge_state,
	judge_counters,
	judge_parts,
};

void health_judge(struct health_check *check, const struct sample *sample)
{
	vec_for_each(link, &sample->links)
		for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
			rules[i](check, *link);
}

enum health health_verdict(struct health_check *check)
{
	static const enum health order[] = { HEALTH_CRITICAL, HEALTH_WARNING, HEALTH_UNKNOWN,
					     HEALTH_OK };
	finding_list sorted = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		vec_for_each(finding, &check->findings)
			if (finding->health == order[i])
				vec_push(&sorted, *finding);
	vec_free(&check->findings);
	check->findings = sorted;
	return sorted.count ? sorted.at[0].health : HEALTH_OK;
}

const struct tally *finding_share(const struct finding *finding, const struct row *process)
{
	const struct tally *share =
		process->link == finding->link && process->meter_count && finding->counter
			? meter_find(process->meters[0], finding->counter)
			: NULL;

	return share && share->delta ? share : NULL;
}

void health_free(struct health_check *check)
{
	vec_free(&check->were_active);
	vec_free(&check->findings);
}
