// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/printer.h"

struct printer printer_make(const struct format *format, struct out *out, enum layout layout,
			    const glob_list *globs)
{
	return (struct printer){ format, out, layout, .keys = { globs, format->key },
				 .json.out = out };
}

void printer_free(struct printer *printer)
{
	if (printer->format->free)
		printer->format->free(printer);
	keys_free(&printer->keys);
	out_free(&printer->quiet.text);
}

void print_table(struct printer *printer, enum table table)
{
	if (printer->format->table)
		printer->format->table(printer, table);
}

void print_begin_list(struct printer *printer)
{
	if (printer->format->begin_list)
		printer->format->begin_list(printer);
}

void print_end_list(struct printer *printer)
{
	if (printer->format->end_list)
		printer->format->end_list(printer);
}

void print_owner(struct printer *printer, const struct owner *owner)
{
	const struct format *format = printer->format;

	if (owner->kind == OWNER_PROCESS)
		format->number(printer, "pid", owner->pid);
	else
		format->absent(printer, "pid", owner->kind == OWNER_UNKNOWN ? "unknown" : NULL);
	if (!owner->name[0])
		format->absent(printer, "comm", NULL);
	else if (owner->kind == OWNER_KERNEL)
		format->module(printer, owner->name);
	else
		format->string(printer, "comm", owner->name);
}

static id_list pids_of(const owner_list *owners)
{
	id_list pids = { 0 };

	for (size_t i = 0; owners && i < owners->count; i++)
		if (owners->at[i].kind == OWNER_PROCESS)
			vec_push(&pids, owners->at[i].pid);
	return pids;
}

void print_owners(struct printer *printer, const struct row *row)
{
	id_list pids = pids_of(row->owner->kind == OWNER_SHARED ? row->sharers : NULL);

	printer->format->owners(printer, row->owner, &pids);
	vec_free(&pids);
}

static void print_text(struct printer *printer, const char *key, const char *text)
{
	printer->format->string(printer, key, text[0] ? text : NULL);
}

void print_workload(struct printer *printer, const struct workload *workload)
{
	print_text(printer, "job", workload->job);
	if (!printer->has_pod) {
		print_text(printer, "pod", workload->pod);
		print_text(printer, "pod_namespace", workload->pod_namespace);
	}
	if (printer->format->is_for_people)
		return;
	print_text(printer, "user", workload->user);
	print_text(printer, "cgroup", workload->cgroup);
}

void print_netns(struct printer *printer, const struct link *link)
{
	printer->has_pod = link->netns.pod[0];
	if (link->netns.name[0])
		print_text(printer, "netns", link->netns.name);
	if (!printer->has_pod)
		return;
	print_text(printer, "pod", link->netns.pod);
	print_text(printer, "pod_namespace", link->netns.pod_namespace);
}

void json_netns(struct json *json, const struct link *link, bool with_pod)
{
	if (link->netns.name[0])
		json_string(json, "netns", link->netns.name);
	if (with_pod && link->netns.pod[0])
		json_string(json, "pod", link->netns.pod);
	if (with_pod && link->netns.pod_namespace[0])
		json_string(json, "pod_namespace", link->netns.pod_namespace);
}

void print_open_row(struct printer *printer, const struct row *row, bool ifindex)
{
	struct link link = row->link->link;

	if (row->by == BY_POD || (row->by == BY_PROCESS && row->workload->pod[0]))
		link.netns.pod[0] = '\0';
	printer->format->open(printer, &link, link.port, ifindex);
}

void print_group_name(struct printer *printer, const struct group *group)
{
	const struct format *format = printer->format;

	print_text(printer, grouping_name(group->by), group->name);
	if (group->by == BY_POD)
		print_text(printer, "pod_namespace", group->pod_namespace);
	if (!format->is_for_people)
		format->string(printer, "group", group_kind_name(group->kind));
	else if (group->kind != GROUP_NAMED)
		format->flag(printer, group_phrase(group).text, true);
}

/* A group can have hundreds, which text abridges. */
static void print_many(struct printer *printer, const char *key, const id_list *ids)
{
	if (printer->format->is_for_people)
		print_text(printer, key, phrase_of_ids(ids).text);
	else
		printer->format->ids(printer, key, ids);
}

void print_members(struct printer *printer, const owner_list *members)
{
	id_list pids = pids_of(members);

	vec_unique(&pids, id_compare);
	print_many(printer, "pids", &pids);
	vec_free(&pids);
}

void print_counter_id(struct printer *printer, const struct qp_counter *counter)
{
	printer->format->number(printer, "cntn", counter->id);
	if (counter->has_type)
		printer->format->string(printer, "qp-type", qp_type_name(counter->type));
}

void print_counter(struct printer *printer, const struct link *link,
		   const struct qp_counter *counter, const char *comm)
{
	const struct format *format = printer->format;

	format->open(printer, link, link->port, true);
	print_counter_id(printer, counter);
	if (counter->creator.tid)
		format->number(printer, "pid", counter->creator.tid);
	if (counter->creator.module[0])
		format->module(printer, counter->creator.module);
	else if (comm[0])
		format->string(printer, "comm", comm);
	format->values(printer, &counter->values);
	format->members(printer, &counter->lqpns);
	format->close(printer);
}

void print_labels(struct printer *printer, const struct row *row)
{
	const struct sampled_link *link = row->link;
	const struct format *format = printer->format;

	print_open_row(printer, row, row->by != BY_LINK);
	if (row->by == BY_LINK) {
		const bool has_netdev = link->has_state && link->state.netdev[0];

		format->string(printer, "netdev", has_netdev ? link->state.netdev : NULL);
		format->string(printer, "state",
			       link->has_state ? port_state_name(link->state.state) : NULL);
	} else if (row->by == BY_COUNTER) {
		print_counter_id(printer, row->counter);
		print_owners(printer, row);
		format->ids(printer, "lqpn", &row->counter->lqpns);
	} else if (row->by == BY_PROCESS) {
		print_owners(printer, row);
		format->ids(printer, "cntn", row->cntns);
		print_workload(printer, row->workload);
	} else {
		print_group_name(printer, row->group);
		print_members(printer, row->sharers);
		print_many(printer, "cntn", row->cntns);
	}
	if (row->is_final)
		format->flag(printer, "ended", true);
}

bool printer_wants(struct printer *printer, const struct values *values)
{
	const struct key_set *keys =
		values->schema ? keys_for(&printer->keys, values->schema) : NULL;
	const glob_list *globs = printer->keys.globs;

	for (size_t i = 0; keys && i < keys->schema->count; i++)
		if (printer_shows(printer, keys, values, i))
			return true;
	return keys && !printer->nonzero && !(globs && globs->count);
}

void out_ids(struct out *out, const id_list *ids, char separator)
{
	for (size_t i = 0; i < ids->count; i++) {
		if (i)
			out_char(out, separator);
		out_u64(out, ids->at[i]);
	}
}

void out_link(struct out *out, const struct link *link)
{
	out_text(out, link->name);
	out_char(out, '/');
	out_u64(out, link->port);
}
