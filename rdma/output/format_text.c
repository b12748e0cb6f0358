// SPDX-License-Identifier: GPL-2.0-or-later
/* Text: records as iproute2 prints them, in "key value " pairs, and the lines of "watch". */
#include <inttypes.h>

#include "output/printer.h"
#include "output/units.h"

static void inner_line(const struct printer *printer)
{
	out_string(printer->out, printer->layout == LAYOUT_ONELINE ? "\\    " : "\n    ");
}

/* Starts an indented line, in the layouts that have one for each counter. */
static void indent(const struct printer *printer)
{
	if (printer->layout != LAYOUT_LINE)
		inner_line(printer);
}

static void put_word(const struct printer *printer, const char *word)
{
	out_string(printer->out, word);
	out_char(printer->out, ' ');
}

static void put_number(struct printer *printer, const char *key, uint64_t number)
{
	put_word(printer, key);
	out_u64(printer->out, number);
	out_char(printer->out, ' ');
}

static void put_string(struct printer *printer, const char *key, const char *text)
{
	if (!text)
		return;
	put_word(printer, key);
	out_text(printer->out, text);
	out_char(printer->out, ' ');
}

static void put_unknown(struct printer *printer, const char *key)
{
	put_string(printer, key, "unknown");
}

static void put_flag(struct printer *printer, const char *key, bool value)
{
	if (value)
		put_word(printer, key);
}

static void put_ids(struct printer *printer, const char *key, const id_list *ids)
{
	if (!ids->count)
		return;
	put_word(printer, key);
	out_ids(printer->out, ids, ',');
	out_char(printer->out, ' ');
}

static void open_link(struct printer *printer, const struct link *link, uint32_t port, bool ifindex)
{
	(void)ifindex;
	put_word(printer, "link");
	out_text(printer->out, link->name);
	out_char(printer->out, '/');
	if (port)
		out_u64(printer->out, port);
	else
		out_char(printer->out, '-');
	out_char(printer->out, ' ');
	print_netns(printer, link);
}

static void open_device(struct printer *printer, const struct link *link)
{
	put_string(printer, "dev", link->name);
	print_netns(printer, link);
}

static void close_record(struct printer *printer)
{
	out_char(printer->out, '\n');
}

static void put_module(struct printer *printer, const char *name)
{
	out_string(printer->out, "comm [");
	out_text(printer->out, name);
	put_word(printer, "]");
}

static void put_owners(struct printer *printer, const struct owner *owner, const id_list *pids)
{
	print_owner(printer, owner);
	if (owner->kind == OWNER_SHARED)
		put_string(printer, "pid", "shared");
	put_ids(printer, "pids", pids);
}

static void put_values(struct printer *printer, const struct values *values)
{
	const struct key_set *keys =
		values->schema ? keys_for(&printer->keys, values->schema) : NULL;

	for (size_t i = 0; keys && i < keys->schema->count; i++) {
		if (!printer_shows(printer, keys, values, i))
			continue;
		indent(printer);
		out_key(printer->out, &keys->key[i]);
		out_char(printer->out, ' ');
		if (values_state(values, i) == VALUE_KNOWN)
			out_u64(printer->out, values->value[i]);
		else
			out_string(printer->out, "unknown");
		out_char(printer->out, ' ');
	}
}

static void put_members(struct printer *printer, const id_list *lqpns)
{
	inner_line(printer);
	out_string(printer->out, "LQPN: <");
	out_ids(printer->out, lqpns, ',');
	out_char(printer->out, '>');
}

static void put_bound(struct printer *printer, const id_list *lqpns)
{
	put_word(printer, "lqpn");
	out_ids(printer->out, lqpns, ',');
}

static void put_names(struct printer *printer, const char *key, const word_list *names)
{
	put_word(printer, key);
	for (size_t i = 0; i < names->count; i++) {
		if (i)
			out_char(printer->out, ',');
		indent(printer);
		out_text(printer->out, names->at[i]);
	}
}

const struct format format_text = {
	.is_for_people = true,
	.key = out_text,
	.open = open_link,
	.close = close_record,
	.number = put_number,
	.string = put_string,
	.absent = put_string,
	.unknown = put_unknown,
	.flag = put_flag,
	.ids = put_ids,
	.module = put_module,
	.owners = put_owners,
	.values = put_values,
	.members = put_members,
	.open_device = open_device,
	.names = put_names,
	.bound = put_bound,
};
