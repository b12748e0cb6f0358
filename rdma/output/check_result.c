// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/check_result.h"

#include "output/advice.h"
#include "output/finding_fields.h"
#include "output/finding_text.h"
#include "output/label_fields.h"

static const struct finding *finding_of(const void *line)
{
	return ((const struct check_line *)line)->finding;
}

static const struct field share_fields[] = {
	{ .fields = share_owner_fields },
	{ "delta", MEMBER(struct share, amount) },
	{ 0 },
};

/* CSV has no room for records in a cell, so it gets the words. */
static void write_shares(struct writer *writer, const char *key, const void *subject)
{
	const struct check_line *line = subject;
	const struct shares *shares = strcmp(key, "groups") == 0 ? &line->groups : &line->processes;

	if (writer->format == AS_CSV) {
		write_text(writer, key, finding_owners(line->finding).text);
		return;
	}
	write_begin(writer, key, SHAPE_LIST);
	vec_for_each(share, &shares->largest)
		write_record(writer, share_fields, share);
	write_end(writer);
}

static bool has_groups(const void *line)
{
	return ((const struct check_line *)line)->groups.largest.count;
}

static bool has_bursts(const void *line)
{
	return ((const struct check_line *)line)->times > 1;
}

static struct value rate_value(double rate)
{
	return real_value(rate, rate < 0.01 ? TIME_DECIMALS : RATE_DECIMALS);
}

static struct value get_rate(const void *line)
{
	return rate_value(finding_of(line)->rate);
}

static struct value get_peak_rate(const void *line)
{
	return rate_value(finding_of(line)->peak_rate);
}

static struct value get_percent(const void *line)
{
	const struct finding *finding = finding_of(line);

	return counts_pause_time(finding->info)
		       ? real_value(pause_percent(finding->rate), RATE_DECIMALS)
		       : ABSENT_VALUE;
}

static struct value get_flushes(const void *line)
{
	return number_value(finding_of(line)->flushes);
}

static const struct field growth_fields[] = {
	{ "rate", .get = get_rate },
	{ "peak_rate", .get = get_peak_rate },
	{ "percent", FIELD_OPTIONAL, .get = get_percent },
	{ "flushes", FIELD_OPTIONAL, .get = get_flushes },
	{ "bursts", 0, has_bursts, MEMBER(struct check_line, times) },
	{ "total", 0, has_bursts, MEMBER(struct check_line, total) },
	{ "processes", .write = write_shares },
	{ "groups", FIELD_NO_CSV, has_groups, .write = write_shares },
	{ "hint", FIELD_OPTIONAL, MEMBER(struct check_line, whose.text) },
	{ 0 },
};

static struct value get_rule(const void *line)
{
	return text_value(finding_of(line)->rule->name);
}

static bool is_of_link(const void *line)
{
	return finding_of(line)->history;
}

static bool has_amount(const void *subject)
{
	const struct finding *finding = subject;

	return finding_is_growth(finding) || finding_is_flap(finding);
}

static const struct field finding_fields[] = {
	{ "time", FIELD_OPTIONAL, MEMBER(struct finding, from_ns) },
	{ "end", FIELD_OPTIONAL, MEMBER(struct finding, to_ns) },
	{ "ongoing", FIELD_OPTIONAL, MEMBER(struct finding, ongoing) },
	{ "counter", FIELD_OPTIONAL, MEMBER(struct finding, counter) },
	{ "delta", 0, has_amount, MEMBER(struct finding, amount) },
	{ PART(struct finding, failed, failed_qps_fields) },
	{ 0 },
};

static bool is_counted(const void *line)
{
	return has_amount(finding_of(line)) && finding_of(line)->counter;
}

static void write_problem(struct writer *writer, const char *key, const void *line)
{
	struct sentence problem = finding_problem(finding_of(line));
	const char *meaning = finding_meaning(finding_of(line));

	if (meaning)
		sentence_add(&problem, "%s%s", problem.text[0] ? ": " : "", meaning);
	write_text(writer, key, problem.text);
}

static struct value get_suspect(const void *line)
{
	const enum counter_suspect suspect = finding_suspect(finding_of(line));

	return text_or_absent(suspect ? counter_suspect_name(suspect) : NULL);
}

static const struct field line_fields[] = {
	{ PART_AT(struct check_line, finding, finding_status_fields) },
	{ "rule", .get = get_rule },
	{ "host", MEMBER(struct check_line, host) },
	{ .when = is_of_link, PART(struct check_line, link, link_fields) },
	{ PART_AT(struct check_line, finding, finding_fields) },
	{ .when = is_counted, .fields = growth_fields },
	{ "problem", .write = write_problem },
	{ PART_AT(struct check_line, finding, finding_cause_fields) },
	{ "suspect", .get = get_suspect },
	{ 0 },
};

static void write_lines(struct writer *writer, const void *subject)
{
	vec_for_each(line, &((const struct check_result *)subject)->lines)
		write_record(writer, line_fields, line);
}

static bool is_worse(const struct finding *a, const struct finding *b)
{
	int order = COMPARE(health_severity(a->level), health_severity(b->level));

	order = order ? order : COMPARE(a->ongoing, b->ongoing);
	order = order ? order : COMPARE(a->rate, b->rate);
	order = order ? order : COMPARE(a->amount, b->amount);
	return (order ? order : COMPARE(a->lasted_ns, b->lasted_ns)) > 0;
}

static void add_finding(struct check_result *result, const struct finding *finding)
{
	struct check_line *line = NULL;

	vec_for_each(known, &result->lines)
		if (!finding_kind_compare(known->finding, finding))
			line = known;
	if (!line) {
		vec_push(&result->lines, (struct check_line){ finding });
		line = vec_last(&result->lines);
	}
	line->finding = is_worse(finding, line->finding) ? finding : line->finding;
	line->count++;
	line->times += finding->times;
	line->total += finding->amount;
}

/* A finding's shares are by process and group at once. Each list sums them by one of the two. */
static void split_shares(struct check_line *line)
{
	vec_for_each(share, &line->finding->shares.largest) {
		struct share process = *share;

		process.group = (struct group){ 0 };
		shares_add(&line->processes, &process);
		if (is_by_group(share->group.by))
			shares_add(&line->groups, &(struct share){ .group = share->group,
								   .amount = share->amount });
	}
	shares_trim(&line->processes, SIZE_MAX);
	shares_trim(&line->groups, SIZE_MAX);
}

static int graver_first(const void *a, const void *b)
{
	const struct finding *left = finding_of(a), *right = finding_of(b);
	const int order = COMPARE(health_severity(right->level), health_severity(left->level));

	return order ? order : finding_kind_compare(left, right);
}

void write_check(struct writer *writer, struct check_result *result)
{
	static const struct printout printout = { check_text, write_lines, line_fields };

	vec_for_each(finding, &result->engine->findings)
		add_finding(result, finding);
	vec_sort(&result->lines, graver_first);
	vec_for_each(line, &result->lines) {
		const struct finding *finding = line->finding;
		const struct sampled_link *link = sampled_link_of(result->sample, finding->history);

		for (const struct check_line *other = result->lines.at;
		     other < line && !line->joined_to; other++)
			if (finding->setting && other->finding->setting == finding->setting &&
			    other->finding->history == finding->history)
				line->joined_to = other;
		result->faults += finding->level != HEALTH_OK && !line->joined_to;
		line->host = finding->host[0] ? finding->host : result->host;
		line->link = finding->history ? finding->history->link : finding->link;
		line->link.netns = finding->link.netns;
		line->is_unowned = shares_sum(&finding->shares) * 2 < finding->amount;
		split_shares(line);
		if (link && finding->of_qps && !finding->failed.count && !finding->setting)
			line->whose = attribution_advice(link, line->is_unowned,
							 result->engine->leeway_ns);
	}
	write_result(writer, &printout, result);
	vec_for_each(line, &result->lines) {
		shares_free(&line->processes);
		shares_free(&line->groups);
	}
	vec_free(&result->lines);
}
