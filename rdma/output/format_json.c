// SPDX-License-Identifier: GPL-2.0-or-later
/* JSON: a list is an array, and a record is an object in it. */
#include <stdio.h>

#include "health/siblings.h"
#include "output/advice.h"
#include "output/moves.h"
#include "output/printer.h"

/* The objects in which a row's figures are printed. */
enum member {
	MEMBER_DELTA,
	MEMBER_RATE,
	MEMBER_GAUGE,
	MEMBER_PERCENT,
};

static void start_table(struct printer *printer, enum table table)
{
	/* Readers of a view take one document from each line. */
	if (table >= TABLE_WATCHED_LINKS)
		printer->json.pretty = false;
}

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

static void put_figure(struct out *out, const struct tally *tally, enum member member)
{
	if (member == MEMBER_GAUGE && tally->has_value)
		out_u64(out, tally->value);
	else if (member == MEMBER_DELTA && tally->has_delta)
		out_u64(out, tally->delta);
	else if (member == MEMBER_RATE && tally->has_delta && tally->has_rate)
		out_decimal(out, tally->rate, RATE_DECIMALS);
	else if (member == MEMBER_PERCENT && tally->has_delta && tally->has_rate)
		out_decimal(out, pause_percent(tally->rate), RATE_DECIMALS);
	else
		out_string(out, "null");
}

static void put_member(struct printer *printer, const char *name, const struct moves *moves,
		       enum member member)
{
	json_object_open(&printer->json, name);
	vec_for_each(figure, &moves->figures) {
		if (figure_is_gauge(figure) != (member == MEMBER_GAUGE) ||
		    (member == MEMBER_PERCENT && !figure_is_pause_time(figure)) ||
		    (printer->nonzero && figure_is_zero(figure)))
			continue;
		json_quoted_key(&printer->json, figure->key);
		put_figure(printer->out, figure->tally, member);
	}
	json_object_close(&printer->json);
}

static void put_seconds(struct printer *printer, const char *key, int64_t ns)
{
	json_decimal(&printer->json, key, ns_to_seconds(ns), TIME_DECIMALS);
}

/* "delta" and "rate", and where there are any, "saturated", "gauge" and "percent". */
static void put_figures(struct printer *printer, const struct row *row)
{
	word_list saturated = { 0 };
	bool has_gauges = false, has_pause_time = false;
	struct moves moves;

	moves_collect(&moves, &printer->keys, row, false);
	put_member(printer, "delta", &moves, MEMBER_DELTA);
	put_member(printer, "rate", &moves, MEMBER_RATE);
	vec_for_each(figure, &moves.figures) {
		has_gauges |= figure_is_gauge(figure);
		has_pause_time |= figure_is_pause_time(figure);
		if (figure->info && figure->tally->saturated)
			vec_push(&saturated, (char *)figure->key->name);
	}
	if (saturated.count)
		put_names(printer, "saturated", &saturated);
	if (has_gauges)
		put_member(printer, "gauge", &moves, MEMBER_GAUGE);
	if (has_pause_time)
		put_member(printer, "percent", &moves, MEMBER_PERCENT);
	vec_free(&saturated);
	moves_free(&moves);
}

/* Most rows stand still, and those with the same names then have the same figures. */
static void put_quiet_figures(struct printer *printer, const struct row *row)
{
	struct quiet_figures *quiet = &printer->quiet;
	const struct schema *schemas[ARRAY_SIZE(quiet->schemas)] = { 0 };
	struct out *out = printer->out;

	for (size_t i = 0; i < row->meter_count; i++)
		schemas[i] = row->meters[i]->schema;
	if (memcmp(schemas, quiet->schemas, sizeof(schemas)) != 0) {
		memcpy(quiet->schemas, schemas, sizeof(schemas));
		quiet->text.fd = OUT_MEMORY;
		quiet->text.used = 0;
		printer->out = printer->json.out = &quiet->text;
		put_figures(printer, row);
		printer->out = printer->json.out = out;
	}
	out_bytes(out, quiet->text.at, quiet->text.used);
}

static void put_moves(struct printer *printer, const struct row *row, int64_t wall_ns,
		      int64_t interval_ns)
{
	put_seconds(printer, "time", wall_ns);
	put_seconds(printer, "interval", interval_ns);
	(row_is_quiet(row) ? put_quiet_figures : put_figures)(printer, row);
	if (row->span_ns)
		put_seconds(printer, "span", row->span_ns);
}

static void put_speed(struct printer *printer, const struct sampled_link *link)
{
	if (link_is_active(link) && link->rate.bits_per_second)
		put_number(printer, "speed", link->rate.bits_per_second);
	else
		json_null(&printer->json, "speed");
}

static void put_changes(struct printer *printer, const struct sampled_link *link)
{
	const struct link_changes *changes = change_log_find(printer->changes, link);

	if (changes && changes->state_changes) {
		put_number(printer, "state_changes", changes->state_changes);
		put_string(printer, "former_state", port_state_name(changes->first_state));
	}
	if (changes && changes->speed_changes) {
		put_number(printer, "speed_changes", changes->speed_changes);
		put_number(printer, "former_speed", changes->first_speed);
	}
}

static void put_known(struct printer *printer, const char *key, const char *text)
{
	if (text[0])
		put_string(printer, key, text);
}

static void put_addresses(struct printer *printer, const char *addresses)
{
	char *copy = xstrndup(addresses, strlen(addresses));

	json_array_open(&printer->json, "addresses");
	for (char *rest = copy; rest;)
		put_string(printer, NULL, strsep(&rest, ","));
	json_array_close(&printer->json);
	free(copy);
}

static void put_hardware(struct printer *printer, const struct sampled_link *link)
{
	const struct device_info *identity = &link->identity;

	put_known(printer, "firmware", identity->firmware);
	put_known(printer, "board", identity->board);
	put_known(printer, "link_layer", identity->link_layer);
	if (identity->addresses[0])
		put_addresses(printer, identity->addresses);
	if (identity->is_representor)
		put_flag(printer, "is_representor", true);
	if (identity->is_management)
		put_flag(printer, "is_management", true);
	if (identity->is_vf)
		put_flag(printer, "is_vf", true);
	if (link->hops.count)
		put_flag(printer, "pcie_downgraded", link_pcie_is_downgraded(link));
}

static void put_gap(struct printer *printer, const struct sample *sample, int64_t from_ns)
{
	json_object_open(&printer->json, NULL);
	json_bool(&printer->json, "gap", true);
	json_bool(&printer->json, "rebooted", sample->rebooted);
	put_seconds(printer, "time", sample->wall_ns);
	put_seconds(printer, "since", from_ns);
	close_record(printer);
}

static void put_watched(struct printer *printer, const struct sample *sample, const struct row *row)
{
	print_labels(printer, row);
	if (row->by == BY_LINK) {
		put_speed(printer, row->link);
		put_changes(printer, row->link);
	}
	put_moves(printer, row, sample->wall_ns, sample->interval_ns);
	if (row_is_partial(row))
		json_bool(&printer->json, "incomplete", true);
	if (row->age_ns)
		put_seconds(printer, "age", row->age_ns);
	if (row->trouble && row->trouble->error)
		put_string(printer, "error", row->trouble->error->what);
	if (row->cntns) {
		json_bool(&printer->json, "counted", row->cntns->count);
		put_number(printer, "uncounted_qps", row->uncounted);
		if (row->uncounted)
			put_string(printer, "hint", counting_advice(row).text);
	}
	if (row->group)
		put_number(printer, "shared_qps", row->shared_qps);
	put_known(printer, "host", sample->origin.host);
	if (row->by == BY_LINK)
		put_hardware(printer, row->link);
	close_record(printer);
}

static void put_own(struct printer *printer, const struct own_shares *shares,
		    const struct sampled_link *link)
{
	const struct own_share *share = own_share_find(shares, link);

	if (share) {
		const struct row row = own_share_row(share, link);

		json_object_open(&printer->json, "own");
		if (share->is_incomplete)
			json_bool(&printer->json, "incomplete", true);
		put_figures(printer, &row);
		json_object_close(&printer->json);
	} else if (shares && shares->is_bound) {
		put_string(printer, "own", NULL);
	}
}

static void put_run(struct printer *printer, const struct sample *sample, const row_list *rows,
		    const struct run_result *result)
{
	begin_list(printer);
	vec_for_each(row, rows) {
		const struct sampled_link *link = row->link;

		open_link(printer, &link->link, link->link.port, false);
		if (link->presence != LINK_PRESENT)
			json_bool(&printer->json, presence_name(link->presence), true);
		if (row_is_incomplete(row))
			json_bool(&printer->json, "incomplete", true);
		if (change_log_find(printer->changes, link)) {
			put_string(printer, "state",
				   link->has_state ? port_state_name(link->state.state) : NULL);
			put_speed(printer, link);
			put_changes(printer, link);
		}
		put_moves(printer, row, sample->wall_ns, result->elapsed_ns);
		put_own(printer, result->own, link);
		close_record(printer);
	}
	end_list(printer);
}

const struct format format_json = {
	.table = start_table,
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
	.watched = put_watched,
	.gap = put_gap,
	.run = put_run,
	.open_device = open_device,
	.names = put_names,
	.bound = put_lqpns,
};
