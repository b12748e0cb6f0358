// SPDX-License-Identifier: GPL-2.0-or-later
/* How a host, a switch or the whole fleet becomes a suspect. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/hostlist.h"
#include "fleet/suspects.h"

/* By chance, a rail may be bad on this many times as many hosts as the others are. */
#define RAIL_FACTOR 3

struct sentence sentence_of(const char *format, ...)
{
	struct sentence sentence;

	FORMAT_INTO(sentence.text, format);
	return sentence;
}

struct phrase signal_phrase(enum counter_signal signal, double rate)
{
	const bool is_time = signal == MEANS_PAUSE_SENT || signal == MEANS_PAUSE_RECEIVED;
	const double value = is_time ? pause_percent(rate) : rate;
	const int decimals = value >= 10 || value < 0.005 ? 0 : value >= 0.1 ? 1 : 2;

	return phrase_of("%.*f%s", decimals, value, is_time ? "% of the time" : "/s");
}

struct phrase level_phrase(const struct counter_history *counter)
{
	/* A few events say more as a number than as a rate. */
	if (counter->level < 1)
		return phrase_of("%.60s +%" PRIu64, counter->name, counter->total);
	return phrase_of("%.60s %.40s", counter->name,
			 signal_phrase(counter->info->signal, counter->level).text);
}

struct sentence finding_sentence(const struct finding *finding)
{
	const struct sentence problem = finding_problem(finding);

	if (!finding_is_growth(finding))
		return problem;
	return sentence_of("%s%s%.60s +%" PRIu64 " (%s)", problem.text, problem.text[0] ? ": " : "",
			   finding->counter, finding->amount,
			   signal_phrase(finding->info->signal, finding->rate).text);
}

struct fault fault_of_difference(struct compared_link *link, const struct rule *rule,
				 struct value usual, size_t votes)
{
	return (struct fault){
		link,
		rule->fleet_name ? rule->fleet_name : rule->name,
		MAX(rule->level, HEALTH_WARNING),
		sentence_of("%s is %s, and %s on %zu host%s like it", fact_table[rule->fact].words,
			    fact_phrase(rule->fact, link->history->facts[rule->fact]).text,
			    fact_phrase(rule->fact, usual).text, votes, plural(votes)),
		rule->cause,
		rule->next
	};
}

void add_note(struct correlation *corr, const char *hint, const char *format, ...)
{
	struct stat_error note = { ENODATA };

	FORMAT_INTO(note.what, format);
	error_hint(&note, "%s", hint);
	vec_push(&corr->verdict.notes, note);
}

/* The job that was asked for if the host has it, or else the last that the link or the host got. */
static const char *job_of(const struct correlation *corr, const struct compared_host *host,
			  const struct compared_link *link)
{
	const id_list *jobs = link && link->qps->jobs.count ? &link->qps->jobs : &host->jobs;

	if (corr->verdict.job && host->is_in_scope)
		return corr->verdict.job;
	return jobs->count ? corr->fleet->job_names.names.at[*vec_last(jobs)] : NULL;
}

struct fleet_suspect *suspect_of(const struct compared_host *host, const char *rule)
{
	vec_for_each(suspect, &host->suspects)
		if (strcmp((*suspect)->rule, rule) == 0)
			return *suspect;
	return NULL;
}

static void add_link(struct fleet_suspect *suspect, const struct fault *fault)
{
	struct compared_link *link = fault->link;

	if (!link)
		return;
	if (suspect->link != &link->history->link && link->suspect != suspect &&
	    link->oddity != suspect)
		suspect->more_links++;
	*(fault->is_oddity ? &link->oddity : &link->suspect) = suspect;
}

struct fleet_suspect *accuse(struct correlation *corr, struct compared_host *host,
			     const struct fault *fault)
{
	const char *rule = fault->rule ? fault->rule : corr->pass->rule;
	struct fleet_suspect *suspect = host ? suspect_of(host, rule) : NULL;
	struct compared_link *link = fault->link;

	if (suspect) {
		suspect->level = MAX(suspect->level, fault->level);
		suspect->has_recovered = false;
		add_link(suspect, fault);
		return NULL;
	}
	suspect = xcalloc(1, sizeof(*suspect));
	*suspect = (struct fleet_suspect){ rule,
					   fault->level,
					   .time_ns = fault->time_ns,
					   .problem = fault->problem,
					   .cause = fault->cause,
					   .next = fault->next,
					   .by = corr->pass,
					   .signal = fault->signal,
					   .serial = corr->verdict.suspects.count,
					   .tier = TIER_ALONE,
					   .strength = fault->strength,
					   .has_recovered = fault->has_recovered };
	if (link) {
		suspect->link = &link->history->link;
		suspect->rail = link->rail;
	}
	add_link(suspect, fault);
	if (host) {
		suspect->host = host->host;
		suspect->job = job_of(corr, host, link);
		vec_push(&host->suspects, suspect);
	}
	vec_push(&corr->verdict.suspects, suspect);
	return suspect;
}

struct phrase common_phrase(const history_list *links)
{
	struct phrase phrase = { "" };
	const struct history *first = links->count ? links->at[0] : NULL;

	for (enum fact_id id = 0; first && id < FACT_COUNT; id++)
		if (((fact_table[id].flags & FACT_OF_DEVICE) || id == FACT_LINK_LAYER ||
		     (id == FACT_STATE && !history_is_active(first))) &&
		    value_is_known(first->facts[id]) &&
		    !vec_any(link, links, value_compare((*link)->facts[id], first->facts[id])))
			phrase_add(&phrase, "%s is %.40s", fact_table[id].words,
				   fact_phrase(id, first->facts[id]).text);
	if (first && !vec_any(link, links, strcmp((*link)->link.name, first->link.name) != 0))
		phrase_add(&phrase, "the device is %s", first->link.name);
	return phrase;
}

static const char *fold_members(struct fleet *fleet, const struct fleet_suspect *suspect)
{
	host_names names = { 0 };
	const char *kept;
	char *text;

	vec_for_each(host, &suspect->members)
		vec_push(&names, (*host)->name);
	text = hostlist_fold(&names);
	kept = fleet_text(fleet, text);
	free(text);
	vec_free(&names);
	return kept;
}

/* Makes the faults of the suspect's rail its own, or all if it has none. */
static void add_members(struct correlation *corr, struct fleet_suspect *suspect,
			const fault_list *faults, uint64_t symptoms)
{
	history_list links = { 0 };
	int64_t last_ns = 0;
	bool is_in_use = false;

	vec_for_each(fault, faults) {
		struct compared_link *link = fault->link;

		if (suspect->rail && link->rail != suspect->rail)
			continue;
		link->suspect = suspect;
		vec_push(&links, (struct history *)link->history);
		if (!suspect->members.count || *vec_last(&suspect->members) != link->host->host)
			vec_push(&suspect->members, link->host->host);
		suspect->signal = fault->signal;
		suspect->level = MAX(suspect->level, fault->level);
		suspect->time_ns = earlier_time(suspect->time_ns, fault->time_ns);
		last_ns = MAX(last_ns, fault->time_ns ? fault->time_ns : INT64_MAX);
		suspect->has_member_in_scope |= link->host->is_in_scope;
		is_in_use |=
			!link->host->is_idle || fault->time_ns || fault->level < HEALTH_CRITICAL;
	}
	suspect->member_range = fold_members(corr->fleet, suspect);
	suspect->common = common_phrase(&links);
	if (last_ns - suspect->time_ns <= LEVEL_WINDOW_NS + corr->fleet->step_ns)
		phrase_add(&suspect->common, "all began together");
	suspect->strength = (double)suspect->members.count;
	if (suspect->time_ns && suspect->level == HEALTH_CRITICAL)
		suspect->tier = TIER_HARD_FAULT;
	vec_free(&links);
	if (!is_in_use)
		return;
	vec_for_each(fault, faults)
		if (fault->link->suspect == suspect && fault->link->host->is_in_scope)
			add_victim(suspect, fault->link, symptoms);
	explain(corr, suspect, symptoms, 0, RELATED_ANYHOW);
}

static void accuse_switch(struct correlation *corr, const struct fault *first,
			  const fault_list *faults, uint64_t symptoms)
{
	const struct rail *rail = first->link->rail;
	const struct fault shared = {
		first->link,
		"bad-rail",
		first->level,
		sentence_of("this rail is bad on %zu of %zu hosts; on %s, %s", rail->bad,
			    rail->kind->count, first->link->host->host->name, first->problem.text),
		"One rail is bad on many hosts, so what they share is more likely at fault than "
		"each of them: a switch, its uplinks or its settings.",
		"Find the switch that these hosts' links go to, and read its log and counters."
	};

	add_members(corr, accuse(corr, NULL, &shared), faults, symptoms);
}

/* Whether the rail is bad on too many more hosts than the other rails for a coincidence. */
static bool stands_out(const struct rail *rail)
{
	const struct compared_host *host = rail->kind->hosts[0];
	size_t on_others = 0, by_chance;

	for (size_t i = 0; i < host->rail_count; i++)
		on_others += host->links.at[i].rail == rail ? 0 : host->links.at[i].rail->bad;
	by_chance = host->rail_count > 1 ? RAIL_FACTOR * on_others / (host->rail_count - 1) : 0;
	return rail->bad >= by_chance + (rail->kind->count <= 16 ? 3 : 4);
}

static int place_order(const void *a, const void *b)
{
	const struct compared_link *left = ((const struct fault *)a)->link;
	const struct compared_link *right = ((const struct fault *)b)->link;

	return left->host != right->host ? COMPARE(left->host, right->host) : COMPARE(left, right);
}

int fault_order(const void *a, const void *b)
{
	const struct fault *left = a, *right = b;

	if (left->link->host->is_in_scope != right->link->host->is_in_scope)
		return left->link->host->is_in_scope ? -1 : 1;
	if (left->time_ns != right->time_ns)
		return earlier_time(left->time_ns, right->time_ns) == left->time_ns ? -1 : 1;
	if (left->strength != right->strength)
		return COMPARE(right->strength, left->strength);
	return left->link != right->link ? place_order(a, b)
					 : strcmp(left->problem.text, right->problem.text);
}

void accuse_switches(struct correlation *corr, fault_list *faults, uint64_t symptoms)
{
	vec_sort(faults, place_order);
	vec_for_each(rail, &corr->rails)
		(*rail)->bad = (*rail)->is_bad = 0;
	for (size_t i = 0; i < faults->count; i++)
		if (faults->at[i].link->rail &&
		    (!i || faults->at[i - 1].link != faults->at[i].link))
			faults->at[i].link->rail->bad++;
	vec_for_each(fault, faults) {
		struct rail *rail = fault->link->rail;

		if (rail && !rail->is_bad && stands_out(rail)) {
			rail->is_bad = true;
			accuse_switch(corr, fault, faults, symptoms);
		}
	}
	vec_keep(fault, faults, !fault->link->rail || !fault->link->rail->is_bad);
}

bool is_fleet_wide(const struct correlation *corr, size_t hosts)
{
	return 2 * hosts > corr->by_kind.count &&
	       (hosts >= KIND_MIN || (hosts > 1 && hosts == corr->by_kind.count));
}

void accuse_fleet(struct correlation *corr, fault_list *faults, uint64_t symptoms)
{
	struct fault shared = {
		.rule = "fleet-wide",
		.cause = "Most hosts have this fault, so its cause is something that they share: "
			 "the switches, their power or subnet manager, a setting, or a batch of "
			 "hardware or firmware.",
		.next = "Look at the fabric, and at what last changed everywhere. Drain no host."
	};
	size_t hosts = 0, links = 0;

	vec_sort(faults, place_order);
	for (size_t i = 0; i < faults->count; i++) {
		hosts += !i || faults->at[i - 1].link->host != faults->at[i].link->host;
		links += !i || faults->at[i - 1].link != faults->at[i].link;
	}
	if (!is_fleet_wide(corr, hosts))
		return;
	shared.problem = sentence_of("%zu links are bad on %zu of %zu hosts; on %s, %s", links,
				     hosts, corr->by_kind.count, faults->at->link->host->host->name,
				     faults->at->problem.text);
	add_members(corr, accuse(corr, NULL, &shared), faults, symptoms);
	faults->count = 0;
}
