/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules. The tables in lib/health/health.c give them their names and their order. */
#ifndef RULES_H
#define RULES_H

#include "health/finding.h"
#include "health/siblings.h"

typedef void link_rule(struct health_check *check, const struct link_history *link);
typedef void host_rule(struct health_check *check);

/* rules_state.c: whether links are there and up */
link_rule judge_removal, judge_absence, judge_down, judge_subnet_manager;
link_rule judge_flap, judge_flapping, judge_bond;
host_rule judge_missing_devices, judge_usable_links;

/* rules_rails.c: whether they are as good as they should be */
link_rule judge_slowdown, judge_sibling_speed, judge_pcie, judge_traffic, judge_firmware;
link_rule judge_expected_speed;
host_rule judge_expected_links;

/* rules_counters.c */
link_rule judge_growth, judge_resets, judge_saturation, judge_stalls, judge_blurred_growth;
host_rule judge_threshold_names;

/* rules_coverage.c: whether everything was seen, the whole time */
link_rule judge_reads, judge_silence, judge_values, judge_oversized, judge_presence,
	judge_blind_link;
host_rule judge_listing, judge_blind_host, judge_range, judge_reboots, judge_namespaces;

/* rules_own.c: whether the QPs that a filter selects were counted */
link_rule judge_own_coverage;
link_rule judge_unowned_growth;
host_rule judge_selection;

/* Whether a job could use the link, if it were up. Naming a switchdev device means its uplink. */
static inline bool is_for_jobs(const struct link_history *link)
{
	if (link->identity.is_representor)
		return link->port_is_named;
	return link->link.named || !link->identity.is_management;
}

static inline bool is_usable(const struct link_history *link)
{
	return link->now && link_is_active(link->now) && is_for_jobs(link);
}

/* Bytes a second in one direction, over the link's time in the look; negative if unknown. */
double link_byte_rate(const struct sampled_link *link, enum counter_role role);

#endif
