// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/units.h"

#include <bsd/string.h>
#include <stdio.h>
#include <time.h>

#include "base/times.h"

/* The digits are printed as integers, because the point of "%f" depends on the locale. */
static struct amount scaled(double number, const char *space, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E", "Z" };
	unsigned int digits, scale = 100;
	struct amount amount;
	size_t prefix = 0;

	for (; number >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		number /= 1000;
	number = number < 999.5 ? number : 999;
	if (!prefix && (unsigned int)(number * scale + 0.5) % scale == 0)
		scale = 1;
	while ((digits = (unsigned int)(number * scale + 0.5)) >= 1000 && scale > 1)
		scale /= 10;
	if (scale == 1)
		snprintf(amount.text, sizeof(amount.text), "%u%s%s%s", digits, space,
			 prefixes[prefix], unit);
	else
		snprintf(amount.text, sizeof(amount.text), "%u.%0*u%s%s%s", digits / scale,
			 scale == 100 ? 2 : 1, digits % scale, space, prefixes[prefix], unit);
	return amount;
}

struct amount amount_bit_rate(double bytes_per_second)
{
	return scaled(bytes_per_second * 8, " ", "b/s");
}

struct amount amount_bytes(double bytes)
{
	return scaled(bytes, " ", "B");
}

struct amount amount_count(double count)
{
	return scaled(count, "", "");
}

struct amount stats_rate(const struct counter_stats *stats)
{
	return stats->has_rate ? amount_count(stats->rate) : (struct amount){ "?" };
}

struct amount stats_bit_rate(const struct counter_stats *bytes)
{
	return bytes->has_rate ? amount_bit_rate(bytes->rate) : (struct amount){ "? b/s" };
}

struct phrase rate_phrase(const struct counter_info *info, double rate)
{
	const double percent = pause_percent(rate);
	struct phrase phrase = { "" };

	phrase_add(&phrase, "%s/s", rate > 0 && rate < 0.005 ? "<0.01" : amount_count(rate).text);
	if (counts_pause_time(info))
		phrase_add(&phrase, "%s%% of the time",
			   percent > 0 && percent < 0.005 ? "<0.01" : amount_count(percent).text);
	return phrase;
}

struct phrase stats_rate_phrase(const struct counter_info *info, const struct counter_stats *stats)
{
	return stats->has_rate ? rate_phrase(info, stats->rate) : (struct phrase){ "?/s" };
}

static struct amount local_time(const char *format, int64_t wall_ns, int64_t interval_ns)
{
	const time_t seconds = wall_ns / NS_PER_S;
	struct amount clock = { "" };
	struct tm local = { 0 };
	size_t length;

	localtime_r(&seconds, &local);
	length = strftime(clock.text, sizeof(clock.text), format, &local);
	if (interval_ns % NS_PER_S)
		snprintf(clock.text + length, sizeof(clock.text) - length, ".%03d",
			 (int)(wall_ns % NS_PER_S / NS_PER_MS));
	strlcat(clock.text, zone_if_ambiguous(wall_ns).text, sizeof(clock.text));
	return clock;
}

struct amount time_of_day(int64_t wall_ns, int64_t interval_ns)
{
	return local_time("%H:%M:%S", wall_ns, interval_ns);
}

struct amount date_and_time(int64_t wall_ns, int64_t interval_ns)
{
	return local_time("%Y-%m-%d %H:%M:%S", wall_ns, interval_ns);
}

const char *without_same_date(const struct amount *to, const struct amount *from)
{
	const size_t day = strcspn(from->text, " ") + 1;

	return to->text + (strncmp(from->text, to->text, day) == 0 ? day : 0);
}

const char *presence_name(enum presence presence)
{
	static const char *const names[] = { [LINK_PRESENT] = "present",
					     [LINK_REMOVED] = "removed",
					     [LINK_RENAMED_AWAY] = "renamed",
					     [LINK_MOVED_AWAY] = "moved" };

	return names[presence];
}

const char *presence_words(enum presence presence)
{
	return presence == LINK_MOVED_AWAY ? "moved to another network namespace"
					   : presence_name(presence);
}

struct phrase link_phrase(const struct link *link)
{
	const struct netns_label *netns = &link->netns;

	if (netns->pod[0])
		return phrase_of(LINK_FMT " (netns %s, pod %s%s%.63s)", LINK_ARG(link), netns->name,
				 netns->pod_namespace, netns->pod_namespace[0] ? "/" : "",
				 netns->pod);
	if (netns->name[0])
		return phrase_of(LINK_FMT " (netns %s)", LINK_ARG(link), netns->name);
	return phrase_of(LINK_FMT, LINK_ARG(link));
}
