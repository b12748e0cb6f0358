// SPDX-License-Identifier: GPL-2.0-or-later
#include "fleet/intervals.h"

#include <sys/param.h>

struct fleet_counter fleet_counter(struct fleet *fleet, const char *name)
{
	const uint32_t number = name_table_add(&fleet->counter_names, name);

	if (number == fleet->counter_signals.count)
		vec_push(&fleet->counter_signals, signal_of_counter(name));
	return (struct fleet_counter){ fleet->counter_names.names.at[number],
				       fleet->counter_signals.at[number] };
}

static struct fleet_growth *growth_of(struct fleet_link *link, struct fleet_counter counter)
{
	vec_for_each(growth, &link->growth)
		if (growth->counter == counter.name)
			return growth;
	vec_push(&link->growth, (struct fleet_growth){ counter.name, counter.signal });
	return vec_last(&link->growth);
}

static void raise_level(struct fleet_level *level, const struct fleet_growth *growth, double value)
{
	if (value > level->value) {
		level->value = value;
		level->counter = growth->counter;
	}
}

void fleet_add_delta(struct fleet_link *link, struct fleet_counter counter, double delta,
		     int64_t end_ns)
{
	struct fleet_growth *growth;
	struct fleet_level *level;

	if (counter.signal == SIGNAL_COUNT)
		return;
	link->known |= SIGNAL_BIT(counter.signal);
	if (!(delta > 0))
		return;
	level = &link->level[counter.signal];
	growth = growth_of(link, counter);
	growth->in_stretch += delta;
	growth->total += delta;
	if (counter.signal < SIGNAL_FIRST_RATE)
		raise_level(level, growth, growth->total);
	if (!level->first_ns &&
	    (counter.signal < SIGNAL_FIRST_RATE || growth->in_stretch >= SIGNAL_EVENTS_MIN))
		level->first_ns = end_ns;
}

void fleet_add_drops(struct fleet_link *link, double count, int64_t when_ns)
{
	link->drops.value += count;
	if (count > 0 && !link->drops.first_ns)
		link->drops.first_ns = when_ns;
}

/* A short rest after a whole stretch counts as a whole one, so that a burst in it is no worse. */
static void end_stretch(struct fleet_link *link)
{
	const int64_t length_ns = MAX(link->open_ns, MIN(link->stretch_ns, FLEET_STRETCH_NS));

	if (!link->open_ns)
		return;
	vec_for_each(growth, &link->growth) {
		if (growth->signal >= SIGNAL_FIRST_RATE)
			raise_level(&link->level[growth->signal], growth,
				    growth->in_stretch / ns_to_seconds(length_ns));
		growth->in_stretch = 0;
	}
	if (!link->stretch_ns)
		link->stretch_ns = length_ns;
	link->open_ns = 0;
}

void fleet_end_interval(struct fleet_link *link, const struct fleet_interval *interval)
{
	if (!link->first_ns)
		link->first_ns = interval->end_ns - interval->length_ns;
	link->last_ns = interval->end_ns;
	if (interval->has_state) {
		fleet_add_drops(link, link->is_active && !interval->is_active, interval->end_ns);
		link->has_state = true;
		link->is_active = interval->is_active;
		if (link->is_active && interval->speed &&
		    (!link->speed || interval->speed < link->speed))
			link->speed = interval->speed;
	}
	if (!interval->length_ns)
		return;
	link->intervals++;
	link->failed_intervals += interval->has_failed;
	link->is_unread = interval->has_failed || 4 * link->failed_intervals > link->intervals;
	link->open_ns += interval->length_ns;
	if (link->open_ns >= FLEET_STRETCH_NS - interval->length_ns / 2)
		end_stretch(link);
}

void fleet_cover(struct fleet_host *host, int64_t end_ns, int64_t length_ns)
{
	if (end_ns <= host->last_ns)
		return;
	if (!host->first_ns)
		host->first_ns = end_ns - length_ns;
	else if (!host->gap_ns && end_ns - host->last_ns > 3 * length_ns)
		host->gap_ns = host->last_ns;
	host->covered_ns += MIN(length_ns, end_ns - host->last_ns);
	host->interval_ns = MAX(host->interval_ns, length_ns);
	host->last_ns = end_ns;
}

void fleet_end_host(struct fleet_host *host)
{
	vec_for_each(each, &host->links) {
		struct fleet_link *link = *each;

		end_stretch(link);
		vec_free(&link->growth);
		if (!(link->level[SIGNAL_TIMEOUTS].value > 0))
			vec_free(&link->peers);
	}
}
