// SPDX-License-Identifier: GPL-2.0-or-later
/* An opened row: each of its counters as a row of its own. */
#include "entry.h"

#include "model/throughput.h"

/* Among counters without a trouble. */
enum urgency {
	URGENCY_ZERO,
	URGENCY_NONZERO,
	URGENCY_MOVED,
	URGENCY_MOVING,
	URGENCY_SATURATED,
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

/* One counter of the opened row. */
struct counter {
	uint64_t id;
	const char *name, *source;
	const struct counter_info *info;
	struct counter_stats stats;
};

static enum urgency urgency_of(const struct counter_stats *stats)
{
	if (stats->saturated)
		return URGENCY_SATURATED;
	if (stats->rate > 0)
		return URGENCY_MOVING;
	if (stats->sum)
		return URGENCY_MOVED;
	return stats->total ? URGENCY_NONZERO : URGENCY_ZERO;
}

static const char *condition_of(const struct counter_stats *stats)
{
	if (!stats->has_value)
		return "unknown";
	if (stats->saturated)
		return "saturated";
	return stats->ever_reset ? "was reset" : NULL;
}

static void add_entry(entry_list *entries, const struct entry *subject, struct counter counter)
{
	const struct counter_stats *stats = &counter.stats;
	const struct counter_info *info = counter.info;
	struct entry entry = entry_new(counter.id, &subject->row);

	if (!stats->sampled)
		return;
	entry.name = counter.name;
	entry.source = counter.source;
	entry.info = info;
	if (info->meaning)
		entry.class = info->kind == KIND_GAUGE ? "gauge" : counter_class_name(info->class);
	entry.condition = condition_of(stats);
	entry.is_moving = stats->rate > 0;
	entry.figure[FIG_TOTAL] = stats->has_total ? number_value(stats->total) : UNKNOWN_VALUE;
	if (info->kind == KIND_COUNTER) {
		entry.figure[FIG_GROWTH] =
			stats->has_sum ? number_value(stats->sum) : UNKNOWN_VALUE;
		entry.figure[FIG_RATE] =
			stats->has_rate ? real_value(stats->rate, 0) : UNKNOWN_VALUE;
	}
	vec_for_each(trouble, &subject->troubles)
		if (trouble->finding->counter && strcmp(trouble->finding->counter, entry.name) == 0)
			vec_push(&entry.troubles, *trouble);
	entry_rank(&entry, urgency_of(stats));
	vec_push(entries, entry);
}

/* Each set of counters has its own range of ids, so one that grows moves no other's. */
static void add_set(entry_list *entries, const struct entry *subject, const struct counter_set *set)
{
	/* The counters of QPs are the driver's. */
	const enum part_id part = set->part == PART_COUNTERS ? PART_DRIVER : set->part;

	for (size_t i = 0; i < set_size(set); i++) {
		const struct counter_info *info = set->info[i];
		const char *name = set->schema->name[i].text;

		if (!row_has(&subject->step, set, i))
			continue;
		/* A driver's own "rx_bytes" is the total of that name. */
		if (info->role && strcmp(name, counter_role_name(info->role)) == 0 &&
		    row_throughput(&subject->step, info->role).sampled)
			continue;
		add_entry(entries, subject,
			  (struct counter){ (uint64_t)part << 32 | i, name, part_table[part].key,
					    info, set->at[i] });
	}
}

void detail_update(entry_list *entries, const struct entry *subject)
{
	entries_free(entries);
	if (!subject)
		return;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		add_entry(entries, subject,
			  (struct counter){ role, counter_role_name(role), "total", &totals[role],
					    row_throughput(&subject->step, role) });
	for (size_t each = 0; each < subject->step.set_count; each++)
		add_set(entries, subject, subject->step.sets[each]);
}
