// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on links that are down, devices that have failed, and links that are not there. */
#include <sys/param.h>

#include "fleet/correlation.h"

/* A host with fewer links that lacks one is more likely of another kind. */
#define MISSING_AMONG_MIN 4
#define WHY_DOWN                                                                                   \
	"A cable or transceiver is loose, dirty or failing, or the port was shut or reset at one " \
	"end"

static double count_falls(const struct fleet_link *link)
{
	return MAX(link->drops.value, link->level[SIGNAL_LINK_DOWNS].value);
}

static bool is_active(const struct fleet_link *sibling, const struct fleet_link *link,
		      enum fleet_signal signal)
{
	(void)link;
	(void)signal;
	return sibling->is_active;
}

/* Uncabled ports are common, so one that was never up counts only if others of its rail are. */
static bool stays_down(const struct compared_link *link)
{
	const struct rail *rail = link->rail;

	if (!link->link->has_state || link->link->is_active || !rail ||
	    rail->links.count < KIND_MIN)
		return false;
	/* A link that pods take is down while none has it. */
	if (rail->active_in_pods && !is_in_pod(link->link))
		return false;
	if (2 * rail->active > rail->links.count)
		return true;
	return link->host->rail_count >= KIND_MIN && rail->active >= 2 &&
	       10 * rail->active >= rail->links.count &&
	       most_siblings(link, SIGNAL_COUNT, is_active);
}

static bool has_fallen(const struct compared_link *link)
{
	return !link->has_moved && (count_falls(link->link) > 0 || stays_down(link));
}

static bool has_device_fault(const struct compared_link *link)
{
	return link->link->level[SIGNAL_DEVICE_FAULTS].value > 0;
}

static bool is_gone(const struct compared_link *link)
{
	return link->is_gone && (link->link->is_active || link->link->was_removed);
}

/* 0 for a link that has been down since before the range. */
static int64_t fault_time(const struct compared_link *link)
{
	const int64_t first_ns = earlier_time(first_fall(link->link),
					      link->link->level[SIGNAL_DEVICE_FAULTS].first_ns);

	return is_gone(link) ? earlier_time(first_ns, link->link->last_ns) : first_ns;
}

/* What happened in the range explains more than what was so before, and so has the first say. */
static int fault_order(const void *a, const void *b)
{
	const struct compared_link *left = *(struct compared_link *const *)a;
	const struct compared_link *right = *(struct compared_link *const *)b;
	const int64_t left_ns = fault_time(left), right_ns = fault_time(right);

	if (left->host->is_in_scope != right->host->is_in_scope)
		return left->host->is_in_scope ? -1 : 1;
	if (left_ns != right_ns)
		return earlier_time(left_ns, right_ns) == left_ns ? -1 : 1;
	return left->host != right->host ? COMPARE(left->host, right->host) : COMPARE(left, right);
}

static struct fleet_suspect *accuse_device(struct correlation *corr, struct compared_link *link)
{
	const struct fleet_level *faults = &link->link->level[SIGNAL_DEVICE_FAULTS];
	struct fleet_suspect *suspect =
		is_gone(link)
			? accuse(corr, link->host, link, HEALTH_CRITICAL, "the device was removed")
			: accuse(corr, link->host, link, HEALTH_CRITICAL,
				 "the device reported a fault: %.60s +%.0f", faults->counter,
				 faults->value);

	if (suspect) {
		suspect->cause = "The device or its PCIe link stalled, failed or was reset, or its "
				 "driver was unloaded.";
		suspect->next = "Read the kernel log there, and run \"rdmastat check\".";
	}
	return suspect;
}

static struct fleet_suspect *accuse_cable(struct correlation *corr, struct compared_link *link)
{
	const double falls = count_falls(link->link);
	const bool is_down = link->link->has_state && !link->link->is_active;
	struct fleet_suspect *suspect;

	if (falls > 1)
		suspect = accuse(corr, link->host, link, HEALTH_CRITICAL,
				 "the link is flapping: it went down %.0f times", falls);
	else if (falls > 0)
		suspect = accuse(corr, link->host, link, HEALTH_CRITICAL, "the link went down%s",
				 link->link->is_active ? ", and came back" : "");
	else
		suspect = accuse(corr, link->host, link, HEALTH_CRITICAL,
				 "the link is down, and this rail is up on %zu hosts like it",
				 link->rail->active);
	if (suspect) {
		suspect->has_recovered = !is_down && !(falls > 1);
		suspect->cause = link->host->host->hides_links ? WHY_DOWN
					 ", or a pod that was not seen gave it back."
							       : WHY_DOWN ".";
		suspect->next = "Check the cable and the switch port, and read the switch's log.";
	}
	return suspect;
}

void judge_hard_faults(struct correlation *corr)
{
	/* A NIC that stalls sends pause until it gives up. */
	const unsigned int of_device = OUTAGE_SYMPTOMS | signals[SIGNAL_PAUSE_SENT].causes;
	compared_links bad = { 0 }, old = { 0 };

	/* A link that falls has no cause in common with those that have long been down. */
	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links) {
			compared_links *list = fault_time(link) ? &bad : &old;

			if (link->rail && has_fallen(link) && !has_device_fault(link) &&
			    !is_gone(link))
				vec_push(list, link);
		}
	accuse_switches(corr, &bad, HEALTH_CRITICAL, "went down", OUTAGE_SYMPTOMS);
	accuse_switches(corr, &old, HEALTH_CRITICAL, "is down", OUTAGE_SYMPTOMS);
	vec_for_each(link, &old)
		vec_push(&bad, *link);
	vec_free(&old);
	vec_for_each(host, &corr->hosts)
		vec_for_each(link, &host->links)
			if (has_device_fault(link) || is_gone(link))
				vec_push(&bad, link);
	vec_sort(&bad, fault_order);
	vec_for_each(each, &bad) {
		struct compared_link *link = *each;
		const bool is_device = has_device_fault(link) || is_gone(link);
		struct fleet_suspect *suspect =
			(is_device ? accuse_device : accuse_cable)(corr, link);

		if (!suspect) {
			link->host->suspect->has_recovered = false;
			continue;
		}
		suspect->tier = TIER_HARD_FAULT;
		suspect->time_ns = fault_time(link);
		explain(corr, suspect, has_device_fault(link) ? of_device : OUTAGE_SYMPTOMS, 0,
			suspect->time_ns || is_device ? RELATED_AS_PEER
			: link->host->is_idle	      ? RELATED_SURELY
						      : RELATED_BY_RAIL);
	}
	vec_free(&bad);
}

/*
 * A link that has long been down on an idle host is usually being repaired. But a host also looks
 * idle once its job hangs, so such a link explains the timeouts that nothing better has.
 */
void judge_idle_faults(struct correlation *corr)
{
	vec_for_each(suspect, &corr->verdict.suspects)
		if ((*suspect)->health == HEALTH_CRITICAL && (*suspect)->link &&
		    !(*suspect)->time_ns)
			explain(corr, *suspect, SIGNAL_BIT(SIGNAL_TIMEOUTS), OUTAGE_SYMPTOMS,
				RELATED_LOUDLY);
}

/* Whether the host has all of the kind's links but one. */
static bool lacks_one(const struct compared_host *host, const struct kind *kind)
{
	const struct compared_host *whole = kind->hosts[0];
	size_t same = 0;

	if (whole->rail_count != host->rail_count + 1 || whole->rail_count < MISSING_AMONG_MIN)
		return false;
	for (size_t i = 0; i < whole->rail_count && same < host->rail_count; i++)
		same += !rail_compare(whole->links.at[i].link, host->links.at[same].link);
	return same == host->rail_count;
}

/* Devices are numbered as they are found, so the name that is missing says little. */
static void accuse_of_lack(struct correlation *corr, struct compared_host *host,
			   const struct kind *kind)
{
	struct fleet_suspect *suspect =
		accuse(corr, host, NULL, HEALTH_WARNING,
		       "it has %zu links, and %zu hosts otherwise like it have %zu",
		       host->rail_count, kind->count, host->rail_count + 1);

	if (!suspect)
		return;
	suspect->cause = "A device has failed or its driver did not start, unless the host was "
			 "built that way.";
	suspect->next = "Look for the device with lspci there, and read the kernel log.";
}

void judge_missing_links(struct correlation *corr)
{
	if (corr->fleet->is_partial || corr->fleet->omits_idle_links)
		return;
	vec_for_each(usual, &corr->kinds) {
		if (usual->count < KIND_MIN)
			continue;
		vec_for_each(rare, &corr->kinds) {
			if (rare->count >= KIND_MIN || KIND_MIN * rare->count > usual->count ||
			    !lacks_one(rare->hosts[0], usual))
				continue;
			for (size_t i = 0; i < rare->count; i++)
				if (!rare->hosts[i]->host->failure &&
				    !rare->hosts[i]->host->hides_links)
					accuse_of_lack(corr, rare->hosts[i], usual);
		}
	}
}
