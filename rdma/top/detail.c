// SPDX-License-Identifier: GPL-2.0-or-later
#include "detail.h"

#include "model/throughput.h"

enum urgency {
	URGENCY_ZERO,
	URGENCY_NONZERO,
	URGENCY_MOVED,
	URGENCY_MOVING,
	URGENCY_SATURATED,
	URGENCY_TROUBLE,
};

#define TOTAL(unit_, text)                                                 \
	{                                                                  \
		.unit = (unit_), .class = CLASS_TRAFFIC, .meaning = (text) \
	}

static const struct counter_info totals[ROLE_END] = {
	[ROLE_RX_BYTES] = TOTAL(UNIT_BYTES, "Bytes received, under one name for every vendor."),
	[ROLE_TX_BYTES] = TOTAL(UNIT_BYTES, "Bytes sent, under one name for every vendor."),
	[ROLE_RX_PACKETS] =
		TOTAL(UNIT_PACKETS, "Packets received, under one name for every vendor."),
	[ROLE_TX_PACKETS] = TOTAL(UNIT_PACKETS, "Packets sent, under one name for every vendor."),
};

static unsigned int urgency_of(const struct entry *entry)
{
	if (entry->trouble)
		return URGENCY_TROUBLE + entry->concern * 2 + entry->trouble->growing;
	if (entry->stats.saturated)
		return URGENCY_SATURATED;
	if (entry->stats.rate > 0)
		return URGENCY_MOVING;
	if (entry->stats.sum)
		return URGENCY_MOVED;
	return entry->stats.total ? URGENCY_NONZERO : URGENCY_ZERO;
}

static const char *condition_of(const struct counter_stats *stats)
{
	if (!stats->has_value)
		return "unknown";
	if (stats->saturated)
		return "saturated";
	return stats->ever_reset ? "was reset" : NULL;
}

static struct figure figure_if(bool known, double value)
{
	return known ? figure_exact(value) : (struct figure){ FIGURE_UNKNOWN };
}

static void add_entry(entry_list *entries, const struct entry *subject, struct entry entry)
{
	const struct counter_stats *stats = &entry.stats;

	if (!stats->sampled)
		return;
	entry.row = subject->row;
	entry.trouble = trail_trouble(&subject->trail, entry.name);
	entry.concern = entry.trouble ? entry.trouble->concern : CONCERN_NONE;
	entry.condition = condition_of(stats);
	entry.figure[FIG_TOTAL] = figure_if(stats->has_total, (double)stats->total);
	if (entry.info->kind == KIND_COUNTER) {
		entry.figure[FIG_GROWTH] = figure_if(stats->has_sum, (double)stats->sum);
		entry.figure[FIG_RATE] = figure_if(stats->has_rate, stats->rate);
	}
	entry.figure[FIG_URGENCY] = figure_exact(urgency_of(&entry));
	vec_push(entries, entry);
}

/* Each set of counters has its own range of ids, so one that grows moves no other's. */
static void add_set(entry_list *entries, const struct entry *subject, const struct counter_set *set)
{
	static const char *const sources[] = { "driver", "port", "netdev", "device", "pcie" };
	const struct row *row = &subject->row;
	const struct sampled_link *link = row->link;
	const struct counter_set *const sets[ARRAY_SIZE(sources)] = {
		&link->sets[PART_DRIVER], &link->sets[PART_PORT], &link->sets[PART_NETDEV],
		&link->sets[PART_DEVICE], &link->sets[PART_PCIE]
	};
	uint64_t source = ARRAY_SIZE(sources) - 1;

	/* The counters of QPs are the driver's. */
	while (source && sets[source] != set)
		source--;
	for (size_t i = 0; i < set_size(set); i++) {
		const struct counter_info *info = set->info[i];
		const char *name = set->schema->name[i].text;

		if (!row_has(row, set, i))
			continue;
		/* A driver's own "rx_bytes" is the total of that name. */
		if (info->role && strcmp(name, counter_role_name(info->role)) == 0 &&
		    row_throughput(row, info->role).sampled)
			continue;
		add_entry(entries, subject,
			  (struct entry){ .id = (source + 1) << 32 | i,
					  .name = name,
					  .source = sources[source],
					  .info = info,
					  .stats = set->at[i] });
	}
}

void detail_follow(entry_list *entries, const struct entry *subject)
{
	entries_free(entries);
	if (!subject)
		return;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		add_entry(entries, subject,
			  (struct entry){ .id = role,
					  .name = counter_role_name(role),
					  .source = "total",
					  .info = &totals[role],
					  .stats = row_throughput(&subject->row, role) });
	for (size_t each = 0; each < subject->row.set_count; each++)
		add_set(entries, subject, subject->row.sets[each]);
}
