// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/health.h"

#include "health/rules.h"

/* Scripts rely on the names. Among findings that are equally grave, the earlier row comes first. */
static const struct rule {
	const char *name;
	link_rule *of_link;
	host_rule *of_host;
} rules[] = {
	{ "no-such-device", .of_host = judge_missing_devices },
	{ "no-usable-link", .of_host = judge_usable_links },
	{ "device-removed", judge_removal },
	{ "missing-after-reboot", judge_absence },
	{ "link-down", judge_down },
	{ "no-subnet-manager", judge_subnet_manager },
	{ "link-flapping", judge_flapping },
	{ "link-flap", judge_flap },
	{ "expected-links", .of_host = judge_expected_links },
	{ "expected-speed", judge_expected_speed },
	{ "bond-member-lost", judge_bond },
	{ "link-slowed", judge_slowdown },
	{ "slower-than-siblings", judge_sibling_speed },
	{ "pcie-downgraded", judge_pcie },
	{ NULL, judge_growth }, /* counter_rule() names each of its findings */
	{ "counters-reset", judge_resets },
	{ "no-links", .of_host = judge_listing },
	{ "no-such-qp", .of_host = judge_selection },
	{ "not-counted", judge_own_coverage },
	{ "not-covered", .of_host = judge_range },
	{ "reboot", .of_host = judge_reboots },
	{ "unread", judge_reads },
	{ "growth-unknown", judge_values },
	{ "partly-seen", judge_presence },
	{ "nothing-to-judge", .of_host = judge_blind_host },
	{ "nothing-to-judge", judge_blind_link },
	{ "other-namespaces", .of_host = judge_namespaces },
	{ "unowned-growth", judge_unowned_growth },
	{ "pcie-stalled", judge_stalls },
	{ "slow-device", judge_silence },
	{ "saturated", judge_saturation },
	{ "possible-burst", judge_blurred_growth },
	{ "oversized-counter", judge_oversized },
	{ "quiet-rail", judge_traffic },
	{ "firmware-differs", judge_firmware },
};

bool health_accepts_thresholds(struct health_check *check)
{
	const size_t before = check->findings.count;

	check->rule = "usage";
	judge_threshold_names(check);
	return check->findings.count == before;
}

void health_judge(struct health_check *check, const struct sample *sample)
{
	const struct look *look = &check->look;

	check->sample = sample;
	look_end(&check->look);
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		/* A sample from before the range says nothing about it. */
		if (look->to_ns < check->from_ns && rule->of_host != judge_range)
			continue;
		check->rule = rule->name;
		if (rule->of_host)
			rule->of_host(check);
		else
			vec_for_each(link, &look->links)
				if (look_concerns(sample, *link))
					rule->of_link(check, *link);
	}
}

void health_add(struct health_check *check, const char *rule, enum health health,
		const struct stat_error *err)
{
	check->rule = rule;
	finding_add_error(check, NULL, health, err);
}

enum health health_verdict(struct health_check *check)
{
	static const enum health order[] = { HEALTH_CRITICAL, HEALTH_WARNING, HEALTH_UNKNOWN,
					     HEALTH_OK };
	__typeof__(check->findings) sorted = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		vec_for_each(finding, &check->findings)
			if (finding->health == order[i])
				vec_push(&sorted, *finding);
	vec_free(&check->findings);
	check->findings = sorted;
	return sorted.count ? sorted.at[0].health : HEALTH_OK;
}

void health_free(struct health_check *check)
{
	look_free(&check->look);
	vec_free(&check->findings);
}
