// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/culprits.h"

#include "output/label_fields.h"

#define SHARE_DECIMALS 4

static bool is_shared(const void *culprit)
{
	return ((const struct culprit *)culprit)->owner.kind == OWNER_SHARED;
}

static bool has_peer_name(const void *culprit)
{
	return ((const struct culprit *)culprit)->with_peer_name;
}

static struct value get_peer(const void *subject)
{
	const struct culprit *culprit = subject;

	return peer_value(culprit->has_peer ? &culprit->peer : NULL);
}

const struct field culprit_owner_fields[] = {
	{ PART(struct culprit, owner, owner_kind_fields) },
	{ "pids", .when = is_shared, MEMBER(struct culprit, pids) },
	{ PART(struct culprit, workload, workload_fields) },
	{ "peer", .get = get_peer },
	{ "peer_name", .when = has_peer_name, MEMBER(struct culprit, peer_name) },
	{ 0 },
};

/* The subject of a record. */
struct shown_culprit {
	const struct link *link;
	struct culprit culprit;
	const char *counter, *note, *cause, *next;
	struct value delta, total, share;
	bool is_rest;
};

const struct field culprit_fields[] = {
	{ PART_AT(struct shown_culprit, link, indexed_link_fields) },
	{ "lqpn", MEMBER(struct shown_culprit, culprit.lqpns) },
	{ PART(struct shown_culprit, culprit, culprit_owner_fields) },
	{ "counter", MEMBER(struct shown_culprit, counter) },
	{ "delta", MEMBER(struct shown_culprit, delta) },
	{ "total", MEMBER(struct shown_culprit, total) },
	{ "share", MEMBER(struct shown_culprit, share) },
	{ "unexplained", MEMBER(struct shown_culprit, is_rest) },
	{ "note", MEMBER(struct shown_culprit, note) },
	{ "cause", MEMBER(struct shown_culprit, cause) },
	{ "next", MEMBER(struct shown_culprit, next) },
	{ 0 },
};

static void write_culprit(struct writer *writer, const struct locate_result *result,
			  const struct culprit *culprit)
{
	const bool is_rest = culprit == &result->rest;
	struct shown_culprit shown = { result->link,	    *culprit,
				       result->counter,	    is_rest ? result->why : NULL,
				       result->info->cause, result->info->next,
				       .is_rest = is_rest };

	if (!is_rest || result->is_balanced) {
		shown.delta = number_value(culprit->delta);
		shown.total = number_value(culprit->total);
		shown.share = real_value(culprit_share(culprit), SHARE_DECIMALS);
	}
	write_record(writer, culprit_fields, &shown);
}

void write_culprits(struct writer *writer, const void *subject)
{
	const struct locate_result *result = subject;

	vec_for_each(culprit, &result->culprits)
		write_culprit(writer, result, culprit);
	if (result->rest.delta || !result->is_balanced)
		write_culprit(writer, result, &result->rest);
}

void locate_result_free(struct locate_result *result)
{
	vec_for_each(culprit, &result->culprits) {
		vec_free(&culprit->lqpns);
		vec_free(&culprit->pids);
	}
	vec_free(&result->culprits);
}
