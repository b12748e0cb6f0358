// SPDX-License-Identifier: GPL-2.0-or-later
/* Performance data, as the Monitoring Plugins' guidelines define it. */
#include <ctype.h>
#include <inttypes.h>

#include "health/rules.h"
#include "output/check_report.h"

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
		out_decimal(out, value, 3);
	out_string(out, value >= 0 ? unit : "U");
}

/* The events of all the counters that one rule judges; negative if there are none, or some fail. */
static double events_of(const struct link_history *link, const char *rule)
{
	bool any = false;
	double sum = 0;

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct coverage *coverage = &link->coverage[id];

		if (coverage->error || (coverage->silences.count && coverage->unread_ns))
			return -1;
		vec_for_each(growth, &link->growth[id].counters) {
			if (!growth->has_readings ||
			    strcmp(counter_rule(growth->name, growth->info), rule) != 0)
				continue;
			any = true;
			sum += (double)growth->total;
		}
	}
	return any ? sum : -1;
}

/* Of the priority that was paused longest; negative if the link does not say. */
static double paused_percent(const struct sampled_link *link, enum counter_suspect suspect)
{
	const struct meter *meter = &link->netdev;
	double most = -1;

	for (size_t i = 0; i < meter_count(meter); i++) {
		const struct tally *tally = &meter->at[i];
		const double seconds = ns_to_seconds(tally->read_ns - tally->first_ns);

		if ((meter->info[i]->flags & COUNTER_PAUSE_TIME) && tally->has_sum && seconds > 0 &&
		    meter->info[i]->suspect == suspect &&
		    pause_percent((double)tally->sum / seconds) > most)
			most = pause_percent((double)tally->sum / seconds);
	}
	return most;
}

static void put_link(struct out *out, const struct link_history *past)
{
	const struct sampled_link *link = past->now;

	put_value(out, &link->link, "rx_bits", 8 * link_byte_rate(link, ROLE_RX_BYTES), "");
	put_value(out, &link->link, "tx_bits", 8 * link_byte_rate(link, ROLE_TX_BYTES), "");
	put_value(out, &link->link, "errors", events_of(past, "error"), "");
	put_value(out, &link->link, "retries", events_of(past, "retry"), "");
	if (!link->netdev.schema)
		return;
	put_value(out, &link->link, "pause_received", paused_percent(link, SUSPECT_PEER), "%");
	put_value(out, &link->link, "pause_sent", paused_percent(link, SUSPECT_HOST), "%");
}

void out_perfdata(struct out *out, const struct health_check *check)
{
	size_t active = 0, faults = 0;

	vec_for_each(link, &check->look.links)
		active += is_usable(*link);
	vec_for_each(finding, &check->findings)
		faults += finding->health != HEALTH_OK;
	out_format(out, " | active_links=%zu", active);
	if (check->expected_links)
		out_format(out, ";;%" PRIu64 ":", check->expected_links);
	out_format(out, " faults=%zu", faults);
	vec_for_each(link, &check->look.links)
		if (is_usable(*link))
			put_link(out, *link);
}
