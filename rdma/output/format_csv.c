// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * CSV as in RFC 4180. Links differ in their counters, so a record becomes one line for each
 * counter, and the columns depend on the command alone.
 */
#include "health/siblings.h"
#include "output/csv.h"
#include "output/moves.h"
#include "output/printer.h"

#define LABELS_MAX 16
#define CELLS_MAX 32
#define VALUES "counter,value,status"
#define FIGURES "counter,delta,rate,percent,value,status"
#define CONDITION "state", "speed", "state_changes", "speed_changes"
#define OWNERS "owner", "pid", "comm", "pids"
#define WORKLOAD "job", "pod", "pod_namespace", "user", "cgroup"
/* Stands for the columns that name a group, which depend on the grouping. */
#define GROUP "group"

struct columns {
	const char *labels[LABELS_MAX]; /* the fields that each line of a record repeats */
	const char *rest;
	const char
		*later[LABELS_MAX]; /* labels that came after the first release, and so go last */
};

/* clang-format off */
static const struct columns tables[] = {
	[TABLE_LINKS] = { { "ifname", "port" }, VALUES },
	[TABLE_COUNTERS] = { { "ifname", "port", "cntn", "qp-type", "pid", "comm", "lqpn" }, VALUES },
	[TABLE_PROCESSES] = { { "ifname", "port", OWNERS, "cntn" }, VALUES,
		{ WORKLOAD, "uncounted_qps", "ended" } },
	[TABLE_GROUPS] = { { "ifname", "port", GROUP, "pids", "cntn", "uncounted_qps", "shared_qps", "ended" },
		VALUES },
	[TABLE_QPS] = { { "ifname", "port", "lqpn", "rqpn", "type", "state", "pid", "comm", "cntn" },
		"status", { "peer", "peer_name", WORKLOAD } },
	[TABLE_WATCHED_LINKS] = { { "time", "interval", "ifname", "port", "netdev", CONDITION, "age",
		"span" }, FIGURES },
	[TABLE_WATCHED_COUNTERS] = { { "time", "interval", "ifname", "port", "cntn", "qp-type", OWNERS,
		"lqpn", "age", "span" }, FIGURES },
	[TABLE_WATCHED_PROCESSES] = { { "time", "interval", "ifname", "port", OWNERS, "cntn",
		"uncounted_qps", "age", "span" }, FIGURES, { WORKLOAD, "ended" } },
	[TABLE_WATCHED_GROUPS] = { { "time", "interval", "ifname", "port", GROUP, "pids", "cntn",
		"uncounted_qps", "shared_qps", "ended", "age", "span" }, FIGURES },
	[TABLE_RUN] = { { "time", "interval", "ifname", "port", "presence", CONDITION, "span" },
		FIGURES, { "own_delta", "own_rate", "own_status" } },
};
/* clang-format on */

/* The record that is open. Its fields may come in any order, so its lines wait until it closes. */
struct csv {
	const struct columns *columns;
	const char *labels[CELLS_MAX];
	size_t leading, count; /* how many labels come before the other columns, and in all */
	struct out cells[CELLS_MAX + 1]; /* the last takes the fields that have no column */
	VEC(const struct values *) values;
	const struct own_share *own; /* of the link, in "run" */
	bool has_unknown;
};

static size_t column_of(const struct csv *csv, const char *key)
{
	for (size_t i = 0; i < csv->count; i++)
		if (strcmp(key, csv->labels[i]) == 0)
			return i;
	return CELLS_MAX;
}

static void add_column(struct csv *csv, const char *label)
{
	if (column_of(csv, label) == CELLS_MAX)
		csv->labels[csv->count++] = label;
}

static void add_columns(struct csv *csv, const char *const *labels, enum grouping by)
{
	for (; *labels; labels++) {
		if (strcmp(*labels, GROUP) == 0)
			add_column(csv, grouping_name(by));
		if (strcmp(*labels, GROUP) == 0 && by == BY_POD)
			add_column(csv, "pod_namespace");
		add_column(csv, *labels);
	}
}

static void start_table(struct printer *printer, enum table table)
{
	static const char *const of_netns[] = { "netns", "pod", "pod_namespace", NULL };
	struct csv *csv = xcalloc(1, sizeof(*csv));

	printer->csv = csv;
	csv->columns = &tables[table];
	for (size_t i = 0; i < ARRAY_SIZE(csv->cells); i++)
		csv->cells[i].fd = OUT_MEMORY;
	add_columns(csv, tables[table].labels, printer->by);
	csv->leading = csv->count;
	add_columns(csv, tables[table].later, printer->by);
	if (printer->with_netns)
		add_columns(csv, of_netns, printer->by);
	for (size_t i = 0; i < csv->leading; i++)
		out_format(printer->out, "%s,", csv->labels[i]);
	out_string(printer->out, tables[table].rest);
	for (size_t i = csv->leading; i < csv->count; i++)
		out_format(printer->out, ",%s", csv->labels[i]);
	out_string(printer->out, "\r\n");
}

static void free_table(struct printer *printer)
{
	if (!printer->csv)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(printer->csv->cells); i++)
		out_free(&printer->csv->cells[i]);
	vec_free(&printer->csv->values);
	free(printer->csv);
	printer->csv = NULL;
}

static struct out *cell(const struct printer *printer, const char *key)
{
	return &printer->csv->cells[column_of(printer->csv, key)];
}

static void put_number(struct printer *printer, const char *key, uint64_t number)
{
	out_u64(cell(printer, key), number);
}

static void put_string(struct printer *printer, const char *key, const char *text)
{
	if (text)
		csv_field(cell(printer, key), text);
}

static void put_absent(struct printer *printer, const char *key, const char *word)
{
	(void)word;
	put_string(printer, key, NULL);
}

static void put_unknown(struct printer *printer, const char *key)
{
	(void)key;
	printer->csv->has_unknown = true;
}

static void put_flag(struct printer *printer, const char *key, bool value)
{
	put_string(printer, key, value ? "true" : "false");
}

/* A spreadsheet would read "178,179" as one number. */
static void put_ids(struct printer *printer, const char *key, const id_list *ids)
{
	out_ids(cell(printer, key), ids, ' ');
}

static void put_members(struct printer *printer, const id_list *lqpns)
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
	put_ids(printer, "pids", pids);
}

static void put_values(struct printer *printer, const struct values *values)
{
	if (values->schema)
		vec_push(&printer->csv->values, values);
}

static void open_link(struct printer *printer, const struct link *link, uint32_t port, bool ifindex)
{
	struct csv *csv = printer->csv;

	(void)ifindex;
	for (size_t i = 0; i < ARRAY_SIZE(csv->cells); i++)
		csv->cells[i].used = 0;
	csv->values.count = 0;
	csv->has_unknown = false;
	put_string(printer, "ifname", link->name);
	if (port)
		put_number(printer, "port", port);
	print_netns(printer, link);
}

/* These differ from line to line. */
static void put_own(const struct printer *printer, const struct key *key)
{
	const struct own_share *share = printer->csv->own;
	const struct tally *tally = own_share_tally(share, key ? key->name : NULL);
	struct out *delta = cell(printer, "own_delta"), *rate = cell(printer, "own_rate");
	struct out *status = cell(printer, "own_status");

	delta->used = rate->used = status->used = 0;
	if (!tally || !tally->has_delta)
		return;
	out_u64(delta, tally->delta);
	out_decimal(rate, tally->rate, RATE_DECIMALS);
	out_string(status, share->is_incomplete ? "incomplete" : "ok");
}

/* The labels, and the counter's name if there is one. */
static void begin_line(const struct printer *printer, const struct key *key)
{
	const struct csv *csv = printer->csv;

	if (csv->own)
		put_own(printer, key);
	for (size_t i = 0; i < csv->leading; i++) {
		if (csv->cells[i].used)
			out_bytes(printer->out, csv->cells[i].at, csv->cells[i].used);
		out_char(printer->out, ',');
	}
	if (key) {
		out_key(printer->out, key);
		out_char(printer->out, ',');
	}
}

static void end_line(const struct printer *printer, const char *status)
{
	const struct csv *csv = printer->csv;

	out_string(printer->out, status);
	for (size_t i = csv->leading; i < csv->count; i++) {
		out_char(printer->out, ',');
		if (csv->cells[i].used)
			out_bytes(printer->out, csv->cells[i].at, csv->cells[i].used);
	}
	out_string(printer->out, "\r\n");
}

static void close_record(struct printer *printer)
{
	const struct csv *csv = printer->csv;

	if (csv->columns == &tables[TABLE_QPS]) {
		begin_line(printer, NULL);
		end_line(printer, csv->has_unknown ? "unknown" : "ok");
	}
	/* A process or group with no counter still gets a line. */
	if (!csv->values.count &&
	    (csv->columns == &tables[TABLE_PROCESSES] || csv->columns == &tables[TABLE_GROUPS])) {
		begin_line(printer, NULL);
		out_string(printer->out, ",,");
		end_line(printer, "not-counted");
	}
	vec_for_each(values, &csv->values) {
		const struct key_set *keys = keys_for(&printer->keys, (*values)->schema);

		for (size_t i = 0; i < keys->schema->count; i++) {
			const bool known = values_state(*values, i) == VALUE_KNOWN;

			if (!printer_shows(printer, keys, *values, i))
				continue;
			begin_line(printer, &keys->key[i]);
			csv_count(printer->out, known, (*values)->value[i]);
			end_line(printer, known ? "ok" : "unknown");
		}
	}
}

static const char *delta_status(const struct tally *tally)
{
	if (tally->partial)
		return "incomplete";
	return tally->has_rate ? "ok" : "no-rate";
}

static void put_seconds(struct printer *printer, const char *key, int64_t ns)
{
	if (ns)
		out_decimal(cell(printer, key), ns_to_seconds(ns), TIME_DECIMALS);
}

static void put_bare_line(struct printer *printer, const char *status)
{
	begin_line(printer, NULL);
	out_string(printer->out, ",,,,,");
	end_line(printer, status);
}

static void put_condition(struct printer *printer, const struct sampled_link *link)
{
	const struct link_changes *changes = change_log_find(printer->changes, link);

	if (link_is_active(link) && link->rate.bits_per_second)
		put_number(printer, "speed", link->rate.bits_per_second);
	put_number(printer, "state_changes", changes ? changes->state_changes : 0);
	put_number(printer, "speed_changes", changes ? changes->speed_changes : 0);
}

/* The lines of a row whose labels have been given. */
static void put_moves(struct printer *printer, const struct row *row, int64_t wall_ns,
		      int64_t interval_ns)
{
	struct out *out = printer->out;
	struct moves moves;
	size_t lines = 0;

	put_seconds(printer, "time", wall_ns);
	put_seconds(printer, "interval", interval_ns);
	put_seconds(printer, "age", row->age_ns);
	put_seconds(printer, "span", row->span_ns);
	put_condition(printer, row->link);
	moves_collect(&moves, &printer->keys, row, false);
	vec_for_each(figure, &moves.figures) {
		const struct tally *tally = figure->tally;

		if (printer->nonzero && figure_is_zero(figure))
			continue;
		lines++;
		begin_line(printer, figure->key);
		csv_count(out, tally->has_delta, tally->delta);
		if (tally->has_delta && tally->has_rate)
			out_decimal(out, tally->rate, RATE_DECIMALS);
		out_char(out, ',');
		if (tally->has_delta && tally->has_rate && figure_is_pause_time(figure))
			out_decimal(out, pause_percent(tally->rate), RATE_DECIMALS);
		out_char(out, ',');
		csv_count(out, figure_is_gauge(figure) && tally->has_value, tally->value);
		end_line(printer, csv_status(figure, delta_status(tally)));
	}
	/* A row that has no figures to show still gets a line, which says why. */
	if (!lines)
		put_bare_line(printer, row->trouble	     ? "unknown"
				       : moves.figures.count ? "ok"
							     : "not-counted");
	moves_free(&moves);
}

static void put_watched(struct printer *printer, const struct sample *sample, const struct row *row)
{
	print_labels(printer, row);
	put_number(printer, "uncounted_qps", row->uncounted);
	put_number(printer, "shared_qps", row->shared_qps);
	put_moves(printer, row, sample->wall_ns, sample->interval_ns);
}

static void put_gap(struct printer *printer, const struct sample *sample, int64_t from_ns)
{
	open_link(printer, &(struct link){ 0 }, 0, false);
	put_seconds(printer, "time", sample->wall_ns);
	put_seconds(printer, "interval", sample->wall_ns > from_ns ? sample->wall_ns - from_ns : 0);
	put_bare_line(printer, sample->rebooted ? "reboot" : "gap");
}

static void put_run(struct printer *printer, const struct sample *sample, const row_list *rows,
		    const struct run_result *result)
{
	vec_for_each(row, rows) {
		print_labels(printer, row);
		put_string(printer, "presence", presence_name(row->link->presence));
		printer->csv->own = own_share_find(result->own, row->link);
		put_moves(printer, row, sample->wall_ns, result->elapsed_ns);
	}
}

const struct format format_csv = {
	.table = start_table,
	.free = free_table,
	.key = csv_field,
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
	.members = put_members,
	.watched = put_watched,
	.gap = put_gap,
	.run = put_run,
};
