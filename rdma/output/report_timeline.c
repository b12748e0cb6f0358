// SPDX-License-Identifier: GPL-2.0-or-later
/* The report's timeline: the gravest findings that fit, in the order of time. */
#include <bsd/string.h>
#include <inttypes.h>

#include "output/advice.h"
#include "output/finding_text.h"
#include "output/report_parts.h"

#define INDENT 4
/* That say what is left out. */
#define FOLD_LINES 2

struct item {
	const struct finding *finding;
	size_t rank; /* how many graver ones of its link and kind there are */
	bool is_shown, explains;
};

struct timeline {
	const struct report *report;
	bool many_hosts;
	VEC(struct item) items;
};

static int size_compare(const struct finding *a, const struct finding *b)
{
	int order = COMPARE(health_severity(b->level), health_severity(a->level));

	order = order ? order : COMPARE(a->rule, b->rule);
	order = order ? order : COMPARE(b->amount, a->amount);
	order = order ? order : COMPARE(b->lasted_ns, a->lasted_ns);
	return order ? order : COMPARE(a, b);
}

static int kind_and_size_compare(const void *a, const void *b)
{
	const struct finding *left = ((const struct item *)a)->finding;
	const struct finding *right = ((const struct item *)b)->finding;
	const int order = finding_kind_compare(left, right);

	return order ? order : size_compare(left, right);
}

/* The worst of each kind goes before the second of any, so one noisy counter hides nothing. */
static int importance_compare(const void *a, const void *b)
{
	const struct item *left = a, *right = b;
	int order = COMPARE(!left->finding->level, !right->finding->level);

	order = order ? order : COMPARE(left->rank, right->rank);
	return order ? order : size_compare(left->finding, right->finding);
}

/* The findings are in the order of time. */
static int time_compare(const void *a, const void *b)
{
	return COMPARE(((const struct item *)a)->finding, ((const struct item *)b)->finding);
}

/* Wraps at spaces. The text is escaped first, so a line never has more columns than bytes. */
static void put_wrapped(struct out *out, const char *text, size_t column)
{
	struct out escaped = { .fd = OUT_MEMORY };

	out_text(&escaped, text);
	out_char(&escaped, '\0');
	for (const char *word = escaped.at; *word; word += strspn(word, " ")) {
		const size_t length = strcspn(word, " ");

		if (column + 1 + length > REPORT_COLUMNS) {
			out_format(out, "\n%*s", INDENT - 1, "");
			column = INDENT - 1;
		}
		out_char(out, ' ');
		out_bytes(out, word, length);
		column += 1 + length;
		word += length;
	}
	out_char(out, '\n');
	out_free(&escaped);
}

static void put_span(struct out *out, const struct report *report, const struct finding *finding)
{
	const struct amount start = report_time(report, finding->from_ns, true);
	struct amount end = report_time(report, finding->to_ns, true);
	const bool has_date = strchr(start.text, ' ');

	/* An end without its own date would seem to be on the day of the start. */
	if (has_date)
		strlcpy(end.text, date_and_time(finding->to_ns, 0).text + strlen("YYYY-"),
			sizeof(end.text));
	out_format(out, "%s to %s", start.text,
		   has_date ? without_same_date(&end, &start) : end.text);
}

static void put_item(struct out *out, const struct timeline *timeline, const struct item *item)
{
	const struct finding *finding = item->finding;
	const struct sentence owners = finding_owners(finding);
	const size_t before = out_total(out);
	struct out text = { .fd = OUT_MEMORY };

	put_span(out, timeline->report, finding);
	out_format(out, " %-8s", level_word(finding->level));
	if (timeline->many_hosts)
		out_format(&text, "%s: ", finding->host);
	if (finding->history)
		out_format(&text, "%s: ", link_phrase(&finding->link).text);
	out_format(&text, "%s", finding_story(finding).text);
	if (owners.text[0])
		out_format(&text, " %s", owners.text);
	else if (finding->of_qps && finding->shares.of_others)
		out_format(&text,
			   ", of which +%" PRIu64 " is others' and +%" PRIu64 " of unknown owner",
			   finding->amount - finding_unowned(finding), finding_unowned(finding));
	else if (finding->of_qps)
		out_format(&text, ", owner unknown");
	put_wrapped(out, text.at, out_total(out) - before);
	if (item->explains)
		out_explanation(out, INDENT, NULL, finding_cause(finding),
				finding->setting ? finding_next(finding) : NULL);
	out_free(&text);
}

static size_t lines_of(const struct timeline *timeline, const struct item *item)
{
	struct out text = { .fd = OUT_MEMORY };
	size_t lines;

	put_item(&text, timeline, item);
	lines = count_lines(&text);
	out_free(&text);
	return lines;
}

/* Shows the most important items that are not shown yet. Returns the lines that are left. */
static size_t show_items(struct timeline *timeline, size_t lines)
{
	vec_for_each(item, &timeline->items) {
		const size_t needed = item->is_shown ? 0 : lines_of(timeline, item);

		if (needed > lines)
			break;
		item->is_shown = true;
		lines -= needed;
	}
	return lines;
}

/* Gives each cause once. Returns the lines that are left. */
static size_t explain_items(struct timeline *timeline, size_t lines)
{
	VEC(const char *) given = { 0 };

	vec_for_each(item, &timeline->items) {
		const char *cause = item->is_shown ? finding_cause(item->finding) : NULL;
		size_t needed;

		if (!cause || vec_any(known, &given, strcmp(*known, cause) == 0))
			continue;
		needed = lines_of(timeline, &(struct item){ item->finding, .explains = true }) -
			 lines_of(timeline, item);
		if (needed > lines)
			break;
		item->explains = true;
		lines -= needed;
		vec_push(&given, cause);
	}
	vec_free(&given);
	return lines;
}

static void choose_items(struct timeline *timeline, size_t lines)
{
	size_t left, for_causes;

	vec_sort(&timeline->items, kind_and_size_compare);
	for (size_t i = 1; i < timeline->items.count; i++) {
		struct item *item = &timeline->items.at[i];

		if (finding_kind_compare(item[-1].finding, item->finding) == 0)
			item->rank = item[-1].rank + 1;
	}
	vec_sort(&timeline->items, importance_compare);
	left = show_items(timeline, lines);
	if (!timeline->items.count || vec_last(&timeline->items)->is_shown) {
		explain_items(timeline, left);
		return;
	}
	vec_for_each(item, &timeline->items)
		item->is_shown = false;
	for_causes = lines / 5;
	left = show_items(timeline, lines - FOLD_LINES - for_causes);
	show_items(timeline, explain_items(timeline, left + for_causes));
}

static void put_folded(struct out *out, const struct timeline *timeline)
{
	static const enum health levels[] = { HEALTH_CRITICAL, HEALTH_WARNING, HEALTH_UNKNOWN,
					      HEALTH_OK };
	struct phrase counts = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		size_t count = 0;

		vec_for_each(item, &timeline->items)
			count += !item->is_shown && item->finding->level == levels[i];
		if (count)
			phrase_add(&counts, "%zu %s", count, level_word(levels[i]));
	}
	if (counts.text[0])
		out_format(out, "Lesser or repeated episodes are folded; -d shows all:\n%*s%s\n",
			   INDENT, "", counts.text);
}

static bool is_wanted(const struct report *report, const struct finding *finding)
{
	return !report->filtered || (!finding->history && !report->job) ||
	       vec_any(row, &report->rows, finding_concerns(finding, row));
}

static const char *all_quiet(const struct report *report)
{
	if (!report->rows.count && (report->filtered || report->totals->by == BY_LINK))
		return "So there is nothing to judge.";
	if (vec_any(row, &report->rows, row_is_incomplete(row)))
		return "No episode was seen, but not everything was counted all the time.";
	return "No episode: nothing that was recorded shows a fault.";
}

void report_timeline(struct out *out, const struct report *report, size_t lines)
{
	struct timeline timeline = { report, report_has_many_hosts(report) };

	vec_for_each(finding, &report->engine->findings)
		if (is_wanted(report, finding))
			vec_push(&timeline.items, (struct item){ finding });
	if (!timeline.items.count)
		out_format(out, "%s\n", all_quiet(report));
	choose_items(&timeline, lines);
	vec_sort(&timeline.items, time_compare);
	vec_for_each(item, &timeline.items)
		if (item->is_shown)
			put_item(out, &timeline, item);
	put_folded(out, &timeline);
	vec_free(&timeline.items);
}
