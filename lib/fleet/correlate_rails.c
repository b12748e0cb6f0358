// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on links that are set up differently from the same rail on other hosts. */
#include "fleet/correlation.h"
#include "health/finding.h"

/* Firmware is odd on at most one host in so many. On more, an upgrade is under way. */
#define ODD_AMONG 10

static int speed_order(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* What most links of a rail reach, and what a tenth of them do. Each is 0 if too few tell. */
struct speeds {
	uint64_t usual, best;
	size_t whole_pcie, with_pcie;
};

static struct speeds speeds_of(const struct rail *rail)
{
	VEC(uint64_t) all = { 0 };
	struct speeds speeds = { 0 };

	vec_for_each(link, &rail->links) {
		if ((*link)->link->speed)
			vec_push(&all, (*link)->link->speed);
		speeds.with_pcie += (*link)->link->has_pcie;
		speeds.whole_pcie += (*link)->link->has_pcie && !(*link)->link->pcie_is_downgraded;
	}
	vec_sort(&all, speed_order);
	if (all.count >= KIND_MIN) {
		speeds.usual = all.at[all.count / 2];
		speeds.best = all.at[all.count < 20 ? 1 : all.count / 10 - 1];
	}
	vec_free(&all);
	return speeds;
}

static bool is_faster(const struct fleet_link *sibling, const struct fleet_link *link,
		      enum fleet_signal signal)
{
	(void)signal;
	return sibling->speed > link->speed;
}

static bool is_slow(const struct compared_link *link, const struct speeds *speeds)
{
	const uint64_t speed = link->link->speed;

	return speed && (speed < speeds->usual ||
			 (speed < speeds->best && link->host->rail_count >= KIND_MIN &&
			  most_siblings(link, SIGNAL_COUNT, is_faster)));
}

static bool is_slow_throughout(const struct compared_host *host, const struct speeds *speeds)
{
	for (size_t i = 0; i < host->rail_count; i++)
		if (host->links.at[i].link->speed && !is_slow(&host->links.at[i], &speeds[i]))
			return false;
	return true;
}

static void accuse_slow(struct correlation *corr, struct compared_link *link,
			const struct speeds *speeds)
{
	const uint64_t usual = link->link->speed < speeds->usual ? speeds->usual : speeds->best;
	struct fleet_suspect *suspect =
		accuse(corr, link->host, link, HEALTH_WARNING,
		       "the link runs at %s, and this rail at %s on hosts like it",
		       speed_phrase(link->link->speed).text, speed_phrase(usual).text);

	if (!suspect)
		return;
	suspect->strength = (double)usual / (double)link->link->speed;
	suspect->cause = "The link trained at a lower speed or on fewer lanes, as it does on a bad "
			 "cable, or a port is set to that speed, or a bond has lost a member.";
	suspect->next = "Reseat or replace the cable, and compare the settings of both ports.";
	explain(corr, suspect, signals[SIGNAL_PAUSE_SENT].causes, 0, RELATED_BY_RAIL);
}

static void judge_pcie_of(struct correlation *corr, struct compared_link *link,
			  const struct speeds *speeds)
{
	struct fleet_suspect *suspect;

	if (!link->link->pcie_is_downgraded || speeds->with_pcie < KIND_MIN ||
	    2 * speeds->whole_pcie <= speeds->with_pcie)
		return;
	suspect = accuse(
		corr, link->host, link, HEALTH_WARNING,
		"its PCIe link trained below what both ends can do, unlike on %zu hosts like it",
		speeds->whole_pcie);
	if (!suspect)
		return;
	suspect->strength = 2;
	suspect->cause = "The card or a riser is badly seated or faulty.";
	suspect->next = "Run \"rdmastat check\" there for the hop, and reseat the card.";
}

static void judge_speeds_of(struct correlation *corr, const struct kind *kind)
{
	const size_t rails = kind->hosts[0]->rail_count;
	struct speeds *speeds = xcalloc(rails, sizeof(*speeds));
	compared_links slow = { 0 };
	size_t slow_hosts = 0;

	for (size_t i = 0; i < rails; i++)
		speeds[i] = speeds_of(kind->hosts[0]->links.at[i].rail);
	for (size_t n = 0; n < kind->count; n++)
		slow_hosts += is_slow_throughout(kind->hosts[n], speeds) &&
			      kind->hosts[n]->links.at[0].link->speed;
	for (size_t n = 0; n < kind->count; n++) {
		struct compared_host *host = kind->hosts[n];
		/* Several hosts that are slower on every link were built or cabled that way. */
		const bool is_by_design =
			slow_hosts >= KIND_MIN && is_slow_throughout(host, speeds);

		for (size_t i = 0; i < rails; i++)
			if (!is_by_design && is_slow(&host->links.at[i], &speeds[i]))
				vec_push(&slow, &host->links.at[i]);
	}
	if (slow.count)
		accuse_switches(corr, &slow, HEALTH_WARNING, "runs below its speed", 0);
	vec_for_each(link, &slow)
		accuse_slow(corr, *link, &speeds[*link - (*link)->host->links.at]);
	for (size_t n = 0; n < kind->count; n++)
		for (size_t i = 0; i < rails; i++)
			judge_pcie_of(corr, &kind->hosts[n]->links.at[i], &speeds[i]);
	vec_free(&slow);
	free(speeds);
}

void judge_slow_links(struct correlation *corr)
{
	vec_for_each(kind, &corr->kinds)
		if (kind->count >= KIND_MIN)
			judge_speeds_of(corr, kind);
}

static int firmware_order(const void *a, const void *b)
{
	const struct compared_link *left = *(struct compared_link *const *)a;
	const struct compared_link *right = *(struct compared_link *const *)b;
	const int order = strcmp(left->link->firmware, right->link->firmware);

	return order ? order : COMPARE(left->host, right->host);
}

/* How many links from `first` on have its firmware. */
static size_t run_length(const compared_links *links, size_t first)
{
	size_t end = first + 1;

	while (end < links->count &&
	       links->at[end]->link->firmware == links->at[first]->link->firmware)
		end++;
	return end - first;
}

static void judge_firmware_of(struct correlation *corr, const struct rail *rail)
{
	compared_links links = { 0 };
	const char *usual = NULL;
	size_t most = 0;

	vec_for_each(link, &rail->links)
		if ((*link)->link->firmware[0])
			vec_push(&links, *link);
	vec_sort(&links, firmware_order);
	for (size_t first = 0, count; first < links.count; first += count) {
		count = run_length(&links, first);
		usual = count > most ? links.at[first]->link->firmware : usual;
		most = count > most ? count : most;
	}
	if (most < 2 || (links.count - most > 1 && (links.count - most) * ODD_AMONG > links.count))
		links.count = 0;
	vec_for_each(link, &links) {
		struct fleet_suspect *suspect;

		/* Among a few hosts, a newer one is the first of an upgrade. */
		if ((*link)->link->firmware == usual ||
		    (links.count < ODD_AMONG && strverscmp((*link)->link->firmware, usual) > 0))
			continue;
		suspect = accuse(corr, (*link)->host, *link, HEALTH_WARNING,
				 "its firmware is %.60s, and that of %zu hosts like it %.60s",
				 (*link)->link->firmware, most, usual);
		if (!suspect)
			continue;
		suspect->cause =
			"The card was replaced, or an upgrade passed it by. That need do no harm.";
		suspect->next = "Bring it to the others' version.";
	}
	vec_free(&links);
}

void judge_odd_firmware(struct correlation *corr)
{
	vec_for_each(rail, &corr->rails)
		judge_firmware_of(corr, *rail);
}
