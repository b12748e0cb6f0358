// SPDX-License-Identifier: GPL-2.0-or-later
/* JSON: a list is an array, and a record is an object in it. */
#include <stdio.h>

#include "output/printer.h"

static void begin_list(struct printer *printer)
{
	json_array_open(&printer->json, NULL);
}

static void end_list(struct printer *printer)
{
	json_array_close(&printer->json);
}

static void open_link(struct printer *printer, const struct link *link, uint32_t port, bool ifindex)
{
	json_object_open(&printer->json, NULL);
	if (ifindex)
		json_u64(&printer->json, "ifindex", link->dev);
	json_string(&printer->json, "ifname", link->name);
	if (port)
		json_u64(&printer->json, "port", port);
	print_netns(printer, link);
}

static void open_device(struct printer *printer, const struct link *link)
{
	open_link(printer, link, 0, true);
}

static void close_record(struct printer *printer)
{
	json_object_close(&printer->json);
}

static void put_number(struct printer *printer, const char *key, uint64_t number)
{
	json_u64(&printer->json, key, number);
}

static void put_string(struct printer *printer, const char *key, const char *text)
{
	json_string(&printer->json, key, text);
}

static void put_absent(struct printer *printer, const char *key, const char *word)
{
	(void)word;
	json_null(&printer->json, key);
}

static void put_unknown(struct printer *printer, const char *key)
{
	put_string(printer, key, "unknown");
}

static void put_flag(struct printer *printer, const char *key, bool value)
{
	json_bool(&printer->json, key, value);
}

static void put_ids(struct printer *printer, const char *key, const id_list *ids)
{
	json_ids(&printer->json, key, ids);
}

static void put_lqpns(struct printer *printer, const id_list *lqpns)
{
	put_ids(printer, "lqpn", lqpns);
}

static void put_module(struct printer *printer, const char *name)
{
	put_string(printer, "comm", name);
}

static void put_owners(struct printer *printer, const struct owner *owner, const id_list *pids)
{
	put_string(printer, "owner", owner_kind_name(owner->kind));
	print_owner(printer, owner);
	if (owner->kind == OWNER_SHARED)
		put_ids(printer, "pids", pids);
}

static void put_names(struct printer *printer, const char *key, const word_list *names)
{
	json_array_open(&printer->json, key);
	vec_for_each(name, names)
		put_string(printer, NULL, *name);
	json_array_close(&printer->json);
}

static void put_values(struct printer *printer, const struct values *values)
{
	const struct key_set *keys =
		values->schema ? keys_for(&printer->keys, values->schema) : NULL;
	char renamed[32];

	for (size_t i = 0; keys && i < keys->schema->count; i++) {
		const struct key *key = &keys->key[i];

		if (!printer_shows(printer, keys, values, i))
			continue;
		/* A driver's counter must not overwrite the record's identity. */
		if (key->is_label) {
			snprintf(renamed, sizeof(renamed), "counter_%s", key->name);
			json_key(&printer->json, renamed);
		} else {
			json_quoted_key(&printer->json, key);
		}
		if (values_state(values, i) == VALUE_KNOWN)
			out_u64(printer->out, values->value[i]);
		else
			out_string(printer->out, "null");
	}
}

const struct format format_json = {
	.begin_list = begin_list,
	.end_list = end_list,
	.key = json_quote,
	.open = open_link,
	.close = close_record,
	.number = put_number,
	.string = put_string,
	.absent = put_absent,
	.unknown = put_unknown,
	.flag = put_flag,
	.ids = put_ids,
	.module = put_module,
	.owners = put_owners,
	.values = put_values,
	.members = put_lqpns,
	.open_device = open_device,
	.names = put_names,
	.bound = put_lqpns,
};
