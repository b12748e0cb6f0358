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

void print_owners(struct printer *printer, const struct row *row)
{
	id_list pids = { 0 };

	if (row->owner->kind == OWNER_SHARED && row->sharers)
		vec_for_each(sharer, row->sharers)
			if (sharer->kind == OWNER_PROCESS)
				vec_push(&pids, sharer->pid);
	printer->format->owners(printer, row->owner, &pids);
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

	format->open(printer, &link->link, link->link.port, row->by != BY_LINK);
	if (row->by == BY_LINK) {
		const bool has_netdev = link->has_state && link->state.netdev[0];

		format->string(printer, "netdev", has_netdev ? link->state.netdev : NULL);
		format->string(printer, "state",
			       link->has_state ? port_state_name(link->state.state) : NULL);
	} else if (row->by == BY_COUNTER) {
		print_counter_id(printer, row->counter);
		print_owners(printer, row);
		format->ids(printer, "lqpn", &row->counter->lqpns);
	} else {
		print_owners(printer, row);
		format->ids(printer, "cntn", row->cntns);
	}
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

const char *presence_name(enum presence presence)
{
	static const char *const names[] = { [LINK_PRESENT] = "present",
					     [LINK_REMOVED] = "removed",
					     [LINK_RENAMED_AWAY] = "renamed" };

	return names[presence];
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
