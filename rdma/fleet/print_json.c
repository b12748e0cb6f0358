// SPDX-License-Identifier: GPL-2.0-or-later
/* A fleet's verdict, for programs. */
#include "print.h"

#define TIME_DECIMALS 3

/* The keys that every row has. */
struct entry {
	const char *role;
	enum health health;
	const struct fleet_host *host;
	const struct fleet_link *link;
	const char *rule, *problem, *cause, *next;
	int64_t time_ns;
};

static void open_entry(struct json *json, const struct entry *entry)
{
	json_object_open(json, NULL);
	json_string(json, "role", entry->role);
	json_string(json, "status", health_name(entry->health));
	json_string(json, "host", entry->host ? entry->host->name : NULL);
	json_string(json, "ifname", entry->link ? entry->link->ifname : NULL);
	if (entry->link)
		json_u64(json, "port", entry->link->port);
	else
		json_null(json, "port");
	if (entry->host && entry->link && entry->link->netns[0])
		json_string(json, "netns", entry->link->netns);
	json_string(json, "rule", entry->rule);
	json_string(json, "problem", entry->problem);
	json_string(json, "cause", entry->cause);
	json_string(json, "next", entry->next);
	if (entry->time_ns > 0)
		json_decimal(json, "time", ns_to_seconds(entry->time_ns), TIME_DECIMALS);
}

static void put_suspect(struct json *json, const struct fleet_suspect *suspect, size_t rank)
{
	open_entry(json, &(struct entry){ "suspect", suspect->health, suspect->host, suspect->link,
					  suspect->rule, suspect->problem.text, suspect->cause,
					  suspect->next, suspect->time_ns });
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
	struct entry entry = { "victim",      HEALTH_WARNING, victim->host,	 victim->link,
			       "unexplained", problem.text,   unexplained_cause, unexplained_next };
	struct phrase cause = { "" };

	if (suspect) {
		phrase_add(&cause, "It probably suffers from the suspect %.150s.",
			   suspect->host   ? suspect->host->name
			   : suspect->peer ? suspect->peer
					   : "switch");
		entry.rule = suspect->rule;
		entry.cause = cause.text;
		entry.next = "See to the suspect first.";
	}
	open_entry(json, &entry);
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
	vec_for_each(problem, &verdict->problems) {
		open_entry(json, &(struct entry){
					 "silent", HEALTH_UNKNOWN, .rule = "input", problem->what,
					 .next = problem->hint[0] ? problem->hint : NULL });
		json_object_close(json);
	}
	vec_for_each(silence, &verdict->silent) {
		open_entry(json,
			   &(struct entry){ "silent", HEALTH_UNKNOWN, silence->host, silence->link,
					    silence->rule, silence->problem.text, NULL,
					    silence->next, silence->time_ns });
		json_object_close(json);
	}
	json_array_close(json);
}
