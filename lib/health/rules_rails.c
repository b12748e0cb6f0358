// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on whether a link is as good as it was, as its siblings are, or as the site expects. */
#include <inttypes.h>

#include "health/rules.h"

/* A sibling is busy above this part of its speed, and carries far more above this multiple. */
#define BUSY_SHARE 0.1
#define FAR_MORE 10

static void explain_slowness(struct finding *finding)
{
	finding->cause = "The link trained at a lower speed or on fewer lanes, as it does on a bad "
			 "cable, or a port is set to that speed.";
	finding->next = "Reseat or replace the cable, and compare the settings of both ports.";
	finding->suspect = SUSPECT_LINK;
}

/* A bond that lacks a member is slower for that reason, which has its own finding. */
static bool has_own_speed(const struct link_history *link)
{
	return is_for_jobs(link) && !link->member_losses.count;
}

void judge_slowdown(struct health_check *check, const struct link_history *link)
{
	const struct link_changes *changes = &link->changes;
	struct finding *finding;

	if (!changes->slowdowns.count || !has_own_speed(link))
		return;
	finding = finding_add(check, link, HEALTH_WARNING, "the link slowed from %s to %s%s",
			      speed_phrase(changes->slowed_from).text,
			      speed_phrase(changes->slowed_to).text,
			      changes->speed >= changes->slowed_from ? ", and recovered" : "");
	explain_slowness(finding);
	finding_date(finding, &changes->slowdowns);
}

/* 0 unless it was read while the link was active. */
static uint64_t speed_of(const struct link_history *link)
{
	return is_usable(link) && link->now->rate.bits_per_second == link->changes.speed
		       ? link->changes.speed
		       : 0;
}

void judge_sibling_speed(struct health_check *check, const struct link_history *link)
{
	const uint64_t usual = speed_of(link) && has_own_speed(link)
				       ? siblings_faster_speed(check->sample, link->now)
				       : 0;

	if (usual)
		explain_slowness(finding_add(check, link, HEALTH_WARNING,
					     "the link runs at %s, and most of its siblings at %s",
					     speed_phrase(speed_of(link)).text,
					     speed_phrase(usual).text));
}

void judge_pcie(struct health_check *check, const struct link_history *link)
{
	const struct pcie_hop *hop = &link->slow_hop;
	struct finding *finding;

	if (!hop->speed || link->identity.is_management)
		return;
	/* The functions of one card, and the cards behind one switch, share a hop. */
	vec_for_each(other, &check->findings)
		if (other->rule == check->rule && other->link &&
		    strcmp(other->link->slow_hop.address, hop->address) == 0)
			return;
	finding = finding_add(
		check, link, HEALTH_WARNING,
		"the PCIe link from %s to %s trained at %u.%u GT/s x%u, and both ends "
		"can do %u.%u GT/s x%u",
		hop->address, hop->upstream, hop->speed / 1000, hop->speed % 1000 / 100, hop->width,
		hop->max_speed / 1000, hop->max_speed % 1000 / 100, hop->max_width);
	finding->cause = "The card or a riser is badly seated or faulty, or the slot is wired or "
			 "set for less.";
	finding->next = "Compare LnkSta with LnkCap in lspci -vv, and reseat the card.";
	finding->suspect = SUSPECT_HOST;
}

double link_byte_rate(const struct sampled_link *link, enum counter_role role)
{
	const struct tally bytes = meter_throughput(&link->driver, &link->port, role);

	return bytes.has_sum && bytes.read_ns > bytes.first_ns
		       ? (double)bytes.sum / ns_to_seconds(bytes.read_ns - bytes.first_ns)
		       : -1;
}

/* In bits a second, in the busier direction; negative if unknown. */
static double load_of(const struct sampled_link *link)
{
	const double rx = link_byte_rate(link, ROLE_RX_BYTES);
	const double tx = link_byte_rate(link, ROLE_TX_BYTES);

	return rx < 0 || tx < 0 ? -1 : 8 * (rx > tx ? rx : tx);
}

void judge_traffic(struct health_check *check, const struct link_history *link)
{
	const double own = link->now ? load_of(link->now) : -1;
	size_t count = 0, busier = 0;

	vec_for_each(other, &check->sample->links) {
		const double speed = (double)(*other)->rate.bits_per_second;
		double load;

		if (own < 0 || !links_are_siblings(link->now, *other))
			continue;
		load = load_of(*other);
		count++;
		busier += speed > 0 && load > speed * BUSY_SHARE && load > own * FAR_MORE;
	}
	if (count >= SIBLINGS_MIN && busier * 2 > count)
		finding_add(check, link, HEALTH_OK,
			    "the link carries less than a tenth of what %zu busy siblings do",
			    busier)
			->next = "Check that the job is set to use it, as in NCCL_IB_HCA.";
}

static size_t siblings_on(const struct sample *sample, const struct sampled_link *link,
			  const char *firmware)
{
	size_t count = 0;

	vec_for_each(other, &sample->links)
		count += links_are_siblings(link, *other) &&
			 strcmp((*other)->identity.firmware, firmware) == 0;
	return count;
}

void judge_firmware(struct health_check *check, const struct link_history *link)
{
	const char *own = link->identity.firmware, *usual = NULL;
	size_t most = 0;

	vec_for_each(other, &check->sample->links) {
		const char *firmware = (*other)->identity.firmware;
		size_t count;

		if (!link->now || !firmware[0] || !links_are_siblings(link->now, *other) ||
		    (usual && strcmp(usual, firmware) == 0))
			continue;
		count = siblings_on(check->sample, link->now, firmware);
		usual = count > most ? firmware : usual;
		most = count > most ? count : most;
	}
	if (usual && own[0] && strcmp(usual, own) != 0)
		finding_add(check, link, HEALTH_OK, "its firmware is %s, and %zu sibling%s on %s",
			    own, most, most == 1 ? " is" : "s are", usual);
}

struct census {
	uint64_t good;	   /* active, and at least as fast as expected */
	uint64_t doubtful; /* their state or their speed is unknown */
};

/* A VF whose physical function is here shares that function's cable. */
static bool is_rail(const struct link_history *link)
{
	return link->now && is_for_jobs(link) && (link->link.named || !link->identity.pf_device[0]);
}

static struct census take_census(const struct health_check *check)
{
	struct census census = { 0 };

	vec_for_each(each, &check->look.links) {
		const struct link_history *link = *each;

		if (!is_rail(link))
			continue;
		if (is_usable(link) && speed_of(link) >= check->expected_speed)
			census.good++;
		else if (!link->now->has_state || (is_usable(link) && !speed_of(link)))
			census.doubtful++;
	}
	return census;
}

void judge_expected_speed(struct health_check *check, const struct link_history *link)
{
	const struct phrase expected = speed_phrase(check->expected_speed);

	/* Once enough links are fast, a slower one is for storage or management. */
	if (!is_rail(link) || !is_usable(link) || speed_of(link) >= check->expected_speed ||
	    (check->expected_links && take_census(check).good >= check->expected_links))
		return;
	if (speed_of(link))
		explain_slowness(finding_add(check, link, HEALTH_CRITICAL,
					     "the link runs at %s, and %s is expected",
					     speed_phrase(speed_of(link)).text, expected.text));
	else
		finding_add(check, link, HEALTH_UNKNOWN,
			    "the link's speed is unknown, and %s is expected", expected.text);
}

/* Whether links may be in network namespaces that were not read. */
static bool may_lack_links(const struct look *look)
{
	vec_for_each(err, &look->unmatched)
		if (err->cause == EXDEV)
			return true;
	return look->is_partial;
}

void judge_expected_links(struct health_check *check)
{
	const struct census census = take_census(check);
	const bool may_be_enough = census.good + census.doubtful >= check->expected_links ||
				   check->look.list_error.cause || may_lack_links(&check->look);

	if (census.good < check->expected_links)
		finding_add(check, NULL, may_be_enough ? HEALTH_UNKNOWN : HEALTH_CRITICAL,
			    "%" PRIu64 " of the %" PRIu64 " expected links %s %sactive%s%s",
			    census.good, check->expected_links, census.good == 1 ? "is" : "are",
			    may_be_enough ? "known to be " : "",
			    check->expected_speed ? " at " : "",
			    check->expected_speed ? speed_phrase(check->expected_speed).text : "")
			->next =
			"Look for a port that is down or slow, or a device that is missing.";
}
