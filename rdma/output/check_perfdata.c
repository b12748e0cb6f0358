// SPDX-License-Identifier: GPL-2.0-or-later
/* Performance data, as the Monitoring Plugins' guidelines define it. */
#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

#include "output/check_result.h"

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

void out_perfdata(struct out *out, const struct check_result *result)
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
