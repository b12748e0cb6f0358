// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/watch_text.h"

#include "health/finding.h"
#include "output/advice.h"
#include "output/label_fields.h"
#include "output/units.h"

static void put_seconds(struct out *out, const char *key, int64_t ns)
{
	if (!ns)
		return;
	out_format(out, "%s ", key);
	out_real(out, ns_to_seconds(ns), 2);
	out_string(out, "s ");
}

static void put_direction(struct out *out, const char *name, const struct counter_stats *bytes,
			  const struct counter_stats *packets)
{
	if (bytes->sampled || packets->sampled)
		out_format(out, "%s ", name);
	if (bytes->sampled)
		out_format(out, "%9s ", stats_bit_rate(bytes).text);
	if (packets->sampled)
		out_format(out, "%5s pkt/s ", stats_rate(packets).text);
}

static void put_change(const struct writer *writer, const struct delta *delta)
{
	const struct counter_stats *stats = delta->stats;
	const bool is_exact = stats->has_delta && !stats->partial;
	struct out *out = writer->out;

	text_indent(writer);
	out_text(out, delta->name);
	if (stats->delta)
		out_format(out, " +%" PRIu64 " (%s)%s", stats->delta,
			   stats_rate_phrase(delta->info, stats).text,
			   is_exact || stats->saturated ? "" : " or more");
	else if (stats->gauge_moved)
		out_format(out, " now %" PRIu64, stats->value);
	else if (!stats->saturated)
		out_string(out, " reset");
	out_string(out, stats->saturated ? " saturated " : " ");
}

static void put_times(struct out *out, uint64_t times, const char *first)
{
	if (times == 1)
		out_format(out, "(was %s) ", first);
	else if (times)
		out_format(out, "(changed %" PRIu64 " times) ", times);
}

static void put_state(struct writer *writer, const struct row *row)
{
	const struct change_counts *changes = &row->changes;
	const struct value state = row->link->facts[FACT_STATE];

	if (value_is_known(state) && (state.number != PORT_STATE_ACTIVE || changes->states))
		write_value(writer, "state", fact_shown(FACT_STATE, state));
	put_times(writer->out, changes->states, port_state_name(changes->first_state));
	if (!changes->speeds)
		return;
	write_text(writer, "speed", speed_phrase(changes->speed).text);
	put_times(writer->out, changes->speeds, speed_phrase(changes->first_speed).text);
}

static void put_row(struct writer *writer, const struct watched *watched, const struct row *row)
{
	const struct shown_row shown = shown_row_of(row, watched->filter);
	struct out *out = writer->out;
	struct deltas deltas;
	const struct counter_stats *total = deltas.throughput;

	if (row->by == BY_LINK) {
		write_fields(writer, link_fields, &shown.link);
		put_state(writer, row);
	} else {
		write_fields(writer, label_fields_of(row->by), &shown);
	}
	deltas_collect(&deltas, watched->filter, row, true);
	put_direction(out, "rx", &total[ROLE_RX_BYTES], &total[ROLE_RX_PACKETS]);
	put_direction(out, "tx", &total[ROLE_TX_BYTES], &total[ROLE_TX_PACKETS]);
	vec_for_each(delta, &deltas.list)
		if (!delta_is_throughput(&deltas, delta) ||
		    (delta->info && delta->stats->saturated))
			put_change(writer, delta);
	deltas_free(&deltas);
	/* A late row shows its age instead. */
	write_flag(writer, "incomplete",
		   (row->trouble && row->trouble->state == PART_FAILED) || row_lacks_growth(row));
	put_seconds(out, "age", row->age_ns);
	put_seconds(out, "span", row->span_ns);
	write_flag(writer, shared_phrase(row).text, row->shared_qps);
	if (row->uncounted) {
		text_indent(writer);
		write_flag(writer, uncounted_phrase(row).text, true);
		out_text(out, counting_advice(row).text);
	}
}

static void put_lines(struct writer *writer, const void *result)
{
	const struct watched *watched = result;
	struct amount clock = { "" };

	vec_for_each(row, watched->rows) {
		/* All rows of an interval end at the same time. */
		if (!clock.text[0])
			clock = (watched->is_recorded ? date_and_time : time_of_day)(
				row->to_ns, watched->interval_ns);
		write_begin(writer, NULL, SHAPE_RECORD);
		out_format(writer->out, "%s ", clock.text);
		put_row(writer, watched, row);
		write_end(writer);
	}
}

static void write_rows(struct writer *writer, const void *result)
{
	const struct watched *watched = result;

	vec_for_each(row, watched->rows) {
		const struct shown_row shown = shown_row_of(row, watched->filter);

		write_record(writer, watch_fields(row->by), &shown);
	}
}

void write_watch(struct writer *writer, const struct watched *watched)
{
	/* Readers take one JSON document from each line. */
	writer->pretty = false;
	write_result(writer, &(struct printout){ put_lines, write_rows }, watched);
}

struct gap {
	bool is_gap, rebooted;
	int64_t from_ns, to_ns, length_ns;
	const char *status;
	int64_t interval_ns;
};

static const struct field gap_fields[] = {
	{ "gap", MEMBER(struct gap, is_gap) },
	{ "rebooted", MEMBER(struct gap, rebooted) },
	{ "time", MEMBER(struct gap, to_ns) },
	{ "since", MEMBER(struct gap, from_ns) },
	{ "interval", FIELD_CSV_ONLY | FIELD_OPTIONAL, MEMBER(struct gap, length_ns) },
	{ "status", FIELD_CSV_ONLY, MEMBER(struct gap, status) },
	{ 0 },
};

static void put_gap(struct writer *writer, const void *result)
{
	const struct gap *gap = result;

	out_format(writer->out, "%s gap: %snothing was recorded since %s\n",
		   date_and_time(gap->to_ns, gap->interval_ns).text,
		   gap->rebooted ? "the host rebooted, and " : "",
		   date_and_time(gap->from_ns, gap->interval_ns).text);
}

static void write_gap_record(struct writer *writer, const void *gap)
{
	write_record(writer, gap_fields, gap);
}

void write_gap(struct writer *writer, const struct sample *sample, int64_t from_ns,
	       int64_t interval_ns)
{
	const int64_t to_ns = sample->wall_ns;

	writer->pretty = false;
	write_result(writer, &(struct printout){ put_gap, write_gap_record },
		     &(struct gap){ true, sample->rebooted, from_ns, to_ns,
				    to_ns > from_ns ? to_ns - from_ns : 0,
				    sample->rebooted ? "reboot" : "gap", interval_ns });
}
