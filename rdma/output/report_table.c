// SPDX-License-Identifier: GPL-2.0-or-later
/* The report's table: each link's sums and chart, or each process's sums, and congestion. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "output/finding_text.h"
#include "output/report_parts.h"

#define LEVELS 8
#define CHART_COLUMNS_MIN 24
#define CHART_COLUMNS_MAX 40
#define SUMS_FORMAT " %8s %8s %7s %7s"
#define SUMS_COLUMNS 34
#define CONGESTION_FORMAT " %8s %8s %8s %12s\n"
/* The titles, the legend, and the line that says what was folded. */
#define FRAME_LINES 3

struct line {
	const struct row *row;
	struct counter_stats rx, tx, retries, errors;
	size_t findings; /* on its link */
};

struct sheet {
	struct out *out;
	const struct report *report;
	bool many_hosts;
	VEC(struct line) lines;
	int name_width, chart_width;
	double peak; /* of all charts, in bytes a second */
};

static struct line line_of(const struct report *report, const struct row *row)
{
	struct line line = { row, row_throughput(row, ROLE_RX_BYTES),
			     row_throughput(row, ROLE_TX_BYTES), row_faults(row, CLASS_RETRY),
			     row_faults(row, CLASS_ERROR) };

	/* Counters that were never read are in no set, but may have seen faults. */
	if (row_is_incomplete(row))
		line.errors.lost = line.retries.lost = line.errors.sampled = line.retries.sampled =
			true;
	if (row->by == BY_LINK)
		vec_for_each(finding, &report->engine->findings)
			line.findings +=
				finding->history && finding->level && finding_is_at(finding, row);
	return line;
}

static int concern_compare(const void *a, const void *b)
{
	const struct line *left = a, *right = b;
	int order = COMPARE(right->findings, left->findings);

	order = order ? order : COMPARE(right->errors.delta, left->errors.delta);
	order = order ? order : COMPARE(right->retries.delta, left->retries.delta);
	order = order ? order
		      : COMPARE(MAX(right->rx.delta, right->tx.delta),
				MAX(left->rx.delta, left->tx.delta));
	return order ? order : COMPARE(left->row, right->row);
}

static int place_compare(const void *a, const void *b)
{
	return COMPARE(((const struct line *)a)->row, ((const struct line *)b)->row);
}

/* "-" if there is no such counter, "?" if it is unknown, and with "+" if it may be more. */
static struct amount cell_of(const struct counter_stats *sum, struct amount (*scaled)(double))
{
	struct amount cell;

	if (!sum->has_delta)
		return sum->sampled ? (struct amount){ "?" } : (struct amount){ "-" };
	if (scaled == amount_count && sum->delta < 1000000)
		snprintf(cell.text, sizeof(cell.text), "%" PRIu64, sum->delta);
	else
		cell = scaled((double)sum->delta);
	if (sum->lost)
		memcpy(cell.text + strlen(cell.text), "+", 2);
	return cell;
}

static void put_sums(struct out *out, const struct line *line)
{
	out_format(out, SUMS_FORMAT, cell_of(&line->rx, amount_bytes).text,
		   cell_of(&line->tx, amount_bytes).text,
		   cell_of(&line->retries, amount_count).text,
		   cell_of(&line->errors, amount_count).text);
}

static void put_padded(struct out *out, const char *text, int width)
{
	const size_t before = out_total(out);

	out_text(out, text);
	for (size_t used = out_total(out) - before; used < (size_t)width; used++)
		out_char(out, ' ');
}

/* Escapes make a name longer. */
static int width_of(const char *text)
{
	struct out out = { .fd = OUT_MEMORY };
	size_t width;

	out_text(&out, text);
	width = out_total(&out);
	out_free(&out);
	return (int)width;
}

static struct phrase name_of(const struct sheet *sheet, const struct row *row)
{
	return phrase_of("%s%s%s", sheet->many_hosts ? row->host : "", sheet->many_hosts ? ":" : "",
			 link_phrase(&row->link->link).text);
}

static double column_rate(const struct sheet *sheet, const struct line *line, int column)
{
	const int64_t width_ns = sheet->report->totals->length_ns / sheet->chart_width;

	return chart_rate(line->row->chart, column * width_ns, (column + 1) * width_ns);
}

static void put_chart(const struct sheet *sheet, const struct line *line)
{
	static const char *const glyphs[2][LEVELS + 1] = {
		{ "_", ".", ".", "-", "-", "=", "=", "#", "#" },
		{ "_", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};

	for (int column = 0; column < sheet->chart_width; column++) {
		const double rate = column_rate(sheet, line, column);
		const int level = rate > 0 ? MAX((int)(rate / sheet->peak * LEVELS + 0.5), 1) : 0;

		out_string(sheet->out, rate < 0 ? "?" : glyphs[sheet->report->unicode][level]);
	}
}

static void put_links(struct sheet *sheet)
{
	const struct totals *totals = sheet->report->totals;
	const bool is_short = totals->length_ns < 600 * NS_PER_S;
	const struct amount from = report_time(sheet->report, totals->from_ns, is_short);
	struct out *out = sheet->out;

	sheet->chart_width =
		MIN(MAX(REPORT_COLUMNS - sheet->name_width - SUMS_COLUMNS - 2, CHART_COLUMNS_MIN),
		    CHART_COLUMNS_MAX);
	vec_for_each(line, &sheet->lines)
		for (int column = 0; column < sheet->chart_width; column++)
			sheet->peak = MAX(sheet->peak, column_rate(sheet, line, column));
	out_format(out, "%-*s" SUMS_FORMAT "  %s %*s\n", sheet->name_width, "LINK", "RECEIVED",
		   "SENT", "RETRIES", "ERRORS", from.text,
		   sheet->chart_width - 1 - (int)strlen(from.text),
		   report_time(sheet->report, totals->to_ns, is_short).text);
	vec_for_each(line, &sheet->lines) {
		const struct row *row = line->row;
		const uint8_t state = (uint8_t)row->link->facts[FACT_STATE].number;

		put_padded(out, name_of(sheet, row).text, sheet->name_width);
		put_sums(out, line);
		out_string(out, "  ");
		if (!line->findings && !line->rx.delta && !line->tx.delta && state &&
		    state != PORT_STATE_ACTIVE)
			out_format(out, "unused, and %s", port_state_name(state));
		else if (!line->rx.sampled && !line->tx.sampled && !row_is_incomplete(row))
			out_string(out, "no traffic counters");
		else
			put_chart(sheet, line);
		out_char(out, '\n');
	}
	out_format(out, "Charts: the busier direction, up to %s.  _ idle  ? unknown  + at least\n",
		   amount_bit_rate(sheet->peak).text);
}

static struct phrase owner_of(const struct row *row)
{
	const struct owner *owner = row->owner;
	struct phrase phrase = { "" };

	if (row->folded) {
		phrase_add(&phrase, "%zu others", row->folded);
	} else if (row->group) {
		phrase = group_phrase(row->group);
	} else if (owner->kind == OWNER_PROCESS) {
		phrase_add(&phrase, "%u %s", owner->pid, owner->name);
	} else if (owner->kind == OWNER_KERNEL) {
		phrase_add(&phrase, "[%s]", owner->name);
	} else {
		phrase_add(&phrase, "%s", owner_kind_name(owner->kind));
		for (size_t i = 0; i < row->sharers->count && i < 3; i++)
			if (row->sharers->at[i].pid)
				phrase_add(&phrase, "%u", row->sharers->at[i].pid);
		if (row->sharers->count > 3)
			phrase_add(&phrase, "...");
	}
	if (!row->workload)
		return phrase;
	if (row->workload->job[0])
		phrase_add(&phrase, "job %s", row->workload->job);
	else if (row->workload->pod[0])
		phrase_add(&phrase, "pod %s", short_pod_name(row->workload).text);
	return phrase;
}

static void put_counts(struct out *out, const struct line *line, bool has_bytes)
{
	if (has_bytes)
		put_sums(out, line);
	else
		out_format(out, " %7s %7s", cell_of(&line->retries, amount_count).text,
			   cell_of(&line->errors, amount_count).text);
	out_char(out, '\n');
}

static void add_part(struct counter_stats *sum, const struct counter_stats *part, bool is_own)
{
	sum->sampled |= part->sampled;
	sum->has_delta |= is_own && part->has_delta;
	sum->delta += is_own ? part->delta : 0;
	sum->lost |= part->lost || (part->sampled && !part->has_delta) || (!is_own && part->delta);
}

/* What a counter saw that the job shared with another only makes the job's sum uncertain. */
static struct line total_of(const struct sheet *sheet)
{
	struct line total = { 0 };

	vec_for_each(line, &sheet->lines) {
		const bool is_own = is_of_one_job(line->row);

		add_part(&total.rx, &line->rx, is_own);
		add_part(&total.tx, &line->tx, is_own);
		add_part(&total.retries, &line->retries, is_own);
		add_part(&total.errors, &line->errors, is_own);
	}
	return total;
}

/* Most adapters count no bytes by QP, so those columns are there only if they have something. */
static void put_processes(const struct sheet *sheet, const struct line *total)
{
	static const char *const titles[GROUPING_COUNT] = {
		[BY_PROCESS] = "PROCESS", [BY_JOB] = "JOB",	  [BY_POD] = "POD",
		[BY_USER] = "USER",	  [BY_CGROUP] = "CGROUP", [BY_PEER] = "PEER"
	};
	const struct report *report = sheet->report;
	const int time_width = (int)strlen(report_time(report, report->totals->to_ns, false).text);
	struct out *out = sheet->out;
	bool has_bytes = false;
	int width = sizeof("PROCESS");

	vec_for_each(line, &sheet->lines) {
		width = MAX(width, width_of(owner_of(line->row).text));
		has_bytes |= line->rx.sampled || line->tx.sampled;
	}
	out_format(out, "%-*s %-*s %-*s %6s%s RETRIES  ERRORS\n", width, titles[report->totals->by],
		   sheet->name_width, "LINK", time_width, "FROM", "FOR",
		   has_bytes ? " RECEIVED     SENT" : "");
	vec_for_each(line, &sheet->lines) {
		const struct row *row = line->row;

		put_padded(out, owner_of(row).text, width + 1);
		put_padded(out, name_of(sheet, row).text, sheet->name_width + 1);
		out_format(out, "%s %6s", report_time(report, row->from_ns, false).text,
			   duration_phrase(row->interval_ns).text);
		put_counts(out, line, has_bytes);
	}
	if (total) {
		put_padded(out, "total", width + sheet->name_width + time_width + 9);
		put_counts(out, total, has_bytes);
	}
	out_string(out, report->totals->by == BY_PROCESS
				? "? its QPs had no counter  + at least\n"
				: "? its QPs had no counter of their own  + at least\n");
}

/* A percentage or a number of seconds, marked as cell_of() marks a sum. */
static struct phrase congestion_cell(struct value value)
{
	const bool is_share = value.type == TYPE_REAL;
	const double number = is_share ? value.real : (double)value.number;

	if (!value_is_known(value))
		return phrase_of(value.state == IS_ABSENT ? "-" : "?");
	if (number > 0 && number < 0.1)
		return phrase_of("%.4f%%%s", number, value.state == IS_AT_LEAST ? "+" : "");
	return phrase_of("%s%s%s", amount_count(number).text, is_share ? "%" : " s",
			 value.state == IS_AT_LEAST ? "+" : "");
}

/* The largest of a row's shares, with its seconds of stalls as one of them. */
static double congestion_of(const struct row *row)
{
	const struct congestion *of = &row->congestion;
	const struct value shares[] = { of->rx_paused, of->tx_paused, of->marked };
	double largest = 0;

	if (value_is_known(of->pcie_stalls))
		largest = 100 * (double)of->pcie_stalls.number /
			  MAX(ns_to_seconds(row->interval_ns), 1);
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
		if (value_is_known(shares[i]))
			largest = MAX(largest, shares[i].real);
	return largest;
}

static int congestion_compare(const void *a, const void *b)
{
	const struct line *left = a, *right = b;
	const int order = COMPARE(congestion_of(right->row), congestion_of(left->row));

	return order ? order : place_compare(a, b);
}

/* A job's processes share their link's congestion, so the worst of each link speaks for them. */
static bool repeats_link(const struct sheet *sheet, const struct row *row)
{
	vec_for_each(line, &sheet->lines)
		if (row->by == BY_PROCESS && line->row->link == row->link &&
		    strcmp(line->row->workload->job, row->workload->job) == 0)
			return true;
	return false;
}

static struct phrase congested_name(const struct sheet *sheet, const struct row *row)
{
	struct phrase name = row->by == BY_LINK ? (struct phrase){ "" } : owner_of(row);

	phrase_add(&name, "%s", name_of(sheet, row).text);
	return name;
}

/* Names only what every row that counts it is known to have had none of. */
static void put_no_congestion(struct out *out, const struct sheet *sheet)
{
	static const char *const words[] = { "never paused", "never pausing", "no packet marked",
					     "no PCIe stall" };
	struct phrase none = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		bool is_counted = false, is_sure = true;

		vec_for_each(line, &sheet->lines) {
			const struct congestion *of = &line->row->congestion;
			const struct value values[] = { of->rx_paused, of->tx_paused, of->marked,
							of->pcie_stalls };

			is_counted |= values[i].state != IS_ABSENT;
			is_sure &= values[i].state == IS_ABSENT || values[i].state == IS_KNOWN;
		}
		if (is_counted && is_sure)
			phrase_add(&none, "%s", words[i]);
	}
	if (none.text[0])
		out_format(out, "Congestion: %s.\n", none.text);
}

/* A line for each row that met congestion, the worst first. `lines` is at least 3. */
static void put_congestion(struct out *out, const struct sheet *all, size_t lines)
{
	struct sheet sheet = { out, all->report, all->many_hosts,
			       .name_width = sizeof("CONGESTION") };
	size_t folded = 0;

	vec_for_each(line, &all->lines) {
		if (congestion_of(line->row) <= 0 || repeats_link(&sheet, line->row))
			continue;
		if (sheet.lines.count + 2 < lines)
			vec_push(&sheet.lines, *line);
		else
			folded++;
	}
	vec_for_each(line, &sheet.lines)
		sheet.name_width =
			MAX(sheet.name_width, width_of(congested_name(&sheet, line->row).text));
	if (sheet.lines.count)
		out_format(out, "%-*s" CONGESTION_FORMAT, sheet.name_width, "CONGESTION", "PAUSED",
			   "PAUSING", "MARKED", "PCIE STALLS");
	else
		put_no_congestion(out, all);
	vec_for_each(line, &sheet.lines) {
		const struct congestion *of = &line->row->congestion;

		put_padded(out, congested_name(&sheet, line->row).text, sheet.name_width);
		out_format(out, CONGESTION_FORMAT, congestion_cell(of->rx_paused).text,
			   congestion_cell(of->tx_paused).text, congestion_cell(of->marked).text,
			   congestion_cell(of->pcie_stalls).text);
	}
	if (folded)
		out_string(out, "Rows with less congestion are folded; -d shows all.\n");
	vec_free(&sheet.lines);
}

void report_table(struct out *out, const struct report *report, size_t lines)
{
	const row_list *rows = &report->rows;
	const bool of_links = report->totals->by == BY_LINK;
	const bool has_total = report->job && report->totals->by == BY_PROCESS && rows->count &&
			       (rows->count > 1 || !is_of_one_job(rows->at));
	struct out congestion = { .fd = OUT_MEMORY };
	struct line total;
	struct sheet sheet = { out, report, report_has_many_hosts(report),
			       .name_width = sizeof("LINK") };

	if (!rows->count) {
		out_string(out, of_links	   ? "The host had no such link.\n"
				: report->filtered ? "No such process was seen with a QP.\n"
						   : "No process was seen with a QP.\n");
		return;
	}
	for (size_t i = 0; i < rows->count; i++)
		vec_push(&sheet.lines, line_of(report, &rows->at[i]));
	total = total_of(&sheet);
	lines -= has_total;
	/* Congestion gets the lines that the sums leave, and may take a third if it needs them. */
	vec_sort(&sheet.lines, congestion_compare);
	put_congestion(&congestion, &sheet,
		       MAX(MAX(lines / 3, 3), lines - MIN(lines, rows->count + FRAME_LINES - 1)));
	lines -= count_lines(&congestion);
	vec_sort(&sheet.lines, concern_compare);
	if (rows->count + FRAME_LINES - 1 > lines)
		sheet.lines.count = lines - FRAME_LINES;
	if (of_links)
		vec_sort(&sheet.lines, place_compare);
	vec_for_each(line, &sheet.lines)
		sheet.name_width = MAX(sheet.name_width, width_of(name_of(&sheet, line->row).text));
	if (of_links)
		put_links(&sheet);
	else
		put_processes(&sheet, has_total ? &total : NULL);
	if (sheet.lines.count < rows->count)
		out_format(out, "%zu %s with less trouble are folded; -d shows all.\n",
			   rows->count - sheet.lines.count,
			   of_links			      ? "links"
			   : report->totals->by == BY_PROCESS ? "processes"
							      : "rows");
	if (congestion.used)
		out_bytes(out, congestion.at, congestion.used);
	out_free(&congestion);
	vec_free(&sheet.lines);
}
