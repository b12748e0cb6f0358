// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/moves.h"

#include <stdio.h>

#define RATE_DECIMALS 3
#define LABEL_COLUMNS 7

static void add_throughput(struct moves *moves, const struct meter *driver,
			   const struct meter *port, const glob_list *globs)
{
	const bool has_parts = port || schema_roles(driver->schema, ROLES_ALL);

	for (enum counter_role role = ROLE_FIRST; has_parts && role < ROLE_END; role++)
		if (globs_allow(globs, counter_role_name(role)))
			moves->throughput[role] = meter_throughput(driver, port, role);
}

struct moves moves_of_link(const struct sampled_link *link, const glob_list *globs)
{
	const struct meter *const meters[] = { &link->driver, &link->port, &link->netdev };
	struct moves moves = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(meters); i++)
		if (meters[i]->schema)
			moves.meters[moves.count++] = meters[i];
	add_throughput(&moves, &link->driver, &link->port, globs);
	return moves;
}

struct moves moves_of_meter(const struct meter *meter, const glob_list *globs)
{
	struct moves moves = { .meters = { meter }, .count = meter->schema != NULL };

	add_throughput(&moves, meter, NULL, globs);
	return moves;
}

bool moves_hide(const struct moves *moves, const struct counter_info *info)
{
	return info->role && moves->throughput[info->role].sampled;
}

bool moves_any(const struct moves *moves, struct key_cache *keys)
{
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (moves->throughput[role].delta)
			return true;
	for (size_t each = 0; each < moves->count; each++) {
		const struct meter *meter = moves->meters[each];
		const struct key_set *set = keys_for(keys, meter->schema);

		vec_for_each(i, &meter->notable)
			if (set->key[*i].length &&
			    (meter->at[*i].delta || meter->at[*i].gauge_moved))
				return true;
	}
	return false;
}

static void write_json_key(const void *context, struct out *out, const char *name)
{
	(void)context;
	json_key(&(struct json){ .out = out, .after_value = true }, name);
}

struct key_cache moves_keys(const glob_list *globs)
{
	return (struct key_cache){ .globs = globs, .write = write_json_key, .after_value = "" };
}

enum member {
	DELTAS,
	RATES,
	GAUGES
};

static inline void print_value(struct out *out, const struct tally *tally, enum member member)
{
	if (member == GAUGES ? !tally->has_value : !tally->has_delta)
		out_string(out, "null");
	else if (member == RATES && tally->delta)
		out_decimal(out, tally->rate, RATE_DECIMALS);
	else
		out_u64(out, member == GAUGES ? tally->value : tally->delta);
}

static void print_meter(struct json *json, const struct key_set *keys, const struct meter *meter,
			enum member member, bool nonzero)
{
	struct key_printer printer = { json->out, keys, nonzero || member == GAUGES,
				       !json->after_value };

	vec_for_each(i, &meter->notable) {
		const struct tally *tally = &meter->at[*i];

		if (!tally->sampled || !keys->key[*i].length ||
		    (meter->info[*i]->kind == KIND_GAUGE) != (member == GAUGES) ||
		    (nonzero && !(member == GAUGES ? tally->value : tally->delta))) {
			keys_leave_out(&printer, *i);
		} else {
			keys_begin_value(&printer, *i);
			print_value(json->out, tally, member);
		}
	}
	keys_finish(&printer);
	json->after_value = !printer.is_first;
}

static void print_member(struct json *json, const char *name, struct key_cache *keys,
			 const struct moves *moves, enum member member, bool nonzero)
{
	/* A driver's own "rx_bytes" is the total of that name, and must not be there twice. */
	const unsigned int named =
		moves->count ? schema_roles(moves->meters[0]->schema, ROLES_NAMED) : 0;

	json_object_open(json, name);
	for (enum counter_role role = ROLE_FIRST; member != GAUGES && role < ROLE_END; role++) {
		const struct tally *total = &moves->throughput[role];

		if (total->sampled && (total->delta || !nonzero) && !(named >> role & 1)) {
			json_key(json, counter_role_name(role));
			print_value(json->out, total, member);
		}
	}
	for (size_t each = 0; each < moves->count; each++)
		print_meter(json, keys_for(keys, moves->meters[each]->schema), moves->meters[each],
			    member, nonzero);
	json_object_close(json);
}

void moves_json(struct json *json, struct key_cache *keys, const struct moves *moves, bool nonzero)
{
	bool has_gauges = false, has_saturated = false;

	print_member(json, "delta", keys, moves, DELTAS, nonzero);
	print_member(json, "rate", keys, moves, RATES, nonzero);
	for (size_t each = 0; each < moves->count; each++) {
		const struct meter *meter = moves->meters[each];

		vec_for_each(i, &meter->notable) {
			has_gauges |= meter->info[*i]->kind == KIND_GAUGE && meter->at[*i].sampled;
			if (!meter->at[*i].saturated)
				continue;
			if (!has_saturated)
				json_array_open(json, "saturated");
			has_saturated = true;
			json_string(json, NULL, meter->schema->name[*i].text);
		}
	}
	if (has_saturated)
		json_array_close(json);
	if (has_gauges)
		print_member(json, "gauge", keys, moves, GAUGES, nonzero);
}

struct sampler sampler_for(struct cli *cli, const struct request *request, unsigned int parts)
{
	return (struct sampler){
		.host = &cli->host,
		.selector = &request->links,
		.parts = parts,
		.globs = &request->counters,
		.filter = &request->filter,
		.budget = request->budget,
	};
}

struct phrase counting_advice(const struct sampled_link *link,
			      const struct sampled_process *process)
{
	struct phrase advice = { "its driver cannot count QPs" };
	char selection[24] = "all";
	int used = 0;

	if (!link->can_bind)
		return advice;
	if (process->owner.kind == OWNER_PROCESS)
		snprintf(selection, sizeof(selection), "pid %u", process->owner.pid);
	if (link->automatic)
		used = snprintf(advice.text, sizeof(advice.text),
				"rdma statistic qp set link " LINK_FMT " auto off; ",
				LINK_ARG(&link->link));
	snprintf(advice.text + used, sizeof(advice.text) - (size_t)used,
		 "rdma statistic qp bind link " LINK_FMT " %s", LINK_ARG(&link->link), selection);
	return advice;
}

void out_explanation(struct out *out, size_t indent, const char *meaning, const char *cause,
		     const char *next)
{
	const char *const paragraphs[][2] = { { "Means:", meaning },
					      { "Cause:", cause },
					      { "Next:", next } };

	for (size_t i = 0; i < ARRAY_SIZE(paragraphs); i++) {
		if (!paragraphs[i][1])
			continue;
		out_format(out, "%*s%-*s", (int)indent, "", LABEL_COLUMNS, paragraphs[i][0]);
		out_wrapped(out, paragraphs[i][1], indent + LABEL_COLUMNS);
	}
}
