// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/value_fields.h"

#include <bsd/string.h>
#include <stdio.h>

#include "output/label_fields.h"
#include "output/units.h"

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
	return filter->matches.count && has_globs(filter) &&
	       !vec_any(matches, &filter->matches, matches->wants_any);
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

/* In CSV, of the one line that a record has if it shows no value. */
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

static bool is_gauge(const struct delta *delta)
{
	return delta->info && delta->info->kind == KIND_GAUGE;
}

/* Whether it may have moved by any amount: its value was lost or reset, or has a new base. */
static bool is_in_doubt(const struct delta *delta)
{
	const struct counter_stats *stats = delta->stats;
	const bool is_rebased =
		stats->partial && !stats->has_delta && !stats->saturated && !is_gauge(delta);

	return stats->was_reset || (stats->has_total && (!stats->has_value || is_rebased));
}

static void add_throughput(struct deltas *deltas, struct counter_filter *filter,
			   const struct row *row, bool only_moved)
{
	const bool *wanted = counter_filter_matches(filter, throughput_schema());
	/* A driver's own "rx_bytes" is the total of that name, and must not be there twice. */
	const unsigned int named = schema_roles(row->sets[0]->schema, ROLES_NAMED);

	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++) {
		struct counter_stats *total = &deltas->throughput[role];

		if (wanted[role - ROLE_FIRST])
			*total = row_throughput(row, role);
		if (total->sampled && !(named >> role & 1) && (!only_moved || total->delta))
			vec_push(&deltas->list, (struct delta){ counter_role_name(role), total });
	}
}

static size_t next_counter(const struct counter_set *set, size_t i, bool only_moved)
{
	return only_moved ? set_next_moved(set, i) : i;
}

void deltas_collect(struct deltas *deltas, struct counter_filter *filter, const struct row *row,
		    bool only_moved)
{
	*deltas = (struct deltas){ 0 };
	if (!row_is_counted(row))
		return;
	add_throughput(deltas, filter, row, only_moved);
	for (size_t each = 0; each < row->set_count; each++) {
		const struct counter_set *set = row->sets[each];

		for (size_t i = next_counter(set, 0, only_moved); i < set_size(set);
		     i = next_counter(set, i + 1, only_moved))
			if (counter_filter_matches(filter, set->schema)[i] && row_has(row, set, i))
				vec_push(&deltas->list,
					 (struct delta){ set->schema->name[i].text, &set->at[i],
							 set->info[i] });
	}
}

void deltas_free(struct deltas *deltas)
{
	vec_free(&deltas->list);
}

bool delta_is_throughput(const struct deltas *deltas, const struct delta *delta)
{
	return !delta->info || (delta->info->role && deltas->throughput[delta->info->role].sampled);
}

bool row_has_moved(struct counter_filter *filter, const struct row *row)
{
	struct deltas deltas;
	bool moved = false;

	deltas_collect(&deltas, filter, row, true);
	vec_for_each(delta, &deltas.list)
		moved |= delta->stats->delta || delta->stats->gauge_moved;
	deltas_free(&deltas);
	return moved;
}

bool row_lacks_growth(const struct row *row)
{
	for (size_t each = 0; each < row->set_count; each++) {
		const struct counter_set *set = row->sets[each];

		/* A device may leave its netdev behind in another network namespace. */
		if (set->part == PART_NETDEV && row->link->has_moved &&
		    row->link->status[PART_NETDEV].state == PART_UNSUPPORTED)
			continue;
		for (size_t i = 0; i < set_size(set); i++) {
			const struct counter_stats *stats = &set->at[i];

			if (row_has(row, set, i) && stats->has_total &&
			    (!stats->has_value || (stats->partial && !stats->saturated)))
				return row_is_counted(row);
		}
	}
	return false;
}

bool row_is_in_doubt(struct counter_filter *filter, const struct row *row)
{
	/* A process's last deltas are always partial, and that alone is no news. */
	bool doubt = row->trouble || (row->by == BY_LINK && row_lacks_growth(row));
	struct deltas deltas;

	deltas_collect(&deltas, filter, row, false);
	vec_for_each(delta, &deltas.list)
		doubt |= is_in_doubt(delta);
	deltas_free(&deltas);
	return doubt;
}

/* What the command of "run" did to a counter of its link. NULL if it has no such count. */
static const struct counter_stats *own_stats(const struct row *own, const char *name)
{
	const struct counter_set *set = own && own->set_count ? own->sets[0] : NULL;
	const struct counter_stats *stats = set ? set_find(set, name) : NULL;

	return stats && row_has(own, set, (size_t)(stats - set->at)) ? stats : NULL;
}

static struct value get_delta(const void *subject)
{
	const struct delta *delta = subject;

	if (is_gauge(delta))
		return ABSENT_VALUE;
	return delta->stats->has_delta ? number_value(delta->stats->delta) : UNKNOWN_VALUE;
}

static struct value get_rate(const void *subject)
{
	const struct delta *delta = subject;

	if (is_gauge(delta))
		return ABSENT_VALUE;
	return delta->stats->has_delta && delta->stats->has_rate
		       ? real_value(delta->stats->rate, RATE_DECIMALS)
		       : UNKNOWN_VALUE;
}

static struct value get_percent(const void *subject)
{
	const struct delta *delta = subject;
	const struct value rate = get_rate(delta);

	if (!counts_pause_time(delta->info))
		return ABSENT_VALUE;
	return value_is_known(rate) ? real_value(pause_percent(rate.real), RATE_DECIMALS) : rate;
}

static struct value get_value(const void *subject)
{
	const struct counter_stats *stats = ((const struct delta *)subject)->stats;

	return stats->has_value ? number_value(stats->value) : UNKNOWN_VALUE;
}

static struct value get_gauge(const void *delta)
{
	return is_gauge(delta) ? get_value(delta) : ABSENT_VALUE;
}

static struct value get_delta_status(const void *subject)
{
	const struct delta *delta = subject;
	const struct counter_stats *stats = delta->stats;

	if (is_gauge(delta))
		return text_value(stats->has_value ? "gauge" : "unknown");
	if (stats->saturated || stats->was_reset)
		return text_value(stats->saturated ? "saturated" : "reset");
	if (!stats->has_delta)
		return text_value("unknown");
	return text_value(stats->partial ? "incomplete" : stats->has_rate ? "ok" : "no-rate");
}

static const struct field line_fields[] = {
	{ "counter", MEMBER(struct delta, name) },
	{ "delta", .get = get_delta },
	{ "rate", .get = get_rate },
	{ "percent", .get = get_percent },
	{ "value", .get = get_gauge },
	{ "status", .get = get_delta_status },
	{ 0 },
};

/* "nonzero" leaves out only what is known to be 0. */
static bool is_delta_shown(const struct counter_filter *filter, const struct delta *delta)
{
	return !filter->nonzero || (is_gauge(delta) ? delta->stats->value : delta->stats->delta) ||
	       is_in_doubt(delta);
}

static void write_line(struct writer *writer, const struct shown_deltas *shown,
		       const struct delta *delta)
{
	const struct counter_stats *own = own_stats(shown->own, delta->name);

	write_begin(writer, NULL, SHAPE_LINE);
	write_fields(writer, line_fields, delta);
	if (shown->with_values)
		write_value(writer, "value", get_value(delta));
	if (own && own->has_delta) {
		write_number(writer, "own_delta", own->delta);
		write_value(writer, "own_rate", get_rate(&(struct delta){ .stats = own }));
		write_text(writer, "own_status",
			   row_is_incomplete(shown->own) ? "incomplete" : "ok");
	}
	write_end(writer);
}

static void write_lines(struct writer *writer, const char *key, const void *subject)
{
	const struct shown_deltas *shown = subject;
	const struct row *row = shown->row;
	struct deltas deltas;
	bool has_line = false;

	(void)key;
	deltas_collect(&deltas, shown->filter, row, false);
	vec_for_each(delta, &deltas.list) {
		if (!is_delta_shown(shown->filter, delta))
			continue;
		write_line(writer, shown, delta);
		has_line = true;
	}
	/* A row that has no counter to show still gets a line, which says why. */
	if (!has_line) {
		write_begin(writer, NULL, SHAPE_LINE);
		write_text(writer, "status",
			   row->trouble || (row->is_total && row->by == BY_LINK && !row->set_count)
				   ? "unknown"
			   : deltas.list.count ? "ok"
					       : "not-counted");
		write_end(writer);
	}
	deltas_free(&deltas);
}

/* An object with one value of each counter that has it. An optional one needs some counter to. */
static void write_object(struct writer *writer, const char *key,
			 const struct counter_filter *filter, const struct deltas *deltas,
			 struct value (*get)(const void *delta), bool is_optional)
{
	if (is_optional && !vec_any(delta, &deltas->list, get(delta).state != IS_ABSENT))
		return;
	write_begin(writer, key, SHAPE_RECORD);
	vec_for_each(delta, &deltas->list) {
		const struct value value = get(delta);

		if (value.state != IS_ABSENT && is_delta_shown(filter, delta))
			write_value(writer, delta->name, value);
	}
	write_end(writer);
}

static void write_saturated(struct writer *writer, const struct deltas *deltas)
{
	if (!vec_any(delta, &deltas->list, delta->info && delta->stats->saturated))
		return;
	write_begin(writer, "saturated", SHAPE_LIST);
	vec_for_each(delta, &deltas->list)
		if (delta->info && delta->stats->saturated)
			write_text(writer, NULL, delta->name);
	write_end(writer);
}

static void write_objects(struct writer *writer, const char *key, const void *subject)
{
	const struct shown_deltas *shown = subject;
	struct deltas deltas;

	(void)key;
	deltas_collect(&deltas, shown->filter, shown->row, false);
	write_object(writer, "delta", shown->filter, &deltas, get_delta, false);
	write_object(writer, "rate", shown->filter, &deltas, get_rate, false);
	write_saturated(writer, &deltas);
	write_object(writer, "gauge", shown->filter, &deltas, get_gauge, true);
	write_object(writer, "percent", shown->filter, &deltas, get_percent, true);
	deltas_free(&deltas);
}

const struct field delta_fields[] = {
	{ NULL, FIELD_JSON_ONLY, .write = write_objects },
	{ NULL, FIELD_CSV_ONLY, .write = write_lines },
	{ 0 },
};
