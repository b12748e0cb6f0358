// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/rows.h"

#include <stdio.h>

static const char *inner_line(enum layout layout)
{
	return layout == LAYOUT_ONELINE ? "\\    " : "\n    ";
}

static bool is_identity_key(const char *name)
{
	static const char *const keys[] = { "ifindex", "ifname", "port",  "cntn", "qp-type", "pid",
					    "pids",    "comm",	 "owner", "lqpn", "mrn" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (name[0] == keys[i][0] && strcmp(name, keys[i]) == 0)
			return true;
	return false;
}

static void write_key(const void *context, struct out *out, const char *name)
{
	const struct rows *rows = context;
	char renamed[32];

	if (!rows->json) {
		if (rows->layout != LAYOUT_LINE)
			out_string(out, inner_line(rows->layout));
		out_text(out, name);
		out_char(out, ' ');
		return;
	}
	/* A driver's counter must not overwrite the row's identity. */
	if (is_identity_key(name)) {
		snprintf(renamed, sizeof(renamed), "counter_%s", name);
		name = renamed;
	}
	json_key(&(struct json){ out, rows->json->pretty, 2, true }, name);
}

void rows_init(struct rows *rows, struct out *out, struct json *json, enum layout layout,
	       const glob_list *globs)
{
	*rows = (struct rows){ out,
			       json,
			       layout,
			       false,
			       { .globs = globs,
				 .write = write_key,
				 .context = rows,
				 .after_value = json ? "" : " " } };
}

void rows_free(struct rows *rows)
{
	keys_free(&rows->keys);
}

void out_ids(struct out *out, const id_list *ids)
{
	for (size_t i = 0; i < ids->count; i++) {
		if (i)
			out_char(out, ',');
		out_u64(out, ids->at[i]);
	}
}

void out_link(struct out *out, const struct link *link)
{
	out_text(out, link->name);
	out_char(out, '/');
	out_u64(out, link->port);
}

static void open_object(struct json *json, const struct link *link, bool ifindex)
{
	json_object_open(json, NULL);
	if (ifindex)
		json_u64(json, "ifindex", link->dev);
	json_string(json, "ifname", link->name);
}

void row_open(struct rows *rows, const struct link *link, uint32_t port, bool ifindex)
{
	if (rows->json) {
		open_object(rows->json, link, ifindex);
		if (port)
			json_u64(rows->json, "port", port);
		return;
	}
	out_string(rows->out, "link ");
	out_text(rows->out, link->name);
	out_char(rows->out, '/');
	if (port)
		out_u64(rows->out, port);
	else
		out_char(rows->out, '-');
	out_char(rows->out, ' ');
}

void row_open_device(struct rows *rows, const struct link *link)
{
	if (rows->json)
		open_object(rows->json, link, true);
	else
		row_string(rows, "dev", link->name);
}

void row_close(struct rows *rows)
{
	if (rows->json)
		json_object_close(rows->json);
	else
		out_char(rows->out, '\n');
}

static void text_key(const struct rows *rows, const char *key)
{
	out_string(rows->out, key);
	out_char(rows->out, ' ');
}

void row_number(struct rows *rows, const char *key, uint64_t number)
{
	if (rows->json) {
		json_u64(rows->json, key, number);
		return;
	}
	text_key(rows, key);
	out_u64(rows->out, number);
	out_char(rows->out, ' ');
}

void row_string(struct rows *rows, const char *key, const char *text)
{
	if (rows->json) {
		json_string(rows->json, key, text);
		return;
	}
	text_key(rows, key);
	out_text(rows->out, text);
	out_char(rows->out, ' ');
}

void row_absent(struct rows *rows, const char *key, const char *word)
{
	row_string(rows, key, rows->json ? NULL : word);
}

void row_ids(struct rows *rows, const char *key, const id_list *ids)
{
	if (rows->json) {
		json_ids(rows->json, key, ids);
		return;
	}
	text_key(rows, key);
	out_ids(rows->out, ids);
	out_char(rows->out, ' ');
}

void row_comm(struct rows *rows, const char *name, bool module)
{
	char bracketed[OWNER_NAME_SIZE + 2];

	if (module && !rows->json) {
		snprintf(bracketed, sizeof(bracketed), "[%s]", name);
		name = bracketed;
	}
	row_string(rows, "comm", name);
}

void row_owner(struct rows *rows, const struct owner *owner)
{
	if (owner->kind == OWNER_PROCESS)
		row_number(rows, "pid", owner->pid);
	else if (rows->json || owner->kind == OWNER_UNKNOWN)
		row_absent(rows, "pid", "unknown");
	if (owner->name[0])
		row_comm(rows, owner->name, owner->kind == OWNER_KERNEL);
	else if (rows->json)
		json_null(rows->json, "comm");
}

void row_owners(struct rows *rows, const struct owner *owner, const owner_list *owners)
{
	id_list pids = { 0 };

	if (rows->json)
		json_string(rows->json, "owner", owner_kind_name(owner->kind));
	row_owner(rows, owner);
	if (owner->kind != OWNER_SHARED)
		return;
	vec_for_each(sharer, owners)
		if (sharer->kind == OWNER_PROCESS)
			vec_push(&pids, sharer->pid);
	if (!rows->json)
		row_string(rows, "pid", "shared");
	if (rows->json || pids.count)
		row_ids(rows, "pids", &pids);
	vec_free(&pids);
}

void row_indent(struct rows *rows)
{
	if (!rows->json && rows->layout != LAYOUT_LINE)
		out_string(rows->out, inner_line(rows->layout));
}

static inline bool shows(const struct rows *rows, const struct key_set *keys,
			 const struct values *values, size_t i)
{
	const enum value_state state = values_state(values, i);

	return keys->key[i].length && state != VALUE_SKIPPED &&
	       (!rows->nonzero || state == VALUE_UNKNOWN || values->value[i]);
}

void row_values(struct rows *rows, const struct values *values)
{
	struct key_printer printer = { .out = rows->out, .omit_zeros = rows->nonzero };

	if (!values->schema)
		return;
	printer.keys = keys_for(&rows->keys, values->schema);
	for (size_t i = 0; i < values->schema->count; i++) {
		if (!values->value[i] && values_state(values, i) == VALUE_KNOWN)
			continue;
		if (!shows(rows, printer.keys, values, i)) {
			keys_leave_out(&printer, i);
			continue;
		}
		keys_begin_value(&printer, i);
		if (values_state(values, i) == VALUE_KNOWN)
			out_u64(rows->out, values->value[i]);
		else
			out_string(rows->out, rows->json ? "null" : "unknown");
		if (!rows->json)
			out_char(rows->out, ' ');
	}
	keys_finish(&printer);
}

bool rows_want(struct rows *rows, const struct values *values)
{
	const struct key_set *keys = values->schema ? keys_for(&rows->keys, values->schema) : NULL;

	for (size_t i = 0; keys && i < keys->schema->count; i++)
		if (shows(rows, keys, values, i))
			return true;
	return keys && !rows->nonzero && !(rows->keys.globs && rows->keys.globs->count);
}

static void print_identity(struct rows *rows, const struct qp_counter *counter, const char *comm)
{
	row_number(rows, "cntn", counter->id);
	if (counter->has_type)
		row_string(rows, "qp-type", qp_type_name(counter->type));
	if (counter->creator.tid)
		row_number(rows, "pid", counter->creator.tid);
	if (counter->creator.module[0])
		row_comm(rows, counter->creator.module, true);
	else if (comm[0])
		row_comm(rows, comm, false);
}

void row_counter(struct rows *rows, const struct link *link, const struct qp_counter *counter,
		 const char *comm)
{
	row_open(rows, link, link->port, true);
	print_identity(rows, counter, comm);
	row_values(rows, &counter->values);
	if (rows->json) {
		json_ids(rows->json, "lqpn", &counter->lqpns);
	} else {
		out_string(rows->out, inner_line(rows->layout));
		out_string(rows->out, "LQPN: <");
		out_ids(rows->out, &counter->lqpns);
		out_char(rows->out, '>');
	}
	row_close(rows);
}
