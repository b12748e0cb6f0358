// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/value_fields.h"

#include <bsd/string.h>
#include <stdio.h>

#include "model/throughput.h"
#include "output/label_fields.h"

struct schema_matches {
	const struct schema *schema;
	bool *wanted; /* one for each name */
	bool wants_any;
};

const bool *counter_filter_matches(struct counter_filter *filter, const struct schema *schema)
{
	struct schema_matches matches = { schema };

	vec_for_each(known, &filter->matches)
		if (known->schema == schema)
			return known->wanted;
	matches.wanted = xcalloc(schema->count, sizeof(*matches.wanted));
	for (size_t i = 0; i < schema->count; i++) {
		matches.wanted[i] = globs_allow(filter->globs, schema->name[i].text);
		matches.wants_any |= matches.wanted[i];
	}
	vec_push(&filter->matches, matches);
	return matches.wanted;
}

static bool has_globs(const struct counter_filter *filter)
{
	return filter->globs && filter->globs->count;
}

bool counter_filter_refuses_all(const struct counter_filter *filter)
{
	vec_for_each(matches, &filter->matches)
		if (matches->wants_any)
			return false;
	return filter->matches.count && has_globs(filter);
}

void counter_filter_free(struct counter_filter *filter)
{
	vec_for_each(matches, &filter->matches)
		free(matches->wanted);
	vec_free(&filter->matches);
}

const struct schema *throughput_schema(void)
{
	static const struct schema *schema;
	const char *names[ROLE_END - ROLE_FIRST];

	if (schema)
		return schema;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		names[role - ROLE_FIRST] = counter_role_name(role);
	schema = schema_intern(FAMILY_UNKNOWN, names, ARRAY_SIZE(names));
	return schema;
}

static bool is_shown(struct counter_filter *filter, const struct values *values, size_t i)
{
	const enum value_state state = values_state(values, i);

	return counter_filter_matches(filter, values->schema)[i] && state != VALUE_SKIPPED &&
	       (!filter->nonzero || state != VALUE_KNOWN || values->value[i]);
}

bool has_shown_values(const struct shown_values *shown)
{
	const bool wants_all = !shown->filter->nonzero && !has_globs(shown->filter);
	bool has_any = false;

	for (const struct values *set = shown->sets; set < shown->sets + shown->count; set++) {
		has_any |= set->schema && wants_all;
		for (size_t i = 0; !has_any && i < values_count(set); i++)
			has_any = is_shown(shown->filter, set, i);
	}
	return has_any;
}

/* Whether a key that identifies a record has this name too. */
static bool is_label(const char *name)
{
	static const char *const labels[] = { "ifindex", "ifname", "port", "cntn",
					      "qp-type", "pid",	   "pids", "comm",
					      "owner",	 "lqpn",   "mrn" };

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (name[0] == labels[i][0] && strcmp(name, labels[i]) == 0)
			return true;
	return false;
}

/* In CSV, of each known value, and of the one line that a record has if it shows none. */
static struct value get_status(const void *subject)
{
	const struct shown_values *shown = subject;

	if (shown->is_incomplete)
		return text_value("incomplete");
	return text_value(shown->sets->schema ? "ok" : "not-counted");
}

static void write_counter(struct writer *writer, const struct shown_values *shown, const char *name,
			  struct value value)
{
	char renamed[32];

	if (writer->format == AS_CSV) {
		write_begin(writer, NULL, SHAPE_LINE);
		write_text(writer, "counter", name);
		write_value(writer, "value", value);
		write_text(writer, "status",
			   value_is_known(value) ? (shown->is_incomplete ? "incomplete" : "ok")
						 : "unknown");
		write_end(writer);
	} else if (writer->format == AS_JSON && is_label(name)) {
		snprintf(renamed, sizeof(renamed), "counter_%s", name);
		write_value(writer, renamed, value);
	} else {
		text_indent(writer);
		write_value(writer, name, value);
	}
}

static void write_counters(struct writer *writer, const char *key, const void *subject)
{
	const struct shown_values *shown = subject;

	(void)key;
	for (const struct values *set = shown->sets; set < shown->sets + shown->count; set++)
		for (size_t i = 0; i < values_count(set); i++)
			if (is_shown(shown->filter, set, i))
				write_counter(writer, shown, set->schema->name[i].text,
					      values_state(set, i) == VALUE_KNOWN
						      ? number_value(set->value[i])
						      : UNKNOWN_VALUE);
}

const struct field value_fields[] = {
	{ .write = write_counters },
	{ "status", FIELD_CSV_ONLY, .get = get_status },
	{ 0 },
};

struct shown_counter {
	const struct link *link;
	const struct qp_counter *counter;
	uint32_t tid;
	struct owner creator; /* only its kind and name */
	struct shown_values values;
};

static bool has_comm(const void *subject)
{
	return ((const struct shown_counter *)subject)->creator.name[0];
}

static void write_lqpns(struct writer *writer, const char *key, const void *subject)
{
	const id_list *lqpns = &((const struct shown_counter *)subject)->counter->lqpns;

	if (writer->format != AS_TEXT) {
		write_ids(writer, key, lqpns);
		return;
	}
	text_inner_line(writer);
	out_string(writer->out, "LQPN: <");
	write_ids(writer, NULL, lqpns);
	out_char(writer->out, '>');
}

static const struct field qp_counter_fields[] = {
	{ PART_AT(struct shown_counter, link, indexed_link_fields) },
	{ PART_AT(struct shown_counter, counter, counter_id_fields) },
	{ "pid", FIELD_OPTIONAL, MEMBER(struct shown_counter, tid) },
	{ .when = has_comm, PART(struct shown_counter, creator, comm_fields) },
	{ PART(struct shown_counter, values, value_fields) },
	{ "lqpn", .write = write_lqpns },
	{ 0 },
};

void write_qp_counter_header(struct writer *writer)
{
	write_header(writer, qp_counter_fields,
		     "ifname,port,cntn,qp-type,pid,comm,lqpn," VALUE_COLUMNS);
}

void write_qp_counter(struct writer *writer, struct counter_filter *filter, const struct link *link,
		      const struct qp_counter *counter, const char *comm)
{
	const char *module = counter->creator.module;
	struct shown_counter shown = { link,
				       counter,
				       counter->creator.tid,
				       { module[0] ? OWNER_KERNEL : OWNER_PROCESS },
				       { filter, &counter->values, 1 } };

	strlcpy(shown.creator.name, module[0] ? module : comm, sizeof(shown.creator.name));
	write_record(writer, qp_counter_fields, &shown);
}
