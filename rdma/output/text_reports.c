// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/text_reports.h"

#include <inttypes.h>

#include "output/advice.h"
#include "output/moves.h"

static void put_direction(struct out *out, const char *name, const struct tally *bytes,
			  const struct tally *packets)
{
	if (!bytes->delta && !packets->delta)
		return;
	out_format(out, "  %-8s", name);
	if (bytes->has_delta)
		out_format(out, " %s (%s)%s", amount_bytes((double)bytes->delta).text,
			   tally_bit_rate(bytes).text, packets->has_delta ? " in" : "");
	if (packets->has_delta)
		out_format(out, " %" PRIu64 " packets (%s/s)", packets->delta,
			   tally_rate(packets).text);
	out_char(out, '\n');
}

static void put_counter(struct out *out, const struct figure *figure)
{
	const struct counter_info *info = figure->info;

	out_string(out, "  ");
	out_text(out, figure->key->name);
	out_format(out, " +%" PRIu64 " (%s)", figure->tally->delta,
		   tally_rate_phrase(info, figure->tally).text);
	out_format(out, "%s%s\n", figure->tally->saturated ? " or more: saturated" : "",
		   figure->tally->was_reset ? " or more: reset meanwhile" : "");
	if (info->class >= CLASS_RETRY)
		out_explanation(out, 6, info->meaning, info->cause, info->next);
}

/* Adds the counters whose sums lack something, or `whole` if all of the part's do. */
static void add_gaps(struct phrase *gaps, const struct meter *meter,
		     const struct part_status *status, const char *whole)
{
	size_t count = 0, lacking = 0;

	if (status->state == PART_UNSUPPORTED)
		return;
	for (size_t i = 0; i < meter_count(meter); i++) {
		if (meter->info[i]->kind == KIND_GAUGE)
			continue;
		count++;
		lacking += tally_is_incomplete(&meter->at[i]);
	}
	if (lacking == count && (count || status->error))
		phrase_add(gaps, "%s%s", whole,
			   status->state == PART_LATE ? " (the device did not answer)" : "");
	for (size_t i = 0; lacking < count && i < meter_count(meter); i++)
		if (tally_is_incomplete(&meter->at[i]))
			phrase_add(gaps, "%s", meter->schema->name[i].text);
}

static void put_gaps(struct out *out, const struct sampled_link *link)
{
	struct phrase gaps = { "" };

	add_gaps(&gaps, &link->driver, &link->status[PART_DRIVER], "the driver's counters");
	add_gaps(&gaps, &link->port, &link->status[PART_PORT], "the standard counters");
	add_gaps(&gaps, &link->netdev, &link->status[PART_NETDEV], "the netdev's counters");
	add_gaps(&gaps, &link->device, &link->status[PART_DEVICE], "the device's counters");
	out_string(out, "  could not be read for the whole time: ");
	out_text(out, gaps.text[0] ? gaps.text : "some counters");
	out_char(out, '\n');
}

static void put_changes(struct out *out, const struct link_changes *changes)
{
	if (changes->state_changes)
		out_format(out,
			   "  state    changed %" PRIu64 " time%s: %s at first, %s at the end\n",
			   changes->state_changes, plural(changes->state_changes),
			   port_state_name(changes->first_state), port_state_name(changes->state));
	if (!changes->speed_changes)
		return;
	out_format(out, "  speed    changed %" PRIu64 " time%s: %s at first, %s at the end",
		   changes->speed_changes, plural(changes->speed_changes),
		   speed_phrase(changes->first_speed).text, speed_phrase(changes->speed).text);
	if (changes->slowdowns.count && changes->slowed_to < changes->speed)
		out_format(out, ", %s in between", speed_phrase(changes->slowed_to).text);
	out_char(out, '\n');
}

static void put_link(struct printer *printer, const struct row *row)
{
	const struct link_changes *changes = change_log_find(printer->changes, row->link);
	struct out *out = printer->out;
	struct moves moves;
	const struct tally *total = moves.throughput;

	moves_collect(&moves, &printer->keys, row, true);
	out_string(out, "\nlink ");
	out_text(out, link_phrase(&row->link->link).text);
	if (row->link->presence != LINK_PRESENT)
		out_format(out, " (%s meanwhile)", presence_words(row->link->presence));
	out_char(out, '\n');
	if (row->link->presence == LINK_PRESENT && row_is_incomplete(row))
		put_gaps(out, row->link);
	if (changes)
		put_changes(out, changes);
	put_direction(out, "received", &total[ROLE_RX_BYTES], &total[ROLE_RX_PACKETS]);
	put_direction(out, "sent", &total[ROLE_TX_BYTES], &total[ROLE_TX_PACKETS]);
	/* The gravest come last, next to the prompt. */
	for (enum counter_class concern = CLASS_RESOURCE; concern <= CLASS_ERROR; concern++)
		vec_for_each(figure, &moves.figures)
			if (figure->info && figure->info->class == concern &&
			    figure->tally->delta && !moves_is_throughput(&moves, figure))
				put_counter(out, figure);
	moves_free(&moves);
}

void text_run_report(struct printer *printer, const struct sample *sample, const row_list *rows,
		     const struct run_result *result)
{
	struct out *out = printer->out;
	struct phrase quiet = { "" };

	(void)sample;
	out_string(out, "RDMA counters for '");
	for (size_t i = 0; i < result->words->count; i++) {
		out_string(out, i ? " " : "");
		out_text(out, result->words->at[i]);
	}
	out_string(out, "': ");
	out_decimal(out, ns_to_seconds(result->elapsed_ns), 2);
	out_format(out, " s, exit status %d\n", result->status);
	vec_for_each(row, rows) {
		if (row->link->presence != LINK_PRESENT || row_is_incomplete(row) ||
		    row_has_moved(&printer->keys, row) ||
		    change_log_find(printer->changes, row->link)) {
			put_link(printer, row);
			own_share_print(out, &printer->keys, result->own, row->link);
		} else if (row->meter_count) {
			phrase_add(&quiet, "%s", link_phrase(&row->link->link).text);
		}
	}
	if (quiet.text[0]) {
		out_string(out, "\nNothing moved on ");
		out_text(out, quiet.text);
		out_char(out, '\n');
	}
}
