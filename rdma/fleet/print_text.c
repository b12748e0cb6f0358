// SPDX-License-Identifier: GPL-2.0-or-later
/* A fleet's verdict, for people. */
#include <sys/param.h>

#include "base/hostlist.h"
#include "output/advice.h"
#include "output/units.h"
#include "print.h"

#define FEW 5
#define INDENT 4

/* Frees the list. */
static void put_hosts(struct out *out, host_names *names)
{
	char *text = hostlist_fold(names);

	out_text(out, text);
	if (names->count > 2)
		out_format(out, " (%zu)", names->count);
	free(text);
	vec_free(names);
}

char *fold_members(const struct fleet_suspect *suspect)
{
	host_names names = { 0 };
	char *text;

	vec_for_each(host, &suspect->members)
		vec_push(&names, (*host)->name);
	text = hostlist_fold(&names);
	vec_free(&names);
	return text;
}

static void put_link(struct out *out, const struct link *link)
{
	if (!link)
		return;
	out_char(out, ' ');
	out_text(out, link->name);
	out_format(out, "/%u", link->port);
	if (link->netns.name[0]) {
		out_string(out, " netns ");
		out_text(out, link->netns.name);
	}
}

static void put_subject(struct out *out, const struct fleet_suspect *suspect)
{
	if (suspect->host) {
		out_text(out, suspect->host->name);
	} else if (suspect->peer) {
		out_string(out, "peer ");
		out_text(out, suspect->peer);
	} else {
		out_string(out, suspect->link ? "the switch of rail" : "the whole fleet");
	}
	put_link(out, suspect->link);
	if (suspect->more_links)
		out_format(out, " and %zu more link%s", suspect->more_links,
			   plural(suspect->more_links));
}

static void put_headline(struct out *out, const struct fleet_suspect *suspect)
{
	out_string(out, "suspect ");
	put_subject(out, suspect);
	if (suspect->job) {
		out_string(out, ", job ");
		out_text(out, suspect->job);
	}
	out_string(out, ": ");
	out_text(out, suspect->problem.text);
	if (suspect->time_ns)
		out_format(out, " (at %s)", date_and_time(suspect->time_ns, 0).text);
}

/* One line, with the worst of the first kind of symptom that any of them has. */
static void put_victims(struct out *out, const struct fleet_victim *victims, size_t count)
{
	const struct fleet_victim *worst = victims;
	host_names names = { 0 };

	for (const struct fleet_victim *victim = victims; victim < victims + count; victim++) {
		vec_push(&names, victim->host->name);
		if (symptom_is_worse(victim->symptom, worst->symptom))
			worst = victim;
	}
	put_hosts(out, &names);
	if (worst->symptom) {
		out_string(out, count > 1 ? ", with up to " : ", with ");
		out_text(out, level_phrase(worst->symptom).text);
	}
	out_char(out, '\n');
}

static void put_common(struct out *out, const struct phrase *common)
{
	if (!common->text[0])
		return;
	out_format(out, "%*sIn common: ", INDENT, "");
	out_text(out, common->text);
	out_char(out, '\n');
}

static void put_suspect(struct out *out, const struct fleet_suspect *suspect, size_t rank)
{
	out_format(out, "%zu. %s %s, ", rank, health_name(suspect->level), suspect->rule);
	put_headline(out, suspect);
	out_char(out, '\n');
	out_explanation(out, INDENT, NULL, suspect->cause, suspect->next);
	if (suspect->members.count) {
		char *members = fold_members(suspect);

		out_format(out, "%*sHosts: ", INDENT, "");
		out_text(out, members);
		out_char(out, '\n');
		free(members);
	}
	put_common(out, &suspect->common);
	if (suspect->victims.count &&
	    (!suspect->members.count || suspect->victims.count > suspect->members.count)) {
		out_format(out, "%*sVictims: ", INDENT, "");
		put_victims(out, suspect->victims.at, suspect->victims.count);
	}
}

static void put_suspects(struct out *out, const struct fleet_verdict *verdict, size_t shown)
{
	const size_t count = verdict->suspects.count;
	host_names rest = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct fleet_suspect *suspect = verdict->suspects.at[i];

		if (i < shown)
			put_suspect(out, suspect, i + 1);
		else if (suspect->host)
			vec_push(&rest, suspect->host->name);
	}
	if (count > shown) {
		out_format(out, "%zu more suspect%s, which -d shows%s", count - shown,
			   plural(count - shown), rest.count ? ": " : "");
		put_hosts(out, &rest);
		out_char(out, '\n');
	}
	vec_free(&rest);
}

static void put_unexplained(struct out *out, const struct fleet_verdict *verdict)
{
	enum health level = HEALTH_OK;

	vec_for_each(victim, &verdict->unexplained)
		level = MAX(level, victim->level);
	if (!level)
		return;
	out_format(out, "%s unexplained, victims ", health_name(level));
	put_victims(out, verdict->unexplained.at, verdict->unexplained.count);
	out_explanation(out, INDENT, NULL, unexplained_cause, unexplained_next);
}

static void put_finding(struct out *out, const struct host_finding *worst)
{
	out_text(out, worst->host->name);
	put_link(out, worst->finding->history ? &worst->finding->link : NULL);
	out_string(out, ": ");
	out_text(out, finding_sentence(worst->finding).text);
}

static void put_group(struct out *out, const struct finding_group *group, bool in_full,
		      bool is_dated)
{
	const struct finding *worst = group->worst.finding;
	host_names names = { 0 };

	out_format(out, "%s %s%s on ", worst->level ? health_name(worst->level) : "NOTE",
		   worst->rule->name, group->is_fleet_wide ? ", fleet-wide," : "");
	if (group->hosts.count > 1) {
		vec_for_each(each, &group->hosts)
			vec_push(&names, each->host->name);
		put_hosts(out, &names);
		out_string(out, "; worst on ");
	}
	put_finding(out, &group->worst);
	if (is_dated && worst->from_ns)
		out_format(out, " (at %s)", date_and_time(worst->from_ns, 0).text);
	out_char(out, '\n');
	if (in_full) {
		out_explanation(out, INDENT, NULL, finding_cause(worst), finding_next(worst));
		put_common(out, &group->common);
	}
}

/* Hosts that are silent in one way share a line. Past the first few ways, all the rest do. */
static void put_silent(struct out *out, const struct fleet_verdict *verdict, size_t shown)
{
	const struct fleet_silence *silent = verdict->silent.at;
	const size_t count = verdict->silent.count;
	bool *is_done = xcalloc(count + 1, sizeof(*is_done));

	for (size_t first = 0, lines = 0; first < count; first++) {
		const bool is_rest = lines == shown;
		host_names names = { 0 };
		size_t hosts;

		if (is_done[first])
			continue;
		for (size_t i = first; i < count; i++) {
			if (is_done[i] || (!is_rest && strcmp(silent[i].problem.text,
							      silent[first].problem.text) != 0))
				continue;
			is_done[i] = true;
			vec_push(&names, silent[i].host->name);
		}
		hosts = names.count;
		out_string(out, "UNKNOWN silent ");
		put_hosts(out, &names);
		put_link(out, hosts == 1 ? silent[first].link : NULL);
		out_string(out, ": ");
		out_text(out, is_rest ? "for other reasons, which -d shows"
				      : silent[first].problem.text);
		if (hosts == 1 && silent[first].time_ns)
			out_format(out, " (at %s)", date_and_time(silent[first].time_ns, 0).text);
		out_char(out, '\n');
		lines++;
	}
	free(is_done);
}

static void put_errors(struct out *out, const char *label, const error_list *errors, size_t told)
{
	for (size_t i = 0; i < errors->count; i++) {
		if (i >= told) {
			out_format(out, "%s ", label);
			out_text(out, errors->at[i].what);
			out_char(out, '\n');
		}
		out_paragraph(out, INDENT,
			      "Next:", errors->at[i].hint[0] ? errors->at[i].hint : NULL);
	}
}

static void put_scope(struct out *out, const struct fleet_verdict *verdict)
{
	const struct amount from = date_and_time(verdict->from_ns, 0),
			    to = date_and_time(verdict->to_ns, 0);

	out_format(out, "%zu host%s with %zu link%s", verdict->hosts, plural(verdict->hosts),
		   verdict->links, plural(verdict->links));
	if (verdict->job) {
		out_string(out, " of job ");
		out_text(out, verdict->job);
	}
	out_format(out, ", from %s to %s", from.text, without_same_date(&to, &from));
}

/* Monitoring systems show the first line alone. Returns how many problems it has told. */
static size_t put_summary(struct out *out, const struct fleet_verdict *verdict)
{
	const size_t suspects = verdict->suspects.count;
	const bool tells_problem = verdict->level == HEALTH_UNKNOWN && verdict->problems.count;

	out_format(out, "RDMA %s - ", health_name(verdict->level));
	if (verdict->owners.count && !tells_problem) {
		out_format(out, "%s is ", verdict->owners.at->address);
		out_text(out, owners_phrase(&verdict->owners).text);
		out_string(out, "; ");
	}
	if (tells_problem) {
		out_text(out, verdict->problems.at[0].what);
	} else {
		if (suspects)
			out_format(out, "%zu suspect%s among ", suspects, plural(suspects));
		else
			out_string(out, verdict->owners.count ? "no suspect concerns it, among "
							      : "no suspect among ");
		put_scope(out, verdict);
	}
	if (suspects && !tells_problem) {
		out_string(out, suspects > 1 ? "; first " : ": ");
		put_subject(out, verdict->suspects.at[0]);
	}
	if (verdict->unexplained.count)
		out_format(out, "; unexplained trouble on %zu", verdict->unexplained.count);
	if (verdict->groups.count && !suspects && !tells_problem) {
		out_string(out,
			   verdict->groups.at[0].is_fleet_wide ? "; fleet-wide, as on " : "; ");
		put_finding(out, &verdict->groups.at[0].worst);
	} else if (verdict->groups.count) {
		out_format(out, "; %zu other finding%s", verdict->groups.count,
			   plural(verdict->groups.count));
	}
	if (verdict->silent.count)
		out_format(out, "; %zu silent", verdict->silent.count);
	out_char(out, '\n');
	return tells_problem;
}

void print_verdict_text(struct out *out, const struct fleet_verdict *verdict, enum extent extent)
{
	const size_t shown = extent == EXTENT_ALL ? SIZE_MAX : FEW;
	struct out text = { .fd = OUT_MEMORY };
	const size_t told = put_summary(&text, verdict);

	if (extent != EXTENT_LINE) {
		put_errors(&text, "UNKNOWN", &verdict->problems, told);
		put_suspects(&text, verdict, shown);
		put_unexplained(&text, verdict);
		for (size_t i = 0; i < verdict->groups.count; i++)
			put_group(&text, &verdict->groups.at[i],
				  verdict->suspects.count + i < shown, verdict->owners.count);
		put_silent(&text, verdict, shown);
		put_errors(&text, "NOTE", &verdict->notes, 0);
	}
	out_move_without_bars(out, &text);
	out_free(&text);
}
