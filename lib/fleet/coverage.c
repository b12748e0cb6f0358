// SPDX-License-Identifier: GPL-2.0-or-later
/* What is unknown: hosts that said nothing or too little, and rules that had nothing to go by. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/hostlist.h"
#include "fleet/correlation.h"

typedef VEC(int64_t) time_list;

static int time_order(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* The time that so many quarters of the list are at or below. It frees the list. */
static int64_t quartile(time_list *times, size_t quarters)
{
	int64_t time_ns;

	vec_sort(times, time_order);
	time_ns = times->count ? times->at[(quarters * times->count - 1) / 4] : 0;
	vec_free(times);
	return time_ns;
}

/* Sets the verdict's range, and returns how much time a host with nothing wrong covers. */
static int64_t find_range(struct correlation *corr)
{
	time_list firsts = { 0 }, lasts = { 0 }, lengths = { 0 };

	vec_for_each(host, &corr->hosts) {
		if (!host->host->covered_ns)
			continue;
		vec_push(&firsts, host->host->first_ns);
		vec_push(&lasts, host->host->last_ns);
		vec_push(&lengths, host->host->covered_ns);
	}
	corr->verdict.from_ns = quartile(&firsts, 1);
	corr->verdict.to_ns = quartile(&lasts, 3);
	return quartile(&lengths, 3);
}

static PRINTF_LIKE(5, 6) struct fleet_silence *add_silence(struct correlation *corr,
							   const struct compared_host *host,
							   const char *rule, const char *next,
							   const char *format, ...)
{
	struct fleet_silence silence = { host->host, NULL, rule, .next = next };
	va_list args;

	va_start(args, format);
	vsnprintf(silence.problem.text, sizeof(silence.problem.text), format, args);
	va_end(args);
	vec_push(&corr->verdict.silent, silence);
	return vec_last(&corr->verdict.silent);
}

static void judge_links_of(struct correlation *corr, const struct compared_host *host)
{
	vec_for_each(each, &host->links) {
		const struct fleet_link *link = each->link;
		const bool lacks_counters = link->is_active && !link->stretch_ns;

		if (link->is_unread || lacks_counters) {
			add_silence(corr, host, "unreadable",
				    "Run \"rdmastat check\" there for the cause.",
				    link->is_unread ? "a link could not be read in full"
						    : "a link has too few samples")
				->link = link;
			return;
		}
	}
}

static void judge_host(struct correlation *corr, struct compared_host *compared, int64_t usual_ns)
{
	static const char next[] = "Check that the host is up, and that rdmastat runs there.";
	const struct fleet_host *host = compared->host;
	const int64_t slack_ns = time_slack(corr, host);
	const bool is_short = usual_ns - host->covered_ns > slack_ns;
	const bool began_late = !host->gap_ns &&
				host->first_ns - corr->verdict.from_ns > slack_ns &&
				corr->verdict.to_ns - host->last_ns <= slack_ns;

	if (!host->covered_ns) {
		compared->has_stopped = true;
		add_silence(corr, compared, "no-samples", next, "%s",
			    host->failure ? host->failure : "it has no samples in the range");
	} else if (is_short && !began_late) {
		compared->has_stopped = true;
		compared->stopped_ns = host->gap_ns ? host->gap_ns : host->last_ns;
		add_silence(corr, compared, "not-covered", next, "its samples %s%s%s",
			    host->gap_ns ? "have a gap" : "end early", host->failure ? ": " : "",
			    host->failure ? host->failure : "")
			->time_ns = compared->stopped_ns;
	} else if (host->failure) {
		add_silence(corr, compared, "failed", "Run \"rdmastat check\" there.", "%s",
			    host->failure);
	} else if (is_short) {
		add_silence(corr, compared, "not-covered", next, "its samples begin late");
	} else if (!host->links.count && !corr->fleet->omits_idle_links) {
		compared->has_stopped = true;
		add_silence(corr, compared, "no-links", "Check that its driver is loaded.",
			    "it has no RDMA link");
	} else {
		judge_links_of(corr, compared);
	}
}

/* Hosts are measured against each other, so what all of them lack is said here. */
static void judge_range(struct correlation *corr, int64_t usual_ns)
{
	const struct fleet *fleet = corr->fleet;
	const int64_t from_ns = fleet->from_ns ? fleet->from_ns : corr->verdict.from_ns;
	const int64_t to_ns = fleet->to_ns ? fleet->to_ns : corr->verdict.to_ns;
	int64_t slack_ns = 0;
	struct stat_error err;

	vec_for_each(host, &corr->hosts)
		slack_ns = MAX(slack_ns,
			       MAX(time_slack(corr, host->host), 3 * host->host->interval_ns));
	if (!usual_ns || (!fleet->from_ns && !fleet->to_ns) ||
	    to_ns - from_ns - usual_ns <= slack_ns)
		return;
	error_set(&err, ENODATA, "most hosts' samples cover only %.0f s of the range's %.0f s",
		  ns_to_seconds(usual_ns), ns_to_seconds(to_ns - from_ns));
	vec_push(&corr->verdict.problems, err);
}

void judge_coverage(struct correlation *corr)
{
	const int64_t usual_ns = find_range(corr);

	vec_for_each(host, &corr->hosts)
		judge_host(corr, host, usual_ns);
	judge_range(corr, usual_ns);
}

/* What the hosts in scope have told, and who of them has nothing to be compared with. */
struct knowledge {
	unsigned int signals;
	bool has_ethernet, has_speed, has_firmware, lacks_peers, has_moves;
	host_names unlike, hiding;
};

static void learn(struct knowledge *known, const struct compared_host *host)
{
	if (host->rail_count && host->links.at[0].rail->kind->count < KIND_MIN)
		vec_push(&known->unlike, host->host->name);
	if (host->host->hides_links)
		vec_push(&known->hiding, host->host->name);
	vec_for_each(each, &host->links) {
		const struct fleet_link *link = each->link;

		known->signals |= link->known;
		known->has_moves |= each->has_moved;
		known->has_ethernet |= strcmp(link->link_layer, "InfiniBand") != 0;
		known->has_speed |= link->speed != 0;
		known->has_firmware |= link->firmware[0] != '\0';
		known->lacks_peers |=
			!link->peers.count && (each->symptoms & SIGNAL_BIT(SIGNAL_TIMEOUTS)) &&
			level_reaches(link, SIGNAL_TIMEOUTS, signals[SIGNAL_TIMEOUTS].accusing);
	}
}

/* Frees the list. */
static void note_hosts(struct correlation *corr, host_names *hosts, const char *what,
		       const char *hint)
{
	char *names = hostlist_fold(hosts);

	if (hosts->count)
		add_note(corr, hint, "%s: %.200s%s", what, names, strlen(names) > 200 ? "..." : "");
	free(names);
	vec_free(hosts);
}

void note_unjudged(struct correlation *corr)
{
	const unsigned int pause =
		SIGNAL_BIT(SIGNAL_PAUSE_SENT) | SIGNAL_BIT(SIGNAL_PAUSE_FRAMES_SENT);
	struct knowledge known = { 0 };

	vec_for_each(host, &corr->hosts)
		if (host->is_in_scope)
			learn(&known, host);
	if (known.lacks_peers)
		add_note(corr, "rdmastat-fleet(8) says how each input comes by peers",
			 "shared-peer was not judged for links that time out and whose peers are "
			 "unknown");
	if (known.has_moves)
		add_note(corr, "",
			 "links that moved between network namespaces were not judged for going "
			 "down");
	note_hosts(corr, &known.unlike,
		   "speed, noise and firmware were not judged where too few hosts are alike", "");
	note_hosts(corr, &known.hiding, "links in other network namespaces were not seen",
		   "give the exporter or the recorder \"netns all\"");
	if (!corr->verdict.links)
		return;
	if (known.has_ethernet && !(known.signals & pause))
		add_note(corr, "", "pause-source was not judged: no link has counters of pause");
	if (!(known.signals & SIGNAL_BIT(SIGNAL_TIMEOUTS)))
		add_note(corr, "",
			 "went-silent and shared-peer were not judged: no link has a counter of "
			 "timeouts");
	if (!known.has_speed)
		add_note(corr, "", "slow-link was not judged: no link's speed is known");
	if (!known.has_firmware)
		add_note(corr, "", "odd-firmware was not judged: no link's firmware is known");
}
