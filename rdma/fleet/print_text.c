// SPDX-License-Identifier: GPL-2.0-or-later
/* A fleet's verdict, for people. */
#include <stdio.h>
#include <sys/param.h>

#include "base/hostlist.h"
#include "output/advice.h"
#include "output/units.h"
#include "print.h"

#define FEW 5
#define INDENT 4

/* Names and sentences come from other hosts, so all is escaped. */
static PRINTF_LIKE(2, 3) void put(struct out *out, const char *format, ...)
{
	char text[4 * sizeof(struct sentence)];

	FORMAT_INTO(text, format);
	out_text(out, text);
}

/* Frees the list. */
static void put_hosts(struct out *out, host_names *names)
{
	char *text = hostlist_fold(names);

	out_text(out, text);
	if (names->count > 2)
		put(out, " (%zu)", names->count);
	free(text);
	vec_free(names);
}

static void put_link(struct out *out, const struct link *link)
{
	if (link)
		put(out, " %s/%u%s%s", link->name, link->port, link->netns.name[0] ? " netns " : "",
		    link->netns.name);
}

static void put_time(struct out *out, int64_t time_ns)
{
	if (time_ns)
		put(out, " (at %s)", date_and_time(time_ns, 0).text);
}

/* An indented line, unless there is nothing to say. */
static void put_detail(struct out *out, const char *label, const char *text)
{
	if (!text || !text[0])
		return;
	put(out, "%*s%s: ", INDENT, "", label);
	out_text(out, text);
	out_char(out, '\n');
}

static void put_subject(struct out *out, const struct fleet_suspect *suspect)
{
	if (suspect->host)
		put(out, "%s", suspect->host->name);
	else if (suspect->peer)
		put(out, "peer %s", suspect->peer);
	else
		put(out, suspect->link ? "the switch of rail" : "the whole fleet");
	put_link(out, suspect->link);
	if (suspect->more_links)
		put(out, " and %zu more link%s", suspect->more_links, plural(suspect->more_links));
}

/* One line, with the worst of the first kind of symptom that any of them has. */
static void put_victims(struct out *out, const fleet_victims *victims)
{
	const struct counter_history *worst = NULL;
	host_names names = { 0 };

	vec_for_each(victim, victims) {
		vec_push(&names, victim->host->name);
		worst = symptom_is_worse(victim->symptom, worst) ? victim->symptom : worst;
	}
	put_hosts(out, &names);
	if (worst)
		put(out, ", with %s%s", victims->count > 1 ? "up to " : "",
		    level_phrase(worst).text);
	out_char(out, '\n');
}

static void put_suspect(struct out *out, const struct fleet_suspect *suspect, size_t rank)
{
	put(out, "%zu. %s %s, suspect ", rank, health_name(suspect->level), suspect->rule);
	put_subject(out, suspect);
	if (suspect->job)
		put(out, ", job %s", suspect->job);
	put(out, ": %s", suspect->problem.text);
	put_time(out, suspect->time_ns);
	out_char(out, '\n');
	out_explanation(out, INDENT, NULL, suspect->cause, suspect->next);
	put_detail(out, "Hosts", suspect->member_range);
	put_detail(out, "In common", suspect->common.text);
	if (suspect->victims.count > suspect->members.count) {
		put(out, "%*sVictims: ", INDENT, "");
		put_victims(out, &suspect->victims);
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
		put(out, "%zu more suspect%s, which -d shows%s", count - shown,
		    plural(count - shown), rest.count ? ": " : "");
		put_hosts(out, &rest);
		out_char(out, '\n');
	}
	vec_free(&rest);
}

static void put_unexplained(struct out *out, const fleet_victims *victims)
{
	enum health level = HEALTH_OK;

	vec_for_each(victim, victims)
		level = MAX(level, victim->level);
	if (!level)
		return;
	put(out, "%s unexplained, victims ", health_name(level));
	put_victims(out, victims);
	out_explanation(out, INDENT, NULL, unexplained_cause, unexplained_next);
}

static void put_finding(struct out *out, const struct host_finding *worst)
{
	put(out, "%s", worst->host->name);
	put_link(out, worst->finding->history ? &worst->finding->link : NULL);
	put(out, ": %s", finding_sentence(worst->finding).text);
}

static void put_group(struct out *out, const struct finding_group *group, bool in_full,
		      bool is_dated)
{
	const struct finding *worst = group->worst.finding;
	host_names names = { 0 };

	put(out, "%s %s%s on ", worst->level ? health_name(worst->level) : "NOTE",
	    worst->rule->name, group->is_fleet_wide ? ", fleet-wide," : "");
	if (group->hosts.count > 1) {
		vec_for_each(each, &group->hosts)
			vec_push(&names, each->host->name);
		put_hosts(out, &names);
		put(out, "; worst on ");
	}
	put_finding(out, &group->worst);
	put_time(out, is_dated ? worst->from_ns : 0);
	out_char(out, '\n');
	if (in_full) {
		out_explanation(out, INDENT, NULL, finding_cause(worst), finding_next(worst));
		put_detail(out, "In common", group->common.text);
	}
}

/* Hosts that are silent in one way share a line. Past the first few ways, all the rest do. */
static void put_silent(struct out *out, const struct fleet_verdict *verdict, size_t shown)
{
	VEC(const struct fleet_silence *) left = { 0 };

	vec_for_each(silence, &verdict->silent)
		vec_push(&left, silence);
	for (size_t lines = 0; left.count; lines++) {
		const struct fleet_silence *first = left.at[0];
		host_names names = { 0 };
		bool is_alone;

		vec_for_each(each, &left) {
			if (lines < shown &&
			    strcmp((*each)->problem.text, first->problem.text) != 0)
				continue;
			vec_push(&names, (*each)->host->name);
			*each = NULL;
		}
		vec_keep(each, &left, *each);
		is_alone = names.count == 1;
		put(out, "UNKNOWN silent ");
		put_hosts(out, &names);
		put_link(out, is_alone ? first->link : NULL);
		put(out, ": %s",
		    lines < shown ? first->problem.text : "for other reasons, which -d shows");
		put_time(out, is_alone ? first->time_ns : 0);
		out_char(out, '\n');
	}
	vec_free(&left);
}

static void put_errors(struct out *out, const char *label, const error_list *errors,
		       bool first_is_told)
{
	vec_for_each(err, errors) {
		if (err != errors->at || !first_is_told) {
			put(out, "%s %s", label, err->what);
			out_char(out, '\n');
		}
		out_paragraph(out, INDENT, "Next:", err->hint[0] ? err->hint : NULL);
	}
}

static void put_outcome(struct out *out, const struct fleet_verdict *verdict)
{
	const struct amount from = date_and_time(verdict->from_ns, 0),
			    to = date_and_time(verdict->to_ns, 0);
	const size_t suspects = verdict->suspects.count;

	if (verdict->owners.count)
		put(out, "%s is %s; ", verdict->owners.at->address,
		    owners_phrase(&verdict->owners).text);
	if (suspects)
		put(out, "%zu suspect%s", suspects, plural(suspects));
	else
		put(out, "no suspect%s", verdict->owners.count ? " concerns it," : "");
	put(out, " among %zu host%s with %zu link%s", verdict->hosts, plural(verdict->hosts),
	    verdict->links, plural(verdict->links));
	if (verdict->job)
		put(out, " of job %s", verdict->job);
	put(out, ", from %s to %s", from.text, without_same_date(&to, &from));
	if (suspects) {
		put(out, suspects > 1 ? "; first " : ": ");
		put_subject(out, verdict->suspects.at[0]);
	}
}

/* Monitoring systems show the first line alone. Returns whether it has told the first problem. */
static bool put_summary(struct out *out, const struct fleet_verdict *verdict)
{
	const bool tells_problem = verdict->level == HEALTH_UNKNOWN && verdict->problems.count;
	const size_t groups = verdict->groups.count;

	put(out, "RDMA %s - %s", health_name(verdict->level),
	    tells_problem ? verdict->problems.at[0].what : "");
	if (!tells_problem)
		put_outcome(out, verdict);
	if (verdict->unexplained.count)
		put(out, "; unexplained trouble on %zu", verdict->unexplained.count);
	if (groups && !verdict->suspects.count && !tells_problem) {
		put(out, verdict->groups.at[0].is_fleet_wide ? "; fleet-wide, as on " : "; ");
		put_finding(out, &verdict->groups.at[0].worst);
	} else if (groups) {
		put(out, "; %zu other finding%s", groups, plural(groups));
	}
	if (verdict->silent.count)
		put(out, "; %zu silent", verdict->silent.count);
	out_char(out, '\n');
	return tells_problem;
}

void print_verdict_text(struct out *out, const struct fleet_verdict *verdict, enum extent extent)
{
	const size_t shown = extent == EXTENT_ALL ? SIZE_MAX : FEW;
	struct out text = { .fd = OUT_MEMORY };
	const bool has_told_problem = put_summary(&text, verdict);

	if (extent != EXTENT_LINE) {
		put_errors(&text, "UNKNOWN", &verdict->problems, has_told_problem);
		put_suspects(&text, verdict, shown);
		put_unexplained(&text, &verdict->unexplained);
		for (size_t i = 0; i < verdict->groups.count; i++)
			put_group(&text, &verdict->groups.at[i],
				  verdict->suspects.count + i < shown, verdict->owners.count);
		put_silent(&text, verdict, shown);
		put_errors(&text, "NOTE", &verdict->notes, false);
	}
	out_move_without_bars(out, &text);
	out_free(&text);
}
