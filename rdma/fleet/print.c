// SPDX-License-Identifier: GPL-2.0-or-later
/* A fleet's verdict as rows. */
#include "print.h"

#include "cmd/fleet.h"

struct result {
	const struct fleet_verdict *verdict;
	enum extent extent;
};

static void write_row(struct writer *writer, struct fleet_row row)
{
	write_record(writer, fleet_fields, &row);
}

static void write_suspect(struct writer *writer, const struct fleet_suspect *suspect, size_t rank)
{
	write_row(writer,
		  (struct fleet_row){
			  "suspect", suspect->level, suspect->host ? suspect->host->name : NULL,
			  suspect->link, suspect->rule, suspect->problem.text, suspect->cause,
			  suspect->next, suspect->time_ns, rank, suspect->victims.count,
			  suspect->more_links, .job = suspect->job, .peer = suspect->peer,
			  .hosts = suspect->member_range, .common = suspect->common.text,
			  .is_fleet_wide = suspect_is_fleet(suspect) });
}

/* `suspect` is NULL if none explains it. */
static void write_victim(struct writer *writer, const struct fleet_victim *victim,
			 const struct fleet_suspect *suspect, size_t rank)
{
	const struct phrase symptom =
		victim->symptom ? level_phrase(victim->symptom) : (struct phrase){ "" };
	struct fleet_row row = { "victim",	    victim->level,    victim->host->name,
				 victim->link,	    "unexplained",    symptom.text,
				 unexplained_cause, unexplained_next, .suspect_rank = rank };
	struct phrase cause = { "" };

	if (suspect) {
		phrase_add(&cause, "It probably suffers from the suspect %.150s.",
			   suspect->host   ? suspect->host->name
			   : suspect->peer ? suspect->peer
			   : suspect->link ? "switch"
					   : "fabric");
		row.rule = suspect->rule;
		row.problem = victim->symptom ? symptom.text : suspect->problem.text;
		row.cause = cause.text;
		row.next = "See to the suspect first.";
	}
	write_row(writer, row);
}

static void write_group(struct writer *writer, const struct finding_group *group)
{
	vec_for_each(each, &group->hosts) {
		const struct finding *finding = each->finding;
		const struct sentence problem = finding_sentence(finding);

		write_row(writer,
			  (struct fleet_row){
				  "finding", finding->level, each->host->name,
				  finding->history ? &finding->link : NULL, finding->rule->name,
				  problem.text, finding_cause(finding), finding_next(finding),
				  finding->from_ns, .counter = finding->counter,
				  .amount = finding_is_growth(finding) ? finding->amount : 0,
				  .common = group->common.text,
				  .is_fleet_wide = group->is_fleet_wide });
	}
}

static void write_rows(struct writer *writer, const void *result)
{
	const struct fleet_verdict *verdict = ((const struct result *)result)->verdict;

	vec_for_each(owner, &verdict->owners)
		write_row(writer, (struct fleet_row){ "peer", verdict->level, owner->host->name,
						      owner->link, .peer = owner->address });
	for (size_t i = 0; i < verdict->suspects.count; i++)
		write_suspect(writer, verdict->suspects.at[i], i + 1);
	for (size_t i = 0; i < verdict->suspects.count; i++)
		vec_for_each(victim, &verdict->suspects.at[i]->victims)
			write_victim(writer, victim, verdict->suspects.at[i], i + 1);
	vec_for_each(victim, &verdict->unexplained)
		write_victim(writer, victim, NULL, 0);
	vec_for_each(group, &verdict->groups)
		write_group(writer, group);
	vec_for_each(problem, &verdict->problems)
		write_row(writer, fleet_row_of_problem(problem));
	vec_for_each(silence, &verdict->silent)
		write_row(writer,
			  (struct fleet_row){ "silent", HEALTH_UNKNOWN, silence->host->name,
					      silence->link, silence->rule, silence->problem.text,
					      NULL, silence->next, silence->time_ns });
}

static void write_prose(struct writer *writer, const void *subject)
{
	const struct result *result = subject;

	print_verdict_text(writer->out, result->verdict, result->extent);
}

void print_verdict(struct writer *writer, const struct fleet_verdict *verdict, enum extent extent)
{
	static const struct printout printout = { write_prose, write_rows, fleet_fields };

	write_result(writer, &printout, &(struct result){ verdict, extent });
}
