// SPDX-License-Identifier: GPL-2.0-or-later
/* The report of "check", for people and for monitoring systems. */
#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

#include "output/advice.h"
#include "output/check_result.h"
#include "output/finding_fields.h"
#include "output/finding_text.h"
#include "output/units.h"

/* The headline becomes a drain reason, and a node can have hundreds of counted processes. */
#define SHARES_NAMED 8

static const struct {
	const char *brief, *whole;
} suspects[] = {
	[SUSPECT_HOST] = { "this host", "This host: its applications, adapter, PCIe or memory." },
	[SUSPECT_LINK] = { "the cable or a port", "The cable, or the port at either end of it." },
	[SUSPECT_PEER] = { "elsewhere",
			   "Elsewhere: this host is probably a victim of a peer or the network." },
};

/* `is_moment` says that it happened at some time in the range, and did not last through it. */
static void put_time(struct out *out, int64_t from_ns, int64_t to_ns, bool is_moment)
{
	const struct amount from = date_and_time(from_ns, 0);
	const struct amount to = date_and_time(to_ns, 0);

	if (strcmp(from.text, to.text) == 0)
		out_format(out, " at %s", from.text);
	else
		out_format(out, is_moment ? " between %s and %s" : " from %s to %s", from.text,
			   without_same_date(&to, &from));
}

static void put_shares(struct writer *writer, const struct shares *shares)
{
	const size_t count = shares->largest.count;

	for (size_t i = 0; i < count && i < SHARES_NAMED; i++) {
		out_string(writer->out, i ? ", " : " in ");
		write_fields(writer, share_owner_fields, &shares->largest.at[i]);
		out_format(writer->out, "(+%" PRIu64 ")", shares->largest.at[i].amount);
	}
	if (count > SHARES_NAMED)
		out_format(writer->out, " and %zu more", count - SHARES_NAMED);
}

static void put_headline(struct writer *writer, const struct check_result *result,
			 const struct check_line *line)
{
	const struct engine *engine = result->engine;
	const struct finding *finding = line->finding;
	const enum rule_test test = finding->rule->test;
	const bool is_all_along =
		finding->from_ns == engine->from_ns && !finding->amount &&
		finding->to_ns == engine->to_ns && finding->rule->id != RULE_GAP &&
		finding->rule->id != RULE_REBOOT && (finding->ongoing || !finding->lasted_ns) &&
		!engine->settings.resumes;
	struct out *out = writer->out;

	if (finding->history) {
		out_text(out, link_phrase(&line->link).text);
		out_string(out, ": ");
	}
	out_text(out, finding_headline(finding).text);
	put_shares(writer, line->groups.largest.count ? &line->groups : &line->processes);
	if (engine->has_past && finding->from_ns && !is_all_along && test != TEST_OLD_TOTAL &&
	    test != TEST_WAS_SET) {
		out_string(out, finding->has_recovered && finding->rule->recovery ? "," : "");
		put_time(out, finding->from_ns, finding->to_ns, test == TEST_CHANGED);
	}
	if (finding_is_growth(finding) && line->count > 1)
		out_format(out, ", the worst of %" PRIu64 " bursts (+%" PRIu64 " in all)",
			   line->times, line->total);
	else if (finding_is_growth(finding) && line->times > 1)
		out_format(out, " in %" PRIu64 " bursts", line->times);
	else if (line->times > 1 && (finding->rule->id != RULE_FLAPPING || line->count > 1))
		out_format(out, " (%" PRIu64 " times in all)", line->times);
	vec_for_each(other, &result->lines) {
		if (other->joined_to != line)
			continue;
		out_string(out, ", with ");
		out_text(out, other->finding->counter);
		out_format(out, " +%" PRIu64, other->total);
	}
}

static void put_all_clear(struct out *out, const struct engine *engine)
{
	const struct qp_filter *filter = engine->settings.selection;
	size_t links = 0, down = 0;

	vec_for_each(link, &engine->links) {
		if ((*link)->presence != LINK_PRESENT || !engine_concerns(engine, *link))
			continue;
		links++;
		down += (*link)->has_state && !history_is_active(*link);
	}
	out_string(out, filter ? "no fault of " : "no fault");
	if (filter)
		out_text(out, qp_filter_phrase(filter).text);
	out_format(out, " on %zu link%s in ", links, plural(links));
	out_real(out, ns_to_seconds(engine->watched_ns), 1);
	out_string(out, " s");
	if (engine->has_past)
		put_time(out, engine->from_ns, engine->to_ns, false);
	if (down)
		out_format(out, " (%zu down)", down);
}

/* Monitoring systems show the first line alone, so the gravest finding is on it. */
static void put_summary(struct writer *writer, const struct check_result *result)
{
	if (result->faults)
		put_headline(writer, result, &result->lines.at[0]);
	if (result->faults > 1)
		out_format(writer->out, "; and %zu more", result->faults - 1);
	if (!result->faults && result->engine->has_hidden_links)
		out_format(writer->out, "; %s", rule_by_id(RULE_OTHER_NAMESPACES)->problem);
}

static void put_one_line(struct writer *writer, const struct check_result *result)
{
	vec_for_each(line, &result->lines) {
		const enum counter_suspect suspect = finding_suspect(line->finding);

		if (line->joined_to)
			continue;
		if (line != result->lines.at || !result->faults)
			out_format(writer->out, "; %s ", level_word(line->finding->level));
		put_headline(writer, result, line);
		if (finding_is_growth(line->finding) && suspect)
			out_format(writer->out, " [suspect: %s]", suspects[suspect].brief);
	}
}

static void put_details(struct writer *writer, const struct check_result *result)
{
	struct out *out = writer->out;

	vec_for_each(line, &result->lines) {
		const struct finding *finding = line->finding;

		if (line->joined_to)
			continue;
		if (result->faults > 1 || !finding->level) {
			out_format(out, "%s ", level_word(finding->level));
			put_headline(writer, result, line);
			out_char(out, '\n');
		}
		out_explanation(out, 4, finding_meaning(finding), finding_cause(finding),
				finding_next(finding));
		if (finding_is_growth(finding))
			out_paragraph(out, 4, "Where:", suspects[finding_suspect(finding)].whole);
		if (line->whose.text[0]) {
			out_format(out, "    Whose: %s\n           ",
				   !line->is_unowned
					   ? "For the QP and its peer, run this while it grows:"
				   : result->engine->leeway_ns
					   ? "To know next time, keep the QPs counted:"
					   : "To find out, run this while it grows:");
			out_text(out, line->whose.text);
			out_char(out, '\n');
		}
	}
}

/* A negative value is unknown. */
static void put_value(struct out *out, const struct link *link, const char *name, double value,
		      const char *unit)
{
	out_char(out, ' ');
	/* A label may hold neither a quote nor an equals sign, and the rest would need quotes. */
	for (const char *c = link->name; *c; c++)
		out_char(out, (char)(isalnum((unsigned char)*c) || strchr("-.", *c) ? *c : '_'));
	out_format(out, "/%u_%s=", link->port, name);
	if (value >= 0)
		out_real(out, value, 3);
	out_string(out, value >= 0 ? unit : "U");
}

/* Whether the link has a counter that rules of this name judge. */
static bool has_counter_for(const struct sampled_link *link, const char *rule)
{
	for (const struct counter_set *set = link->sets; set < link->sets + PART_COUNT; set++)
		for (size_t i = 0; i < set_size(set); i++)
			if (set->at[i].has_total &&
			    strcmp(rule_of_counter(set->schema->name[i].text, set->info[i])->name,
				   rule) == 0)
				return true;
	return false;
}

/* The events of all the counters that one rule judges; negative if there are none, or some fail. */
static double events_of(const struct check_result *result, const struct history *link,
			const struct sampled_link *sampled, const char *rule)
{
	double sum = 0;

	vec_for_each(finding, &result->engine->findings)
		if (finding->history == link && finding->parts)
			return -1;
	vec_for_each(counter, &link->counters)
		sum += strcmp(counter->rule->name, rule) == 0 ? (double)counter->total : 0;
	return has_counter_for(sampled, rule) ? sum : -1;
}

/* Of the priority that was paused longest; negative if the link does not say. */
static double paused_percent(const struct check_result *result, const struct history *link,
			     const struct counter_set *set, enum counter_signal signal)
{
	const double seconds = ns_to_seconds(result->engine->clock_ns);
	double most = -1;

	for (size_t i = 0; seconds > 0 && i < set_size(set); i++)
		if (set->info[i]->signal == signal && set->at[i].has_value)
			most = 0;
	vec_for_each(counter, &link->counters)
		if (counter->info->signal == signal && most >= 0)
			most = MAX(most, pause_percent((double)counter->total / seconds));
	return most;
}

static double bit_rate(const struct history *link, uint64_t bytes)
{
	return link->bytes_ns > 0 ? 8 * (double)bytes / ns_to_seconds(link->bytes_ns) : -1;
}

static void put_link(struct out *out, const struct check_result *result, const struct history *link)
{
	const struct sampled_link *sampled = sampled_link_of(result->sample, link);

	if (!sampled)
		return;
	put_value(out, &link->link, "rx_bits", bit_rate(link, link->rx_bytes), "");
	put_value(out, &link->link, "tx_bits", bit_rate(link, link->tx_bytes), "");
	put_value(out, &link->link, "errors", events_of(result, link, sampled, "error"), "");
	put_value(out, &link->link, "retries", events_of(result, link, sampled, "retry"), "");
	if (!sampled->sets[PART_NETDEV].schema)
		return;
	put_value(out, &link->link, "pause_received",
		  paused_percent(result, link, &sampled->sets[PART_NETDEV], MEANS_PAUSE_RECEIVED),
		  "%");
	put_value(out, &link->link, "pause_sent",
		  paused_percent(result, link, &sampled->sets[PART_NETDEV], MEANS_PAUSE_SENT), "%");
}

/* As the Monitoring Plugins' guidelines define it. */
static void put_perfdata(struct out *out, const struct check_result *result)
{
	const struct engine *engine = result->engine;
	size_t active = 0;

	vec_for_each(link, &engine->links)
		active += history_is_usable(*link);
	out_format(out, " | active_links=%zu", active);
	if (engine->settings.expected_links)
		out_format(out, ";;%" PRIu64 ":", engine->settings.expected_links);
	out_format(out, " faults=%zu", result->faults);
	vec_for_each(link, &engine->links)
		if (history_is_usable(*link))
			put_link(out, result, *link);
}

void check_text(struct writer *writer, const void *subject)
{
	const struct check_result *result = subject;
	const bool is_one_line = writer->layout == LAYOUT_ONELINE;
	struct out text = { .fd = OUT_MEMORY };
	struct writer draft = writer_open(AS_TEXT, &text);

	out_format(&text, "RDMA %s - ", health_name(engine_verdict(result->engine)));
	if (!result->faults)
		put_all_clear(&text, result->engine);
	(is_one_line ? put_one_line : put_summary)(&draft, result);
	out_move_without_bars(writer->out, &text);
	if (result->with_perfdata)
		put_perfdata(writer->out, result);
	out_char(writer->out, '\n');
	if (!is_one_line)
		put_details(&draft, result);
	out_move_without_bars(writer->out, &text);
	writer_close(&draft);
	out_free(&text);
}
