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
