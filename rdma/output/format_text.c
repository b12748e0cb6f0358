// SPDX-License-Identifier: GPL-2.0-or-later
/* Text: records as iproute2 prints them, in "key value " pairs, and the lines of "watch". */
#include <inttypes.h>

#include "output/advice.h"
#include "output/moves.h"
#include "output/text_reports.h"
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

static void put_seconds(const struct printer *printer, const char *key, int64_t ns)
{
	if (!ns)
		return;
	put_word(printer, key);
	out_decimal(printer->out, ns_to_seconds(ns), 2);
	put_word(printer, "s");
}

static void put_aligned(const struct printer *printer, const char *text, size_t width)
{
	for (size_t length = strlen(text); length < width; length++)
		out_char(printer->out, ' ');
	put_word(printer, text);
}

static void put_direction(const struct printer *printer, const char *name,
			  const struct tally *bytes, const struct tally *packets)
{
	if (bytes->sampled || packets->sampled)
		put_word(printer, name);
	if (bytes->sampled)
		put_aligned(printer, tally_bit_rate(bytes).text, 9);
	if (packets->sampled) {
		put_aligned(printer, tally_rate(packets).text, 5);
		put_word(printer, "pkt/s");
	}
}

static void put_change(const struct printer *printer, const struct figure *figure)
{
	const struct tally *tally = figure->tally;

	indent(printer);
	out_key(printer->out, figure->key);
	if (tally->delta)
		out_format(printer->out, " +%" PRIu64 " (%s)%s", tally->delta,
			   tally_rate_phrase(figure->info, tally).text,
			   tally->saturated || (tally->has_delta && !tally->partial) ? ""
										     : " or more");
	else if (tally->gauge_moved)
		out_format(printer->out, " now %" PRIu64, tally->value);
	else if (!tally->saturated)
		out_string(printer->out, " reset");
	put_word(printer, tally->saturated ? " saturated" : "");
}

static void put_state(struct printer *printer, const struct sampled_link *link)
{
	const struct link_changes *changes = change_log_find(printer->changes, link);
	const bool has_changed = changes && changes->state_changes;

	if (link->has_state && (link->state.state != PORT_STATE_ACTIVE || has_changed))
		put_string(printer, "state", port_state_name(link->state.state));
	if (has_changed && changes->state_changes == 1)
		out_format(printer->out, "(was %s) ", port_state_name(changes->first_state));
	else if (has_changed)
		out_format(printer->out, "(changed %" PRIu64 " times) ", changes->state_changes);
	if (!changes || !changes->speed_changes)
		return;
	put_string(printer, "speed", speed_phrase(changes->speed).text);
	if (changes->speed_changes == 1)
		out_format(printer->out, "(was %s) ", speed_phrase(changes->first_speed).text);
	else
		out_format(printer->out, "(changed %" PRIu64 " times) ", changes->speed_changes);
}

/* Shorter than print_labels(), since the line must also hold what moved. */
static void put_labels(struct printer *printer, const struct row *row)
{
	const struct sampled_link *link = row->link;

	if (row->cntns) {
		print_labels(printer, row);
		return;
	}
	open_link(printer, &link->link, link->link.port, false);
	if (row->by == BY_COUNTER) {
		print_counter_id(printer, row->counter);
		print_owners(printer, row);
		put_string(printer, "lqpn", phrase_of_ids(&row->counter->lqpns).text);
	} else {
		put_state(printer, link);
	}
}

static void put_clock(struct printer *printer, const struct sample *sample)
{
	if (printer->clock_ns != sample->wall_ns || !printer->clock.text[0])
		printer->clock = (sample->is_recorded ? date_and_time : time_of_day)(
			sample->wall_ns, printer->interval_ns);
	printer->clock_ns = sample->wall_ns;
	put_word(printer, printer->clock.text);
}

static void put_gap(struct printer *printer, const struct sample *sample, int64_t from_ns)
{
	put_clock(printer, sample);
	out_format(printer->out, "gap: %snothing was recorded since %s\n",
		   sample->rebooted ? "the host rebooted, and " : "",
		   date_and_time(from_ns, printer->interval_ns).text);
}

static void put_watched(struct printer *printer, const struct sample *sample, const struct row *row)
{
	struct moves moves;
	const struct tally *total = moves.throughput;

	put_clock(printer, sample);
	put_labels(printer, row);
	moves_collect(&moves, &printer->keys, row, true);
	put_direction(printer, "rx", &total[ROLE_RX_BYTES], &total[ROLE_RX_PACKETS]);
	put_direction(printer, "tx", &total[ROLE_TX_BYTES], &total[ROLE_TX_PACKETS]);
	vec_for_each(figure, &moves.figures)
		if (!moves_is_throughput(&moves, figure) ||
		    (figure->info && figure->tally->saturated))
			put_change(printer, figure);
	moves_free(&moves);
	/* A late row shows its age instead. */
	if ((row->trouble && row->trouble->state == PART_FAILED) || row_lacks_growth(row))
		put_word(printer, "incomplete");
	put_seconds(printer, "age", row->age_ns);
	put_seconds(printer, "span", row->span_ns);
	if (row->shared_qps)
		put_word(printer, shared_phrase(row).text);
	if (row->uncounted) {
		indent(printer);
		put_word(printer, uncounted_phrase(row).text);
		out_text(printer->out, counting_advice(row).text);
	}
	close_record(printer);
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
	.watched = put_watched,
	.gap = put_gap,
	.run = text_run_report,
	.open_device = open_device,
	.names = put_names,
	.bound = put_bound,
};
