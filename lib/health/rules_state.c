// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on whether links are there and up. */
#include <inttypes.h>

#include "health/rules.h"

#define BOOTING_NS (120 * NS_PER_S)

enum {
	STATE_INIT = 2,
	STATE_ARMED = 3
};

static enum health gravity_of_loss(const struct health_check *check)
{
	return check->links_named ? HEALTH_CRITICAL : HEALTH_WARNING;
}

/* Whether the range ends so soon after a reboot that devices and links may still be coming up. */
static bool is_booting(const struct look *look)
{
	return look->reboots.count && !look->resumes &&
	       look->to_ns - look->reboots.to_ns < BOOTING_NS;
}

void judge_absence(struct health_check *check, const struct link_history *link)
{
	struct finding *finding;

	if (link->now || link->has_successor || link->removals.count || link->renames.count ||
	    link->moves.count || !link->was_active || !is_for_jobs(link) || link->identity.is_vf ||
	    is_booting(&check->look))
		return;
	finding = finding_add(check, link, gravity_of_loss(check),
			      "the link was active before the reboot, and has not come back");
	finding->next = "Look for the device with lspci, and read the kernel log.";
	finding->suspect = SUSPECT_HOST;
	finding_date(finding, &check->look.reboots);
}

void judge_removal(struct health_check *check, const struct link_history *link)
{
	/* Over hours, VFs come and go with the containers and virtual machines that get them. */
	const bool is_routine = check->look.has_past && link->identity.is_vf && !check->links_named;
	struct finding *finding;

	if (!link->removals.count)
		return;
	finding = finding_add(check, link, is_routine ? HEALTH_OK : gravity_of_loss(check),
			      "the device was removed%s",
			      link->now || link->has_successor ? ", and came back" : "");
	finding->cause = "Its driver was unloaded, or the device was reset or has failed.";
	finding->next = "Read the kernel log.";
	finding->suspect = SUSPECT_HOST;
	finding_date(finding, &link->removals);
}

void judge_down(struct health_check *check, const struct link_history *link)
{
	const struct sampled_link *now = link->now;
	struct finding *finding;

	/* Uncabled ports are common. */
	if (!is_for_jobs(link) || !(check->links_named || link->was_active))
		return;
	if (now && now->has_state && link->changes.is_moving && !check->links_named &&
	    !link->outages.count) {
		finding_add(
			check, link, HEALTH_OK,
			"the link has been down since it or its netdev changed network namespace")
			->next = "A move takes the netdev down; set it up if the link is needed.";
		return;
	}
	if (now && now->has_state && !link_is_active(now) && !is_booting(&check->look)) {
		finding = finding_add(check, link, gravity_of_loss(check),
				      "the link %s down (state %s, physical state %s)",
				      link->was_active ? "went" : "is",
				      port_state_name(now->state.state),
				      port_physical_state_name(now->state.physical_state));
		finding->from_ns = link->changes.state_ns;
		if (link->changes.down_ns)
			finding->from_ns = link->changes.down_ns;
		finding->to_ns = check->look.to_ns;
	} else if (link->outages.count) {
		finding = finding_add(check, link, gravity_of_loss(check),
				      "the link went down, and stayed so until the host rebooted");
		finding_date(finding, &link->outages);
	} else if (link->came_up_ns) {
		finding = finding_add(check, link, check->links_named ? HEALTH_CRITICAL : HEALTH_OK,
				      "the link was down at first, and then came up");
		finding->from_ns = check->look.from_ns;
		finding->to_ns = link->came_up_ns;
	} else {
		return;
	}
	finding->cause = "The cable is out or faulty, or the port is shut at one end; in state "
			 "INIT, no subnet manager has set it up.";
	finding->next = "Check the cable, the switch port, and that the netdev is up.";
	finding->suspect = SUSPECT_LINK;
}

void judge_subnet_manager(struct health_check *check, const struct link_history *link)
{
	const struct link_changes *changes = &link->changes;
	const bool stays =
		!changes->state_changes || check->look.to_ns - changes->state_ns >= STRETCH_NS;
	struct finding *finding;

	/* judge_down() has the links that were named or active. */
	if (!link->now || !is_for_jobs(link) || check->links_named || link->was_active || !stays ||
	    (changes->state != STATE_INIT && changes->state != STATE_ARMED))
		return;
	finding = finding_add(check, link, HEALTH_WARNING,
			      "the port is cabled but stays in %s: no subnet manager has set it up",
			      port_state_name(changes->state));
	finding->next = "Check that a subnet manager runs on this fabric, as with sminfo.";
	finding->suspect = SUSPECT_PEER;
}

static void explain_flaps(struct finding *finding, const struct occurrence *when)
{
	finding->cause = "A cable or transceiver is loose, dirty or failing, or the port was reset "
			 "at one end.";
	finding->next = "Reseat or replace the cable, and read the switch's log.";
	finding->suspect = SUSPECT_LINK;
	finding_date(finding, when);
}

void judge_flap(struct health_check *check, const struct link_history *link)
{
	if (link->changes.flaps.count && is_for_jobs(link))
		explain_flaps(finding_add(check, link, HEALTH_CRITICAL,
					  "the link went down and came back"),
			      &link->changes.flaps);
}

/* The state shows the long flaps, and a counter also those that fit between two ticks. */
void judge_flapping(struct health_check *check, const struct link_history *link)
{
	struct occurrence flaps = link->changes.flaps;

	for (enum part_id id = 0; id < PART_COUNT; id++)
		vec_for_each(growth, &link->growth[id].counters)
			if (counts_link_downs(growth->info) && growth->worst.health &&
			    growth->total > flaps.count)
				flaps = (struct occurrence){ growth->total, growth->moves.from_ns,
							     growth->moves.to_ns };
	if (flaps.count > 1 && is_for_jobs(link))
		explain_flaps(finding_add(check, link, HEALTH_CRITICAL,
					  "the link is flapping: it went down %" PRIu64 " times",
					  flaps.count),
			      &flaps);
}

void judge_bond(struct health_check *check, const struct link_history *link)
{
	const struct bond_member *member = bond_member_named(&link->rate, link->lost_member.name);
	struct finding *finding;

	if (!link->member_losses.count)
		return;
	finding = finding_add(check, link, HEALTH_WARNING, "the bond lost its member %s%s",
			      link->lost_member.name,
			      member && member->is_up ? ", and got it back" : "");
	finding->next = "Check that member's cable and switch port.";
	finding->suspect = SUSPECT_LINK;
	finding_date(finding, &link->member_losses);
}

void judge_missing_devices(struct health_check *check)
{
	/* Where other network namespaces go unread, a pod may have the device. */
	const enum health if_absent = check->look.is_partial ? HEALTH_UNKNOWN : HEALTH_CRITICAL;

	vec_for_each(err, &check->look.unmatched)
		finding_add_error(check, NULL, err->cause == ENODEV ? if_absent : HEALTH_UNKNOWN,
				  err);
}

void judge_usable_links(struct health_check *check)
{
	/* Each named link that is down is critical by itself. */
	if (check->links_named || !check->look.links.count || is_booting(&check->look))
		return;
	vec_for_each(link, &check->look.links)
		if (is_usable(*link) ||
		    ((*link)->now ? !(*link)->now->has_state : (*link)->moves.count > 0))
			return;
	if (check->look.is_partial) {
		finding_add(check, NULL, HEALTH_UNKNOWN,
			    "no link is active in this network namespace");
		return;
	}
	finding_add(check, NULL, HEALTH_CRITICAL, "no link is active, so no RDMA traffic can flow")
		->next = "Check the cables, the switch, and on InfiniBand the subnet manager.";
}
