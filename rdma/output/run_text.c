// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/run_text.h"

#include "health/finding.h"
#include "output/advice.h"
#include "output/units.h"

/* NULL if no counter of the link was the command's. */
static const struct row *own_row(const struct run_report *run, const struct row *link)
{
	for (size_t i = 0; run->own && i < run->own->count; i++)
		if (run->own->at[i].link->serial == link->link->serial && run->own->at[i].set_count)
			return &run->own->at[i];
	return NULL;
}

static void put_direction(struct out *out, const char *name, const struct counter_stats *bytes,
			  const struct counter_stats *packets)
{
	if (!bytes->delta && !packets->delta)
		return;
	out_format(out, "  %-8s", name);
	if (bytes->has_delta)
		out_format(out, " %s (%s)%s", amount_bytes((double)bytes->delta).text,
			   stats_bit_rate(bytes).text, packets->has_delta ? " in" : "");
	if (packets->has_delta)
		out_format(out, " %" PRIu64 " packets (%s/s)", packets->delta,
			   stats_rate(packets).text);
	out_char(out, '\n');
}

static void put_counter(struct out *out, const struct delta *delta)
{
	const struct counter_info *info = delta->info;

	out_string(out, "  ");
	out_text(out, delta->name);
	out_format(out, " +%" PRIu64 " (%s)", delta->stats->delta,
		   stats_rate_phrase(info, delta->stats).text);
	out_format(out, "%s%s\n", delta->stats->saturated ? " or more: saturated" : "",
		   delta->stats->was_reset ? " or more: reset meanwhile" : "");
	if (info->class >= CLASS_RETRY)
		out_explanation(out, 6, info->meaning, info->cause, info->next);
}

/* Adds the part's counters whose sums lack something, or the part's name if all of them do. */
static void add_gaps(struct phrase *gaps, const struct row *row, enum part_id part)
{
	const struct part_status *status = &row->link->status[part];
	const struct counter_set *set = row_set(row, part);
	const size_t size = set ? set_size(set) : 0;
	size_t count = 0, lacking = 0;

	if (status->state == PART_UNSUPPORTED)
		return;
	for (size_t i = 0; i < size; i++) {
		if (set->info[i]->kind == KIND_GAUGE)
			continue;
		count++;
		lacking += stats_are_incomplete(&set->at[i]);
	}
	if (lacking == count && (count || status->error))
		phrase_add(gaps, "%s%s", part_table[part].words,
			   status->state == PART_LATE ? " (the device did not answer)" : "");
	for (size_t i = 0; lacking < count && i < size; i++)
		if (stats_are_incomplete(&set->at[i]))
			phrase_add(gaps, "%s", set->schema->name[i].text);
}

static void put_gaps(struct out *out, const struct row *row)
{
	struct phrase gaps = { "" };

	for (size_t i = 0; i < PART_COUNT; i++)
		if (part_table[part_to_print(i)].has_values)
			add_gaps(&gaps, row, part_to_print(i));
	out_string(out, "  could not be read for the whole time: ");
	out_text(out, gaps.text[0] ? gaps.text : "some counters");
	out_char(out, '\n');
}

static void put_changes(struct out *out, const struct change_counts *changes)
{
	if (changes->states)
		out_format(out,
			   "  state    changed %" PRIu64 " time%s: %s at first, %s at the end\n",
			   changes->states, plural(changes->states),
			   port_state_name(changes->first_state), port_state_name(changes->state));
	if (!changes->speeds)
		return;
	out_format(out, "  speed    changed %" PRIu64 " time%s: %s at first, %s at the end",
		   changes->speeds, plural(changes->speeds),
		   speed_phrase(changes->first_speed).text, speed_phrase(changes->speed).text);
	if (changes->lowest_speed && changes->lowest_speed < changes->speed)
		out_format(out, ", %s in between", speed_phrase(changes->lowest_speed).text);
	out_char(out, '\n');
}

static void put_link(struct out *out, struct counter_filter *filter, const struct row *row)
{
	struct deltas deltas;
	const struct counter_stats *total = deltas.throughput;

	deltas_collect(&deltas, filter, row, true);
	out_string(out, "\nlink ");
	out_text(out, link_phrase(&row->link->link).text);
	if (row->link->presence != LINK_PRESENT)
		out_format(out, " (%s meanwhile)", presence_words(row->link->presence));
	out_char(out, '\n');
	if (row->link->presence == LINK_PRESENT && row_is_incomplete(row))
		put_gaps(out, row);
	put_changes(out, &row->changes);
	put_direction(out, "received", &total[ROLE_RX_BYTES], &total[ROLE_RX_PACKETS]);
	put_direction(out, "sent", &total[ROLE_TX_BYTES], &total[ROLE_TX_PACKETS]);
	/* The most severe come last, next to the prompt. */
	for (enum counter_class class = CLASS_RESOURCE; class <= CLASS_ERROR; class ++)
		vec_for_each(delta, &deltas.list)
			if (delta->info && delta->info->class == class && delta->stats->delta &&
			    !delta_is_throughput(&deltas, delta))
				put_counter(out, delta);
	deltas_free(&deltas);
}

/*
 * Prints the command's counts, or with `driver` the rest of the link's. Only what a QP counter can
 * count is split, and the link's own count includes the command's.
 */
static void put_side(struct out *out, const struct row *own, const struct counter_set *driver)
{
	const struct counter_set *set = own->sets[0];
	size_t count = 0;
	bool is_whole = true;

	for (size_t i = 0; i < set_size(set); i++) {
		const char *name = set->schema->name[i].text;
		const struct counter_stats *whole = driver ? set_find(driver, name) : NULL;
		const bool has_rest = whole && whole->has_delta && whole->delta >= set->at[i].delta;
		const uint64_t delta = !driver	  ? set->at[i].delta
				       : has_rest ? whole->delta - set->at[i].delta
						  : 0;

		if (!row_has(own, set, i))
			continue;
		is_whole &= !whole || (has_rest && !stats_are_incomplete(whole));
		if (!delta)
			continue;
		out_string(out, count++ ? ", " : "");
		out_text(out, name);
		out_format(out, " +%" PRIu64, delta);
	}
	if (!count)
		out_string(out, is_whole ? "nothing" : "unknown");
	out_char(out, '\n');
}

static void put_own(struct out *out, const struct run_report *run, const struct row *link)
{
	const struct counter_set *driver = row_set(link, PART_DRIVER);
	const struct row *own = own_row(run, link);

	if (!own) {
		if (run->is_bound)
			out_string(out, "  this command:    no QP of it was counted here\n");
		return;
	}
	out_string(out, "  this command:    ");
	put_side(out, own, NULL);
	if (driver && set_size(driver)) {
		out_string(out, "  everything else: ");
		put_side(out, own, driver);
	}
	if (row_is_incomplete(own))
		out_string(out, "  some of the command's QPs were not counted to their end, so "
				"more may be its own\n");
}

static void put_report(struct writer *writer, const void *result)
{
	const struct run_report *run = result;
	struct counter_filter filter = { 0 };
	struct out *out = writer->out;
	struct phrase quiet = { "" };

	out_string(out, "RDMA counters for '");
	for (size_t i = 0; i < run->words->count; i++) {
		out_string(out, i ? " " : "");
		out_text(out, run->words->at[i]);
	}
	out_string(out, "': ");
	out_real(out, ns_to_seconds(run->elapsed_ns), 2);
	out_format(out, " s, exit status %d\n", run->status);
	vec_for_each(row, run->links) {
		if (row->link->presence != LINK_PRESENT || row_is_incomplete(row) ||
		    row_has_moved(&filter, row) || row->changes.states || row->changes.speeds) {
			put_link(out, &filter, row);
			put_own(out, run, row);
		} else if (row->set_count) {
			phrase_add(&quiet, "%s", link_phrase(&row->link->link).text);
		}
	}
	if (quiet.text[0]) {
		out_string(out, "\nNothing moved on ");
		out_text(out, quiet.text);
		out_char(out, '\n');
	}
	counter_filter_free(&filter);
}

static void write_links(struct writer *writer, const void *result)
{
	const struct run_report *run = result;
	struct counter_filter filter = { 0 };

	vec_for_each(row, run->links) {
		struct shown_row shown = shown_row_of(row, &filter);

		shown.row.interval_ns = run->elapsed_ns;
		shown.deltas.own = own_row(run, row);
		shown.is_bound = run->is_bound;
		write_record(writer, run_fields, &shown);
	}
	counter_filter_free(&filter);
}

void write_run(struct writer *writer, const struct run_report *run)
{
	/* The report is one line of JSON, like an interval of "watch". */
	writer->pretty = false;
	write_run_header(writer);
	write_result(writer, &(struct printout){ put_report, write_links }, run);
}
