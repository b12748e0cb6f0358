// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on whether everything was seen, the whole time. Without that, there is no OK. */
#include <inttypes.h>

#include "health/rules.h"

/* The parts that the verdict rests on. */
static const struct {
	const char *name;
	bool throughout; /* else one reading is enough */
} parts[PART_COUNT] = {
	[PART_STATE] = { "the state", true },
	[PART_SPEED] = { "the speed" },
	[PART_IDENTITY] = { "the device's description" },
	[PART_PORT] = { "the standard counters", true },
	[PART_COUNTERS] = { "the QP counters" },
	[PART_DRIVER] = { "the driver's counters", true },
	[PART_NETDEV] = { "the netdev's counters", true },
	[PART_DEVICE] = { "the device's counters", true },
	[PART_PCIE] = { "the PCIe status" },
};

/* Whether a part that never failed was still not read at one end of the look. */
static bool has_open_end(const struct look *look, const struct link_history *link, enum part_id id)
{
	const struct coverage *coverage = &link->coverage[id];

	if (!link->now || !parts[id].name)
		return false;
	if (!parts[id].throughout)
		return !look->leeway_ns && link->now->status[id].state == PART_LATE;
	return coverage->starts_late ||
	       (coverage->unread_ns &&
		(coverage->readings < 2 || look->to_ns - coverage->unread_ns >= look->leeway_ns));
}

static const struct stat_error *error_of(const struct look *look, const struct link_history *link,
					 enum part_id id)
{
	if (parts[id].name && link->coverage[id].error)
		return link->coverage[id].error;
	return has_open_end(look, link, id) ? link->now->status[id].error : NULL;
}

/* Parts that failed for the same reason, as when a device does not answer, share a finding. */
void judge_reads(struct health_check *check, const struct link_history *link)
{
	struct phrase put_off = { "" };
	unsigned int told = 0;

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct stat_error *err = error_of(&check->look, link, id);
		struct phrase names = { "" };
		struct finding *finding;

		if (!err && has_open_end(&check->look, link, id))
			phrase_add(&put_off, "%s", parts[id].name);
		if (!err || (told & PART_BIT(id)))
			continue;
		for (enum part_id other = id; other < PART_COUNT; other++) {
			const struct stat_error *same = error_of(&check->look, link, other);

			if (same && strcmp(same->what, err->what) == 0) {
				phrase_add(&names, "%s", parts[other].name);
				told |= PART_BIT(other);
			}
		}
		finding = finding_add_error(check, link, HEALTH_UNKNOWN, err);
		error_prefix(&finding->problem, "%s went unread%s", names.text,
			     link->coverage[id].readings ? " for a time" : "");
		finding_date(finding, &link->coverage[id].errors);
	}
	if (put_off.text[0])
		finding_add(check, link, HEALTH_UNKNOWN, "%s went unread at the start or the end",
			    put_off.text)
			->cause =
			"The device was slow, the budget was used up, or QP counters kept "
			"ending.";
}

/* A silence that hid anything is a finding of judge_reads(). */
void judge_silence(struct health_check *check, const struct link_history *link)
{
	const struct occurrence *silences = NULL;
	struct finding *finding;

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		if (error_of(&check->look, link, id) || has_open_end(&check->look, link, id))
			return;
		if (link->coverage[id].silences.count)
			silences = &link->coverage[id].silences;
	}
	if (!silences)
		return;
	finding = finding_add(check, link, HEALTH_OK,
			      "the device took over a second to answer, but nothing was missed");
	finding->cause = "Its firmware is busy, or the port has many QP counters.";
	finding_date(finding, silences);
}

void judge_values(struct health_check *check, const struct link_history *link)
{
	struct phrase names = { "" };

	for (enum part_id id = 0; id < PART_COUNT; id++)
		vec_for_each(growth, &link->growth[id].counters)
			if ((growth->missed || growth->dipped) && !link->coverage[id].error &&
			    !(id == PART_NETDEV && link->has_moved) &&
			    counter_is_judged(growth->name, growth->info))
				phrase_add(&names, "%s", growth->name);
	if (names.text[0])
		finding_add(check, link, HEALTH_UNKNOWN,
			    "some of the growth of %s could not be followed", names.text)
			->cause =
			"The device failed to report a QP counter that the total includes, "
			"QPs moved between counters, or the link got another netdev.";
}

/* An oversized counter hides a process, but the port's totals still include it. */
void judge_oversized(struct health_check *check, const struct link_history *link)
{
	if (link->coverage[PART_COUNTERS].oversized)
		finding_add_error(check, link, HEALTH_OK, link->coverage[PART_COUNTERS].oversized);
}

void judge_presence(struct health_check *check, const struct link_history *link)
{
	const bool is_routine = (check->look.has_past && link->identity.is_vf) ||
				check->look.is_partial || check->look.picks_namespaces;
	struct finding *finding;

	if (link->renames.count) {
		finding = finding_add(check, link, HEALTH_UNKNOWN,
				      "the device was renamed, and not seen under its new name");
		finding_date(finding, &link->renames);
	} else if (link->moves.count) {
		finding = finding_add(check, link, HEALTH_OK,
				      "the device moved to another network namespace, and was not "
				      "seen there");
		finding_date(finding, &link->moves);
	} else if (link->appeared_ns) {
		finding = finding_add(check, link, is_routine ? HEALTH_OK : HEALTH_UNKNOWN,
				      "the link appeared meanwhile, and was not seen before that");
		finding->from_ns = finding->to_ns = link->appeared_ns;
	} else if (link->has_no_baseline) {
		finding_add(check, link, HEALTH_OK,
			    "the last run did not have this link, so only this look is judged");
	}
}

/* Whether all of its counters could be read, and none of them can show a fault. */
static bool is_blind(const struct health_check *check, const struct link_history *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		if (!parts[id].throughout)
			continue;
		if (link->coverage[id].error || has_open_end(&check->look, link, id))
			return false;
		vec_for_each(growth, &link->growth[id].counters)
			if (growth->has_readings && counter_is_judged(growth->name, growth->info))
				return false;
	}
	return true;
}

void judge_blind_link(struct health_check *check, const struct link_history *link)
{
	if (is_usable(link) && is_blind(check, link))
		finding_add(check, link, HEALTH_OK,
			    "the link has no counter that is known to show faults");
}

void judge_blind_host(struct health_check *check)
{
	struct phrase names = { "" };

	vec_for_each(link, &check->look.links) {
		if (!is_usable(*link))
			continue;
		if (!is_blind(check, *link))
			return;
		phrase_add(&names, LINK_FMT, LINK_ARG(&(*link)->link));
	}
	if (names.text[0])
		finding_add(check, NULL, HEALTH_UNKNOWN,
			    "there is nothing to judge: no counter of %s is known to show faults",
			    names.text);
}

void judge_listing(struct health_check *check)
{
	const struct look *look = &check->look;

	if (look->list_error.cause)
		finding_add_error(check, NULL, HEALTH_UNKNOWN, &look->list_error);
	else if (!look->links.count && !look->unmatched.count)
		finding_add(check, NULL, HEALTH_UNKNOWN, "there is no RDMA link to check")->next =
			"Check that the NIC's driver is loaded.";
}

void judge_namespaces(struct health_check *check)
{
	if (check->look.is_partial)
		finding_add(check, NULL, HEALTH_OK, OTHER_NAMESPACES_UNSEEN)->next =
			check->look.leeway_ns ? "Record with \"netns all\"."
					      : "Add \"netns all\", as root.";
}

static void add_uncovered(struct health_check *check, const char *what, int64_t from_ns,
			  int64_t to_ns)
{
	struct finding *finding = finding_add(check, NULL, HEALTH_UNKNOWN, "%s", what);

	finding->from_ns = from_ns;
	finding->to_ns = to_ns;
}

void judge_range(struct health_check *check)
{
	const struct look *look = &check->look;

	if (!look->has_past || look->resumes)
		return;
	if (look->to_ns < check->from_ns) {
		add_uncovered(check, "nothing was recorded", check->from_ns, check->to_ns);
		return;
	}
	if (check->from_ns && look->from_ns - check->from_ns > look->leeway_ns)
		add_uncovered(check, "the recording starts late: nothing was recorded",
			      check->from_ns, look->from_ns);
	if (look->gaps.count)
		finding_date(finding_add(check, NULL, HEALTH_UNKNOWN,
					 "the recording has %" PRIu64 " gap%s", look->gaps.count,
					 plural(look->gaps.count)),
			     &look->gaps);
	if (check->to_ns && check->to_ns - look->to_ns > look->leeway_ns)
		add_uncovered(check, "the recording ends early: nothing was recorded", look->to_ns,
			      check->to_ns);
	if (look->ticks < 2)
		add_uncovered(check, "one sample is too few to show any growth", look->from_ns,
			      look->to_ns);
}

/* A check that resumes after a reboot starts afresh, as its first run did. */
void judge_reboots(struct health_check *check)
{
	const struct look *look = &check->look;
	const uint64_t count = look->reboots.count;

	if (count)
		finding_date(finding_add(check, NULL, look->resumes ? HEALTH_OK : HEALTH_UNKNOWN,
					 "the host rebooted %" PRIu64
					 " time%s, and nothing is known "
					 "of the time around that",
					 count, plural(count)),
			     &look->reboots);
}
