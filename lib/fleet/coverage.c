// SPDX-License-Identifier: GPL-2.0-or-later
/* What is unknown: hosts that said nothing or too little, and rules that had nothing to go by. */
#include <stdio.h>
#include <sys/param.h>

#include "base/hostlist.h"
#include "fleet/passes.h"

/* Clocks and the ends of copies may differ by this much, in a range four times as long. */
#define SLACK_NS (60 * NS_PER_S)
/* A parallel shell reaches its hosts in waves. Ends that are this close are of one run. */
#define SAME_RUN_NS (300 * NS_PER_S)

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

/* By how much two of a host's times may differ and still be the same. */
static int64_t slack_of(const struct correlation *corr, const struct fleet_host *host)
{
	const int64_t length_ns = corr->verdict.to_ns - corr->verdict.from_ns;
	/* A lone interval is all that there is of a host, so to lack it is no small thing. */
	const int64_t intervals_ns = MIN(3 * host->interval_ns, length_ns / 2);

	return MAX(MAX(intervals_ns, corr->fleet->step_ns), MIN(SLACK_NS, length_ns / 4));
}

/* Finds the largest run of hosts whose samples end close together; of two, the later. */
static void find_main_run(struct correlation *corr)
{
	time_list ends = { 0 };
	int64_t close_ns = SAME_RUN_NS + corr->fleet->step_ns;
	size_t most = 0;

	vec_for_each(host, &corr->hosts) {
		close_ns = MAX(close_ns, 2 * host->host->interval_ns);
		if (host->host->covered_ns)
			vec_push(&ends, host->host->last_ns);
	}
	vec_sort(&ends, time_order);
	for (size_t first = 0, last = 0; last < ends.count; last++) {
		if (last && ends.at[last] - ends.at[last - 1] > close_ns)
			first = last;
		if (last - first + 1 < most)
			continue;
		most = last - first + 1;
		corr->first_end_ns = ends.at[first];
		corr->last_end_ns = ends.at[last];
	}
	vec_free(&ends);
}

void find_range(struct correlation *corr)
{
	time_list firsts = { 0 }, lasts = { 0 }, lengths = { 0 };
	int64_t start_ns = 0;

	find_main_run(corr);
	vec_for_each(host, &corr->hosts)
		if (host->host->last_ns >= corr->first_end_ns &&
		    host->host->last_ns <= corr->last_end_ns)
			start_ns = earlier_time(start_ns, host->host->first_ns);
	vec_for_each(each, &corr->hosts) {
		const struct fleet_host *host = each->host;

		each->is_stale = host->covered_ns && !host->clock_went_back &&
				 (host->last_ns < start_ns || host->first_ns > corr->last_end_ns);
		if (!host->covered_ns || each->is_stale)
			continue;
		vec_push(&firsts, host->first_ns);
		vec_push(&lasts, host->last_ns);
		vec_push(&lengths, host->covered_ns);
	}
	corr->verdict.from_ns = quartile(&firsts, 1);
	corr->verdict.to_ns = quartile(&lasts, 3);
	corr->usual_ns = quartile(&lengths, 3);
}

static PRINTF_LIKE(5, 6) struct fleet_silence *add_silence(struct correlation *corr,
							   const struct compared_host *host,
							   const char *rule, const char *next,
							   const char *format, ...)
{
	struct fleet_silence silence = { host->host, NULL, rule, .next = next };

	FORMAT_INTO(silence.problem.text, format);
	vec_push(&corr->verdict.silent, silence);
	return vec_last(&corr->verdict.silent);
}

/* For a host whose samples cover what the others' do. */
static void judge_links_of(struct correlation *corr, const struct compared_host *host)
{
	static const char next[] = "Run \"rdmastat check\" there for the cause.";
	const struct engine *engine = &host->host->engine;

	vec_for_each(finding, &engine->findings) {
		const enum rule_id id = finding->rule->id;
		const bool is_of_time = id == RULE_GAP || id == RULE_REBOOT || id == RULE_TOO_SHORT;

		if (finding->level != HEALTH_UNKNOWN)
			continue;
		add_silence(corr, host,
			    finding->history ? "unreadable"
			    : is_of_time     ? "not-covered"
					     : "failed",
			    next, "%.199s",
			    id == RULE_UNREAD || id == RULE_GROWTH_UNKNOWN
				    ? "a link could not be read in full"
			    : id == RULE_GAP ? "nothing was recorded for a part of the time"
					     : finding_problem(finding).text)
			->link = finding->history ? &finding->link : NULL;
		return;
	}
	vec_for_each(link, &host->links) {
		const struct history *history = link->history;

		if (link->rail && history->presence == LINK_PRESENT && !engine->has_hidden_links &&
		    !corr->fleet->omits_idle_links &&
		    engine->to_ns - history->last_ns > slack_of(corr, host->host)) {
			add_silence(corr, host, "unreadable", next,
				    "a link's samples end early, as if it had been removed")
				->link = &history->link;
			return;
		}
	}
}

static void judge_host(struct correlation *corr, struct compared_host *compared)
{
	static const char next[] = "Check that the host is up, and that rdmastat runs there.";
	static const char see_clock[] = "Check its clock, and that its samples are fresh.";
	const struct fleet_host *host = compared->host;
	const int64_t slack_ns = slack_of(corr, host);
	const bool is_short = corr->usual_ns - host->covered_ns > slack_ns;
	const bool began_late = !host->gap_ns &&
				host->first_ns - corr->verdict.from_ns > slack_ns &&
				corr->verdict.to_ns - host->last_ns <= slack_ns;

	if (!host->covered_ns) {
		compared->has_stopped = true;
		add_silence(corr, compared, "no-samples", next, "%s",
			    host->failure ? host->failure : "it has no samples in the range");
	} else if (compared->is_stale) {
		add_silence(corr, compared, "no-samples", see_clock,
			    "its samples are of another time than the others'%s",
			    health_severity(engine_verdict(&host->engine)) >
					    health_severity(HEALTH_UNKNOWN)
				    ? ", and show a fault then"
				    : "")
			->time_ns = host->last_ns;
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
	} else if (host->last_ns < corr->first_end_ns) {
		add_silence(corr, compared, "not-covered", see_clock, "%s",
			    host->clock_went_back ? "its clock was set back"
						  : "its samples end before the others'")
			->time_ns = host->last_ns;
	} else if (!compared->links.count && !corr->fleet->omits_idle_links) {
		compared->has_stopped = true;
		add_silence(corr, compared, "no-links", "Check that its driver is loaded.",
			    "it has no RDMA link");
	} else {
		judge_links_of(corr, compared);
	}
}

/* Hosts are measured against each other, so what all of them lack is said here. */
static void judge_range(struct correlation *corr)
{
	const struct fleet *fleet = corr->fleet;
	const int64_t from_ns = fleet->from_ns ? fleet->from_ns : corr->verdict.from_ns;
	const int64_t to_ns = fleet->to_ns ? fleet->to_ns : corr->verdict.to_ns;
	int64_t slack_ns = 0;
	struct stat_error err;

	vec_for_each(host, &corr->hosts)
		slack_ns =
			MAX(slack_ns, MAX(slack_of(corr, host->host), 3 * host->host->interval_ns));
	if (!corr->usual_ns || (!fleet->from_ns && !fleet->to_ns) ||
	    to_ns - from_ns - corr->usual_ns <= slack_ns)
		return;
	error_set(&err, ENODATA, "most hosts' samples cover only %.0f s of the range's %.0f s",
		  ns_to_seconds(corr->usual_ns), ns_to_seconds(to_ns - from_ns));
	vec_push(&corr->verdict.problems, err);
}

void judge_coverage(struct correlation *corr)
{
	vec_for_each(host, &corr->hosts)
		judge_host(corr, host);
	judge_range(corr);
}

/* What the hosts in scope have told, and who of them has nothing to be compared with. */
struct knowledge {
	bool has_ethernet, has_speed, has_firmware, lacks_peers;
	host_names unlike, hiding, unprivileged;
	struct phrase unseen;
};

static void learn(struct knowledge *known, const struct compared_host *host)
{
	if (host->rail_count && host->links.at[0].rail->kind->count < KIND_MIN)
		vec_push(&known->unlike, host->host->name);
	if (host->host->engine.has_hidden_links)
		vec_push(&known->hiding, host->host->name);
	vec_for_each(link, &host->links) {
		const struct value *facts = link->history->facts;

		known->has_ethernet |=
			strcmp(value_text(facts[FACT_LINK_LAYER]), "InfiniBand") != 0;
		known->has_speed |= value_is_known(facts[FACT_SPEED]);
		known->has_firmware |= value_is_known(facts[FACT_FIRMWARE]);
		if (history_list_unseen(link->history, &known->unseen))
			vec_push(&known->unprivileged, host->host->name);
		known->lacks_peers |= !link->peers.count && (link->symptoms & TIMEOUT_SYMPTOM);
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
	const uint64_t pause = SIGNAL_MASK(MEANS_PAUSE_SENT) | SIGNAL_MASK(MEANS_PAUSE_FRAMES_SENT);
	struct knowledge known = { 0 };

	vec_for_each(host, &corr->hosts)
		if (host->is_in_scope)
			learn(&known, host);
	if (known.lacks_peers)
		add_note(corr, "rdmastat-fleet(8) says how each input comes by peers",
			 "shared-peer was not judged for links that time out and whose peers are "
			 "unknown");
	note_hosts(corr, &known.unlike, "too few hosts are like these to compare them with", "");
	note_hosts(corr, &known.hiding, "links in other network namespaces were not seen",
		   "give the exporter or the recorder \"netns all\"");
	note_hosts(corr, &known.unprivileged,
		   phrase_of("not looked at, for lack of privilege (%s)", known.unseen.text).text,
		   "run \"rdmastat check\" there as root");
	if (!corr->verdict.links)
		return;
	if (known.has_ethernet && !(corr->fleet->signals & pause))
		add_note(corr, "", "pause-source was not judged: no link has counters of pause");
	if (!(corr->fleet->signals & TIMEOUT_SYMPTOM))
		add_note(corr, "",
			 "went-silent and shared-peer were not judged: no link has a counter of "
			 "timeouts");
	if (!known.has_speed)
		add_note(corr, "", "slow-link was not judged: no link's speed is known");
	if (!known.has_firmware)
		add_note(corr, "", "odd-firmware was not judged: no link's firmware is known");
}
