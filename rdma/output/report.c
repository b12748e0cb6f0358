// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for programs: a record for each row, with its findings as "events". */
#include "output/report.h"

#include "output/finding_fields.h"
#include "output/finding_text.h"
#include "output/label_fields.h"
#include "output/report_parts.h"
#include "output/row_fields.h"

static const struct finding *finding_of(const void *subject)
{
	return subject;
}

static struct value get_peer(const void *subject)
{
	const struct group *group = &((const struct share *)subject)->group;

	return text_or_absent(group->by == BY_PEER ? group->name : NULL);
}

static const struct field share_fields[] = {
	{ PART(struct share, owner, owner_kind_fields) },
	{ PART(struct share, workload, known_workload_fields) },
	{ "peer", FIELD_OPTIONAL, .get = get_peer },
	{ "delta", MEMBER(struct share, amount) },
	{ 0 },
};

static void write_shares(struct writer *writer, const char *key, const void *subject)
{
	if (writer->format == AS_CSV) {
		write_text(writer, key, finding_owners(subject).text);
		return;
	}
	write_begin(writer, key, SHAPE_LIST);
	vec_for_each(share, &finding_of(subject)->shares.largest)
		write_record(writer, share_fields, share);
	write_end(writer);
}

static struct value get_rule(const void *subject)
{
	const struct rule *rule = finding_of(subject)->rule;

	return text_value(rule->report_name ? rule->report_name : rule->name);
}

static void write_problem(struct writer *writer, const char *key, const void *subject)
{
	write_text(writer, key, finding_story(subject).text);
}

static bool is_growth(const void *subject)
{
	return finding_is_growth(subject);
}

static bool is_of_speed(const void *subject)
{
	return finding_of(subject)->rule->fact == FACT_SPEED;
}

static const struct field event_fields[] = {
	{ "time", MEMBER(struct finding, from_ns) },
	{ "end", MEMBER(struct finding, to_ns) },
	{ "rule", .get = get_rule },
	{ .fields = finding_status_fields },
	{ "problem", .write = write_problem },
	{ "times", MEMBER(struct finding, times) },
	{ "ongoing", FIELD_JSON_ONLY | FIELD_OPTIONAL, MEMBER(struct finding, ongoing) },
	{ "counter", FIELD_OPTIONAL, MEMBER(struct finding, counter) },
	/* In CSV a sum of "delta" must count nothing twice. */
	{ "amount", FIELD_CSV_ONLY, is_growth, MEMBER(struct finding, amount) },
	{ "delta", FIELD_JSON_ONLY, is_growth, MEMBER(struct finding, amount) },
	{ "peak_rate", FIELD_JSON_ONLY, is_growth, MEMBER(struct finding, peak_rate) },
	{ "processes", 0, is_growth, .write = write_shares },
	{ PART(struct finding, failed, failed_qps_fields) },
	{ "former_speed", FIELD_JSON_ONLY, is_of_speed, MEMBER(struct finding, expected) },
	{ "speed", FIELD_JSON_ONLY, is_of_speed, MEMBER(struct finding, found) },
	{ NULL, FIELD_JSON_ONLY, .fields = finding_cause_fields },
	{ 0 },
};

static void write_row(struct writer *writer, struct counter_filter *counters,
		      const struct report *report, const struct row *row)
{
	struct shown_row shown = shown_row_of(row, counters);

	shown.deltas.with_values = true;
	write_begin(writer, NULL, SHAPE_RECORD);
	write_fields(writer, report_fields(row->by), &shown);
	if (report_facts(report, row))
		write_fields(writer, link_facts_fields, report_facts(report, row));
	write_begin(writer, "events", SHAPE_LIST);
	vec_for_each(finding, &report->engine->findings) {
		if (!finding_concerns(finding, row))
			continue;
		write_begin(writer, NULL, SHAPE_LINE);
		write_fields(writer, event_fields, finding);
		write_end(writer);
	}
	write_end(writer);
	write_end(writer);
}

void write_report(struct writer *writer, struct counter_filter *counters,
		  const struct report *report)
{
	if (writer->format == AS_TEXT) {
		report_text(writer->out, report);
		return;
	}
	write_report_header(writer, report->totals->by);
	write_begin(writer, NULL, SHAPE_LIST);
	vec_for_each(row, &report->rows)
		write_row(writer, counters, report, row);
	write_end(writer);
}
