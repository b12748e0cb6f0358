// SPDX-License-Identifier: GPL-2.0-or-later
/* An opened row: each of its counters as a row of its own, and so a link's findings and facts. */
#include "entry.h"

#include "model/throughput.h"

/* Among rows without a trouble that goes on. */
enum urgency {
	URGENCY_ZERO,
	URGENCY_FACT,
	URGENCY_NONZERO,
	URGENCY_MOVED,
	URGENCY_MOVING,
	URGENCY_SATURATED,
	URGENCY_FINDING,
};

/* Each set of counters, the facts and each rule have a range of ids, so none moves another's. */
#define ID_OF(range, place) ((uint64_t)(range) << 32 | (place))
#define RANGE_OF_FACTS PART_COUNT
#define RANGE_OF_RULE(rule) (RANGE_OF_FACTS + 1 + ((rule)-rule_table))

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
			  (struct counter){ ID_OF(part, i), name, part_table[part].key, info,
					    set->at[i] });
	}
}

/* A growth of which there is no more to say has its counter's row. */
static void add_findings(entry_list *entries, const struct entry *subject, const trouble_list *list)
{
	vec_for_each(trouble, list) {
		const struct finding *finding = trouble->finding;
		const char *counter = finding->counter ? finding->counter : "";
		const uint32_t place = hash_bytes(finding->fact, counter, strlen(counter));
		struct entry entry =
			entry_new(ID_OF(RANGE_OF_RULE(finding->rule), place), &subject->row);

		if (!finding_problem(finding).text[0])
			continue;
		entry.name = (finding->setting ? finding->setting : finding->rule)->name;
		entry.class = "finding";
		entry.condition = finding->level ? NULL : "note";
		vec_push(&entry.troubles, *trouble);
		entry_rank(&entry, URGENCY_FINDING);
		vec_push(entries, entry);
	}
}

static void add_fact(entry_list *entries, const struct entry *subject, enum fact_id id)
{
	const struct value value = subject->row.link->facts[id];
	struct entry entry = entry_new(ID_OF(RANGE_OF_FACTS, id), &subject->row);

	entry.fact = &fact_table[id];
	entry.name = entry.fact->key;
	entry.source = part_table[entry.fact->part].key;
	entry.class = "fact";
	entry_rank(&entry, URGENCY_FACT);
	if (entry.fact->flags & FACT_ONLY_IF_SET ? value_is_set(value) : value_is_known(value))
		vec_push(entries, entry);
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
	if (subject->row.by != BY_LINK)
		return;
	add_findings(entries, subject, &subject->troubles);
	add_findings(entries, subject, &subject->notes);
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		add_fact(entries, subject, id);
}
