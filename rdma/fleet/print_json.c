// SPDX-License-Identifier: GPL-2.0-or-later
/* A fleet's verdict, for programs. */
#include "print.h"

#include "output/fleet_row.h"

static void put_suspect(struct json *json, const struct fleet_suspect *suspect, size_t rank)
{
	fleet_row_open(json,
		       &(struct fleet_row){ "suspect", suspect->health, suspect->host,
					    suspect->link, suspect->rule, suspect->problem.text,
					    suspect->cause, suspect->next, suspect->time_ns });
	json_u64(json, "rank", rank);
	json_string(json, "job", suspect->job);
	json_u64(json, "victims", suspect->victims.count);
	if (suspect->more_links)
		json_u64(json, "more_links", suspect->more_links);
	if (suspect->peer)
		json_string(json, "peer", suspect->peer);
	if (suspect->members.count) {
		char *members = fold_members(suspect);

		json_string(json, "hosts", members);
		free(members);
	}
	json_object_close(json);
}

/* `suspect` is NULL if none explains it. */
static void put_victim(struct json *json, const struct fleet_victim *victim,
		       const struct fleet_suspect *suspect, size_t rank)
{
	const struct phrase problem = victim->symptom < SIGNAL_COUNT || !suspect
					      ? fleet_level_phrase(victim->link, victim->symptom)
					      : suspect->problem;
	struct fleet_row row = {
		"victim",      HEALTH_WARNING, victim->host,	  victim->link,
		"unexplained", problem.text,   unexplained_cause, unexplained_next
	};
	struct phrase cause = { "" };

	if (suspect) {
		phrase_add(&cause, "It probably suffers from the suspect %.150s.",
			   suspect->host   ? suspect->host->name
			   : suspect->peer ? suspect->peer
					   : "switch");
		row.rule = suspect->rule;
		row.cause = cause.text;
		row.next = "See to the suspect first.";
	}
	fleet_row_open(json, &row);
	if (suspect)
		json_u64(json, "suspect_rank", rank);
	json_object_close(json);
}

void print_verdict_json(struct json *json, const struct fleet_verdict *verdict)
{
	json_array_open(json, NULL);
	for (size_t i = 0; i < verdict->suspects.count; i++)
		put_suspect(json, verdict->suspects.at[i], i + 1);
	for (size_t i = 0; i < verdict->suspects.count; i++)
		vec_for_each(victim, &verdict->suspects.at[i]->victims)
			put_victim(json, victim, verdict->suspects.at[i], i + 1);
	vec_for_each(victim, &verdict->unexplained)
		put_victim(json, victim, NULL, 0);
	vec_for_each(problem, &verdict->problems)
		fleet_row_of_problem(json, problem);
	vec_for_each(silence, &verdict->silent) {
		fleet_row_open(json, &(struct fleet_row){ "silent", HEALTH_UNKNOWN, silence->host,
							  silence->link, silence->rule,
							  silence->problem.text, NULL,
							  silence->next, silence->time_ns });
		json_object_close(json);
	}
	json_array_close(json);
}
